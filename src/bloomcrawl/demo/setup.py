"""The demo's three portals, its sink, and the folder that holds their files and the store."""

import asyncio
import random
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from bloomcrawl.demo.portal import Portal
from bloomcrawl.demo.question import alerts_file
from bloomcrawl.demo.receiver import Receipts, open_receiver
from bloomcrawl.demo.shapes import DEMO_SHAPES
from bloomcrawl.errors import BadInput
from bloomcrawl.monitor.repair.actions import refetch
from bloomcrawl.store import open_store

FIRST_NOTICES = 85
LATER_NOTICES = 12
DEMO_FOLDER = "bloomcrawl-demo"
PUBLISH_SECONDS = 8
SERVED_EVERY = "15s"


@dataclass(frozen=True)
class Demo:
    portals: list[Portal]
    sites: Path
    store: str
    alerts: Path
    receipts: Receipts

    def publish(self, notices: int) -> None:
        for portal in self.portals:
            portal.publish(notices)

    def ask_for_refetch(self, portal: Portal, day: date) -> None:
        """As `bloomcrawl refetch` does, for that day's notices."""
        with closing(open_store(self.store, create=False)) as store:
            refetch(store, list(DEMO_SHAPES)[self.portals.index(portal)], day, day, alerted_through=0)

    async def keep_publishing(self) -> None:
        while True:
            random.choice(self.portals).publish(random.randint(1, 3))
            self.take_request_counts()  # or the portals' logs would grow for ever
            await asyncio.sleep(PUBLISH_SECONDS)

    def take_request_counts(self) -> tuple[int, int]:
        """List pages and details served since the last call."""
        lists, details = (sum(len(portal.visits(kind)) for portal in self.portals) for kind in ("list", "detail"))
        for portal in self.portals:
            portal.clear_log()
        return lists, details


@contextmanager
def open_demo(folder: Path | None, **site_values: str) -> Iterator[Demo]:
    """Never writes over anything: an earlier demo's files may have been edited."""
    if folder is None:
        names = (Path(DEMO_FOLDER if number == 1 else f"{DEMO_FOLDER}-{number}") for number in count(1))
        folder = next(name for name in names if not name.exists())
    with ExitStack() as stack:
        portals = {name: stack.enter_context(Portal(shape(), FIRST_NOTICES)) for name, shape in DEMO_SHAPES.items()}
        receipts = stack.enter_context(open_receiver())
        try:
            if folder.exists() and any(folder.iterdir()):
                raise BadInput(f"{folder} is not empty. Name a new folder for the demo.")
            for name, portal in portals.items():
                portal.write_site(folder / "sites", name, **site_values)
            (folder / "alerts.yaml").write_text(alerts_file(receipts), encoding="utf-8")
        except OSError as error:
            raise BadInput(f"Cannot write the demo to {folder}: {error.strerror}.") from error
        yield Demo(
            list(portals.values()), folder / "sites", str(folder / "bloomcrawl.db"), folder / "alerts.yaml", receipts
        )

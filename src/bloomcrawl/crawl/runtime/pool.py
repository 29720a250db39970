"""A command's workers: one in its own process, and with `--workers` more that it supervises."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from bloomcrawl.crawl.readers.pool import readers_for_each
from bloomcrawl.crawl.rounds.manager import Rounds
from bloomcrawl.crawl.runtime.worker import DRAIN_SECONDS, Worker
from bloomcrawl.crawl.services.backend import Backend, open_backend
from bloomcrawl.crawl.services.site_registry import SiteRegistry
from bloomcrawl.crawl.services.supervision import run_together, wait_at_most
from bloomcrawl.crawl.state.stats import Stats
from bloomcrawl.errors import BadInput, BloomcrawlError
from bloomcrawl.processes import ChildProcess, child_process
from bloomcrawl.sites import Site, load_hooks

log = logging.getLogger(__name__)

MOST_WORKERS = 256
RESTART_SECONDS = 1.0
LONGEST_RESTART_SECONDS = 60.0
CHILD_STOP_SECONDS = 2 * DRAIN_SECONDS + 1  # that a supervised process may take to stop
LONGEST_SERVICE_BACKOFF = 900.0


class WorkerConfig(Struct, frozen=True, kw_only=True):
    store: str
    redis: str | None = None
    search: str | None = None  # the URL of a search server
    hooks: str | None = None  # the file or folder whose functions published definitions may name
    follows_all: bool = False  # work for every published site, not only one's own
    workers: int = 1
    longest_backoff: float = LONGEST_SERVICE_BACKOFF  # for a host that does not say how long to wait


class Assignment(Struct, frozen=True):
    """What a supervised process is sent, at its start and whenever the sites change."""

    config: WorkerConfig
    sites: list[tuple[bytes, tuple[Path, ...]]]  # each definition, with its hooks files


@dataclass(frozen=True)
class WorkerPool:
    config: WorkerConfig
    backend: Backend
    registry: SiteRegistry
    worker: Worker
    rounds: Rounds
    stats: Stats
    supervised: bool

    async def work(self, stop: asyncio.Event, *background: Coroutine[Any, Any, object]) -> None:
        """Work until `stop` is set or a background task returns."""

        async def until_stopped() -> None:
            await run_together(stop.wait(), *background)
            stop.set()
            await asyncio.Future()

        async def until_drained() -> None:
            await asyncio.gather(self.worker.run(stop), *supervisors)

        if not self.supervised:
            background += (self.backend.watch_store(self.config.store),)
        children = 0 if self.supervised else self.config.workers - 1
        supervisors = [asyncio.create_task(self._supervise(stop)) for _ in range(children)]
        try:
            await run_together(until_drained(), until_stopped())
        finally:
            for supervisor in supervisors:
                supervisor.cancel()
            await asyncio.gather(*supervisors, return_exceptions=True)

    async def _supervise(self, stop: asyncio.Event) -> None:
        pause, clock = RESTART_SECONDS, asyncio.get_running_loop().time
        while not stop.is_set():
            started = clock()
            status = await self._run_process(stop)
            if not stop.is_set():
                pause = RESTART_SECONDS if clock() - started > LONGEST_RESTART_SECONDS else pause
                log.warning("A worker process ended with status %s; starting another in %.0f s", status, pause)
                await wait_at_most(pause, stop)
                pause = min(2 * pause, LONGEST_RESTART_SECONDS)

    async def _run_process(self, stop: asyncio.Event) -> int:
        async def send_assignments(child: ChildProcess) -> None:
            sent = None
            while not stop.is_set():
                if sent != (digests := [site.digest for site in self.registry.sites.values()]):
                    sent = digests
                    await child.send(self._assignment())
                await wait_at_most(1, stop)
            await child.send(None)
            await asyncio.Future()

        async def add_counts(child: ChildProcess) -> None:
            while counts := await child.receive():
                self.stats.add(counts)
            await child.process.wait()

        async def wait_for_stop() -> None:
            await stop.wait()
            await asyncio.sleep(CHILD_STOP_SECONDS)

        async with child_process("bloomcrawl.crawl.runtime.child", own_group=True) as child:
            await run_together(send_assignments(child), add_counts(child), wait_for_stop())
        return await child.process.wait()

    def _assignment(self) -> Assignment:
        sites = () if self.config.follows_all else self.registry.sites.values()
        return Assignment(
            self.config,
            [(site.definition, site.hooks.files if site.hooks else ()) for site in sites],
        )


@asynccontextmanager
async def open_pool(
    config: WorkerConfig,
    sites: list[Site],
    stats: Stats | None = None,
    *,
    stop: asyncio.Event | None = None,
    supervised: bool = False,
) -> AsyncIterator[WorkerPool]:
    if not 1 <= config.workers <= MOST_WORKERS:
        raise BadInput(f"The number of workers must be from 1 to {MOST_WORKERS}.")
    hooks = load_hooks(config.hooks) if config.hooks else None
    stats = Stats() if stats is None else stats
    async with open_backend(config.store, config.redis) as backend:
        registry = SiteRegistry(backend, follows_all=config.follows_all, hooks=hooks)
        await run_together(registry.join(sites, publish=not supervised), _give_up_on(stop or asyncio.Event()))
        worker = Worker(backend, registry, stats, config.longest_backoff, readers_for_each(config.workers))
        yield WorkerPool(config, backend, registry, worker, Rounds(backend, registry, worker.wake), stats, supervised)


async def _give_up_on(stop: asyncio.Event) -> None:
    """Joining waits out an outage, which a command that was told to stop must not."""
    await stop.wait()
    await asyncio.sleep(DRAIN_SECONDS)
    raise BloomcrawlError("Stopped while waiting for the queue. Nothing was fetched.")

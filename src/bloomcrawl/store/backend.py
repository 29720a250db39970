"""What a kind of database supplies. The rules of the store are written once, in `notice_store`."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, date, datetime
from functools import lru_cache
from hashlib import blake2b
from typing import Protocol, TypeVar

from msgspec import Struct, field

from bloomcrawl.errors import BadInput, BloomcrawlError
from bloomcrawl.linking.projects import Linked
from bloomcrawl.linking.traits import Traits
from bloomcrawl.notice import Notice, Row
from bloomcrawl.store.contract import EncodedContent, Entry, Key, Known, Record, Selection, State

T = TypeVar("T")

STORE_FORMAT = 2  # raise it with each migration
# MongoDB's documents and MariaDB's packets end at 16 MiB, and escaping can double a value.
LARGEST_VALUE = 6 << 20


class Item(Struct, gc=False):
    """Everything that is stored under one key, except earlier versions."""

    key: Key
    listed: int
    site: str
    first_seen: str  # see `timestamp`
    backfill: bool
    state: State
    row: Row
    cursor: int = 0  # 0 while pending
    revision: int = 0
    failure: str | None = None
    failures: int = 0
    due_round: int = 0
    links: Linked | None = None  # of a complete notice whose row has facts
    # Only of a complete notice that is on its way in. Then `row` is the head of its prepared row.
    content: EncodedContent | None = None
    traits: Traits | None = None

    @property
    def day(self) -> str:
        day = (self.row.published or "")[:10]
        return day if _is_day(day) else self.first_seen[:10]

    def entry(self) -> Entry:
        links = (self.links.project, self.links.duplicate_of, self.links.open_until) if self.links else (None, None, 0)
        notice = as_notice(self.key, self.site, self.first_seen, self.state is State.COMPLETE, self.row, *links)
        return Entry(self.key, self.cursor, self.backfill, self.revision, notice, self.listed)


class Version(Struct):
    key: Key
    revision: int
    replaced: str
    row: Row


class SiteCounts(Struct):
    notices: int = 0
    failed: int = 0
    pending: int = 0
    last_new: str = ""


class Change(Struct):
    """One atomic write. Writes run one at a time, so the numbers of the clock become visible in order."""

    clock: int
    items: list[tuple[Item | None, Item | None]] = field(default_factory=list)  # before and after
    versions: list[Version] = field(default_factory=list)
    link_lists: dict[bytes, list[Key]] = field(default_factory=dict)  # see `links`; an empty list is deleted
    relinked: list[tuple[Linked, int]] = field(default_factory=list)  # other notices, each with a new cursor or 0

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def counts(self) -> tuple[dict[str, SiteCounts], dict[tuple[str, str], int]]:
        """What to add to the counts of each site, and of each day and site."""
        sites: dict[str, SiteCounts] = {}
        days: Counter[tuple[str, str]] = Counter()
        for sign, items in zip((-1, 1), zip(*self.items, strict=True), strict=False):
            for item in filter(None, items):
                counts = sites.get(item.site) or sites.setdefault(item.site, SiteCounts())
                if not item.cursor:
                    counts.pending += sign
                    continue
                counts.notices += sign
                if item.state is State.FAILED:
                    counts.failed += sign
                if item.first_seen > counts.last_new:
                    counts.last_new = item.first_seen
                days[item.day, item.site] += sign
        return sites, {day: count for day, count in days.items() if count}


class Forecast(Struct, frozen=True):
    """What a change is likely to read and write, by which a backend may shorten its turn. It need not be right."""

    known: Collection[Key] = ()
    replaceable: Collection[Key] = ()
    link_lists: Collection[bytes] = ()
    contents: dict[Key, EncodedContent] = {}  # if the change gives one of these keys a content, it is this one


NO_FORECAST = Forecast()


class View(Protocol):
    """The queries."""

    def clock(self) -> int: ...

    def known(self, keys: Collection[Key]) -> dict[Key, Known]: ...

    def missing_by_key(self, keys: Collection[Key]) -> list[Item]:
        """The items of these keys that are pending or failed."""

    def replaceable(self, keys: Collection[Key]) -> list[Item]:
        """The same, for giving them other rows. The row of a pending one may be left empty."""

    def missing_details(
        self, site: str | None, url: str | None, due_by: int | None, after: Key, limit: int
    ) -> list[Item]:
        """In key order. None stands for any."""

    def notices(self, selection: Selection, newest_first: bool, limit: int) -> list[Item]: ...

    def entries(self, selection: Selection, newest_first: bool, limit: int) -> list[Entry]:
        """The same for readers, who need no traits. Of a notice that is stored in parts, it is the excerpt."""

    def count(self, selection: Selection) -> int: ...

    def listed_between(self, after: int, through: int) -> list[Item]: ...

    def versions(self, keys: Collection[Key]) -> list[Version]:
        """Oldest first."""

    def linked(self, keys: Collection[Key]) -> list[Linked]:
        """Without reading the notices' texts."""

    def link_lists(self, names: Collection[bytes]) -> dict[bytes, list[Key]]: ...

    def keys(self, after: Key, limit: int) -> list[Key]: ...

    def site_totals(self) -> dict[str, SiteCounts]: ...

    def daily(self, since: str, sites: Collection[str] | None) -> list[tuple[str, str, int]]:
        """Day, site and notices."""

    def records(self, kind: str, sites: Collection[str] | None, name: str | None) -> list[Record]:
        """By sites or by name, not both."""

    def records_by_id(self, ids: Collection[bytes]) -> list[Record]: ...

    def record_groups(self) -> list[tuple[str, str]]:
        """Each kind and site that has records. There may be one for every notice."""

    def record_ids(self, kind: str, site: str) -> list[bytes]: ...


class StoreBackend(Protocol):
    """One open database. To add a kind of database, implement this and `View`, and name it in `opening`."""

    id: str
    largest_value: int  # bytes

    def view(self) -> AbstractContextManager[View]: ...

    def change(self, decide: Callable[[View, Change], T], forecast: Forecast = NO_FORECAST) -> T:
        """Let `decide` fill a change from what it reads, and store that if nothing else was stored meanwhile.

        `decide` may be called again. Removing an item removes its versions.
        """

    def swap(self, records: Sequence[Record], versions: Sequence[int]) -> list[bool]:
        """Write each record whose version is still the stored one, and give it its new version."""

    def close(self) -> None: ...


def as_notice(
    key: Key,
    site: str,
    first_seen: str,
    complete: bool,
    row: Row,
    project: Key | None,
    original: Key | None,
    until: int,
) -> Notice:
    return Notice(
        site=site,
        id=row.id,
        url=row.url,
        title=row.title,
        published=row.published,
        body=row.body,
        body_html=row.body_html,
        attachments=row.attachments,
        fields=row.fields,
        first_seen=datetime.fromisoformat(first_seen),
        complete=complete,
        key=key.hex(),
        tender=row.tender,
        duplicate_of=original.hex() if original else None,
        project=project.hex() if project else None,
        open_until=datetime.fromtimestamp(until, UTC) if until else None,
    )


def timestamp(time: datetime | None = None) -> str:
    """Text that sorts as time does and means the same in every database."""
    return (time or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


@lru_cache(maxsize=4096)
def _is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def split_keys(joined: bytes) -> list[Key]:
    if len(joined) == 16:  # as most lists are
        return [joined]
    return [joined[start : start + 16] for start in range(0, len(joined), 16)]


def record_id(kind: str, site: str, name: str) -> bytes:
    """Names can be longer than an index allows."""
    return blake2b(f"{kind}\0{site}\0{name}".encode(), digest_size=16).digest()


def no_store(shown: str) -> BadInput:
    return BadInput(f"There is no store at {shown}. Crawl first, or name the store with --store")


def newer_format(shown: str, found: object) -> BadInput:
    return BadInput(
        f"The store {shown} has format {found}, and this bloomcrawl knows {STORE_FORMAT}. Upgrade bloomcrawl"
    )


def disk_full(shown: str, message: str) -> BloomcrawlError:
    return BloomcrawlError(f"The disk of the store {shown} is full ({message}). The store is intact: free some space")

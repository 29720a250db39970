"""The store holds the truth: the notices, the missing details, and each list's progress.

Calls block, may come from any thread, and may be repeated after `Unavailable` or a crash with the same result.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date, datetime
from enum import IntEnum
from typing import Protocol

from msgspec import Struct

from bloomcrawl.linking.traits import Traits
from bloomcrawl.notice import Notice, Row, Tender

Key = bytes  # 16 bytes
FACTS_PROGRESS = "facts progress"  # the kind of the record that exists until `bloomcrawl facts` has ended


class State(IntEnum):
    PENDING = 0  # listed, its detail not yet tried; not a notice, so never exported or counted as one
    FAILED = 1  # a notice with `complete: false`, whose detail is still missing
    COMPLETE = 2


class Known(Struct, frozen=True):
    state: State
    listed: int  # the store's clock when the key was first admitted; later admissions get larger numbers


class ListedRow(Struct, frozen=True):
    """A row as a list showed it."""

    key: Key
    site: str
    row: Row
    complete: bool  # the site has no details, so the row is the whole notice
    backfill: bool  # found by a first round or by `--history`, so it sends no alert


class EncodedContent(Struct, frozen=True, array_like=True, gc=False):
    """The long parts of a row in UTF-8, as a database takes them."""

    attachments: bytes  # JSON
    fields: bytes  # JSON
    body: bytes | None
    body_html: bytes | None


class PreparedRow(Struct, frozen=True, array_like=True, gc=False):
    """A finished row, after all the work of storing it that needs no database. Make one with `storable.prepare_row`.

    Any process may make it and send it as MessagePack, which it always survives unchanged, even where the row would
    not. The process that saves it then passes the text to a SQL database without decoding it.
    `storable.restore_row` gives the row back, as the store would return it.
    """

    head: Row  # the row without its content
    content: EncodedContent
    size: int  # of both, in bytes
    traits: Traits | None  # if the row has facts


class DetailResult(Struct, frozen=True):
    """A fetched or failed detail. The notice keeps the site, `first_seen` and `backfill` of its listed row."""

    key: Key
    row: Row
    failure: str | None = None
    failures: int = 0  # rounds in which it failed, this one included
    due_round: int = 0  # the site's round in which to try again
    prepared: PreparedRow | None = None  # if given, it is stored and `row` is not read


class MissingDetail(Struct, frozen=True):
    """A pending or failed detail."""

    key: Key
    site: str
    row: Row
    backfill: bool
    failure: str | None
    failures: int
    due_round: int


class Entry(Struct, frozen=True, gc=False):
    key: Key
    cursor: int  # grows in commit order; renewed when a notice is completed or revised, or its links change
    backfill: bool
    revision: int  # 0 until the text has changed
    notice: Notice
    listed: int = 0  # as in `Known`


class FactFilter(Struct, frozen=True, kw_only=True):
    """Notices whose facts are these. Bounds are inclusive, and an unknown value is outside all of them."""

    kinds: Collection[str] = ()
    provinces: Collection[str] = ()
    cities: Collection[str] = ()  # a notice may be in one of the provinces or one of the cities
    min_budget: float | None = None
    max_budget: float | None = None
    open_at: datetime | None = None


class Selection(Struct, frozen=True, kw_only=True):
    """Which notices. Days are inclusive and compare the published day, or else the day first seen."""

    keys: Collection[Key] | None = None
    url: str | None = None
    sites: Collection[str] | None = None
    since: date | None = None
    until: date | None = None
    seen_since: datetime | None = None
    words: Sequence[str] = ()  # each in the title, body or attachments, in any case; or the notice is stored in parts
    facts: FactFilter | None = None
    after: int = 0  # a cursor
    through: int | None = None  # a cursor
    by_listed: bool = False  # `after`, `through` and the order go by `listed`, which no later write renews


class SiteTotals(Struct, frozen=True):
    notices: int = 0  # complete or failed
    failed: int = 0
    pending: int = 0
    last_new: datetime | None = None


class Record(Struct, frozen=True):
    """A small document about a site: progress, health, a kept reply, an alert to send."""

    kind: str
    site: str
    name: str
    data: bytes | None  # at most 6 MiB; None deletes
    version: int = 0  # as read; 0 for a record that does not exist yet


class Store(Protocol):
    @property
    def id(self) -> str:
        """Random, and made with the store."""

    def lookup(self, keys: Collection[Key]) -> dict[Key, Known]:
        """The keys that were admitted, by an indexed query."""

    def add_rows(self, rows: Sequence[ListedRow]) -> tuple[dict[Key, Known], set[Key]]:
        """Add the rows whose keys are absent. Returns what is now known of every key, and which were added."""

    def save(self, results: Sequence[DetailResult]) -> set[Key]:
        """Store the results of missing details, and return the keys that became complete. Other keys are ignored."""

    def add_version(self, key: Key, row: Row) -> bool:
        """If a complete notice's title, body, attachments or fields differ, keep the old version and store this one."""

    def update_in_place(self, key: Key, change: Callable[[Row], Row]) -> bool:
        """Correct a complete notice. It gets a new cursor, but no earlier version. False if nothing changed."""

    def reopen(self, keys: Collection[Key], failure: str) -> set[Key]:
        """Turn complete notices that were never revised into failed ones, due at once. Returns their keys."""

    def set_facts(self, facts: Sequence[tuple[Entry, Tender | None]]) -> int:
        """Give complete notices these facts and link them. No cursor is renewed, so followers are not told.

        A notice that was edited since its entry was read is left alone. Returns how many notices changed.
        """

    def facts_revision(self) -> int:
        """Grows with each `announce_facts`. A follower that keeps facts must then read all notices again."""

    def announce_facts(self) -> None:
        """Call it after the last `set_facts`."""

    def project(self, project: Key) -> list[Entry]:
        """The notices that have this `project`, in the order in which they were first linked."""

    def versions(self, key: Key) -> list[tuple[datetime, Notice]]:
        """Earlier versions, oldest first, each with the time at which it was replaced."""

    def missing_details(
        self, site: str, due_by: int | None = None, after: Key = b"", limit: int = 1000
    ) -> list[MissingDetail]:
        """In key order. With `due_by`, only those that are pending, or due in that round or before."""

    def find_missing_details(self, keys: Collection[Key] = (), url: str | None = None) -> list[MissingDetail]:
        """Those that have one of these keys, or this URL. In key order."""

    def make_due(self, site: str, keys: Collection[Key] | None = None) -> int:
        """Make failed details due in any round. Returns how many there are."""

    def entries(self, selection: Selection, newest_first: bool = False, limit: int | None = None) -> Iterator[Entry]:
        """Notices in cursor order, in constant memory."""

    def cursor(self) -> int:
        """A cursor at or below which nothing more will be stored. `Known.listed` is read from the same clock."""

    def count(self, selection: Selection) -> int: ...

    def forget(self, selection: Selection) -> int:
        """Delete notices with their versions, and pending rows, that match. Returns how many."""

    def keys(self, after: Key = b"") -> Iterator[list[Key]]:
        """Every admitted key, in batches and in key order."""

    def site_totals(self) -> dict[str, SiteTotals]:
        """For each site, at a cost that does not grow with its notices."""

    def site_names(self) -> list[str]:
        """Every site that has or had rows, or has a record."""

    def daily(self, since: date, sites: Collection[str] | None = None) -> dict[str, dict[date, int]]:
        """For each site, the notices of each day, as `Selection` counts days. As cheap as `site_totals`."""

    def records(self, kind: str, sites: Collection[str] | None = None, name: str | None = None) -> list[Record]:
        """Ordered by site and name."""

    def named_records(self, kind: str, names: Collection[tuple[str, str]]) -> list[Record]:
        """Those that exist of these sites and names, in any order."""

    def swap(self, records: Sequence[Record]) -> list[bool]:
        """Write each record whose version is still the stored one, raising its version. True where written.

        Repeated after `Unavailable`, it says False for a record that the first call did write.
        """

    def close(self) -> None: ...

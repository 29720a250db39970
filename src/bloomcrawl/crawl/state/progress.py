"""What the store remembers about each site and list between rounds.

Field names are stored. `rename` gives the stored name where the code uses another.
"""

from collections.abc import Collection, Iterable
from datetime import date, datetime
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from bloomcrawl.crawl.pagination.windows import Span
from bloomcrawl.crawl.state.list_profile import ListProfile
from bloomcrawl.crawl.state.records import Name, RecordTable
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.store.contract import Store

# A peek reads the top of a list while a long round is still under way.
Mode = Literal["incremental", "deep", "full", "peek"]
FailureKind = Literal["partial", "blocked", "broken", "down"]

KEPT_PASSES = 10
KEPT_REPLY_CHARACTERS = 500_000


class Round(NamedTuple):
    number: int
    mode: Mode


class Gap(Struct, frozen=True, rename={"kind": "trouble"}):
    kind: FailureKind
    where: Reason
    cause: Reason

    @property
    def reason(self) -> Reason:
        return Reason(Code.AT, where=self.where, cause=self.cause)


class PassReport(Struct, omit_defaults=True):
    """One pass over one list."""

    mode: Mode
    started: datetime
    ended: datetime | None = None
    pages: int = 0
    rows: int = 0
    new: int = 0
    total_rows: int | None = None
    filled: dict[str, int] = {}
    lost_fields: list[str] = []  # nearly every row used to have them, and none on page 1 has
    unread_dates: int = 0
    unlinked: int = 0
    stop: Stop | None = None
    whole: bool = False  # it reached the end of the list
    gaps: list[Gap] = []

    def add_page(self, rows: int, total_rows: int | None, filled: dict[str, int], unread_dates: int) -> None:
        self.rows += rows
        self.total_rows = total_rows
        self.unread_dates += unread_dates
        self.filled = self.filled | {name: self.filled.get(name, 0) + count for name, count in filled.items()}


class ListProgress(Struct, omit_defaults=True, rename={"unconfirmed_ends": "doubts", "missing_spans": "owed_spans"}):
    digest: str = ""
    round: int = 0  # the latest round in which a pass ended, well or not
    full_round: int = 0
    missed_round: int | None = None  # a peek failed or notices were forgotten, so a later round must be full
    # Rows admitted at or before this reading of the store's clock lie in what finished passes have covered.
    # It does not move after a pass with a gap, so the next pass reads on through that pass's rows.
    watermark: int | None = None
    has_read_rows: bool = False
    rows: int = 0  # when last read to its end
    full_size: int = 0  # a page with fewer rows is the last
    oldest_first: bool = False  # or in no order, so every pass reads to the end
    usual_fields: list[str] = []
    unconfirmed_ends: int = 0  # consecutive passes with an unconfirmed gap
    read_from: date | None = None
    read_through: date | None = None
    missing_spans: list[Span] = []
    last_success: datetime | None = None
    passes: list[PassReport] = []  # newest first
    profile: ListProfile = msgspec.field(default_factory=ListProfile)
    fields_digest: str = ""  # of the `fields` that stored rows were read with


class SiteState(Struct, omit_defaults=True):
    round: int = 0
    mode: Mode = "incremental"
    digest: str = ""
    list_digest: str = ""
    lists: list[str] = []
    hosts: list[str] = []
    every: float = 0
    started: datetime | None = None
    ended: datetime | None = None  # None while the latest round is open
    deep_started: datetime | None = None
    paused: bool = False
    peeked: datetime | None = None
    asked: bool = False  # for a round now, whatever the schedule says
    blocked: Reason | None = None  # why a host keeps asking for a backoff
    file_fault: str | None = None  # why the site file's latest edit is not in force
    detail_gap: Gap | None = None  # the latest detail that failed
    details_failing: bool = False  # in the latest round that tried any, more failed than not
    complete: int = 0  # notices when the latest round ended
    failed: int = 0
    withdrawn: int = 0  # of the failed: gone from the site, and no longer listed
    gone_due_round: int | None = (
        None  # when a detail that is gone is next tried; that round looks if it is still listed
    )
    has_detail: bool | None = None


class KeptReply(Struct):
    """The reply that a list, or one of the site's details, last failed on."""

    url: str
    status: int
    text: str
    cause: Reason
    at: datetime


class MissingAttachment(Struct, omit_defaults=True):
    """An attachment still to be downloaded."""

    url: str
    name: str
    notice_id: str | None = None
    notice_url: str | None = None
    failure: str | None = None  # a stored `Reason`
    failures: int = 0
    due_round: int = 0
    notice_key: bytes = b""  # version 0.1 did not store it


class CrashCount(Struct):
    """A task that was leased to several workers that died, and how often one has died while running it."""

    deaths: int = 0


def change_sites(store: Store, names: Iterable[str], **values: object) -> None:
    """Set values in the state of sites that have one."""

    def change(_: Name, state: SiteState | None) -> SiteState | None:
        changed = state and msgspec.structs.replace(state, **values)
        return None if changed == state else changed

    SITES.update(store, [(name, "") for name in names], change)


def site_states(store: Store, names: Collection[str] | None = None) -> dict[str, SiteState]:
    return {name: state for (name, _), state in SITES.read(store, names).items()}


def never_listed(lists: Collection[ListProgress]) -> Reason | None:
    """A search over a year or more that finds nothing in any list is more likely wrong than true."""
    if not lists or any(each.has_read_rows or not (each.read_from and each.read_through) for each in lists):
        return None
    since, until = (
        min(each.read_from or date.max for each in lists),
        max(each.read_through or date.min for each in lists),
    )
    return Reason(Code.NEVER_ANY_ROWS, since=str(since)) if (until - since).days >= 365 else None


SITES = RecordTable("site", SiteState)
LISTS = RecordTable("list", ListProgress)
LIST_REPLIES = RecordTable("list-reply", KeptReply)
DETAIL_REPLIES = RecordTable("detail-reply", KeptReply)
MISSING_ATTACHMENTS = RecordTable("owed-file", MissingAttachment)
CRASH_COUNTS = RecordTable("trial", CrashCount)

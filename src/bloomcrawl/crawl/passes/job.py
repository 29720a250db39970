"""The state of a pass. It travels in the list's task from page to page."""

from collections.abc import Mapping
from datetime import date

import msgspec
from msgspec.structs import replace

from bloomcrawl.crawl.pagination.pager_state import PagerState
from bloomcrawl.crawl.pagination.unchanged import FirstPage, TotalTrust
from bloomcrawl.crawl.pagination.windows import WHOLE_DAY, Hours, Span
from bloomcrawl.crawl.state.jobs import Job
from bloomcrawl.crawl.state.list_profile import ListProfile, PageAppearance, RecentRow
from bloomcrawl.crawl.state.progress import PassReport
from bloomcrawl.sites import Scope
from bloomcrawl.store.contract import Key, Known

_STORED_NAMES = {
    "list_name": "name",
    "pager": "place",
    "accepts_unconfirmed": "was_doubted",
    "missing_spans": "owed",
    "consecutive_failures": "failures_running",
    "first_page": "look",
    "may_have_lost_position": "may_be_lost",
    "needs_one_session": "stays",
}


class ListJob(Job, kw_only=True, tag="list/1", rename=_STORED_NAMES):
    list_name: str
    list_digest: str
    report: PassReport
    pager: PagerState = msgspec.field(default_factory=PagerState)
    logged_gaps: int = 0
    consecutive_failures: int = 0
    first_page: PageAppearance | None = None
    has_dead_link: bool = False  # a next link led to an empty page
    has_unconfirmed_gap: bool = False
    lasting_gaps: int = 0  # that another pass would not close, so they do not hold back the watermark
    is_cut_off: bool = False  # it found no link to the rows that were pushed off its last page
    has_open_pages: bool = False  # with no closing tag
    newest_day: str = ""
    unaccounted: int = 0  # rows that the total's growth called for, and that were not found

    # What earlier passes found; see ListProgress
    watermark: int | None = None
    former_rows: int = 0
    accepts_unconfirmed: bool = False
    has_former_keys: bool = False
    full_size: int = 0
    oldest_first: bool = False
    usual_fields: list[str] = msgspec.field(default_factory=list)
    profile: ListProfile = msgspec.field(default_factory=ListProfile)
    fields_digest: str = ""
    updates_stored_rows: bool = False  # `fields` has changed, so stored rows get the values that they lack

    # Short passes
    may_be_short: bool = False
    is_short: bool = False  # it took the site's word for a page that it did not read
    same_pages: int = 0  # that were as before, and so were not read again
    not_modified: int = 0  # those of them that were answered with 304
    lists_foreign_details: bool = False  # that a site no longer in force left missing, and only this list can queue
    first_pages: dict[str, FirstPage] = msgspec.field(default_factory=dict)
    total_trust: TotalTrust | None = None

    # Identity
    first_rows: list[RecentRow] = msgspec.field(default_factory=list)
    previous_rows: list[RecentRow] = msgspec.field(default_factory=list)

    # The next watermark
    latest_listed: int = 0
    latest_key: bytes = b""  # stored at `latest_listed`; a store restored from a backup no longer says so

    # Windows
    first_day: date | None = None
    today: date | None = None
    spans: list[Span] = msgspec.field(default_factory=list)  # still to read, the current one first
    hours: list[Hours] = msgspec.field(default_factory=list)  # the same, if the current span is a day read in parts
    missing_spans: list[Span] = msgspec.field(default_factory=list)

    # Sites that keep the reader's position in the session
    read_by: str = ""  # the worker that read the last page
    read_at: float = 0
    has_cookies: bool = False
    may_have_lost_position: bool = False
    needs_one_session: bool = False  # so one worker reads all pages in one lease
    restarts: int = 0

    @property
    def of_list(self) -> str:
        return self.list_name

    def scope(self) -> Scope:
        if self.pager.probing:
            return self.first_scope()
        return replace(self.first_scope(), page=self.pager.page, next=self.pager.next, carry=self.pager.carry)

    def first_scope(self) -> Scope:
        start, end = self.spans[0] if self.spans else (None, None)
        return Scope(list=self.list_name, start=start, end=end, hours=self.hours[0] if self.hours else WHOLE_DAY)

    def is_in_store(self, known: Mapping[Key, Known]) -> bool:
        """Whether the store still has the rows of this pass. `known` must answer for `latest_key`."""
        latest = known.get(self.latest_key)
        return not self.latest_key or (latest is not None and latest.listed == self.latest_listed)

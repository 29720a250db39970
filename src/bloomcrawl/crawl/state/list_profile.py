"""What a list's own pages have shown. Later pages are judged by it."""

from datetime import datetime

from msgspec import Struct

from bloomcrawl.crawl.pagination.pager_state import PageSummary
from bloomcrawl.crawl.pagination.unchanged import FirstPage, TotalTrust

RECENT_ROWS = 60

Status = dict[str, str]  # the values of a JSON reply that say how the request went


class RecentRow(Struct, frozen=True, array_like=True):
    """A row from the top of the list, as the list showed it."""

    heading: int  # a hash of its title and day
    address: int  # a hash of its `id`, its URL and the names of its fields
    key: bytes  # under which it is stored


class PageAppearance(Struct, frozen=True, array_like=True):
    """What page 1 looked like."""

    title: str
    has_login_box: bool
    bare_size: int | None  # a page that lacks only the rows is smaller than this


class Validators(Struct, frozen=True, array_like=True):
    """A reply's ETag and Last-Modified, or "" for one that it lacks."""

    etag: str
    modified: str


class PageReading(Struct, frozen=True, array_like=True):
    """What a pass takes from a page. It stands in for the page after a 304, or when the same bytes come again."""

    summary: PageSummary
    first_page: PageAppearance | None
    filled: dict[str, int]
    unread_dates: int
    listed: int  # the store's clock, at or before which all its rows were stored


class PageVersion(Struct, omit_defaults=True, kw_only=True):
    """One of the list's first pages, as it was last read."""

    request: int  # hashes of the request, and of the URL that answered
    url: int
    body: int  # a hash of its bytes
    validators: Validators
    is_settled: bool  # a later change would get other validators
    rows: int  # a hash of its keys
    doubts: int  # how often the validators must still change with the rows before they are trusted
    contents: list[tuple[int, int]] = []  # hashes of recent validators, and of what the page showed with them
    reading: PageReading | None = None


class ListProfile(Struct, omit_defaults=True):
    # Replies
    status: Status | None = None  # of replies with rows; "*" where it varies
    unchecked_statuses: list[Status] = []  # of empty replies that came before any with rows
    is_closed: bool = False  # its pages end with their closing tag
    usual_size: int = 0
    has_own_page_two: bool = False  # some sites show page 1 for both 0 and 1

    # As of the latest pass with no gap
    top: bytes = b""  # hashes of page 1's keys
    newest_day: str = ""
    total_rows: int | None = None
    total_pages: int | None = None
    hidden_rows: int = 0  # that the total counts and the list does not show
    failed_searches: int = 0  # for rows that the total's growth called for

    # Short passes
    first_pages: dict[str, FirstPage] = {}  # by window, as of the latest pass with no gap
    total_trust: TotalTrust = TotalTrust()
    versions: dict[int, PageVersion] = {}  # by the page's number
    checked: datetime | None = None  # when the latest pass that was not short began; None if the next may not be
    checked_digest: str = ""  # of the site definition then
    short_passes: int = 0  # since then
    allowed: list[tuple[int, datetime]] = []  # hashes of the first requests, and when robots.txt allowed them

    # Identity
    recent_rows: list[RecentRow] = []
    changing_parts: list[str] | None = None  # the parts of an address that change while the notice stays the same
    shared_keys: list[bytes] = []  # that several notices have been seen to share

    def for_new_definition(self) -> "ListProfile":
        """A changed request may get other replies, but it lists the same notices."""
        return ListProfile(recent_rows=self.recent_rows, changing_parts=self.changing_parts)

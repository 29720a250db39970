"""The position in a list, and what its pages have shown so far."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise
from typing import Any

import msgspec
from msgspec import Struct

from bloomcrawl.crawl.pagination.recent_keys import RecentKeys, hash_of, key_hash, pack, unpack
from bloomcrawl.crawl.pagination.stop_rule import QUIET_PAGES, quiet_streak
from bloomcrawl.reasons import Reason, Stop

SIGNIFICANT_ROWS = 5  # fewer may be alike, or all be replaced, by chance


@dataclass(frozen=True, slots=True, kw_only=True)
class PagingRules:
    uses_page: bool = False
    follows_next: bool = False
    carries: bool = False
    is_full: bool = False  # known rows say nothing of what lies below them
    quiet_pages: int | None = None
    least_pages: int = 0
    max_pages: int | None = None
    cap: int | None = None
    former_rows: int = 0  # how long the list was when it was last read to its end
    accepts_unconfirmed: bool = False  # enough passes have reported what may only be the site's way
    checks_stated_end: bool = True
    deep_pages: int = 0
    guess_next: Callable[[], str | None] = lambda: None  # infers the page's link where `next` finds none; it is slow

    # What earlier passes and windows found
    full_size: int = 0
    usual_size: int = 0
    has_own_page_two: bool = False
    hidden_rows: int = 0
    former_total_rows: int | None = None
    former_total_pages: int | None = None
    former_top: bytes = b""
    newest_day: str = ""
    unchanged_first_page: int = 0  # the fingerprint of a page 1 that proves the list to be unchanged
    follows_short_pass: bool = False  # so a row may have come in on page 2 unseen, while another was withdrawn

    @property
    def is_paged(self) -> bool:
        return self.uses_page or self.follows_next or self.carries

    @property
    def is_numbered(self) -> bool:
        """Any page can be asked for without reading the one before."""
        return self.uses_page and not (self.follows_next or self.carries)


@dataclass(frozen=True, slots=True, kw_only=True)
class PageSummary:
    """What a page showed. A row is old if a finished pass had seen it before this one began."""

    keys: list[bytes] = field(default_factory=list)
    nameless: int = 0
    old: list[bool] = field(default_factory=list)  # for each row
    days: list[str] = field(default_factory=list)  # for each row; "" if unknown
    titles_hash: int = 0  # a hash of the rows' titles
    says_empty: bool = False
    says_end: bool = False
    not_found: bool = False
    is_error_page: bool = False  # that came with status 200
    was_redirected: bool = False
    is_cached: bool = False  # a cache says that it has held this copy for a while
    substitute: Reason | None = None  # what a page with no rows seems to be, if not the list's own
    next: str | None = None
    carry: dict[str, Any] | None = None
    total_rows: int | None = None
    total_pages: int | None = None

    @property
    def all_old(self) -> bool:
        return bool(self.old) and all(self.old)

    @property
    def last_is_old(self) -> bool:
        """Pinned rows come first, so the last row tells where in the list a page is."""
        return bool(self.old) and self.old[-1]

    @property
    def last_day(self) -> str:
        return self.days[-1] if self.days else ""

    @property
    def out_of_order(self) -> int:
        """How many rows on top the dates show to be pinned: those down to the last that is older than the next."""
        rises = [place for place, (day, after) in enumerate(pairwise(self.days), 1) if day and day < after]
        return rises[-1] if rises and self.days[rises[-1]] >= self.last_day and len(rises) < len(self.days) / 2 else 0

    def hashes(self) -> list[int]:
        return list(dict.fromkeys(map(key_hash, self.keys)))


_STORED_NAMES = {
    "recent": "trail",
    "titles_hash": "wording",
    "rekeyed_pages": "echoes",
    "repeats_previous": "stands_still",
    "fake_first_page": "false_top",
}


class PagerState(Struct, omit_defaults=True, rename=_STORED_NAMES):
    """The position in one list, or in one window of it."""

    page: int = 1
    next: str | None = None
    former_next: str | None = None
    carry: dict[str, Any] | None = None
    recent: RecentKeys = msgspec.field(default_factory=RecentKeys)
    top: bytes = b""  # page 1's rows when it was last read
    pinned: bytes = b""  # rows that every page shows
    former_page: int = 0  # a hash of all the previous page's rows
    distinct: int = 0
    withdrawn: int = 0  # since page 1, so perhaps among the distinct rows
    doubled: int = 0
    recurred: int = 0  # rows of an earlier page that came again on a later one, but for those that may be pinned
    nameless: int = 0
    pages: int = 0  # that were neither the first nor the one before over again
    fresh_pages: int = 0
    first_size: int = 0
    size: int = 0  # of the largest page, less the rows that are seen to be pinned on page 1
    last_size: int = 0
    full_size: int = 0  # of the smallest later page that had another after it; page 1 may hold pinned rows
    met_old_rows: bool = False
    met_new_rows: bool = False
    new_rows: int = 0
    back_dated: int = 0  # new rows after page 1 and below old ones, within two pages of those
    has_risen_row: bool = False  # page 1 has an old row that it did not have before
    top_day: str = ""  # the newest on page 1
    newest_day: str = ""
    last_day: str = ""
    middle_day: str = ""  # of the latest page
    rises: int = 0  # pages that ended on a later day than the page before
    trend: int = 0  # above 0 if the list runs oldest first
    titles_hash: int = 0
    rekeyed_pages: int = 0  # consecutive pages with the titles of the page before, under other keys
    total_rows: int | None = None
    first_total_rows: int | None = None
    least_total_rows: int | None = None
    least_total_pages: int | None = None
    quiet: int = 0
    repeats: int = 0
    excused_repeats: int = 0
    repeats_previous: bool = False  # this page is the page before
    stepped_back_from: int = 0
    probing: bool = False
    probes: int = 0
    empty_page: int = 0  # one that is being checked before it is accepted as the end
    has_hole: bool = False  # the page after that one has rows
    fake_first_page: int = 0  # a page that showed page 1's rows, though the next had its own
    skipped: bool = False  # a page was given up, so the pass already has its gap
    checked_stop: Stop | None = None  # the list seemed to end so, and this page is read to see that it does
    ignores_totals: bool = False  # the list ran on past them
    next_is_lost: bool = False  # an inferred link led on where `next` found none
    is_link_dead: bool = False  # the latest next link led to an error page, or back to the start

    @property
    def met_short_page(self) -> bool:
        return 0 < self.last_size < self.full_size

    @property
    def seems_last(self) -> bool:
        """Whether the latest page with rows was short, going by the largest page where no full one is known."""
        return self.met_short_page if self.full_size else 0 < self.last_size < self.size

    @property
    def page_size(self) -> int:
        return max(1, (self.full_size or self.size) - len(unpack(self.pinned)))

    @property
    def is_looking_ahead(self) -> bool:
        return self.page > self.empty_page > 0

    @property
    def is_back_at_top(self) -> bool:
        return self.fresh_pages > 1 and self.repeats > 0 and self.former_page == _fingerprint(unpack(self.top))

    def note_rows(self, summary: PageSummary, rules: PagingRules) -> None:
        hashes = summary.hashes()
        seen = self.recent.among(hashes)
        fresh, fingerprint = [row_hash for row_hash in hashes if row_hash not in seen], _fingerprint(hashes)
        self.repeats_previous, self.former_page = fingerprint == self.former_page, fingerprint
        if self.page > self.stepped_back_from and not self.repeats_previous and pack(hashes) != self.top:
            self.pages += 1
            if seen and (fresh or not self.repeats):  # otherwise the pager has come round to the start
                self.recurred += len(seen - self._may_be_pinned(hashes))
        if self.page == 1:
            self.top, self.top_day = pack(hashes), max(summary.days, default="")
        if fresh and self.page > self.stepped_back_from:
            self._note_size(summary, hashes, rules)
            self._note_order(summary)
            self.fresh_pages += 1
        if fresh:
            self.recent.add_rows(self.page, fresh)
            old = {key_hash(key) for key, is_old in zip(summary.keys, summary.old, strict=False) if is_old}
            self._note_places(fresh, old, rules)
            self.distinct += len(fresh)
            self.new_rows += len(set(fresh) - old)
            self.newest_day = max(self.newest_day, *summary.days, "")
            self.repeats = 0
        elif self.excused_repeats and not self.repeats_previous:
            self.excused_repeats -= 1
        else:
            self.repeats += 1
        if fresh or not self.excused_repeats:
            self.quiet = quiet_streak(self.quiet, has_news=not summary.all_old)
        self.met_old_rows |= summary.last_is_old
        self.met_new_rows |= not summary.all_old
        self.empty_page, self.has_hole = 0, False

    def _note_places(self, fresh: list[int], old: set[int], rules: PagingRules) -> None:
        if self.page == 1:
            self.has_risen_row = rules.follows_short_pass and not old <= unpack(rules.former_top)
        elif (old or self.met_old_rows) and self.distinct - self.new_rows <= QUIET_PAGES * self.first_size:
            below_old = fresh if self.met_old_rows else dropwhile(lambda row_hash: row_hash not in old, fresh)
            self.back_dated += len(set(below_old) - old)

    def _may_be_pinned(self, hashes: list[int]) -> set[int]:
        """Page 1's rows. Its last is pinned only if it ends this page too; otherwise a row has moved up past it."""
        last = pack(hashes[-1:])
        return unpack(self.top if self.top.endswith(last) else self.top[: -len(last)])

    def _note_size(self, summary: PageSummary, hashes: list[int], rules: PagingRules) -> None:
        if self.fresh_pages == 0:
            self.first_size, self.full_size = len(hashes), rules.full_size
            self.size = max(rules.usual_size, len(hashes) - summary.out_of_order)
        else:
            self.pinned = pack(unpack(self.top if self.fresh_pages == 1 else self.pinned).intersection(hashes))
            if self.full_size or self.fresh_pages > 1:
                self.full_size = min(self.last_size, self.full_size or self.last_size)
            self.size = max(self.size, len(hashes))
        self.last_size = len(summary.keys) + summary.nameless
        self.doubled += len(summary.keys) - len(hashes)
        self.nameless += summary.nameless

    def _note_order(self, summary: PageSummary) -> None:
        if summary.last_day and self.last_day:
            # A step back in time weighs more, so that a list in no order is not taken for one that runs oldest first.
            self.rises += summary.last_day > self.last_day
            self.trend += (summary.last_day > self.last_day) - 4 * (summary.last_day < self.last_day)
        self.rekeyed_pages = (
            self.rekeyed_pages + 1 if summary.titles_hash and summary.titles_hash == self.titles_hash else 0
        )
        self.middle_day = summary.days[len(summary.days) // 2] if len(summary.days) >= SIGNIFICANT_ROWS else ""
        self.last_day, self.titles_hash = summary.last_day, summary.titles_hash


def _fingerprint(hashes: Iterable[int]) -> int:
    return hash_of(pack(sorted(hashes)))

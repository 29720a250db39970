"""Whether a list that seems to stop has ended. It ends only on evidence, and earlier passes are evidence."""

from dataclasses import dataclass

from bloomcrawl.crawl.pagination import totals
from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS, PagerState, PageSummary, PagingRules
from bloomcrawl.crawl.pagination.recent_keys import hash_of
from bloomcrawl.reasons import Code, Reason, Stop

REPEATS_THAT_END = 2
SEARCH_PAGES = 50  # that an incremental pass reads for rows that the total admits to


@dataclass(frozen=True, slots=True)
class End:
    stop: Stop
    whole: bool = True  # the list has no more
    is_sure: bool = True  # a site that had lost the reader's position would not look the same


@dataclass(frozen=True, slots=True)
class Incomplete:
    """The list stopped, and is known to have more."""

    cause: Reason
    retryable: bool = False  # the same page is worth another try
    layout: bool = False  # the site file no longer fits the page
    stop: Stop = Stop.GAP


Decision = End | Incomplete | None


def against_evidence(state: PagerState, rules: PagingRules, end: End) -> Incomplete | None:
    """A list that stops after a full page, with no total to explain it, may only seem to end."""
    if not rules.accepts_unconfirmed and (cause := totals.unsteady_order(state)):
        return Incomplete(cause, stop=Stop.UNCONFIRMED_END)
    if not rules.accepts_unconfirmed and state.withdrawn and (lacking := totals.unaccounted(state, rules)):
        # A page with a lower total may be a stale copy.
        return Incomplete(Reason(Code.TOTAL_GREW, rows=lacking, pages=state.page), stop=Stop.UNCONFIRMED_END)
    if end.stop is Stop.EMPTY_LIST:
        is_shorter = rules.former_rows >= SIGNIFICANT_ROWS
    elif (
        not rules.is_paged or state.seems_last or totals.are_stated(state) or end.stop in (Stop.END_CONDITION, Stop.CAP)
    ):
        return None
    elif state.is_link_dead and not is_end_known(state, rules):
        return Incomplete(Reason(Code.SUGGEST_END, cause=Reason(Code.DEAD_NEXT_LINK)))
    else:
        is_shorter = state.distinct < rules.former_rows
    is_stuck = state.repeats > 0 and state.fresh_pages == 1
    if is_stuck and not state.met_old_rows and state.distinct >= rules.former_rows >= SIGNIFICANT_ROWS:
        shortfall = Reason(Code.BEFORE_KNOWN_ROWS, read=state.distinct, known=rules.former_rows)
    elif is_shorter:
        shortfall = Reason(Code.SHORTER_THAN_BEFORE, read=state.distinct, known=rules.former_rows)
    else:
        return None
    return Incomplete(ends_early(state, end.stop.reason, shortfall), stop=Stop.UNCONFIRMED_END)


def after_quiet_pages(state: PagerState, rules: PagingRules) -> Decision:
    """They end the pass, unless the total or the dates show that new rows may lie further down."""
    are_all_pinned = "" < state.newest_day < rules.newest_day
    if state.page < (rules.deep_pages if are_all_pinned else rules.least_pages):
        return None
    if not (lacking := totals.unaccounted(state, rules)):
        return None if _may_hide_rows(state, rules) else End(Stop.QUIET_PAGES, whole=False)
    if state.page < SEARCH_PAGES:
        return None
    return Incomplete(Reason(Code.TOTAL_GREW, rows=lacking, pages=state.page), stop=Stop.TOTAL_GREW)


def _may_hide_rows(state: PagerState, rules: PagingRules) -> bool:
    """Whether a row that came in unseen during short passes may have been pushed further down, or stand for another."""
    if not rules.follows_short_pass:
        return False
    if state.has_risen_row and state.quiet == rules.quiet_pages:
        return True
    # If such a row took a withdrawn one's place, it explains none of the total's growth.
    return (
        state.page < SEARCH_PAGES
        and state.back_dated > 0
        and totals.growth(state, rules) > (state.new_rows - state.back_dated)
    )


def end_or_check(
    state: PagerState, summary: PageSummary, rules: PagingRules, ending: End | Incomplete, stop: Stop = Stop.TOTAL
) -> Decision:
    """A total may be too low, and `next` may miss the link. One more page tells, if this one may be full."""
    is_short = isinstance(ending, Incomplete) or state.distinct < rules.former_rows
    may_go_on = is_short or not (state.met_short_page or (summary.last_is_old and not rules.is_full))
    if stop is Stop.NO_NEXT:
        has_way = is_short or not state.seems_last
    elif stop is Stop.LAST_PAGE:
        has_way = rules.is_numbered and isinstance(ending, End)
    else:
        has_link = summary.next is not None if rules.follows_next else rules.is_paged
        has_way = stop is Stop.TOTAL and has_link and not (rules.carries and summary.carry is None)
    has_room = rules.max_pages is None or state.page < rules.max_pages
    if not (rules.checks_stated_end and may_go_on and has_way and has_room) or state.repeats or summary.says_end:
        return ending
    if stop is Stop.NO_NEXT and rules.guess_next() is None:
        return ending
    state.checked_stop = stop
    return None


def last_page_stop(state: PagerState, summary: PageSummary, rules: PagingRules) -> Stop | None:
    if summary.says_end:
        return Stop.END_CONDITION
    if not rules.is_paged:
        return Stop.ONLY_PAGE
    if summary.total_pages and state.page >= summary.total_pages:
        return Stop.LAST_PAGE
    if rules.follows_next and summary.next is None:
        return Stop.NO_NEXT
    if rules.carries and summary.carry is None:
        return Stop.NO_CARRY
    link = link_hash(summary, rules)
    if link is not None and state.page > state.stepped_back_from and state.recent.has_link(link):
        return Stop.VISITED_NEXT
    if state.repeats >= REPEATS_THAT_END and not _may_have_slid(state, rules):
        return Stop.REPEATS
    return None


def link_hash(summary: PageSummary, rules: PagingRules) -> int | None:
    """A cursor alone is no link: some stay the same while the site keeps the reader's position."""
    return hash_of(repr((summary.next, summary.carry)).encode()) if rules.follows_next else None


def _may_have_slid(state: PagerState, rules: PagingRules) -> bool:
    """A burst of new notices pushes rows that were read onto the next pages, which then look like the end."""
    return (rules.uses_page or rules.follows_next) and not (state.repeats_previous and _is_end_expected(state, rules))


def _is_end_expected(state: PagerState, rules: PagingRules) -> bool:
    return state.met_short_page or is_end_known(state, rules)


def is_end_known(state: PagerState, rules: PagingRules) -> bool:
    as_before = state.met_old_rows and not rules.is_full and state.distinct >= rules.former_rows
    return as_before or (totals.has_all_rows(state) and totals.is_reached(state))


def after_empty_list(summary: PageSummary) -> End | Incomplete:
    if summary.total_rows:
        return Incomplete(Reason(Code.NO_ROWS_DESPITE_TOTAL, total=summary.total_rows), retryable=True, layout=True)
    if summary.says_empty:
        return End(Stop.EMPTY_LIST)
    if summary.not_found:
        return Incomplete(Reason(Code.STATUS, status=404), layout=True)
    cause = Reason(Code.NO_ROW_IDENTITY) if summary.nameless else Reason(Code.FINDS_NOTHING, key="rows")
    return Incomplete(cause, retryable=True, layout=True)


def checked_end(state: PagerState, rules: PagingRules, stop: Stop) -> End | Incomplete:
    if short := totals.shortfall(state, rules):
        return Incomplete(ends_early(state, stop.reason, short[0]), stop=short[1])
    is_sure = not state.repeats or totals.are_stated(state) or _is_end_expected(state, rules)
    is_stuck = state.repeats > 0 and state.fresh_pages == 1 and state.first_size >= SIGNIFICANT_ROWS
    return End(Stop.PAGE_ONE_REPEATED if is_stuck and not state.seems_last else stop, is_sure=is_sure)


def ends_early(state: PagerState, end: Reason, shortfall: Reason) -> Reason:
    early = Reason(Code.ENDS_EARLY, end=end, shortfall=shortfall)
    return Reason(Code.PAGE_PARAMETER_IGNORED, cause=early) if state.repeats and state.fresh_pages == 1 else early

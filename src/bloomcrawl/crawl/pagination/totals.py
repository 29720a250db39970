"""Compares the rows that were read with the total that the site states.

Totals often count hidden rows, and omit pinned ones.
"""

from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS, PagerState, PageSummary, PagingRules
from bloomcrawl.crawl.pagination.recent_keys import unpack
from bloomcrawl.reasons import Code, Reason, Stop


def note(state: PagerState, summary: PageSummary) -> int:
    """Returns how many rows the site has withdrawn since the page before."""
    # A page whose query has failed shows no rows, and "page 1 of 1".
    if summary.total_pages and (summary.keys or state.least_total_pages is None):
        state.least_total_pages = min(summary.total_pages, state.least_total_pages or summary.total_pages)
    if not (total := summary.total_rows):
        return 0
    state.first_total_rows = state.first_total_rows or total
    least = state.least_total_rows or total
    # A total that only flickers must not hold the pass on one spot.
    former = (state.total_rows or 0) if state.page > state.stepped_back_from else least
    state.total_rows, state.least_total_rows = total, min(total, least)
    return max(0, former - total)


def are_stated(state: PagerState) -> bool:
    return state.least_total_rows is not None or state.least_total_pages is not None


def is_reached(state: PagerState) -> bool:
    read = state.distinct - state.withdrawn
    if (total := state.total_rows) is None or read < total:
        return False
    pinned = max(len(unpack(state.pinned)), state.first_size - (state.full_size or state.size))
    return read - pinned >= total or state.met_short_page


def are_wrong(state: PagerState, summary: PageSummary) -> bool:
    """Whether the list runs on a whole page past them, or the total only counts the page at hand."""
    if state.page == 1 or state.probing or not are_stated(state) or state.recent.has_all(summary.hashes()):
        return False
    if summary.total_rows:
        is_echo = (state.total_rows, summary.total_rows) == (state.last_size, len(summary.keys))
        return (
            is_echo
            or state.distinct - state.withdrawn >= max(summary.total_rows, state.total_rows or 0) + state.first_size
        )
    # A pager on the last page may link only to the pages before it.
    return state.page > max(summary.total_pages or state.page, state.least_total_pages or 0)


def unaccounted(state: PagerState, rules: PagingRules) -> int:
    """How many more new rows the growth of the total calls for."""
    return max(0, growth(state, rules) - state.new_rows)


def growth(state: PagerState, rules: PagingRules) -> int:
    """By how many rows, at least, the total has grown since the latest pass with no gap."""
    if rules.former_total_rows is not None and state.first_total_rows and not state.ignores_totals:
        return state.first_total_rows - rules.former_total_rows
    if rules.former_total_pages is not None and state.least_total_pages is not None:
        return (state.least_total_pages - rules.former_total_pages - 1) * state.page_size + 1
    return 0


def has_all_rows(state: PagerState) -> bool:
    """Whether a page that fails can only be one past the end."""
    if state.least_total_rows is None:
        return False
    is_exact = state.distinct - state.withdrawn == state.total_rows
    return is_exact or (state.met_short_page and state.distinct >= state.least_total_rows)


def is_capped(state: PagerState, rules: PagingRules) -> bool:
    return rules.cap is not None and max(state.distinct, state.total_rows or _shown(state)) >= rules.cap


def _shown(state: PagerState) -> int:
    """Rows that are doubled or have no name count too, as they do for the site."""
    unnamed = max(0, state.nameless - state.fresh_pages)  # one a page is a table's heading
    return state.distinct + state.doubled + unnamed


def shortfall(state: PagerState, rules: PagingRules, spare_pages: int = 0) -> tuple[Reason, Stop] | None:
    """How far short the list is, if it ends here and is known to have more."""
    if state.skipped:
        return None
    if (total := state.least_total_rows) is not None:
        return _short_of_rows(state, rules, total)
    if (pages := state.least_total_pages) is not None:
        is_short = state.pages + spare_pages < pages
        return (Reason(Code.SHORT_OF_PAGES, read=state.pages, total=pages), Stop.GAP) if is_short else None
    return None


def _short_of_rows(state: PagerState, rules: PagingRules, total: int) -> tuple[Reason, Stop] | None:
    lacking, size = total - state.distinct, state.page_size
    if lacking == state.full_size >= SIGNIFICANT_ROWS and state.met_short_page and rules.uses_page:
        return Reason(Code.ONE_PAGE_SHORT, read=state.distinct, total=total), Stop.GAP
    has_all_pages = state.full_size and state.fresh_pages * size >= total
    if has_all_pages or state.met_short_page:
        may_be_hidden = max(size - 1, total // 20) + (state.nameless if has_all_pages else 0)
    else:
        may_be_hidden = max(2, total // 20) if state.seems_last else 0
    if lacking <= max(may_be_hidden, rules.hidden_rows):
        return None
    cause = Reason(Code.SHORT_OF_ROWS, read=state.distinct, total=total)
    if lacking >= size or (state.repeats and state.fresh_pages == 1 and lacking > 1):
        return cause, Stop.GAP
    # A last page is missing, or the total counts hidden rows. Only time tells.
    return None if rules.accepts_unconfirmed else (cause, Stop.UNCONFIRMED_END)


def unsteady_order(state: PagerState) -> Reason | None:
    """A site that sorts by day alone may order a day's rows anew for each page, so some come twice and others never."""
    total = state.least_total_rows
    if total is None or total != state.total_rows or state.skipped or not state.recurred or _shown(state) >= total:
        return None
    return Reason(Code.UNSTEADY_ORDER, read=state.distinct, total=total)


def pages_of(state: PagerState, rows: int) -> int:
    return -(-rows // state.page_size) if state.full_size else rows

"""When page 1 proves that a list is unchanged.

Its rows alone prove nothing, since a notice may come in on page 2 under an older date. Nor does a count of pages, which
most new rows leave as it is. It takes the same rows, and the same total from a site whose total counts every row.
"""

from msgspec import Struct

from bloomcrawl.crawl.pagination.pager_state import PagerState, PageSummary, PagingRules
from bloomcrawl.crawl.pagination.recent_keys import hash_of

# How often the total must grow by exactly the new rows before it is trusted
DOUBTS = 3
# A row can come in and leave the total as it was: it is back-dated while another is withdrawn, or was counted while
# it was hidden. A list that has been seen to back-date or hide a row takes longer.
GRAVE_DOUBTS = 20


class FirstPage(Struct, frozen=True, array_like=True):
    """Page 1 of a list or window, in a pass that found the same total on every page."""

    fingerprint: int  # of its rows and total; 0 if the newest rows are not on it
    total: int


class TotalTrust(Struct, frozen=True, array_like=True):
    doubts: int = DOUBTS
    has_misled: bool = False


MISLEADING = TotalTrust(GRAVE_DOUBTS, has_misled=True)


def is_proved(state: PagerState, summary: PageSummary, rules: PagingRules) -> bool:
    """Call when the pager has moved past page 1."""
    return summary.all_old and not summary.is_cached and rules.unchanged_first_page == _fingerprint(state)


def first_page_of(state: PagerState) -> FirstPage | None:
    """Call when the list or window has ended."""
    if not state.total_rows or not _is_steady(state):
        return None
    return FirstPage(_fingerprint(state) if state.top_day == state.newest_day else 0, state.total_rows)


def judge_total(trust: TotalTrust, former: FirstPage | None, state: PagerState, is_whole: bool) -> TotalTrust:
    """Call when the list or window has ended. `former` is from the latest pass with no gap."""
    if not (total := state.first_total_rows) or state.ignores_totals:
        return trust
    looked_unchanged = former is not None and former.fingerprint == _fingerprint(state)
    if state.back_dated or (looked_unchanged and (state.new_rows or not _is_steady(state))):
        return MISLEADING
    if former and total - former.total > state.new_rows:
        return MISLEADING
    if former and total - former.total < state.new_rows:
        return TotalTrust(max(trust.doubts, DOUBTS), has_misled=True)
    if former and state.new_rows:
        return TotalTrust(max(0, trust.doubts - 1), trust.has_misled)
    if is_whole and state.fresh_pages > 1 and state.distinct == total and not trust.has_misled:
        # A site that shows only its latest rows has a round total, which then never moves.
        may_be_capped = total % 10 == 0 or state.last_size >= state.size
        return TotalTrust(min(trust.doubts, int(may_be_capped)))
    return trust


def _is_steady(state: PagerState) -> bool:
    is_same_total = state.first_total_rows == state.total_rows == state.least_total_rows
    return is_same_total and not (state.probes or state.recurred)


def _fingerprint(state: PagerState) -> int:
    return hash_of(b"%d %b" % (state.first_total_rows or 0, state.top))

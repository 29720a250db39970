"""Whether a page goes on where the page before it ended. A stale copy from a cache does not."""

from datetime import date

from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS, PagerState, PageSummary, PagingRules
from bloomcrawl.crawl.pagination.recent_keys import key_hash, unpack
from bloomcrawl.reasons import Code, Reason

LONGEST_HOLIDAY = 60  # days
JUMP_FACTOR = 20  # times the days that half a page spans


def break_before(state: PagerState, summary: PageSummary, rules: PagingRules) -> Reason | None:
    """Call before the pager moves past the page. Below known rows a break loses nothing, so it does not count."""
    if not summary.keys or not state.fresh_pages or state.met_old_rows or state.skipped or state.probing:
        return None
    hashes = list(map(key_hash, summary.keys))
    seen = state.recent.among(hashes)
    fresh = [place for place, row_hash in enumerate(hashes) if row_hash not in seen]
    former_top = unpack(rules.former_top)
    if summary.last_is_old and len(former_top) >= SIGNIFICANT_ROWS and len(fresh) >= SIGNIFICANT_ROWS:
        old = {hashes[place] for place in fresh if summary.old[place]}
        if len(old) >= SIGNIFICANT_ROWS and old.isdisjoint(former_top):
            return Reason(Code.SKIPS_KNOWN_ROWS)
    days = sorted(filter(None, (summary.days[place] for place in fresh))) if summary.days else []
    if len(days) < SIGNIFICANT_ROWS or not (state.last_day and state.middle_day):
        return None
    half_page = max(1, abs(_between(state.last_day, state.middle_day)), _between(days[len(days) // 2], days[-1]))
    if _between(days[-1], state.last_day) > max(LONGEST_HOLIDAY, JUMP_FACTOR * half_page):
        return Reason(Code.DATES_JUMP, before=state.last_day, after=days[-1])
    return None


def _between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days

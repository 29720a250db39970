"""Decides, from what one page showed, which page comes next or why none does."""

from dataclasses import replace

from bloomcrawl.crawl.pagination import endings, totals, unchanged
from bloomcrawl.crawl.pagination.endings import REPEATS_THAT_END, Decision, End, Incomplete
from bloomcrawl.crawl.pagination.pager_state import PagerState, PageSummary, PagingRules
from bloomcrawl.crawl.pagination.recent_keys import pack, unpack
from bloomcrawl.crawl.pagination.stop_rule import is_quiet_enough
from bloomcrawl.reasons import Code, Reason, Stop

MOST_PROBES = 5


def next_page(state: PagerState, summary: PageSummary, rules: PagingRules) -> Decision:
    """Move `state` past the page. None means that it now points at the next page to read."""
    if state.ignores_totals or totals.are_wrong(state, summary):
        state.ignores_totals, state.total_rows, state.least_total_rows, state.least_total_pages = True, None, None, None
        summary = replace(summary, total_rows=None, total_pages=None)
    is_first = not state.pages
    decision = _decide(state, summary, rules)
    if decision is None and is_first and rules.unchanged_first_page and unchanged.is_proved(state, summary, rules):
        return End(Stop.UNCHANGED, whole=False)
    if isinstance(decision, End) and decision.whole and not state.skipped:
        return endings.against_evidence(state, rules, decision) or decision
    return decision


def _decide(state: PagerState, summary: PageSummary, rules: PagingRules) -> Decision:
    if stop := state.checked_stop:
        state.checked_stop = None
        has_fresh_rows = not state.recent.has_all(summary.hashes())
        has_moved = bool(summary.total_rows) and summary.total_rows != state.total_rows and state.probes < MOST_PROBES
        state.probes += has_moved
        if not (has_fresh_rows or has_moved):
            return End(stop) if stop is Stop.TOTAL else endings.checked_end(state, rules, stop)
        state.next_is_lost |= stop is Stop.NO_NEXT and has_fresh_rows
    if state.probing:
        return _after_probe(state, summary, rules)
    if state.is_looking_ahead:
        return _after_looking_ahead(state, summary)
    if not summary.keys and state.page == 1:
        return endings.after_empty_list(summary)
    if state.page == state.fake_first_page and pack(summary.hashes()) == state.top:
        return Incomplete(Reason(Code.PAGE_ONE_AGAIN), retryable=True)
    withdrawn, distinct, was_at_top = totals.note(state, summary), state.distinct, state.is_back_at_top
    was_at_top |= rules.has_own_page_two and (state.page, state.fresh_pages, state.repeats) == (3, 1, 1)
    if summary.keys:
        state.note_rows(summary, rules)
        leads_back = summary.was_redirected and state.repeats > 0 and not state.repeats_previous
        state.is_link_dead = rules.follows_next and (leads_back or (state.is_link_dead and state.repeats > 0))
    else:
        state.is_link_dead = rules.follows_next and (
            summary.not_found or summary.is_error_page or summary.was_redirected
        )
    is_mid_list = rules.is_numbered and state.distinct > distinct and state.page > state.stepped_back_from
    if was_at_top and is_mid_list and not withdrawn:
        _step_back(state, 1, rules)
        state.fake_first_page, state.pages, state.probing = state.page, state.pages + 1, True
        return None
    state.withdrawn += withdrawn
    if withdrawn and not rules.carries and state.page > 1:
        _step_back(state, withdrawn, rules)
        return None
    if not summary.keys:
        return _after_empty_page(state, summary, rules)
    return _ending(state, summary, rules) or _advance(state, summary, rules)


def resume(state: PagerState, rules: PagingRules) -> None:
    """After a long wait. With no total to show it, rows may have been withdrawn meanwhile."""
    has_way_back = rules.is_numbered or (not rules.carries and state.former_next is not None)
    is_checking = state.repeats or state.empty_page or state.skipped or state.page <= state.stepped_back_from + 1
    if has_way_back and state.total_rows is None and not is_checking:
        state.page = state.stepped_back_from = state.page - 1
        state.next, state.former_next, state.former_page = state.former_next, None, 0
        state.excused_repeats, state.quiet = state.excused_repeats + 1, max(0, state.quiet - 1)


def _step_back(state: PagerState, rows: int, rules: PagingRules) -> None:
    """So many rows are on pages that were already read, as when withdrawals have moved them up."""
    pages = min(state.page - 1, totals.pages_of(state, rows))
    if rules.follows_next and (pages > 1 or state.former_next is None):
        pages, state.former_next = state.page - 1, None
    state.stepped_back_from = max(state.page, state.stepped_back_from)
    state.page -= pages
    state.next, state.former_next = state.former_next, None
    state.excused_repeats += pages + 1
    state.repeats = state.quiet = state.empty_page = 0


def _ending(state: PagerState, summary: PageSummary, rules: PagingRules) -> Decision:
    if state.page < state.stepped_back_from and (summary.next or not rules.follows_next):
        return None
    is_capped = rules.cap is not None and state.distinct >= rules.cap
    if totals.is_reached(state):
        return End(Stop.TOTAL) if is_capped else endings.end_or_check(state, summary, rules, End(Stop.TOTAL))
    if is_capped:
        return End(Stop.CAP)
    if is_quiet_enough(state.quiet, rules.quiet_pages) and (decision := endings.after_quiet_pages(state, rules)):
        return decision
    if stop := endings.last_page_stop(state, summary, rules):
        return endings.end_or_check(state, summary, rules, endings.checked_end(state, rules, stop), stop)
    if state.rekeyed_pages >= REPEATS_THAT_END:
        return Incomplete(Reason(Code.CHANGING_ADDRESSES))
    if rules.max_pages is not None and state.page >= rules.max_pages:
        if rules.quiet_pages is not None and summary.last_is_old:
            return End(Stop.KNOWN_ROWS, whole=False)
        return Incomplete(Reason(Code.MAX_PAGES, limit=rules.max_pages), stop=Stop.MAX_PAGES)
    return None


def _advance(state: PagerState, summary: PageSummary, rules: PagingRules) -> Decision:
    if (link := endings.link_hash(summary, rules)) is not None:
        state.recent.add_link(state.page, link)
    next_link = summary.next or (rules.guess_next() if rules.follows_next else None)
    state.page += 1
    state.former_next, state.next, state.carry = state.next, next_link, summary.carry
    state.probing = state.repeats >= REPEATS_THAT_END
    return None


def _after_probe(state: PagerState, summary: PageSummary, rules: PagingRules) -> Decision:
    """Page 1 was read again, to see that the site still answers, and whether the list has slid by a page or more."""
    if not summary.keys:
        return Incomplete(Reason(Code.NO_ROWS_ON_PAGE_ONE_EITHER), retryable=True)
    if state.empty_page:
        return End(Stop.EMPTY_PAGE, is_sure=state.met_short_page)
    hashes, pinned = summary.hashes(), unpack(state.pinned)
    has_slid = next((row_hash for row_hash in reversed(hashes) if row_hash not in pinned), hashes[-1]) not in unpack(
        state.top
    )
    if state.page == state.fake_first_page:  # unless a burst has really pushed those rows there
        state.probing, state.fake_first_page = False, 0 if has_slid else state.fake_first_page
        return None
    if not has_slid:
        return endings.checked_end(state, rules, Stop.REPEATS)
    if state.probes >= MOST_PROBES:
        return Incomplete(Reason(Code.TOO_FAST))
    state.probing, state.probes, state.top = False, state.probes + 1, pack(hashes)
    state.repeats, state.excused_repeats = 0, state.page
    return None


def _after_empty_page(state: PagerState, summary: PageSummary, rules: PagingRules) -> Decision:
    """An end that nothing announced is accepted once the page after is empty too, and page 1 is not."""
    stop = Stop.NOT_FOUND if summary.not_found else Stop.END_CONDITION if summary.says_end else Stop.EMPTY_PAGE
    if state.skipped:
        return End(stop)
    if state.has_hole:
        return Incomplete(Reason(Code.NEXT_PAGE_HAS_ROWS, cause=summary.substitute or stop.reason), retryable=True)
    if summary.substitute and not endings.is_end_known(state, rules) and not state.seems_last:
        # After page 1 alone, nothing says whether that page was full.
        is_ambiguous = (
            state.fresh_pages == 1 and not state.full_size and summary.substitute.code is Code.UNLIKE_THE_LIST
        )
        if not (is_ambiguous and rules.accepts_unconfirmed):
            cause = Reason(Code.SUGGEST_END, cause=summary.substitute)
            is_settled = is_ambiguous and (state.empty_page or not rules.is_numbered)
            if is_settled or not is_ambiguous:
                return Incomplete(cause, retryable=True, stop=Stop.UNCONFIRMED_END if is_ambiguous else Stop.GAP)
    # Some sites count an empty last page when the rows fill their pages exactly.
    if short := totals.shortfall(state, rules, spare_pages=0 if summary.not_found or summary.substitute else 1):
        return Incomplete(
            endings.ends_early(state, summary.substitute or stop.reason, short[0]), retryable=True, stop=short[1]
        )
    is_expected = state.met_short_page or (totals.is_reached(state) if state.total_rows else totals.are_stated(state))
    if summary.says_end or endings.is_end_known(state, rules) or (is_expected and not summary.substitute):
        return End(stop)
    if state.empty_page:
        state.probing = True
    else:
        state.empty_page = state.page
        state.page += rules.is_numbered
    return None


def _after_looking_ahead(state: PagerState, summary: PageSummary) -> Decision:
    state.page, state.has_hole = state.empty_page, pack(summary.hashes()) not in (b"", state.top)
    state.probing = summary.not_found and not state.has_hole
    return None

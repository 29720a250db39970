"""What a pass does next when a list or window ends, or when a page fails."""

from collections.abc import Callable

from bloomcrawl.crawl.pagination import windows
from bloomcrawl.crawl.pagination.endings import End, Incomplete
from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS, PagerState, PagingRules
from bloomcrawl.crawl.pagination.totals import are_stated, has_all_rows, is_capped
from bloomcrawl.crawl.passes import shortcuts
from bloomcrawl.crawl.passes.gaps import note_gap, note_lasting_gap
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.state.progress import FailureKind
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.sites import Site

MOST_FAILED_SEARCHES = 2  # then the total is taken to count rows that the list never shows
FAILURES_THAT_END = 3  # pages or windows in a row


def rules_for(site: Site, job: ListJob, guess_next: Callable[[], str | None] = lambda: None) -> PagingRules:
    is_full = job.report.mode == "full" or job.oldest_first
    profile = job.profile
    is_whole_list = not site.window and job.report.mode != "peek"
    trusts_growth = is_whole_list and profile.failed_searches < MOST_FAILED_SEARCHES
    return PagingRules(
        uses_page=site.uses_page,
        follows_next=site.follows_next,
        carries=site.carries,
        is_full=is_full,
        quiet_pages=None if is_full or site.window else site.quiet_pages,
        least_pages=site.spec.deep_pages if job.report.mode == "deep" else 0,
        max_pages=site.max_pages,
        cap=site.window.cap if site.window else None,
        former_rows=job.former_rows if is_whole_list and not job.accepts_unconfirmed else 0,
        accepts_unconfirmed=job.accepts_unconfirmed,
        deep_pages=site.spec.deep_pages,
        guess_next=guess_next,
        full_size=job.full_size,
        usual_size=profile.usual_size,
        has_own_page_two=profile.has_own_page_two,
        hidden_rows=profile.hidden_rows,
        former_total_rows=profile.total_rows if trusts_growth else None,
        former_total_pages=profile.total_pages if trusts_growth else None,
        former_top=profile.top if is_whole_list else b"",
        newest_day=profile.newest_day if is_whole_list else "",
        unchanged_first_page=shortcuts.unchanged_first_page(site, job),
        follows_short_pass=is_whole_list and profile.short_passes > 0 and not profile.total_trust.doubts,
    )


def split_if_capped(site: Site, job: ListJob, rules: PagingRules) -> bool:
    if not (job.spans and is_capped(job.pager, rules)):
        return False
    if job.spans[0][0] < job.spans[0][1]:
        job.spans = windows.halve(job.spans)
    elif site.asks_for_hours and (hours := windows.halve_hours(job.hours)):
        job.hours = hours
    else:
        return False
    job.pager = PagerState()
    return True


def after_end(site: Site, job: ListJob, rules: PagingRules, end: End) -> bool:
    """The list or window has no more to give. Returns whether the pass goes on."""
    state = job.pager
    if is_capped(state, rules):
        note_gap(job, "partial", Reason(Code.DAY_REACHES_CAP, cap=rules.cap or 0))
    elif job.spans and state.recurred and state.met_new_rows:
        # A row has come in above those read, and later passes do not go back this far.
        job.missing_spans.append(job.spans[0])
    shortcuts.note_end(job, end)
    job.report.stop = Stop.NOT_MODIFIED if job.not_modified == job.report.pages else end.stop
    job.report.whole = end.whole
    job.has_dead_link = rules.follows_next and not end.is_sure and state.empty_page > 0
    is_all_new = job.report.mode in ("incremental", "deep") and job.report.new == state.distinct
    may_be_cut_off = not rules.is_paged or not (
        are_stated(state) or state.seems_last or state.last_size > job.former_rows
    )
    has_lost_later_pages = end.whole and state.fresh_pages == 1 and job.full_size > 0
    has_no_way_on = end.stop in (Stop.NO_NEXT, Stop.NO_CARRY) or has_lost_later_pages
    job.is_cut_off = may_be_cut_off and has_no_way_on and not (state.met_old_rows or job.spans)
    if is_all_new and end.whole and may_be_cut_off and state.distinct >= rules.former_rows >= SIGNIFICANT_ROWS:
        note_lasting_gap(job, "partial", Reason(Code.ALL_ROWS_NEW, rows=job.report.new))
        job.report.stop = Stop.OVERFLOW
    return _next_window(site, job)


def after_limit(site: Site, job: ListJob, limit: Incomplete) -> bool:
    """The pass has read as far as it may, and the next could get no further. Returns whether the pass goes on."""
    note_lasting_gap(job, "partial", limit.cause)
    job.missing_spans += job.spans[:1]
    job.report.stop = limit.stop
    return _next_window(site, job)


def after_failure(site: Site, job: ListJob, kind: FailureKind, cause: Reason, *, only_this_page: bool) -> bool:
    """A page is given up. Returns whether the pass goes on."""
    state = job.pager
    if only_this_page and has_all_rows(state):
        job.report.stop, job.report.whole = Stop.TOTAL, True
        return _next_window(site, job)
    if state.is_looking_ahead:  # That was only a check, and a site may refuse a page so far past its end.
        state.page, state.probing = state.empty_page, True
        return True
    if state.met_short_page and cause.code is Code.STATUS:
        cause = Reason(Code.SUGGEST_END, cause=cause)
    note_gap(job, kind if state.page == 1 or kind == "blocked" else "partial", cause)
    job.report.stop = Stop.GAP
    job.consecutive_failures += 1
    if job.consecutive_failures >= FAILURES_THAT_END:
        job.missing_spans += job.spans[1:]
        return False
    is_numbered = rules_for(site, job).is_numbered
    has_room = site.max_pages is None or state.page < site.max_pages
    if only_this_page and is_numbered and has_room and state.page > 1 and not (state.met_short_page or state.probing):
        state.page, state.empty_page, state.skipped = state.page + 1, 0, True
        return True
    return _next_window(site, job)


def _next_window(site: Site, job: ListJob) -> bool:
    job.hours = job.hours[1:]
    if job.hours:
        job.pager = PagerState()
        return True
    if not site.window or len(job.spans) < 2:
        return False
    job.spans, job.pager = windows.narrow(job.spans[1:], site.window.days), PagerState()
    return True

"""The task that reads the next page of a list. It queues itself again until its pass ends."""

import dataclasses
import logging
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache

from msgspec.structs import replace

from bloomcrawl.crawl.identity.recent import remembered_keys
from bloomcrawl.crawl.pages import empty_page
from bloomcrawl.crawl.pages.hook_thread import run_site_code
from bloomcrawl.crawl.pages.list_reader import guess_next, read_list_page
from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.pagination import pager, totals, windows
from bloomcrawl.crawl.pagination.endings import Decision, Incomplete
from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS, PagerState, PageSummary
from bloomcrawl.crawl.passes import evidence, gaps, steps
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.passes.lifecycle import start_pass
from bloomcrawl.crawl.state import former_keys
from bloomcrawl.crawl.state.jobs import BACKFILL_LIST_PRIORITY, LAST_PRIORITY, LIST_PRIORITY, NO_HOST, encode_job
from bloomcrawl.crawl.state.list_labels import list_labels
from bloomcrawl.crawl.state.progress import LIST_REPLIES, LISTS, ListProgress, Round
from bloomcrawl.crawl.state.retries import retry_delay
from bloomcrawl.crawl.tasks.context import TaskContext
from bloomcrawl.crawl.tasks.list_requests import ListPageRequest
from bloomcrawl.crawl.tasks.list_rows import store_rows
from bloomcrawl.frontier.contract import Task
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.sites import ListPage, Scope, Site, SiteFault
from bloomcrawl.store.contract import Store

log = logging.getLogger(__name__)

AMPLE_BACKLOG = 200  # details enough to keep a site's slots busy
AMPLE_FOR_ALL_SITES = 20_000  # shared out, so that many sites in backfill do not fill Redis
PAUSING_BACKLOG = 2000
MOST_RESTARTS = 3
SAVE_AFTER_PAGES = 3
LONG_WAIT_SECONDS = 60
_STARTED = time.time()
_labels = lru_cache(maxsize=64)(list_labels)  # a site may have thousands of lists, each with a line to log


def build(site: Site, job: ListJob) -> Task:
    try:
        host = site.list_host(job.scope()) or NO_HOST
    except SiteFault:
        host = NO_HOST
    priority = BACKFILL_LIST_PRIORITY if job.backfill else LIST_PRIORITY
    return Task(site.name, task_id(job.list_name, job.report.mode == "peek"), host, encode_job(job), priority)


def task_id(list_name: str, is_peek: bool = False) -> str:
    return f"{'peek' if is_peek else 'list'}:{list_name}"


async def run(context: TaskContext, job: ListJob) -> None:
    site = context.site
    if job.list_digest != site.list_digest or job.list_name not in site.lists:
        return context.done()  # The round starts it anew, under the present definition.
    if _backlog(context) >= PAUSING_BACKLOG and job.report.mode != "peek":
        return context.postpone(job, 1, LAST_PRIORITY)
    job.may_be_short &= job.digest == site.digest
    job.digest = site.digest
    if job.read_at < max(_STARTED, time.time() - LONG_WAIT_SECONDS):
        pager.resume(job.pager, steps.rules_for(site, job))
        job.may_have_lost_position |= job.has_cookies or (site.carries and job.pager.page > 1)
    await _take_over_session(context, job)
    while (goes_on := await _read_page(context, job)) and job.needs_one_session:
        pass
    await _requeue_or_end(context, job, goes_on)


async def give_up(context: TaskContext, job: ListJob, error: PageError) -> None:
    job.tries = job.backoffs = 0
    await _requeue_or_end(
        context, job, _restart_in_one_session(job) or await _fail(context, job, error, only_this_page=True)
    )


def missing_tasks(store: Store, sites: Mapping[str, Site], rounds: Mapping[str, Round]) -> list[Task]:
    """A first task for each list that has no ended pass in its site's round."""
    rekeyed = former_keys.prepare(store, [sites[name] for name in rounds], sites)
    progress_of, now, tasks = LISTS.read(store, rounds), datetime.now(UTC), []
    all_totals = store.site_totals()
    for site, round in ((sites[name], round) for name, round in rounds.items()):
        # A detail that is due takes its row from the list, since the row's link may have changed.
        counts = all_totals.get(site.name)
        has_due_detail = (
            counts and (counts.pending or counts.failed) and store.missing_details(site.name, round.number, limit=1)
        )
        for name in site.lists:
            progress = progress_of.get((site.name, name)) or ListProgress()
            if round.mode == "peek":
                progress = ListProgress(profile=progress.profile)
            read_in = progress.full_round if round.mode == "full" else progress.round
            if read_in < round.number or progress.digest != site.list_digest:
                job = start_pass(site, name, progress, max(round.number, progress.round), round.mode, now)
                job.has_former_keys, job.may_be_short = site.name in rekeyed, job.may_be_short and not has_due_detail
                tasks.append(build(site, job))
    return tasks


def _restart_in_one_session(job: ListJob) -> bool:
    """Perhaps the site keeps its paging in the session. Then one worker must read it all, in one lease."""
    if job.needs_one_session or not job.may_have_lost_position:
        return False
    job.needs_one_session, job.pager, job.tries = True, PagerState(), 0
    return True


async def _read_page(context: TaskContext, job: ListJob) -> bool:
    """Returns whether the pass goes on."""
    site, scope, session = context.site, job.scope(), context.session
    sessions, distinct, is_check = session.ended_sessions, job.pager.distinct, bool(job.pager.empty_page)
    try:
        page, summary = await _fetch_and_store(context, job, scope)
    except PageError:
        if not job.pager.checked_stop:
            raise
        page, summary = None, PageSummary()  # A site may refuse a page past its end.
    rules = steps.rules_for(site, job, lambda: guess_next(page) if page else None)
    was_next_lost = job.pager.next_is_lost
    decision = pager.next_page(job.pager, summary, rules)
    if log.isEnabledFor(logging.DEBUG):
        where = windows.position(job.spans[0] if job.spans else None, scope.page)
        log.debug(
            "%s: %s: %d rows, %d not covered before; %s",
            _name(context, job),
            where,
            len(summary.keys),
            summary.old.count(False),
            context.session.redact(_in_words(decision, job)),
        )
    job.full_size = job.pager.full_size or job.full_size
    job.profile.usual_size = job.pager.size or job.profile.usual_size
    job.profile.has_own_page_two |= scope.page == 2 and job.pager.distinct - distinct > job.pager.first_size / 2
    job.unaccounted = totals.unaccounted(job.pager, rules)
    if job.pager.next_is_lost and not was_next_lost:
        gaps.note_lasting_gap(job, "broken", Reason(Code.NEXT_LOST), scope.page)
        await context.keep_reply(LIST_REPLIES, job.list_name, PageError(Reason(Code.NEXT_LOST), page=page))
    is_renewed = session.ended_sessions != sessions and scope.page > 1 and not is_check
    job.may_have_lost_position |= is_renewed and job.pager.distinct == distinct
    job.may_have_lost_position |= (site.carries or job.has_cookies) and job.pager.is_back_at_top
    if isinstance(decision, Incomplete):
        error = PageError(decision.cause, "broken" if decision.layout else "partial", page=page)
        if decision.retryable and retry_delay(job.tries) is not None:
            raise error
    job.tries = job.backoffs = 0
    if steps.split_if_capped(site, job, rules):
        return True
    if isinstance(decision, Incomplete):
        if decision.stop in (Stop.MAX_PAGES, Stop.TOTAL_GREW):
            return steps.after_limit(site, job, decision)
        if _restart_in_one_session(job):
            return True
        job.has_unconfirmed_gap |= decision.stop is Stop.UNCONFIRMED_END
        goes_on = await _fail(context, job, error, only_this_page=decision.retryable and decision.stop == Stop.GAP)
        job.report.stop = decision.stop
        return goes_on
    job.consecutive_failures = 0
    if decision is None or (not decision.is_sure and _restart_in_one_session(job)):
        return True
    return steps.after_end(site, job, rules, decision)


async def _fetch_and_store(context: TaskContext, job: ListJob, scope: Scope) -> tuple[Page | None, PageSummary]:
    site, session = context.site, context.session
    request = ListPageRequest(context, job)
    page = await request.send()
    context.counts.pages += 1
    job.report.pages += 1
    job.read_by, job.has_cookies, job.read_at = context.backend.worker_id, session.http.has_cookies, time.time()
    if isinstance(page, PageSummary):
        job.newest_day = max(job.newest_day, *page.days)
        if scope.page == 1:
            session.opened[job.list_name] = job.report.started
        return None, page
    reply = await run_site_code(site, read_list_page, site, scope, page, job.first_page, job.profile, datetime.now(UTC))
    evidence.check_form(job, reply, page)
    summary = reply.summary
    if (listed := reply.listed) and listed.rows:
        if job.pager.probing:  # Storing its rows would make them count as covered, with unread ones below them.
            summary = dataclasses.replace(summary, keys=remembered_keys(job, listed.rows, summary.keys))
        else:
            summary = await store_rows(context, job, listed, summary, page)
        if job.pager.page == 1:
            job.first_page = empty_page.appearance_of(page, len(listed.rows))
            session.opened[job.list_name] = job.report.started
            await _note_lost_fields(context, job, listed, page)
        await request.note_version(page, listed, summary)
    had_gaps = bool(job.report.gaps)
    evidence.check_rows(job, reply, summary, steps.rules_for(site, job))
    if job.report.gaps and not had_gaps:
        await context.keep_reply(LIST_REPLIES, job.list_name, PageError(job.report.gaps[0].cause, page=page))
    return page, summary


async def _take_over_session(context: TaskContext, job: ListJob) -> None:
    """Later pages may need the cookies that page 1 gave to the worker before, or to a session that has expired."""
    has_session = job.list_name in context.session.opened or not job.has_cookies
    if job.pager.page == 1 or (job.read_by == context.backend.worker_id and has_session):
        return
    job.may_have_lost_position |= job.has_cookies or context.site.carries
    if job.needs_one_session and job.restarts < MOST_RESTARTS:
        job.pager, job.restarts = PagerState(), job.restarts + 1
    elif job.has_cookies and context.session.opened.get(job.list_name) != job.report.started:
        await context.get_page(job.first_scope(), context.site.list_request)
        context.session.opened[job.list_name] = job.report.started


async def _note_lost_fields(context: TaskContext, job: ListJob, listed: ListPage, page: Page) -> None:
    lost = [name for name in job.usual_fields if listed.filled.get(name) == 0]
    if lost and len(listed.rows) >= SIGNIFICANT_ROWS:
        job.report.lost_fields = lost
        await context.keep_reply(
            LIST_REPLIES, job.list_name, PageError(Reason(Code.FINDS_NOTHING, key=lost[0]), page=page)
        )


async def _fail(context: TaskContext, job: ListJob, error: PageError, *, only_this_page: bool) -> bool:
    noted = len(job.report.gaps)
    cause = context.redact(error.cause)
    goes_on = steps.after_failure(context.site, job, error.kind, cause, only_this_page=only_this_page)
    if not noted and job.report.gaps:
        await context.keep_reply(LIST_REPLIES, job.list_name, error)
    return goes_on


async def _requeue_or_end(context: TaskContext, job: ListJob, goes_on: bool) -> None:
    for gap in job.report.gaps[job.logged_gaps :]:
        log.warning("%s: %s", _name(context, job), gap.reason)
    job.logged_gaps = len(job.report.gaps)
    if goes_on:
        if job.watermark is None and job.report.pages == SAVE_AFTER_PAGES:
            await context.writer.save_first_rows(context.site.name, job)
        ample = min(AMPLE_BACKLOG, AMPLE_FOR_ALL_SITES // max(len(context.sites), 1))
        waits = _backlog(context) >= ample and job.backfill
        task = build(context.site, job)
        context.requeue(replace(task, priority=LAST_PRIORITY) if waits else task)
    else:
        context.writer.close_pass(context.site.name, job, context.done)


def _name(context: TaskContext, job: ListJob) -> str:
    label = _labels(tuple(context.site.lists)).get(job.list_name, job.list_name)
    return f"{context.site.name} {label}".strip()


def _in_words(decision: Decision, job: ListJob) -> str:
    if decision is None:
        return f"next is page {job.scope().page}"
    return f"incomplete: {decision.cause}" if isinstance(decision, Incomplete) else f"stops at {decision.stop.reason}"


def _backlog(context: TaskContext) -> int:
    """Never counts list tasks, or they would wait for one another."""
    return context.lease.backlog - 2 * len(context.site.lists)

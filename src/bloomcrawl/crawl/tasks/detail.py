"""The task that fetches one notice's detail and stores the notice."""

import logging
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import BuildRequest, Page, PageError, is_gone
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.turns import yield_to_other_slots
from bloomcrawl.crawl.readers.process import Answer
from bloomcrawl.crawl.state.jobs import BACKFILL_PRIORITY, DETAIL_PRIORITY, NO_HOST, Job, encode_job
from bloomcrawl.crawl.state.progress import DETAIL_REPLIES, LISTS, Gap, Round
from bloomcrawl.crawl.state.retries import failed_again
from bloomcrawl.crawl.tasks import attachment
from bloomcrawl.crawl.tasks.context import RestOfTask, TaskContext
from bloomcrawl.crawl.tasks.notice_updates import as_listed, list_of, read_again
from bloomcrawl.frontier.contract import Task
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Scope, Site, SiteFault
from bloomcrawl.store.contract import DetailResult, Key, Store
from bloomcrawl.store.storable import restore_row

log = logging.getLogger(__name__)

LOGGED_FAILURES = 5  # for a site and round; the summary counts the others


class DetailJob(Job, kw_only=True, tag="detail/1"):
    key: Key
    row: Row
    list_name: str = ""
    failures: int = 0  # earlier rounds in which it failed
    recheck: bool = False
    is_unlisted: bool = False  # it was gone last time, and a deep pass has not shown its row
    is_withdrawn: bool = False

    @property
    def of_list(self) -> str:
        return self.list_name

    @property
    def missing_detail(self) -> Key | None:
        return None if self.recheck else self.key


def build(site: Site, job: DetailJob) -> Task:
    host = detail_host(site, job.list_name, job.row)
    return Task(
        site.name,
        job.key.hex(),
        host,
        encode_job(job),
        BACKFILL_PRIORITY if job.backfill or job.recheck else DETAIL_PRIORITY,
    )


async def run(context: TaskContext, job: DetailJob) -> None:
    site, counts = context.site, context.counts
    if job.digest != site.digest:
        return context.requeue(build(site, replace(job, digest=site.digest, list_name=list_of(site, job.row))))
    if job.recheck:
        await read_again(context, job.round, job.key, as_listed(site, job.row))
        return context.done()
    is_counted = False

    async def get_page(scope: Scope, build_request: BuildRequest) -> Page:
        nonlocal is_counted
        page = await context.get_page(scope, build_request)
        counts.details += not is_counted  # its frames are no further details
        is_counted = True
        await yield_to_other_slots()
        return page

    draft = context.new_draft(job.list_name, job.row)
    draft.get_page = get_page
    answer = await context.readers.hand_over(draft)
    if answer and site.concurrency > 1:  # With 1, a notice's frames and documents must follow its page at once.
        context.rest = RestOfTask(answer, partial(_store, context, job, draft, answer))
    else:
        await _store(context, job, draft, answer)


async def _store(context: TaskContext, job: DetailJob, draft: NoticeDraft, answer: Answer | None) -> None:
    site, counts = context.site, context.counts
    finished = await context.readers.finish(draft, answer)
    prepared, row = finished.prepared, finished.prepared.head
    counts.unread_dates += finished.has_unread_date
    if site.spec.download:
        await attachment.queue_for(context, job.round, {job.key: restore_row(row, prepared.content)})

    def when_saved(is_new: bool) -> None:
        counts.new += is_new
        log.debug("%s: %s: %s", site.name, row.url or row.id, "stored" if is_new else "was stored already")
        context.done()

    context.writer.save(DetailResult(job.key, row, prepared=prepared), when_saved)


async def give_up(context: TaskContext, job: DetailJob, error: PageError) -> None:
    if job.recheck:
        return context.done()  # The stored version stays.
    cause, where = context.redact(error.cause), context.session.redact(job.row.url or job.row.id or "")
    if job.is_withdrawn or (job.is_unlisted and is_gone(error.cause)):
        cause = Reason(Code.WITHDRAWN, cause=cause)
    else:
        context.counts.failed += 1
    if cause.code is not Code.WITHDRAWN and context.session.count_failure(job.round) <= LOGGED_FAILURES:
        log.warning("%s: %s: %s", context.site.name, where, cause)
        await context.keep_reply(DETAIL_REPLIES, "", error)
        await context.writer.change_site(context.site.name, detail_gap=Gap(error.kind, Reason.of_text(where), cause))
    result = failed_again(DetailResult(job.key, job.row, failures=job.failures), job.round, cause, error.kills_workers)
    context.writer.save(result, lambda _: context.done())


def missing_tasks(store: Store, sites: Mapping[str, Site], rounds: Mapping[str, Round]) -> list[Task]:
    """These are the due details that the round's lists have not shown."""
    totals, tasks = store.site_totals(), []
    for name, round in rounds.items():
        if name not in totals or not (totals[name].pending or totals[name].failed):
            continue
        site, has_looked = sites[name], round.mode != "incremental" and _has_no_gap(store, sites[name])
        for missing in store.missing_details(name, due_by=round.number):
            failure = Reason.loads(missing.failure or "")
            job = DetailJob(
                digest=site.digest,
                round=round.number,
                backfill=missing.backfill,
                key=missing.key,
                row=missing.row,
                list_name=list_of(site, missing.row),
                failures=missing.failures,
                is_unlisted=has_looked and is_gone(failure),
                is_withdrawn=failure.code is Code.WITHDRAWN,
            )
            tasks.append(build(site, job))
    return tasks


def detail_host(site: Site, list_name: str, row: Row) -> str:
    try:
        return site.detail_host(Scope(list=list_name), row) or NO_HOST
    except SiteFault:
        return NO_HOST


def _has_no_gap(store: Store, site: Site) -> bool:
    lists = [progress for (_, name), progress in LISTS.read(store, [site.name]).items() if name in site.lists]
    return all(progress.passes and not progress.passes[0].gaps for progress in lists)

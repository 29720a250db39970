"""The task that reads a stored notice again and, unlike a recheck, is retried until it has."""

from collections.abc import Mapping

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import PageError, is_gone
from bloomcrawl.crawl.state.jobs import BACKFILL_PRIORITY, Job, encode_job
from bloomcrawl.crawl.state.missing_work import REFETCH_REQUESTS, REFETCHES, Refetch, RefetchRequest
from bloomcrawl.crawl.state.progress import Round
from bloomcrawl.crawl.state.records import Name
from bloomcrawl.crawl.state.retries import failed_again
from bloomcrawl.crawl.tasks.context import TaskContext
from bloomcrawl.crawl.tasks.detail import detail_host
from bloomcrawl.crawl.tasks.notice_updates import as_listed, list_of, read_again
from bloomcrawl.frontier.contract import Task
from bloomcrawl.notice import Row, row_of
from bloomcrawl.sites import Site
from bloomcrawl.store.contract import Key, Selection, Store

BATCH = 1000  # notices of a request that are queued at once


class RefetchJob(Job, kw_only=True, tag="refetch/1"):
    key: Key
    work: Refetch
    list_name: str = ""

    @property
    def of_list(self) -> str:
        return self.list_name


def build(site: Site, job: RefetchJob) -> Task:
    host = detail_host(site, job.list_name, job.work.row)
    return Task(site.name, f"refetch:{job.key.hex()}", host, encode_job(job), BACKFILL_PRIORITY)


async def queue_for(context: TaskContext, round: int, rows: Mapping[Key, Row]) -> None:
    site, backend = context.site, context.backend
    if work := {(site.name, key.hex()): Refetch(row) for key, row in rows.items()}:
        added = await backend.call_store(
            REFETCHES.update, backend.store, work, lambda name, old: None if old else work[name]
        )
        context.updates.add([_task(site, round, name, each) for name, each in added.items()])


async def run(context: TaskContext, job: RefetchJob) -> None:
    backend = context.backend
    if current := await read_again(context, job.round, job.key, job.work.row):
        # A better date or markup is no new version.
        await backend.call_store(
            backend.store.update_in_place,
            job.key,
            lambda row: replace(row, published=current.published, body_html=current.body_html, tender=current.tender),
        )
    await _finish(context, job)


async def give_up(context: TaskContext, job: RefetchJob, error: PageError) -> None:
    if is_gone(error.cause):
        return await _finish(context, job)  # The stored version stays.
    backend, names = context.backend, [(context.site.name, job.key.hex())]
    failed = failed_again(job.work, job.round, context.redact(error.cause), error.kills_workers)
    await backend.call_store(REFETCHES.update, backend.store, names, lambda _, stored: stored and failed)
    context.done()


def missing_tasks(store: Store, sites: Mapping[str, Site], rounds: Mapping[str, Round]) -> list[Task]:
    due = {
        name: work for name, work in REFETCHES.read(store, rounds).items() if work.due_round <= rounds[name[0]].number
    }
    busy = {site for site, _ in due}
    for name, request in REFETCH_REQUESTS.read(store, rounds.keys() - busy).items():
        due |= _next_batch(store, sites[name[0]], name, request)
    return [_task(sites[name[0]], rounds[name[0]].number, name, work) for name, work in due.items()]


def _next_batch(store: Store, site: Site, name: Name, request: RefetchRequest) -> dict[Name, Refetch]:
    """Recorded before the request moves on, so that a crash loses none."""
    selection = Selection(
        sites=[site.name],
        since=request.since,
        until=request.until,
        after=request.after,
        through=request.through,
        by_listed=True,
    )
    work: dict[Name, Refetch] = {}
    for entry in store.entries(selection) if site.has_detail else ():
        if entry.notice.complete and not (request.only_bare and entry.notice.body is not None):
            work[site.name, entry.key.hex()] = Refetch(as_listed(site, row_of(entry.notice)))
        if len(work) == BATCH:
            request = replace(request, after=entry.listed)
            break
    REFETCHES.update(store, work, lambda each, _: work[each])
    if len(work) == BATCH:
        REFETCH_REQUESTS.update(store, [name], lambda _, stored: stored and request)
    else:
        REFETCH_REQUESTS.delete(store, [name])
    return work


async def _finish(context: TaskContext, job: RefetchJob) -> None:
    await context.backend.call_store(REFETCHES.delete, context.backend.store, [(context.site.name, job.key.hex())])
    context.done()


def _task(site: Site, round: int, name: Name, work: Refetch) -> Task:
    job = RefetchJob(
        digest=site.digest, round=round, key=bytes.fromhex(name[1]), work=work, list_name=list_of(site, work.row)
    )
    return build(site, job)

"""Storing a list page's rows, and queuing the details of the new ones."""

import dataclasses
from collections.abc import Iterable
from functools import partial

from bloomcrawl.crawl.identity.collisions import MOST_TITLES, note_shared_keys
from bloomcrawl.crawl.identity.stored import StoredRow, read_stored
from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS, PageSummary
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.pipeline.steps import finish_notice
from bloomcrawl.crawl.state.progress import site_states
from bloomcrawl.crawl.tasks import attachment, detail, refetch
from bloomcrawl.crawl.tasks.context import TaskContext
from bloomcrawl.crawl.tasks.notice_updates import with_list_values
from bloomcrawl.crawl.tasks.row_keys import RowKeys
from bloomcrawl.frontier.contract import Task
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import ListPage, Site
from bloomcrawl.store.contract import Key, Known, ListedRow, State


async def store_rows(
    context: TaskContext, job: ListJob, listed: ListPage, summary: PageSummary, page: Page
) -> PageSummary:
    """Returns the summary with the keys under which its rows are stored, and which of them are old."""
    rows = listed.rows
    if len(set(summary.keys)) < len(rows):
        _require_enough_keys(context.site, rows, summary.keys)
        note_shared_keys(job, rows, summary.keys)
    row_keys = RowKeys(context, job, rows, summary.keys)
    await row_keys.find_stored(page)
    keys = row_keys.keys
    known, added = await _add(context, job, rows, keys, range(len(rows)))
    met = [
        p
        for p in range(len(rows))
        if added.get(keys[p]) != p and (job.updates_stored_rows or p not in row_keys.unchanged)
    ]
    if met:
        found = await context.backend.call_store(read_stored, context.backend.store, {keys[place] for place in met})
        stored = {place: found[keys[place]] for place in met if keys[place] in found}
        if others := await row_keys.split(stored):
            more_known, more_added = await _add(context, job, rows, keys, others)
            known, added = known | more_known, added | more_added
        firsts = {keys[place]: place for place in reversed(range(len(rows)))}
        await _complete_stored(
            context, job, [(rows[p], each) for p, each in stored.items() if firsts.get(each.key) == p]
        )
    row_keys.remember()
    await _queue_details(context, job, dict(zip(reversed(keys), reversed(rows), strict=True)), known, added)
    job.report.add_page(len(rows), listed.total_rows, listed.filled, len(listed.unread_dates))
    job.report.new += len(added)
    job.report.unlinked += listed.unlinked
    latest = max(keys, key=lambda key: known[key].listed)
    if known[latest].listed > job.latest_listed and job.is_in_store(known):
        job.latest_listed, job.latest_key = known[latest].listed, latest
    # What a full pass finds below rows that were already known is history, not news.
    job.backfill |= job.report.mode == "full" and keys[-1] not in added
    if job.report.mode == "peek":
        old = [key not in added for key in keys]
    else:
        old = [job.watermark is not None and known[key].listed <= job.watermark for key in keys]
    return dataclasses.replace(summary, keys=keys, old=old)


async def _add(
    context: TaskContext, job: ListJob, rows: list[Row], keys: list[Key], places: Iterable[int]
) -> tuple[dict[Key, Known], dict[Key, int]]:
    """Stores the first row of each key. Returns what is known of the keys, and the place of each row that was added."""
    site, firsts = context.site, dict[Key, int]()
    for place in places:
        firsts.setdefault(keys[place], place)
    chosen = {key: rows[place] for key, place in firsts.items()}
    if not site.has_detail:  # Such a row is stored as a whole notice, with no task of its own.
        stored = await context.writer.lookup(chosen)
        new = {key: row for key, row in chosen.items() if key not in stored}
        finished = {key: await finish_notice(context.new_draft(job.list_name, row)) for key, row in new.items()}
        await attachment.queue_for(context, job.round, finished)
        chosen |= finished
    listings = [ListedRow(key, site.name, row, not site.has_detail, job.backfill) for key, row in chosen.items()]
    known, added = await context.writer.add_rows(listings, job.latest_key)
    return known, {key: place for key, place in firsts.items() if key in added}


async def _queue_details(
    context: TaskContext, job: ListJob, rows: dict[Key, Row], known: dict[Key, Known], added: dict[Key, int]
) -> None:
    """Missing details take the row as it is now, since its URL may have changed."""
    site, backend = context.site, context.backend
    missing = [key for key in rows if key not in added and known[key].state != State.COMPLETE]
    context.counts.known += len(rows) - len(added) - len(missing)
    if not site.has_detail:
        context.counts.new += len(added)
        return
    tasks = [_detail_task(context, job, key, rows[key]) for key in added]
    for each in await backend.call_store(backend.store.find_missing_details, missing) if missing else ():
        job.lists_foreign_details |= each.site not in context.sites
        if each.due_round <= job.round if each.site == site.name else each.site not in context.sites:
            tasks.append(_detail_task(context, job, each.key, rows[each.key], each.failures))
    context.updates.add(tasks)


async def _complete_stored(context: TaskContext, job: ListJob, pairs: list[tuple[Row, StoredRow]]) -> None:
    """Stored notices get what they lack: values that the list gives now, and bodies that another site left out."""
    site, backend = context.site, context.backend
    pairs = [(row, stored) for row, stored in pairs if stored.is_complete]
    for row, stored in pairs:
        fix = partial(with_list_values, site, row, replaces=job.updates_stored_rows)
        if stored.site == site.name and fix(stored.row) != stored.row:
            await backend.call_store(backend.store.update_in_place, stored.key, fix)
    if site.has_detail and (owners := {stored.site for _, stored in pairs} - {site.name}):
        states = await backend.call_store(site_states, backend.store, owners)
        list_only = {name for name, state in states.items() if state.has_detail is False}
        bare = {
            stored.key: row
            for row, stored in pairs
            if stored.site in owners and not stored.revision and (stored.site in list_only or stored.row.body is None)
        }
        await refetch.queue_for(context, job.round, bare)


def _require_enough_keys(site: Site, rows: list[Row], keys: list[Key]) -> None:
    """Rows that all lead to one page have no details of their own, so the `id` or `url` is wrong."""
    addresses = len({row.id or row.url for row in rows}) if site.has_detail else len(rows)
    if (titles := len({row.title for row in rows})) > max(SIGNIFICANT_ROWS, MOST_TITLES * addresses):
        raise PageError(Reason(Code.TOO_FEW_KEYS, rows=titles, keys=len(set(keys))), "broken", retryable=False)


def _detail_task(context: TaskContext, job: ListJob, key: Key, row: Row, failures: int = 0) -> Task:
    detail_job = detail.DetailJob(
        digest=job.digest,
        round=job.round,
        backfill=job.backfill,
        key=key,
        row=row,
        list_name=job.list_name,
        failures=failures,
    )
    return detail.build(context.site, detail_job)

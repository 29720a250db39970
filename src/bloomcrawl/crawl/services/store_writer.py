"""A worker's writes to the store, in groups."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime

from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.passes.lifecycle import record_pass, record_rows
from bloomcrawl.crawl.services.backend import Backend
from bloomcrawl.crawl.services.batches import Batch
from bloomcrawl.crawl.services.supervision import wait_at_most
from bloomcrawl.crawl.state.progress import LISTS, ListProgress, change_sites
from bloomcrawl.crawl.state.records import Name
from bloomcrawl.store.contract import DetailResult, Key, Known, ListedRow, State

LINGER_SECONDS = 0.05
FRESH_SECONDS = 30.0
MOST_FRESH = 100_000
MOST_UNSAVED = 1000

AddedRows = tuple[dict[Key, Known], set[Key]]


class StoreWriter:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._store = backend.store
        self._add = Batch(self._add_group)
        self._ended: list[tuple[Name, ListJob, Callable[[], None]]] = []
        self._outcomes: list[tuple[DetailResult, Callable[[bool], None]]] = []
        self._has_outcomes = asyncio.Event()
        self._has_all = asyncio.Event()
        self._fresh: dict[Key, float] = {}  # rows that this worker has added and not yet saved, and when
        self.lookup: Batch[Key, dict[Key, Known]] = Batch(lambda keys: backend.call_store(backend.store.lookup, keys))

    async def add_rows(self, listings: Collection[ListedRow], also: Key) -> AddedRows:
        """What is known of these rows, now that all are in the store, and which of them this call added.

        `also` is looked up with them, unless it is empty.
        """
        known, unclaimed = await self._add([(listings, also)])
        # Two lists in one group may show the same row. It is new to the first that asks.
        added = {listing.key for listing in listings if listing.key in unclaimed}
        unclaimed -= added
        if len(self._fresh) > MOST_FRESH:  # other workers have taken them
            self._fresh.clear()
        self._fresh |= dict.fromkeys((key for key in added if known[key].state == State.PENDING), time.monotonic())
        return known, added

    async def no_longer_missing(self, expired_leases: Mapping[Key, int]) -> set[Key]:
        """Those of these leased details that a worker stored before it died, or that `forget` has deleted.

        One whose row this worker has just added, and whose lease never ran out, is not looked up. At worst
        that costs a request. But a store that has fallen behind is always asked, so that tasks wait for it and
        memory stays bounded.
        """
        recently = time.monotonic() - FRESH_SECONDS
        fresh = self._fresh if len(self._outcomes) < MOST_UNSAVED else {}
        to_check = [key for key, count in expired_leases.items() if count or fresh.get(key, recently) <= recently]
        known = await self.lookup(to_check) if to_check else {}
        return {key for key in to_check if key not in known or known[key].state == State.COMPLETE}

    def forget_fresh_rows(self) -> None:
        self._fresh.clear()

    def save(self, outcome: DetailResult, when_saved: Callable[[bool], None]) -> None:
        """`when_saved` is told whether the notice became complete by this."""
        self._fresh.pop(outcome.key, None)
        self._outcomes.append((outcome, when_saved))
        self._has_outcomes.set()

    async def save_first_rows(self, site: str, job: ListJob) -> None:
        """A first pass may take days. A peek or a restart before its end must know its rows again."""
        await self._backend.call_store(
            LISTS.update, self._store, [(site, job.list_name)], lambda _, old: record_rows(job, old or ListProgress())
        )

    def close_pass(self, site: str, job: ListJob, when_closed: Callable[[], None]) -> None:
        self._ended.append(((site, job.list_name), job, when_closed))
        self._has_outcomes.set()

    def save_soon(self) -> None:
        """No task is running, so there is nothing to wait for."""
        if self._has_outcomes.is_set():
            self._has_all.set()

    async def keep_saving(self) -> None:
        while True:
            await self._has_outcomes.wait()
            await wait_at_most(LINGER_SECONDS, self._has_all)
            self._has_all.clear()
            self._has_outcomes.clear()
            group, self._outcomes = self._outcomes, []
            ended, self._ended = self._ended, []
            if group:
                await self._save_group(group)
            if ended:
                await self._close_group(ended)

    async def change_site(self, site: str, **state: object) -> None:
        await self._backend.call_store(change_sites, self._store, [site], **state)

    async def _add_group(self, pages: list[tuple[Collection[ListedRow], Key]]) -> AddedRows:
        unique = {listing.key: listing for listings, _ in reversed(pages) for listing in listings}
        keys = list(dict.fromkeys(listing.key for listings, _ in pages for listing in listings))
        # The filter only says which keys are worth a lookup. Whatever the store does not confirm is inserted.
        bloom = self._backend.shared_filter
        hits = {*(await bloom.add(keys) if bloom else keys), *(also for _, also in pages if also)}

        def write() -> AddedRows:
            confirmed = self._store.lookup(hits) if hits else {}
            absent = [unique[key] for key in keys if key not in confirmed]
            known, added = self._store.add_rows(absent) if absent else ({}, set())
            return confirmed | known, added

        return await self._backend.call_store(write)

    async def _save_group(self, group: list[tuple[DetailResult, Callable[[bool], None]]]) -> None:
        completed = await self._backend.call_store(self._store.save, [outcome for outcome, _ in group])
        for outcome, when_saved in group:
            when_saved(outcome.key in completed)

    async def _close_group(self, ended: list[tuple[Name, ListJob, Callable[[], None]]]) -> None:
        now = datetime.now(UTC)

        def change(name: Name, progress: ListProgress | None) -> ListProgress:
            progress = progress or ListProgress()
            for job in jobs[name]:
                # A pass that builds on what a restored store lacks counts for nothing, so the round starts another.
                if job.is_in_store(known) and (job.watermark or 0) <= (progress.watermark or 0):
                    progress = record_pass(job, progress, now) or progress
            return progress

        jobs: dict[Name, list[ListJob]] = {}
        for name, job, _ in ended:
            jobs.setdefault(name, []).append(job)
        known = await self.lookup(job.latest_key for _, job, _ in ended if job.latest_key)
        await self._backend.call_store(LISTS.update, self._store, jobs, change)
        for _, _, when_closed in ended:
            when_closed()

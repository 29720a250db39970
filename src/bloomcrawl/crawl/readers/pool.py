"""Starts readers while a worker's CPU is its limit, and shares the detail pages between them and the worker."""

import asyncio
import logging
import sys
import time
from contextlib import suppress

from bloomcrawl.crawl.pages.page import Page
from bloomcrawl.crawl.pipeline.detail_requests import fetch_detail
from bloomcrawl.crawl.pipeline.draft import NoticeDraft, starting_with
from bloomcrawl.crawl.readers.messages import FinishedNotice, finish_for_store
from bloomcrawl.crawl.readers.process import ReaderFailed, ReaderProcess
from bloomcrawl.crawl.services.cpu import CpuMeter, usable_cores

log = logging.getLogger(__name__)

MOST_READERS = 4  # a worker cannot fetch and store for more
BUSY_SECONDS = 0.1
LEAST_PAGES = 20  # that the worker has read itself in a busy spell, before a reader is worth its start
RESTART_SECONDS = 60.0


def readers_for_each(workers: int) -> int:
    if sys.platform == "win32":  # where a socket cannot be a standard input
        return 0
    return min(MOST_READERS, max(0, usable_cores() - workers) // workers)


class ReaderPool:
    def __init__(self, most: int) -> None:
        self._most = most
        self._readers: dict[ReaderProcess, asyncio.Task[None]] = {}
        self._cpu = CpuMeter(BUSY_SECONDS)
        self._turn = asyncio.Lock()
        self._read_here = 0
        self._may_start_at = 0.0

    @property
    def waiting(self) -> int:
        """Pages that are with the readers."""
        return sum(reader.waiting for reader in self._readers)

    async def finish(self, draft: NoticeDraft) -> FinishedNotice:
        """As `finish_notice`. A site with hooks stays here, since a hook may keep state or have side effects."""
        site = draft.site
        if self._most and not site.hooks and len(site.spec.details) == 1 and not draft.row.body:
            page = await fetch_detail(draft)
            if finished := await self._by_a_reader(draft, page):
                return finished
            draft.get_page = starting_with(page, draft.get_page)
        return await finish_for_store(draft)

    async def close(self) -> None:
        for running in self._readers.values():
            running.cancel()
        await asyncio.gather(*self._readers.values(), return_exceptions=True)

    async def _by_a_reader(self, draft: NoticeDraft, page: Page) -> FinishedNotice | None:
        if page.tokens or page.reply.unfinished:  # Only the session can hide its tokens, or explain the browser.
            return None
        learner = draft.learner
        await learner.refresh()
        if not (reader := self._one_with_room()) and any(each.is_ready for each in self._readers):
            # One page at a time is read here, so that the event loop can refill the readers in between.
            async with self._turn:
                await asyncio.sleep(0)
            reader = self._one_with_room()
        if not reader:
            self._start_one_if_busy()
            return None
        with suppress(UnicodeEncodeError):
            profile, finished = learner.profile, await reader.read(draft, page.reply)
            await learner.refresh()
            if learner.profile is profile:  # What was learnt meanwhile may speak against the page.
                return finished
        return None

    def _one_with_room(self) -> ReaderProcess | None:
        return next((reader for reader in self._readers if reader.has_room), None)

    def _start_one_if_busy(self) -> None:
        self._read_here += 1
        if self._cpu.measure() and not self._cpu.is_busy:
            self._read_here = 0
        is_needed = self._cpu.is_busy and self._read_here >= LEAST_PAGES
        is_allowed = len(self._readers) < self._most and time.monotonic() >= self._may_start_at
        if is_needed and is_allowed and all(reader.is_ready for reader in self._readers):
            reader = ReaderProcess()
            self._readers[reader] = asyncio.create_task(self._run(reader))
        if not all(reader.is_ready for reader in self._readers):
            self._read_here = 0

    async def _run(self, reader: ReaderProcess) -> None:
        log.debug("The CPU is the limit, so a reader process starts")
        try:
            await reader.run()
        except ReaderFailed as failure:
            self._may_start_at = time.monotonic() + RESTART_SECONDS
            log.warning("A reader process failed: %s. The worker reads its pages, and nothing is lost", failure)
        finally:
            del self._readers[reader]

"""Starts readers while a worker's CPU is its limit, and shares the detail pages between them and the worker."""

import asyncio
import logging
import sys
import time

from bloomcrawl.crawl.pipeline.detail_requests import fetch_detail
from bloomcrawl.crawl.pipeline.draft import NoticeDraft, starting_with
from bloomcrawl.crawl.readers.messages import FinishedNotice, finish_for_store
from bloomcrawl.crawl.readers.process import Answer, ReaderFailed, ReaderProcess
from bloomcrawl.crawl.services.cpu import CpuMeter, usable_cores

log = logging.getLogger(__name__)

MOST_READERS = 4  # a worker cannot fetch and store for more
BUSY_SECONDS = 0.05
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
        self._read_here = 0
        self._may_start_at = 0.0

    @property
    def count(self) -> int:
        return len(self._readers)

    async def hand_over(self, draft: NoticeDraft) -> Answer | None:
        """Fetch the notice's page for a reader. None if the worker is to read it, which `finish` then does.

        A site with hooks stays here, since a hook may keep state or have side effects.
        """
        site = draft.site
        if not self._most or site.hooks or len(site.spec.details) != 1 or draft.row.body:
            return None
        page = await fetch_detail(draft)
        draft.get_page = starting_with(page, draft.get_page)
        if page.tokens or page.reply.unfinished:  # Only the session can hide its tokens, or explain the browser.
            return None
        await draft.learner.refresh()
        if not (reader := next((each for each in self._readers if each.has_room), None)):
            self._start_one_if_busy()
            return None
        try:
            return reader.read(draft, page.reply)
        except UnicodeEncodeError:
            return None

    async def finish(self, draft: NoticeDraft, answer: Answer | None) -> FinishedNotice:
        if answer and (finished := await answer):
            profile = draft.learner.profile
            await draft.learner.refresh()
            if draft.learner.profile is profile:  # What was learnt meanwhile may speak against the page.
                return finished
        return await finish_for_store(draft)

    async def close(self) -> None:
        for running in self._readers.values():
            running.cancel()
        await asyncio.gather(*self._readers.values(), return_exceptions=True)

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

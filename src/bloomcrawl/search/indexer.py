"""Keeps the search index up to date: a few notices on a thread, many in a process of their own."""

import asyncio
import logging
import time
from contextlib import closing

from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.processes import background_process, on_daemon_thread
from bloomcrawl.search.contract import SearchIndex
from bloomcrawl.search.opening import reopen_index
from bloomcrawl.store import open_store
from bloomcrawl.store.follower import CURSOR_POLL_SECONDS, follow

log = logging.getLogger(__name__)

INDEX_RETRY_SECONDS = 30.0  # after the same failure twice
MOST_ON_A_THREAD = 200  # steps of the store's cursor
INDEXER_IDLE_SECONDS = 15.0  # for which the process waits for another large batch


async def keep_indexed(index: SearchIndex, location: str) -> None:
    """Never fails: without an index the search is only slower, and says so."""
    last_error = None

    async def step() -> int | None:
        nonlocal last_error
        behind = await _catch_up(index, location)
        if behind == 0:
            last_error = None
        return behind

    while True:
        try:
            await follow(index.store, step, index.is_lost)
        except Exception as error:  # whatever a server answers, the crawl goes on
            is_repeated, last_error = last_error == str(error), str(error)
            if not is_repeated:
                log.warning("The search index cannot be updated: %s", error)
            await asyncio.sleep(INDEX_RETRY_SECONDS if is_repeated else CURSOR_POLL_SECONDS)


async def _catch_up(index: SearchIndex, location: str) -> int | None:
    if not (behind := await on_daemon_thread(index.feed, 0)):
        return behind
    if behind <= MOST_ON_A_THREAD:
        return await on_daemon_thread(index.feed, MOST_ON_A_THREAD)
    async with background_process(_feed_while_busy, location, index.location) as child:
        if failure := await child.failure():
            raise BloomcrawlError(failure)
    return None


def _feed_while_busy(location: str, index_location: str) -> None:
    with closing(open_store(location, create=False)) as store:
        index, busy_at = reopen_index(index_location, store), time.monotonic()
        while time.monotonic() - busy_at < INDEXER_IDLE_SECONDS:
            cursor = store.cursor()
            while behind := index.feed():
                busy_at = time.monotonic()
            if behind is None:
                return
            time.sleep(1)
            if store.cursor() - cursor > MOST_ON_A_THREAD / CURSOR_POLL_SECONDS:
                busy_at = time.monotonic()

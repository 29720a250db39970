"""One round of each site, seen to its end."""

import asyncio
import time
from collections.abc import Iterable

from bloomcrawl.crawl.rounds.summary import Summary, count, summarise
from bloomcrawl.crawl.runtime.pool import WorkerConfig, WorkerPool, open_pool
from bloomcrawl.crawl.services.supervision import wait_at_most
from bloomcrawl.crawl.state.progress import Mode, site_states
from bloomcrawl.crawl.state.stats import Stats
from bloomcrawl.crawl.tasks.list_page import PAUSING_BACKLOG
from bloomcrawl.frontier.contract import Queue
from bloomcrawl.sites import Site

LONGEST_WAIT = 65.0  # for a host that keeps asking for backoffs: 2, 4, 8, 16 and 32 seconds fit
LONGEST_BACKOFF = 32.0  # so that the next crawl can wait it out
POLL_SECONDS = 0.25
PAUSE_POLL_SECONDS = 3.0


async def crawl_once(
    sites: list[Site],
    *,
    store: str,
    redis: str | None = None,
    history: bool = False,
    workers: int = 1,
    stats: Stats | None = None,
    stop: asyncio.Event | None = None,
) -> Summary:
    started, names = time.monotonic(), [site.name for site in sites]
    mode: Mode = "full" if history else "incremental"
    config = WorkerConfig(store=store, redis=redis, workers=workers, longest_backoff=LONGEST_BACKOFF)
    async with open_pool(config, sites, stats, stop=stop) as pool:
        backend, unfinished = pool.backend, dict.fromkeys(names, "interrupted; the next crawl goes on from here")

        async def see_through() -> None:
            await pool.rounds.begin(names, lambda *_: mode)
            await _watch(pool, unfinished)

        await pool.work(stop or asyncio.Event(), see_through())
        # Not through `call_store`: a command that was told to stop must not wait out an outage.
        results = await asyncio.to_thread(summarise, backend.store, names, pool.stats, unfinished)
    return Summary(results, time.monotonic() - started)


async def _watch(pool: WorkerPool, unfinished: dict[str, str]) -> None:
    """Take sites out of `unfinished` as they end, or note why they are left."""
    rounds, backend, throttled = pool.rounds, pool.backend, _ThrottledHosts()
    looked_for_pauses = time.monotonic()
    for never_begun in unfinished.keys() - rounds.open.keys():
        del unfinished[never_begun]
    while rounds.open:
        await wait_at_most(POLL_SECONDS, pool.worker.went_idle)
        pool.worker.went_idle.clear()
        closed, queues = await rounds.settle()
        if time.monotonic() - looked_for_pauses > PAUSE_POLL_SECONDS:
            looked_for_pauses = time.monotonic()
            states = await backend.call_store(site_states, backend.store, list(rounds.open))
            if paused := [name for name, state in states.items() if state.paused]:
                await backend.call_frontier(backend.frontier.set_paused, paused, True)
                closed += paused
        for name in closed:
            rounds.open.pop(name, None)
            del unfinished[name]
        for name, waiting in throttled.stuck_sites(queues).items():
            if rounds.open.pop(name, None):
                unfinished[name] = f"gave up for now, with {count(waiting, 'page')} queued for the next crawl"


class _ThrottledHosts:
    """Since when each host has been asking for backoffs."""

    def __init__(self) -> None:
        self._since: dict[str, float] = {}

    def stuck_sites(self, queues: Iterable[Queue]) -> dict[str, int]:
        """Sites that can do nothing but wait for hosts past LONGEST_WAIT, with their queued tasks."""
        now, queues = time.monotonic(), list(queues)
        self._since = {queue.host: self._since.get(queue.host, now) for queue in queues if queue.throttle_count}
        stuck: dict[str, int] = {}
        moving = set()
        for queue in queues:
            if queue.backoff and now - self._since.get(queue.host, now) + queue.backoff > LONGEST_WAIT:
                stuck[queue.site] = stuck.get(queue.site, 0) + queue.tasks
            else:
                moving.add(queue.site)
        return {site: tasks for site, tasks in stuck.items() if site not in moving or tasks >= PAUSING_BACKLOG // 2}

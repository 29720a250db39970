"""Reads the store and the frontier for the dashboard, on its own threads and with time limits."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from bloomcrawl.crawl.runtime.pool import WorkerPool
from bloomcrawl.errors import Unavailable
from bloomcrawl.frontier.contract import Queue
from bloomcrawl.monitor.health.fleet import Fleet, read_fleet
from bloomcrawl.monitor.health.survey import ACTIVITY_DAYS, SiteHealth, survey
from bloomcrawl.search.opening import open_index

if TYPE_CHECKING:
    from bloomcrawl.bloom import FilterStats

P = ParamSpec("P")
T = TypeVar("T")

DASHBOARD_THREADS = 3
STORE_SECONDS = 20.0
FRONTIER_SECONDS = 4.0
CHART_DAYS = 30
CACHE_FACTOR = 10  # a result is cached for this many times the CPU time that it took, which bounds its share
DAILY_CACHE_FACTOR = 200


@dataclass(frozen=True)
class HealthSnapshot:
    sites: dict[str, SiteHealth]  # worst first
    days: list[date]
    daily: dict[str, list[int]]  # each site's notices on those days
    expires: float


@dataclass(frozen=True)
class _DailyCounts:
    counts: dict[str, dict[date, int]]
    notices: dict[str, int]  # of each site, when the counts were read
    expires: float


class DashboardData:
    def __init__(self, pool: WorkerPool) -> None:
        self.pool = pool
        self.store = pool.backend.store
        self.index = open_index(pool.config.store, self.store, pool.config.search)
        self._threads = ThreadPoolExecutor(DASHBOARD_THREADS, "dashboard")
        self._snapshot: asyncio.Future[HealthSnapshot] | None = None
        self._daily: _DailyCounts | None = None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def in_thread(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        running = asyncio.get_running_loop().run_in_executor(self._threads, partial(call, *args, **kwargs))
        return await within(STORE_SECONDS, "The store", running)

    async def snapshot(self) -> HealthSnapshot:
        """Shared by all requests. It is finished even if they time out, or a slow one would never be shown."""
        latest = self._snapshot
        if not latest or (latest.done() and (latest.exception() or time.monotonic() > latest.result().expires)):
            latest = self._snapshot = asyncio.get_running_loop().run_in_executor(self._threads, self._take_snapshot)
        return await within(STORE_SECONDS, "The store", asyncio.shield(latest))

    def drop_snapshot(self) -> None:
        self._snapshot = None

    async def fleet(self) -> Fleet:
        return await within(FRONTIER_SECONDS, "The queue", read_fleet(self.pool.backend.frontier))

    async def queues(self) -> list[Queue]:
        return await within(FRONTIER_SECONDS, "The queue", self.pool.backend.frontier.queues())

    async def filter_stats(self) -> "FilterStats | None":
        """None without a filter, and while a damaged one is being replaced."""
        if (seen := self.pool.backend.shared_filter) is None:
            return None
        from bloomcrawl.bloom import FilterDamaged

        try:
            return await within(FRONTIER_SECONDS, "Redis", seen.filter.stats())
        except FilterDamaged:
            return None

    def _read_daily(self, today: date) -> _DailyCounts:
        """The largest read by far, and the one whose age matters least."""
        notices, began = {name: totals.notices for name, totals in self.store.site_totals().items()}, time.thread_time()
        counts = self.store.daily(today - timedelta(ACTIVITY_DAYS))
        return _DailyCounts(counts, notices, _expiry(began, DAILY_CACHE_FACTOR))

    def _take_snapshot(self) -> HealthSnapshot:
        now = datetime.now(UTC)
        kept, began = self._daily or self._read_daily(now.date()), time.thread_time()
        found = survey(self.store, now=now, daily=kept.counts)
        expires = _expiry(began, CACHE_FACTOR)
        changed = [site for site in found if site.notices != kept.notices.get(site.name, 0)]
        # Old counts must not make a site look quiet that has just published.
        if changed and (time.monotonic() > kept.expires or any(site.state == "quiet" for site in changed)):
            kept = self._read_daily(now.date())
            found = survey(self.store, now=now, daily=kept.counts)
        self._daily, daily, sites = kept, kept.counts, {site.name: site for site in found}
        # Sites to the east are already in tomorrow.
        tomorrow = now.date() + timedelta(1)
        last = tomorrow if any(tomorrow in counts for counts in daily.values()) else now.astimezone().date()
        days = [last - timedelta(age) for age in reversed(range(CHART_DAYS))]
        recent = {name: [daily.get(name, {}).get(day, 0) for day in days] for name in sites}
        return HealthSnapshot(sites, days, recent, expires)


def _expiry(began: float, factor: int) -> float:
    return time.monotonic() + factor * (time.thread_time() - began)


async def within(seconds: float, server: str, call: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        raise Unavailable(f"{server} has not answered for {seconds:.0f} seconds") from None

"""The worker's loop: report to the frontier, take leases, and keep them alive."""

import asyncio
from contextlib import suppress

from bloomcrawl.crawl.readers.pool import ReaderPool
from bloomcrawl.crawl.runtime.lease_runner import LeaseRunner
from bloomcrawl.crawl.services.backend import Backend
from bloomcrawl.crawl.services.cpu import CpuMeter
from bloomcrawl.crawl.services.site_registry import SiteRegistry
from bloomcrawl.crawl.services.store_writer import StoreWriter
from bloomcrawl.crawl.services.supervision import run_together
from bloomcrawl.crawl.services.task_updates import TaskUpdates
from bloomcrawl.crawl.state.stats import Stats
from bloomcrawl.fetch import Fetcher
from bloomcrawl.frontier.contract import HEARTBEAT_TIMEOUT
from bloomcrawl.frontier.held_leases import RENEW_SECONDS

MOST_SLOTS = 256
LEAST_SLOTS = 32  # for each process that reads pages
BUDGET_SECONDS = 0.25
TASKS_PER_LEASE = 32
IDLE_SECONDS = 30.0
EXCHANGE_SPACING = 0.002
BUSY_EXCHANGE_SPACING = 0.05  # with no CPU to spare, fewer and larger exchanges get more done than prompt ones
DRAIN_SECONDS = 4.0  # for requests in flight; as long again for what they brought to be stored


class Worker:
    def __init__(
        self, backend: Backend, registry: SiteRegistry, stats: Stats, longest_backoff: float, readers: int
    ) -> None:
        self._backend = backend
        self._registry = registry
        self._longest_backoff = longest_backoff
        self._stats = stats
        self._writer = StoreWriter(backend)
        self._updates = TaskUpdates(registry)
        self._readers = ReaderPool(readers)
        self._running: set[asyncio.Task[None]] = set()
        self._budget = _SlotBudget(self._readers)
        self._fault: BaseException | None = None
        self.went_idle = asyncio.Event()

    def wake(self) -> None:
        """This process has queued tasks."""
        self._updates.urgent.set()

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop` is set, then finish what is in flight."""
        backend = self._backend
        background = [self._writer.keep_saving(), self._send_heartbeats()]
        if backend.shared_filter:
            background.append(backend.shared_filter.keep_filled())
        async with Fetcher() as fetcher:
            runner = LeaseRunner(
                backend,
                self._registry,
                self._writer,
                self._updates,
                self._stats,
                fetcher,
                self._readers,
                self._longest_backoff,
            )
            try:
                await run_together(self._keep_exchanging(runner), self._drain_on(stop, runner), *background)
            finally:
                await self._cancel_running()
                await self._readers.close()

    async def _keep_exchanging(self, runner: LeaseRunner) -> None:
        backend, updates = self._backend, self._updates
        while True:
            if self._fault:
                raise self._fault
            changes = updates.take()
            room = 0 if runner.stopping else self._budget.room(len(self._running) - runner.awaiting_readers)
            grant = await backend.exchange(changes, room, TASKS_PER_LEASE)
            if grant.may_repeat:
                self._writer.forget_fresh_rows()
            for lease in grant.leases:
                updates.hold(lease)
                self._running.add(running_lease := asyncio.create_task(runner.run(lease)))
                running_lease.add_done_callback(self._on_lease_end)
            await self._registry.catch_up(grant.sites_version)
            if not updates.tokens and not updates.urgent.is_set():
                if runner.stopping:
                    return
                if changes.done or not grant.wait:
                    self.went_idle.set()
            await self._pause(grant.wait if room > len(grant.leases) else BUDGET_SECONDS)

    async def _pause(self, ready_in: float | None) -> None:
        updates = self._updates
        longest = RENEW_SECONDS if updates.tokens else IDLE_SECONDS
        seconds = longest if ready_in is None else min(ready_in, longest)
        if not updates.urgent.is_set():
            await run_together(updates.urgent.wait(), self._backend.call_frontier(self._backend.frontier.wait, seconds))
        if len(self._running) > 4:
            share_busy = min(len(self._running) / self._budget.least, 1) if self._budget.cpu.is_busy else 0
            await asyncio.sleep(max(EXCHANGE_SPACING, BUSY_EXCHANGE_SPACING * share_busy))

    async def _send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_TIMEOUT / 3)
            await self._registry.refresh()

    async def _drain_on(self, stop: asyncio.Event, runner: LeaseRunner) -> None:
        """Returns only if the store or the frontier does not take the last results in time."""
        await stop.wait()
        runner.stopping = True
        self.wake()
        if self._running:
            await asyncio.wait(self._running, timeout=DRAIN_SECONDS)
        await self._cancel_running()
        await asyncio.sleep(DRAIN_SECONDS)

    async def _cancel_running(self) -> None:
        for running_lease in (running := list(self._running)):
            running_lease.cancel()
        for running_lease in running:
            with suppress(asyncio.CancelledError, Exception):
                await running_lease

    def _on_lease_end(self, running_lease: asyncio.Task[None]) -> None:
        self._running.discard(running_lease)
        if not running_lease.cancelled() and (fault := running_lease.exception()):
            self._fault = self._fault or fault
        if not self._running:
            self._writer.save_soon()
        self.wake()


class _SlotBudget:
    """How many slots to hold. A worker with no CPU to spare holds few, which leaves the rest to other workers."""

    def __init__(self, readers: ReaderPool) -> None:
        self._readers = readers
        self._slots = MOST_SLOTS
        self.cpu = CpuMeter(BUDGET_SECONDS)

    @property
    def least(self) -> int:
        return LEAST_SLOTS * (1 + self._readers.count)

    def room(self, running: int) -> int:
        if self.cpu.measure():
            self._slots = max(self.least, running * 3 // 4) if self.cpu.is_busy else min(MOST_SLOTS, 2 * self._slots)
        return max(0, self._slots - running)

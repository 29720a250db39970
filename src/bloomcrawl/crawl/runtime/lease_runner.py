"""Runs the tasks of one lease, and turns each failure into a retry, a backoff or a recorded failure."""

import asyncio
import logging
import time
import traceback
from collections import deque

from bloomcrawl.crawl.pages.page import BackoffAsked, PageError
from bloomcrawl.crawl.pages.session import SiteSession
from bloomcrawl.crawl.pipeline.turns import yield_to_other_slots
from bloomcrawl.crawl.readers.pool import ReaderPool
from bloomcrawl.crawl.services.backend import Backend
from bloomcrawl.crawl.services.rate_limiter import HostInBackoff, LocalBackoffs, Reserve, SlotLimiter
from bloomcrawl.crawl.services.site_registry import SiteRegistry
from bloomcrawl.crawl.services.store_writer import StoreWriter
from bloomcrawl.crawl.services.task_updates import TaskUpdates
from bloomcrawl.crawl.state.jobs import LAST_PRIORITY, Job
from bloomcrawl.crawl.state.progress import CRASH_COUNTS, CrashCount, site_states
from bloomcrawl.crawl.state.retries import MOST_BACKOFFS_FOR_A_PAGE, backoff_seconds, is_blocking, retry_delay
from bloomcrawl.crawl.state.stats import Stats
from bloomcrawl.crawl.tasks.context import TaskContext
from bloomcrawl.crawl.tasks.profiles import StoredProfile
from bloomcrawl.crawl.tasks.registry import KINDS, job_of
from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.extract import UnreadablePage
from bloomcrawl.fetch import Fetcher
from bloomcrawl.frontier.contract import Backoff, Lease, Limit
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Site, SiteFault

log = logging.getLogger(__name__)

RUN_SECONDS = 0.5  # then the remaining tasks go back, for other workers and for tasks that are more urgent
SUSPECT_DEATHS = 3
MOST_CRASHES = 2


class LeaseRunner:
    def __init__(
        self,
        backend: Backend,
        registry: SiteRegistry,
        writer: StoreWriter,
        updates: TaskUpdates,
        stats: Stats,
        fetcher: Fetcher,
        readers: ReaderPool,
        longest_backoff: float,
    ) -> None:
        self._backend = backend
        self._registry = registry
        self._writer = writer
        self._updates = updates
        self._stats = stats
        self._fetcher = fetcher
        self._readers = readers
        self._longest_backoff = longest_backoff
        self._reserve: Reserve = lambda *request: backend.call_frontier(backend.frontier.reserve, *request)
        self._backoffs = LocalBackoffs()
        self._sessions: dict[tuple[str, str], SiteSession] = {}
        self._profiles: dict[str, StoredProfile] = {}
        self._one_suspect = asyncio.Lock()
        self.stopping = False
        self.awaiting_readers = 0  # leases that have nothing else left to do

    async def run(self, lease: Lease) -> None:
        updates = self._updates
        waiting = deque((task, job_of(task)) for task in lease.tasks)
        with_readers: deque[tuple[TaskContext, Job]] = deque()
        try:
            if (site := await self._site(lease.site, [job for _, job in waiting])) is None:
                return
            if site.name not in self._profiles:
                self._profiles[site.name] = StoredProfile(self._backend, site.name)
            limiter = SlotLimiter(self._reserve, self._backoffs, lease, site.interval)
            needless = await self._writer.no_longer_missing(
                {key: task.deaths for task, job in waiting if job and (key := job.missing_detail)}
            )
            deadline = time.monotonic() + RUN_SECONDS
            while waiting and not self.stopping and not self._backoffs.left(lease.host):
                task, job = waiting[0]
                if job is None or job.missing_detail in needless:
                    updates.done(lease.token, task)
                else:
                    context = TaskContext(
                        task,
                        lease,
                        site,
                        self._registry.sites,
                        self._session(site, job),
                        limiter,
                        self._stats[site.name],
                        self._backend,
                        self._writer,
                        updates,
                        self._readers,
                        self._profiles[site.name],
                        job.missing_detail,
                    )
                    await (self._run_suspect if task.deaths >= SUSPECT_DEATHS else self._run_task)(context, job)
                    if context.rest:
                        with_readers.append((context, job))
                waiting.popleft()
                while with_readers and (rest := with_readers[0][0].rest) and rest.answer.done():
                    await self._run_task(*with_readers[0])
                    with_readers.popleft()
                if limiter.crawl_delays or time.monotonic() > deadline:
                    break
                await yield_to_other_slots()
            await self._await_readers(with_readers)
            updates.changes.limits += [
                Limit(host, "robots.txt", delay, 0) for host, delay in limiter.crawl_delays.items()
            ]
            if lease.throttle_count and limiter.was_used and not self._backoffs.left(lease.host):
                updates.changes.backoffs.append(Backoff(lease.host, 0, 0))
                await self._writer.change_site(site.name, blocked=None)
        finally:
            for task in [*(context.task for context, _ in with_readers), *(task for task, _ in waiting)]:
                updates.unsent(lease.token, task)
            updates.free(lease.token)

    async def _await_readers(self, tasks: deque[tuple[TaskContext, Job]]) -> None:
        """The slot is still held, since a page may turn out to need another request."""
        self.awaiting_readers += 1
        try:
            while tasks:
                await self._run_task(*tasks[0])
                tasks.popleft()
        finally:
            self.awaiting_readers -= 1

    async def _site(self, name: str, jobs: list[Job | None]) -> Site | None:
        site = self._registry.sites.get(name)
        if site is None or any(job and job.digest != site.digest for job in jobs):
            await self._registry.refresh()  # Either the task or this worker is out of date.
        return self._registry.sites.get(name)

    def _session(self, site: Site, job: Job) -> SiteSession:
        list_name = "" if site.shares_session else next(iter(site.lists)) if job.of_list is None else job.of_list
        session = self._sessions.get((site.name, list_name))
        if session is None or session.site is not site:
            session = SiteSession(site, self._fetcher.session(site.access), list_name)
            self._sessions[site.name, list_name] = session
        return session

    async def _run_task(self, context: TaskContext, job: Job) -> None:
        """Runs the task, or the rest that it has left."""
        kind, rest, context.rest = KINDS[type(job)], context.rest, None
        try:
            return await (rest.run() if rest else kind.run(context, job))
        except HostInBackoff as backoff:
            self._backoffs.begin(backoff.host, backoff.seconds)
            return context.postpone(job, backoff.seconds)
        except BackoffAsked as asked:
            await self._back_off(context, asked)
            job.backoffs += 1
            if job.backoffs < MOST_BACKOFFS_FOR_A_PAGE:
                # Behind the others, in case it is this page and not the host that is refused.
                return context.postpone(job, 0, LAST_PRIORITY)
            error = PageError.of(asked)
        except (PageError, SiteFault, UnreadablePage) as raised:
            error = PageError.of(raised)
        except BloomcrawlError:
            raise
        except Exception as unexpected:  # One page must never stop the others.
            log.debug("%s: a task failed\n%s", context.site.name, context.session.redact(traceback.format_exc()))
            error = PageError.of(unexpected)
        if error.retryable and (delay := retry_delay(job.tries)) is not None:
            log.debug("%s: %s; retry in %g s", context.site.name, context.redact(error.cause), delay)
            job.tries += 1
            return context.postpone(job, delay)
        log.debug("%s: %s; given up for this round", context.site.name, context.redact(error.cause))
        await kind.give_up(context, job, error)

    async def _back_off(self, context: TaskContext, asked: BackoffAsked) -> None:
        lease = context.lease
        seconds = backoff_seconds(lease.throttle_count, asked.seconds, self._longest_backoff)
        if not self._backoffs.left(asked.host):
            log.warning("%s: %s; backing off from %s for %.0f s", lease.site, asked.cause, asked.host, seconds)
        # Where the page redirects to a host that refuses, the lease's host is what the frontier can hold back.
        for host in {asked.host, lease.host}:
            self._backoffs.begin(host, seconds)
            self._updates.changes.backoffs.append(Backoff(host, seconds, lease.throttle_count + 1))
        self._updates.urgent.set()
        if is_blocking(lease.throttle_count + 1, seconds):
            blocked = Reason(Code.AT, where=asked.host, cause=context.redact(asked.cause))
            await self._writer.change_site(lease.site, blocked=blocked)

    async def _run_suspect(self, context: TaskContext, job: Job) -> None:
        """A worker takes many tasks with it when it dies. Running those one at a time shows which one kills."""
        backend, name = self._backend, (context.task.site, context.task.id)
        async with self._one_suspect:
            # Counted beforehand, since there will be nobody to count it afterwards.
            counted = await backend.call_store(
                CRASH_COUNTS.update, backend.store, [name], lambda _, old: CrashCount(old.deaths + 1 if old else 1)
            )
            if counted[name].deaths > MOST_CRASHES:
                # Each restart may have begun a round. With the newest number, the task is not due in any of them.
                states = await backend.call_store(site_states, backend.store, [context.site.name])
                job.round = max([job.round, *(state.round for state in states.values())])
                error = PageError(Reason(Code.KILLS_WORKERS), "broken", kills_workers=True)
                await KINDS[type(job)].give_up(context, job, error)
            else:
                await self._run_task(context, job)
                if context.rest:
                    await self._run_task(context, job)
            await backend.call_store(CRASH_COUNTS.delete, backend.store, [name])

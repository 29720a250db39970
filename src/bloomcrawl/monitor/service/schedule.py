"""Starts each site's rounds on time. The store decides who starts one, so it starts once however many try."""

import asyncio
import logging
import time
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from bloomcrawl.crawl.runtime.pool import WorkerPool
from bloomcrawl.crawl.services.supervision import wait_at_most
from bloomcrawl.crawl.state.progress import SITES, Mode, Round, SiteState, site_states
from bloomcrawl.crawl.state.records import Name
from bloomcrawl.monitor.health.survey import overrun_after
from bloomcrawl.monitor.service.auto.planner import Planner
from bloomcrawl.monitor.service.clock import SteadyClock, stagger
from bloomcrawl.sites import Site

log = logging.getLogger(__name__)

STATE_POLL_SECONDS = 2.0  # for what other processes and commands have changed
BUSY_POLL_SECONDS = 0.25
STARTS_AT_ONCE = 10
AUTO_PEEK_PERIOD = timedelta(hours=1)
MOST_EARLY_SHARE = 0.1  # the share of its period by which a start may come early


def next_start(name: str, every: timedelta, started: datetime) -> datetime:
    """Never later than `every`. Each site drifts to its own place in the period, which spreads them out."""
    period, due = every.total_seconds(), started + every
    place = stagger(name) * period
    return due - timedelta(seconds=min((due.timestamp() - place) % period, MOST_EARLY_SHARE * period))


def due_at(site: Site, state: SiteState, wait: timedelta | None) -> datetime | None:
    """None while the site is paused or still in a round. `wait` is the planner's, for a site with `every: auto`."""
    if state.paused or (state.started and not state.ended):
        return None
    if state.started is None or state.asked or state.digest != site.digest:
        return datetime.min.replace(tzinfo=UTC)
    return state.started + wait if wait else next_start(site.name, site.every, state.started)


def mode_due(site: Site, state: SiteState, wait: timedelta | None, now: datetime) -> Mode | None:
    if (due := due_at(site, state, wait)) is None or due > now:
        return None
    deep_every = site.spec.deep_every
    return "deep" if deep_every and state.deep_started and now - state.deep_started >= deep_every else "incremental"


class Schedule:
    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._backend = pool.backend
        self._clock = SteadyClock()
        self._planner = Planner(pool.backend.store)
        self._due: dict[str, datetime] = {}
        self._paused: set[str] = set()
        self._digests: dict[str, str] = {}
        self._new_before: dict[str, int] = {}
        self._last_read = -STATE_POLL_SECONDS
        self.lock = asyncio.Lock()  # Hold it to remove a site, since a step expects its sites to stay.

    async def run(self) -> None:
        pool = self._pool
        while True:
            async with self.lock:
                await self.step()
            soonest = self.soonest()
            pause = STATE_POLL_SECONDS if soonest is None else (soonest - self._now()).total_seconds()
            longest = 2 * BUSY_POLL_SECONDS if pool.rounds.open else STATE_POLL_SECONDS
            pause = min(pause if pause > 0 else BUSY_POLL_SECONDS, longest)
            await wait_at_most(pause, pool.worker.went_idle)
            pool.worker.went_idle.clear()

    def soonest(self) -> datetime | None:
        """When the next round is due."""
        return min(self._due.values(), default=None)

    async def step(self) -> None:
        pool = self._pool
        self._due = {name: due for name, due in self._due.items() if name in pool.registry.sites}
        if time.monotonic() - self._last_read >= STATE_POLL_SECONDS:
            self._last_read = time.monotonic()
            await self._read_states(list(pool.registry.sites))
        await self._start_due()
        closed, _ = await pool.rounds.settle()
        if closed:
            self._log_new_notices(closed)
            await self._read_states(closed)

    async def _read_states(self, names: list[str]) -> None:
        backend, rounds = self._backend, self._pool.rounds
        states = await backend.call_store(site_states, backend.store, names)
        sites = self._pool.registry.sites
        if unplanned := self._planner.unplanned(sites, states):
            await backend.call_store(self._planner.plan, dict(sites), unplanned, self._now())
        adopted, overrun = {}, []
        for name in sites.keys() & names:
            site, stored = sites[name], states.get(name) or SiteState()
            state = self._on_own_clock(name, stored)
            self._due.pop(name, None)
            if due := due_at(site, state, self._planner.wait(name, stored)):
                self._due[name] = due
            if state.paused:
                rounds.open.pop(name, None)
            elif due is None:
                round = Round(state.round, state.mode)
                if self._digests.get(name) != site.digest or name in self._paused:
                    adopted[name] = round
                rounds.open[name] = round
                if _wants_peek(site, state, self._now()):
                    overrun.append(name)
            self._digests[name] = site.digest
        paused = {name for name, state in states.items() if state.paused}
        if newly := paused - self._paused:
            await backend.call_frontier(backend.frontier.set_paused, newly, True)
        self._paused = self._paused.difference(names) | paused
        await rounds.adopt(adopted)
        if overrun:
            await self._peek(overrun)

    async def _start_due(self) -> None:
        now = self._now()
        names = sorted((name for name, due in self._due.items() if due <= now), key=self._due.__getitem__)
        if names := names[:STARTS_AT_ONCE]:
            await self._pool.registry.refresh()  # or an older definition here would look like an edit
            await self._pool.rounds.begin(names, self._mode_due, self._lists_not_due)
            for name in names:
                del self._due[name]

    def _mode_due(self, site: Site, state: SiteState) -> Mode | None:
        wait = self._planner.wait(site.name, state)
        return mode_due(site, self._on_own_clock(site.name, state), wait, self._now())

    def _lists_not_due(self, site: Site, state: SiteState) -> dict[str, float]:
        """A round that was asked for, or follows an edit, reads every list."""
        started = self._on_own_clock(site.name, state).started
        if not started or state.asked or state.digest != site.digest or not self._planner.wait(site.name, state):
            return {}
        return self._planner.lists_not_due(site.name, self._now() - started)

    async def _peek(self, names: list[str]) -> None:
        sites = dict(self._pool.registry.sites)

        def claim(name: Name, state: SiteState | None) -> SiteState | None:
            is_due = state and _wants_peek(sites[name[0]], self._on_own_clock(name[0], state), self._now())
            return replace(state, peeked=datetime.now(UTC)) if state and is_due else None

        claimed = await self._backend.call_store(
            SITES.update, self._backend.store, [(name, "") for name in names], claim
        )
        await self._pool.rounds.peek({name for name, _ in claimed})

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._clock.now(), UTC)

    def _on_own_clock(self, name: str, state: SiteState) -> SiteState:
        """With the times that the schedule counts from made comparable with `_now`. The result is never stored."""
        times = {}
        for field in ("started", "deep_started", "peeked"):
            stored = getattr(state, field)
            moment = self._clock.translate((name, field), stored and stored.timestamp())
            times[field] = stored and datetime.fromtimestamp(moment, UTC)
        return replace(state, **times)

    def _log_new_notices(self, closed: list[str]) -> None:
        for name in closed:
            new = self._pool.stats[name].new
            if gained := new - self._new_before.get(name, 0):
                log.info("%s: %d new", name, gained)
            self._new_before[name] = new


def _wants_peek(site: Site, state: SiteState, now: datetime) -> bool:
    """A backfill can take days, and new notices must not wait for it."""
    latest = max(filter(None, (state.started, state.peeked)), default=now)
    period = min(overrun_after(state), max(AUTO_PEEK_PERIOD, site.shortest_every))
    return not state.blocked and now - latest >= period

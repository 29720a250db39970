"""A round of a site is a pass over each of its lists, and every detail that is due.

What a round still lacks is worked out from the store whenever the site's queue is empty. So a round also comes to
its end after the frontier has lost tasks, or had no room for them.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import is_gone
from bloomcrawl.crawl.rounds.rechecks import recheck_tasks
from bloomcrawl.crawl.services.backend import Backend
from bloomcrawl.crawl.services.site_registry import SiteRegistry
from bloomcrawl.crawl.state.missing_work import RefetchRequest, all_missing_details, request_refetch
from bloomcrawl.crawl.state.progress import LISTS, SITES, Mode, Round, SiteState
from bloomcrawl.crawl.state.records import Name
from bloomcrawl.crawl.state.retries import is_blocking
from bloomcrawl.crawl.state.round_plans import may_skip_lists, round_plans, skip_lists
from bloomcrawl.crawl.tasks import list_page
from bloomcrawl.crawl.tasks.registry import KINDS, TaskKind
from bloomcrawl.frontier.contract import Changes, Queue, Task
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Site
from bloomcrawl.store.contract import SiteTotals, Store

FULL_PAUSE_SECONDS = 1.0


class Rounds:
    def __init__(self, backend: Backend, registry: SiteRegistry, on_queued: Callable[[], None]) -> None:
        self._backend = backend
        self._store = backend.store
        self._registry = registry
        self._on_queued = on_queued
        self._blocked: set[str] = set()
        self.open: dict[str, Round] = {}

    async def begin(
        self,
        names: Iterable[str],
        choose: Callable[[Site, SiteState], Mode | None],
        not_due: Callable[[Site, SiteState], dict[str, float]] | None = None,
    ) -> None:
        """Begin a round of each site for which `choose` names a mode.

        `choose` is asked again if another process writes the site's state first, so it can make a round begin once.
        `not_due` names lists that an ordinary round of a site with `every: auto` may skip.
        """
        backend, sites, now = self._backend, self._registry.sites, datetime.now(UTC)
        former: dict[str, SiteState] = {}
        # A pass that outlived the restore of a backup has left its list rounds ahead of the site.
        names, reached = list(names), Counter[str]()
        for (name, _), progress in (await backend.call_store(LISTS.read, self._store, names)).items():
            reached[name] = max(reached[name], progress.round)

        def change(name: Name, state: SiteState | None) -> SiteState | None:
            site = sites[name[0]]
            former[site.name] = state = state or SiteState()
            mode = None if state.paused else choose(site, state)
            return _begun(site, replace(state, round=max(state.round, reached[site.name])), mode, now) if mode else None

        states = await backend.call_store(SITES.update, self._store, [(name, "") for name in names], change)
        begun = {name: Round(state.round, state.mode) for (name, _), state in states.items()}
        skipped = {
            name: not_due(sites[name], former[name]) if not_due and round.mode == "incremental" else {}
            for name, round in begun.items()
            if may_skip_lists(sites[name])
        }
        if skipped:  # If a crash comes first, the round reads every list.
            await backend.call_store(skip_lists, self._store, begun, skipped)
        for name, round in begun.items():
            if former[name].round and (round.mode == "full" or former[name].digest != sites[name].digest):
                await backend.call_store(self._store.make_due, name)
            is_edited = former[name].digest not in ("", sites[name].digest)
            if is_edited and sites[name].has_detail and not former[name].has_detail:  # `detail: false` was taken out
                request = RefetchRequest(
                    await backend.call_store(self._store.cursor), only_bare=former[name].has_detail is None
                )
                await backend.call_store(request_refetch, self._store, name, request)
            if former[name].list_digest not in ("", sites[name].list_digest):
                await backend.call_frontier(backend.frontier.drop, name)
        await self.adopt(begun)
        for name, round in begun.items():
            if sites[name].spec.recheck and (since := former[name].started):
                await self.queue(
                    await backend.call_store(recheck_tasks, self._store, sites[name], round.number, since, now)
                )

    async def adopt(self, rounds: Mapping[str, Round]) -> None:
        """See these rounds to their end, whoever began them."""
        if not rounds:
            return
        backend = self._backend
        self.open |= rounds
        await backend.call_frontier(backend.frontier.set_paused, list(rounds), False)
        left_over = await backend.call_frontier(backend.frontier.queues, list(rounds))
        await self._queue_lists(rounds, left_over)

    async def settle(self) -> tuple[list[str], list[Queue]]:
        """Queue what idle rounds lack and close those that lack nothing. Returns the closed sites, and the queues."""
        backend = self._backend
        self.open = {name: round for name, round in self.open.items() if name in self._registry.sites}
        queues = await backend.call_frontier(backend.frontier.queues, list(self.open)) if self.open else []
        await self._note_backoffs(queues)
        busy = {queue.site for queue in queues if queue.tasks}
        if not (idle := {name: round for name, round in self.open.items() if name not in busy}):
            return [], queues
        tasks, closed = await backend.call_store(self._close_or_continue, idle)
        await self.queue(tasks)
        for name in closed:
            del self.open[name]
        return closed, queues

    async def peek(self, names: Collection[str]) -> None:
        """Look for new notices at the top of these sites' lists, without waiting for their long open rounds."""
        await self._queue_lists(
            {name: Round(round.number, "peek") for name, round in self.open.items() if name in names}
        )

    async def _queue_lists(self, rounds: Mapping[str, Round], left_over: Iterable[Queue] = ()) -> None:
        await self.queue(await self._backend.call_store(self._missing_tasks, list_page, rounds), left_over)

    def _missing_tasks(self, kind: TaskKind[Any], rounds: Mapping[str, Round]) -> list[Task]:
        sites = self._registry.sites
        tasks = kind.missing_tasks(self._store, sites, rounds)
        if kind is not list_page:
            return tasks
        plans = round_plans(self._store, [name for name in rounds if may_skip_lists(sites[name])])
        skipped = {
            (name, list_page.task_id(each))
            for name, plan in plans.items()
            if plan.round == rounds[name].number
            for each in plan.skipped
        }
        return [task for task in tasks if (task.site, task.id) not in skipped]

    async def queue(self, tasks: list[Task], left_over: Iterable[Queue] = ()) -> None:
        """Queues that are left over get the limits of the present definition."""
        limits = self._registry.limits_for(tasks) + [
            self._registry.limit(queue.site, queue.host) for queue in left_over
        ]
        if limits:
            if (await self._backend.exchange(Changes(limits=limits, add=tasks))).full:
                await asyncio.sleep(FULL_PAUSE_SECONDS)  # The round would offer them again at once.
            self._on_queued()

    async def _note_backoffs(self, queues: list[Queue]) -> None:
        """A host backs off for all its sites, also for those that have not been refused themselves."""
        blocked = {
            queue.site: queue.host
            for queue in queues
            if queue.tasks and is_blocking(queue.throttle_count, queue.backoff)
        }
        throttled = {queue.site for queue in queues if queue.throttle_count}

        def change(name: Name, state: SiteState | None) -> SiteState | None:
            if state and name[0] in blocked:
                return (
                    None
                    if state.blocked
                    else replace(state, blocked=Reason(Code.HOST_IN_BACKOFF, host=blocked[name[0]]))
                )
            return replace(state, blocked=None) if state and state.blocked else None

        if changed := (blocked.keys() - self._blocked) | (self._blocked - throttled):
            await self._backend.call_store(SITES.update, self._store, [(name, "") for name in changed], change)
        self._blocked = blocked.keys() | (self._blocked & throttled)

    def _close_or_continue(self, idle: Mapping[str, Round]) -> tuple[list[Task], list[str]]:
        tasks: list[Task] = []
        complete = dict(idle)
        for kind in KINDS.values():
            tasks += self._missing_tasks(kind, complete) if complete else []
            for site in {task.site for task in tasks}:
                complete.pop(site, None)
        closed, totals, now = list(complete), self._store.site_totals(), datetime.now(UTC)

        def close(name: Name, state: SiteState | None) -> SiteState | None:
            if state is None or state.ended or state.round != idle[name[0]].number:
                return None
            return _ended(self._store, name[0], state, totals.get(name[0]) or SiteTotals(), now)

        SITES.update(self._store, [(name, "") for name in closed], close)
        return tasks, closed


def _begun(site: Site, state: SiteState, mode: Mode, now: datetime) -> SiteState:
    if mode == "incremental" and state.gone_due_round is not None and state.gone_due_round <= state.round + 1:
        mode = "deep"
    return replace(
        state,
        has_detail=site.has_detail,
        round=state.round + 1,
        mode=mode,
        digest=site.digest,
        list_digest=site.list_digest,
        lists=list(site.lists),
        hosts=sorted(site.named_hosts),
        asked=False,
        every=site.every.total_seconds(),
        started=now,
        ended=None,
        deep_started=now if mode != "incremental" or state.deep_started is None else state.deep_started,
    )


def _ended(store: Store, name: str, state: SiteState, totals: SiteTotals, now: datetime) -> SiteState:
    complete = totals.notices - totals.failed
    gained, lost = complete - state.complete, totals.failed - state.failed
    missing = all_missing_details(store, name) if totals.failed else ()
    failures = [(Reason.loads(each.failure), each.due_round) for each in missing if each.failure]
    return replace(
        state,
        ended=now,
        blocked=None,
        complete=complete,
        failed=totals.failed,
        details_failing=lost > gained if lost or gained else state.details_failing,
        withdrawn=sum(reason.code is Code.WITHDRAWN for reason, _ in failures),
        gone_due_round=min((due for reason, due in failures if is_gone(reason)), default=None),
    )

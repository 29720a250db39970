"""Learns from each round that has ended, and stores when the site's lists are due next.

All that it knows is in the store, and each round is counted once, so any number of services may plan, and restart.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from msgspec.structs import replace

from bloomcrawl.crawl.state.progress import KEPT_PASSES, LISTS, ListProgress, PassReport, SiteState
from bloomcrawl.crawl.state.records import Name
from bloomcrawl.crawl.state.round_plans import ROUND_PLANS, RoundPlan, round_plans
from bloomcrawl.monitor.service.auto.arrivals import ARRIVALS, Arrivals, local_hours
from bloomcrawl.monitor.service.auto.budget import Budget, list_model
from bloomcrawl.monitor.service.auto.first_estimates import first_estimates
from bloomcrawl.monitor.service.clock import stagger
from bloomcrawl.sites import Site
from bloomcrawl.store.contract import Store

BUDGET_LIFE = timedelta(hours=3)
MOST_NEW_SHARE = 0.2  # of sites that the budget does not know, before it is shared anew
RETRY_WITHIN = 3600.0
COST_MEMORY = 0.95


class Planner:
    """Its methods block, and are called by one thread at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._plans: dict[str, RoundPlan] = {}
        self._budget = Budget([])
        self._budget_made = datetime.min.replace(tzinfo=UTC)
        self._budget_sites: set[str] = set()
        self._sites_since: set[str] = set()  # planned since then, and not in it

    def wait(self, name: str, state: SiteState) -> timedelta | None:
        """From the start of the site's latest round to that of its next. None until that round is planned."""
        plan = self._plans.get(name)
        return timedelta(seconds=plan.wait) if plan and plan.is_for(state) else None

    def lists_not_due(self, name: str, waited: timedelta) -> dict[str, float]:
        """For a round that begins this long after the one before: the seconds until each is due."""
        plan = self._plans[name]
        seconds = max(waited.total_seconds(), plan.wait)
        return {each: due - seconds for each, due in plan.due.items() if due > seconds}

    def unplanned(self, sites: Mapping[str, Site], states: Mapping[str, SiteState]) -> dict[str, SiteState]:
        return {
            name: state
            for name, state in states.items()
            if name in sites and sites[name].is_auto and state.ended and state.digest == sites[name].digest
            if not self.wait(name, state)
        }

    def plan(self, sites: Mapping[str, Site], states: Mapping[str, SiteState], now: datetime) -> None:
        """`sites` are all that share the budget, and `states` those of the unplanned ones."""
        self._plans |= round_plans(self._store, list(states))
        waiting = {name: state for name, state in states.items() if not self.wait(name, state)}
        if not waiting:
            return
        lists = LISTS.read(self._store, list(waiting))
        arrivals = self._learn(sites, waiting, lists)
        self._renew_budget(sites, waiting, now)

        def change(name: Name, plan: RoundPlan | None) -> RoundPlan | None:
            site, state, plan = sites[name[0]], waiting[name[0]], plan or RoundPlan()
            if plan.is_for(state) or plan.round > state.round:
                return None  # Another service was first.
            due = dict(plan.skipped) if plan.round == state.round else {}
            for each in site.lists:
                if (site.name, each) in arrivals:
                    due[each] = self._interval(site, lists[site.name, each], arrivals[site.name, each])
                due.setdefault(each, site.shortest_every.total_seconds())
            return _finished(site, state, plan, due)

        planned = ROUND_PLANS.update(self._store, [(name, "") for name in waiting], change)
        self._plans |= {name: plan for (name, _), plan in planned.items()}

    def _learn(
        self, sites: Mapping[str, Site], states: Mapping[str, SiteState], lists: Mapping[Name, ListProgress]
    ) -> dict[Name, Arrivals]:
        """The arrivals of the lists that these rounds have read."""
        read = [name for name, each in lists.items() if each.passes and each.round >= states[name[0]].round]
        learnt: dict[Name, Arrivals] = {}
        estimates: dict[str, dict[str, Arrivals]] = {}

        def change(name: Name, arrivals: Arrivals | None) -> Arrivals | None:
            site, progress = sites[name[0]], lists[name]
            if arrivals and arrivals.round == progress.round:
                learnt[name] = arrivals
                return None
            if arrivals and arrivals.read_at:
                self._count_passes(site, arrivals, progress.passes)
            elif _has_read(latest := progress.passes[0]):
                if site.name not in estimates:
                    own = {each: lists[owner, each] for owner, each in read if owner == site.name}
                    estimates[site.name] = first_estimates(self._store, site, own, latest.started)
                arrivals = replace(estimates[site.name][name[1]], read_at=latest.started)
            learnt[name] = replace(arrivals or Arrivals(), round=progress.round)
            return learnt[name]

        ARRIVALS.update(self._store, read, change)
        return learnt

    def _count_passes(self, site: Site, arrivals: Arrivals, passes: list[PassReport]) -> None:
        """Usually one is new. There are more after rounds that `crawl` made while no service ran."""
        counted = arrivals.read_at
        newer = list(takewhile(lambda report: report.started != counted, passes))
        for report in filter(_has_read, reversed(newer)):
            start, end = (local_hours(at, site.timezone) for at in (arrivals.read_at or report.started, report.started))
            # A full pass also finds history, and the pass before the oldest that is kept is unknown.
            if end > start and report.mode != "full" and not (report is passes[-1] and len(passes) == KEPT_PASSES):
                arrivals.count(report.new, start, end, *self._budget.forecast(arrivals, site.timezone))
            if report.mode == "incremental" and not report.gaps:
                arrivals.pages = COST_MEMORY * (arrivals.pages or report.pages) + (1 - COST_MEMORY) * report.pages
            arrivals.read_at = report.started
        usual = [report.pages for report in passes if report.mode == "incremental" and not report.gaps]
        arrivals.fewest_pages = min(usual, default=0)

    def _renew_budget(self, sites: Mapping[str, Site], planned: Iterable[str], now: datetime) -> None:
        self._sites_since.update(name for name in planned if name not in self._budget_sites)
        if now - self._budget_made < BUDGET_LIFE and len(self._sites_since) <= MOST_NEW_SHARE * len(self._budget_sites):
            return
        names = [name for name, site in sites.items() if site.is_auto]
        lists, arrivals = LISTS.read(self._store, names), ARRIVALS.read(self._store, names)
        known = [(site, each) for site, each in sorted(lists.keys() & arrivals.keys()) if each in sites[site].lists]
        self._budget = Budget([list_model(sites[name[0]], lists[name], arrivals[name]) for name in known])
        self._budget_made, self._budget_sites, self._sites_since = now, {site for site, _ in known}, set()
        self._plans = {name: plan for name, plan in self._plans.items() if name in sites}

    def _interval(self, site: Site, progress: ListProgress, arrivals: Arrivals) -> float:
        model = list_model(site, progress, arrivals)
        seconds = 3600 * self._budget.interval(model, local_hours(progress.passes[0].started, site.timezone))
        if failures := len(list(takewhile(lambda report: not _has_read(report), progress.passes))):
            seconds = min(3600 * model.shortest * 2 ** (failures - 1), RETRY_WITHIN)
        # Short of the bound, so that the pass ends within it. Sites differ in how far, which spreads them out.
        share = 0.9 + 0.05 * stagger(site.name)
        return max(3600 * model.shortest, min(seconds, 3600 * model.longest * share))


def _finished(site: Site, state: SiteState, plan: RoundPlan, due: dict[str, float]) -> RoundPlan:
    shortest, wait = site.shortest_every.total_seconds(), min(due.values())
    if state.failed > plan.failed:  # Details are tried again by rounds.
        wait = min(wait, max(shortest, RETRY_WITHIN))
    # The lists that fall due in this time share a round.
    wait = max(wait, min(shortest, 0.04 * site.every.total_seconds()))
    skipped = plan.skipped if plan.round == state.round else {}
    return RoundPlan(state.round, skipped, state.started, due, wait, state.failed)


def _has_read(report: PassReport) -> bool:
    return report.rows > 0 or not report.gaps

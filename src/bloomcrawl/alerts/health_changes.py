"""Decides when a change of a site's health has lasted long enough for an alert."""

import time
from collections.abc import Collection
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.alerts.messages import plain
from bloomcrawl.alerts.outbox import HealthAlert, Outbox, change_outbox
from bloomcrawl.alerts.rules import AlertConfig, Rule
from bloomcrawl.crawl.state.progress import SITES, SiteState, site_states
from bloomcrawl.crawl.state.records import Name, RecordTable
from bloomcrawl.crawl.state.round_plans import round_plans
from bloomcrawl.logins import without_logins
from bloomcrawl.monitor.health.survey import Health, SiteHealth, survey
from bloomcrawl.reasons import Reason
from bloomcrawl.store.contract import Store

FULL_CHECK_SECONDS = 900.0  # between checks of all sites, since health also changes with time alone
SHORTEST_HOLD = 600.0
LONGEST_HOLD = 6 * 3600.0
DAY_SECONDS = 24 * 3600.0
MOST_CHANGES_A_DAY = 4


class PendingChange(Struct, frozen=True):
    """The site has been seen in another state than the reported one."""

    since: float
    round: int  # the latest that had ended, or was under way
    is_recovery: bool


class ReportedHealth(Struct, frozen=True, omit_defaults=True, rename={"pending": "doubt"}):
    state: Health = "healthy"
    cause: Reason | None = None
    serial: int = 0
    changed: list[float] = []  # when the latest changes were reported
    pending: PendingChange | None = None


REPORTED_HEALTH = RecordTable("alert-standing", ReportedHealth)


def next_report(
    reported: ReportedHealth, health: SiteHealth, state: SiteState, now: float, is_auto: bool
) -> ReportedHealth:
    reported = _not_after(now, reported)
    if health.state in (reported.state, "paused") or (health.state == "partial" and _is_first_round(health, state)):
        return replace(reported, pending=None)
    pending, is_recovery = reported.pending, health.state == "healthy"
    # A site that goes from one bad state to another has been unhealthy all the time.
    if pending is None or pending.is_recovery != is_recovery:
        pending = PendingChange(now, state.round, is_recovery)
    changed = [moment for moment in reported.changed if now - moment < DAY_SECONDS]
    if len(changed) >= MOST_CHANGES_A_DAY:
        has_lasted = now - pending.since >= LONGEST_HOLD
    else:
        has_next_round = state.round - (state.ended is None) > pending.round
        has_lasted = (
            health.state == "broken"  # which seldom goes away by itself
            or (has_next_round and (not is_auto or now - pending.since >= SHORTEST_HOLD))  # it retries in minutes
            or now - pending.since >= min(max(2 * state.every, SHORTEST_HOLD), LONGEST_HOLD)
        )
    if not has_lasted:
        return replace(reported, pending=pending)
    cause = health.cause and health.cause.map_text(lambda text: plain(without_logins(text)))
    return ReportedHealth(health.state, cause, reported.serial + 1, [*changed, now])


def _not_after(now: float, reported: ReportedHealth) -> ReportedHealth:
    """A time in the future comes from a clock that was set back or is ahead. It must not make a hold longer."""
    pending = reported.pending and replace(reported.pending, since=min(reported.pending.since, now))
    return replace(reported, changed=[min(moment, now) for moment in reported.changed], pending=pending)


def _is_first_round(health: SiteHealth, state: SiteState) -> bool:
    is_first = state.round <= 1 or state.mode == "full" or any(each.stop is None for each in health.lists)
    return state.ended is None and is_first


class HealthWatcher:
    """Between full checks it reads only sites whose record has changed, so idle sites cost almost nothing."""

    def __init__(self, store: Store, config: AlertConfig) -> None:
        self._store = store
        self._receivers = {
            receiver.name: rules
            for receiver in config.receivers
            if (rules := [rule for rule in config.rules_for(receiver.name) if rule.spec.health])
        }
        self._versions: dict[str, int] = {}
        self._quiet_causes: dict[str, Reason | None] = {}  # why each site is quiet, if it is
        self._next_full_check = 0.0

    def check(self, sites: Collection[str]) -> None:
        if not self._receivers:
            return
        store, is_full = self._store, time.monotonic() >= self._next_full_check
        versions = {record.site: record.version for record in store.records(SITES.kind) if record.site in sites}
        if names := [name for name, version in versions.items() if is_full or self._versions.get(name) != version]:
            # States first: a round that ends in between is then counted late, and not with the health before it.
            states, found, now = site_states(store, names), self._read_health(names, is_full), time.time()
            plans = round_plans(store, list(states))
            auto = {name for name, plan in plans.items() if plan.round >= states[name].round - 1}

            def change(name: Name, reported: ReportedHealth | None) -> ReportedHealth | None:
                reported = reported or ReportedHealth()
                updated = next_report(reported, found[name[0]], states[name[0]], now, name[0] in auto)
                return None if updated == reported else updated

            REPORTED_HEALTH.update(store, [(name, "") for name in states.keys() & found.keys()], change)
            reports = {name: each for (name, _), each in REPORTED_HEALTH.read(store, names).items() if each.serial}
            for receiver, rules in self._receivers.items() if reports else ():
                change_outbox(store, receiver, partial(_queue, reports, rules))
        self._versions = versions
        if is_full:
            self._next_full_check = time.monotonic() + FULL_CHECK_SECONDS

    def _read_health(self, names: list[str], is_full: bool) -> dict[str, SiteHealth]:
        """Whether a site is quiet depends on half a year of counts, so only a full check works that out."""
        found = survey(self._store, names, daily=None if is_full else {})
        for site in found:
            if site.state in ("healthy", "quiet"):
                if is_full:
                    self._quiet_causes[site.name] = site.cause
                site.cause = self._quiet_causes.get(site.name)
                site.state = "quiet" if site.cause else "healthy"
        return {site.name: site for site in found}


def _queue(reports: dict[str, ReportedHealth], rules: list[Rule], box: Outbox) -> bool:
    is_changed = False
    for site, reported in reports.items():
        serial, former = box.last_health.get(site, (0, "healthy"))
        if reported.serial > serial and any(rule.covers(site) for rule in rules):
            box.last_health[site], is_changed = (reported.serial, reported.state), True
            if reported.state != former:
                box.changes = [change for change in box.changes if change.site != site]
                box.changes.append(HealthAlert(site, reported.state, former, reported.cause, reported.serial))
    return is_changed

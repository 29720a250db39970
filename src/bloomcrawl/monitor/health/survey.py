"""How each site and list is doing, judged from the store alone."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise, takewhile
from typing import Literal, get_args

from msgspec import Struct

from bloomcrawl.crawl.state.list_labels import list_labels
from bloomcrawl.crawl.state.missing_work import failed_work
from bloomcrawl.crawl.state.progress import (
    LISTS,
    FailureKind,
    Gap,
    ListProgress,
    PassReport,
    SiteState,
    never_listed,
    site_states,
)
from bloomcrawl.crawl.state.round_plans import ROUND_PLANS, RoundPlan
from bloomcrawl.monitor.health.file_records import SiteFile, site_files_of
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.store.contract import SiteTotals, Store

Health = Literal["broken", "down", "blocked", "stalled", "partial", "quiet", "paused", "healthy"]
WORST_FIRST: tuple[Health, ...] = get_args(Health)
NEED_ATTENTION = WORST_FIRST[: WORST_FIRST.index("quiet")]

ACTIVITY_DAYS = 180
LEAST_QUIET_DAYS = 4  # a long weekend
QUIET_DAYS_WITHOUT_RHYTHM = 90
LEAST_OVERRUN = timedelta(minutes=10)
REMOVED = Reason(Code.FILE_REMOVED)
# The crawler lacks a proxy or a browser, which says nothing about the site.
OWN_FAULTS = (Code.NO_PROXY_LEFT, Code.NO_PLAYWRIGHT, Code.NO_CHROMIUM, Code.BROWSER_HUNG)

Diagnosis = tuple[Health, Reason | None]


class ListHealth(Struct, kw_only=True):
    name: str
    state: Health
    cause: Reason | None = None
    last_success: datetime | None = None
    rows: int = 0  # in the list when it was last read to its end
    total_rows: int | None = None  # as the site states it
    filled: dict[str, float] = {}  # the share of the last pass's rows in which each field was found
    unread_dates: int = 0
    unlinked: int = 0  # rows of the last pass that were left out for want of a `url` or `id`
    gaps: list[Gap] = []
    stop: Stop | None = None  # why the last pass stopped


class SiteHealth(Struct, kw_only=True):
    name: str
    state: Health
    cause: Reason | None
    notices: int
    incomplete: int  # notices stored without their detail
    pending: int  # rows whose detail has not been tried yet
    last_success: datetime | None
    last_new: datetime | None
    last_started: datetime | None
    next_round: datetime | None = None  # when `run` starts it at the latest
    running: bool  # a round has begun and not ended
    file_fault: str | None
    dropped: bool = False  # its file is gone or does not load, so `run` starts no round
    lists: list[ListHealth]

    @property
    def is_about_file(self) -> bool:
        """Whether the cause is only that there are `file_errors`."""
        return self.cause is not None and self.cause.code in (Code.FILE_DOES_NOT_LOAD, Code.EDIT_REFUSED)

    @property
    def file_errors(self) -> str | None:
        """Of the site file as it now stands, whether or not a former definition is in force."""
        is_unloaded = self.cause and self.cause.code is Code.FILE_DOES_NOT_LOAD
        return str(self.cause.values["fault"]) if self.cause and is_unloaded else self.file_fault


def survey(
    store: Store,
    names: Collection[str] | None = None,
    now: datetime | None = None,
    daily: Mapping[str, Mapping[date, int]] | None = None,
) -> list[SiteHealth]:
    """Worst first. `daily` spares a query where the caller has the last ACTIVITY_DAYS already."""
    now = now or datetime.now(UTC)
    states, progress, all_totals = site_states(store, names), LISTS.read(store, names), store.site_totals()
    files, failures, plans = site_files_of(store, names), failed_work(store, names), ROUND_PLANS.read(store, names)
    states = dict.fromkeys((name for name, file in files.items() if file.fault), SiteState()) | states
    daily = _active_days(store, states, now.date()) if daily is None else daily
    sites = []
    for name, state in states.items():
        lists = [_list_health(each, progress.get((name, each))) for each in state.lists]
        totals = all_totals.get(name) or SiteTotals()
        file = files.get(name)
        is_dropped = bool(file and file.is_dropped(state))
        health, cause = (
            _check_file(file, state)
            or _check_crawl(state, lists, totals, now)
            or _diagnosis(
                "broken", never_listed([progress[name, each] for each in state.lists if (name, each) in progress])
            )
            or _diagnosis("partial", next(iter(failures.get(name, ())), None))
            or _diagnosis("partial", Reason(Code.EDIT_REFUSED) if state.file_fault else None)
            or (file and _check_schedule(state, now))
            or _check_activity(daily.get(name, ()), totals, now.date())
        )
        if cause == REMOVED and not (totals.notices or names):
            continue
        successes = [each.last_success for each in lists if each.last_success]
        sites.append(
            SiteHealth(
                name=name,
                state=health,
                cause=cause,
                notices=totals.notices,
                incomplete=totals.failed,
                pending=totals.pending,
                last_success=min(successes) if successes and len(successes) == len(lists) else None,
                last_new=totals.last_new,
                last_started=state.started,
                next_round=_next_round(state, plans.get((name, "")), now) if file and not is_dropped else None,
                running=state.ended is None and not (state.paused or is_dropped),
                file_fault=None if is_dropped else state.file_fault,
                dropped=is_dropped,
                lists=lists,
            )
        )
    return sorted(sites, key=lambda site: (WORST_FIRST.index(site.state), site.name))


def overrun_after(state: SiteState) -> timedelta:
    """How long a round may stay open before that is worth telling."""
    return max(timedelta(seconds=state.every), LEAST_OVERRUN)


def _next_round(state: SiteState, plan: RoundPlan | None, now: datetime) -> datetime | None:
    if state.paused or not (state.started and state.ended):
        return None
    wait = plan.wait if plan and plan.is_for(state) else state.every  # only `every: auto` has plans
    return now if state.asked else state.started + timedelta(seconds=wait)


def _active_days(store: Store, names: Collection[str], today: date) -> dict[str, dict[date, int]]:
    """Only a site that has been silent lately needs its whole history read."""
    daily = store.daily(today - timedelta(LEAST_QUIET_DAYS))
    silent = [name for name in names if min(daily.get(name, ()), default=date.max) > today]
    return daily | store.daily(today - timedelta(ACTIVITY_DAYS), silent) if silent else daily


def _list_health(name: str, progress: ListProgress | None) -> ListHealth:
    if not (progress and progress.passes):
        return ListHealth(name=name, state="partial", cause=Reason(Code.FIRST_PASS_UNFINISHED))
    report = progress.passes[0]
    gaps = report.gaps or _recent_overflows(progress.passes)
    state, cause = _check_pass(report, gaps)
    return ListHealth(
        name=name,
        state=state,
        cause=cause,
        last_success=progress.last_success,
        rows=progress.rows or report.rows,  # the first is unknown until a pass has had no gap
        total_rows=report.total_rows,
        filled={field: round(min(1, rows / report.rows), 3) for field, rows in report.filled.items() if report.rows},
        unread_dates=report.unread_dates,
        unlinked=report.unlinked,
        gaps=gaps,
        stop=report.stop,
    )


def _recent_overflows(passes: list[PassReport]) -> list[Gap]:
    """Rows that were pushed out of reach are not recovered by the next pass, so its success must not hide them."""
    recent = takewhile(lambda report: report.mode != "full", passes)
    return next(
        (report.gaps[-1:] for report in recent if report.stop in (Stop.OVERFLOW, Stop.MAX_PAGES, Stop.TOTAL_GREW)), []
    )


def _check_pass(report: PassReport, gaps: list[Gap]) -> Diagnosis:
    if report.lost_fields:
        return "broken", Reason(Code.FIELD_LOST, field=report.lost_fields[0])
    if not gaps:
        return "healthy", None
    gap = min(gaps, key=lambda gap: WORST_FIRST.index(gap.kind))
    return _health_after(gap.kind, gap.cause), gap.reason


def _health_after(kind: FailureKind, cause: Reason) -> Health:
    return "stalled" if kind != "partial" and any(map(cause.involves, OWN_FAULTS)) else kind


def _check_crawl(state: SiteState, lists: list[ListHealth], totals: SiteTotals, now: datetime) -> Diagnosis | None:
    if state.paused:
        return "paused", None
    if state.blocked:
        return "blocked", state.blocked
    labels = list_labels(state.lists)
    faults: list[Diagnosis] = [
        (each.state, Reason(Code.IN_LIST, list=labels[each.name], cause=each.cause) if each.name else each.cause)
        for each in lists
        if each.cause
    ]
    if (failed := totals.failed - state.withdrawn) > 0:
        gap = state.detail_gap
        cause = Reason(Code.DETAILS_MISSING, count=failed)
        cause = Reason(Code.AT, where=cause, cause=gap.cause) if gap else cause
        faults.append((_health_after(gap.kind, gap.cause) if gap and state.details_failing else "partial", cause))
    is_overdue = state.started and now - state.started > overrun_after(state)
    if state.ended is None and (is_overdue or state.round == 1):
        faults.append(("partial", Reason(Code.ROUND_UNFINISHED, pending=totals.pending)))
    return min(faults, key=lambda fault: WORST_FIRST.index(fault[0]), default=None)


def _check_file(file: SiteFile | None, state: SiteState) -> Diagnosis | None:
    if not (file and file.is_dropped(state)):
        return None
    return ("broken", Reason(Code.FILE_DOES_NOT_LOAD, fault=file.fault)) if file.fault else ("paused", REMOVED)


def _diagnosis(health: Health, cause: Reason | None) -> Diagnosis | None:
    return (health, cause) if cause else None


def _check_schedule(state: SiteState, now: datetime) -> Diagnosis | None:
    # A round that ended in the future shows that the clock was set back.
    if state.ended and abs(now - state.ended) > timedelta(seconds=state.every) + overrun_after(state):
        return "partial", Reason(Code.ROUND_OVERDUE)
    return None


def _check_activity(days: Iterable[date], totals: SiteTotals, today: date) -> Diagnosis:
    """Quiet is a silence twice as long as nearly all of the site's own."""
    days = sorted(day for day in days if day <= today + timedelta(1))
    if not days:
        return ("quiet", Reason(Code.SILENT, days=ACTIVITY_DAYS)) if totals.notices else ("healthy", None)
    silence = (today - days[-1]).days
    if silence <= LEAST_QUIET_DAYS:
        return "healthy", None
    pauses = sorted((later - earlier).days for earlier, later in pairwise(days))
    if len(pauses) < 3:
        is_quiet = silence > QUIET_DAYS_WITHOUT_RHYTHM
        return ("quiet", Reason(Code.SILENT, days=silence)) if is_quiet else ("healthy", None)
    usual = pauses[len(pauses) * 95 // 100]
    if silence > 2 * usual:
        return "quiet", Reason(Code.UNUSUALLY_SILENT, days=silence, usual=usual)
    return "healthy", None

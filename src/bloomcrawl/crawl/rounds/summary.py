"""What a crawl did, and what it is known not to have done."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from bloomcrawl.crawl.state.list_labels import list_labels
from bloomcrawl.crawl.state.missing_work import failed_work
from bloomcrawl.crawl.state.progress import LISTS, SiteState, never_listed, site_states
from bloomcrawl.crawl.state.stats import Counts, Stats
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.store.contract import SiteTotals, Store

SHOWN_GAPS = 5
SHOWN_CAUSES = 3


@dataclass(frozen=True)
class SiteResult:
    name: str
    counts: Counts  # of this command's own workers
    notices: int  # in the store
    problems: list[str]  # empty if every listed notice is stored whole
    notes: list[str]
    is_paused: bool = False  # so nothing is known of what it lists


@dataclass(frozen=True)
class Summary:
    sites: list[SiteResult]
    seconds: float

    @property
    def complete(self) -> bool:
        return not any(site.problems for site in self.sites)

    @property
    def new(self) -> int:
        return sum(site.counts.new for site in self.sites)


def summarise(store: Store, names: list[str], stats: Stats, unfinished: Mapping[str, str]) -> list[SiteResult]:
    states, lists, all_totals = site_states(store, names), LISTS.read(store, names), store.site_totals()
    failures = failed_work(store, names)
    results = []
    for name in names:
        state, totals = states.get(name) or SiteState(), all_totals.get(name) or SiteTotals()
        if state.paused:
            notes = [f"paused; `bloomcrawl resume {name}`"]
            results.append(SiteResult(name, stats[name], totals.notices, [], notes, is_paused=True))
            continue
        reports = {
            each: lists[name, each].passes[0]
            for each in state.lists
            if (name, each) in lists and lists[name, each].passes
        }
        labels = list_labels(state.lists)
        gaps = [f"{labels[each]} {gap.reason}".strip() for each, report in reports.items() for gap in report.gaps]
        problems = gaps[:SHOWN_GAPS] + ([f"and {len(gaps) - SHOWN_GAPS} more gaps"] if gaps[SHOWN_GAPS:] else [])
        lost = sorted({field for report in reports.values() for field in report.lost_fields})
        problems += [f"`{field}` finds nothing any more, so notices are stored without it" for field in lost]
        if failed := max(0, totals.failed - state.withdrawn):
            causes = [Reason.loads(missing.failure) for missing in store.missing_details(name) if missing.failure]
            causes = [cause for cause in causes if cause.code is not Code.WITHDRAWN]
            problems.append(f"{count(failed, 'notice')} stored without the detail: {_commonest(causes)}")
        elif stats[name].failed and any(other.failed for other in all_totals.values()):
            problems.append(f"{count(stats[name].failed, 'detail')} failed that another site had listed first")
        problems += map(str, failures.get(name, ()))
        if empty := never_listed([lists[name, each] for each in reports]):
            problems.append(str(empty))
        if name in unfinished:
            problems.append((f"blocked by {state.blocked}; " if state.blocked else "") + unfinished[name])
        unread = sum(report.unread_dates for report in reports.values()) + stats[name].unread_dates
        notes = [f"{count(unread, 'date')} could not be read, and stored as null"] if unread else []
        if state.withdrawn:
            notes.append(f"{count(state.withdrawn, 'notice')} withdrawn by the site, and kept with `complete: false`")
        if any(report.stop is Stop.PAGE_ONE_REPEATED for report in reports.values()):
            notes.append("every page repeats page 1; if the list has more, the site ignores the page parameter")
        results.append(SiteResult(name, stats[name], totals.notices, problems, notes))
    return results


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _commonest(causes: list[Reason]) -> str:
    return "; ".join(str(cause) for cause, _ in Counter(causes).most_common(SHOWN_CAUSES))

"""Runs the schedule and the rounds of `bloomcrawl run` on a simulated clock.

The store is in memory and the frontier is a list. No page is fetched: a pass takes no time, and is charged the pages
that a real one reads. Details are not counted, since every schedule fetches the same ones.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import ceil
from types import SimpleNamespace
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.freshness.sites import DAY, MONDAY, ZONE
from bloomcrawl.crawl.pagination.stop_rule import QUIET_PAGES
from bloomcrawl.crawl.pagination.unchanged import DOUBTS
from bloomcrawl.crawl.passes.shortcuts import MOST_SHORT_PASSES
from bloomcrawl.crawl.rounds.manager import Rounds
from bloomcrawl.crawl.state.progress import LISTS, ListProgress
from bloomcrawl.crawl.tasks.registry import job_of
from bloomcrawl.monitor.service.schedule import Schedule
from bloomcrawl.sites import parse_site

PAGE_ROWS = 20
OLDER_ROWS = 400  # that each list has from before its simulated history
KEPT_PASSES = 3
TICK = 30  # seconds


@dataclass
class Result:
    requests: int = 0
    lost: int = 0  # pushed off a one-page list before it was read
    delays: list[float] = field(default_factory=list)
    woken_delays: list[float] = field(default_factory=list)
    passes: dict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))


class MemoryStore:
    """The records of a store, and the dates of its notices."""

    def __init__(self):
        self._records = defaultdict(lambda: defaultdict(dict))
        self.notices = defaultdict(list)

    def records(self, kind, sites=None, name=None):
        of_kind = self._records[kind]
        found = (record for site in (list(of_kind) if sites is None else sites) for record in of_kind[site].values())
        return [record for record in found if name in (None, record.name)]

    def named_records(self, kind, names):
        return [record for site, name in names if (record := self._records[kind][site].get(name))]

    def swap(self, records):
        for record in records:
            self._records[record.kind][record.site][record.name] = replace(record, version=record.version + 1)
        return [True] * len(records)

    def entries(self, selection):
        notices = (notice for site in selection.sites for notice in self.notices[site])
        return [SimpleNamespace(notice=notice) for notice in notices if notice.day >= selection.since]

    def daily(self, since, sites):
        return {site: Counter(each.day for each in self.notices[site] if each.day >= since) for site in sites}

    def site_totals(self):
        return {}

    def missing_details(self, *_, **__):
        return []


class Simulation:
    """It is also the clock, and the backend and registry of the pool that the schedule is given."""

    def __init__(self, simulated, every, short_share=0.0, start=MONDAY):
        """`short_share` of the sites have a total that lets page 1 prove a list unchanged, once it is trusted."""
        self.now, self.result, self.store = start, Result(), MemoryStore()
        self.simulated = {each.name: each for each in simulated}
        self.sites = {each.name: parse_site(_site_file(each, every), each.name) for each in simulated}
        self._short_share, self._short_passes, self._growths = short_share, Counter(), Counter()
        self.frontier = SimpleNamespace(set_paused=None, queues=None)
        self.restart()

    def restart(self):
        pool = SimpleNamespace(backend=self, registry=self, rounds=Rounds(self, self, lambda: None))
        pool.stats = defaultdict(lambda: SimpleNamespace(new=0))
        self._schedule = Schedule(pool)

    async def run(self, days):
        class Clock(datetime):
            now = staticmethod(lambda zone: datetime.fromtimestamp(self.now, zone))

        # Only this service changes the states, so it need not poll them more than daily.
        polls = SimpleNamespace(monotonic=lambda: self.now // DAY * DAY)
        with (
            patch("bloomcrawl.monitor.service.clock.time", self),
            patch("bloomcrawl.monitor.service.schedule.time", polls),
            patch("bloomcrawl.crawl.rounds.manager.datetime", Clock),
        ):
            end = self.now + days * DAY
            while self.now < end:
                await self._schedule.step()
                soonest = self._schedule.soonest().timestamp()
                if soonest > self.now:
                    self.now = min(ceil(soonest / TICK) * TICK, end)
        return self.result

    def time(self):
        return self.now

    monotonic = time

    async def call_store(self, call, *args, **kwargs):
        return call(*args, **kwargs)

    async def call_frontier(self, *_):
        return []

    async def refresh(self):
        """No definition changes."""

    def limits_for(self, tasks):
        return tasks[:1]

    async def exchange(self, changes):
        for task in changes.add:
            job = job_of(task)
            LISTS.update(
                self.store, [(task.site, job.list_name)], lambda name, was, job=job: self._pass(name, was, job)
            )
        return SimpleNamespace(full=False)

    def _pass(self, name, progress, job):
        site, simulated, times = self.sites[name[0]], self.simulated[name[0]], self.result.passes[name]
        column = site.lists[name[1]]["column"]
        published = simulated.lists[str(column)]
        listed = bisect_right(published, self.now)
        new = published[bisect_right(published, times[-1]) if times else 0 : listed]
        shown = new[-PAGE_ROWS:] if simulated.is_one_page else new
        pages = self._pages(name, simulated, job.report.mode, len(new))
        if times:
            self._growths[name] += bool(new)
            self.result.requests += pages
            self.result.lost += len(new) - len(shown)
            for delays in (self.result.delays, self.result.woken_delays)[: 1 + simulated.wakes]:
                delays += [self.now - moment for moment in shown]
        else:
            self.store.notices[site.name] += [_notice(simulated, column, moment, self.now) for moment in shown]
        times.append(self.now)
        now, rows = datetime.fromtimestamp(self.now, UTC), pages * PAGE_ROWS
        filled = {"published": rows} if simulated.dates else {}
        report = replace(job.report, started=now, ended=now, pages=pages, rows=rows, new=len(shown), filled=filled)
        return ListProgress(
            digest=site.list_digest,
            round=job.round,
            watermark=1,
            rows=PAGE_ROWS if simulated.is_one_page else OLDER_ROWS + listed,
            full_size=0 if simulated.is_one_page else PAGE_ROWS,
            passes=[report, *(progress.passes if progress else [])][:KEPT_PASSES],
        )

    def _pages(self, name, simulated, mode, new):
        is_short = mode == "incremental" and not new and simulated.luck < self._short_share
        is_short = is_short and self._growths[name] >= DOUBTS and self._short_passes[name] < MOST_SHORT_PASSES
        self._short_passes[name] = self._short_passes[name] + 1 if is_short else 0
        if is_short or simulated.is_one_page:
            return 1
        return max(ceil(new / PAGE_ROWS) + QUIET_PAGES, self.sites[name[0]].spec.deep_pages * (mode == "deep"))


def _site_file(simulated, every):
    page = "" if simulated.is_one_page else "?page={{ page }}"
    return f"""
every: {every}
timezone: {ZONE.key}
each: {{column: [{", ".join(simulated.lists)}]}}
list:
  url: "http://{simulated.name}.invalid/{{{{ column }}}}{page}"
  rows: li
  fields: {{url: "a::attr(href)"}}
"""


def _notice(simulated, column, moment, now):
    local = datetime.fromtimestamp(moment, ZONE)
    published = {"day": local.date().isoformat(), "time": local.isoformat(), None: None}[simulated.dates]
    day = local.date() if published else datetime.fromtimestamp(now, UTC).date()
    return SimpleNamespace(published=published, day=day, fields={"column": column})

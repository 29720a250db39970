"""Histories of simulated lists, read pass after pass by one reader that takes short passes and one that never does.

BLOOMCRAWL_TEST_SEEDS=5000 runs more of them.
"""

import os
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count

import pytest

from bloomcrawl.crawl.pagination.endings import End
from bloomcrawl.crawl.pagination.pager import next_page
from bloomcrawl.crawl.pagination.totals import unaccounted
from bloomcrawl.crawl.passes import steps
from bloomcrawl.crawl.passes.lifecycle import record_pass, start_pass
from bloomcrawl.crawl.state.progress import ListProgress
from bloomcrawl.sites import load_site
from tests.support.simulated_list import SimulatedList

SEEDS = range(int(os.environ.get("BLOOMCRAWL_TEST_SEEDS", "60")))
PAGERS = {
    "page": "url: 'http://a.test/{{ page }}'",
    "next": "url: 'http://a.test/', next: a.next::attr(href)",
    "state": "url: 'http://a.test/{{ page }}/{{ carry.state }}', carry: {state: i}",
}


@pytest.fixture(scope="module")
def site_for(tmp_path_factory):
    @cache
    def load(pager, more=""):
        path = tmp_path_factory.mktemp("sites") / "city.yaml"
        keys = PAGERS[pager.removeprefix("endless ")]
        path.write_text(f"list: {{{keys}, rows: li, fields: {{url: a::attr(href)}}, {more}}}")
        return load_site(path)

    return load


class Reader:
    def __init__(self, site, takes_shortcuts=True):
        self.site, self.takes_shortcuts = site, takes_shortcuts
        self.progress, self.listed, self.now = ListProgress(), {}, datetime(2026, 1, 1, tzinfo=UTC)

    def read(self, show, mode="incremental", hours=1):
        """One pass, which returns its number of requests."""
        site, progress = self.site, self.progress
        self.now += timedelta(hours=hours)
        job = start_pass(site, "", progress, progress.round + 1, mode, self.now)
        job.may_be_short &= self.takes_shortcuts
        while self._goes_on(job, show):
            assert job.report.pages < 500
        self.progress = record_pass(job, progress, self.now)
        return job.report.pages

    def _goes_on(self, job, show):
        site, scope, rules = self.site, job.scope(), steps.rules_for(self.site, job)
        summary = show(int(scope.next or 1) if site.follows_next else scope.page)
        job.report.pages += 1
        if summary.keys and not job.pager.probing:
            clocks = [self.listed.setdefault(key, len(self.listed) + 1) for key in summary.keys]
            job.latest_listed = max(job.latest_listed, *clocks)
            summary = replace(summary, old=[clock <= (job.watermark or 0) for clock in clocks])
        decision = next_page(job.pager, summary, rules)
        job.full_size, job.profile.usual_size = job.pager.full_size or job.full_size, job.pager.size
        job.unaccounted = unaccounted(job.pager, rules)
        if decision is None:
            return True
        if isinstance(decision, End):
            return steps.after_end(site, job, rules, decision)
        return steps.after_failure(site, job, "partial", decision.cause, only_this_page=False)

    @property
    def rows(self):
        return {int.from_bytes(key) for key in self.listed}


class History:
    def __init__(self, seed, site_for, **fixed):
        self.chance, self.numbers = random.Random(seed), count(10**7)
        self.list = SimulatedList.at_random(self.chance, **fixed)
        self.short, self.plain = (Reader(site_for(self.list.pager), takes) for takes in (True, False))

    def read(self):
        return self.short.read(self.list.show), self.plain.read(self.list.show)

    def nothing(self):
        pass

    def publish(self):
        self.list.rows[:0] = [next(self.numbers) for _ in range(self.chance.choice([1, 1, 2, 7, self.list.size]))]

    def back_date(self):
        reach = self.chance.choice([2 * self.list.size, len(self.list.rows)])
        self.list.rows.insert(self.chance.randint(0, reach), next(self.numbers))

    def withdraw(self):
        if len(self.list.rows) > 1:
            self.list.rows.remove(self.chance.choice(self.list.rows))

    def pin(self):
        self.list.pinned = [next(self.numbers), *self.list.pinned][:4]

    def raise_row(self):
        self.list.rows.insert(0, self.list.rows.pop(self.chance.randrange(len(self.list.rows))))

    def hide(self):
        self.list.hidden += 1

    def reveal(self):
        if self.list.hidden:
            self.list.hidden -= 1
            self.back_date()

    def swap(self):
        self.withdraw()
        self.back_date()


def test_short_passes_find_each_row_in_the_same_pass_as_other_passes(site_for):
    saved = 0
    for seed in SEEDS:
        history = History(seed, site_for, **({"total": "rows"} if seed % 2 else {}))
        changes = [history.back_date, history.withdraw, history.pin, history.raise_row, history.hide, history.reveal]
        for step in range(16):
            short, plain = history.read()
            assert history.short.rows >= history.plain.rows, (seed, step)
            saved += short < plain
            history.chance.choice([history.nothing] * 9 + [history.publish] * 5 + changes)()
    assert saved > len(SEEDS)


def test_a_row_that_takes_a_withdrawn_rows_place_is_found_late_but_found(site_for):
    for seed in SEEDS:
        history = History(seed, site_for, total="rows", pinned=[])
        history.read()
        history.swap()
        for _ in range(10):
            history.read()
            found = history.plain.rows
            history.chance.choice([history.nothing] * 6 + [history.publish, history.back_date, history.raise_row])()
        assert history.short.rows >= found, seed


def counted(rows=47, **more):
    return SimulatedList(list(range(rows, 0, -1)), **{"total": "rows"} | more)


def costs(reader, simulated, passes, **options):
    return [reader.read(simulated.show, **options) for _ in range(passes)]


@pytest.fixture
def reader(site_for):
    return Reader(site_for("page"))


@pytest.mark.parametrize("pager", PAGERS)
def test_an_unchanged_list_with_a_total_costs_one_request_and_is_checked_every_tenth_pass(site_for, pager):
    assert costs(Reader(site_for(pager)), counted(pager=pager), 13) == [5, *[1] * 9, 2, 1, 1]


def test_it_is_also_checked_after_a_day_and_by_a_deep_pass(reader):
    assert costs(reader, counted(), 5, hours=10) == [5, 1, 1, 2, 1]
    assert costs(reader, counted(), 1, mode="deep") == [5]


@pytest.mark.parametrize("total", [None, "pages"])
def test_rows_and_a_count_of_pages_prove_nothing(reader, total):
    simulated = counted(total=total)
    reader.read(simulated.show)
    for _ in range(25):
        simulated.publish(1)
        assert costs(reader, simulated, 2) == [3, 2]


def test_a_raised_quiet_pages_is_obeyed(site_for):
    assert costs(Reader(site_for("page", "quiet_pages: 3")), counted(), 3) == [5, 3, 3]


@pytest.mark.parametrize(("simulated", "changes"), [(counted(50), 1), (counted(hidden=2), 3)], ids=["round", "hidden"])
def test_a_total_that_may_not_count_the_rows_must_first_grow_with_them(reader, simulated, changes):
    reader.read(simulated.show)
    for _ in range(changes):
        assert reader.read(simulated.show) == 2
        simulated.publish(2)
        reader.read(simulated.show)
    assert reader.read(simulated.show) == 1


def test_a_list_that_keeps_only_its_latest_rows_is_not_trusted(reader):
    simulated = counted()
    reader.read(simulated.show)
    simulated.publish(1)
    simulated.rows.pop()
    assert costs(reader, simulated, 3) == [3, 2, 2]


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_list_that_has_back_dated_or_hidden_a_row_is_not_trusted(reader, is_hidden):
    simulated = counted(44)
    reader.read(simulated.show)
    if is_hidden:
        simulated.hidden = 1
    else:
        simulated.rows.insert(14, 0)
    reader.read(simulated.show)
    for _ in range(5):
        simulated.publish(1)
        assert costs(reader, simulated, 2) == [3, 2]


def test_a_row_that_came_in_unseen_does_not_explain_the_growth_of_the_total(reader):
    simulated = counted(147)
    reader.read(simulated.show)
    simulated.rows[15] = 1001
    assert reader.read(simulated.show) == 1
    simulated.rows.insert(120, 1002)
    reader.read(simulated.show)
    assert reader.rows >= {1001, 1002}


def test_a_row_that_came_in_unseen_is_followed_onto_page_three(reader):
    simulated = counted()
    reader.read(simulated.show)
    simulated.rows[19] = 1001
    assert reader.read(simulated.show) == 1
    simulated.rows.insert(0, simulated.rows.pop())
    reader.read(simulated.show)
    assert 1001 in reader.rows


def test_a_page_one_from_a_cache_proves_nothing(reader):
    simulated = counted()
    reader.read(simulated.show)
    copy = replace(simulated.show(1), is_cached=True)
    simulated.publish(15)
    reader.read(lambda page: copy if page == 1 else simulated.show(page))
    assert reader.rows >= {*simulated.rows[10:]}


def test_a_page_one_that_has_been_seen_to_be_stale_is_not_trusted(reader):
    simulated = counted()
    copy = simulated.show(1)
    costs(reader, simulated, 10)
    simulated.publish(1)
    reader.read(lambda page: copy if page == 1 else simulated.show(page))
    assert costs(reader, simulated, 3)[1:] == [2, 2]


@pytest.mark.parametrize("days", [[1, 9, 8, 7, 6], [1, 2, 3, 4, 5]], ids=["pinned", "oldest first"])
def test_a_page_one_without_the_newest_rows_proves_nothing(reader, days):
    def show(page):
        summary = counted().show(page)
        return replace(summary, days=[f"2026-01-0{days[page - 1]}" for _ in summary.keys])

    assert min(reader.read(show) for _ in range(4)) > 1


def test_a_pass_after_a_gap_is_not_short(reader):
    simulated = counted()
    reader.read(simulated.show)
    reader.read(lambda page: replace(simulated.show(page), keys=[]))
    assert costs(reader, simulated, 2) == [2, 1]

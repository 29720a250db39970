"""`every: auto` on the simulated clock of the benchmark."""

from itertools import pairwise
from statistics import fmean, median

import pytest
from msgspec.structs import replace

from benchmarks.freshness.simulation import Simulation
from benchmarks.freshness.sites import DAY, HOUR, MONDAY, Mix, SimulatedSite, make_sites
from bloomcrawl.crawl.state.progress import Gap, change_sites
from bloomcrawl.reasons import Code, Reason


def mornings(a_day, first=-56, last=14, hour=9):
    """Spread over two hours of each working day."""
    days = [day for day in range(first, last) if day % 7 < 5]
    return [MONDAY + day * DAY + (hour + 2 * (n + 0.5) / a_day) * HOUR for day in days for n in range(a_day)]


def site(name, *lists, is_one_page=False, dates="time"):
    return SimulatedSite(name, {str(n): each for n, each in enumerate(lists)}, is_one_page, dates, False, 0)


def passes(result):
    return list(result.passes.values())


def intervals(times, since=0, until=1e9):
    """In minutes, of the passes that began between these hours of the run."""
    return [(b - a) / 60 for a, b in pairwise(times) if since <= (a - MONDAY) / HOUR < until]


async def test_a_new_site_follows_its_published_dates_from_the_first_day():
    (times,) = passes(await Simulation([site("city", mornings(20))], "auto").run(1))
    assert median(intervals(times, 9, 11)) < 12
    assert min(intervals(times, 14, 20)) > 60


@pytest.mark.slow
async def test_hours_are_learnt_where_no_date_tells_them():
    (times,) = passes(await Simulation([site("city", mornings(20, hour=2), dates=None)], "auto").run(10))
    day = 9 * 24
    assert 3 * median(intervals(times, day + 2, day + 4)) < median(intervals(times, day + 10, day + 20))


async def test_a_list_with_no_history_takes_the_hours_of_the_others():
    sites = [site("city", mornings(20)), site("town", [], dates=None)]
    times = (await Simulation(sites, "auto").run(2)).passes["town", "column=0"]
    assert 2 * median(intervals(times, 33, 35)) < median(intervals(times, 37, 46))


async def test_each_list_of_a_site_has_its_own_rate_within_the_bounds():
    simulation = Simulation([site("city", mornings(50), [])], "{min: 10m, max: 3h}")
    busy, silent = passes(await simulation.run(3))
    assert len(busy) > 3 * len(silent)
    assert min(intervals(busy) + intervals(silent)) >= 10
    assert 150 < max(intervals(silent)) <= 180


async def test_a_round_that_is_asked_for_reads_every_list():
    simulation = Simulation([site("city", mornings(50), [])], "auto")
    _, silent = passes(await simulation.run(10 / 24))
    change_sites(simulation.store, ["city"], asked=True)
    simulation.restart()
    asked = simulation.now
    await simulation.run(1 / 24 / 60)
    assert silent[-1] == asked


async def test_a_restart_neither_repeats_nor_skips_a_pass():
    steady, restarted = (Simulation([site("city", mornings(20), mornings(2))], "auto") for _ in range(2))
    await steady.run(1)
    for _ in range(8):
        await restarted.run(1 / 8)
        restarted.restart()
    assert [*map(len, passes(restarted.result))] == pytest.approx([*map(len, passes(steady.result))], abs=1)


async def test_a_one_page_list_is_read_before_it_overflows():
    sites = [site("busy", mornings(200), is_one_page=True), site("waking", mornings(35, first=1), is_one_page=True)]
    simulation = Simulation(sites, "auto")
    lost = (await simulation.run(2)).lost  # hourly passes would lose 160 a day
    result = await simulation.run(3)
    assert max(intervals(result.passes["waking", "column=0"])) <= 60
    assert result.lost == lost < 160


async def test_a_list_that_fails_is_tried_again_soon_and_then_hourly():
    class Outage(Simulation):
        def _pass(self, name, progress, job):
            progress = super()._pass(name, progress, job)
            if self.now > MONDAY:
                gap = Gap("down", Reason(Code.PAGE, page=1), Reason.of_text("refused"))
                self.reports = [replace(progress.passes[0], rows=0, gaps=[gap]), *getattr(self, "reports", [])]
                progress.passes = self.reports[:10]
            return progress

    (times,) = passes(await Outage([site("city", [])], "auto").run(0.4))
    assert intervals(times)[1:7] == [5, 10, 20, 40, 60, 60]


@pytest.mark.slow
@pytest.mark.parametrize("mix", [Mix(), Mix(median=100, spread=0, all_day=1)], ids=["unequal", "all busy"])
async def test_requests_stay_near_those_of_hourly_passes(mix):
    sites = make_sites(11 if mix.spread else 4, 7, mix, seed=3)[1:]  # the first one wakes up
    hourly, auto = [await Simulation(sites, every).run(7) for every in ("1h", "auto")]
    assert 0.7 < auto.requests / hourly.requests < 1.1
    assert max(auto.delays) <= 4 * HOUR
    assert fmean(auto.delays) < fmean(hourly.delays) * (0.6 if mix.spread else 1.2)

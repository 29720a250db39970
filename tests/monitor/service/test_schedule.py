"""`run`, left running."""

import asyncio
import json
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from aiohttp import web

from bloomcrawl.crawl.runtime.pool import WorkerConfig, open_pool
from bloomcrawl.crawl.state.progress import change_sites
from bloomcrawl.crawl.state.round_plans import round_plans
from bloomcrawl.monitor.health import survey
from bloomcrawl.monitor.service.schedule import Schedule, next_start
from bloomcrawl.sites import load_sites
from bloomcrawl.store import open_store
from tests.support.crawl_fixtures import wait_until
from tests.support.portal_shapes import Categories


def start(project):
    return project.start("run", "sites", "--no-dashboard")


def rounds(portal):
    return [visit for visit in portal.log if visit.page == 1]


def site_status(project):
    return json.loads(project.run("status", "--json").stdout)["sites"][0]


def test_sites_that_start_together_spread_over_their_period():
    every, minutes = timedelta(hours=1), Counter()
    for name in range(600):
        starts = [datetime(2027, 1, 1, tzinfo=UTC)]
        for _ in range(14):
            starts.append(next_start(f"site-{name}", every, starts[-1]) + timedelta(seconds=0.3))
        assert all(0.9 * every <= b - a <= every + timedelta(seconds=1) for a, b in pairwise(starts))
        minutes[starts[-1].minute] += 1
    assert len(minutes) == 60
    assert max(minutes.values()) < 25


def test_two_services_start_each_round_once(any_project, make_portal, assert_stored):
    often, seldom = make_portal(seed="often"), make_portal()
    any_project.add(often, "often", every="2s")
    any_project.add(seldom, "seldom", every="1h")
    services = [start(any_project), start(any_project)]
    wait_until(lambda: len(rounds(often)) >= 2)
    often.publish(3)
    wait_until(lambda: len(rounds(often)) >= 6 and len(any_project.records()) == 53)
    for service in services:
        service.terminate()
    assert [service.wait(60) for service in services] == [0, 0]
    assert len(rounds(often)) <= 2 + (rounds(often)[-1].started - rounds(often)[0].started) / 1.8 + 1
    assert len(rounds(seldom)) == 1
    assert_stored(any_project.records(), often, seldom)

    often.clear_log()
    start(any_project)
    wait_until(lambda: len(rounds(often)) >= 2)
    assert len(rounds(seldom)) == 1


def test_two_services_follow_auto(any_project, make_portal, assert_stored):
    portal = make_portal(Categories())
    any_project.add(portal, every={"min": "1s", "max": "4s"})
    start(any_project), start(any_project)
    wait_until(lambda: rounds(portal))
    wait_until(lambda: len(any_project.records()) == 25)
    portal.publish(6)
    wait_until(lambda: len(any_project.records()) == 31)
    assert_stored(any_project.records(), portal)


async def test_a_round_skips_the_lists_that_are_not_due(any_project, make_portal):
    any_project.add(make_portal(Categories()), every="auto")
    (site,) = load_sites([any_project.sites])
    first, *others = site.lists
    async with open_pool(WorkerConfig(store=any_project.store, redis=any_project.redis), [site]) as pool:
        backend = pool.backend
        await pool.rounds.begin(["city"], lambda *_: "incremental", lambda *_: dict.fromkeys(others, 60))
        await backend.frontier.drop("city")  # so that the store must tell again what the round lacks
        await pool.rounds.settle()
        assert [queue.tasks for queue in await backend.frontier.queues(["city"])] == [1]
        assert first not in round_plans(backend.store, ["city"])["city"].skipped

        await pool.rounds.begin(["city"], lambda *_: "incremental")
        assert [queue.tasks for queue in await backend.frontier.queues(["city"])] == [len(site.lists)]


def test_a_round_longer_than_its_period_is_not_overlapped(project, portal):
    portal.intercept = lambda visit: asyncio.sleep(0.5)
    project.add(portal, every="1s")
    start(project)
    wait_until(lambda: len(rounds(portal)) >= 2)
    assert len(portal.visits("detail")) == 25
    assert rounds(portal)[1].started > max(visit.finished for visit in portal.visits("detail"))


def test_a_restart_finishes_the_round_that_was_under_way(any_project, make_portal, assert_stored):
    portal = make_portal(notices=85)
    portal.intercept = lambda visit: asyncio.sleep(0.1)
    any_project.add(portal, every="1d")
    service = start(any_project)
    wait_until(lambda: len(portal.visits("detail")) > 20)
    service.terminate()
    service.wait()
    start(any_project)
    wait_until(lambda: len(any_project.records()) == 85)
    assert len(rounds(portal)) == 1
    assert_stored(any_project.records(), portal)


def test_a_deeper_round_finds_what_was_back_dated(project, make_portal):
    portal = make_portal(notices=80)
    project.add(portal, every="1s", deep_every="3s")
    project.crawl()
    late = portal.backdate(55)
    start(project)
    wait_until(lambda: late.title in [record["title"] for record in project.records()])


def test_edits_are_reloaded_and_a_broken_one_keeps_the_old_definition(any_project, make_portal):
    first, second = make_portal(seed="first"), make_portal()
    path = any_project.add(first, "first", every="1s")
    service = start(any_project)
    wait_until(lambda: len(rounds(first)) >= 2)
    path.write_text(path.read_text("utf-8").replace("rows:", "rowz:"), "utf-8")
    wait_until(lambda: "rowz" in service.said.read_text())
    wait_until(lambda: "first.yaml:" in (site_status(any_project)["file_fault"] or ""))
    first.publish(1)
    wait_until(lambda: len(any_project.records()) == 26)

    any_project.add(first, "first", every="1s", detail={"fields": {"heading": "h1"}})
    any_project.add(second, "second")
    wait_until(lambda: len(any_project.records()) == 51)
    [posting] = first.publish(1)
    wait_until(lambda: {"heading": posting.title} in [record["fields"] for record in any_project.records()])
    assert not any(site["file_fault"] for site in json.loads(any_project.run("status", "--json").stdout)["sites"])
    path.unlink()
    wait_until(lambda: "first (removed)" in service.said.read_text())
    assert service.poll() is None


def test_a_service_does_not_wait_for_a_time_that_a_wrong_clock_stored(project, portal):
    project.add(portal, every="1h")
    project.crawl()
    later = datetime.now(UTC) + timedelta(hours=3)
    with closing(open_store(project.store)) as store:
        change_sites(store, ["city"], started=later, ended=later, deep_started=later)
    portal.publish(2)
    start(project)
    wait_until(lambda: len(project.records()) == 27)
    assert datetime.fromisoformat(site_status(project)["last_started"]) <= datetime.now(UTC)


def test_retry_starts_a_round_at_once(project, portal):
    portal.intercept = lambda visit: web.Response(status=403)
    project.add(portal, every="1d")
    project.crawl()
    portal.intercept = None
    start(project)
    project.run("retry", "city")
    wait_until(lambda: len(project.records()) == 25)


async def test_news_does_not_wait_for_a_long_backfill(project, make_portal, monkeypatch):
    monkeypatch.setattr(survey, "LEAST_OVERRUN", timedelta(0))
    portal = make_portal(notices=2000)
    project.add(portal, every="1s", rate="20/s")

    async def watch():
        while not portal.visits("detail"):
            await asyncio.sleep(0.05)
        [news] = portal.publish(1)
        while news.number not in [visit.number for visit in portal.log]:
            await asyncio.sleep(0.05)

    async with open_pool(WorkerConfig(store=project.store), load_sites([project.sites])) as pool:
        await pool.work(asyncio.Event(), Schedule(pool).run(), watch())
    assert len(portal.visits("detail")) < 1000

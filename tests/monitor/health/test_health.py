"""The states that `status` gives, after real passes."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web

from bloomcrawl.crawl.state.progress import KEPT_PASSES, LIST_REPLIES, site_states
from bloomcrawl.crawl.state.round_plans import round_plans
from bloomcrawl.demo.shapes import JsonPost, html_page
from bloomcrawl.monitor.health.file_records import record_site_files
from bloomcrawl.monitor.health.replies import detail_reply
from bloomcrawl.monitor.health.survey import REMOVED, survey
from bloomcrawl.store import open_store
from tests.support.crawl_fixtures import wait_until
from tests.support.programs import free_port


def health(project, days_later=0):
    with closing(open_store(project.store)) as store:
        return survey(store, now=datetime.now(UTC) + timedelta(days_later))[0]


def test_a_first_pass_with_a_gap_tells_the_rows_that_it_read(project, make_portal):
    project.add(portal := make_portal(JsonPost(), 25))
    portal.intercept = lambda visit: web.Response(status=500) if visit.kind == "list" and visit.page == 3 else None
    assert project.problems()
    (shown,) = health(project).lists
    assert (shown.rows, shown.total_rows) == (20, 25)


def test_status_tells_rows_totals_fields_and_the_stop(any_project, make_portal):
    any_project.add(make_portal(JsonPost(), 45))
    any_project.crawl()
    any_project.crawl()
    [site] = json.loads(any_project.run("status", "--json").stdout)["sites"]
    assert (site["name"], site["state"], site["notices"]) == ("city", "healthy", 45)
    assert site["last_success"] > site["last_new"]
    [listed] = site["lists"]
    assert (listed["rows"], listed["total_rows"], listed["stop"]) == (45, 45, "an unchanged first page")
    assert listed["filled"] == {"id": 1, "url": 1, "title": 1, "published": 1}
    assert "45 of the 45 that the site states" in any_project.run("status", "city").stdout
    assert "Did you mean city?" in any_project.run("status", "ciyt", status=2).stderr


@pytest.mark.parametrize(
    ("fault", "state"),
    [
        (lambda v: web.Response(status=500) if v.page else None, "down"),
        (lambda v: web.Response(status=500) if v.page == 2 else None, "partial"),
        (lambda v: web.Response(status=403) if v.page else None, "blocked"),
        (lambda v: html_page("招标公告", "<p>新版</p>") if v.page else None, "broken"),
        (lambda v: html_page("招标公告", "<article>新版</article>") if v.number else None, "broken"),
        (lambda v: web.Response(status=500) if v.number else None, "down"),
        (lambda v: web.Response(status=500) if v.number == 27 else None, "partial"),
    ],
)
def test_one_pass_shows_a_fault_and_one_shows_its_end(project, portal, fault, state):
    project.add(portal)
    project.crawl()
    portal.publish(5)
    portal.intercept = fault
    project.crawl()
    assert health(project).state == state
    project.crawl()
    assert health(project).state == state
    portal.intercept = None
    project.crawl()
    assert (health(project).state, health(project).cause) == ("healthy", None)


def test_a_field_that_stops_being_found_is_broken_and_its_reply_kept(project, portal):
    project.add(portal)
    project.crawl()
    portal.intercept = lambda v: (
        html_page("招标公告", portal.shape.html_list(portal.page(v.page)).replace('"date"', '"day"'))
        if v.page
        else None
    )
    assert "`published` finds nothing any more" in project.problems()
    assert "`published` finds nothing any more" in project.problems()
    assert health(project).state == "broken"
    with closing(open_store(project.store)) as store:
        assert 'class="day"' in LIST_REPLIES.read(store)["city", ""].text
    project.add(portal, list={"fields": {"published": "span.day"}})
    assert project.problems() == ""


@pytest.mark.parametrize(("days_apart", "calm", "too_long"), [(1, 4, 5), (7, 14, 15), (20, 39, 41)])
def test_quiet_is_judged_against_the_sites_own_rhythm(project, make_portal, days_apart, calm, too_long):
    portal = make_portal(notices=6)
    for index, posting in enumerate(portal.listed):
        portal.edit(posting, day=datetime.now(UTC).date() - timedelta(index * days_apart))
    project.add(portal)
    project.crawl()
    assert [health(project, days).state for days in (0, calm, too_long)] == ["healthy", "healthy", "quiet"]


def test_rows_pushed_off_a_list_stay_in_sight_after_a_good_pass(project, make_portal):
    portal = make_portal(notices=10)
    project.add(portal, list={"url": f"{portal.origin}/zbgg/index.html", "first": None})
    project.crawl()
    portal.publish(13)
    for _ in range(KEPT_PASSES):
        project.crawl()
        assert health(project).state == "partial"
    assert "others may have come and gone" in str(health(project).cause)
    project.crawl()
    assert health(project).state == "healthy"


def test_an_attachment_that_fails_is_in_health_why_and_retry_until_it_is_forgotten(project, make_portal):
    portal = make_portal(notices=1)
    body = "<div class='content'><p>现对该项目进行公开招标，详见附件。</p><a href='/a.pdf'>附件.pdf</a></div>"
    portal.intercept = lambda visit: html_page("招标公告", body) if visit.number else None
    project.add(portal, download=str(project.folder / "files"), detail={"fields": {"body": "div.content"}})
    project.crawl()
    assert (health(project).state, str(health(project).cause)) == (
        "partial",
        "1 of its attachments not downloaded: status 404",
    )
    assert project.run("why", f"{portal.origin}/a.pdf").stdout.startswith("failed\n  status 404")
    assert "starts a round" in project.run("retry").stderr
    project.run("forget", portal.url(portal.listed[0]), "--yes")
    assert health(project).state == "healthy"


def roll(project, *loaded, faults=None, given=None):
    with closing(open_store(project.store)) as store:
        record_site_files(store, [given or project.sites], {path.stem: path for path in loaded}, faults or {})


def test_a_site_that_run_has_stopped_reading_is_not_healthy(project, portal):
    path = project.add(portal, every="1h")
    project.crawl()
    assert health(project, 1).state == "healthy"  # `crawl` keeps no schedule
    roll(project, path)
    assert [health(project, hours / 24).state for hours in (1.5, 2.5)] == ["healthy", "partial"]


def test_a_removed_site_is_told_apart_from_that_of_another_process(project, portal):
    path = project.add(portal)
    project.crawl()
    roll(project, path)
    roll(project, given=project.folder / "others")
    assert health(project).state == "healthy"
    roll(project)
    assert (health(project).state, health(project).cause) == ("paused", REMOVED)
    assert "No pass of city starts" in project.run("retry", "city").stderr
    project.crawl()
    assert health(project).state == "healthy"
    roll(project)
    project.run("forget", "city", "--yes")
    assert json.loads(project.run("status", "--json").stdout)["sites"] == []


def test_a_host_in_backoff_blocks_every_site_on_it(project, portal):
    project.add(portal, "refused")
    project.add(portal, "other", list={"query": {"other": 1}})
    portal.intercept = lambda visit: web.Response(status=429, headers={"Retry-After": "600"})
    project.crawl()
    sites = json.loads(project.run("status", "--json").stdout)["sites"]
    assert [site["state"] for site in sites] == ["blocked", "blocked"]


def test_a_site_with_no_proxy_left_is_stalled_until_one_works(project, portal, real_proxy):
    project.add(portal, proxy=f"http://127.0.0.1:{free_port()}")
    project.crawl()
    assert [each.state for each in (health(project), *health(project).lists)] == ["stalled", "stalled"]
    project.add(portal, proxy=real_proxy("socks5").url)
    project.crawl()
    assert health(project).state == "healthy"


def test_the_reply_of_a_detail_is_not_kept_for_a_later_fault_that_has_none(project, make_portal):
    project.add(portal := make_portal(notices=1))
    replies = []
    for headers in ({}, {"Content-Encoding": "gzip"}):  # the second cannot be read at all
        portal.intercept = lambda v, h=headers: web.Response(status=500, text="忙", headers=h) if v.number else None
        project.crawl()
        with closing(open_store(project.store)) as store:
            replies.append(detail_reply(store, "city", site_states(store)["city"]))
    assert [reply and reply.text for reply in replies] == ["忙", None]


def test_the_next_round_of_an_auto_site_is_the_planned_one(project, portal):
    project.add(portal, every="auto")
    project.crawl()
    assert health(project).next_round is None  # `crawl` keeps no schedule
    project.start("run", "sites", "--no-dashboard")
    with closing(open_store(project.store)) as store:
        plan = wait_until(lambda: round_plans(store, ["city"]), "a plan")["city"]
        assert plan.wait < site_states(store)["city"].every
    assert wait_until(lambda: health(project).next_round) == plan.started + timedelta(seconds=plan.wait)

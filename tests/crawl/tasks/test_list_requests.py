"""What an unchanged list costs in whole crawls: short passes, validators and robots.txt."""

import os
import socket
import subprocess
import time
from datetime import timedelta
from itertools import count

import pytest
from aiohttp import web

from bloomcrawl.crawl.passes import shortcuts
from bloomcrawl.crawl.state.progress import LISTS
from bloomcrawl.demo.shapes import GetPages, JsonPost
from bloomcrawl.reasons import Stop
from bloomcrawl.store import open_store
from tests.support.crawl_fixtures import wait_until
from tests.support.portal_shapes import CappedWindow
from tests.support.programs import free_port, require

pytestmark = pytest.mark.slow

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {{}}
http {{
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  log_format brief '$uri $status'; access_log access.log brief;
  server {{ listen 127.0.0.1:{port}; root pages; default_type text/html; {settings} }}
}}
"""


class StaticSite:
    """Files behind nginx, ten rows to a page. Only those that change are written."""

    def __init__(self, project, port, total):
        self.project, self.total, self.home = project, total, project.folder / "nginx"
        self.rows, self.numbers, self.clock = list(range(33, 0, -1)), count(100), int(time.time()) - 10_000
        (project.sites / "city.yaml").write_text(
            f"rate: unlimited\ndetail: false\nlist:\n  url: http://127.0.0.1:{port}/{{{{ page }}}}.html\n"
            f"  rows: li\n  fields: {{url: a::attr(href), title: a}}\n{'  total_rows: i' * total}"
        )
        self.write()

    def write(self):
        for page, first in enumerate(range(0, len(self.rows), 10), 1):
            rows = "".join(f'<li><a href="/n/{n:03}">Tender {n:03}</a></li>' for n in self.rows[first : first + 10])
            text = f"<html><body><ul>{rows}</ul>{f'<i>{len(self.rows)}</i>' * self.total}</body></html>"
            path = self.home / "pages" / f"{page}.html"
            if not path.exists() or path.read_text() != text:
                path.write_text(text)
                os.utime(path, (self.clock, self.clock))

    def publish(self, place=0, seconds_later=10):
        self.rows.insert(place, next(self.numbers))
        self.clock += seconds_later
        self.write()

    def crawl(self):
        """The statuses of the list requests."""
        (log := self.home / "access.log").write_text("")
        assert self.project.problems() == ""
        return [int(line.split()[1]) for line in log.read_text().splitlines() if ".html" in line]

    def earn_trust(self):
        self.crawl()
        for _ in range(2):
            assert 304 not in self.crawl()
            self.publish()
            self.crawl()

    @property
    def is_stored(self):
        return sorted(record["title"] for record in self.project.records()) == [
            f"Tender {n:03}" for n in sorted(self.rows)
        ]


@pytest.fixture
def static_site(project):
    processes = []

    def serve(settings="", total=False):
        home, port = project.folder / "nginx", free_port()
        (home / "pages").mkdir(parents=True)
        (home / "nginx.conf").write_text(NGINX.format(port=port, settings=settings))
        processes.append(subprocess.Popen([require("nginx", "nginx", "/usr/sbin"), "-p", home, "-c", "nginx.conf"]))
        wait_until(lambda: is_listening(port), "nginx")
        return StaticSite(project, port, total)

    yield serve
    for process in processes:
        process.terminate()
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def last_pass(project):
    store = open_store(project.store, create=False)
    try:
        return LISTS.read(store)["city", ""].passes[0]
    finally:
        store.close()


def requests_of_a_crawl(project, portal):
    portal.clear_log()
    assert project.problems() == ""
    return [visit.page or visit.kind for visit in portal.log]


@pytest.mark.parametrize("settings", ["", "etag off;", "gzip on; gzip_min_length 1;"], ids=["both", "time", "gzip"])
def test_static_pages_answer_304_and_a_row_on_page_two_is_still_found_at_once(static_site, project, settings):
    site = static_site(settings)
    site.earn_trust()
    assert site.crawl() == [304, 304]
    report = last_pass(project)
    assert (report.stop, report.rows, report.filled) == (Stop.NOT_MODIFIED, 20, {"url": 20, "title": 20})
    site.publish(place=15)
    assert (site.crawl(), site.is_stored) == ([304, 200, 200, 200], True)
    site.publish()
    assert (site.crawl(), site.is_stored) == ([200, 200, 200], True)
    assert site.crawl() == [304, 304]


def test_with_a_total_one_304_is_enough_until_the_site_file_is_edited(static_site, project):
    site = static_site(total=True)
    site.earn_trust()
    assert site.crawl() == [304]
    with (project.sites / "city.yaml").open("a") as file:
        file.write("\ntimeout: 20s\n")
    assert site.crawl() == [200, 200]


def test_a_page_that_may_still_change_within_its_second_is_read_again(static_site):
    site = static_site()
    site.earn_trust()
    site.publish(seconds_later=20_000)  # a time that is not over yet
    site.crawl()
    site.publish(seconds_later=0)
    assert (site.crawl(), site.is_stored) == ([200, 200, 200], True)


def test_validators_that_stop_changing_are_caught_by_the_next_check(static_site, monkeypatch):
    monkeypatch.setattr(shortcuts, "MOST_SHORT_PASSES", 1)
    site = static_site()
    site.earn_trust()
    site.publish(seconds_later=0)
    assert site.crawl() == [304, 304]
    assert (site.crawl(), site.is_stored) == ([200, 200, 200], True)
    for _ in range(3):
        site.publish()
        assert site.crawl() + site.crawl() == [200] * 5


def tag_pages(portal, tag_of, answers_304):
    def answer(visit):
        if visit.page and visit.page <= portal.page_count:
            tag, asked = f'"{tag_of()}"', visit.request.headers.get("If-None-Match")
            if asked and answers_304(asked, tag):
                return web.Response(status=304)
            reply = portal.shape.list_page(portal, visit, visit.page)
            reply.headers["ETag"] = tag
            return reply

    portal.intercept = answer


@pytest.mark.parametrize("fault", ["constant", "one for each server", "304 to everything"])
def test_false_validators_never_delay_a_notice(project, make_portal, assert_stored, fault):
    portal, crawls = make_portal(GetPages(), 33), [0]
    tags = {"constant": lambda: 0, "one for each server": lambda: crawls[0] // 2 % 2}
    tag_of = tags.get(fault, lambda: len(portal.listed))
    tag_pages(portal, tag_of, lambda asked, tag: asked == tag or fault == "304 to everything")
    project.add(portal)
    for crawls[0] in range(7):
        portal.publish()
        assert project.problems() == ""
        assert_stored(project.records(), portal)


def test_a_posted_list_is_never_asked_with_validators(project, make_portal):
    portal = make_portal(JsonPost(), 33)
    tag_pages(portal, lambda: len(portal.listed), lambda asked, tag: asked == tag)
    project.add(portal)
    for _ in range(5):
        portal.publish()
        project.crawl()
    assert not any("If-None-Match" in visit.request.headers for visit in portal.log)


def test_an_unchanged_list_with_a_total_costs_one_request_in_all(any_project, make_portal, assert_stored):
    any_project.add(portal := make_portal(JsonPost(), 43))
    any_project.crawl()
    assert (requests_of_a_crawl(any_project, portal), last_pass(any_project).stop) == ([1], Stop.UNCHANGED)
    portal.backdate(15)
    assert requests_of_a_crawl(any_project, portal)[:3] == [1, 2, "robots"]
    assert_stored(any_project.records(), portal)


def test_a_page_one_from_a_cache_is_followed_by_page_two(project, make_portal):
    def from_cache(visit):
        if visit.page == 1:
            (reply := portal.shape.list_page(portal, visit, 1)).headers["Age"] = "30"
            return reply

    project.add(portal := make_portal(JsonPost(), 43))
    project.crawl()
    portal.intercept = from_cache
    assert requests_of_a_crawl(project, portal) == [1, 2]


def test_the_same_bytes_are_not_read_again_but_count_as_before(project, portal, monkeypatch):
    project.add(portal)
    project.crawl()
    monkeypatch.setattr("bloomcrawl.sites.Site.read_list", None)
    (site,) = project.crawl().sites
    assert (site.problems, site.counts.pages, site.counts.known) == ([], 2, 20)
    assert (last_pass(project).stop, last_pass(project).filled["title"]) == (Stop.QUIET_PAGES, 20)


def test_a_stale_page_two_after_a_new_page_one_is_a_gap(project, portal):
    project.add(portal)
    project.crawl()
    stale = portal.shape.list_page(portal, None, 2).text
    portal.publish(20)
    portal.intercept = lambda visit: web.Response(text=stale, content_type="text/html") if visit.page == 2 else None
    assert "page 2" in project.problems()


def test_an_unchanged_window_costs_one_request(project, make_portal, assert_stored):
    project.add(portal := make_portal(CappedWindow(cap=400), 90, per_day=9))
    project.crawl()
    assert [page for page in requests_of_a_crawl(project, portal) if page != "robots"][:4] == [1, 2, 3, 4]
    assert requests_of_a_crawl(project, portal) == [1]
    portal.backdate(25)
    project.crawl()
    assert_stored(project.records(), portal)


def test_a_list_is_read_as_usual_while_a_detail_is_due(project, make_portal):
    project.add(portal := make_portal(JsonPost(), 43))
    portal.intercept = lambda visit: web.Response(status=500) if visit.number == 30 else None
    project.crawl()
    portal.intercept = None
    assert requests_of_a_crawl(project, portal) == ["robots", 1, 2, "detail"]


def test_robots_txt_is_read_again_for_any_other_page(project, portal):
    project.add(portal)
    project.crawl()
    assert requests_of_a_crawl(project, portal) == [1, 2]
    portal.robots = "User-agent: *\nDisallow: /\n"
    portal.publish()
    portal.clear_log()
    assert "robots.txt" in project.problems()
    assert not portal.visits("detail")
    portal.clear_log()
    assert "robots.txt" in project.problems()
    assert [visit.kind for visit in portal.log] == ["robots"]


def test_robots_txt_is_read_again_after_a_day(project, portal, monkeypatch):
    project.add(portal)
    project.crawl()
    monkeypatch.setattr("bloomcrawl.crawl.tasks.list_requests.ALLOWED_FOR", timedelta(0))
    assert requests_of_a_crawl(project, portal) == ["robots", 1, 2]


def test_a_crawl_delay_is_read_by_every_crawl(project, make_portal):
    project.add(portal := make_portal(notices=12), detail=False)
    portal.robots = "User-agent: *\nCrawl-delay: 0.02\n"
    project.crawl()
    assert requests_of_a_crawl(project, portal)[0] == "robots"

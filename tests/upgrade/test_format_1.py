"""What release 0.1.0 left on disk when it was killed in the middle of its work opens whole, and the work goes on.

`make_fixtures.py` says how that state came about. Never edit the fixtures to make a test pass.
"""

import http.client
import json
import re
import shutil
from collections import Counter
from contextlib import closing
from html import unescape
from itertools import chain

import pytest
import redis
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, create_engine, inspect

from bloomcrawl import BloomFilter
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import Selection
from bloomcrawl.store.copy import copy_store
from bloomcrawl.store.sql import schema
from tests.support.crawl_fixtures import wait_until
from tests.upgrade.dumps import load_state
from tests.upgrade.portals import CASES, FIXTURES, HOSTS, RECHECKED, begin_second_day, serving_portals

ROBOTS_REFUSAL = "the robots.txt of 127.0.0.13 disallows this page"
KEPT_REPLY = "数据库连接失败"
SECOND_EDIT = "更正：开标地点改为二楼。"


@pytest.fixture(params=CASES)
def case(request):
    return request.param


@pytest.fixture
def old(case, project, new_store_location, request):
    """A project in the state of the fixture. `old.export` and `old.status` are what the release showed of it."""
    kind, frontier = case.split("-")
    if kind != "sqlite":
        project.store = new_store_location(kind)
    if frontier == "redis":
        project.redis = request.getfixturevalue("redis_url")
    load_state(project, kind, FIXTURES / case)
    shutil.copytree(FIXTURES / "sites", project.sites, dirs_exist_ok=True)
    project.export = json_lines((FIXTURES / case / "export.jsonl").read_text("utf-8"))
    project.status = json.loads((FIXTURES / case / "status.json").read_text("utf-8"))
    return project


@pytest.fixture
def portals(old):
    """Nothing fails any more, and the notice whose recheck is queued has been edited again."""
    with serving_portals(old) as serving:
        begin_second_day(serving)
        serving["edited"].append_text(RECHECKED, SECOND_EDIT)
        yield serving


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def url(site, number):
    return f"http://{HOSTS[site]}/notice/{number}.html"


def cut_to(found, wanted):
    """`found` without the JSON fields that a later release has added."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        return {name: cut_to(value, wanted[name]) for name, value in found.items() if name in wanted}
    if isinstance(found, list) and isinstance(wanted, list) and len(found) == len(wanted):
        return list(map(cut_to, found, wanted))
    return found


def stored_facts(site):
    """Of a site in `status --json`. The rest is judged anew, by today's date and rules."""
    of_list = ("name", "last_success", "rows", "total_rows", "filled", "gaps", "stop")
    of_site = ("notices", "incomplete", "pending", "last_success", "last_new", "last_started", "running")
    lists = [{name: each[name] for name in of_list} for each in site["lists"]]
    return {name: site[name] for name in of_site} | {"lists": lists}


def keys_by_url(project):
    with closing(open_store(project.store, create=False)) as store:
        return {entry.notice.url: entry.key for entry in store.entries(Selection())}


def queued_paths(project):
    """The details and attachments of `midway` that were queued: every odd notice has one attachment."""
    stored = {n for n in range(7, 15) if url("midway", n) in {notice["url"] for notice in project.export}}
    details = {f"/notice/{n}.html" for n in range(7, 15) if n not in stored}
    files = {f"/files/{n}.pdf" for n in stored if n % 2}
    assert files and len(details) == project.status["midway"]["pending"] > 0
    return details | files


def test_commands_show_all_that_was_stored(old):
    assert cut_to(json_lines(old.run("export").stdout), old.export) == old.export

    sites = {site["name"]: site for site in json.loads(old.run("status", "--json").stdout)["sites"]}
    wanted = {name: stored_facts(site) for name, site in old.status.items()}
    assert cut_to({name: stored_facts(site) for name, site in sites.items()}, wanted) == wanted
    assert sites.keys() == HOSTS.keys()
    for name in ("rekeyed", "windows"):
        assert sites[name]["state"] == old.status[name]["state"]
        assert "status 500" in sites[name]["cause"]

    for address, verdict, reason in [
        (url("edited", RECHECKED), "stored", "versions kept: 1"),
        (url("rekeyed", 5), "failed", "status 500"),
        (url("rekeyed", 6), "refused", ROBOTS_REFUSAL),
        (url("midway", 7), "queued", "midway"),
        (f"http://{HOSTS['edited']}/files/1.pdf", "failed", "status 500"),
    ]:
        first_line, _, reasons = old.run("why", address).stdout.partition("\n")
        assert first_line == verdict
        assert reason in reasons


@pytest.mark.slow
@pytest.mark.parametrize("case", [case for case in CASES if case != "sqlite-redis"])
def test_old_notices_get_facts_and_links_and_keep_their_cursors(old, portals, new_store_location):
    before = old.run("export")
    assert {(each["tender"], each["project"]) for each in json_lines(before.stdout)} == {(None, None)}
    complete = sum(notice["complete"] for notice in old.export)
    assert f"Notices read: {complete}." in old.run("facts", "sites").stderr

    records = json_lines(old.run("export").stdout)
    assert cut_to(records, old.export) == old.export
    assert all(bool(each["project"]) == each["complete"] for each in records)
    third = next(each for each in records if each["url"] == url("rekeyed", 3))
    assert (third["tender"]["kind"], third["tender"]["budget"], third["project"]) == ("tender", 210_000, third["key"])
    assert old.run("export", "--after", re.search(r"--after (\d+)", before.stderr)[1]).stdout == ""
    assert not any(portal.log for portal in portals.values())

    target = new_store_location("sqlite")
    copy_store(old.store, target)
    assert json_lines(old.run("export", "--store", target).stdout) == records


def test_the_dashboard_shows_all_that_was_stored_and_waiting_alerts_are_sent(old, portals, inbox):
    for portal in portals.values():
        portal.holds = lambda visit: True  # so the service changes nothing
    old.env["BLOOMCRAWL_SECRET_INBOX"] = inbox.url
    service = old.start("run", "sites", "--port", "0", "--alerts", FIXTURES / "alerts.yaml")

    def listening():
        assert service.poll() is None, service.said.read_text()
        return re.search(r"http://127\.0\.0\.1:(\d+)/", service.said.read_text())

    port = wait_until(listening, "the dashboard")[1]

    def page(path):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            assert response.status == 200, path
            return unescape(response.read().decode())

    overview, keys = page("/"), keys_by_url(old)
    assert all(f"/sites/{name}" in overview for name in HOSTS)
    for notice in old.export:
        shown = page(f"/notices/{keys[notice['url']].hex()}")
        assert all(text in shown for text in [notice["title"], *(notice["body"] or "").splitlines()[:1]])
    revised = f"/notices/{keys[url('edited', RECHECKED)].hex()}"
    latest, first = page(revised), page(f"{revised}?version=1")
    assert "预算金额为21万元" in latest and "预算金额为21万元" in first
    assert "开标时间推迟一周" in latest and "开标时间推迟一周" not in first
    for site, texts in {
        "edited": ["a 404"],
        "rekeyed": ["status 500", ROBOTS_REFUSAL, KEPT_REPLY, "the total"],
        "windows": ["2024-09-19 to 2024-12-17, page 1", "status 500", KEPT_REPLY],
    }.items():
        shown = page(f"/sites/{site}")
        assert [text for text in texts if text not in shown] == []

    wait_until(lambda: url("rekeyed", 4) in inbox.text and "2024-09-19 to 2024-12-17" in inbox.text, "the alerts")
    alerted = Counter(re.findall(r"http://\S+/notice/\d+\.html", inbox.text))
    assert alerted == {url("rekeyed", number): 1 for number in (4, 5, 6)}
    assert "Traceback" not in service.said.read_text()


def test_a_crawl_takes_up_the_queue_and_stores_each_notice_once(old, portals, assert_stored):
    keys = keys_by_url(old)
    assert "rebuilding" not in old.run("crawl", "sites").stderr

    # Had the tasks been dropped, the crawl would have begun with page 1 and rebuilt them from the store.
    midway = portals["midway"].log
    before_page_1 = midway[: next((at for at, visit in enumerate(midway) if visit.page == 1), len(midway))]
    assert {visit.path for visit in before_page_1} >= queued_paths(old) | {"/zbgg/index_2.html"}
    # Nothing would rebuild this recheck: the notice is too old for one by now.
    records = {record["url"]: record for record in json_lines(old.run("export").stdout)}
    assert SECOND_EDIT in records[url("edited", RECHECKED)]["body"]
    with closing(open_store(old.store, create=False)) as store:
        assert len(store.versions(keys[url("edited", RECHECKED)])) == 2

    complete = [notice for notice in old.export if notice["complete"] and notice["url"] != url("edited", RECHECKED)]
    assert cut_to([records[notice["url"]] for notice in complete], complete) == complete
    assert keys_by_url(old).items() >= keys.items()
    fetched = Counter(url(name, visit.number) for name, portal in portals.items() for visit in portal.visits("detail"))
    assert fetched == dict.fromkeys(records.keys() - {notice["url"] for notice in complete}, 1)

    # These three were stored before their site had `id`.
    without_id = {url("rekeyed", number): {"id": f"N{number:06}"} for number in (1, 2, 3)}
    assert_stored([record | without_id.get(record["url"], {}) for record in old.records()], *portals.values())
    downloaded = [entry["url"] for entry in json_lines((old.folder / "files" / "index.jsonl").read_text("utf-8"))]
    assert downloaded.count(f"http://{HOSTS['edited']}/files/1.pdf") == 1
    of_midway = [address for address in downloaded if HOSTS["midway"] in address]
    assert sorted(of_midway) == sorted(f"http://{HOSTS['midway']}/files/{n}.pdf" for n in range(1, 15, 2))


@pytest.mark.parametrize("case", ["sqlite-redis"])
def test_a_worker_with_no_site_files_works_off_the_queue(old, portals):
    """It starts no round and rebuilds no task, so all that it does comes from the definitions and tasks in Redis."""
    shutil.rmtree(old.sites)
    worker = old.start("worker")

    def is_done():
        assert worker.poll() is None, worker.said.read_text()
        complete = [record for record in old.records() if record["site"] == "midway" and record["complete"]]
        return len(complete) == 14 and {visit.path for visit in portals["midway"].log} >= queued_paths(old)

    wait_until(is_done, "the queued tasks")


@pytest.mark.parametrize("case", ["sqlite-redis"])
def test_the_filter_holds_every_key(old):
    with closing(open_store(old.store, create=False)) as store, redis.Redis.from_url(old.redis) as client:
        keys = list(chain.from_iterable(store.keys()))
        found = BloomFilter(client, "bloomcrawl:filter").contains_many([*keys, b"never stored"])
    assert len(keys) == len(old.export) + old.status["midway"]["pending"]
    assert found == [True] * len(keys) + [False]


@pytest.mark.parametrize("case", ["sqlite-file"])
def test_the_tables_reach_the_current_schema(old, tmp_path):
    """Fails when the schema is changed without a migration."""
    open_store(old.store, create=False).close()
    open_store(str(tmp_path / "new.db")).close()
    current = MetaData()
    current.reflect(create_engine(f"sqlite:///{tmp_path / 'new.db'}"))
    assert set(current.tables) == {table.name for table in schema.TABLES}
    with create_engine(f"sqlite:///{old.store}").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), current) == []
        for table in schema.TABLES:  # rows are inserted by position
            assert [each["name"] for each in inspect(connection).get_columns(table.name)] == list(table.columns)

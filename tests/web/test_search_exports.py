"""Searches and exports over HTTP, on each kind of store."""

import csv
import html
import http.client
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import openpyxl
import pytest

from bloomcrawl.store import open_store
from tests.support.crawl_fixtures import wait_until
from tests.support.database_servers import SERVERS
from tests.support.store_samples import key, notice, row
from tests.support.tender_samples import tender

pytestmark = pytest.mark.slow


def numbers_in(answer):
    return [int(json.loads(line)["url"].rpartition("/")[2]) for line in answer.body.splitlines()]


def test_the_feed_goes_on_from_its_cursor(city, store, serve):
    store.add_rows([notice(n, "b", body="盾构机") for n in (1, 2)])
    dashboard = serve()
    for first in ("/notices.jsonl?q=盾构", "/notices.jsonl?q=盾构&after=0"):
        answer = dashboard.get(first)
        assert sorted(numbers_in(answer)) == [1, 2]
    store.add_rows([notice(3, "b", body="盾构机"), notice(4, "b")])
    store.add_version(key(1), row(1, body="盾构机 改期"))
    for expected in ([3, 1], []):
        answer = dashboard.get(f"/notices.jsonl?q=盾构&after={answer.headers['Bloomcrawl-Cursor']}")
        assert (numbers_in(answer), int(answer.headers["Bloomcrawl-Cursor"])) == (expected, store.cursor())


def keys_in(answer):
    return re.findall(r'class="title" href="/notices/(\w+)', answer.text)


def link_in(answer, pattern):
    return html.unescape(re.search(pattern, answer.text)[1])


def test_searching_paging_reading_exporting_and_an_outage(
    project, portal, serve, store_kind, store_location, database_server
):
    project.store = store_location
    project.add(portal)
    with closing(open_store(store_location)) as store:
        store.add_rows([notice(n, "b", body=f"盾构机 {n}", published=f"2026-03-{n:02}") for n in range(1, 31)])
        store.add_version(key(5), row(5, title="更正公告", body="盾构机 改期", published="2026-03-05"))
    dashboard, address = serve(), "/notices?q=盾&site=b&since=2026-03-03&until=2026-03-27"
    dashboard.wait_for("/sites/city", "city healthy")
    first = dashboard.wait_for(address, "Found: 25 Latest first")
    second = dashboard.get(link_in(first, r'rel="next" href="([^"]*)"'))
    assert keys_in(first) + keys_in(second) == [key(n).hex() for n in range(27, 2, -1)]
    assert 'rel="next"' not in second.text
    assert "<mark>盾</mark>" in first.text
    assert "盾构机 改期" in dashboard.get(f"/notices/{key(5).hex()}").words
    assert "盾构机 5" in dashboard.get(f"/notices/{key(5).hex()}?version=1").words

    files = {
        ending: dashboard.get(link_in(second, rf'href="(/notices\.{ending}[^"]*)"')).body
        for ending in ("jsonl", "csv", "xlsx")
    }
    urls = {f"https://example.org/{n}" for n in range(3, 28)}
    assert {json.loads(line)["url"] for line in files["jsonl"].splitlines()} == urls
    assert {line["url"] for line in csv.DictReader(io.StringIO(files["csv"].decode("utf-8-sig")))} == urls
    sheet = openpyxl.load_workbook(io.BytesIO(files["xlsx"])).active
    assert {cells[2] for cells in sheet.iter_rows(min_row=2, values_only=True)} == urls
    assert dashboard.get("/notices.jsonl?q=鲸")[::2] == (200, b"")

    if store_kind in SERVERS:
        (server := database_server(store_kind)).stop()
        try:
            with ThreadPoolExecutor() as together:  # each may wait for the driver's time limit
                answers = list(together.map(dashboard.get, (address, f"/notices/{key(5).hex()}", "/notices.csv")))
            assert [(each.status, "The store or the queue does not" in each.words) for each in answers] == [
                (503, True)
            ] * 3
        finally:
            server.start()
        assert keys_in(dashboard.wait_for(address, "Found: 25 Latest first")) == keys_in(first)
    assert len(dashboard.get("/notices.jsonl").body.splitlines()) == 55


def test_the_search_and_its_exports_take_the_whole_query(city, store, serve):
    facts = {"province": "浙江", "currency": "CNY"}
    store.add_rows([tender(1, "a", **facts), tender(2, "b", **facts)])
    store.add_rows([tender(3, "a", "correction", day=2, deadline="2099-04-01T10:00:00")])
    store.add_rows([tender(4, buyer="松川区医院", project_number="SC-1", budget=900_000, **facts)])
    dashboard = serve()
    query = "any=医院,卫生院&any=信息化,软件&place=浙江&min_budget=100万&open=1&no_copies=1&related=1&buyer="
    page = dashboard.get(f"/notices?{query}")
    assert re.findall(r'href="/notices/(\w+)', page.text) == [key(1).hex(), key(3).hex()]
    assert "浙江 Buyer 云溪市第一人民医院 CNY 1,280,000 Budget" in page.words
    assert "days left 2099-04-01 10:00" in page.words
    link = html.unescape(re.search(r'href="(/notices\.jsonl[^"]*)"', page.text)[1])
    assert link.count("any=") == 2
    assert numbers_in(dashboard.get(link)) == [1, 3]
    assert numbers_in(dashboard.get(f"/notices.jsonl?project={key(3).hex()}&site=b")) == [2]
    words = dashboard.get(f"/notices/{key(2).hex()}?lang=zh").words
    for part in ("招标采购", "项目编号YX-2026-0017", "预算128万元", "另有 1 条重复公告"):
        assert part in words


def test_exports_are_limited_and_abandoned_ones_leave_nothing(project, city, store, serve, tmp_path):
    store.add_rows([notice(n, body_html="文" * 100_000) for n in range(100)])  # more than the buffers on the way hold
    (scratch := tmp_path / "scratch").mkdir()
    project.env["TMPDIR"] = str(scratch)
    dashboard = serve()
    with ExitStack() as downloads:
        for _ in range(3):
            connection = downloads.enter_context(closing(http.client.HTTPConnection("127.0.0.1", dashboard.port)))
            connection.request("GET", "/notices.csv")
            assert downloads.enter_context(connection.getresponse()).status == 200
        assert dashboard.get("/notices.csv").status == 429
        assert dashboard.get("/").status == 200
    wait_until(lambda: not any(scratch.iterdir()))
    assert dashboard.get("/notices.csv?site=city").status == 200


def test_wrong_searches_are_explained(city, serve):
    dashboard = serve()
    for path, status, words in [
        ("/notices?since=yesterday", 400, "not a day"),
        ("/notices.csv?since=2026-02-01&until=2026-01-01", 400, "after the last"),
        ("/notices.jsonl?afer=1", 400, "no `afer`"),
        ("/notices.jsonl?before=1", 400, "no `before`"),
        ("/notices?after=1", 400, "no `after`"),
        ("/notices?open=maybe", 400, "is 1 or 0"),
        ("/notices?kind=bid", 400, "not a kind"),
        *((f"/notices.jsonl?after={after}", 400, "one number") for after in ("", "x", "-1", "1&after=2")),
        ("/notices.jsonl?after=999999", 400, "not from this store"),
        ("/notices?before=x", 400, "no page of results"),
        ("/notices?before=9999999999999999999&until=9999-12-31&since=0001-01-01", 200, "Latest first"),
        ("/notices?q=" + "x" * 201, 400, "at most 200"),
        ("/notices?q=%00%ff%22", 200, "No notice matches"),
        ("/notices?site=%00", 400, "There is no site"),
        ("/notices.jsonl?site=citty&after=0", 400, "There is no site citty."),
        ("/notices.csv?since=x&lang=zh", 400, "x 不是有效的日期"),
        ("/notices?above=x", 400, "no page of results"),
        ("/notices/" + "0" * 32, 404, "no such notice"),
    ]:
        answer = dashboard.get(path)
        assert (answer.status, words in answer.words) == (status, True), path

import csv
import html
import http.client
import io
import json
import re
import signal
from contextlib import ExitStack, closing
from pathlib import Path

import openpyxl
import pytest
from aiohttp import web
from prometheus_client.parser import text_string_to_metric_families

from bloomcrawl import web as dashboard_package
from bloomcrawl.crawl.state.progress import SITES, SiteState
from bloomcrawl.demo.shapes import GetPages, JsonPost, html_page
from bloomcrawl.monitor.health.fixes import suggestions
from bloomcrawl.monitor.health.survey import WORST_FIRST
from bloomcrawl.web.actions import NOT_DONE
from bloomcrawl.web.language import CHINESE, Translator
from bloomcrawl.web.notices import KIND_NAMES
from tests.support.crawl_fixtures import wait_until
from tests.support.portal_shapes import NextLink
from tests.support.store_samples import key, notice, row
from tests.support.tender_samples import tender

pytestmark = pytest.mark.slow


class Redesigned(GetPages):
    def html_list(self, postings):
        return super().html_list(postings).replace('class="list"', 'class="news"')


def site_names(answer):
    return re.findall(r'href="/sites/[^"]*">([^<]*)</a>', answer.text)


def metrics(dashboard):
    families = text_string_to_metric_families(dashboard.get("/metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_a_broken_site_comes_first_with_its_reply_and_a_fix_that_is_not_applied(project, city, make_portal, serve):
    file = project.add(changed := make_portal(), "杭州 zone")
    project.crawl()
    changed.shape, written = Redesigned(), file.read_text()
    project.crawl()
    dashboard = serve()
    overview = dashboard.get("/")
    assert site_names(overview) == ["杭州 zone", "city"]
    assert "One site needs attention" in overview.words
    assert "page 1: rows finds nothing" in overview.words
    assert site_names(dashboard.get("/?state=healthy")) == site_names(dashboard.get("/?name=CIT")) == ["city"]
    assert "解析失效" in (chinese := dashboard.get("/?lang=zh").words)
    assert "第 1 页：rows 没有匹配到内容" in chinese

    page = dashboard.get("/sites/杭州 zone")
    assert "&lt;ul class=&#34;news&#34;&gt;" in page.text
    fix = page.words.partition("Suggested fix")[2].partition("Lists")[0]
    assert re.search(r"rows: \S*\.news", fix)
    assert changed.listed[0].title in fix
    assert file.read_text() == written
    assert "&lt;ul class=&#34;news&#34;&gt;" in dashboard.get("/sites/杭州 zone/reply?list=").text


def test_a_key_that_cannot_be_repaired_is_named(project, make_portal, serve):
    project.add(portal := make_portal(NextLink()))
    main = f'{Redesigned().html_list(portal.page(1))}<div class="pager">共 3 页 <button>下一页</button></div>'
    portal.intercept = lambda visit: html_page("公告", main) if visit.page else None
    project.crawl()
    words = serve().get("/sites/city").words
    assert "could not be repaired: list.next. So no fix is suggested." in words
    assert "They find" not in words


def test_a_site_shows_its_lists_passes_and_failures_and_a_retry_mends_them(project, make_portal, serve):
    portal = make_portal(JsonPost())
    portal.intercept = lambda visit: web.Response(status=500, text="数据库忙") if visit.number == 7 else None
    project.add(portal)
    project.crawl()
    dashboard = serve()
    words = dashboard.get("/sites/city").words
    for part in ("25 of the 25 that the site states", "title100%", "Stopped atthe total", "full", "数据库忙"):
        assert part in words
    assert f"Failed details {portal.postings[7].title}status 500" in words
    portal.intercept = None
    assert dashboard.post("/sites/city/retry").status == 303
    assert "Failed details" not in dashboard.wait_for("/sites/city", "city healthy").words


def test_a_broken_edit_is_shown(project, city, serve):
    dashboard = serve()
    dashboard.post("/sites/city/retry")
    dashboard.wait_for("/sites/city", "incremental")  # so the service has settled
    file = project.sites / "city.yaml"
    file.write_text(file.read_text().replace("rows:", "rowz:"))
    dashboard.wait_for("/", "not in force")
    assert re.search(r"city\.yaml:\d+.*rowz", dashboard.get("/sites/city").words)


def test_metrics_and_the_overview_show_workers_queue_and_filter(any_project, portal, serve):
    any_project.add(portal)
    dashboard = serve()
    dashboard.wait_for("/sites/city", "city healthy")
    wait_until(lambda: metrics(dashboard)["bloomcrawl_queue_tasks", "city"] == 0)
    values = metrics(dashboard)
    assert values["bloomcrawl_notices", "city"] == values["bloomcrawl_new_notices_total", "city"] == 25
    assert [state for state in WORST_FIRST if values["bloomcrawl_site_state", "city", state]] == ["healthy"]
    assert values["bloomcrawl_workers",] == 1
    assert values.get(("bloomcrawl_filter_keys",)) == (25 if any_project.redis else None)
    words = dashboard.get("/").words
    assert "Workers1" in words
    assert ("25 keys" if any_project.redis else "FilterExact") in words


def test_a_thousand_sites_are_all_listed(city, store, serve):
    SITES.update(store, [(f"site-{n}", "") for n in range(1000)], lambda *_: SiteState(paused=True))
    store.add_rows([notice(n, f"site-{n}") for n in range(1000)])
    overview = serve().get("/")
    assert len(site_names(overview)) == 1001
    assert len(overview.body) < 1_000_000


def test_searching_paging_reading_and_exporting(city, store, serve):
    store.add_rows([notice(n, "b", body=f"盾构机 {n}", published=f"2026-03-{n:02}") for n in range(1, 31)])
    store.add_version(key(5), row(5, title="更正公告", body="盾构机 改期", published="2026-03-05"))
    dashboard = serve()
    first = dashboard.get("/notices?q=盾&site=b&since=2026-03-03&until=2026-03-27")
    second = dashboard.get(html.unescape(re.search(r'rel="next" href="([^"]*)"', first.text)[1]))
    links = re.findall(r'href="/notices/(\w+)', first.text + second.text)
    assert links == [key(n).hex() for n in range(27, 2, -1)]
    assert 'rel="next"' not in second.text
    assert "<mark>盾</mark>" in first.text

    now, _, earlier = dashboard.get(f"/notices/{key(5).hex()}").words.partition("Earlier versions")
    assert "盾构机 改期" in now
    assert "盾构机 5" in earlier

    exports = {end: link for link, end in re.findall(r'href="(/notices\.(\w+)[^"]*)"', second.text)}
    files = {end: dashboard.get(html.unescape(link)).body for end, link in exports.items()}
    urls = {f"https://example.org/{n}" for n in range(3, 28)}
    assert {json.loads(line)["url"] for line in files["jsonl"].splitlines()} == urls
    assert {line["url"] for line in csv.DictReader(io.StringIO(files["csv"].decode("utf-8-sig")))} == urls
    sheet = openpyxl.load_workbook(io.BytesIO(files["xlsx"])).active
    assert {cells[2] for cells in sheet.iter_rows(min_row=2, values_only=True)} == urls
    assert len(dashboard.get("/notices.jsonl").body.splitlines()) == 55
    assert dashboard.get("/notices.jsonl?q=鲸")[::2] == (200, b"")


def numbers_in(answer):
    return [int(json.loads(line)["url"].rpartition("/")[2]) for line in answer.body.splitlines()]


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_search_and_its_exports_take_the_whole_query(city, store, serve):
    facts = {"province": "浙江", "currency": "CNY"}
    store.add_rows([tender(1, "a", **facts), tender(2, "b", **facts)])
    store.add_rows([tender(3, "a", "correction", day=2, deadline="2099-04-01T10:00:00")])
    store.add_rows([tender(4, buyer="松川区医院", project_number="SC-1", budget=900_000, **facts)])
    dashboard = serve()
    query = "any=医院,卫生院&any=信息化,软件&place=浙江&min_budget=100万&open=1&no_copies=1&related=1&buyer="
    page = dashboard.get(f"/notices?{query}")
    assert re.findall(r'href="/notices/(\w+)', page.text) == [key(1).hex(), key(3).hex()]
    assert "Buyer 云溪市第一人民医院Budget CNY 1,280,000Deadline 2099-04-01 10:00 open" in page.words
    link = html.unescape(re.search(r'href="(/notices\.jsonl[^"]*)"', page.text)[1])
    assert link.count("any=") == 2
    assert numbers_in(dashboard.get(link)) == [1, 3]
    assert numbers_in(dashboard.get(f"/notices.jsonl?project={key(3).hex()}&site=b")) == [2]
    words = dashboard.get(f"/notices/{key(2).hex()}?lang=zh").words
    for part in ("招标采购 可投标", "项目编号YX-2026-0017", "预算128万元", "最先收录的同一公告"):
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


def test_wrong_addresses_are_explained(city, serve):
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
        ("/notices?q=%00%ff%22&site=%00", 200, "No notice matches"),
        ("/notices/" + "0" * 32, 404, "no such notice"),
        ("/sites/%7Btown%7D", 404, "no such site"),
        ("/sites/%00/reply", 404, "no such page"),
        ("/nowhere", 404, "no such page"),
    ]:
        answer = dashboard.get(path)
        assert (answer.status, words in answer.words) == (status, True), path


@pytest.mark.parametrize("store_kind", ["postgresql"])
def test_a_store_outage_is_a_503_that_passes(project, portal, serve, store_location):
    import psycopg

    project.store = store_location
    project.add(portal)
    dashboard = serve()
    dashboard.wait_for("/sites/city", "city healthy")
    server, _, database = store_location.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f'ALTER DATABASE "{database}" ALLOW_CONNECTIONS false')
        admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [database])
        for path in ("/", "/sites/city", "/notices?q=x", "/notices.csv", "/metrics"):
            assert dashboard.wait_for(path, "does not answer").status == 503
        admin.execute(f'ALTER DATABASE "{database}" ALLOW_CONNECTIONS true')
    assert dashboard.wait_for("/notices?q=采购", "Latest first").status == 200


def test_a_redis_outage_is_a_503_that_passes(project, portal, serve, own_redis):
    project.redis = own_redis.url
    project.add(portal)
    dashboard = serve()
    dashboard.wait_for("/sites/city", "city healthy")
    own_redis.kill()
    overview = dashboard.get("/")
    assert (overview.status, site_names(overview)) == (503, ["city"])
    assert "The queue does not answer" in overview.words
    assert dashboard.post("/sites/city/pause").status == 503
    assert dashboard.get("/notices").status == 200
    own_redis.start()
    wait_until(lambda: dashboard.get("/").status == 200)
    assert "city healthy" in dashboard.get("/sites/city").words


def test_the_demo_keeps_publishing_behind_its_dashboard(serve):
    dashboard = serve(command=("demo", "--serve", "--port", "0"))
    assert sorted(site_names(dashboard.get("/"))) == ["form-post", "get-pages", "json-post"]
    wait_until(lambda: any(value for name, value in metrics(dashboard).items() if "new_notices" in name[0]))
    search = re.search(r"as a search: http://[^/]+(\S+)", dashboard.process.said.read_text("utf-8"))[1]
    assert "Found: 1" in dashboard.wait_for(search, "（标项1）中标公告").words
    assert metrics(dashboard)["bloomcrawl_sink_failures", "our-system"] == 0
    dashboard.process.send_signal(signal.SIGINT)
    assert dashboard.process.wait(60) == 0


def test_every_text_has_its_chinese():
    folder = Path(dashboard_package.__file__).parent
    source = "".join(
        path.read_text("utf-8")
        for path in [*folder.glob("*.py"), *folder.glob("templates/*"), Path(suggestions.__file__)]
    )
    texts = {
        text for _, text in re.findall(r"""(?:\b_\(|\bphrase\(|ErrorPage\(\s*\S+, |reason = )(["'])(.+?)\1""", source)
    }
    assert len(texts) > 80
    assert {*texts, *WORST_FIRST, *NOT_DONE.values(), *KIND_NAMES.values()} - CHINESE.keys() == set()
    for english in CHINESE:
        values = [f"<{n}>" for n in range(english.count("{}"))]
        assert all(value in Translator("zh")(english, *values) for value in values)


def test_a_new_file_that_does_not_load_and_a_removed_one_are_shown(project, city, make_portal, serve):
    path = project.add(make_portal(), "town")
    project.crawl()
    dashboard = serve()
    (project.sites / "new.yaml").write_text("list: 3")
    wait_until(lambda: "Its file does not load" in dashboard.get("/").text)
    assert "new.yaml:1" in dashboard.get("/sites/new").text
    path.unlink()
    (project.sites / "new.yaml").unlink()
    wait_until(lambda: site_names(dashboard.get("/")) == ["town", "city"])
    page = dashboard.get("/sites/town?lang=zh").text
    assert "站点文件已删除或改名" in page
    assert "/retry" not in page

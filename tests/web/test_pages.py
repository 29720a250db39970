import re
import signal
from pathlib import Path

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
from tests.support.store_samples import notice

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


def test_wrong_addresses_are_explained(city, serve):
    dashboard = serve()
    for path, status, words in [
        ("/sites/%7Btown%7D", 404, "no such site"),
        ("/sites/%00/reply", 404, "no such page"),
        ("/sites/city/pause", 405, "Nothing was changed"),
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

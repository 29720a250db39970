"""The file that `init` writes is crawled, and must store every notice."""

import json
import re
import shlex
import time
from datetime import date, timedelta
from html import escape
from urllib.parse import quote, urlencode

import pytest
import yaml
from aiohttp import web

from bloomcrawl.authoring.init.curl import CopiedRequest, is_curl, parse_curl
from bloomcrawl.authoring.init.draft_text import draft_text
from bloomcrawl.authoring.init.drafting import InitOptions, draft_site
from bloomcrawl.authoring.init.list_search import NoList
from bloomcrawl.crawl.runtime.event_loop import run_async
from bloomcrawl.demo.shapes import FormPost, GetPages, JsonPost, html_page, json_page
from tests.support import platform_shapes as platforms
from tests.support.portal_shapes import CappedWindow, Cursor, NextLink, TokenAndCookie
from tests.support.programs import require


@pytest.fixture
def init(project):
    def write(portal, given, **options):
        given = given.replace("$origin", portal.origin)
        copied = parse_curl(given) if is_curl(given) else CopiedRequest(portal.origin + given)
        draft = run_async(draft_site(copied, InitOptions(name="city", settings={"rate": "unlimited"}, **options)))
        (project.sites / "city.yaml").write_text(draft_text(draft), encoding="utf-8")
        return draft

    return write


@pytest.fixture
def gets_all(project, init):
    def check(portal, given, **options):
        draft = init(portal, given, **options)
        assert (draft.faults, draft.trial.problems) == ([], [])
        portal.publish(13)
        assert project.problems() == ""
        stored = [(record["title"], record["published"][:10]) for record in project.records() if record["body"]]
        assert sorted(stored) == sorted((posting.title, str(posting.day)) for posting in portal.listed)
        return draft.values

    return check


def post(path, value):
    return f"curl $origin{path} -H 'Content-Type: application/json' --data-raw {shlex.quote(json.dumps(value))}"


EPOINT = {"token": "", "pn": 10, "rn": 10, "sort": '{"webdate":"0"}', "condition": [{"equal": "003001"}]} | {
    "time": [{"startTime": "2020-01-01 00:00:00", "endTime": "2099-01-01 23:59:59"}]
}
BUSINESS = {name: value for name, value in EPOINT.items() if name != "time"} | {"isBusiness": "1"}
BUILDER = f"curl $origin{platforms.WebBuilder.PATH} -d params=" + quote(
    json.dumps({"siteGuid": "g", "categoryNum": "003001", "pageIndex": 1, "pageSize": 10})
)
HANWEB = (
    "curl '$origin/module/web/jpage/dataproxy.jsp?startrecord=11&endrecord=20&perpage=10'"
    " -d 'col=1&appid=1&path=%2F&webid=17&columnid=1100&unitid=2800'"
)
WINDOW = f"curl $origin/api/search -d 'page=1&from={date.today() - timedelta(60)}&to={date.today()}'"


@pytest.mark.parametrize(
    ("shape", "given", "preset"),
    [
        (GetPages(), "/zbgg/", "trs"),
        (GetPages(), "/zbgg/index_2.html", "trs"),
        (NextLink(), "/list", None),
        (NextLink(), "/list?p=3", None),
        (NextLink(), "/list?p=4", None),
        (FormPost(), "curl $origin/search.do -d 'currentPage=2&noticeType=001002'", None),
        (JsonPost(), post("/api/notices", {"pageNo": 3, "pageSize": 10}), None),
        (Cursor(), post("/api/feed", {"after": None}), None),
        (Cursor(), post("/api/feed", {"after": "c26"}), None),
        (CappedWindow(), WINDOW, None),
        (platforms.Jeecms(), "/jyxx/index_2.jhtml", "jeecms"),
        (platforms.EpointStatic(), "/jyxx/003001/more.html", "epoint-static"),
        (platforms.Hanweb(), HANWEB, "hanweb"),
        (platforms.EpointSearch(), post(platforms.EpointSearch.PATH, EPOINT), "epoint-search"),
        (platforms.SearchVariant("wrapped"), post(platforms.EpointSearch.PATH, EPOINT), "epoint-search"),
        (platforms.SearchVariant("business"), post(platforms.EpointSearch.PATH, BUSINESS), "epoint-search-business"),
        (platforms.JeecmsSearch(), "/queryContent-jygk.jspx?channelId=78", "jeecms-search"),
        (platforms.JeecmsContents(), "/search/queryContents.jhtml?channelId=29&inDates=30", "jeecms-contents"),
        (platforms.WebBuilder(), BUILDER, "epoint-webbuilder"),
        (platforms.WebBuilder("fresh-token"), f"{BUILDER} -H 'Authorization: Bearer stale'", "epoint-webbuilder-token"),
        (platforms.Zcy(), "/site/category?parentId=600&childrenCode=ZcyAnnouncement2", "zcy"),
        (platforms.AspNet(), "/MoreInfo.aspx?CategoryNum=004", "aspnet"),
        (platforms.AspNet("Page$"), "/MoreInfo.aspx?CategoryNum=004", "aspnet"),
        (platforms.Ocds(), "/api/releases?publishedFrom=2020-01-01T00:00:00&publishedTo=2099-01-01T00:00:00", "ocds"),
        (platforms.Rss(), "/feed.xml", "rss"),
        (platforms.Atom(), "/feed.xml?page=2", "atom"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else type(value).__name__,
)
def test_shapes(make_portal, gets_all, shape, given, preset):
    size = 15 if preset == "zcy" else 10
    assert gets_all(make_portal(shape, 35, page_size=size), given).get("extends") == preset


@pytest.mark.parametrize("name", platforms.APIS)
def test_a_copied_request_is_known_by_its_platform(make_portal, gets_all, name):
    portal = make_portal(shape := platforms.APIS[name], 35)
    sent = {key: json.dumps(value) if isinstance(value, dict) else value for key, value in shape.wanted(2, 10).items()}
    given = f"curl $origin{shape.path} {'-G' * (shape.method == 'GET')} -d '{urlencode(sent, quote_via=quote)}'"
    options = {"notice": portal.url(portal.page(2)[0])} if name == "epoint-gginfo" else {}
    assert gets_all(portal, given, **options).get("extends") == name


def test_the_file_follows_the_lists_own_rate(make_portal, init):
    portal = make_portal(platforms.EpointSearch())
    assert "\nevery: auto " in draft_text(init(portal, post(portal.shape.PATH, EPOINT)))


def test_epoint_search_keeps_the_requests_date_field(make_portal, init):
    portal = make_portal(platforms.EpointSearch())

    def sorted_by_showdate(visit):
        if visit.method == "POST" and "showdate" in visit.json["sort"]:
            return json_page({"result": portal.shape.result(portal, visit.json)})
        return None

    portal.shape.page_asked, portal.intercept = lambda *_: None, sorted_by_showdate
    draft = init(portal, post(portal.shape.PATH, EPOINT | {"sort": '{"showdate":"0"}'}))
    assert draft.values["vars"]["date_field"] == "showdate"


PARTS = r'--b\r\nContent-Disposition: form-data; name="pageNo"\r\n\r\n2\r\n--b--\r\n'


def number_in_body(visit):
    return int(re.search(rb"\d+", visit.body)[0]) * 10 - 10


class Api(JsonPost):
    """`first_row` turns a request into the index of its first row."""

    def __init__(self, first_row, total=len):
        self.first_row, self.total = first_row, total

    def page_asked(self, portal, visit):
        return 1 if visit.path.startswith("/api") else None

    def list_page(self, portal, visit, page):
        start = self.first_row(visit)
        rows = portal.listed[start : start + 10] if start >= 0 else portal.listed[-10:]
        return json_page({"total": self.total(portal.listed), "rows": [*map(self.record, rows)]})


@pytest.mark.parametrize("notices", [4, 35])
@pytest.mark.parametrize(
    ("given", "first_row"),
    [
        ("/api?page=0", lambda visit: int(visit.query["page"]) * 10),
        ("/api?page=1", lambda visit: max(0, int(visit.query["page"]) - 1) * 10),
        ("/api?offset=0&limit=10", lambda visit: int(visit.query["offset"])),
        (post("/api", {"pn": 0, "size": 10}), lambda visit: visit.json["pn"]),
        (post("/api", {"q": {"pageNum": "1"}}), lambda visit: int(visit.json["q"]["pageNum"].strip()) * 10 - 10),
    ],
)
def test_paging_is_right_even_if_the_list_has_one_page_today(make_portal, gets_all, given, first_row, notices):
    gets_all(make_portal(Api(first_row), notices), given)


@pytest.mark.parametrize(
    ("given", "first_row"),
    [
        ("/api?page=1", lambda visit: int(visit.query["page"]) * 10),
        ("/api?page=2", lambda visit: int(visit.query["page"]) * 10 - 10),  # page 0 is the last
        ("/api?page=2&start=10", lambda visit: int(visit.query["start"])),
        ("/api?start=21&count=10", lambda visit: int(visit.query["start"]) - 1),
        ("/api?offset=0&limit=20", lambda visit: int(visit.query["offset"])),  # the limit is not granted
        ("/api?type=1&yema=2", lambda visit: int(visit.query["yema"]) * 10 - 10),
        ("curl $origin/api -H 'Content-Type: text/xml' -d '<q><page>2</page></q>'", number_in_body),
        (f"curl $origin/api -H 'Content-Type: multipart/form-data; boundary=b' --data-raw $'{PARTS}'", number_in_body),
        ("/api/list/2", lambda visit: int(visit.path.rpartition("/")[2]) * 10 - 10),
        ("/api", lambda visit: int(visit.query.get("pageNo", 1)) * 10 - 10),
        ("/api?kw=%D5%D0%B1%EA&page=2", lambda visit: int(visit.query["page"]) * 10 - 10),
        (post("/api", {"q": '{"page":2}'}), lambda visit: json.loads(visit.json["q"])["page"] * 10 - 10),
    ],
)
def test_page_parameters(make_portal, gets_all, given, first_row):
    gets_all(make_portal(Api(first_row), 35), given)


def as_elements(rows, total):
    items = ("".join(f"<{key}>{escape(str(value))}</{key}>" for key, value in row.items()) for row in rows)
    return f"<reply><total>{total}</total><rows>{''.join(f'<row>{item}</row>' for item in items)}</rows></reply>"


def as_attributes(rows, total):
    items = (" ".join(f'{key}="{escape(str(value))}"' for key, value in row.items()) for row in rows)
    return f'<d:list xmlns:d="urn:d" total="{total}">{"".join(f"<d:item {item}/>" for item in items)}</d:list>'


def as_json_in_xml(rows, total):
    return f'<string xmlns="urn:service">{escape(json.dumps({"total": total, "rows": rows}))}</string>'


def as_soap(rows, total):
    result = f"<GetResponse><GetResult><Data>{as_elements(rows, total)}</Data></GetResult></GetResponse>"
    return f'<s:Envelope xmlns:s="urn:soap"><s:Body>{result}</s:Body></s:Envelope>'


def as_xml_in_xml(rows, total):
    return f'<string xmlns="urn:service">{escape(as_elements(rows, total))}</string>'


class Rewritten(NextLink):
    """Its pages are what `write` makes of their records."""

    def __init__(self, write):
        self.write = write

    def list_page(self, portal, visit, page):
        return self.write([JsonPost().record(posting) for posting in portal.page(page)], len(portal.listed))


@pytest.mark.parametrize("write", [as_elements, as_attributes, as_json_in_xml, as_soap, as_xml_in_xml])
def test_a_list_in_xml(make_portal, gets_all, write):
    shape = Rewritten(lambda *page: web.Response(text=write(*page), content_type="text/xml"))
    assert "total_rows" in gets_all(make_portal(shape, 35), "/list?p=1")["list"]


@pytest.mark.parametrize(
    "script",
    [
        '<script>var menu = [{"name": "政策法规", "url": "/zcfg/"}], rows = %s; draw(rows)</script>',
        "<script>var rows = []; rows = %s</script>",
        '<script>// rows = [{"title": "测试数据", "url": "/1.html", "date": "2020-01-02"}]\nrows = %s</script>',
        '<script>window.__STATE__={"page": {"items": %s}}</script>',
        '<script id="data" type="application/json">{"props": {"list": %s}}</script>',
    ],
)
def test_a_list_in_a_script(make_portal, gets_all, script):
    shape = Rewritten(lambda rows, _: html_page("招标公告", script % json.dumps(rows)))
    gets_all(make_portal(shape, 35), "/list?p=1")


def test_a_total_that_counts_one_page_is_not_used(make_portal, gets_all):
    gets_all(make_portal(Api(lambda visit: int(visit.query["page"]) * 10, total=lambda _: 10)), "/api?page=0")


def test_pages_out_of_reach_are_a_fault(project, make_portal, init):
    assert "ONLY ONE PAGE" in init(make_portal(Api(lambda _: 0)), "/api?page=1").faults[0]
    assert "# TO FIX: ONLY ONE PAGE" in (project.sites / "city.yaml").read_text(encoding="utf-8")


def test_a_failure_never_makes_the_list_start_at_its_second_page(make_portal, init):
    portal = make_portal(Api(lambda visit: int(visit.query["page"]) * 10), 35)
    asked = iter(range(100))
    portal.intercept = lambda visit: web.Response(status=500) if visit.page and next(asked) == 1 else None
    assert init(portal, "/api?page=0").trial.rows[0].title == portal.listed[0].title


def test_a_site_that_asks_for_a_pause_gets_one(make_portal, init):
    portal = make_portal(NextLink())
    portal.intercept = lambda visit: web.Response(status=429) if visit.page == 2 else None
    with pytest.raises(NoList, match="--rate"):
        init(portal, "/list")
    assert portal.log[-1].page == 2


def test_pages_that_count_down(make_portal, gets_all):
    class Countdown(NextLink):
        def page_asked(self, portal, visit):
            pages = {f"/a/news/{portal.page_count + 1 - n}.htm": n for n in range(2, portal.page_count + 1)}
            return (pages | {"/a/news.htm": 1}).get(visit.path)

        def list_page(self, portal, visit, page):
            pager = f'<a href="/a/news/{portal.page_count - page}.htm">下页</a>' * (page < portal.page_count)
            return html_page("公告", self.html_list(portal.page(page)) + pager)

    gets_all(make_portal(Countdown(), 45), "/a/news/3.htm")


class Stamped(NextLink):
    """`link` is a format of a row's `number`, its `page`, the `clock`, and a `count` that is never the same twice."""

    def __init__(self, link):
        super().__init__()
        self.spelling, self.clock, self.counts = link, int(time.time()), iter(range(10**6))

    def list_page(self, portal, visit, page):
        self.page = page
        return super().list_page(portal, visit, page)

    def anchor(self, posting):
        values = {"number": posting.number, "tens": posting.number // 20, "rest": posting.number % 20}
        link = self.spelling.format(page=self.page, clock=self.clock, count=next(self.counts), **values)
        return f'<a href="{link}">{posting.title}</a>'

    def number_asked(self, visit):
        if "rest" in visit.query:
            return int(visit.query["tens"]) * 20 + int(visit.query["rest"])
        return int(visit.query["id"]) if "id" in visit.query else super().number_asked(visit)


@pytest.mark.parametrize(
    "link",
    [
        "/notice/{number}.html?t={count}",
        "/notice/{number}.html?from={page}",
        "/view?t={clock}&id={number}&kind=3",
        "/view?tens={tens}&rest={rest}&page={page}",  # `rest` alone tells the first twenty rows apart
    ],
)
def test_links_that_change_get_an_id(project, make_portal, gets_all, link):
    portal = make_portal(Stamped(link))
    gets_all(portal, "/list")
    portal.shape.clock += 60
    portal.publish(7)
    project.crawl()
    assert len(project.records()) == len(portal.listed)


def test_a_link_of_one_page_today_may_name_that_page(make_portal, init):
    assert "id" in init(make_portal(Stamped("/view?id={number}&pageIndex={page}"), 4), "/list").values["list"]["fields"]


def test_links_with_no_steady_part_are_a_fault(make_portal, init):
    portal = make_portal(Stamped("/view?tens={tens}&t={count}&rest={rest}"))
    assert "does not stay the same (t)" in init(portal, "/list").faults[0]


@pytest.mark.parametrize("first", [0, 1])
def test_a_full_page_whose_pager_is_drawn_by_script(make_portal, gets_all, first):
    class NoPager(NextLink):
        def page_asked(self, portal, visit):
            return int(visit.query.get("pageNo", first)) + 1 - first if visit.path == "/list" else None

        def list_page(self, portal, visit, page):
            return html_page("公告", self.html_list(portal.page(page)))

    gets_all(make_portal(NoPager(), 35), "/list")


def test_a_list_that_outgrows_its_only_page_is_reported(project, make_portal, init):
    class Counted(NextLink):
        def list_page(self, portal, visit, page):
            return html_page("公告", f"{self.html_list(portal.page(1))}<p>共<b>{len(portal.listed)}</b>条 首页</p>")

    portal = make_portal(Counted(), 8)
    assert init(portal, "/list").faults == []
    portal.publish(13)
    assert "10 of 21 rows" in project.problems()


@pytest.mark.parametrize(
    ("query", "name"),
    [
        (f"startTime=1700000000000&endTime={int(time.time())}000", "endTime"),
        ("year=2026", "year"),
        ("month=2026-03", "month"),
        ("to=2026-3-9", "to"),
        (f"timestamp={int(time.time())}&startTime=1700000000&columnId=2026", None),
    ],
    ids=["epoch", "year", "month", "day", "no limit"],
)
def test_a_date_that_would_hide_later_notices_is_a_fault(make_portal, init, query, name):
    faults = init(make_portal(Api(lambda visit: int(visit.query["page"]) * 10)), f"/api?page=0&{query}").faults
    assert [fault.partition(" holds a fixed date")[0] for fault in faults] == ([f"`{name}`"] if name else [])


class UnderMenu(NextLink):
    """The menu's 首页 is the only one, and the page is so flat that it stands near the pager."""

    def __init__(self, home, pager=""):
        super().__init__()
        self.home, self.pager = home, pager

    def list_page(self, portal, visit, page):
        onward = f'<a href="/list?p={page + 1}">下一页</a>' * (page < portal.page_count)
        menu = f'<div><a href="{self.home}">首页</a><a href="/zcfg/">政策法规</a></div>'
        text = f"{menu}{self.html_list(portal.page(page))}<div>{self.pager}{onward}</div>"
        return web.Response(text=text, content_type="text/html")

    def other_page(self, portal, visit):
        return html_page("首页", "<h1>欢迎</h1>") if visit.path == "/" else web.Response(status=404)


@pytest.mark.parametrize(("home", "given"), [("/", "/list"), ("/gone.html", "/list"), ("/", "/list?p=2")])
def test_a_menus_home_link_is_no_earlier_page(make_portal, gets_all, home, given):
    gets_all(make_portal(UnderMenu(home), 25), given)


def test_a_pagers_first_page_that_cannot_be_read_is_a_fault(make_portal, init):
    [fault] = init(make_portal(UnderMenu("/", '<a href="/gone.html">首页</a>'), 25), "/list").faults
    assert "may not be the list's first page" in fault


class Search(JsonPost):
    """A search by days. `write` makes its reply from the shape, a page's postings, their total and the query."""

    def __init__(self, write):
        self.write = write

    def page_asked(self, portal, visit):
        return int(visit.query["page"]) if visit.path == "/search" else None

    def list_page(self, portal, visit, page):
        found = [each for each in portal.listed if visit.query["from"] <= str(each.day) <= visit.query["to"]]
        return self.write(self, portal.page(max(page, 1), found), len(found), visit.query)


def with_a_count(shape, rows, total, query):
    return html_page("搜索", f"<p>{query['from']} 起</p><p>共找到 <b>{total}</b> 条内容</p>{shape.html_list(rows)}")


def with_a_message(shape, rows, *_):
    return html_page("搜索", shape.html_list(rows) if rows else "<div>换个条件试试</div>")


def with_a_bare_list(shape, rows, *_):
    return html_page("搜索", shape.html_list(rows))


def with_null(shape, rows, *_):
    return json_page({"code": 200, "at": int(time.time()), "data": [*map(shape.record, rows)] or None})


def search(first, last):
    return f"/search?page=1&from={date.today() - timedelta(first)}&to={date.today() - timedelta(last)}"


@pytest.mark.parametrize("last", [0, 50], ids=["rows", "no rows"])
@pytest.mark.parametrize("write", [with_a_count, with_a_message, with_a_bare_list, with_null])
def test_a_span_with_no_results(make_portal, gets_all, write, last):
    values = gets_all(make_portal(Search(write), 25), search(70, last))
    assert values["list"]["window"]["since"] == str(date.today() - timedelta(70))


def test_a_refusal_is_not_taken_for_a_span_with_no_results(project, make_portal, init):
    portal = make_portal(Search(with_null), 25)
    init(portal, search(70, 0))
    portal.intercept = lambda visit: json_page({"code": 7, "data": None}) if visit.page else None
    assert project.problems()


def test_a_search_that_finds_nothing_in_any_span_writes_no_file(make_portal, init):
    with pytest.raises(NoList, match="No list of notices was found"):
        init(make_portal(Search(with_a_message), 0), search(70, 0))


def test_two_days_in_one_value_become_a_window(make_portal, init):
    portal = make_portal(Api(lambda visit: int(visit.query["page"]) * 10))
    listing = init(portal, "/api?page=0&days=2026-01-01+~+2026-01-31").values["list"]
    assert (listing["query"]["days"], listing["window"]["since"]) == ("{{ start }} ~ {{ end }}", "2026-01-01")


@pytest.mark.parametrize("row", [0, 12, 31])
def test_the_notice_that_is_given_shows_which_key_is_the_id(make_portal, gets_all, row):
    class Numbered(JsonPost):
        def record(self, posting):
            return {
                "id": posting.number % 10,
                "ref": posting.number + 100,
                "title": posting.title,
                "day": str(posting.day),
            }

        def link(self, posting):
            return f"/view?ref={posting.number + 100}&kind=1"

        def number_asked(self, visit):
            return int(visit.query["ref"]) - 100 if "ref" in visit.query else None

    portal = make_portal(Numbered(), 45)
    gets_all(portal, post("/api/notices", {"pageNo": 4}), notice=portal.url(portal.listed[row]))


def test_rows_with_only_an_id(make_portal, init, gets_all):
    class Unlinked(JsonPost):
        def record(self, posting):
            return {"id": posting.number, "title": posting.title, "date": str(posting.day)}

    portal, given = make_portal(Unlinked()), post("/api/notices", {"pageNo": 1})
    assert "--notice" in init(portal, given).faults[0]
    with pytest.raises(NoList, match="none of the first rows' ids"):
        init(portal, given, notice=f"{portal.origin}/about.html")
    gets_all(portal, given, notice=portal.url(portal.listed[2]))


def test_notices_that_come_as_json(project, make_portal, gets_all):
    class Api(JsonPost):
        def detail_page(self, portal, visit, posting):
            files = [{"fileName": name, "fileUrl": path} for name, path in posting.files]
            neighbour = {"content": "<p>上一篇</p>" * 500}
            return web.json_response({"data": {"prev": neighbour, "noticeNr": posting.html, "fileList": files}})

    values = gets_all(portal := make_portal(Api()), post("/api/notices", {"pageNo": 1}))
    assert values["detail"]["fields"]["body"] == {"json": "data.noticeNr"}
    stored = {file["url"] for record in project.records() for file in record["attachments"]}
    assert stored == {portal.origin + path for posting in portal.listed for _, path in posting.files} != set()


def test_a_gbk_form_that_needs_the_pages_cookie(make_portal, gets_all):
    class Gbk(NextLink):
        def page_asked(self, portal, visit):
            return int(visit.query.get("pageNo", visit.form.get("pageNo", 1))) if visit.path == "/list" else None

        def list_page(self, portal, visit, page):
            if visit.method == "POST" and (b"kind=%D5%D0%B1%EA" not in visit.body or not visit.request.cookies):
                return web.Response(status=400)
            inputs = f'<input type="hidden" name="kind" value="招标"><input type="hidden" name="pageNo" value="{page}">'
            pager = f'<form method="post">{inputs}<a href="javascript:go({page + 1})">下一页</a></form>'
            text = f'<meta charset="gb2312">{self.html_list(portal.page(page))}{pager}'
            return web.Response(body=text.encode("gb18030"), content_type="text/html", headers={"Set-Cookie": "s=1"})

    assert gets_all(make_portal(Gbk()), "/list")["encoding"] == "gbk"


def serve(portal, path, main):
    portal.intercept = lambda visit: html_page("交易中心", main) if visit.path == path else None


@pytest.mark.parametrize(
    "main", ['<iframe src="/ad"></iframe><iframe src="zbgg/"></iframe>', "<script>location='zbgg/';</script>"]
)
def test_a_list_inside_another_page(portal, gets_all, main):
    serve(portal, "/", main)
    gets_all(portal, "/")


def test_a_page_whose_script_asks_a_known_platform(make_portal, gets_all):
    portal = make_portal(platforms.Hanweb())
    script = "var p = {col:1,webid:17,columnid:1100,unitid:'2800'}; jpage({proxyUrl:'/module/web/jpage/dataproxy.jsp'})"
    serve(portal, "/col/", f"<script>{script}</script>")
    assert gets_all(portal, "/col/")["extends"] == "hanweb"


def test_a_page_cannot_name_another_host(make_portal, init):
    portal, other = make_portal(), make_portal()
    inputs = '<input name="page" value="1"><a onclick="go(2)">下一页</a>'
    pager = f'<form method="post" action="{other.origin}/a">{inputs}</form>'
    serve(portal, "/list", portal.shape.html_list(portal.page(1)) + pager)
    draft = init(portal, "/list")
    assert other.log == []
    assert other.origin not in str(draft.values)
    assert "ONLY ONE PAGE" in draft.faults[0]


def test_the_user_can_name_the_rows(portal, init):
    serve(portal, "/list", portal.shape.html_list(portal.page(1)) + f"<p>{portal.shape.anchor(portal.listed[20])}</p>")
    assert [row.title for row in init(portal, "/list", rows="div.main > p").trial.rows] == [portal.listed[20].title]


@pytest.mark.parametrize(
    ("main", "advice"),
    [
        ('<div id="app"></div><script src="/app.js"></script>', "--curl.*--render"),
        ("<form>请先登录<input name='user'><input type='password'></form>", "a login page"),
        ("<p>您的访问过于频繁，请稍后再试。</p>", "too frequent"),
    ],
)
def test_a_page_with_no_list_says_what_it_is(portal, init, main, advice):
    serve(portal, "/list", main)
    with pytest.raises(NoList, match=advice):
        init(portal, "/list")


def test_rows_that_come_by_script(make_portal, gets_all):
    require("chromium", "chromium")
    portal = make_portal(JsonPost(), 12)
    script = """let page = 0; async function turn() {
        const asked = {method: 'POST', headers: {'Content-Type': 'application/json'}, body: `{"pageNo": ${++page}}`};
        const rows = (await (await fetch('/api/notices', asked)).json()).data.records;
        if (rows.length) list.innerHTML = rows.map(
            row => `<li><a href="${row.link}">${row.title}</a><span>${row.publishDate}</span></li>`).join('');
    } turn()"""
    serve(
        portal,
        "/app",
        f'<ul id="list"></ul><button class="next" onclick="turn()">下一页</button><script>{script}</script>',
    )
    assert gets_all(portal, "/app", render=True)["list"]["render"]["click"] == "button.next"


def test_the_command_shows_rows_and_never_overwrites(project, portal):
    command = ("init", f"{portal.origin}/zbgg/", "--rate", "unlimited")
    assert portal.listed[0].title in project.run(*command).stdout
    path = project.sites / "127-0-0-1.yaml"
    assert yaml.safe_load(path.read_text(encoding="utf-8"))["extends"] == "trs"
    path.write_text("mine")
    assert "--force" in project.run(*command, status=2).stderr
    assert path.read_text() == "mine"
    project.run(*command, "--force")
    assert "trs" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("option", ["--rate", "--proxy"])
def test_a_bad_option_is_named(project, portal, option):
    assert project.run("init", portal.origin, option, "fast", status=2).stderr.startswith(f"{option}: ")


def test_robots_txt_is_obeyed(project, portal):
    portal.robots = "User-agent: *\nDisallow: /"
    assert "--no-robots" in project.run("init", f"{portal.origin}/zbgg/", status=1).stderr
    assert (portal.visits("list"), list(project.sites.iterdir())) == ([], [])


@pytest.mark.parametrize("way", ["file", "standard input"])
def test_credentials_are_neither_written_nor_shown(project, make_portal, way):
    portal = make_portal(TokenAndCookie())
    portal.shape.tokens["hush-session"] = "hush-token"
    command = post("/api/notices", {"pageNo": 2}) + " -H 'X-Token: hush-token' -b SESSION=hush-session"
    command = command.replace("$origin", portal.origin)
    (project.folder / "copied.txt").write_text(command, encoding="utf-16")
    arguments = ("init", "--curl", "-o", "sites/city.yaml", "--rate", "unlimited")
    done = project.run(*arguments, "copied.txt") if way == "file" else project.run(*arguments, input=command)
    assert "hush" not in done.stdout + done.stderr + (project.sites / "city.yaml").read_text(encoding="utf-8")
    project.env = {
        "BLOOMCRAWL_SECRET_CITY_X_TOKEN": "hush-token",
        "BLOOMCRAWL_SECRET_CITY_COOKIE": "SESSION=hush-session",
    }
    assert all(variable in done.stderr for variable in project.env)
    project.run("crawl", "sites")
    assert len(project.records()) == 25

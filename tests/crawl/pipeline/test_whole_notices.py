"""Notices that are not all on the page which their row links to."""

import pytest
from aiohttp import web

from bloomcrawl.demo.shapes import GetPages, html_page
from tests.support.document_samples import SCAN, docx, paragraph, pdf

TEXT = "本项目预算为八十万元。"
PROSE = "<p>本项目已具备招标条件，现对该项目的施工进行公开招标，欢迎符合资格条件的投标人参加投标。</p>"
FIRST = "/notice/1.html"
BOTH_WAYS = pytest.mark.parametrize("detail", [None, {"fields": {"body": "div.content"}}], ids=["inferred", "selected"])


class Site:
    """A portal of one notice, whose replies the test sets by path."""

    def __init__(self, project, portal):
        self.project, self.portal, self.replies = project, portal, {}
        portal.intercept = self._reply

    def _reply(self, visit):
        reply = self.replies.get(visit.path)
        if isinstance(reply, int):
            return web.Response(status=reply)
        if isinstance(reply, str):
            return web.Response(text=reply, content_type="text/html")
        return reply and web.Response(body=reply)

    def page(self, content, after=""):
        posting = self.portal.listed[0]
        head = f'<h1>{posting.title}</h1><div class="info">发布时间：{posting.day}</div>'
        return html_page(posting.title, f'{head}<div class="content">{content}</div>{after}').text

    def crawl(self, **keys):
        self.project.add(self.portal, **{"detail": None} | keys)
        self.problems = self.project.problems()
        (record,) = self.project.records()
        return record


@pytest.fixture
def site(project, make_portal):
    return Site(project, make_portal(GetPages(), 1))


def moved(to, remark=""):
    return f'<meta http-equiv="refresh" content="0;url={to}"><p>{remark}</p>'


def test_moves_are_followed_and_the_row_keeps_its_url(site):
    site.replies = {FIRST: moved("/a"), "/a": '<script>location.href="/b/c"</script>', "/b/c": site.page(PROSE + TEXT)}
    record = site.crawl()
    assert TEXT in record["body"]
    assert record["url"] == site.portal.origin + FIRST


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (moved("/"), "home page"),
        (moved("/loop"), "more than 3 times"),
        (moved("/other", "您访问的文章不存在"), "not found"),
        (moved("/gone"), "404"),
    ],
)
def test_a_move_that_leads_to_no_notice_leaves_it_incomplete(site, page, cause):
    site.replies = {FIRST: page, "/loop": moved(FIRST), "/": site.page(PROSE), "/other": site.page(PROSE)}
    assert not site.crawl()["complete"]
    assert cause in site.problems


@BOTH_WAYS
def test_a_notice_waits_for_all_its_pages(site, detail):
    paths = [FIRST, "/notice/1_2.html", "/notice/1_3.html"]
    pager = "".join(f'<a href="{path}">{number}</a> ' for number, path in enumerate(paths, 1))
    pages = {path: site.page(f"{PROSE}<p>第{n}条。</p>", f"<div>{pager}</div>") for n, path in enumerate(paths)}
    site.replies = pages | {paths[2]: 500}
    assert not site.crawl(detail=detail)["complete"]
    assert "page 3: status 500" in site.problems
    site.replies = pages
    body = site.crawl(detail=detail)["body"]
    assert [line for line in body.split("\n") if len(line) < 20] == ["第0条。", "第1条。", "第2条。"]


@BOTH_WAYS
def test_the_body_is_what_a_reader_sees(site, detail):
    terms = "<p>限价<s>90万</s>80万，联合体：<input type=checkbox>是<input type=checkbox checked>否</p>"
    site.replies = {FIRST: site.page(f'{PROSE}{terms}<p style="visibility:hidden">已废标。</p>{PROSE}')}
    assert site.crawl(detail=detail)["body"].split("\n")[1:-1] == ["限价~~90万~~80万，联合体：☐是☑否"]


def test_a_link_straight_to_a_document(site):
    site.replies = {FIRST: docx(paragraph(TEXT) + paragraph("a&lt;b"))}
    record = site.crawl()
    assert (record["body"], record["body_html"]) == (f"{TEXT}\na<b", f"<p>{TEXT}</p><p>a&lt;b</p>")
    assert [file["url"] for file in record["attachments"]] == [record["url"]]


def test_a_pdf_may_follow_blank_lines(site):
    site.replies = {FIRST: b"\r\n\r\n" + pdf(TEXT)}
    assert site.crawl()["body"] == TEXT


@pytest.mark.slow
def test_a_dry_run_saves_and_replays_the_document(site):
    site.replies = {FIRST: site.page('<embed src="/a.pdf">'), "/a.pdf": docx(paragraph(TEXT))}
    site.project.add(site.portal, detail=None)
    site.project.run("test", "sites", "--save")
    site.portal.clear_log()
    site.project.run("test", "sites", "--replay")
    assert site.portal.log == []
    assert TEXT in next(site.project.sites.rglob("expected.json")).read_text("utf-8")


@BOTH_WAYS
@pytest.mark.parametrize(
    ("content", "path"),
    [
        ('<iframe src="/f/a.pdf"></iframe>', "/f/a.pdf"),
        ('<object data="/f/a" type="application/pdf"></object>', "/f/a"),
        ('<iframe src="/pdfjs/viewer.html?file=..%2Ff%2Fa.pdf"></iframe>', "/f/a.pdf"),
        ('<iframe src="/f/1"></iframe>', "/f/1"),
        ('<div pdfsrc="/f/a.pdf"></div>', "/f/a.pdf"),
        ('<div id="v"></div><script>PDFObject.embed("/f/a.pdf", "#v")</script>', "/f/a.pdf"),
        ('<p>详见附件。</p><p><a href="/f/a.pdf">招标公告.pdf</a></p>', "/f/a.pdf"),
    ],
)
def test_a_document_in_place_of_text_is_the_body(site, detail, content, path):
    site.replies = {FIRST: site.page(content), path: pdf(TEXT)}
    record = site.crawl(detail=detail)
    assert record["body"].endswith(TEXT)
    assert [file["url"] for file in record["attachments"]] == [site.portal.origin + path]
    assert [visit.path for visit in site.portal.log].count(path) == 1


@pytest.mark.parametrize("file", ['<a href="/a.pdf">招标文件.pdf</a>', '<embed src="/a.pdf">'])
def test_a_notice_with_text_of_its_own_costs_no_further_request(site, file):
    site.replies = {FIRST: site.page(PROSE * 6 + file)}
    assert len(site.crawl()["attachments"]) == 1
    assert "/a.pdf" not in [visit.path for visit in site.portal.log]


@pytest.mark.parametrize(
    ("reply", "name", "logged"),
    [(pdf(SCAN), "scan", "1 of 1 pages are scans"), (404, "not_fetched", "status 404")],
    ids=["scan", "gone"],
)
def test_a_document_with_no_text_says_so(site, caplog, reply, name, logged):
    site.replies = {FIRST: site.page('<embed src="/a.pdf">'), "/a.pdf": reply}
    record = site.crawl()
    assert (record["complete"], record["body"], record["fields"]) == (True, "", {"unread_document": name})
    assert logged in caplog.text


@pytest.mark.parametrize("failure", [500, "<p>系统繁忙，请稍后再试</p>"])
def test_a_notice_waits_for_its_document_and_a_recheck_keeps_the_text(site, failure):
    site.replies = {FIRST: site.page('<embed src="/a.pdf">'), "/a.pdf": failure}
    assert not site.crawl(recheck="7d")["complete"]
    site.replies["/a.pdf"] = pdf(TEXT)
    assert site.crawl(recheck="7d")["body"] == TEXT
    site.replies["/a.pdf"] = 404
    assert site.crawl(recheck="7d")["body"] == TEXT


@pytest.mark.parametrize("detail", [None, {"fields": {"attachments": None}}], ids=["inferred", "selected"])
@pytest.mark.parametrize(
    ("content", "after"),
    [
        ('<p>详见<a href="/dl?id=7">附件</a></p>', ""),
        ("""<a href="javascript:;" onclick="window.open('/dl?id=7')">公告.pdf</a>""", ""),
        ("<p>详见附件。</p>", '<div>附件：<a href="/dl?id=7">公告.pdf</a></div>'),
        ("", '<div>附件：<a href="/dl?id=7">公告.pdf</a></div>'),
    ],
    ids=["no ending", "script", "beside a pointer", "beside nothing"],
)
def test_a_document_that_is_linked_in_another_way(site, detail, content, after):
    site.replies = {FIRST: site.page(content, after), "/dl": pdf(TEXT)}
    record = site.crawl(detail=detail)
    assert record["body"].endswith(TEXT)
    assert [file["url"] for file in record["attachments"]] == [site.portal.origin + "/dl?id=7"]


@pytest.mark.parametrize("body", [{"xpath": "//div[@class='content']"}, [{"css": "body"}, {"css": "div.content"}]])
@pytest.mark.parametrize("after", ['<script>showPdf("/a.pdf")</script>', '<div><a href="/a.pdf">公告.pdf</a></div>'])
def test_any_selector_may_find_an_empty_element_beside_the_document(site, body, after):
    site.replies = {FIRST: site.page("", after), "/a.pdf": pdf(TEXT)}
    record = site.crawl(detail={"fields": {"body": body}})
    assert (record["body"], record["complete"]) == (TEXT, True)


def test_a_link_that_turns_out_to_be_a_page_is_no_document(site):
    site.replies = {FIRST: site.page('<p>详见<a href="/view?id=7">招标文件</a>。</p>'), "/view": site.page(PROSE)}
    record = site.crawl()
    assert (record["body"], record["attachments"], record["complete"]) == ("详见招标文件。", [], True)


@BOTH_WAYS
def test_a_frameset_leads_to_the_notice(site, detail):
    frameset = '<frameset><frame src="/top1.html"><frame src="/text/7.html"></frameset>'
    site.replies = {FIRST: frameset, "/text/7.html": site.page(PROSE + TEXT)}
    assert site.crawl(detail=detail)["body"].endswith(TEXT)


@BOTH_WAYS
def test_a_framed_pages_menus_are_left_out(site, detail):
    heading = f"<h1>{site.portal.listed[0].title}</h1>"
    inner = f'<div><a href="/a">办事指南</a></div>{heading}<div>{PROSE}<p>{TEXT}</p></div><div>青ICP备05012345号</div>'
    site.replies = {FIRST: site.page('<iframe src="/text/7.html"></iframe>'), "/text/7.html": inner}
    assert site.crawl(detail=detail)["body"].split("\n") == [PROSE[3:-4], TEXT]


def test_a_recheck_keeps_the_text_of_a_document_whose_link_has_no_ending(site):
    site.replies = {FIRST: site.page('<p>详见<a href="/dl?id=7">附件</a></p>'), "/dl": pdf(TEXT)}
    site.crawl(recheck="7d")
    site.replies["/dl"] = 404
    assert site.crawl(recheck="7d")["body"].endswith(TEXT)


def test_a_file_is_not_taken_for_a_text_that_the_selector_misses(site):
    site.replies = {FIRST: site.page("", f'<div>{PROSE * 3}<a href="/a.pdf">图纸.pdf</a></div>'), "/a.pdf": pdf(TEXT)}
    assert not site.crawl(detail={"fields": {"body": "div.content"}})["complete"]
    assert "`body` finds nothing" in site.problems

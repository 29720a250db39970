"""A notice's page in real Chromium."""

import json

import pytest
from aiohttp import web
from msgspec.structs import replace
from playwright.sync_api import expect

from bloomcrawl.demo.shapes import JsonPost
from bloomcrawl.notice import Attachment
from tests.support.store_samples import key, notice, row
from tests.support.tender_samples import NAME, tender

pytestmark = pytest.mark.slow


def test_a_tender_shows_its_facts_and_its_projects_timeline(serve, open_page, store):
    facts = {"province": "北京", "city": "北京市", "currency": "CNY"}
    store.add_rows([tender(1, kind="correction", day=2, deadline="2099-04-01T10:00:00+08:00")])
    store.add_rows([tender(2, **facts), tender(3, "b", **facts)])
    page = open_page(locale="zh-CN")
    page.goto(f"{serve().url}/notices/{key(3).hex()}")
    expect(page.locator(".figures b:first-child")).to_have_text(["128万元", "2099-04-01 10:00"])
    expect(page.locator(".figures small")).to_contain_text("原定 2099-03-20 09:30")
    expect(page.locator(".tender dd")).to_have_text(["云溪市第一人民医院", "北京市", "YX-2026-0017", NAME])
    expect(page.locator(".revision")).to_have_count(0)

    store.add_rows([tender(4, kind="award", day=9, winners=["甲公司"], award_amount=1_190_000, currency="CNY")])
    page.reload()
    expect(page.locator(".timeline .step b")).to_have_text(["招标采购", "更正", "中标成交"])
    expect(page.locator(".timeline [aria-current]")).to_contain_text("另有 1 条重复公告")
    expect(page.locator(".figures .left")).to_have_text("已截止")
    expect(page.locator(".timeline > li").last).to_contain_text("甲公司 · 119万元")
    page.get_by_role("link", name=f"{NAME}中标公告").click()
    expect(page.locator(".figures")).to_have_text("中标金额119万元")


def test_a_revised_notice_says_so_and_marks_what_changed(serve, open_page, store):
    def version(budget, text, file):
        html = f"<p>第一段不变。</p><p>{text}</p>"
        listed = tender(1, body=text, budget=budget, currency="CNY")
        files = [Attachment(file, f"https://example.org/{file}")]
        return replace(listed, row=replace(listed.row, body_html=html, attachments=files))

    store.add_rows([version(1_280_000, "预算<b>128</b>万元，本项目不接受联合体。", "a.pdf")])
    store.add_version(key(1), version(1_280_000, "预算<b>128</b>万元，本项目接受联合体。", "a.pdf").row)
    store.add_version(key(1), version(1_285_000, "预算<b>128</b>.5万元，本项目接受联合体。", "b.pdf").row)
    page = open_page()
    page.goto(f"{serve().url}/notices/{key(1).hex()}?q=预算")
    expect(page.locator(".revision summary")).to_contain_text("This notice was revised.")
    expect(page.locator(".revision del")).to_have_text(["CNY 1,280,000", "a.pdf", "128"])
    expect(page.locator(".revision ins")).to_have_text(["CNY 1,285,000", "b.pdf", "128.5"])
    expect(page.locator(".body ins")).to_have_text(["128", ".5"])
    page.get_by_role("link", name="Version 2").click()
    expect(page.locator(".revision :is(del, ins)")).to_have_text(["不"])
    expect(page.locator(".body mark")).to_have_text(["预算"])
    page.get_by_role("link", name="Version 1").click()
    expect(page.locator(".body")).to_contain_text("不接受")
    expect(page.locator("main .callout")).to_contain_text("This is an earlier version.")
    assert page.goto(page.url.replace("version=1", "version=4")).status == 404


def test_wide_tables_scroll_on_a_phone_and_keep_readable_columns(serve, open_page, store):
    cells = ["1", "中标候选人", "1,234,567.00", *["符合国家现行工程施工质量验收规范合格标准"] * 5, "注册建造师，" * 40]
    wide = f"<table><tr>{''.join(f'<td><p>{cell}</p></td>' for cell in cells)}</tr></table>"
    prose = f"<p id=x>{'本项目的内容和要求。' * 40}</p>"
    store.add_rows([notice(1, body_html=wide), notice(2, body_html=f"<table><tr><td>{prose}{wide}</td></tr></table>")])
    dashboard, page = serve(), open_page(viewport={"width": 390, "height": 800})
    for n in (1, 2):
        page.goto(f"{dashboard.url}/notices/{key(n).hex()}")
        table = page.locator(".table").last
        boxes = [cell.bounding_box() for cell in table.locator("td p").all()]
        assert all(box["height"] < 30 for box in boxes[:3])  # one line
        assert all(box["width"] >= 7 * 14 for box in boxes[3:])
        assert table.bounding_box()["height"] < 400
        assert table.evaluate("box => { box.scrollLeft = 500; return box.scrollLeft }") == 500
        assert page.locator(".table").first.locator("p").first.bounding_box()["width"] < 390
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_notice_links_to_the_page_that_was_fetched_unless_that_needs_a_secret(
    project, make_portal, serve, open_page, monkeypatch
):
    monkeypatch.setenv("BLOOMCRAWL_SECRET_KEY", "hush-hush")
    project.env["BLOOMCRAWL_SECRET_KEY"] = "hush-hush"
    portals = {name: make_portal(JsonPost(), 1) for name in ("open", "keyed")}
    for name, query in (("open", {"id": "{{ row.id }}"}), ("keyed", {"key": "{{ secret.KEY }}", "id": "{{ row.id }}"})):
        detail = {"url": "/notice/1.html", "query": query}
        project.add(portals[name], name, list={"fields": {"url": None}}, detail=detail)
    assert project.problems() == ""
    keys = {record["site"]: record["key"] for record in project.records()}
    dashboard, page = serve(), open_page()
    page.goto(f"{dashboard.url}/notices/{keys['keyed']}")
    assert "hush" not in page.content()
    expect(page.get_by_role("link", name="The page that was fetched")).to_have_count(0)
    page.goto(f"{dashboard.url}/notices/{keys['open']}")
    page.get_by_role("link", name="The page that was fetched").click()
    expect(page).to_have_url(f"{portals['open'].origin}/notice/1.html?id=N000001")
    expect(page.locator("h1")).to_have_text(portals["open"].listed[0].title)


def test_downloaded_files_are_offered_only_as_downloads_from_their_folder(project, make_portal, serve, open_page):
    portal, folder = make_portal(notices=1), project.folder / "files"
    contents = {
        "/f/1.txt": b"list of goods",
        "/f/2.exe": b"MZ\0\0<script>alert(1)</script>",
    }
    portal.edit(portal.listed[0], files=(("清单.TXT", "/f/1.txt"), ('../"图".exe', "/f/2.exe")))
    portal.intercept = lambda visit: web.Response(body=contents[visit.path]) if visit.path in contents else None
    project.add(portal, "town", download=str(folder))
    assert project.problems() == ""
    (record,) = (each for each in project.records() if each["site"] == "town")
    dashboard, page, path = serve(), open_page(), f"/notices/{record['key']}"
    page.goto(dashboard.url + path)
    for number, (name, content) in enumerate(zip(("清单.txt", "__图_.exe.bin"), contents.values(), strict=True)):
        with page.expect_download() as download:
            page.locator(".files a[download]").nth(number).click()
        assert (download.value.suggested_filename, download.value.path().read_bytes()) == (name, content)
    headers = dashboard.get(f"{path}/files/2").headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert headers["Content-Disposition"].startswith("attachment;")
    assert [dashboard.get(f"{path}/files/{number}").status for number in ("0", "3", "..%2Findex.jsonl")] == [404] * 3

    index = folder / "index.jsonl"
    line = next(each for each in map(json.loads, index.read_text("utf-8").splitlines()) if each["name"] == "清单.TXT")
    (private := project.folder / "private.txt").write_text("private")
    (folder / line["path"]).unlink()
    (folder / line["path"]).symlink_to(private)
    for written in ("../private.txt", str(private), line["path"], "ab/" + "a" * 64, None):
        text = json.dumps(line | {"path": written}, separators=(",", ":"))
        index.write_text(f"{text[:-5]}\n{text}\n")
        assert dashboard.get(f"{path}/files/1").status == 404
    page.reload()
    expect(page.locator(".files a").first).to_have_attribute("href", f"{portal.origin}/f/1.txt")


def test_scraped_text_stays_text_in_facts_changes_and_the_timeline(serve, open_page, store):
    markup = '"><img src=x onerror="window.ran=1"><script>window.ran=1</script>'
    facts = {"buyer": markup, "province": markup, "winners": [markup], "currency": markup, "title": NAME + markup}
    store.add_rows([tender(1, markup, **facts), tender(2, markup, "correction", 2, **facts)])
    changed = {"title": markup, "body": markup, "fields": {markup: markup}, "attachments": [Attachment(markup, markup)]}
    store.add_version(key(1), row(1, tender=tender(1, agency=markup, **facts).row.tender, **changed))
    dashboard, page = serve(), open_page(bypass_csp=True)
    for path in (f"/notices/{key(1).hex()}?q=img", f"/notices?related=1&buyer={markup}", f"/notices?place=州{markup}"):
        page.goto(dashboard.url + path)
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("main :is(img, script:not([src='/static/copy.js']))").count() == 0
        assert page.evaluate("window.ran") is None

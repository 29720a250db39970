"""The dashboard in real Chromium."""

import re

import pytest
from aiohttp import web
from playwright.sync_api import expect

from bloomcrawl.crawl.state.progress import site_states
from bloomcrawl.notice import Attachment
from tests.support.store_samples import key, notice, row


def test_signing_in_pausing_searching_reading_and_exporting(city, serve, open_page, store):
    dashboard, page, complaints = serve("--token", "open sesame"), open_page(), []
    page.goto(dashboard.url)
    for token in ("wrong", "open sesame"):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("main")).to_contain_text("not the token" if token == "wrong" else "No site needs")
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))

    page.get_by_role("link", name="city").click()
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("h1")).to_contain_text("paused")
    assert site_states(store)["city"].paused
    page.get_by_role("button", name="Resume").click()
    posting = city.publish()[0]
    page.get_by_role("button", name="Retry now").click()
    expect(page.get_by_role("link", name=posting.title)).to_be_visible()  # with no reload

    page.get_by_role("link", name="中文").click()
    page.get_by_role("link", name="公告", exact=True).click()
    page.get_by_label("搜索标题和正文").fill(f"{posting.number:05} 预算")
    page.keyboard.press("Enter")
    expect(page.locator(".results .title")).to_have_text([posting.title])
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert posting.title in download.value.path().read_text("utf-8")
    page.get_by_role("link", name=posting.title).click()
    expect(page.locator(".body td").nth(5)).to_have_text(posting.table[1][1])
    assert complaints == []


@pytest.mark.parametrize("bypass_csp", [False, True], ids=["as served", "without the CSP"])
def test_scraped_html_runs_nothing_and_loads_nothing(city, make_portal, serve, open_page, store, bypass_csp):
    recorder = make_portal()
    out, script = recorder.origin, "window.ran=1"
    markup = (
        f'</title></textarea></pre></div>"><script>{script}</script><img src="{out}/a" onerror="{script}">'
        f'<svg onload="{script}"></svg><iframe src="{out}/b"></iframe><link rel="stylesheet" href="{out}/c">'
        f'<style>@import "{out}/d";</style><a href="javascript:{script}" title="<img src={out}/e>">here</a>'
        f'<p style="background:url({out}/f)">kept</p><meta http-equiv="refresh" content="0;{out}/g">'
    )
    values = {"title": markup, "body": markup, "body_html": markup, "url": f"javascript:{script}", "published": markup}
    values |= {"attachments": [Attachment(markup, f"javascript:{script}")], "fields": {markup: markup}}
    store.add_rows([notice(1, "city", **values)])
    store.add_version(key(1), row(1, **values | {"body": markup * 2}))
    city.intercept = lambda visit: web.Response(text=markup, content_type="text/html") if visit.page else None
    dashboard, page = serve(), open_page(bypass_csp=bypass_csp)
    dashboard.post("/sites/city/retry")
    dashboard.wait_for("/sites/city", "Kept replies")
    for path in ("/sites/city", "/sites/city/reply?list=", "/notices?q=<script>", f"/notices/{key(1).hex()}?q=img"):
        page.goto(dashboard.url + path)
        expect(page.locator("main")).to_contain_text(f"<script>{script}</script>")
        assert page.evaluate("window.ran") is None
        active = "script:not([src='/static/copy.js']), img, iframe, link, style, meta, [style], [href^=java]"
        assert page.locator(f"main :is({active})").count() == 0
    expect(page.locator(".reading .body p")).to_have_text("kept")
    expect(page.locator(".reading .picture a")).to_have_attribute("href", f"{out}/a")
    assert recorder.log == []


def test_a_page_of_another_origin_cannot_act(make_portal, serve, open_page, store):
    dashboard, other, page = serve(), make_portal(), open_page()
    form = f'<form method="post" action="{dashboard.url}/sites/city/pause"><button>go</button></form>'
    other.intercept = lambda _: web.Response(text=form, content_type="text/html")
    page.goto(other.origin)
    page.click("button")
    expect(page.locator("h1")).to_contain_text("did not come from")
    assert not site_states(store)["city"].paused


def test_every_page_fits_a_phone_in_both_languages_and_schemes(serve, open_page, store):
    wide = f"<table><tr>{'<td>0123456789</td>' * 20}</tr></table>"
    store.add_rows([notice(1, "city", title="x" * 300, body="y" * 300, body_html=wide)])
    dashboard = serve()
    for locale, scheme, tab in (("en-GB", "light", "Sites"), ("zh-CN", "dark", "站点")):
        page = open_page(viewport={"width": 360, "height": 700}, locale=locale, color_scheme=scheme)
        for path in ("/", "/sites/city", "/notices", f"/notices/{key(1).hex()}", "/nowhere"):
            page.goto(dashboard.url + path)
            expect(page.locator(".top nav a").first).to_have_text(tab)
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
        assert (red < 128) == (scheme == "dark")

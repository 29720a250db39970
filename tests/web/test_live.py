"""Pages that renew themselves, in Chromium with its clock put forward."""

import signal
from datetime import UTC, datetime

import pytest
from aiohttp import web
from playwright.sync_api import expect

from bloomcrawl.crawl.state.progress import SITES, SiteState, change_sites
from bloomcrawl.reasons import Code, Reason
from tests.support.crawl_fixtures import wait_until

CAPTCHA = Reason(Code.CAPTCHA)


@pytest.fixture
def watch(open_page):
    def start(url, **options):
        page = open_page(**options)
        page.clock.install()
        page.goto(url)
        return page

    return start


def renew_until(page, text):
    def is_shown():
        page.clock.fast_forward(10_000)
        page.wait_for_timeout(300)
        return text in page.locator("main").text_content()

    wait_until(is_shown, text)


def add_sites(store, count):
    names = [f"site-{n:03}" for n in range(count)]
    SITES.update(store, [(name, "") for name in names], lambda *_: SiteState(ended=datetime.now(UTC)))
    return names


def test_a_page_renews_around_typed_and_selected_text(serve, store, watch):
    names = add_sites(store, 7)
    page = watch(serve().url)
    box = page.get_by_label("Find a site")
    box.fill("杭州")
    change_sites(store, names[:5], blocked=CAPTCHA)
    renew_until(page, "5 sites need attention")
    expect(box).to_be_focused()
    page.keyboard.type(" 政府")
    expect(box).to_have_value("杭州 政府")

    page.get_by_role("link", name=names[6]).select_text()
    change_sites(store, names[:5], blocked=None)
    renew_until(page, "No site needs attention")
    assert page.evaluate("getSelection().toString()") == names[6]
    assert page.locator(".site a").all_text_contents() == ["city", *names]


def test_a_hung_service_is_told_until_it_answers(serve, store, watch):
    add_sites(store, 50)
    dashboard = serve()
    page = watch(dashboard.url, locale="zh-CN")
    page.get_by_role("link", name="site-049").scroll_into_view_if_needed()
    banner = page.locator("#stale")
    expect(banner).to_be_hidden()
    dashboard.process.send_signal(signal.SIGSTOP)
    page.clock.run_for(15_000)
    expect(banner).to_be_in_viewport()
    assert banner.text_content().startswith("服务没有响应。 本页内容更新于 20")
    dashboard.process.send_signal(signal.SIGCONT)
    expect(banner).to_be_hidden()


@pytest.mark.parametrize("width", [1280, 390])
def test_a_long_list_keeps_its_place_and_focus(serve, store, watch, width):
    names = add_sites(store, 200)
    change_sites(store, names[:40], blocked=CAPTCHA)
    page = watch(serve().url, viewport={"width": width, "height": 800})
    link = page.get_by_role("link", name=names[150])
    link.focus()
    page.wait_for_timeout(300)  # rows get their height as they come into sight
    top = link.bounding_box()["y"]
    change_sites(store, names[:10], blocked=None)
    change_sites(store, names[-3:], blocked=CAPTCHA)
    renew_until(page, "33 sites need attention")
    assert link.bounding_box()["y"] == pytest.approx(top, abs=1)
    expect(link).to_be_focused()
    change_sites(store, [names[150]], blocked=CAPTCHA)
    renew_until(page, "34 sites need attention")
    expect(link).to_be_focused()
    expect(link).not_to_be_in_viewport()  # it has moved up, and the page has not followed


def test_a_kept_reply_keeps_its_place_and_focus(project, city, serve, store, watch):
    text = "".join(f"<p>第 {n} 行</p>\n" for n in range(300))
    city.intercept = lambda visit: web.Response(text=text, content_type="text/html") if visit.page else None
    project.crawl()
    page = watch(f"{serve().url}/sites/city")
    reply = page.locator("pre.reply")
    reply.focus()
    reply.evaluate("box => box.scrollTop = 900")
    change_sites(store, ["city"], paused=True)
    renew_until(page, "Resume")
    assert reply.evaluate("box => box.scrollTop") == 900
    expect(reply).to_be_focused()
    page.locator("summary").click()
    change_sites(store, ["city"], paused=False)
    renew_until(page, "Retry now")
    expect(reply).to_be_hidden()

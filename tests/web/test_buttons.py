"""Retry, Pause and Resume in Chromium: each is done, or the page says why not."""

import re
from datetime import datetime, timedelta

import pytest
from aiohttp import web
from playwright.sync_api import expect

from bloomcrawl.crawl.state.progress import change_sites, site_states


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


@pytest.mark.parametrize(("width", "locale", "pause"), [(1280, "en", "Pause"), (390, "zh-CN", "暂停")])
def test_a_second_tap_on_pause_does_not_resume(serve, store, open_page, width, locale, pause):
    page = open_page(viewport={"width": width, "height": 800}, locale=locale)
    page.goto(f"{serve().url}/sites/city")
    button = page.get_by_role("button", name=pause)
    box = button.bounding_box()
    press(page, pause)
    assert button.bounding_box() == box
    expect(button).to_be_disabled()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.reload()
    assert site_states(store)["city"].paused


def test_a_retry_during_a_backoff_says_when_it_ends(project, city, serve, open_page):
    city.intercept = lambda _: web.Response(status=429, headers={"Retry-After": "3600"})
    project.crawl()
    page = open_page()
    page.goto(f"{serve().url}/sites/city")
    press(page, "Retry now")
    for told in (page.get_by_role("status").text_content(), project.run("retry", "city").stderr):
        end = datetime.fromisoformat(re.search(r"gets no request before (\S+ \S+)", told)[1])
        assert timedelta(minutes=55) < end - datetime.now() <= timedelta(hours=1)
        assert not re.search("is starting|starts a round", told)


def test_a_retry_of_a_paused_site_says_that_it_waits(project, serve, store, open_page):
    page = open_page(locale="zh-CN")
    page.goto(f"{serve().url}/sites/city")
    change_sites(store, ["city"], paused=True)
    press(page, "立即重试")
    expect(page.get_by_role("status")).to_have_text("暂时还不能重试： 站点已暂停，恢复后才会抓取")
    assert "is tried when you resume it" in project.run("retry", "city").stderr


def test_a_pause_after_the_sign_in_has_lapsed_says_that_it_was_not_done(serve, store, open_page):
    page = open_page()
    page.goto(f"{serve('--token', 'sesame').url}/sites/city?token=sesame")
    page.context.clear_cookies()
    press(page, "Pause")
    expect(page.get_by_role("alert")).to_contain_text("nothing was changed")
    page.get_by_label("Token").fill("sesame")
    press(page, "Sign in")
    expect(page.locator("h1")).to_have_text("city healthy")
    press(page, "Pause")
    assert site_states(store)["city"].paused


def test_a_pause_while_redis_is_down_says_that_it_was_not_done(project, serve, store, open_page, own_redis):
    project.redis = own_redis.url
    dashboard, page = serve(), open_page()
    page.goto(f"{dashboard.url}/sites/city")
    own_redis.kill()
    press(page, "Pause")
    expect(page.locator("h1")).to_contain_text("The site was not paused")
    assert not site_states(store)["city"].paused
    page.get_by_role("link", name="Back to the site").click()
    expect(page.locator("#outage")).to_contain_text("The queue does not answer")
    own_redis.start()
    dashboard.wait_for("/", "sharing Redis")
    press(page, "Pause")
    expect(page.locator("h1")).to_have_text("city paused")

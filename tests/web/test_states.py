"""What Chromium shows of a site in each state."""

import re

from aiohttp import web
from playwright.sync_api import expect

from bloomcrawl.demo.shapes import JsonPost, html_page
from tests.support.programs import free_port

# Keys of the site file, addresses and what sites wrote are not ours to translate.
OWN_TEXT = """main => {
  main.querySelectorAll("code, pre, a[rel], .fix ol").forEach(node => node.remove());
  return [main.textContent, ...[...main.querySelectorAll("[title]")].map(node => node.title)].join(" ");
}"""


def lists_answer(portal, answer):
    portal.intercept = lambda visit: answer() if visit.page else None


def test_every_cause_is_in_chinese(project, make_portal, serve, open_page):
    answers = {
        "验证码页面": lambda: html_page("安全验证", "<p>请输入验证码</p><input name=captcha>"),
        "登录页": lambda: html_page("用户登录", "<form><input name=user><input type=password></form>"),
        "防火墙拦截页": lambda: html_page("网站防火墙", "<p>您的请求带有不合法参数，已被网站管理员设置拦截！</p>"),
        "状态 500": lambda: web.Response(status=500),
    }
    for number, answer in enumerate(answers.values()):
        project.add(portal := make_portal(notices=1), f"站{number}")
        lists_answer(portal, answer)
    short = make_portal(JsonPost(), 25)
    short.intercept = lambda v: short.shape.list_page(short, v, 1) if v.page and v.page > 1 else None
    project.add(short, "站4")
    closed = {"url": f"http://127.0.0.1:{free_port()}/?{{{{ 地区.码 }}}}", "first": None}
    project.add(make_portal(), "站5", list=closed, each={"地区": [{"名": "杭州", "码": 3301}]})
    project.add(make_portal(), "站6", proxy=f"http://me:hunter2@127.0.0.1:{free_port()}")
    causes = [*answers, "只读到 25 条中的 10 条", "地区=杭州/3301 第 1 页：127.0.0.1", "没有可用的代理"]
    project.crawl()
    dashboard, page = serve(), open_page(locale="zh-CN")
    for path, cause in [("/", "7 个站点需要处理"), *((f"/sites/站{n}", cause) for n, cause in enumerate(causes))]:
        page.goto(dashboard.url + path)
        assert "hunter2" not in page.content()
        text = page.locator("main").evaluate(OWN_TEXT)
        assert cause in text
        assert re.findall(r"~\w+|\b[a-z]{3,}\b", re.sub(r"`\w+`|city", "", text), re.ASCII) == [], path
    expect(page.locator("h1")).to_have_text("站6 环境故障")
    assert "~" not in project.run("status", "站5").stdout


def test_a_broken_edit_needs_attention(project, make_portal, serve, open_page):
    file = project.add(make_portal(notices=1), "town")
    dashboard, page = serve(), open_page()
    dashboard.wait_for("/sites/town", "town healthy")
    file.write_text(file.read_text().replace("rows:", "rowz:"))
    dashboard.wait_for("/", "not in force")
    page.goto(dashboard.url)
    expect(page.locator("h1")).to_have_text("One site needs attention")
    expect(page.locator(".site a")).to_have_text(["town", "city"])
    file.write_text(file.read_text().replace("rowz:", "rows:"))
    dashboard.wait_for("/", "No site needs attention")


def test_a_full_kept_reply_stays_when_the_language_changes(project, city, serve, open_page):
    lists_answer(city, lambda: html_page("公告", "<p>新版</p>" * 5000))
    project.crawl()
    page = open_page()
    page.goto(f"{serve().url}/sites/city")
    page.get_by_role("link", name="Show all").click()
    for language, tab in (("中文", "站点"), ("English", "Sites")):
        page.get_by_role("link", name=language).click()
        expect(page.locator(".top nav a").first).to_have_text(tab)
        expect(page.locator("pre")).to_contain_text("<p>新版</p>")


def test_a_site_that_is_down_does_not_show_the_reply_of_an_earlier_fault(project, city, serve, open_page):
    lists_answer(city, lambda: html_page("公告", "<p>新版</p>"))
    project.crawl()
    lists_answer(city, lambda: web.Response(body=b"not gzip", headers={"Content-Encoding": "gzip"}))
    project.crawl()
    page = open_page()
    page.goto(f"{serve().url}/sites/city")
    expect(page.locator("h1")).to_have_text("city down")
    assert "新版" not in page.content()


def test_a_site_is_found_by_several_words(project, make_portal, serve, open_page):
    for name in ("杭州市 政府采购网", "杭州市 公共资源"):
        project.add(make_portal(notices=1), name)
    project.crawl()
    dashboard, page = serve(), open_page()
    for words, found in (("杭州 政府", "杭州市 政府采购网"), ("政府　杭州市", "杭州市 政府采购网"), ("ＣＩＴ", "city")):
        page.goto(dashboard.url)
        page.get_by_label("Find a site").fill(words)
        page.keyboard.press("Enter")
        expect(page.locator(".site a")).to_have_text([found])


def test_the_next_round_is_shown_while_one_is_due(project, city, serve, open_page):
    project.add(city, every="150m")
    dashboard, page = serve(), open_page(locale="zh-CN")
    dashboard.wait_for("/sites/city", "next round: in 2 h")
    page.goto(dashboard.url)
    cell = page.locator("[data-label=下一轮]")
    expect(cell).to_have_text("2 小时后")
    assert "in 2 h" in project.run("status").stdout
    dashboard.post("/sites/city/pause")
    page.reload()
    expect(cell).to_have_text("–")

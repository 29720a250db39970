"""The search in real Chromium."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from bloomcrawl.alerts.rules_file import load_alert_config
from bloomcrawl.notice import Attachment
from bloomcrawl.search.index import Index
from bloomcrawl.search.selecting import scan
from tests.support.crawl_fixtures import wait_until
from tests.support.store_samples import key, notice
from tests.support.tender_samples import NAME, tender

pytestmark = pytest.mark.slow

ZHEJIANG = {"province": "浙江", "city": "杭州市", "currency": "CNY"}


def exported(page, format="JSON Lines"):
    with page.expect_download() as download:
        page.get_by_role("link", name=format).click()
    return download.value.path().read_text("utf-8")


def test_the_filters_find_a_tender_and_keep_their_values(serve, open_page, store):
    deadline = (datetime.now(UTC) + timedelta(days=5, hours=3)).isoformat()
    store.add_rows([tender(n, f"site-{n}", deadline=deadline, **ZHEJIANG) for n in (1, 2)])
    store.add_rows(
        [
            tender(
                3,
                "site-1",
                "award",
                buyer="松川区医院",
                project_number="SC-1",
                winners=["甲", "乙"],
                award_amount=990_000,
                **ZHEJIANG,
            )
        ]
    )
    page, complaints = open_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(f"{serve().url}/notices?lang=zh")
    typed = {"地区": "浙江", "最低预算": "100万", "包含任一词": "医院，卫生院", "且包含任一词": "信息化 软件"}
    for label, value in typed.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_label("招标采购").check()
    page.get_by_label("仍可投标").check()
    page.keyboard.press("Enter")
    expect(page.locator(".results .title")).to_have_text([f"{NAME}招标公告"])
    expect(page.locator(".results .tender")).to_have_text("招标采购 浙江 杭州市 采购人 云溪市第一人民医院")
    expect(page.locator(".amount")).to_have_text("128万元 预算")
    expect(page.locator(".deadline b")).to_have_text("剩 5 天")
    expect(page.locator(".count")).to_have_text("找到 1 条")
    page.get_by_text("另有 1 条重复公告").click()
    expect(page.locator(".copies").get_by_role("link")).to_have_text("site-2")
    assert exported(page, "CSV").count("https://example.org/") == 2

    page.get_by_role("link", name="English").click()
    expect(page.get_by_label("And any of")).to_have_value("信息化 软件")
    expect(page.get_by_label("Still open")).to_be_checked()
    expect(page.get_by_label("Call for bids")).to_be_checked()
    for name in ("Still open", "Kind Call for bids", "Lowest budget 100万"):
        page.get_by_role("link", name=name).click()
    expect(page.locator(".count")).to_have_text("Found: 2")
    expect(page.locator(".winner")).to_have_text("Winner 甲, 乙")
    expect(page.locator(".amount").first).to_have_text("CNY 990,000 Award amount")
    assert complaints == []


def test_results_are_in_the_order_of_their_times_and_page_both_ways_on_a_phone(serve, open_page, store):
    minutes = [n * 7 % 45 for n in range(45)]  # stored in another order
    store.add_rows([notice(n, title=f"盾构 {n}", published=f"2026-03-01T09:{n:02}:00") for n in minutes])
    page = open_page(viewport={"width": 390, "height": 800})
    page.goto(f"{serve().url}/notices?q=盾构")
    expect(page.get_by_label("Place")).to_be_hidden()
    page.get_by_text("Filters").click()
    page.get_by_label("From", exact=True).fill("2026-03-01")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for step, newest in (("Apply", 44), ("Older", 24), ("Older", 4), ("Newer", 24), ("Newer", 44)):
        page.get_by_text(step, exact=True).click()
        expect(page.locator(".results .title")).to_have_text([f"盾构 {n}" for n in range(newest, -1, -1)][:20])
        expect(page.locator(".count")).to_have_text("Found: 45")
    expect(page.locator(".pager a")).to_have_text(["Older"])


def test_a_code_is_marked_and_excerpted_wherever_and_however_it_is_written(serve, open_page, store):
    filler = "本项目的内容和要求详见采购文件。" * 20
    store.add_rows(
        [
            notice(
                1, body=f"{filler}编号ＺＢ－２０２６－７７。", body_html=f"<p>{filler}编号ＺＢ－２０２６－７７。</p>"
            ),
            notice(2, body=f"{filler}编号ZB-2026-77。", body_html=f"<p>{filler}编号<b>ZB-</b>20<u>26</u>-77。</p>"),
            notice(3, body=filler, fields={"code": ["A-1", "ZB-2026-77"]}),
            notice(
                4, body=filler, attachments=[Attachment("清单.pdf", "https://example.org/f", f"{filler}ZB-2026-77")]
            ),
        ]
    )
    page = open_page()
    page.goto(f"{serve().url}/notices?q=zb-2026-77")
    expect(page.locator(".excerpt mark")).to_have_text(["ZB-2026-77"] * 3 + ["ＺＢ－２０２６－７７"])
    expect(page.locator(".excerpt b")).to_have_text(["清单.pdf", "code"])
    for n, place, marks in (
        (1, ".body", ["ＺＢ－２０２６－７７"]),
        (2, ".body", ["ZB-", "20", "26", "-77"]),
        (3, ".record", ["ZB-2026-77"]),
        (4, ".files", ["ZB-2026-77"]),
    ):
        page.get_by_role("link", name=f"公告 {n}").click()
        expect(page.locator(f"{place} mark")).to_have_text(marks)
        page.go_back()


def test_text_between_a_url_and_a_mail_address_is_read_whole(serve, open_page, store):
    text = "（http://ggzy.example.cn）下载文件，截止9:30，保证金5万元，发送至zbb@example.cn"
    store.add_rows([notice(1, body=text, body_html=f"<p>{text}</p>", fields={"how": text}), notice(2, body=text)])
    page = open_page()
    page.goto(f"{serve().url}/notices?q=保证金")
    expect(page.locator(".excerpt")).to_have_text([f"…{text[text.index('保证金') - 24 :]}"] * 2)
    page.get_by_label("Search titles and bodies").fill("ggzy")
    page.keyboard.press("Enter")
    expect(page.locator(".excerpt")).to_have_text([text] * 2)
    for n in (2, 1):
        page.goto(page.url.partition("/notices")[0] + f"/notices/{key(n).hex()}")
        expect(page.locator(".body")).to_have_text(text)
    expect(page.locator(".record dd").last).to_have_text(text)


def test_a_wrong_search_is_explained_in_chinese_and_keeps_what_was_typed(serve, open_page):
    dashboard, page = serve(), open_page(locale="zh-CN")
    page.goto(f"{dashboard.url}/notices?q=医院&kind=award")
    page.get_by_label("开始日期").fill("2026-03-02")
    page.get_by_label("结束日期").fill("2026-03-01")
    page.get_by_role("button", name="筛选").click()
    expect(page.locator(".found")).to_have_text("开始日期 2026-03-02 晚于结束日期 2026-03-01。")
    expect(page.get_by_label("结束日期")).to_have_value("2026-03-01")
    expect(page.get_by_label("中标成交")).to_be_checked()
    for path, words in (
        ("/notices?since=昨", "昨 不是有效的日期"),
        ("/notices?site=citty", "没有名为 citty 的站点。"),
        ("/notices.csv?site=citty", "没有名为 citty 的站点。"),
    ):
        assert page.goto(dashboard.url + path).status == 400
        expect(page.locator("main")).to_contain_text(words)


def test_a_site_whose_urls_another_listed_first_is_in_the_filter(project, city, serve, open_page):
    project.add(city, "mirror")
    project.crawl()
    assert {record["site"] for record in project.records()} == {"city"}
    page = open_page()
    page.goto(f"{serve().url}/notices")
    page.get_by_role("combobox").select_option("mirror")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".results")).to_contain_text("mirror has no notices of its own")
    expect(page.get_by_role("combobox")).to_have_value("mirror")


def test_an_export_is_whole_just_after_the_index_is_damaged(project, serve, open_page, store):
    store.add_rows([notice(n, body="盾构机") for n in range(30)])
    index = Index(Path(f"{project.store}.search"), store)
    wait_until(lambda: index.feed() == 0)
    page = open_page()
    page.goto(f"{serve().url}/notices?q=盾构")
    with index.path.open("r+b") as file:
        file.write(b"damaged" * 1000)
    assert sorted(json.loads(line)["key"] for line in exported(page).splitlines()) == sorted(
        key(n).hex() for n in range(30)
    )


def test_a_copied_search_loads_as_a_rule_that_selects_the_same_notices(serve, open_page, store, tmp_path):
    words = ["no", "007", "1e3", "#1", "a:", "[x]", "{{y}}", "*z", "\"q'", "<b>&amp;", "~", "2026-03-01", "a\\b", "𠮷"]
    store.add_rows([notice(n, "001", body=f"见 {word} 条 null") for n, word in enumerate(words)])
    store.add_rows(
        [notice(50, "001", body=" ".join(words)), tender(51, **ZHEJIANG), tender(52, kind="correction", day=2)]
    )
    dashboard, page = serve(), open_page(permissions=["clipboard-read"])
    for parameters, numbers in (
        ([("q", " ".join(words))], [50]),
        ([("q", "007"), ("site", "001")], [1, 50]),
        ([("any", "，".join(words[:8])), ("any", "null"), ("exclude", "no, #1")], [1, 2, 4, 5, 6, 7]),
        ([("phrase", "见 ~")], [10]),
        ([("place", "杭州"), ("min_budget", "1.5万"), ("since", "2026-03-01"), ("open", 1), ("related", 1)], [51, 52]),
    ):
        page.goto(f"{dashboard.url}/notices?{urlencode(parameters)}")
        page.get_by_text("As an alert rule").click()
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
        (file := tmp_path / "_alerts.yaml").write_text(f"receivers: {{team: 'json://127.0.0.1'}}\n{copied}", "utf-8")
        (rule,) = load_alert_config(str(file), ["001"]).rules
        assert "health: false" in copied
        shown = page.locator(".results a[href^='/notices/']").evaluate_all("all => all.map(a => a.pathname.slice(9))")
        assert {entry.notice.key for entry in scan(store, rule.query)} == set(shown) == {key(n).hex() for n in numbers}

"""A page that is read without its site's menus gives exactly the notice that the whole page gives."""

import random
from datetime import UTC, datetime

import pytest

from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.pipeline.draft import NoticeDraft, starting_with
from bloomcrawl.crawl.pipeline.learning import Learner
from bloomcrawl.crawl.readers import menus
from bloomcrawl.crawl.readers.messages import finish_for_store
from bloomcrawl.extract.menus import MARK, Menu, without_menus
from bloomcrawl.notice import Row
from bloomcrawl.sites import parse_site
from bloomcrawl.wire import Reply

NOW = datetime(2026, 6, 1, tzinfo=UTC)
LIST = "list: {url: 'http://portal.test/', rows: li, fields: {url: a}}\n"
SELECTED = "detail: {fields: {body: div.content}}"
TEXT = "<p>第{n}号项目的采购内容为办公家具及其安装，供应商应当在截止时间前递交响应文件，逾期不予受理。</p>"
LONG, EXCERPT = 30, 7  # paragraphs


def links(name, count=12):
    return "".join(f'<li><a href="/{name}/{n}/">政务公开栏目{n}</a></li>\n' for n in range(count))


NAV, FOOTER = f'<div class="nav"><ul>{links("nav")}</ul></div>', f'<div class="foot"><ul>{links("foot")}</ul></div>'


def title(n):
    return f"第{n}中学办公家具采购项目竞争性磋商公告"


def page(n, paragraphs=LONG, *, head='<meta charset="utf-8">', nav=NAV, inside="", beside="", footer=FOOTER):
    body = TEXT.format(n=n) * paragraphs + inside
    return (
        f"<html><head>{head}</head><body>{nav}<div class='side'><ul>{links(f'news{n}')}</ul></div>"
        f"<div class='main'><h1>{title(n)}</h1><div class='content'>{body}</div>{beside}</div>{footer}</body></html>"
    )


async def no_request(scope, build):
    raise AssertionError("nothing else is to be fetched")


async def read_both_ways(pages, detail=SELECTED, encoding="utf-8"):
    """Asserts that the ways agree. Returns the outcomes, and the markup that gave each."""
    site, learner, outcomes, used = parse_site(LIST + detail, "portal"), Learner(), [], []
    site_menus = menus.SiteMenus(site)

    async def outcome(reading):
        try:
            return await reading
        except PageError as error:
            return error.cause

    for n, html in enumerate(pages):

        def read(markup, n=n):
            used[n:] = [markup.decode(encoding)]
            reply = Reply(f"http://portal.test/n/{n}.html", 200, {}, markup)
            row = Row(url=reply.url, title=title(n), published="2026-05-04")
            get_page = starting_with(Page(reply, site.source(reply)), no_request)
            return finish_for_store(NoticeDraft(site, "", row, NOW, get_page, learner=Learner(learner.profile)))

        if n < 3:  # as in the worker, which learns the template
            reply = Reply(f"http://portal.test/n/{n}.html", 200, {}, html.encode(encoding))
            get_page = starting_with(Page(reply, site.source(reply)), no_request)
            await finish_for_store(NoticeDraft(site, "", Row(title=title(n)), NOW, get_page, learner=learner))
        outcomes.append(await outcome(read(html.encode(encoding))))
        assert await outcome(site_menus.read(html.encode(encoding), read)) == outcomes[-1]
    return outcomes, used


def body_of(notice):
    return notice.prepared.content.body.decode()


@pytest.mark.parametrize("detail", [SELECTED, ""], ids=["selected", "inferred"])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("gbk", "\r\n")])
async def test_repeated_menus_are_left_out_and_changing_ones_are_not(detail, encoding, line_end):
    pages = [page(n, head=f'<meta charset="{encoding}">').replace("\n", line_end) for n in range(10)]
    _, used = await read_both_ways(pages, detail, encoding)
    assert "/nav/" not in used[-1] and "/foot/" not in used[-1]
    assert "/news9/" in used[-1]


async def test_a_changed_menu_is_learnt_again(monkeypatch):
    monkeypatch.setattr(menus, "LONGEST_PAUSE", 4)
    pages = [page(n, nav=NAV if n < 4 else NAV.replace("政务", "交易")) for n in range(10)]
    _, used = await read_both_ways(pages)
    assert ["/nav/" in markup for markup in (used[3], used[4], used[9])] == [False, True, False]


@pytest.mark.parametrize("first", [0, 5], ids=["from the start", "later"])
async def test_a_menu_inside_the_body_stays_in_it(first):
    pages = [page(n, inside=FOOTER, footer="") if n >= first else page(n) for n in range(7)]
    outcomes, _ = await read_both_ways(pages)
    assert "政务公开栏目11" in body_of(outcomes[-1])


@pytest.mark.parametrize("field", ["div.foot li:last-child", "{any: [b.section, div.foot li:last-child]}"])
async def test_a_field_may_take_its_value_from_a_menu(field):
    pages = [page(n, beside="<b class='section'>工程</b>" * (n < 5)) for n in range(7)]
    outcomes, _ = await read_both_ways(pages, f"detail: {{fields: {{body: div.content, section: {field}}}}}")
    assert "政务公开栏目11" in outcomes[-1].prepared.content.fields.decode()


async def test_a_title_may_fall_back_into_a_menu():
    pages = [page(n, beside=f"<b class='name'>{title(n)}</b>" * (n < 5)) for n in range(7)]
    field = "{any: [b.name, div.foot li:last-child]}"
    outcomes, _ = await read_both_ways(pages, f"detail: {{fields: {{body: div.content, title: {field}}}}}")
    assert outcomes[-1].prepared.head.title == "政务公开栏目11"


def test_of_two_menus_that_overlap_on_a_page_only_the_first_is_left_out():
    known = [Menu(b"cde", b"2", False), Menu(b"bc", b"1", False), Menu(b"g", b"3", True)]
    assert without_menus(b"abcdefgh", known) == b"a1def3h"


async def test_a_pane_that_a_menu_opens_is_kept():
    nav = NAV.replace("<ul>", '<ul><li><a href="#lots">标段</a></li>')
    head, pane = '<meta charset="utf-8"><style>#lots {display: none}</style>', "<div id='lots'>第二标段：课桌椅</div>"
    outcomes, _ = await read_both_ways([page(n, head=head, nav=nav, inside=pane * (n > 4)) for n in range(7)])
    assert "课桌椅" in body_of(outcomes[-1])


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
async def test_a_menu_that_asks_for_a_login_still_marks_an_excerpt(encoding):
    keys = {"head": f'<meta charset="{encoding}">', "footer": FOOTER.replace("<ul>", "<p>请登录后查看全文</p><ul>")}
    outcomes, _ = await read_both_ways(
        [page(n, LONG if n < 6 else EXCERPT, **keys) for n in range(7)], SELECTED, encoding
    )
    assert "log" in str(outcomes[-1])


async def test_a_date_is_read_by_the_other_dates_in_a_menu():
    footer = FOOTER.replace("<ul>", "<p>04/28/2026</p><ul>")
    pages = [page(n, beside=f"<i>{'2026-05-04' if n < 5 else '05/04/2026'}</i>", footer=footer) for n in range(7)]
    outcomes, _ = await read_both_ways(pages, "detail: {fields: {body: div.content, published: i}}")
    assert outcomes[-1].prepared.head.published == "2026-05-04"


@pytest.mark.parametrize(
    ("detail", "last"),
    [
        ("detail: {fields: {body: div.content, attachments: div.content a}}", page(9, 0, inside="本项目已终止。")),
        ("", page(9, beside="<div class='files'><a href='/f/6.pdf'>附件.pdf</a></div>")),
    ],
    ids=["block page", "files"],
)
async def test_inference_sees_the_whole_page(detail, last):
    _, used = await read_both_ways([*map(page, range(9)), last], detail)
    assert ["/nav/" in markup for markup in used[-2:]] == [False, True]


async def test_a_menu_between_title_and_body_still_counts_as_text_around_the_body():
    _, used = await read_both_ways([page(n, beside=FOOTER, footer="") for n in range(9)], "")
    assert "/foot/" in used[-1] and "/nav/" not in used[-1]


@pytest.mark.parametrize("detail", [SELECTED, ""], ids=["selected", "inferred"])
async def test_a_page_may_itself_hold_the_mark_of_an_omitted_menu(detail):
    outcomes, _ = await read_both_ways([page(n, inside=MARK, beside=f"<i>{MARK}</i>") for n in range(9)], detail)
    assert MARK in body_of(outcomes[-1])


async def test_a_page_that_names_no_encoding_is_read_whole():
    _, used = await read_both_ways([page(n, head="") for n in range(6)], encoding="gbk")
    assert "/nav/" in used[-1]


@pytest.mark.parametrize("detail", [SELECTED, ""], ids=["selected", "inferred"])
@pytest.mark.parametrize("seed", range(3))
async def test_any_mix_of_pages_gives_the_same_notices(detail, seed):
    dice = random.Random(seed)
    extras = ["", "", FOOTER, "</div>", "<b>", "<p>更正：截止时间延后三天。</p>", '<a href="/f/1.pdf">附件.pdf</a>']

    def varied(n):
        html = page(n, dice.choice([1, 3, EXCERPT, LONG]), inside=dice.choice(extras), beside=dice.choice(extras))
        return html if dice.random() < 0.9 else html[: dice.randrange(len(html))]

    _, used = await read_both_ways([page(n) for n in range(6)] + [varied(n) for n in range(6, 50)], detail)
    assert sum("/nav/" not in markup for markup in used[6:]) > 5

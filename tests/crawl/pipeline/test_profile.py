"""What a site's pages teach about its next page."""

import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.pipeline.content import read_content
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.later_pages import with_later_pages
from bloomcrawl.crawl.pipeline.learning import Learner
from bloomcrawl.crawl.pipeline.page_reader import PageReader
from bloomcrawl.extract import Source
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code
from bloomcrawl.sites import load_site
from bloomcrawl.wire import Reply

NOW = datetime(2026, 3, 20, tzinfo=UTC)
SENTENCE = "本项目已具备招标条件，现进行公开招标，欢迎符合条件的单位参加。"
SELECTED = "detail: {fields: {body: div.text}}"
either_way = pytest.mark.parametrize("keys", ["", SELECTED], ids=["inferred", "selected"])


def title(number):
    return f"青河县第{number}中学操场改造招标公告"


def text(number):
    return f"<p>{SENTENCE}</p><p>预算{number}万元。</p>"


def frame(content):
    return (
        f'<html><body><div class="menu"><a href="/">首页</a></div>{content}<div class="foot">青河县</div></body></html>'
    )


def page(number, content=None, heading=None, day="2026-03-02", box="text", after=""):
    head = f'<h1>{heading or title(number)}</h1><div class="info">发布时间：{day}</div>'
    return frame(f'<div>{head}<div class="{box}">{content or text(number)}</div>{after}</div>')


class Reader:
    def __init__(self, folder, keys):
        path = folder / "site.yaml"
        path.write_text("list: {url: 'https://example.org/', rows: li, fields: {url: a::attr(href)}}\n" + keys)
        self.site, self.learner = load_site(path), Learner()

    def prepare(self, number, html, is_reread=False, **listed):
        url, body = f"https://example.org/{number}.html", html.encode()
        row = Row(**{"url": url, "title": title(number), **listed})
        draft = NoticeDraft(self.site, "", row, NOW, None, is_reread, learner=self.learner)
        return draft, Page(Reply(url, 200, {}, body), Source(body, url, "text/html; charset=utf-8"))

    def read(self, *page, **options):
        return asyncio.run(read_content(*self.prepare(*page, **options)))

    def objection(self, *page):
        with pytest.raises(PageError) as raised:
            self.read(*page)
        return raised.value.cause.code

    @property
    def templates(self):
        return [str(template) for template in self.learner.profile.templates]


@pytest.fixture
def reader_after(tmp_path):
    def make(count=3, keys="", **layout):
        reader = Reader(tmp_path, keys)
        for number in range(count):
            reader.read(number, page(number, **layout))
        return reader

    return make


def test_three_pages_teach_a_template(reader_after):
    assert reader_after(2).templates == []
    assert reader_after(3).templates == ["body: div.text; title: h1; published: div.info"]
    assert reader_after(3, SELECTED).templates == []


def test_the_learnt_element_is_taken_whole(reader_after):
    lines = ["相关链接：", "操作手册", "打印", "责任编辑：王明"]
    row = reader_after().read(7, page(7, "".join(f"<p>{line}</p>" for line in lines)))
    assert (row.title, row.published, row.body.splitlines()) == (title(7), "2026-03-02", lines)


def test_a_redesign_is_read_and_learnt(reader_after):
    reader = reader_after()
    for number in range(3, 6):
        assert reader.read(number, page(number, box="article")).body == f"{SENTENCE}\n预算{number}万元。"
    assert [template.split(";")[0] for template in reader.templates] == ["body: div.article", "body: div.text"]


def test_text_beside_the_learnt_element_is_not_lost(reader_after):
    more = "<table>" + "<tr><td>中标人</td><td>青河建设集团有限公司</td></tr>" * 9 + "</table>"
    assert "青河建设集团" in reader_after().read(7, page(7, after=more)).body


@pytest.mark.parametrize(
    "layout",
    [
        {"after": "<table><tr><td>中标人</td><td>李四</td></tr></table>"},
        {"after": '<p>联系人：李四，网址：<a href="/a">www.example.org</a>。</p>'},
        {"content": f"{text(7)}</div><p>联系人：李四。</p>"},
    ],
    ids=["table", "paragraph", "stray end tag"],
)
def test_one_short_line_beside_the_learnt_element_is_not_lost(reader_after, layout):
    assert "李四" in reader_after().read(7, page(7, **layout)).body


@pytest.mark.parametrize("count", [0, 3])
@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [("<p>开标时间更正为3月25日9时。</p>", True), ("请携带原件。", True), ("<p>欢迎关注本站。</p>", False)],
)
def test_a_sentence_in_a_styled_box_after_the_body(reader_after, count, sentence, is_kept):
    row = reader_after(count).read(7, page(7, text(7) * 3, after=f'<div class="more">{sentence}</div>'))
    assert row.body.splitlines() == [SENTENCE, "预算7万元。"] * 3 + [sentence.strip("</p>")] * is_kept


def test_a_new_box_of_the_site_becomes_part_of_its_template(reader_after):
    reader = reader_after()
    for number in range(3, 6):
        assert "王明" not in reader.read(number, page(number, after='<div class="by">责任编辑：王明</div>')).body
    assert [template.beside for template in reader.learner.profile.templates] == [4]


def test_a_signature_in_a_box_of_its_own_is_kept(reader_after):
    signed = f'{text(7) * 3}<div class="sign">青河县教育局</div><div class="day">2026年3月2日</div>'
    assert reader_after(content=signed).read(7, page(7, signed)).body.endswith("青河县教育局\n2026年3月2日")


def test_a_hidden_box_does_not_keep_a_template_from_being_learnt(reader_after):
    box = '<div class="word"{}>{}</div>'
    content = box.format("", SENTENCE) + box.format(' style="display:none"', "方法二") + box.format("", SENTENCE) * 2
    reader = reader_after(content=content)
    assert reader.templates == ["body: div.text; title: h1; published: div.info"]
    assert reader.read(7, page(7, content)).body.splitlines() == [SENTENCE] * 3


def test_an_authors_box_with_the_name_of_a_sites_box_is_kept(reader_after):
    tools = '<div class="end"><a href="#">打印本页</a> <a href="#">关闭窗口</a></div>'
    reader = reader_after(content=text(1) * 3 + tools)
    assert "without div.end" in reader.templates[0]
    assert "李四" in reader.read(7, page(7, f'{text(7) * 3}<div class="end">联系人：李四。</div>{tools}')).body


def test_a_redesign_may_give_the_bodys_name_to_the_whole_article(reader_after):
    html = page(7, box="article").replace("<div><h1>", '<div class="text"><h1>')
    assert reader_after().read(7, html).body == f"{SENTENCE}\n预算7万元。"


@either_way
@pytest.mark.parametrize("remark", ["正在加载...", "如无法显示，请稍后再试。"])
def test_a_viewers_remark_is_no_apology(reader_after, keys, remark):
    row = reader_after(keys=keys).read(7, page(7, f'<p>{remark}</p><embed src="/7.pdf">'))
    assert "https://example.org/7.pdf" in row.body_html


@pytest.mark.parametrize("count", [0, 3], ids=["first page", "later page"])
@pytest.mark.parametrize("tag", ["iframe", "embed", "object"])
@pytest.mark.parametrize("attribute", ["src", "data"])
def test_an_embedded_file_is_an_attachment_whichever_attribute_names_it(reader_after, count, tag, attribute):
    row = reader_after(count).read(7, page(7, f'{text(7)}<{tag} {attribute}="/7.pdf"></{tag}>'))
    assert [file.url for file in row.attachments] == ["https://example.org/7.pdf"]


def test_values_in_read_only_fields_are_text(reader_after):
    table = '<table><tr><td>中标价</td><td><input readonly value="312万元"></td></tr></table>'
    assert "312万元" in reader_after().read(7, page(7, text(7) + table)).body


@either_way
def test_a_later_page_is_judged_too(reader_after, keys):
    draft, later = reader_after(keys=keys).prepare(
        7, frame('<div class="text"><p>开小差了，工程师正在处理。</p></div>')
    )
    draft.first_page = "https://example.org/first.html"
    with pytest.raises(PageError) as raised:
        asyncio.run(read_content(draft, later))
    assert raised.value.cause.code is Code.NOT_THE_NOTICE


@either_way
@pytest.mark.parametrize(
    "pager",
    [
        '共2页 <a href="7.html">上一页</a> <a href="7_2.html">下一页</a>',
        '共2页 转到<select><option value="7.html">第1页<option value="7_2.html">第2页</select>',
        """共2页 转到<select onchange="location='7_'+this.value+'.html'"><option>1<option>2</select>""",
    ],
    ids=["links", "select", "select of numbers"],
)
def test_pages_are_joined_without_the_pager_in_their_body(reader_after, keys, pager):
    reader, box = reader_after(keys=keys), f'<div class="pages">{pager}</div>'
    draft, first = reader.prepare(7, page(7, text(7) + box))

    async def get(*_):
        return reader.prepare("7_2", page(7, f"<p>保证金五万元。</p><p>共3页</p>{box}"))[1]

    async def read():
        return await with_later_pages(replace(draft, get_page=get), first, await read_content(draft, first))

    assert asyncio.run(read()).body.splitlines() == [SENTENCE, "预算7万元。", "保证金五万元。", "共3页"]


@either_way
def test_a_scan_may_have_a_remark_for_when_it_fails_to_load(reader_after, keys):
    row = reader_after(keys=keys).read(7, page(7, '<img src="/u/7.jpg"><p>图片加载失败请刷新</p>'))
    assert "https://example.org/u/7.jpg" in row.body_html


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        (title(7), "原公告内容已删除，以本公告为准。"),
        (title(7), "<ul><li>青河建设公司</li><li>长江设计院</li><li>华北路桥集团</li></ul>"),
        ("关于交易系统升级的通知", "系统正在升级，请稍后访问。"),
        ("关于食堂升级改造的通知", "食堂正在升级改造，暂停开放。"),
        (title(7), "本次活动因系统异常，暂停。"),
        (title(7), "由于网络异常，答疑会延期。"),
        ("操场改造撤销公告", "该公告已撤销。"),
    ],
)
def test_short_notices_that_sound_like_stand_ins(reader_after, heading, line):
    assert reader_after().read(7, page(7, line, heading), title=heading).body


def test_files_beside_the_body_are_the_notices_and_those_in_the_footer_are_not(reader_after):
    reader = reader_after()
    for number in (7, 8):
        html = page(number, after=f'<div class="files"><a href="/{number}.pdf">图纸</a></div>')
        row = reader.read(number, html.replace("青河县</div></body>", '<a href="/help.pdf">手册</a></div></body>'))
        assert [file.url for file in row.attachments] == [f"https://example.org/{number}.pdf"]


@either_way
def test_a_template_or_a_selector_tells_whether_the_page_has_a_long_text(reader_after, keys):
    reader = reader_after(keys=keys)
    assert PageReader(*reader.prepare(7, page(7, text(7) * 40))).has_own_text()
    assert not PageReader(*reader.prepare(7, page(7))).has_own_text()


@either_way
@pytest.mark.parametrize("content", [text(7), text(7) * 40, "<p>本项目流标。</p>"], ids=["short", "long", "sentence"])
def test_a_usual_page_teaches_nothing(reader_after, keys, content):
    reader = reader_after(keys=keys)
    learnt = reader.learner.profile
    reader.read(7, page(7, content))
    assert reader.learner.profile is learnt


@pytest.mark.slow
def test_the_steps_load_no_inference():
    code = "import sys, bloomcrawl.crawl.pipeline.steps; print('bloomcrawl.infer.notice.analysis' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@either_way
@pytest.mark.parametrize(
    ("html", "code"),
    [
        (page(7, "<p>该内容正在审核中，请稍后查看。</p>"), Code.PLACEHOLDER),
        (page(7, "<ul><li>招标公告</li><li>开标记录</li><li>结果公示</li></ul>"), Code.PLACEHOLDER),
        (frame('<div class="text"><p>Welcome. The server is installed.</p></div>'), Code.NOT_THE_NOTICE),
        (frame('<div class="text"><p>欢迎访问本中心，本中心为招标项目提供服务。</p></div>'), Code.NOT_THE_NOTICE),
        (page(7).partition("万元")[0], Code.PAGE_BREAKS_OFF),
        (page(7, f"<html><body>{text(6)}</body></html>{text(7) * 3}").rpartition("万元")[0], Code.PAGE_BREAKS_OFF),
        (page(7, "<p>网站正在升级维护，敬请谅解。</p>"), Code.PLACEHOLDER),
        (page(7, "<p>该项目不存在或已被删除。</p>"), Code.PLACEHOLDER),
        (page(7, '<img src="/images/loading.gif">'), Code.PLACEHOLDER),
        (page(7, "<b>招标公告</b> <b>开标记录</b> <b>结果公示</b>"), Code.PLACEHOLDER),
        (page(7, f"<p>{title(7)}</p><p>该内容正在审核中，请稍后查看。</p>"), Code.PLACEHOLDER),
        (page(7, "<p>因系统异常，暂停服务。</p>"), Code.PLACEHOLDER),
        (page(7, "<p>图片加载失败</p>"), Code.PLACEHOLDER),
        (page(7, '<img src="/sorry.png"><p>内容加载失败</p>'), Code.PLACEHOLDER),
        (page(7, '<img src="/loading.gif"><p>图片加载失败</p>'), Code.PLACEHOLDER),
        (page(7, f"<p>{title(7)}</p>"), Code.PLACEHOLDER),
        (page(7, "<p>系统繁忙，请登录系统查看。</p>"), Code.PLACEHOLDER),
        (page(7, "<p>请登录后查看。</p>"), Code.LOGIN_PAGE),
        (page(7, "<p>获取项目信息失败，请刷新重试</p>"), Code.PLACEHOLDER),
        (page(7, "<p>该项目暂无公告内容</p>"), Code.PLACEHOLDER),
        (page(7, "<p>您无权查看该项目</p>"), Code.PLACEHOLDER),
        (page(7, "<b>Warning</b>: Undefined index in /www/show.php on line 12"), Code.PLACEHOLDER),
        (page(7, "<p>项目名称：</p><p>项目编号：{{ code }}</p><p>预算金额：{{ amount }}万元</p>"), Code.PLACEHOLDER),
        (page(7, "${content}"), Code.STILL_LOADING),
        (page(7, "<p>本平台今晚暂停服务，请供应商做好安排。</p>", "系统维护公告"), Code.NOT_THE_NOTICE),
    ],
    ids=lambda value: getattr(value, "name", "page"),
)
def test_pages_that_stand_in_for_the_notice(reader_after, keys, html, code):
    assert reader_after(keys=keys).objection(7, html) is code


@either_way
@pytest.mark.parametrize("sentence", ["因预算正在审核中，本项目暂停。", "因投标人不足三家，本项目流标。"])
@pytest.mark.parametrize("has_title", [True, False])
def test_short_notices_may_repeat(reader_after, keys, sentence, has_title):
    reader = reader_after(keys=keys)
    for number in range(3, 8):
        html = page(number, f"<p>{sentence}</p>") if has_title else frame(f'<div class="text"><p>{sentence}</p></div>')
        assert reader.read(number, html).body == sentence


@either_way
def test_one_long_page_behind_several_titles_is_no_notice(reader_after, keys):
    reader, about = (
        reader_after(keys=keys),
        page(0, text(0) * 40, heading="中心简介").replace("本项目已具备招标条件", "本中心"),
    )
    reader.read(7, about.replace("公开招标", "服务"))
    assert reader.objection(8, about.replace("公开招标", "服务")) is Code.SAME_PAGE


@either_way
def test_a_site_need_not_close_its_pages(reader_after, keys):
    reader = reader_after(0, keys)
    for number in range(6):
        assert reader.read(number, page(number).partition("万元")[0]).body.endswith(f"预算{number}")


@either_way
@pytest.mark.parametrize(("stated", "stored"), [("2024年3月2日", "2024-03-02"), ("2024-03-01", "2026-03-02")])
def test_the_page_gives_the_year(reader_after, keys, stated, stored):
    assert reader_after(keys=keys).read(7, page(7, day=stated), published="2026-03-02").published == stored


@either_way
@pytest.mark.parametrize("heading", [f"【已终止】{title(7)}", title(7).replace("操场", "食堂"), title(7)])
def test_a_recheck_takes_a_changed_title(reader_after, keys, heading):
    reader = reader_after(keys=f"{keys}\nrecheck: 7d")
    assert reader.read(7, page(7, heading=heading), is_reread=True).title == heading


@either_way
@pytest.mark.parametrize("heading", [f"【已终止】{title(7)}", f"[工程]{title(7)}", title(7)[3:]])
def test_a_recheck_of_an_unchanged_page_gives_the_stored_values(reader_after, keys, heading):
    reader, html = reader_after(keys=f"{keys}\nrecheck: 7d"), page(7, heading=heading)
    stored = reader.read(7, html)
    assert reader.read(7, html, is_reread=True, title=stored.title, published=stored.published) == stored


@either_way
@pytest.mark.parametrize("words", ["该文件已失效", "请使用IE浏览器查看", "请登录系统查看详情。"])
def test_the_same_few_words_under_several_titles_are_no_notice(reader_after, keys, words):
    reader = reader_after(keys=keys)
    assert reader.read(7, page(7, f"<p>{words}</p>")).body == words
    first = reader.learner.last_sample
    assert reader.objection(8, page(8, f"<p>{words}</p>")) is Code.SAME_PAGE
    assert reader.learner.profile.objection(first) is Code.SAME_PAGE


@either_way
@pytest.mark.parametrize(
    "words", ["合同已签订。", "答疑文件已上传", "请下载附件查看", "即日起恢复开放。", "食堂维修，暂停开放，敬请期待。"]
)
def test_the_same_few_words_on_any_other_subject_are_notices(reader_after, keys, words):
    reader = reader_after(keys=keys)
    assert [reader.read(number, page(number, f"<p>{words}</p>")).body for number in (7, 8, 9)] == [words] * 3


@either_way
@pytest.mark.parametrize(
    "listed", ["【政府采购】【教育和体育局】操场改造", "青河七中运动场项目", "QHZC-0007", "查看详情"]
)
def test_a_list_may_word_a_title_in_its_own_way(reader_after, keys, listed):
    assert "预算7万元" in reader_after(keys=keys).read(7, page(7), title=listed).body


@either_way
def test_a_site_may_have_only_such_words(reader_after, keys):
    reader = reader_after(6, keys, content="<p>内容请咨询办公室。</p>")
    assert reader.read(7, page(7, "<p>内容请咨询办公室。</p>")).body == "内容请咨询办公室。"


@either_way
def test_a_direction_to_log_in_elsewhere_is_a_notice_where_others_are_open(reader_after, keys):
    html = page(7, "<p>详情请登录交易平台后查看。</p>")
    assert reader_after(keys=keys).read(7, html).body == "详情请登录交易平台后查看。"
    assert reader_after(0, keys).objection(7, html) is Code.LOGIN_PAGE


@either_way
def test_another_notices_page_is_accepted_only_if_it_stays(reader_after, keys):
    reader, html = reader_after(keys=keys), page(8, heading="长江市人民医院医疗设备采购成交结果")
    assert [reader.objection(7, html) for _ in range(2)] == [Code.NOT_THE_NOTICE] * 2
    assert "预算7万元" in reader.read(7, page(7)).body
    draft, same = reader.prepare(7, html)
    assert "预算8万元" in asyncio.run(read_content(replace(draft, now=NOW + timedelta(days=1)), same)).body


def test_a_list_in_the_selected_element_is_no_notice(reader_after):
    rows = "".join(f'<li><a href="/{number}.html">{title(number)}</a> 2026-03-02</li>' for number in range(3, 15))
    assert (
        reader_after(keys=SELECTED).objection(7, frame(f'<div class="text"><ul>{rows}</ul></div>')) is Code.PLACEHOLDER
    )


@pytest.mark.parametrize(
    ("tail", "line"),
    [
        ('<p><a href="/1.html">{}</a></p>', "青河县第七中学原招标公告"),
        ('<div class="footer">{}</div>', "代理机构：青河招标公司"),
    ],
)
def test_a_sites_first_notice_keeps_its_last_line(reader_after, tail, line):
    assert reader_after(0).read(7, page(7, text(7) + tail.format(line))).body.splitlines()[-1] == line


@pytest.mark.parametrize(("count", "keys"), [(0, ""), (3, ""), (3, SELECTED)], ids=["first", "learnt", "selected"])
def test_what_the_pages_style_hides_is_left_out(reader_after, count, keys):
    html = page(7, f'{text(7)}<p class="old">预算9万元。</p><p>特此公告。</p>')
    row = reader_after(count, keys).read(7, "<style>.text .old {display: none}</style>" + html)
    assert row.body.splitlines() == [SENTENCE, "预算7万元。", "特此公告。"]

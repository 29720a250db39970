from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from bloomcrawl.extract.source import Source
from bloomcrawl.infer.notice.reader import find_notice, read_notice

URL = "https://example.org/zbgg/7.html"
NOW = datetime(2026, 3, 20, 4, tzinfo=UTC)
TITLE = "青河县人民医院电梯维保项目招标公告"
FIRST = "青河县人民医院电梯维保项目已具备招标条件，现对该项目进行公开招标，欢迎符合条件的单位参加。"
LAST = "投标文件应于2026年3月18日9时前送达，逾期不予受理。"
TEXT = f"<p>{FIRST}</p><p>{LAST}</p>"
MENU = "".join(
    f'<li><a href="/{n}/">{name}</a></li>' for n, name in enumerate(["首页", "交易信息", "政策法规", "办事指南"])
)
HEADER = f"""<div><h1>青河县公共资源交易中心</h1><span>今天是2026年3月20日 星期五</span></div><ul>{MENU}</ul>
<div>当前位置：<a href="/">首页</a> &gt; <a href="/zbgg/">招标公告</a> &gt; 正文</div>"""
FOOTER = """<div><div>主办单位：青河县行政审批服务局 承办单位：青河县公共资源交易中心
地址：青河县迎宾大道18号政务大厅三楼</div>
<div>版权所有 青ICP备12345678号</div></div>"""
TEASER = (
    '<dl><dt><a href="5.html">青河县中学操场改造项目开工</a></dt><dd>操场改造完成后，可供两千名学生同时使用。</dd></dl>'
)
HEADING = f"<h2>{TITLE}</h2><div>发布时间：2026-03-02 来源：本站 浏览次数：18</div>"


def page(content, head="<title>青河县公共资源交易中心</title>"):
    return f"<html><head>{head}</head><body>{HEADER}{content}{FOOTER}</body></html>"


def read(html, url=URL, **options):
    return find_notice(Source(html, url), now=NOW, **options)


def lines(row):
    return [line for line in row.body.splitlines() if line]


LAYOUTS = {
    "boxes": f"<div>{HEADING}<div>{TEXT}</div></div>",
    "flat": HEADING + TEXT,
    "tables": f"""<table><tr><td><table><tr><td><a href="/a/">招标公告</a></td></tr>
        <tr><td><a href="/b/">中标公示</a></td></tr>
        </table></td><td><table><tr><td align="center"><font size="5"><b>{TITLE}</b></font></td></tr>
        <tr><td>【信息时间：2026/3/2 阅读次数：】【<a href="#">我要打印</a>】</td></tr><tr><td>{TEXT}</td></tr>
        <tr><td>【打印本页】【关闭窗口】</td></tr></table></td></tr></table>""",
    "line breaks": f"<div><b>{TITLE}</b><br>2026-03-02<br>{FIRST}<br>{LAST}<br><a href='#'>返回</a></div>",
    "facts above the title": f"""<table><tr><th>成文日期</th><td>2026-02-27</td>
        <th>发布日期</th><td>2026-03-02</td></tr>
        </table><div class="tit">{TITLE}</div><div>{TEXT}</div>""",
    "clutter inside": f"""<div>{HEADING}<div>【字体：大 中 小】</div><div>{TEXT}<div class="share">分享给朋友</div>
        <p>扫一扫在手机打开当前页</p><p>上一篇：<a href="6.html">县医院食堂外包公告</a></p>
        <p>下一篇：没有了</p></div></div>""",
    "related list": f"""<div>{HEADING}<div>{TEXT}</div><h3>相关文章</h3><ul>
        <li><a href="5.html">青河县中学操场改造项目招标公告</a><span>2026-03-19</span></li></ul></div>""",
    "title in a side list": f'<ul><li><a href="7.html">{TITLE}</a> 2026-03-19</li></ul><div>{HEADING}{TEXT}</div>',
    "wrapper named like boilerplate": f'<form><div class="has-sidebar">{HEADING}<div>{TEXT}</div></div></form>',
    "body named like boilerplate": f'<div>{HEADING}<div class="share-content">{TEXT}</div></div>',
    "byline in the heading": f"<h1>{TITLE}<span>发布时间：2026-03-02</span></h1><div>{TEXT}</div>",
    "title over two lines": f"<h1>{TITLE[:7]}<br>{TITLE[7:]}</h1><p>2026年3月2日</p><div>{TEXT}</div>",
    "hidden prompt": f'<div>{HEADING}{TEXT}<div style="display: none">您即将离开本站，是否继续访问？</div></div>',
    "body hidden until a script runs": f'<div>{HEADING}<div style="display:none">{TEXT}</div></div>',
    "teasers": f"<div>{HEADING}<div>{TEXT}</div><div>{TEASER * 4}</div></div>",
    "widgets": f'<div>{HEADING}{TEXT}<p>© 青河日报</p><div class="more">展开全文</div></div>',
    "title repeated by the body": f"<div>{HEADING}<div><h1>{TITLE}</h1>{TEXT}</div></div>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("hint", [None, TITLE, TITLE[:10] + "..."], ids=["none", "whole", "cut"])
def test_layouts(layout, hint):
    row = read(page(LAYOUTS[layout]), title_hint=hint)
    assert (row.title, row.published) == (TITLE, "2026-03-02")
    assert [line for line in lines(row) if line != TITLE] == [FIRST, LAST]
    assert row.attachments == []


@pytest.mark.parametrize(
    "head",
    [
        "<title>电梯维保-二标段_招标公告_青河县公共资源交易网</title>",
        "<title>青河县公共资源交易网 - 电梯维保-二标段</title>",
        '<meta name="ArticleTitle" content="<font>电梯维保-二标段</font>">',
    ],
)
def test_the_head_points_out_a_title_with_no_markup(head):
    assert read(page(f"<div>电梯维保-二标段</div>{TEXT}", head)).title == "电梯维保-二标段"


def test_a_badge_is_no_part_of_the_title():
    assert read(page(f'<h1><span class="new">置顶</span>{TITLE}</h1>{TEXT}', f"<title>{TITLE}</title>")).title == TITLE


def test_a_home_page_is_not_the_rows_notice():
    rows = '<li><a href="5.html">青河县中学操场改造项目招标公告</a> 2026-03-19</li>' * 30
    assert (
        read(page(f"<h1>今日交易动态</h1><p>欢迎各方交易主体进场交易。</p><ul>{rows}</ul>"), title_hint=TITLE).body
        is None
    )


def test_the_rows_title_beats_a_section_heading():
    assert read(page(f"<h1>政府采购招标公告</h1>{TEXT}"), title_hint="电梯维保").title == "电梯维保"


@pytest.mark.parametrize(
    ("head", "byline", "published"),
    [
        ('<meta name="PubDate" content="2026-03-02 09:30">', "", "2026-03-02T09:30:00+08:00"),
        ('<meta name="PubDate" content="2026-03-19 01:00">', "发布日期：2026-03-02", "2026-03-02"),
        ('<script type="application/ld+json">{"datePublished": "2026-03-02"}</script>', "", "2026-03-02"),
        ("", "报名截止时间：2026-03-10 发布时间：2026-03-02", "2026-03-02"),
        ("", "Closing date: 10 March 2026 | Published on 2 March 2026", "2026-03-02"),
        ("", '<time datetime="2026-03-02">Monday</time>', "2026-03-02"),
        ("", "发布时间：二〇二六年三月二日", "2026-03-02"),
        ("", "开标时间：2026-03-10", None),
        ("", "2026-12-01", None),
        ("", "", None),
    ],
)
def test_publication_date(head, byline, published):
    html = page(f"<h2>{TITLE}</h2><div>{byline}</div>{TEXT}", head)
    assert read(html, timezone=ZoneInfo("Asia/Shanghai")).published == published


def test_the_rows_date_beats_a_guess_but_not_the_page():
    signed = page(f"<h2>{TITLE}</h2>{TEXT}<p>青河县人民医院</p><p>2026年2月27日</p>")
    assert read(signed).published == "2026-02-27"
    assert read(signed, "https://example.org/202603/t20260301_7.html").published == "2026-03-01"
    assert read(signed, date_hint="2026-03-03").published == "2026-03-03"
    assert read(page(HEADING + TEXT), date_hint="2026-03-03").published == "2026-03-02"


def test_tables_and_short_last_sections_are_kept():
    table = "<table><tr><th>包号</th><th>备注</th><th>金额</th></tr><tr><td>1</td><td></td><td>36万元</td></tr></table>"
    row = read(page(f'<div>{HEADING}<div class="a">{TEXT * 9}</div><div>{table}</div><div>联系人：王工</div></div>'))
    assert lines(row)[-3:] == ["包号\t备注\t金额", "1\t\t36万元", "联系人：王工"]
    assert "<td>1</td><td></td><td>36万元</td>" in row.body_html


@pytest.mark.parametrize(
    "field", ["时间：2026年3月18日9时", "公告时间：2026年3月2日", "来源：财政资金", "项目名称：电梯"]
)
def test_fields_at_either_end_are_body(field):
    assert lines(read(page(f"<div>{HEADING}<div><p>{field}</p>{TEXT}<p>{field}</p></div></div>"))) == [
        field,
        FIRST,
        LAST,
        field,
    ]


def test_html_is_safe_and_the_shared_tree_is_untouched():
    source = Source(page(f'{HEADING}<div><p onclick="x()">{FIRST}<script>x()</script><img src="a.png"></p></div>'), URL)
    before = source.html.html
    assert find_notice(source, now=NOW).body_html == f'{FIRST}<img src="https://example.org/zbgg/a.png">'
    assert source.html.html == before


@pytest.mark.parametrize(
    ("markup", "name", "path"),
    [
        ('<div>附件：<a href="a.docx">招标文件</a></div>', "招标文件", "zbgg/a.docx"),
        ('<h3>附件下载</h3><ul><li><a href="/get?id=1">清单.xlsx</a></li></ul>', "清单.xlsx", "get?id=1"),
        ('<a href="/download/book/id/75">图纸</a>', "图纸", "download/book/id/75"),
        ('<a href="/download.jsp?id=1">下载</a>', "下载", "download.jsp?id=1"),
        ("""<a href="javascript:;" onclick="get('/f?id=1')">图纸.zip</a>""", "图纸.zip", "f?id=1"),
        ('<div class="related-files"><a href="/a.pdf">图纸</a></div>', "图纸", "a.pdf"),
        ('<iframe src="/pdfjs/viewer.html?file=%2Ff%2Fa.pdf"></iframe>', "a.pdf", "f/a.pdf"),
        ('<object data="/a.pdf"></object>', "a.pdf", "a.pdf"),
        ('<div pdfsrc="/a.pdf"></div>', "a.pdf", "a.pdf"),
        ('<script>showPdf("/a.pdf", "100%")</script>', "a.pdf", "a.pdf"),
    ],
)
@pytest.mark.parametrize("text", [TEXT, ""])
def test_attachments_beside_the_body_or_in_place_of_it(markup, name, path, text):
    row = read(page(f'<div>{HEADING}<div>{text}</div></div>{markup}<footer><a href="/help.pdf">操作手册</a></footer>'))
    assert [(file.name, file.url) for file in row.attachments] == [(name, f"https://example.org/{path}")]
    assert row.body is not None


def test_a_link_to_a_document_is_a_notice_with_that_attachment():
    row = read(b"%PDF-1.7\n\xff\xfe", "https://example.org/7.pdf", title_hint=TITLE)
    assert (row.title, row.body, [file.url for file in row.attachments]) == (TITLE, "", ["https://example.org/7.pdf"])


def test_a_scan_is_a_notice():
    row = read(page(f'<div>{HEADING}<div><p><img src="/upload/scan.jpg"></p></div></div>'))
    assert row.body == ""
    assert "https://example.org/upload/scan.jpg" in row.body_html


@pytest.mark.parametrize("sentence", ["本项目因故终止。", "详见附件", "The tender is cancelled."])
def test_one_sentence_is_a_notice(sentence):
    assert read(page(f"<div>{HEADING}<div>{sentence}</div></div>")).body == sentence


@pytest.mark.parametrize(
    "html",
    [
        "",
        '{"code": 500, "message": "Try again, later. Thanks."}',
        '<div id="app"></div><noscript>Please enable JavaScript.</noscript><script src="app.js"></script>',
        '<div id="app">正在加载，请稍候...</div>',
        "<frameset><frame src='a.html'></frameset>",
        page(""),
        page("<p>抱歉，没有找到相关信息。</p>"),
        page(f'<div>{HEADING}<div id="content"></div><div>【打印】【关闭】</div></div>'),
        page("<h1>{{ title }}</h1><div>发布时间：{{ date }}</div><div>{{ content }}</div>"),
        page(f'<div>{HEADING}<div id="content"></div><p>附件：</p></div>'),
    ],
)
def test_no_body_where_there_is_no_notice(html):
    assert read(html, title_hint=TITLE).body is None


def test_deep_nesting():
    assert lines(read(HEADING + "<div>" * 5000 + FIRST)) == [FIRST]


def test_read_notice_decodes_bytes():
    row = read_notice(page(HEADING + TEXT, '<meta charset="gb2312">').encode("gbk"), URL)
    assert (row.title, lines(row)) == (TITLE, [FIRST, LAST])


def test_a_list_of_links_inside_the_text_keeps_its_items_and_the_words_around_it():
    items = "".join(f'<li><a href="/{number}.zip">第{number}标段图纸.zip</a></li>' for number in range(5))
    text = "<p>本项目已具备招标条件，现进行公开招标，欢迎符合条件的单位参加。</p>"
    html = f"<h1>操场改造招标公告</h1><div>{text}图纸如下<ul>{items}</ul>请自行下载。{text}</div>"
    notice = read_notice(html, "https://example.org/7.html")
    assert notice.body.splitlines()[1:8] == ["图纸如下", *(f"* 第{n}标段图纸.zip" for n in range(5)), "请自行下载。"]
    assert len(notice.attachments) == 5

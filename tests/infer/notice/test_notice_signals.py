"""Notices whose title, date or end only their surroundings point out."""

import re

import pytest

from bloomcrawl.infer.notice.reader import read_notice

TITLE = "青河县召开秋季农业生产现场推进会"
FIRST = "近日，青河县召开秋季农业生产现场推进会，总结前期工作，部署下一阶段的重点任务。"
LAST = "会议要求，各乡镇要抢抓农时，落实各项惠农政策，确保全年粮食生产目标任务顺利完成。"
TEXT = f"<p>{FIRST}</p><p>{LAST}</p>"
BYLINE = "<div>发布时间：2025-03-02 来源：本站</div>"
TOP = '<div>2025年9月30日 星期二</div><div><a href="/">首页</a> &gt; <a href="/news/">政务动态新闻</a></div>'


def read(content, window_title="青河县人民政府"):
    return read_notice(f"<title>{window_title}</title>{TOP}{content}", "https://example.org/7.html")


def lines(row):
    return [line for line in row.body.splitlines() if line]


@pytest.mark.parametrize(
    "heading",
    [
        f"<div>{TITLE}</div>{BYLINE}",
        f"<table><tr><td><font size=5>{TITLE}</font></td></tr><tr><td>2025-03-02 10:00</td></tr></table>",
        f'<h1><a href="7.html">{TITLE}</a></h1>{BYLINE}',
        f'<h2 class="title">政务动态新闻</h2><div>{TITLE}</div>{BYLINE}',
        f'<h1>{TITLE}</h1><h2 class="sub-title">县长主持会议并讲话</h2>{BYLINE}',
        f"<h2>{TITLE}</h2><h3>县长主持会议并讲话</h3>{BYLINE}",
        f"<table><tr><td>发文日期</td><td>2025-03-02</td></tr><tr><td>标　题：</td><td>{TITLE}</td></tr></table>",
    ],
)
def test_a_title_is_known_by_its_place(heading):
    row = read(f"{heading}<div>{TEXT}</div>", "政务动态新闻-青河县人民政府")
    assert (row.title, row.published[:10]) == (TITLE, "2025-03-02")
    assert "发布时间" not in row.body


@pytest.mark.parametrize("date", ["2025年3月2日", "2025-03-02", "时间：2025-03-02"])
def test_a_signature_is_no_title(date):
    row = read(f"<div>{TEXT}<p>青河县正诚工程咨询事务所</p><p>{date}</p></div>")
    assert row.title is None
    assert FIRST in row.body


@pytest.mark.parametrize(
    "byline",
    [
        '<span class="y">2025</span><span class="d"><em>03</em>/<em>02</em></span>',
        "<div>2025</div><div>03/02</div>",
        "发布时间：25-03-02 10:12",
        "发布时间：20250302",
        '<span class="a">发布时间：2025-03-02</span><span class="b">158</span>次',
        '<span class="b">阅读 158</span><span class="a">2025-03-02</span>',
        "来源：县政府办，2025-03-02",
        "来源：今日青河 2025-03-02",
        '发布时间：<script>document.write("2025-03-02")</script>',
        '<script>var publishTime = "2025-03-02";</script>',
        "<p>March 2, 2025 -- The county met to plan the harvest.</p>",
    ],
)
def test_oddly_printed_dates(byline):
    assert read(f"<h1>{TITLE}</h1><div>{byline}</div><div>{TEXT}</div>").published == "2025-03-02"


@pytest.mark.parametrize("foot", ["<div>作者：县政府办 2025-03-02</div>", "<p>青河县人民政府 2025年3月2日</p>"])
def test_a_date_at_the_foot(foot):
    assert read(f"<h1>{TITLE}</h1><div>{TEXT}{foot}</div>").published == "2025-03-02"


@pytest.mark.parametrize("line", ["", "<p>项目编号：25-03-02</p>"])
def test_neither_the_sites_clock_nor_a_reference_is_the_date(line):
    assert read(f"<h1>{TITLE}</h1>{line}{TEXT}").published is None


@pytest.mark.parametrize(
    "tail",
    [
        "<p>【免责声明】本文仅代表作者本人观点，请读者自行核实。</p>",
        "<p>凡本网注明来源的作品，未经授权不得转载。</p>",
        "<p>（责任编辑：小青）</p>",
        "<p>扫描二维码分享到手机</p><p>展开全文</p>",
        "<p>您访问的链接即将离开本站，是否继续？</p>",
        "<p>下篇：没有了</p>",
        "<p>The harvest in the east of the county © County Press Office</p>",
    ],
)
def test_what_follows_the_text_is_left_out(tail):
    assert lines(read(f"<h1>{TITLE}</h1>{BYLINE}<div>{TEXT}{tail}</div>")) == [FIRST, LAST]


@pytest.mark.parametrize(
    ("tail", "kept"),
    [
        ("<p>责任编辑：小青</p><p>附件：各乡镇任务</p><p>东河镇三万亩。</p>", "东河镇三万亩。"),
        ("<p>特别声明：本项目不接受联合体投标。</p>", "特别声明：本项目不接受联合体投标。"),
        ("<h3>青河县人民政府</h3>", "青河县人民政府"),
    ],
)
def test_the_notices_own_last_words_are_kept(tail, kept):
    assert lines(read(f"<h1>{TITLE}</h1>{BYLINE}<div>{TEXT}{tail}</div>"))[-1] == kept


BREADCRUMB = '<div>当前位置：<a href="/">首页</a></div>'
HEAD = f"<h1>{TITLE}</h1>{BYLINE}"
BLURB = "<p>青河县公共资源交易中心成立于二〇一二年，是县政府直属的事业单位，负责全县工程建设和政府采购的现场服务。</p>"


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        (f"{BREADCRUMB}<div>{TITLE}</div>", TITLE),
        (f"{BREADCRUMB}{BYLINE}<div>{TITLE}</div>", TITLE),
        (f"<h2>公告</h2>{BYLINE}", "公告"),
        (f"<h2>我院教师访问青河大学</h2>{BYLINE}", "我院教师访问青河大学"),
    ],
)
def test_titles_with_few_signs(heading, title):
    assert read(f"{heading}<div>{TEXT}</div>").title == title


def test_a_status_in_brackets_is_no_part_of_the_title():
    assert read(f"<h1>{TITLE}<font>[正在报名]</font></h1>{BYLINE}{TEXT}", TITLE).title == TITLE


@pytest.mark.parametrize(
    "heading",
    [
        f"<div><b>02</b><span>2025.03</span></div><h1>{TITLE}</h1>",
        f"<h1>{TITLE}</h1><div>报名截止时间：2025-03-20 | 发布：2025-03-02</div>",
        f"<h1>{TITLE}</h1><div>编号 ZB2025-01-09 2025-03-02</div>",
        f"<h1>{TITLE}</h1><div><span>浏览：12</span><span>2025-03-02</span></div>",
        f"<h1>{TITLE}</h1><div>发布时间：Sun Mar 02 10:11:12 CST 2025</div>",
    ],
)
def test_dates_among_other_numbers(heading):
    assert read(f"{heading}<div>{TEXT}</div>").published[:10] == "2025-03-02"


@pytest.mark.parametrize("sentence", ["本项目因故终止。", "详见附件"])
@pytest.mark.parametrize("after", ["</div><div><h3>中心简介</h3>", "<p>上一篇：<a href=6.html>放假通知</a></p>"])
def test_a_few_words_under_the_title_beat_a_blurb(sentence, after):
    assert lines(read(f"<div>{HEAD}<div>{sentence}</div>{after}<div>{BLURB}</div></div>")) == [sentence]


@pytest.mark.parametrize("lead", ["<p>摘要：会议召开。</p>", "<p><img src=a.jpg></p><p>编辑：王明</p>"])
def test_a_lead_does_not_shut_out_a_short_text(lead):
    assert LAST in read(f"<div>{HEAD}{lead}</div><div><h3>会议情况</h3>{TEXT}</div>").body


def test_a_sentence_stays_beside_its_files():
    files = "".join(f"<p><a href={n}.doc>报名表{n}.doc</a></p>" for n in range(5))
    assert "详见附件" in read(f"{HEAD}<div>详见附件</div><div>{files}</div>").body


@pytest.mark.parametrize(
    "markup",
    [
        f'<input type=hidden value="{TEXT}">',
        f"<textarea hidden>{TEXT}</textarea>",
        f'<table><tr><td>概况<td><input readonly value="{FIRST}"><tr><td>要求<td><textarea readonly>{LAST}</textarea>',
    ],
)
def test_text_in_unusual_places(markup):
    body = read(HEAD + markup).body
    assert FIRST in body
    assert LAST in body


def test_links_that_the_text_announces():
    links = "<p><a href=1.html>第一批入围名单</a></p><p><a href=2.html>第二批入围名单</a></p>"
    assert lines(read(f"{HEAD}<div><p>名单如下：</p>{links}</div>")) == [
        "名单如下：",
        "第一批入围名单",
        "第二批入围名单",
    ]


@pytest.mark.parametrize(
    "after",
    [
        "<p>本站信息来源于网络，如有侵权请联系我们删除。</p>",
        "<p>扫描二维码关注我们，获取更多资讯。</p>",
        "<p>初审：王明</p><p>终审：李华</p>",
        f"<dl><dt><a href=1.html>{TITLE}</a><dd>{FIRST}……</dl>" * 2,
    ],
)
def test_what_follows_the_text(after):
    assert lines(read(f"{HEAD}<div>{TEXT}</div>{after}")) == [FIRST, LAST]


def test_a_notices_own_related_information():
    assert lines(read(f"{HEAD}<div>{TEXT}<p>相关信息</p><p>采购人：县教育局</p></div>"))[-1] == "采购人：县教育局"


def test_a_printed_byline_outranks_the_day_on_which_the_page_was_rebuilt():
    meta = '<meta name="PubDate" content="2025-06-15 14:34">'
    assert read(f"{meta}<h1>{TITLE}</h1><div>日期：2025-03-02 来源：本站</div>{TEXT}").published == "2025-03-02"
    assert read(f"{meta}<h1>{TITLE}</h1><p>时间：2025-03-02</p>{TEXT}").published[:10] == "2025-06-15"


@pytest.mark.parametrize(
    "byline",
    ["maart 2, 2025", "2025. március 2.", "發布日期：114-03-02"],
)
def test_dates_of_other_countries(byline):
    assert read(f"<h1>{TITLE}</h1><div>{byline}</div><div>{TEXT}</div>").published == "2025-03-02"


def test_a_badge_before_the_stated_title_is_left_out():
    assert read(f'<meta name="ArticleTitle" content="{TITLE}"><h1>[青河县]{TITLE}</h1>{TEXT}').title == TITLE


COMMENTS = '<div class="comments">' + "<div>写得好</div>" * 12 + "</div>"


@pytest.mark.parametrize(
    "content",
    [
        f'<div>发布时间：2025-03-02 原文：<a href="/a">https://example.org/{"a" * 150}</a></div>{TEXT}',
        f'{TEXT}<ul><li class="apply"><p>申报入口</p></li><li class="help"><p>相关服务</p></li></ul>',
    ],
    ids=["long byline", "buttons"],
)
def test_what_stands_around_the_text_is_left_out(content):
    assert lines(read(f"<h1>{TITLE}</h1>{content}")) == [FIRST, LAST]


def test_a_letter_keeps_its_greeting_and_its_date():
    letter = f"<div>{FIRST}</div><div>{LAST}</div><div>青河县人民政府</div><div>2025年3月2日</div>"
    row = read(f"<h1>{TITLE}</h1>{BYLINE}<div><p>尊敬的客户：</p><div>{letter}</div></div>")
    assert lines(row) == ["尊敬的客户：", FIRST, LAST, "青河县人民政府", "2025年3月2日"]


def test_a_long_paragraph_does_not_hide_a_short_one_before_comments():
    row = read(f"<h1>{TITLE}</h1><div><p>{FIRST * 6}</p><p>{LAST}</p>{COMMENTS}</div>")
    assert lines(row) == [FIRST * 6, LAST]


TOOLS = '<div class="share"><p>分享</p></div>'
BLURB = "本中心成立于二〇〇五年，承担全县公共资源交易的服务工作。"


def article(content, after):
    return read(f"<div><div><h1>{TITLE}</h1>{BYLINE}<div class=text>{content}</div></div>{after}</div>")


@pytest.mark.parametrize(
    "after",
    [
        f"<div><h3>中心简介</h3><p>{BLURB}</p><h3>联系方式</h3><p>{BLURB}</p></div>",
        f"{TOOLS}{BLURB}{BLURB}",
        '<div><a href="6.html">上一篇：春耕动员会</a></div>' + f"<dl><dt>王先生</dt><dd>{BLURB}</dd></dl>" * 6,
    ],
    ids=["blurb", "stray line", "reviews"],
)
def test_text_beyond_the_box_of_the_title_and_the_body(after):
    assert lines(article(TEXT, after)) == [FIRST, LAST]


@pytest.mark.parametrize(
    "rest",
    [
        "<table><tr><td>中标人</td><td>青河建设集团有限公司</td></tr></table>",
        "<div><p>一、中标人：青河建设集团有限公司</p></div>",
        f"<div>{'<div>第一标段 青河建设集团有限公司</div>' * 12}</div>",
    ],
    ids=["table", "clause", "longer"],
)
def test_a_notice_goes_on_after_its_toolbar(rest):
    assert "青河建设集团" in article(TEXT, TOOLS + rest).body


def test_a_note_before_the_files_is_the_body():
    row = read(
        f'<div><h1>{TITLE}</h1><div><p>见附件！</p></div><div>附件<div><a href="a.pdf">通知.pdf</a></div></div></div>'
    )
    assert lines(row)[0] == "见附件！"


def test_sentences_that_are_mostly_links():
    text = '<p>Sign up through <a href="/join">our enrolment page</a> or by <a href="/mail">electronic mail</a>.</p>'
    assert read_notice(f"<h1>Lifeguard course</h1>{text}", "https://example.org/7").body.startswith("Sign up")


@pytest.mark.parametrize(
    "lead",
    [f'<p>{BLURB}详见<a href="a.pdf">章程</a>。</p>', f"<p>青河县人民法院</p><p>{BLURB}</p>"],
    ids=["file", "name"],
)
def test_a_lead_in_a_box_of_its_own_is_kept_whole(lead):
    body = read(f"<div><h1>{TITLE}</h1><div class=lead>{lead}</div><div class=text>{TEXT * 6}</div></div>").body
    assert BLURB in body
    assert ("人民法院" in body) == ("人民法院" in lead)


def test_paragraphs_in_the_next_box_are_more_of_the_text():
    more = f"<div class=more><p>{BLURB}</p><p>欢迎监督。</p></div>"
    assert lines(read(f"<div><h1>{TITLE}</h1><div class=text>{TEXT * 6}</div>{more}</div>"))[-1] == "欢迎监督。"


def test_a_title_that_links_to_its_own_page():
    assert read(f'<h1 class=title><a href="7.html">{TITLE}</a></h1>{TEXT}', f"{TITLE} ⋆ {BLURB}").title == TITLE


def test_annexes_that_are_pages_end_the_body():
    annexes = '<p><a href="8.html">1.各乡镇任务分解明细表</a></p><p><a href="9.html">2.补贴标准汇总表</a></p>'
    assert lines(read(f"<h1>{TITLE}</h1><div>{TEXT}{annexes}</div>"))[2:] == [
        "1.各乡镇任务分解明细表",
        "2.补贴标准汇总表",
    ]


def test_a_bulletin_board():
    byline = '<div>작성자 센터 댓글 <a href="#c">0건</a> 작성일 25-03-02 07:01</div>'
    after = '<ul><li><a href="6.html">이전글 대리인신청</a></li></ul><p>등록된 댓글이 없습니다.</p>'
    row = read(f"<article><h1>{TITLE}</h1>{byline}{TEXT}{after}</article>")
    assert (row.published, lines(row)[-1]) == ("2025-03-02", LAST)


@pytest.mark.parametrize(
    "after",
    [
        "<p>特别声明：以上内容为用户上传并发布，本平台仅提供信息存储服务。</p>",
        "<p>编辑丨小青</p><p>点个“在看”，转给更多人</p>",
        "<p>信息审核：办公室</p>",
        "<p>下篇文章：已经没有了</p>",
        "<p>最佳分辨率：1024×768</p>",
    ],
)
def test_a_platforms_own_last_words(after):
    assert lines(read(f"<div><h1>{TITLE}</h1>{TEXT}{after}</div>")) == [FIRST, LAST]


def test_a_last_sentence_that_a_link_follows():
    last = '<p>欢迎各单位届时前来参加。<a href="/">返回首页，查看更多</a></p>'
    assert "届时前来参加" in read(f"<h1>{TITLE}</h1>{TEXT}{last}").body


def test_the_steps_of_a_purchase_are_no_title():
    steps = "".join(f"<div class=step-title>{step}</div>" for step in ("采购公告", "变更公告", "结果公告"))
    assert read(f"{steps}<div>{TITLE}</div>{BYLINE}{TEXT}").title == TITLE


def test_a_time_joined_to_the_sources_name():
    assert read(f"<h1>{TITLE}</h1><div>来源：总务科时间：2025-03-02字号：大</div>{TEXT}").published == "2025-03-02"


@pytest.mark.parametrize(
    "rest",
    [
        "<div><p>建议使用IE浏览器下载青河项目的招标文件</p></div>",
        "<p>特别声明：青河项目须通过本平台递交投标文件。</p>",
        "<div class=share>分享</div>" * 3 + "<h3>补充说明</h3><p>青河项目不接受联合体投标。</p>",
    ],
)
def test_a_notices_own_advice_is_kept(rest):
    assert "青河项目" in read(f"<div><h1>{TITLE}</h1>{TEXT}{rest}</div>").body


def test_related_facts_are_kept_in_a_notice_that_is_all_tables():
    facts = "<table>" + "<tr><td>预算金额</td><td>青河项目共计三百二十万元整</td></tr>" * 4 + "</table>"
    page = f"<div><h1>{TITLE}</h1><div><h3>相关信息</h3>{facts.replace('预算', '控制')}</div>{facts}{facts}</div>"
    assert "控制金额" in read(page).body


def test_the_lines_that_head_a_table_are_kept():
    table = "<table>" + "<tr><td>青河镇</td><td>三百二十亩</td></tr>" * 12 + "</table>"
    row = read(f"<div><h1>{TITLE}</h1>{BYLINE}<div><p>播种面积统计</p><p>（单位：亩）</p>{table}</div></div>")
    assert lines(row)[:2] == ["播种面积统计", "（单位：亩）"]


@pytest.mark.parametrize("last", ["<h2 class=blue>项目动态</h2>", "<p>加载全部内容</p>"])
def test_a_label_with_nothing_under_it_is_left_out(last):
    assert lines(read(f"<div><h1>{TITLE}</h1><div>{TEXT}{last}</div></div>")) == [FIRST, LAST]


def test_a_joint_notices_title_has_a_line_for_each_issuer():
    parts = ["青河县财政局", "青河县水务局", "青河县商务局", "青河县民政局", "关于印发秋季农业", "生产补贴办法的通知"]
    heading = "".join(f"<p>{part}</p>" for part in parts)
    row = read(f'<meta name=ArticleTitle content="{"".join(parts)}"><h1>规范性文件库</h1><div>{heading}{TEXT}</div>')
    assert (row.title, lines(row)) == ("".join(parts), [FIRST, LAST])


@pytest.mark.parametrize(
    "own",
    [
        ["相关链接：", "<a href=/guide.html>操作手册</a>", "投标截止：3月20日", "保证金：5万元"],
        ["初审：合格", "联系人：招标办"],
        ["相关公告：", "开标时间更正为3月20日。"],
        ["打印", "关闭"],
        ["附件："],
    ],
)
@pytest.mark.parametrize("line", ["<p>{}</p>", "<div>{}</div>", "{}<br>"])
def test_no_wording_removes_a_line_from_the_texts_own_box(own, line):
    row = article("".join(map(line.format, [FIRST, LAST, *own])), TOOLS)
    assert lines(row) == [FIRST, LAST, *(re.sub("<.*?>", "", each) for each in own)]


def test_one_paragraph_that_ends_in_a_label_is_the_body():
    assert article(f"<p>{FIRST}附件：</p>", "").body == f"{FIRST}附件："


def test_facts_under_the_title_do_not_shut_out_the_text_after_a_toolbar():
    head = f"<div>{HEAD}<div>项目编号：QH-7</div><div>采购单位：县教育局</div></div>"
    assert lines(read(f"{head}{TOOLS * 5}<div><h3>公告内容</h3>{TEXT}</div>"))[-2:] == [FIRST, LAST]


def test_ticks_and_struck_prices_are_kept():
    form = '<p><input type=checkbox checked>是 <span style="text-decoration: line-through">100</span>90万元</p>'
    assert lines(article(TEXT + form, ""))[-1] == "☑是 ~~100~~90万元"

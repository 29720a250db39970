import pytest

from bloomcrawl.extract import Source
from bloomcrawl.infer.lists.reader import guess_list, read_list, read_rows, recognise_preset

SITE = "http://example.org"
URL = f"{SITE}/zbgg/index.html"
NUMBERS = range(1, 7)
MENU = "<ul>" + "".join(f'<li><a href="/column{n}/">政务公开{n}</a>' for n in range(30)) + "</ul>"
POPULAR = "".join(f'<li><a href="/hot/{n}.html">市领导调研第{n}批重点项目建设情况并召开座谈会</a>' for n in range(10))


def title(n):
    return f"第{n}中学教学楼改造工程施工招标公告"


def rows(row, numbers=NUMBERS):
    return "".join(
        row.format(n=n, url=f"/n/{n}.html", title=title(n), cut=title(n)[:9], day=f"2024-05-0{n}") for n in numbers
    )


def page(content):
    return f'<div>{MENU}</div><div class="side"><ul>{POPULAR}</ul></div><div class="main">{content}</div>'


def expected(numbers=NUMBERS):
    return [(f"{SITE}/n/{n}.html", title(n), f"2024-05-0{n}") for n in numbers]


def read(html):
    return [(row.url, row.title, row.published) for row in read_list(html, URL).rows]


PLAIN = "<li><a href={url}>{title}</a><span>{day}</span></li>"
FILED = "<li><a href=/area/{n}/>[市辖区]</a><a href={url}>{title}</a><span>{day}</span></li>"
LAYOUTS = {
    "plain": f"<ul>{rows(PLAIN)}</ul>",
    "title cut short": rows('<p><a href={url} title="{title}">{cut}...</a><span>[{day}]</span></p>'),
    "tooltip that is no title": rows('<p><a href={url} title="点击查看全文">{title}</a><span>{day}</span></p>'),
    "date inside the link": rows("<p><a href={url}><span>{day}</span>{title}</a></p>"),
    "date as bare text": rows("<p>· <a href={url}>{title}</a> ({day})</p>"),
    "category first": f"<ul>{rows(FILED)}</ul>",
    "cut into blocks": f"<ul>{rows(FILED, [1, 2, 3])}</ul><ul>{rows(FILED, [4, 5, 6])}</ul>",
    "pinned row in other markup": "<ul>"
    + rows("<li><span><a href={url}>{title}</a></span><span class=d>{day}</span>", [1])
    + rows("<li><a href={url}>{title}</a><span class=d>{day}</span>", NUMBERS[1:]),
    "classes that vary": rows(
        '<div class="post post-{n} tag-{n}"><h2><a href={url}>{title}</a></h2><i>{day}</i></div>'
    ),
    "table with a deadline": "<table><tr><th>序号<th>名称<th>截止<th>发布"
    + rows("<tr><td>{n}<td><a href={url}>{title}</a><td>2099-01-0{n}<td>{day}")
    + "</table>",
    "details button": "<table>" + rows("<tr><td>ZB-{n}<td>{title}<td>{day}<td><a href={url}>查看</a>") + "</table>",
    "a table for each row": rows('<table width="98%"><tr><td><a href={url}>{title}</a><td>{day}</table>'),
    "definition list": "<dl>" + rows("<dt><a href={url}>{title}</a><dd>{day}") + "</dl>",
    "no row elements": rows("<a href={url}>{title}</a><span>{day}</span><br>"),
    "card with a calendar leaf": rows(
        "<a class=card href={url}><div class=leaf><b>0{n}</b><span>2024-05</span></div>"
        "<div><h3>{title}</h3><p>本项目已具备招标条件，现对第{n}标段进行公开招标，欢迎符合条件的单位参加。</p></div></a>"
    ),
    "picture first": rows(
        '<article><a href={url}><img src=i.png></a><h2><a href={url}>{title}</a></h2><time datetime="{day}">May</time>'
        "<a href={url}#comments>3 comments</a></article>"
    ),
    "link in a script": rows("<p><a href=# onclick=\"window.open('{url}')\">{title}</a><span>{day}</span></p>"),
    "clickable table row": "<table>" + rows("<tr onclick=\"location.href='{url}'\"><td>{title}<td>{day}") + "</table>",
    "function of the page": "<script>function show(id) { window.open('/n/' + id + '.html'); }</script>"
    + rows("<p><a href=\"javascript:show('{n}')\">{title}</a><span>{day}</span></p>"),
    "function of two arguments": "<script>function show(id, kind) { open('/' + kind + '/' + id + '.html'); }</script>"
    + rows("<p><a href=\"javascript:show({n}, 'n')\">{title}</a><span>{day}</span></p>"),
    "window of a given size": rows("<p><a href=# onclick=\"pop('{url}', 800, 600)\">{title}</a><span>{day}</span></p>"),
    "address in any attribute": rows('<p><a href="javascript:;" data-link="{url}">{title}</a><span>{day}</span></p>'),
    "buyer first": "<table>"
    + rows(
        "<tr><td><a href=/org/{n}.html>青河市第{n}建设投资集团有限责任公司</a><td><a href={url}>{title}</a><td>{day}"
    )
    + "</table>",
    "file beside the title": "<table>"
    + rows("<tr><td><a href={url}>{title}</a><td><a href=/f/{n}.pdf>{title}招标文件.pdf</a><td>{day}")
    + "</table>",
    "headings with no row elements": rows("<h3><a href={url}>{title}</a></h3><p>{day}</p><p>欢迎参加。</p>"),
    "hidden tab": f"<div><ul>{rows(PLAIN)}</ul></div><div style='display:none'><ul>{rows(PLAIN, [7, 8, 9])}</ul></div>",
    "records in a script": '<script type="text/xml"><datastore><recordset>'
    + rows("<record><![CDATA[<tr><td><a href={url}>{title}</a></td><td>{day}</td></tr>]]></record>")
    + "</recordset></datastore></script>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_main_list_is_found_among_menus(layout):
    assert read(page(LAYOUTS[layout])) == expected()


def test_two_notices_beat_a_longer_sidebar():
    assert read(page(f"<ul>{rows(PLAIN, [1, 2])}</ul>")) == expected([1, 2])


def test_selectors_survive_a_changed_page():
    guess = guess_list(Source(page(f'<ul class="clearfix notice-list">{rows(PLAIN)}</ul>'), URL))
    assert (guess.rows, guess.notes) == ("ul.notice-list li", [])
    later = page(f'<ul>{POPULAR}</ul><section><ul class="notice-list">{rows(PLAIN, [7, 8])}</ul></section>')
    assert [row.title for row in read_rows(Source(later, URL), guess.rows, guess.fields)] == [title(7), title(8)]


def test_rows_that_open_by_an_unknown_script_give_ids():
    html = page(rows('<p><a href="javascript:void(0)" onclick="view(\'A{n}\')">{title}</a><span>{day}</span></p>'))
    assert [row.id for row in read_list(html, URL).rows] == [f"A{n}" for n in NUMBERS]


@pytest.mark.parametrize("html", ["", MENU, "<div id=app></div>", '{"rows": []}'])
def test_a_page_without_a_list(html):
    assert guess_list(Source(html, URL)) is None
    assert read_list(html, URL).rows == []


def test_a_doubtful_list_is_said_to_be_so():
    assert not guess_list(Source(page(""), URL)).is_sure


def test_a_rival_list_is_named():
    html = f"<ul class=works>{rows(PLAIN, [1, 2, 3, 4])}</ul><ul class=goods>{rows(PLAIN, [5, 6, 7, 8])}</ul>"
    assert "--rows 'ul.goods li'" in guess_list(Source(html, URL)).notes[0]


def test_a_platform_shows_without_its_rows():
    html = "<script>post('/rest/inteligentSearch/getFullTextData')</script>"
    assert recognise_preset(Source(html, URL)) == "epoint-search"


@pytest.mark.parametrize(
    ("feed", "entry"),
    [
        (
            "<rss><channel>%s</channel></rss>",
            "<item><title>{title}</title><link>{url}</link><pubDate>{day}</pubDate></item>",
        ),
        (
            '<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">%s</feed>',
            '<entry><title>{title}</title><link rel="edit" href="/"/>'
            '<link href="{url}"/><updated>{day}</updated></entry>',
        ),
    ],
)
def test_feeds(feed, entry):
    assert read(feed % rows(entry)) == expected()


RIVAL = "".join(f"<li><a href=/other/{n}.html>{title(n)}</a><span>2024-04-{n}</span>" for n in range(10, 22))


@pytest.mark.parametrize(
    ("above_rival", "above", "below"),
    [
        ("", "", "<p><b>1</b> <a href=index_2.html>2</a></p>"),
        ("", "", "<p>共6条 首页 尾页</p>"),
        ("", "<p>当前位置：招标公告</p>", ""),
        ("<h3>点击排行</h3>", "", ""),
        ("<a href=# title=next></a>", "<p>当前位置：招标公告</p>", ""),
    ],
)
def test_what_stands_beside_a_list_tells_it_from_a_longer_one(above_rival, above, below):
    html = f"<div class=a>{above_rival}<ul>{RIVAL}</ul></div><div class=b>{above}<ul>{rows(PLAIN)}</ul>{below}</div>"
    assert read(html) == expected()


def test_a_list_of_one_is_known_by_its_pager():
    html = page(f"<ul class=list>{rows(PLAIN, [1])}</ul><p>共1条</p>")
    assert read(html) == expected([1])
    guess = guess_list(Source(html, URL))
    later = Source(page(f"<ul class=list>{rows(PLAIN)}</ul>"), URL)
    assert len(read_rows(later, guess.rows, guess.fields)) == len(NUMBERS)


def test_both_columns_of_a_grid():
    grid = "".join("<tr>" + rows("<td><a href={url}>{title}</a>", [n, n + 1]) for n in (1, 3, 5, 7))
    assert [row.title for row in read_list(f"<table>{grid}</table>", URL).rows] == [title(n) for n in range(1, 9)]


def test_an_argument_that_varies_is_not_written_into_the_address():
    script = "<script>function show(id, kind) { open('/' + kind + '/' + id + '.html'); }</script>"
    html = script + rows("<p><a href=\"javascript:show({n}, 'k{n}')\">{title}</a><span>{day}</span></p>")
    assert [(row.id, row.url) for row in read_list(html, URL).rows] == [(str(n), None) for n in NUMBERS]


FEATURED = "<div class=lead><img src=i.png><h3><a href={url}>{title}</a></h3><p>欢迎参加。</p><time>{day}</time></div>"


@pytest.mark.parametrize(
    ("above", "pins"),
    [
        (f"<ul class=pins>{rows(PLAIN, [8, 9])}</ul>", [8, 9]),
        (f"<div class=pins><b>置顶</b><ul>{rows(PLAIN, [9])}</ul></div>", [9]),
        (rows(FEATURED, [9]), [9]),
        (f"<div class=pins><b>中标结果</b><ul>{rows(PLAIN, [8, 9])}</ul></div>", []),
        (f"<ul class=pins>{rows(PLAIN, [8, 9])}</ul><h2>招标公告</h2>", []),
        (f"<ul class=pins>{rows(PLAIN, [8, 9]).replace('/n/', '/other/')}</ul>", []),
    ],
)
def test_pinned_rows_belong_to_the_list_and_another_list_does_not(above, pins):
    assert read(page(f"{above}<ul class=list>{rows(PLAIN)}</ul>")) == expected([*pins, *NUMBERS])


def test_the_list_under_the_pages_heading():
    bare = "<li><a href={url}>{title}</a>"
    html = f"<div class=a><ul>{rows(bare, range(11, 21))}</ul></div><div><h1>招标公告</h1><ul>{rows(bare)}</ul></div>"
    assert [row[:2] for row in read(html)] == [row[:2] for row in expected()]


@pytest.mark.parametrize("day", ["{n}. März 2024", "{n} de marzo de 2024", "{n}. 3. 2024"])
def test_european_dates_speak_for_a_list(day):
    listed = rows("<li><a href={url}>{title}</a><span>" + day + "</span>", [1, 2, 3])
    found = read(f"<div class=a><ul>{POPULAR}</ul></div><div class=b><ul>{listed}</ul></div>")
    assert [row[2] for row in found] == ["2024-03-01", "2024-03-02", "2024-03-03"]

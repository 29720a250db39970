import json
from html import escape

import pytest

from bloomcrawl.extract import Source, compile_extractor
from bloomcrawl.infer.lists.data_lists import guess_data_list
from bloomcrawl.infer.lists.reader import guess_list, read_list, read_rows

TITLES = [f"第{n}中学教学楼改造工程施工招标公告" for n in (1, 2, 3)]
ROWS = [
    {
        "imgUrl": f"/i/{n}.png",
        "areaName": "市辖区",
        "title": title,
        "endTime": "2024-06-01",
        "linkurl": f"/n/{n}.html",
        "webdate": "2024-05-04",
    }
    for n, title in enumerate(TITLES)
]
AREAS = [{"id": n, "name": f"第{n}开发区"} for n in range(30)]


def source(reply):
    return Source(reply if isinstance(reply, str) else json.dumps(reply), "http://example.org/api")


def read(reply):
    guess = guess_data_list(source(reply))
    return guess, read_rows(source(reply), guess.rows, guess.fields)


@pytest.mark.parametrize(
    "reply",
    [
        ROWS,
        {"areas": AREAS, "result": {"records": ROWS}},
        {"custom": json.dumps({"列表": ROWS})},
        {"data": json.dumps(ROWS)},
        {"hits": {"hits": [{"_source": row} for row in ROWS]}},
        f"cb({json.dumps({'datas': ROWS})});",
        {"html": "".join("<li><a href={linkurl}>{title}</a><i>{webdate}</i></li>".format(**row) for row in ROWS)},
        {"html": "".join("<tr><td><a href={linkurl}>{title}</a><td>{webdate}</tr>".format(**row) for row in ROWS)},
    ],
    ids=range(8),
)
def test_rows_and_fields_wherever_they_lie(reply):
    _, rows = read(reply)
    assert [(row.url, row.title, row.published) for row in rows] == [
        (f"http://example.org/n/{n}.html", title, "2024-05-04") for n, title in enumerate(TITLES)
    ]


def test_rows_without_links_are_known_by_an_id_that_tells_them_apart():
    listed = [
        {"siteId": 1, "articleId": f"a+{n}", "xmmc": title, "fbsj": 1714780800000} for n, title in enumerate(TITLES)
    ]
    guess, rows = read({"result": {"data": {"data": listed}}})
    assert (rows[2].id, rows[2].title, rows[2].published[:10]) == ("a+2", TITLES[2], "2024-05-04")
    assert guess.preset == "zcy"


@pytest.mark.parametrize(
    ("around", "key", "value"),
    [
        ({"totalCount": "47", "pageSize": 3}, "total_rows", "47"),
        ({"count": 47}, "total_rows", 47),
        ({"count": 3}, "total_rows", None),
        ({"total": 0}, "total_rows", None),
        ({"page": {"total_pages": 16, "current": 1}}, "total_pages", 16),
        ({"links": {"next": "http://example.org/api?after=3"}}, "next", "http://example.org/api?after=3"),
        ({"iterationNextToken": "c2Vjb25k"}, "cursor", "c2Vjb25k"),
        ({"nextPage": "2"}, "cursor", None),
    ],
)
def test_totals_and_ways_on(around, key, value):
    reply = source({"rows": ROWS, **around})
    spec = getattr(guess_data_list(reply), key)
    assert (spec and compile_extractor(spec).first(reply, {})) == value


@pytest.mark.parametrize(
    "reply", ["<p>Please sign in</p>", {"code": 800, "message": "too frequent"}, {"rows": []}, [1, 2]]
)
def test_a_reply_without_rows(reply):
    assert guess_data_list(source(reply)) is None


def test_the_place_of_a_row_in_a_data_set_is_not_its_id():
    tables = "".join(
        f'<Table diffgr:id="Table{n}"><GGID>{n}</GGID><BT>{title}</BT></Table>' for n, title in enumerate(TITLES)
    )
    reply = Source(f'<diffgr:diffgram xmlns:diffgr="urn:d">{tables}</diffgr:diffgram>', "http://a.test/", "text/html")
    assert guess_data_list(reply).fields["id"] == {"xml": "GGID"}


def links(titles):
    return "<ul>" + "".join(f'<li><a href="/n/{n}.html">{title}</a></li>' for n, title in enumerate(titles)) + "</ul>"


def test_html_in_xml():
    reply = Source(f"<string>{escape(links(TITLES))}</string>", "http://a.test/", "text/xml")
    guess = guess_data_list(reply)
    assert [row.title for row in read_rows(reply, guess.rows, guess.fields)] == TITLES


NEWS = json.dumps([{"title": f"领导调研之{n}", "url": f"/x/{n}.html", "date": "2024-01-02"} for n in range(5)])
MORE_TITLES = [f"第{n}中学教学楼改造工程施工招标公告" for n in range(10)]


def test_a_sidebars_rows_in_a_script_give_way_and_are_named():
    page = Source(f"<script>var hotNews = {NEWS}, list = {json.dumps(ROWS)}</script>", "http://a.test/")
    guess = guess_list(page)
    assert [row.title for row in read_rows(page, guess.rows, guess.fields)] == TITLES
    assert "`hotNews` are not read" in guess.notes[0]


def test_a_paged_list_without_dates_outranks_a_few_rows_in_a_script():
    page = f'<h1>招标公告</h1>{links(MORE_TITLES)}<a href="?page=2">下一页</a><script>var news = {NEWS}</script>'
    assert [row.title for row in read_list(page, "http://a.test/").rows] == MORE_TITLES


def test_drawn_rows_with_shortened_titles_keep_their_links():
    data = json.dumps([{"id": n, "title": title, "date": "2024-01-02"} for n, title in enumerate(MORE_TITLES)])
    page = f"{links(title[:14] + '...' for title in MORE_TITLES)}<script>var rows = {data}</script>"
    assert read_list(page, "http://a.test/").rows[0].url == "http://a.test/n/0.html"

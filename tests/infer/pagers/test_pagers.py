import pytest

from bloomcrawl.extract import Source, compile_extractor
from bloomcrawl.infer.lists.reader import guess_list, read_list

FOLDER = "http://example.org/news/"
ROWS = "".join(
    f"<li><a href=/n/{n}>Next steps for the harbour bridge, lot {n}</a><i>2024-05-0{n}</i>" for n in range(1, 6)
)


def page(pager):
    return f"<ul class=list>{ROWS}</ul><div>{pager}</div>"


def guess(pager, name=""):
    return guess_list(Source(page(pager), FOLDER + name))


@pytest.mark.parametrize(
    ("here", "pager"),
    [
        ("", "<a href=a>上一页</a><a href=go>[下一页]</a><a href=z>尾页</a>"),
        ("", "<a href=go class=Next>下页</a><a href=z class=Next>尾页</a>"),
        ("", "<a href=go>Next&nbsp;›</a><a href=z>Last »</a>"),
        ("", "<a href=z>Next month</a><a href=go>Следующая</a>"),
        ("", "<a href=go>← Older posts</a>"),
        ("", "<a href=go>下 一 页</a>"),
        ("", "<a href=go>Next 20 results »</a>"),
        ("", "<a href=go title='Zur nächsten Seite'></a>"),
        ("", "<a href=go aria-label='Next page'><svg></svg></a>"),
        ("", "<link rel=next href=go>"),
        ("", "<p class=pager><a href=a><img src=/i/prev.gif></a><a href=go><img src=/i/next.gif></a></p>"),
        ("", "<p class=pager><a href=go>&gt;</a><a href=z>&gt;&gt;</a></p>"),
        ("", "<a href=# onclick=\"location.href=encodeURI('./go')\">下一页</a>"),
        ("", "<b>1</b> <a href=go>2</a> <a href=c>3</a> <a href=z>»</a>"),
        ("b", "<ul><li><a href=a>1</a><li class=active><a href=b>2</a><li><a href=go>3</a></ul>"),
        ("b", "<a href=a>1</a><span class=current>2</span><a href=go>3</a><a href=d>4</a>"),
        ("", "<select onchange=jump()><option value=./ selected>1<option value=./go>2</select>"),
    ],
)
def test_the_next_link_and_an_extractor_that_finds_it(here, pager):
    source = Source(page(pager), FOLDER + here)
    found = compile_extractor(guess(pager, here).paging.keys["next"]).first(source, {})
    assert source.resolve(found) == read_list(page(pager), FOLDER + here).next == f"{FOLDER}go"


@pytest.mark.parametrize(
    ("here", "pager"),
    [
        ("c", "<a href=b>上一页</a><a href=c>下一页</a>"),
        ("c", "<a href=a>1</a><a href=b>2</a><b>3</b><span>Next</span>"),
        ("c", "<a href=b>Previous</a><a class=disabled href=d>Next</a>"),
        ("page/9/", "<a href=../8/>Next entries »</a>"),
        ("", "<a href=#page=2>下一页</a>"),
        ("", "<a href=x>下一篇</a><a class=carousel-next href=y>›</a>"),
        ("", "<table id=calendar><tr><td>1<td><a href=d2>2</a><td><a href=d3>3</a></table>"),
        ("", "<a href=# onclick=\"load('/list.do?c=7', '2')\">下一页</a>"),
    ],
)
def test_what_is_no_next_link(here, pager):
    assert read_list(page(pager), FOLDER + here).next is None


@pytest.mark.parametrize(
    "link", ["?page=2", "./?page=2", "/news/?page=2", "//example.org/news/?page=2", FOLDER + "?page=2"]
)
def test_an_address_shows_the_next_page_however_it_is_written(link):
    pager = f"<a href=/sport/?page=2>体育</a><a href={link}>继续</a>"
    assert read_list(page(pager), FOLDER).next == FOLDER + "?page=2"


def test_the_page_number_decides_when_the_words_mislead():
    pager = "<a href=../4/>« Previous</a><a href=../2/>Next »</a>"
    assert read_list(page(pager), f"{FOLDER}page/3/").next == f"{FOLDER}page/4/"


@pytest.mark.parametrize(
    ("second", "third", "template"),
    [
        ("?c=2&p=2", "?c=2&p=3", "?c=2&p={{ page }}"),
        ("index_1.html", "index_2.html", "index_{{ page - 1 }}.html"),
        ("?start=20", "?start=40", "?start={{ page * 20 - 20 }}"),
    ],
)
def test_bare_numbers_give_a_url_template(second, third, template):
    paging = guess(f"<a href=./>1</a> <a href='{second}'>2</a> <a href='{third}'>3</a>").paging
    assert paging.keys == {"url": FOLDER + template, "first": {"url": FOLDER}}
    assert paging.next_url == FOLDER + second


@pytest.mark.parametrize(
    ("script", "template", "following", "preset"),
    [
        ('createPageHTML(25, 0, "index", "html");', "index_{{ page - 1 }}.html", "index_1.html", "trs"),
        ('createPageHTML(25, 24, "index", "html");', "index_{{ page - 1 }}.html", None, "trs"),
        ("Pager({size:25, current:3, prefix:'index',suffix:'htm'});", "index_{{ page - 1 }}.htm", "index_4.htm", "trs"),
        ("createPageHTML('page_div',25, 1,'list','shtml',490);", "list_{{ page }}.shtml", "list_2.shtml", None),
        (
            'var currentPage = 0; var countPage = 25; write("<a href=\\"index"+"_" + nextPage + "."+"html\\">");',
            "index_{{ page - 1 }}.html",
            "index_1.html",
            "trs",
        ),
    ],
)
def test_pagers_that_a_script_writes(script, template, following, preset):
    found = guess(f"<script>{script}</script>")
    assert found.paging.keys["url"] == FOLDER + template
    assert (found.paging.next_url, found.paging.pages, found.preset) == (following and FOLDER + following, 25, preset)


def test_a_postback_carries_its_state():
    found = guess(
        "<form method=post action=More.aspx><input type=hidden name=__VIEWSTATE value=abc>"
        "<input name=q value='{{ x }}'>"
        "<a href=\"javascript:__doPostBack('List$Pager','Page$2')\">下一页</a></form>"
    )
    assert found.preset == "aspnet"
    assert found.paging.keys == {
        "url": f"{FOLDER}More.aspx",
        "first": {"url": FOLDER},
        "carry": {"viewstate": '[name="__VIEWSTATE"]::attr(value)'},
        "form": {
            "__VIEWSTATE": "{{ carry.viewstate }}",
            "q": "{{ '{' }}{ x }}",
            "__EVENTTARGET": "List$Pager",
            "__EVENTARGUMENT": "Page${{ page }}",
        },
    }


def test_a_form_that_a_script_submits():
    found = guess(
        "<form method=post action=/find><input name=until value=2024-05-09>"
        "<input type=hidden name=pageNo value=1></form>"
        "<a href='javascript:go(2)'>下一页</a>"
    )
    assert found.paging.keys == {
        "url": "http://example.org/find",
        "form": {"until": "2024-05-09", "pageNo": "{{ page }}"},
    }


def test_a_script_that_cannot_be_followed_gives_no_paging():
    found = guess("<a href='javascript:go(2)'>下一页</a>")
    assert found.paging is None


@pytest.mark.parametrize(
    ("pager", "following"),
    [
        ("<a href=list_1.html>首页</a><a href=list_1.html>下一页</a>", None),
        ("第3/3页 <a href=?page=4>下一页</a>", None),
        ("第3/13页 <a href=?page=4>下一页</a>", "?page=4"),
        ("第3/33页 <a href=?page=4>下一页</a>", "?page=4"),
        ("<p class=slider><a href=/promo/3>Next</a></p>", None),
        ("<p class=blog-pager><a class=older-link href=go>Mais antigos</a></p>", "go"),
        (
            "<a href=javascript:go(2)>下一页</a><script>function go(p) { location = 'l.jsp?c=4&p=' + p; }</script>",
            "l.jsp?c=4&p=2",
        ),
        (
            "<script>\n// createPageHTML(5, 0, 'demo', 'html');\ncreatePageHTML(8, 0, 'index', 'html');</script>",
            "index_1.html",
        ),
    ],
)
def test_what_the_rest_of_the_pager_says(pager, following):
    assert read_list(page(pager), FOLDER).next == (following and FOLDER + following)


def own_pages(topic):
    return f"<p class=pages><a href=/topic?t={topic}>1</a>, <a href='/topic?t={topic}&start=10'>2</a></p>"


@pytest.mark.parametrize(
    ("here", "pager", "following"),
    [
        ("p2", "<a href=p3>3</a> <b>2</b> <a href=./>1</a>", "p3"),
        ("", "<b>1</b> <a class=UnselectedPage href=a>2</a> <a class=UnselectedPage href=b>3</a>", "a"),
        ("", "<b>1</b> <a class=inactive-page href=a>2</a>", "a"),
        ("", "<b>1</b> <a class=selector href=a>2</a> <a class=selector href=b>3</a>", "a"),
        ("", "<b>1</b> <a aria-current=false href=a>2</a> <a aria-current=false href=b>3</a>", "a"),
        ("a", "".join(f"<a class='hover:dark {n * 'on'}' href={'zab'[n]}>{n + 1}</a>" for n in range(3)), "b"),
        ("", "<b>Seite 1</b> <a href=a>Seite 2</a> <a href=b>Seite 3</a>", "a"),
        ("?p=2", "<a href=?p=1>1</a> <b>2</b> <a href=?p=3>3</a> <a href=?p=4>Next 3</a>", "?p=3"),
        ("", f"{own_pages(7)}{own_pages(8)}<p><b>1</b> <a href=?start=25>2</a></p>", "?start=25"),
        ("", own_pages(7) + own_pages(8), None),
        ("", "<a href=a>1-10</a> <a href=b>11-20</a> <a href=c>21-50</a>", None),
        ("", "<b>10</b> <a href=a>20</a> <a href=b>30</a>", None),
        ("", "<a href=/rate?v=1>1</a> <a href=/rate?v=2>2</a> <a href=/rate?v=3>3</a>", None),
        ("", "Comments: <a href=harbour/#comments>2</a>", None),
        ("", "<a href=?limit=1>1</a> <a href=?limit=2>2</a>", None),
        ("", "<a class=on href=?page=1>1</a> <a href=?page=1>下一页</a>", None),
    ],
)
def test_what_a_pagers_numbers_mean(here, pager, following):
    assert read_list(page(pager), FOLDER + here).next == (following and FOLDER + following)


@pytest.mark.parametrize(
    ("here", "pager", "following"),
    [
        ("page2/", "<a href=../>Nyere</a> <a href=../page3/>Eldre</a>", "page3/"),
        ("?skip=10", "<a href=?skip=20>Previous 10</a> <a href=./>Next 10</a>", "?skip=20"),
        ("index2.html", "<a href=index.html>«</a> <a href=index3.html>»</a>", "index3.html"),
        ("", "<a href=index_2.html><img src=3.gif></a> <a href=index_9.html><img src=4.gif></a> 共9页", "index_2.html"),
        ("", "<a href=?p=2><i>chevron_right</i></a>", "?p=2"),
        ("", "<a href=?after=abc>Mehr laden</a>", "?after=abc"),
        ("", "<a href=go><span class=sr-only>Next</span><span>Next</span></a>", "go"),
        ("", "<span id=/news/list_2.jsp title=下一页>下一页</span>", "list_2.jsp"),
        ("", "<a href=index_1.html><img src=3.gif></a> <a href=index_2.html><img src=4.gif></a> 共3页", None),
        ("", "".join(f"<p>Radweg {n} <a href={n}0.html>weiter</a></p>" for n in range(1, 4)), None),
        ("", "<a href=35.htm>&gt;</a>", "35.htm"),
        ("list_7.html", "<a href=list_8.html>公司新闻</a>", None),
        ("?page=2", "".join(f"<a href=?page={n}>Topic {'abcdefg'[n]}</a>" for n in range(1, 7)), None),
        ("", "<p>Helfen Sie uns. <a href=/spenden>weiter</a></p>", None),
        ("", "<a href=aeltere/>Ältere Menschen</a>", None),
        ("", "<a href=/events?month=2024-07>Next »</a>", None),
        ("", "<link rel=next href=/about/>", None),
        ("?page=3", "<p class=item--disabled><a href=?page=4>Next</a></p>", None),
    ],
)
def test_what_a_links_address_adds_to_its_words(here, pager, following):
    assert read_list(page(pager), FOLDER + here).next == (following and FOLDER + following)


WIDGET = """<script>var pageIndex = %d; $("#p").pagination({pageIndex: pageIndex, pageSize: 15, total: 38});
$("#p").on("pageClicked", function (event, data) { if (data.pageIndex == 0) { location.href = "/news/all.html"; }
else { window.location.href = "/news/" + (data.pageIndex + 1) + ".html"; } })</script>"""


@pytest.mark.parametrize(
    ("pager", "template", "first", "following"),
    [
        (WIDGET % 0, "{{ page }}.html", "all.html", "2.html"),
        (WIDGET % 1, "{{ page }}.html", "all.html", "3.html"),
        (WIDGET % 2, "{{ page }}.html", "all.html", None),
        (
            "<script>draw({pages: 3, curr: 1, jump: e => { location = 'i_' + (e.curr - 1) + '.htm' }})</script>",
            "i_{{ page - 1 }}.htm",
            "",
            "i_1.htm",
        ),
        (
            "<select onchange=\"location='?page='+this.value\"><option selected>1<option>2<option>3</select>",
            "?page={{ page }}",
            "",
            "?page=2",
        ),
        (
            "<script>$('.p').pager({totalPage: 3, callback: function (page) {"
            " if (page == 1) location.href = 'all.html'; else location.href = 'i_' + page + '.html'; }})</script>",
            "i_{{ page }}.html",
            "all.html",
            "i_2.html",
        ),
        (
            """<script>var currentPage = Number("0"), countPage = parseInt('3');"""
            """ write("i" + "_" + next + "." + "htm")</script>""",
            "i_{{ page - 1 }}.htm",
            "i.htm",
            "i_1.htm",
        ),
        ('<script>createPageHTML(3, 0, 41, "i", "htm")</script>', "i_{{ page - 1 }}.htm", "i.htm", "i_1.htm"),
    ],
)
def test_addresses_that_a_pagers_handler_joins(pager, template, first, following):
    paging = guess(pager).paging
    assert paging.keys == {"url": FOLDER + template, "first": {"url": FOLDER + first}}
    assert (paging.next_url, paging.pages) == (following and FOLDER + following, 3)

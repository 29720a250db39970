import pytest

from bloomcrawl.extract import Source
from bloomcrawl.infer.pagers.notice_pages import next_notice_page

ORIGIN = "http://example.org"


def following(path, page, number=2):
    source = Source(page, ORIGIN + path)
    url = next_notice_page(source, source, number, {source.url})
    return url and url.removeprefix(ORIGIN)


@pytest.mark.parametrize("label", ["下一页", "[2]", "第2页", "Next »", "&gt;"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("/n/7.html", "/n/7_2.html"),
        ("/n/7.html", "/n/7_1.html"),
        ("/n/7_1.html", "/n/7_2.html"),
        ("/n/7.html", "/n/7_p2.html"),
        ("/n/7.html", "/n/7_02.html"),
        ("/n/7/", "/n/7/2/"),
        ("/n/7/index.html", "/n/7/index_2.html"),
        ("/view?id=7", "/view?id=7&page=2"),
        ("/view?pageNo=1&id=7", "/view?id=7&pageNo=2"),
    ],
)
def test_the_second_page_is_found(first, second, label):
    assert following(first, f'<div>第1页/共2页 <a href="{second}">{label}</a></div>') == second


@pytest.mark.parametrize(
    ("first", "link", "label"),
    [
        ("/n/1.html", "/n/2.html", "下一页"),
        ("/n/7_1.html", "/n/7_2.html", "下一页"),
        ("/view?id=1", "/view?id=2", "下一页"),
        ("/view?pageId=1", "/view?pageId=2", "下一页"),
        ("/view?p=1", "/view?p=2", "下一页"),
        ("/n/7.html", "/n/7-2.html", "下一篇"),
        ("/n/7.html", "/n/7-2.html", "第二标段招标公告"),
        ("/n/7.html", "/list_2.html", "2"),
        ("/n/7.html", "/n/7.html?comment_page=2", "2"),
    ],
)
def test_another_notice_or_list_is_no_page(first, link, label):
    assert following(first, f'<a href="{link}">{label}</a>') is None


def test_a_pager_that_trs_writes_by_script():
    page = '<script>createPageHTML(3, 0, "t20260504_7", "html");</script>'
    pages = [following("/t20260504_7.html", page, number) for number in (2, 3, 4)]
    assert pages == ["/t20260504_7_1.html", "/t20260504_7_2.html", None]


@pytest.mark.parametrize(("label", "second"), [("第{}页", "/n/7_2.html"), ("第{}标段", None)])
def test_a_pager_may_be_a_select(label, second):
    options = f'<option value="7.html">{label.format(1)}<option value="7_2.html">{label.format(2)}'
    assert following("/n/7.html", f"<select>{options}</select>") == second


NUMBERS = "<option value=1 selected>1<option value=2>2<option value=3>3"


@pytest.mark.parametrize(
    ("first", "pager", "third"),
    [
        ("/n/7.html", "<select onchange=\"location.href='7_'+this.value+'.html'\">{}</select>", "/n/7_3.html"),
        (
            "/v?id=7",
            "<select onchange=\"location='?id=7&page='+this.options[this.selectedIndex].value\">{}</select>",
            "/v?id=7&page=3",
        ),
        (
            "/n/7.html",
            "<select onchange=go(this.value)>{}</select>"
            "<script>function go(p) {{ location = '7_' + p + '.html' }}</script>",
            "/n/7_3.html",
        ),
        (
            "/v?id=7",
            "<form><input type=hidden name=id value=7><select name=page onchange=form.submit()>{}</select></form>",
            "/v?id=7&page=3",
        ),
        ("/n/7.html", "<select name=lots>{}</select>", None),
        ("/v?id=7", "<select onchange=\"location='?id=7&lot='+this.value\">{}</select>", None),
    ],
)
def test_a_select_of_bare_numbers(first, pager, third):
    assert [following(first, pager.format(NUMBERS), number) for number in (3, 4)] == [third, None]

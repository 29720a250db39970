import pytest

from bloomcrawl.extract import Source
from bloomcrawl.extract.bodies import read_body

TEXT = "现对本项目进行公开招标。"


def is_shown(head, attributes='class="x" id="part2"'):
    page = Source(f"{head}<div id=text><p>{TEXT}</p><div {attributes}>另一段</div></div>", "https://example.org/")
    before = page.html.html
    text = read_body(page.html.select_one("#text"), page.url).text
    assert page.html.html == before
    assert text in (TEXT, f"{TEXT}\n另一段")
    return text != TEXT


@pytest.mark.parametrize(
    "rules",
    [
        ".x{display:none}",
        "<!-- /* old */ p {color: red} .y, #text > div.x { DISPLAY: none !important; } -->",
        '@charset "utf-8"; #part2 {visibility: hidden}',
        "@media print {p {color: red}} a:hover, .x {display: none} }{",
    ],
)
def test_a_rule_hides_text(rules):
    assert not is_shown(f"<style>{rules}</style>")


@pytest.mark.parametrize(
    "head",
    [
        "<style>@media print {.x {display: none}}</style>",
        "<style media=print>.x {display: none}</style>",
        "<style>/* .x {display: none} */ .x:after, .other .x, .x > , ..x {display: none}</style>",
        "<style>.x {display: none} .x.open {display: block}</style>",
        "<style>.x {display: none}</style><script>$('.x').show()</script>",
        "<style>.x {display: none}</style><script>function show(n) { $('#part' + n).show() }</script>",
        '<style>.x {display: none}</style><a href="#part2">结果</a>',
    ],
)
def test_text_that_a_reader_can_see_is_kept(head):
    assert is_shown(head)


@pytest.mark.parametrize("attributes", ['class="x tab-pane"', 'class="x" style="display: block"'])
def test_the_element_may_show_that_it_is_switched(attributes):
    assert is_shown("<style>.x {display: none}</style>", attributes)


def test_the_other_panes_are_kept_beside_the_open_one():
    panes = f'<div class="box on">{TEXT}</div><div class="box">另一段</div>'
    page = Source(f"<style>.box {{display: none}} .on {{display: block}}</style>{panes}", "https://example.org/")
    assert read_body(page.html, page.url).text == f"{TEXT}\n另一段"

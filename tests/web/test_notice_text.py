"""What the pages of notices are made from, with no server."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bloomcrawl.web import notices
from bloomcrawl.web.language import CHINESE, Translator
from bloomcrawl.web.notices import changes
from bloomcrawl.web.notices.changes import changes_between, passages
from bloomcrawl.web.notices.facts import ShownFacts
from bloomcrawl.web.notices.results import FILTER_LABELS, SWITCH_LABELS
from bloomcrawl.web.scraped import ScrapedBody, body_of


def shown(old, new):
    forms = {"del": "[-{}]", "ins": "[+{}]", "": "{}"}
    found = passages(old, new, changes_between(old, new))
    return ["".join(forms[tag].format(text) for tag, text in passage) for passage in found]


def body(html):
    return ScrapedBody.of(SimpleNamespace(body_html=html, url=None))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("预算128.5万元", "预算138.5万元", ["预算[-128.5][+138.5]万元"]),
        ("截止3月9日9:30止", "截止4月2日9:30止", ["截止[-3月9][+4月2]日9:30止"]),
        ("甲\n乙\n丙", "甲\n丙\n丁", ["[-乙]", "[+丁]"]),
        ("招 标\n\n公告", "招标公\n告", []),
        ("", "新", ["[+新]"]),
        ("前" * 40 + "one" + "后" * 40, "前" * 40 + "once" + "后" * 40, [f"…{'前' * 24}[-one][+once]{'后' * 24}…"]),
    ],
)
def test_changes_are_whole_words_with_their_context(old, new, expected):
    assert shown(old, new) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.text("甲乙丙1. a\n", max_size=40)] * 2)
def test_the_changes_turn_the_old_text_into_the_new(old, new):
    result = old
    for change in reversed(changes_between(old, new)):
        result = result[: change.old[0]] + new[slice(*change.new)] + result[change.old[1] :]
    assert "".join(result.split()) == "".join(new.split())


def test_past_the_limit_a_passage_is_one_change(monkeypatch):
    monkeypatch.setattr(changes, "MOST_LINES", 2)
    monkeypatch.setattr(changes, "MOST_WORDS", 2)
    assert shown("头\n甲\n不变的行\n乙\n尾", "头\n丙\n不变的行\n丁\n尾") == ["[-甲 不变的行 乙][+丙 不变的行 丁]"]


def test_a_changed_cell_is_shown_with_its_row():
    table = "<table><tr><td><p>品目</p></td></tr><tr><td><p>服务器</p></td><td><p>{}</p></td></tr></table>"
    (passage,) = shown(body(table.format(6)).text, body(table.format(8)).text)
    assert passage.split() == ["服务器", "[-6][+8]"]


def test_marks_nest_with_each_other_and_with_tags():
    assert body_of(body("a<b>b&lt;</b>d"), ["ab"], [(2, 5)]).split() == [
        "<div>",
        "<mark>a</mark><b><ins",
        'class="added"><mark>b</mark></ins><ins',
        'class="added">&lt;</ins></b><ins',
        'class="added">d</ins></div>',
    ]


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [
        (-1, ("closed", "closed")),
        (59.5, ("soon", "59 min left")),
        (47.9 * 60, ("soon", "47 h left")),
        (71 * 60, ("soon", "2 days left")),
        (73 * 60, ("open", "3 days left")),
    ],
)
def test_the_time_left_is_rounded_down(minutes, expected):
    notice = SimpleNamespace(open_until=datetime.now(UTC) + timedelta(minutes=minutes))
    assert ShownFacts(notice, Translator("en")).time_left == expected


def test_every_text_of_the_notice_modules_has_its_chinese():
    source = "".join(path.read_text("utf-8") for path in Path(notices.__file__).parent.glob("*.py"))
    texts = set(re.findall(r'(?:\b_\(|language_of\(request\)\(|ErrorPage\(\s*\S+, )"(.+?)"', source))
    assert len(texts) > 20
    assert {*texts, *FILTER_LABELS.values(), *SWITCH_LABELS.values()} - CHINESE.keys() == set()

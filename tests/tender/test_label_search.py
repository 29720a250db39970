import re

import pytest

from bloomcrawl.tender.label_search import _ROLES, find_labels
from bloomcrawl.tender.words import unrelated_character


def test_every_spelling_is_found_whole():
    for word, role in _ROLES.items():
        (label,) = find_labels(f"{word}:")
        assert (label.word, label.role, label.start, label.end) == (word, role, 0, len(word) + 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("报价", ["报价"]),
        ("中标价格:5万元", ["中标价格"]),  # two endings share a character
        ("第一中标候选人名称:", ["第一中标候选人名称"]),
        ("采购项目预算金额:", ["采购项目", "预算金额"]),  # the longer 项目预算金额 overlaps the first
        ("最高限价（含预算 ）:", ["最高限价"]),
        ("采购人应当答复", []),
        ("保证金金额:", []),
    ],
)
def test_labels_do_not_overlap_and_need_a_value(text, words):
    assert [label.word for label in find_labels(text)] == words


def test_a_label_has_its_note_and_colon():
    (label,) = find_labels("。预算金额（万元）为12")
    assert (label.note, label.has_colon, label.start, label.end) == ("（万元）", True, 1, 10)


def test_unrelated_characters_are_those_that_cannot_start_a_match():
    assert re.findall(unrelated_character(r"地 ?址|\d年"), "地点 2２a公司") == ["点", "公", "司"]

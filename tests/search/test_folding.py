"""Every way to find a notice by a word gives the same answer."""

import subprocess
import sys

import pytest

from bloomcrawl import iter_notices
from bloomcrawl.alerts.words import Words, fold_for_rules
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.query import search
from bloomcrawl.web.scraped import marked
from tests.support.store_samples import notice


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("招标", "招 标 公 告", True),
        ("招标公告", "招\u3000\u3000标\n公\xa0告", True),
        ("招标", "招\u200b标", True),
        ("5g专网", "５Ｇ 专网", True),
        ("工程", "\u2f2f程", True),
        ("招标", "招商投标", False),
        ("roadworks", "road works", False),
        pytest.param("盾构", "文" * 19_999 + "盾" + " " * 500 + "构", True, id="across two pieces of the index"),
    ],
)
def test_alerts_search_and_export_agree(project, store, index, word, text, found):
    store.add_rows([notice(1, title=None, body=text)])
    assert bool(Words([word]).find(fold_for_rules(text))) == found
    assert bool(list(iter_notices(project.store, words=word))) == found
    assert bool(search(index, Query(word)).entries) == found
    assert index.feed() == 0
    assert bool(search(index, Query(word)).entries) == found


def test_search_finds_a_word_without_its_last_accent(store, index):
    store.add_rows([notice(1, title="Café")])
    assert len(search(index, Query("cafe")).entries) == 1


def test_a_word_that_is_spaced_out_is_marked():
    assert marked("招 标 公 告 a b", ["招标", "ab"]) == "<mark>招 标</mark> 公 告 a b"


def test_matching_words_needs_no_numpy():
    code = "import sys, bloomcrawl.search.selecting, bloomcrawl.alerts.words; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

import random

import pytest

from bloomcrawl.search.folding import fold
from bloomcrawl.search.marking import word_spans


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ("编号：ＣＧ２０２６－１２号", ["cg2026-12"], ["ＣＧ２０２６－１２"]),
        ("招 标\u3000公告 a b", ["招标公告", "ab"], ["招 标\u3000公告"]),
        ("㈱ﬁ Straße,  data\ncentre", ["STRASSE", "data centre"], ["Straße", "data\ncentre"]),
        ("\u200b招\u200b标\u200b", ["招标"], ["招\u200b标"]),
        ("医院长 a.c abc", ["医院", "院长", "a.c"], ["医院长", "a.c"]),
        ("医院", ["", " "], []),
    ],
)
def test_words_are_found_as_the_text_writes_them(text, words, marked):
    assert [text[start:end] for start, end in word_spans(text, words)] == marked


def test_a_word_is_marked_exactly_where_it_matches():
    dice, alphabet = random.Random(1), "招标aＡb1 \u3000\n\u200bé\u0323ß¨\u2f2f工"
    for _ in range(2000):
        text, word = "".join(dice.choices(alphabet, k=20)), fold("".join(dice.choices(alphabet, k=dice.randint(1, 3))))
        assert bool(word_spans(text, [word])) == bool(word and word in fold(text)), (text, word)

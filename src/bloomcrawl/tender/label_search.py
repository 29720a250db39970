"""Finds every label in one pass over a text.

Labels start with a notice's commonest words, such as 采购 and 项目, but have few endings. So the search is for endings,
and the label is then looked up by the characters before one.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from msgspec import Struct

from bloomcrawl.tender.words import LABELS, WORDS, unrelated_character

NOTES = rf"(?:[\s\\]?（[^（）\n]{{0,24}}）|[\n/]{WORDS.unit}){{0,2}}"


class Label(Struct, frozen=True, gc=False):
    role: str
    word: str
    note: str  # what follows in brackets, often a unit
    has_colon: bool  # or a word such as 为
    start: int
    end: int


def _spellings(words: str) -> Iterator[str]:
    for word in words.split("|"):
        yield from map("".join, product(*(part.split(",") for part in re.split("[{}]", word))))


def _lengths_by_ending(words: Iterable[str]) -> dict[str, list[int]]:
    """The longest first. An ending is the last three characters, or a whole word of two."""
    lengths: dict[str, set[int]] = defaultdict(set)
    for word in words:
        lengths[word[-3:]].add(len(word))
    return {ending: sorted(each | lengths.get(ending[1:], set()), reverse=True) for ending, each in lengths.items()}


def _one_of(characters: Iterable[str]) -> str:
    return f"[{re.escape(''.join(sorted(set(characters))))}]"


def _ending_pattern(endings: Iterable[str], follower: str) -> str:
    """Matches the last two characters of any of these before `follower`. The cheapest checks come first."""
    before: dict[str, set[str]] = defaultdict(set)
    for ending in endings:
        before[ending[-2:]].add(ending[:-2])
    exact = (re.escape(pair) + ("" if "" in firsts else f"(?<={_one_of(firsts)}..)") for pair, firsts in before.items())
    return (
        f"{_one_of(pair[0] for pair in before)}{_one_of(pair[1] for pair in before)}"
        f"(?!{unrelated_character(follower)})(?<={'|'.join(exact)})(?={follower})"
    )


_ROLES = {word: role for table in LABELS for role, words in table._asdict().items() for word in _spellings(words)}
_LENGTHS = _lengths_by_ending(_ROLES)
_AFTER_LABEL = (
    rf"({NOTES})(\s?[】\]]?(?::|{WORDS.copula}:?)|(?=[\s\dA-Z￥¥【、]|{WORDS.money_filler}|{WORDS.date_filler}"
    rf"|{WORDS.party_filler}|{WORDS.changed_to}|$))"
)
_LABEL_END = re.compile(_ending_pattern(_LENGTHS, _AFTER_LABEL))
_OTHER_SUBJECT = re.compile(rf"{WORDS.other_subject}[^\s:，。；、）]{{0,2}}\Z")


def find_labels(text: str) -> list[Label]:
    """In the order of the text. Of labels that overlap, the one that starts first counts, and then the longest."""
    labels: list[Label] = []
    end = 1
    while found := _LABEL_END.search(text, end - 1):  # two endings may share a character
        end = found.end()
        for length in _LENGTHS.get(text[end - 3 : end]) or (2,):
            if length > end or (word := text[end - length : end]) not in _ROLES:
                continue
            start, earlier = end - length, len(labels)
            while earlier and labels[earlier - 1].start >= start:
                earlier -= 1
            if not earlier or labels[earlier - 1].end <= start:
                labels[earlier:] = [Label(_ROLES[word], word, found[1], found[2] != "", start, found.end(2))]
                break
    return [label for label in labels if not _OTHER_SUBJECT.search(text, label.start - 6, label.start)]

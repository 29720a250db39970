"""Turning text into index terms, such that any part of it can be found in any language.

Each position gives one term: three characters if they are ASCII, which has few letters, and otherwise two. A word
is then a phrase of its own terms. Words too short for that are looked up among the text's distinct short terms.
"""

import re

import numpy as np
from numpy.typing import NDArray

from bloomcrawl.search.folding import HAN, LONGEST_WORD

Codes = NDArray[np.integer]

_PIECE = 20_000  # characters at a time, which keeps a huge text from holding the interpreter
_SPACE, _DELETE = 0x20, 0x7F
_BREAK = 0xFFFF  # no character
_EXACT = re.compile(f"{HAN}+|[!-~]+")
EVERY = "every"  # longer than any term of a text


def terms_of(folded: str) -> str:
    """In their order, then those whose place does not matter. A column of their own would cost two bytes each."""
    ordered, loose = [], []
    for start in range(0, len(folded), _PIECE):
        codes = _codes(folded[start : start + _PIECE + LONGEST_WORD])
        terms = _terms(codes)
        triples = terms[terms[:, 2] != _SPACE]
        pairs = _distinct(triples[:, 0] << 8 | triples[:, 1])
        ordered += [_spelt(terms), EVERY]  # no phrase runs on into the next piece
        loose += [_spelt(_rows(_distinct(codes))), _spelt(_rows(pairs >> 8, pairs & 0xFF))]
    return " ".join(ordered + loose) or EVERY


def phrase_terms(word: str) -> list[str]:
    """These stand in a row in every text that has the word, and seldom in one that has not."""
    if len(word) <= 2:
        return [word]
    # Folding can make a word longer than the overlap of a text's pieces.
    terms = list(filter(None, _spelt(_terms(_codes(word[:LONGEST_WORD]))).split(" ")))
    # In a text, a last pair of ASCII characters may be the start of three.
    return terms[:-1] if terms[-1].isascii() else terms


def has_exact_phrase(word: str) -> bool:
    """Whether its phrase finds no text that lacks the word."""
    return len(word) <= 2 or (len(word) <= LONGEST_WORD and bool(_EXACT.fullmatch(word)))


def _codes(text: str) -> Codes:
    """With a break for each control character, and two spaces at the end."""
    codes = np.frombuffer(f"{text}  ".encode("utf-32-le"), "<u4")
    return np.where((codes < _SPACE) | (codes == _DELETE), _BREAK, codes)


def _terms(codes: Codes) -> Codes:
    first, second, third = codes[:-2], codes[1:-1], codes[2:]
    terms = _rows(first, second, np.where((first | second | third) < _DELETE + 1, third, _SPACE))
    return terms.compress((first != _SPACE) & (second != _SPACE), axis=0)


def _rows(*columns: Codes) -> Codes:
    """A term in each row, padded with spaces."""
    rows = np.full((len(columns[0]), len(columns) + 1), _SPACE, "<u4")
    for number, column in enumerate(columns):
        rows[:, number] = column
    return rows


def _distinct(codes: Codes) -> Codes:
    codes = np.sort(codes)
    return np.concatenate((codes[:1], codes[1:][codes[1:] != codes[:-1]]))  # several times as fast as np.unique


def _spelt(rows: Codes) -> str:
    return rows.tobytes().decode("utf-32-le")

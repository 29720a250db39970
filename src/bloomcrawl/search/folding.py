"""The form in which words and texts are compared, by alerts, search and export alike."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from bloomcrawl.notice import Notice

HAN = "[\u3400-\u9fff]"
LONGEST_WORD = 200

_WORD = re.compile(r"[^\0-\x20\x7f]+")
_IN_CODES = re.compile("[0-9a-z]")
_INVISIBLE = re.compile("[\xad\u200b-\u200d\u2060\ufeff]")
# Starting with the space, not with a look behind, lets the search skip ahead to it.
_SPACE_BESIDE_HAN = re.compile(f" (?:(?<={HAN} )|(?={HAN}))")
_POSITION_BESIDE_HAN = re.compile(f"(?<={HAN})(?=.)|(?<=.)(?={HAN})")
# Radicals, enclosed characters and compatibility ideographs. Text that was copied from a PDF often has them.
_HAN_VARIANTS = (range(0x2E80, 0x3400), range(0xF900, 0xFB00), range(0x1F200, 0x1F300), range(0x2F800, 0x2FA20))


def fold(text: str) -> str:
    """Without case, full-width forms and invisible characters, and with single spaces.

    Spaces beside a Chinese character are dropped, since headings are often spaced out: `招 标 公 告`.
    """
    return _SPACE_BESIDE_HAN.sub("", " ".join(fold_characters(text).split()))


def fold_characters(text: str) -> str:
    """`fold` without its change of spaces. Each character gives the same number of characters wherever it stands."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold())


def folded_text(notice: Notice) -> str:
    """No folded word has a line break, so none is found across the end of one text."""
    return "\n".join(map(fold, notice.texts))


def is_code(word: str) -> bool:
    """Whether a folded word has a digit or a Latin letter. Such a word is also looked for in a notice's fields."""
    return bool(_IN_CODES.search(word))


def folded_codes(notice: Notice) -> str:
    """The values of a notice's fields that can hold a code, at any depth."""
    return "\n".join(filter(is_code, map(fold, _values(notice.fields))))


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield str(value)


def words_in(query: str) -> list[str]:
    """Split before folding, which would join Chinese words."""
    return list(dict.fromkeys(word for part in query.split() for word in _WORD.findall(fold(part))))


def spaced_pattern(word: str) -> str:
    """A regular expression for a word in text that is not folded, with the spaces that `fold` drops."""
    parts = (r"\s++".join(map(re.escape, part.split(" "))) for part in _POSITION_BESIDE_HAN.split(word))
    return r"\s*+".join(parts)


def literal_characters(folded: str) -> list[str]:
    """The characters that a text must have exactly as they are, if this is part of its folded form."""
    return [each for each in dict.fromkeys(re.findall(HAN, folded)) if each not in _han_with_variants()]


@cache
def _han_with_variants() -> frozenset[str]:
    return frozenset(fold("".join(chr(code) for block in _HAN_VARIANTS for code in block)))

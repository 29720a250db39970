"""A notice as a row of the index, and a query as the FTS5 expression that finds its rows."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from bloomcrawl.notice import Notice
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.folding import words_in
from bloomcrawl.search.indexed import IndexedTexts, label_choices, labels_of, texts_of
from bloomcrawl.search.terms import EVERY, has_exact_phrase, phrase_terms, terms_of

COLUMNS = ", ".join(IndexedTexts._fields)

# A number is indexed by each beginning of its hexadecimal digits, so that any range is a few terms.
_DIGITS = 5
_TOP = 16**_DIGITS - 1
_STEPS_A_DOUBLING = 16_384  # of a budget


def index_row(notice: Notice) -> tuple[str, ...]:
    labels = labels_of(notice)
    if notice.tender and notice.tender.budget is not None:
        labels += _number_terms("budget", _budget_step(notice.tender.budget))
    if notice.open_until:
        labels += _number_terms("open", _hour(notice.open_until))
    text, *others = texts_of(notice)
    return " ".join([terms_of(text), *labels]), *(each and terms_of(each) for each in others)


def match_expression(query: Query) -> str:
    """It finds every notice that matches, and seldom one that does not."""
    wanted = list(map(_phrase, words_in(" ".join(query.words))))
    wanted += [f"buyer:{_phrase(word)}" for word in words_in(query.buyer)]
    wanted += [f"winner:{_phrase(word)}" for word in words_in(query.winner)]
    choices: list[Iterable[str]] = [*(map(_phrase, words) for words in query.alternatives), *label_choices(query)]
    if query.min_budget is not None or query.max_budget is not None:
        highest = _TOP if query.max_budget is None else _budget_step(query.max_budget)
        choices.append(_range_terms("budget", _budget_step(query.min_budget or 0), highest))
    if query.open:
        choices.append(_range_terms("open", _hour(datetime.now(UTC)), _TOP))
    wanted += [f"({either})" for each in choices if (either := " OR ".join(each))]
    expression = " AND ".join(wanted) or EVERY
    # The store can drop a notice that the index should not have found, but cannot add one.
    excluded = " OR ".join(_phrase(word) for word in query.excluded if has_exact_phrase(word))
    return f"({expression}) NOT text:({excluded})" if excluded else expression


def _phrase(word: str) -> str:
    return '"' + " ".join(phrase_terms(word)).replace('"', '""') + '"'


def _budget_step(amount: float) -> int:
    return int(min(_TOP, math.log2(max(1, amount)) * _STEPS_A_DOUBLING))


def _hour(moment: datetime) -> int:
    return min(_TOP, max(0, int(moment.timestamp()) // 3600))


def _number_terms(name: str, number: int) -> list[str]:
    digits = f"{number:0{_DIGITS}x}"
    return [name + digits[:length] for length in range(1, _DIGITS + 1)]


def _range_terms(name: str, low: int, high: int) -> Iterator[str]:
    while low <= high:
        free = max(each for each in range(_DIGITS) if low % 16**each == 0 and low + 16**each - 1 <= high)
        yield _number_terms(name, low)[-1 - free]
        low += 16**free

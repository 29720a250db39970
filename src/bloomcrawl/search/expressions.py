"""A notice as a row of the index, and a query as the FTS5 expression that finds its rows."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import blake2b

from bloomcrawl.notice import Notice
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.folding import fold, folded_codes, folded_text, words_in
from bloomcrawl.search.terms import EVERY, has_exact_phrase, phrase_of, terms_of

COLUMNS = "text, codes, buyer, winner"

# A number is indexed by each beginning of its hexadecimal digits, so that any range is a few terms.
_DIGITS = 5
_TOP = 16**_DIGITS - 1
_STEPS_A_DOUBLING = 16_384  # of a budget


def index_row(notice: Notice) -> tuple[str, ...]:
    labels, buyer, winners = [_label("site", notice.site)], "", ""
    if tender := notice.tender:
        labels += (_label(name, value) for name in ("kind", "province", "city") if (value := getattr(tender, name)))
        if tender.budget is not None:
            labels += _number_terms("budget", _budget_step(tender.budget))
        if notice.open_until:
            labels += _number_terms("open", _hour(notice.open_until))
        buyer, winners = fold(tender.buyer or ""), "\n".join(map(fold, tender.winners))
    others = (text and terms_of(text) for text in (folded_codes(notice), buyer, winners))
    return " ".join([terms_of(folded_text(notice)), *labels]), *others


def match_expression(query: Query) -> str:
    """It finds every notice that matches, and seldom one that does not."""
    wanted = list(map(phrase_of, words_in(" ".join(query.words))))
    wanted += [f"buyer:{phrase_of(word)}" for word in words_in(query.buyer)]
    wanted += [f"winner:{phrase_of(word)}" for word in words_in(query.winner)]
    provinces, cities = query.regions
    choices: list[Iterable[str]] = [
        *(map(phrase_of, words) for words in query.alternatives),
        (_label("site", site) for site in query.sites),
        (_label("kind", kind) for kind in query.kinds),
        [*(_label("province", name) for name in provinces), *(_label("city", name) for name in cities)],
    ]
    if query.min_budget is not None or query.max_budget is not None:
        highest = _TOP if query.max_budget is None else _budget_step(query.max_budget)
        choices.append(_range_terms("budget", _budget_step(query.min_budget or 0), highest))
    if query.open:
        choices.append(_range_terms("open", _hour(datetime.now(UTC)), _TOP))
    wanted += [f"({either})" for each in choices if (either := " OR ".join(each))]
    expression = " AND ".join(wanted) or EVERY
    # The store can drop a notice that the index should not have found, but cannot add one.
    excluded = " OR ".join(phrase_of(word) for word in query.excluded if has_exact_phrase(word))
    return f"({expression}) NOT text:({excluded})" if excluded else expression


@lru_cache(maxsize=4096)
def _label(name: str, value: str) -> str:
    return blake2b(f"{name} {value}".encode(errors="replace"), digest_size=8).hexdigest()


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

"""A selection as SQL. The notices are `n`, their bodies `b` and their facts `t`."""

import re
from collections.abc import Iterator
from typing import Any

from bloomcrawl.store.backend import timestamp
from bloomcrawl.store.contract import FactFilter, Selection
from bloomcrawl.store.sql.schema import keys
from bloomcrawl.store.storable import IN_PARTS

_Condition = tuple[Any, ...]  # SQL, then its values


def order_of(selection: Selection) -> str:
    return "n.listed" if selection.by_listed else "n.cursor"


def where(selection: Selection, regexp: str) -> tuple[str, list[Any]]:
    """The clause and its values. `regexp` is the database's operator."""
    sql, *values = _joined("AND", list(_conditions(selection, regexp)))
    return sql and f"WHERE {sql}", values


def _joined(operator: str, conditions: list[_Condition]) -> _Condition:
    sql = f" {operator} ".join(f"({each[0]})" for each in conditions)
    return sql, *(value for each in conditions for value in each[1:])


def _conditions(selection: Selection, regexp: str) -> Iterator[_Condition]:
    if selection.keys is not None:
        yield f"n.listed IN (SELECT k.listed FROM {keys} k WHERE k.key IN (?))", list(selection.keys)
    if selection.url is not None:
        yield "n.url = ?", selection.url
    if selection.sites is not None:
        # Through the index, several sites would be read and sorted whole for every page. COALESCE hides it.
        by_index = len(selection.sites) == 1 and selection.keys is None and not selection.by_listed
        yield "n.site IN (?)" if by_index else "COALESCE(n.site, '') IN (?)", list(selection.sites)
    if selection.since:
        yield "n.day >= ?", selection.since.isoformat()
    if selection.until:
        yield "n.day <= ?", selection.until.isoformat()
    if selection.seen_since:
        yield "n.first_seen >= ?", timestamp(selection.seen_since)
    if selection.after:
        yield f"{order_of(selection)} > ?", selection.after
    if selection.through is not None:
        yield f"{order_of(selection)} <= ?", selection.through
    if selection.facts:
        yield from _fact_conditions(selection.facts)
    for word in selection.words:
        in_texts = [_contains(text, word, regexp) for text in ("n.title", "b.body", "b.attachments")]
        yield _joined("OR", [*in_texts, _contains("b.fields", IN_PARTS, regexp)])


def _fact_conditions(facts: FactFilter) -> Iterator[_Condition]:
    yield ("t.kind IN (?)", list(facts.kinds)) if facts.kinds else ("t.kind IS NOT NULL",)
    if facts.provinces or facts.cities:
        yield "t.province IN (?) OR t.city IN (?)", list(facts.provinces), list(facts.cities)
    if facts.min_budget is not None:
        yield "t.budget >= ?", facts.min_budget
    if facts.max_budget is not None:
        yield "t.budget <= ?", facts.max_budget
    if facts.open_at:
        yield "t.open_until >= ?", facts.open_at.timestamp()


def _contains(column: str, word: str, regexp: str) -> _Condition:
    pattern = "%" + re.sub("[%_/]", r"/\g<0>", word) + "%"
    cased = {letter for letter in word if letter.lower() != letter.upper()}
    if not cased:
        return f"{column} LIKE ? ESCAPE '/'", pattern
    if all(letter.isascii() for letter in cased):
        return f"lower({column}) LIKE lower(?) ESCAPE '/'", pattern
    # Beyond ASCII, what a database knows of case depends on how it was built and set up.
    spellings = ({letter, letter.lower(), letter.upper()} for letter in word)
    return f"{column} {regexp} ?", "".join(f"({'|'.join(map(re.escape, sorted(each)))})" for each in spellings)

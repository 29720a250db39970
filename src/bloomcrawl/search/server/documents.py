"""A notice as a document of the server, and a query as the filter that finds its documents.

The terms are made here, as for SQLite, and the server only splits them at spaces. So it needs no Chinese analyser.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import accumulate

from bloomcrawl.search.criteria import Query
from bloomcrawl.search.folding import is_code, words_in
from bloomcrawl.search.indexed import label_choices, labels_of, texts_of
from bloomcrawl.search.order import position_of
from bloomcrawl.search.server.client import Json
from bloomcrawl.search.terms import has_exact_phrase, phrase_terms, terms_of
from bloomcrawl.store.contract import Entry

# The terms of a longer notice could pass the server's limit for a request. Every word proposes such a notice.
MOST_INDEXED_CHARACTERS = 2_000_000
MOST_CLAUSES = 1000  # for words; both servers allow at least 1,024 in all

_TERMS = {"type": "text", "analyzer": "whitespace", "index_options": "positions", "norms": False}
_MAPPINGS = {
    "dynamic": "strict",
    "_source": {"enabled": False},
    "properties": {
        **dict.fromkeys(("text", "codes", "buyer", "winner"), _TERMS),
        "labels": {"type": "keyword", "doc_values": False},
        "too_long": {"type": "boolean", "doc_values": False},
        "budget": {"type": "double"},
        "open_until": {"type": "long"},
        "position": {"type": "long"},
        # The id and the version say the same, but reading an id means unpacking a block of documents.
        "key": {"type": "keyword", "index": False},
        "cursor": {"type": "long", "index": False},
    },
}

Clause = tuple[int, Json]  # with how many the server counts it as


def index_definition(shards: int, alias: str) -> Json:
    settings = {
        "number_of_shards": shards,
        "auto_expand_replicas": "0-1",
        # Stored in the order of results, so that a search stops at the end of its page.
        "sort.field": "position",
        "sort.order": "desc",
    }
    return {"settings": {"index": settings}, "mappings": _MAPPINGS, "aliases": {alias: {}}}


def document_of(entry: Entry) -> Json:
    notice, texts = entry.notice, texts_of(entry.notice)
    document: Json = {"position": position_of(entry), "key": entry.key.hex(), "cursor": entry.cursor}
    document["labels"] = labels_of(notice)
    if sum(map(len, texts)) > MOST_INDEXED_CHARACTERS:
        document["too_long"] = True
    else:
        document |= {name: terms_of(text) for name, text in texts._asdict().items() if text}
    if notice.tender and notice.tender.budget is not None:
        document["budget"] = notice.tender.budget
    if notice.open_until:
        document["open_until"] = int(notice.open_until.timestamp())
    return document


def filter_of(query: Query, positions: range) -> Json:
    """It finds every notice that matches, and seldom one that does not."""
    wanted = [_range("position", positions.start, positions.stop - 1)]
    wanted += [{"terms": {"labels": labels}} for labels in label_choices(query)]
    if query.min_budget is not None or query.max_budget is not None:
        wanted.append(_range("budget", query.min_budget, query.max_budget))
    if query.open:
        wanted.append(_range("open_until", int(datetime.now(UTC).timestamp()), None))
    # A clause that does not fit is left to the store.
    clauses = list(_word_clauses(query))
    totals = accumulate(count for count, _ in clauses)
    if words := [clause for total, (_, clause) in zip(totals, clauses, strict=True) if total <= MOST_CLAUSES]:
        wanted.append(_either([{"bool": {"filter": words}}, {"term": {"too_long": True}}]))
    return {"bool": {"filter": wanted}}


def _word_clauses(query: Query) -> Iterator[Clause]:
    for word in words_in(" ".join(query.words)):
        yield _any_of([word])
    for name, text in ("buyer", query.buyer), ("winner", query.winner):
        yield from ((1, _phrase(name, word)) for word in words_in(text))
    yield from map(_any_of, query.alternatives)
    # The store can drop a notice that the index should not have found, but cannot add one.
    for word in filter(has_exact_phrase, query.excluded):
        yield 2, {"bool": {"must_not": _phrase("text", word)}}  # the server adds a clause that matches all


def _any_of(words: list[str]) -> Clause:
    phrases = [_phrase("text", word) for word in words] + [_phrase("codes", word) for word in filter(is_code, words)]
    if len(phrases) <= MOST_CLAUSES // 2:
        return len(phrases), _either(phrases)
    beginnings = [phrase_terms(word)[0] for word in words]  # a list of single terms counts as one clause
    return 2, _either({"terms": {name: beginnings}} for name in ("text", "codes"))


def _phrase(name: str, word: str) -> Json:
    """`match_phrase` has no operators, so a user's word stays text."""
    return {"match_phrase": {name: " ".join(phrase_terms(word))}}


def _either(clauses: Iterable[Json]) -> Json:
    return {"bool": {"should": list(clauses), "minimum_should_match": 1}}


def _range(name: str, low: float | None, high: float | None) -> Json:
    return {"range": {name: {end: value for end, value in (("gte", low), ("lte", high)) if value is not None}}}

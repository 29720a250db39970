"""Searching with an index. The index gives candidates, the store confirms them, and the rest is scanned.

The calls block, and behave alike with every kind of index. None fails because the index does.
"""

import heapq
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple, TypeVar

from bloomcrawl.search.contract import IndexFailed, IndexSnapshot, SearchIndex
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.faults import QueryFault, WrongQuery
from bloomcrawl.search.hits import Hit, group_of, hits_of
from bloomcrawl.search.order import END, position_of, positions_of
from bloomcrawl.search.selecting import named_project, stored_entries
from bloomcrawl.store.contract import Entry, Selection, Store

log = logging.getLogger(__name__)

T = TypeVar("T")

RESULTS_A_PAGE = 20
MOST_COUNTED = 200  # hits; each is read from the store, which is what makes a count right
SCAN_SECONDS = 0.1  # of CPU time, on notices that the index does not have yet


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit]  # newest first
    more_before: int | None  # the `before` of the next, older page
    more_after: int | None  # the `after` of the previous, newer page
    complete: bool  # False if the index has failed or is too far behind, and the rest could not be scanned in time
    indexed: int  # notices
    index_failed: bool = False  # it is damaged or its server does not answer, so it is not just catching up

    @property
    def entries(self) -> list[Entry]:
        """Each hit's notice and its copies."""
        return [entry for hit in self.hits for entry in (hit.entry, *hit.copies)]


class MatchCount(NamedTuple):
    hits: int
    is_exact: bool  # otherwise there are at least this many


def search(
    index: SearchIndex, query: Query, before: int = END, size: int = RESULTS_A_PAGE, *, after: int | None = None
) -> SearchResults:
    """One page of hits: the first, the one below the position `before`, or the one above the position `after`.

    Paging back to the top gives the first page, whole.
    """

    def page(snapshot: IndexSnapshot) -> SearchResults:
        matches = _Matches(index.store, snapshot, query)
        hits = [] if after is None else list(islice(matches.hits(after=after, oldest_first=True), size + 1))
        if len(hits) > size:
            hits, has_older, has_newer = hits[size - 1 :: -1], True, True
        else:
            top = before if after is None else END
            hits = list(islice(matches.hits(before=top), size + 1))
            hits, has_older, has_newer = hits[:size], len(hits) > size, top < END
        return SearchResults(
            hits,
            more_before=position_of(hits[-1].entry) if has_older else None,
            more_after=(position_of(hits[0].entry) if hits else max(0, before - 1)) if has_newer else None,
            complete=matches.complete,
            indexed=snapshot.extent.rows,
            index_failed=snapshot is _FAILED,
        )

    return _with_snapshot(index, page)


def count_matches(index: SearchIndex, query: Query, most: int = MOST_COUNTED) -> MatchCount:
    """The hits on all pages together, so copies count once. Exact up to `most`."""

    def count(snapshot: IndexSnapshot) -> MatchCount:
        matches, groups = _Matches(index.store, snapshot, query), set()
        for entry in matches.entries(positions_of(query), step=most + 1):
            groups.add(group_of(query, entry))
            if len(groups) > most:
                return MatchCount(most, is_exact=False)
        return MatchCount(len(groups), matches.complete)

    return _with_snapshot(index, count)


def read_position(text: str) -> int | None:
    """A `before` or `after` from a page's address. None if it is empty."""
    if text and not (text.isdecimal() and len(text) < 20):
        raise WrongQuery(QueryFault.NOT_A_PAGE)
    return min(int(text), END) if text else None


_FAILED = IndexSnapshot()


def _with_snapshot(index: SearchIndex, read: Callable[[IndexSnapshot], T]) -> T:
    try:
        with index.snapshot() as snapshot:
            return read(snapshot)
    except IndexFailed as error:
        log.warning("Searching without the index: %s", error)
        return read(_FAILED)


class _Matches:
    """The notices that match by themselves: those of the index, and those that it does not have yet."""

    def __init__(self, store: Store, snapshot: IndexSnapshot, query: Query) -> None:
        self._store = store
        self.complete = True
        if query.project:
            self._snapshot = IndexSnapshot()
            self._query, project = named_project(store, query)
            self._unindexed = [entry for entry in project if self._query.matches(entry.notice)]
        else:
            self._snapshot, self._query = snapshot, query
            self._unindexed = list(self._scan_unindexed())

    def hits(self, before: int = END, after: int = -1, oldest_first: bool = False) -> Iterator[Hit]:
        entries = self.entries(positions_of(self._query, before, after), oldest_first)
        return hits_of(self._store, self._query, entries)

    def entries(self, positions: range, oldest_first: bool = False, step: int = RESULTS_A_PAGE + 1) -> Iterator[Entry]:
        stored = stored_entries(self._store, self._snapshot.candidates(self._query, positions, oldest_first), step)
        indexed = (entry for entry in stored if self._query.matches(entry.notice))
        unindexed = [entry for entry in self._unindexed if position_of(entry) in positions]
        unindexed.sort(key=position_of, reverse=not oldest_first)
        merged = heapq.merge(indexed, unindexed, key=position_of, reverse=not oldest_first)
        # A notice that has changed since it was indexed comes both ways.
        return (next(same) for _, same in groupby(merged, key=lambda entry: entry.key))

    def _scan_unindexed(self) -> Iterator[Entry]:
        deadline = time.thread_time() + SCAN_SECONDS
        # Unfiltered, or one call to the store could skip a million rows with no check of the time.
        for entry in self._store.entries(Selection(after=self._snapshot.extent.through), newest_first=True):
            if time.thread_time() > deadline:
                self.complete = False
                return
            if self._query.matches(entry.notice):
                yield entry

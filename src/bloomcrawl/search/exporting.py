"""Every match of a query, for export. An index is used where it is quicker, and is never needed."""

import logging
from collections.abc import Callable, Iterator
from itertools import islice

from bloomcrawl.notice import Notice
from bloomcrawl.search.contract import IndexFailed, SearchIndex
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.order import END, position_of, positions_of
from bloomcrawl.search.selecting import MOST_KEYS, matching, scan, stored_entries, with_related
from bloomcrawl.store.contract import FACTS_PROGRESS, Entry, Selection, Store

log = logging.getLogger(__name__)

LEAST_SCAN_TO_AVOID = 100_000  # steps of the store's cursor; a shorter scan takes less than loading the index's code
# A scan passes about this many rows in the time that one candidate costs. It is slower where texts must be read.
ROWS_A_CANDIDATE = 40
TEXT_ROWS_A_CANDIDATE = 4
MOST_CANDIDATES = 200_000  # which are held in memory


def every_match(index: SearchIndex, query: Query) -> Iterator[Notice]:
    """In any order, however long that takes. Memory is constant, except that `related` keeps each project's name."""
    store = index.store
    if query.project or not _asks_for_text(query) or not _has_settled_facts(store):
        entries = stored_matches(store, lambda: index, query)
    else:
        entries = (with_related if query.related else matching)(store, query, _newest_first(index, query))
    return (entry.notice for entry in entries)


def stored_matches(
    store: Store, open_index: Callable[[], SearchIndex], query: Query, after: int = 0
) -> Iterator[Entry]:
    """What `scan` gives, in the same order."""

    def candidates(selection: Selection) -> Iterator[Entry]:
        is_narrow = _asks_for_text(query) or query.asks_for_facts
        if is_narrow and store.cursor() - after >= LEAST_SCAN_TO_AVOID and _has_settled_facts(store):
            return _in_cursor_order(open_index(), query, after)
        return store.entries(selection)

    return scan(store, query, after, candidates)


def _asks_for_text(query: Query) -> bool:
    return bool(query.words or query.alternatives or query.buyer or query.winner)


def _has_settled_facts(store: Store) -> bool:
    """Until `bloomcrawl facts` has ended, an index does not know that its facts are old."""
    return not store.records(FACTS_PROGRESS)


def _in_cursor_order(index: SearchIndex, query: Query, after: int) -> Iterator[Entry]:
    rows_a_candidate = TEXT_ROWS_A_CANDIDATE if _asks_for_text(query) else ROWS_A_CANDIDATE
    try:
        with index.snapshot() as snapshot:
            through, rows = snapshot.extent
            most = min(MOST_CANDIDATES, min(rows, max(0, through - after)) // rows_a_candidate)
            found = list(islice(snapshot.candidates(query, positions_of(query)), most + 1))
    except IndexFailed as error:
        log.warning("Exporting without the index: %s", error)
    else:
        if len(found) <= most and after < through:
            wanted = sorted((each for each in found if after < each.cursor <= through), key=lambda each: each.cursor)
            cursors = {each.key: each.cursor for each in wanted}
            entries = stored_entries(index.store, iter(wanted), MOST_KEYS)
            yield from (entry for entry in entries if entry.cursor == cursors[entry.key])
            after = through
    yield from index.store.entries(query.selection(after))


def _newest_first(index: SearchIndex, query: Query) -> Iterator[Entry]:
    through, reached = 0, END
    try:
        with index.snapshot() as snapshot:
            through = snapshot.extent.through
            for entry in stored_entries(index.store, snapshot.candidates(query, positions_of(query)), MOST_KEYS):
                reached = position_of(entry)
                if entry.cursor <= through:
                    yield entry
    except IndexFailed as error:
        log.warning("Exporting without the index: %s", error)
        rest = index.store.entries(query.selection())
        yield from (entry for entry in rest if entry.cursor > through or position_of(entry) < reached)
    else:
        # Last, since a notice that is revised meanwhile moves to here.
        yield from index.store.entries(query.selection(through))

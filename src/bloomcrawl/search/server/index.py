"""Reading and feeding the index on a server.

A document's id is its notice's key, and its version is the notice's cursor. So a revision replaces the old terms, and
feeders that overlap or repeat a batch cannot put an older text over a newer one.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from msgspec.structs import replace

from bloomcrawl.search.contract import Candidate, IndexExtent, IndexSnapshot
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.indexed import INDEX_BATCH_NOTICES, fits_store, stale_rows
from bloomcrawl.search.order import END
from bloomcrawl.search.server.address import read_address
from bloomcrawl.search.server.client import NO_INDEX, Json, SearchClient
from bloomcrawl.search.server.documents import document_of, filter_of, index_definition
from bloomcrawl.search.server.progress import SERVER_FORMAT, FeedProgress, ProgressDocument
from bloomcrawl.store.contract import Entry, Key, State, Store
from bloomcrawl.store.follower import read_batch

BUSY_SECONDS = 60.0  # after which others go on for a feeder that has died
CHECK_SECONDS = 10.0  # between looks at the server while the store stands still
FIRST_HITS = 64
MOST_HITS = 5000  # in one reply; both servers allow 10,000


class _ServerSnapshot(IndexSnapshot):
    """It sees later changes too. They do no harm, since a notice keeps its position."""

    def __init__(self, client: SearchClient, progress: FeedProgress) -> None:
        self._client = client
        # A shard that is down must be an error, and not a page with notices missing.
        options = "allow_partial_search_results=false&filter_path=error,hits.hits.fields,hits.hits.sort"
        self._path = f"/{progress.alias}/_search?{options}"
        self.extent = IndexExtent(progress.through, progress.rows)

    def candidates(self, query: Query, positions: range, oldest_first: bool = False) -> Iterator[Candidate]:
        order = {"position": "asc" if oldest_first else "desc"}
        request: Json = {"query": filter_of(query, positions), "sort": [order], "size": FIRST_HITS}
        request |= {"track_total_hits": False, "stored_fields": "_none_", "docvalue_fields": ["cursor", "key"]}
        while hits := (self._client.read(self._path, request) or {}).get("hits", {}).get("hits"):
            yield from map(_candidate, hits)
            if len(hits) < request["size"]:
                return
            request |= {"search_after": hits[-1]["sort"], "size": min(8 * request["size"], MOST_HITS)}


class ServerIndex:
    def __init__(self, location: str, store: Store) -> None:
        self.location = location
        self.store = store
        self._address = read_address(location)
        self._client = SearchClient(self._address)
        self._progress = ProgressDocument(self._client, self._address.name, store.id)
        self._checked = 0.0

    def __str__(self) -> str:
        return str(self._address)

    def is_lost(self) -> bool:
        return time.monotonic() > self._checked + CHECK_SECONDS  # only a request could tell

    @contextmanager
    def snapshot(self) -> Iterator[IndexSnapshot]:
        progress, _ = self._progress.read()
        yield _ServerSnapshot(self._client, progress) if progress and self._fits(progress) else IndexSnapshot()

    def feed(self, most: int = INDEX_BATCH_NOTICES) -> int | None:
        self._checked = time.monotonic()
        progress, condition = self._progress.read()
        if not progress or not self._fits(progress):
            if not self._replace(condition):
                return None
            progress, condition = self._progress.read()
        if not progress or time.time() < progress.busy_until < time.time() + 2 * BUSY_SECONDS:
            return None
        newest = self.store.cursor()
        if not (left := self._work_left(progress, newest)) or not most:
            return left
        if not self._progress.swap(replace(progress, busy_until=time.time() + BUSY_SECONDS), condition):
            return None
        done = progress
        try:
            done = self._advanced(progress, most)
        finally:
            self._progress.update(done.index, lambda now: replace(done, through=max(now.through, done.through)))
        return self._work_left(done, newest)

    def clear(self) -> None:
        while not self._replace(self._progress.read()[1]):
            pass

    def _fits(self, progress: FeedProgress) -> bool:
        def has(entry: Entry | None) -> bool:
            path = f"/{progress.alias}/_doc/{entry.key.hex() if entry else 'none'}"
            reply = self._client.read(path, expected=[NO_INDEX])
            return reply is not None and (not entry or reply.get("_version", 0) >= entry.cursor)

        return progress.format == SERVER_FORMAT and fits_store(self.store, progress.through, progress.facts, has)

    def _replace(self, condition: str) -> bool:
        """Put an empty index in place of the store's earlier ones. False if another feeder was quicker."""
        prefix = f"{self._address.name}-{self.store.id}-"
        # Listed first: an index that is made after this may be the one that stays.
        earlier = list(self._client.read(f"/{prefix}*/_alias") or ())
        progress = FeedProgress(prefix + secrets.token_hex(4), self.store.facts_revision())
        self._progress.prepare()
        self._client.write("PUT", f"/{progress.index}", index_definition(self._address.shards, progress.alias))
        is_in_place = self._progress.swap(progress, condition)
        for index in earlier if is_in_place else [progress.index]:
            self._client.write("DELETE", f"/{index}", expected=[NO_INDEX])
        return is_in_place

    def _work_left(self, progress: FeedProgress, newest: int) -> int:
        to_sweep = max(stale_rows(self.store, progress.rows), progress.swept_to is not None)
        return max(0, newest - progress.through) + to_sweep

    def _advanced(self, progress: FeedProgress, most: int) -> FeedProgress:
        batch = read_batch(self.store, progress.through, _index_action, most)
        self._client.bulk(progress.alias, batch.items)
        swept_to = progress.swept_to
        if swept_to is not None or stale_rows(self.store, progress.rows):
            swept_to = self._sweep(progress, min(most, MOST_HITS))
        rows = (self._client.read(f"/{progress.alias}/_count") or {})["count"]
        return replace(progress, through=batch.through, rows=rows, swept_to=swept_to, busy_until=0.0)

    def _sweep(self, progress: FeedProgress, most: int) -> int | None:
        """Remove the forgotten notices among the next documents. Returns the position reached, or None at the end."""
        positions = range(END if progress.swept_to is None else progress.swept_to)
        documents = list(islice(_ServerSnapshot(self._client, progress).candidates(Query(), positions), most))
        known = self.store.lookup([each.key for each in documents])
        forgotten = (each for each in documents if each.key not in known or known[each.key].state is State.PENDING)
        self._client.bulk(progress.alias, (({"delete": _versioned(each.key, each.cursor)},) for each in forgotten))
        return documents[-1].position if len(documents) == most else None


def _candidate(hit: Json) -> Candidate:
    return Candidate(hit["sort"][0], hit["fields"]["cursor"][0], bytes.fromhex(hit["fields"]["key"][0]))


def _index_action(entry: Entry) -> tuple[Json, Json]:
    return {"index": _versioned(entry.key, entry.cursor)}, document_of(entry)


def _versioned(key: Key, cursor: int) -> Json:
    return {"_id": key.hex(), "version": cursor, "version_type": "external_gte"}

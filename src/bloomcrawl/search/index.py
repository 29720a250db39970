"""A full-text index in a SQLite file of its own. It is only a cache of the store, and holds no text.

Rows are only added. Those of revised or forgotten notices stay, and the store does not confirm them.
"""

import sqlite3
import string
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from bloomcrawl.notice import Notice
from bloomcrawl.search.contract import Candidate, IndexExtent, IndexFailed, IndexSnapshot
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.expressions import COLUMNS, index_row, match_expression
from bloomcrawl.search.indexed import INDEX_BATCH_NOTICES, fits_store, stale_rows
from bloomcrawl.search.order import LAST_DAY_NUMBER, day_number, position_of
from bloomcrawl.store import file_beside
from bloomcrawl.store.contract import Entry, Key, Store
from bloomcrawl.store.follower import read_batch

INDEX_FORMAT = 5  # raise it when the tables or the terms change

_CURSOR_BITS = 40
_CURSOR_MASK = (1 << _CURSOR_BITS) - 1
_TOKENIZER = "ascii tokenchars '{}'".format(string.punctuation.replace("'", "''")).replace('"', '""')
_CREATE = (
    *(f"DROP TABLE IF EXISTS {table}" for table in ("terms", "keys", "extent")),
    f"""CREATE VIRTUAL TABLE terms USING fts5({COLUMNS}, content='', columnsize=0, tokenize="{_TOKENIZER}")""",
    "INSERT INTO terms(terms, rank) VALUES ('hashsize', 67108864)",  # a batch is written as one segment
    "CREATE TABLE keys (cursor INTEGER PRIMARY KEY, key BLOB, position INTEGER)",
    "CREATE TABLE extent (store TEXT, through INTEGER, rows INTEGER, facts INTEGER)",
    f"PRAGMA user_version = {INDEX_FORMAT}",
)
_CANDIDATES = f"""
    SELECT position, cursor, key FROM terms CROSS JOIN keys ON cursor = terms.rowid & {_CURSOR_MASK}
    WHERE terms MATCH ? AND terms.rowid BETWEEN ? AND ? AND position >= ? AND position < ? ORDER BY terms.rowid"""


def index_path(location: str, store_id: str) -> Path:
    return file_beside(location, store_id, "search")


def _row_number(position: int, cursor: int) -> int:
    """Days are ranges of rows, so only one day at a time needs sorting.

    FTS5 reads forwards faster than backwards, so days count down. With the time of day in it, the gaps between row
    numbers would take several times the space.
    """
    return LAST_DAY_NUMBER - day_number(position) << _CURSOR_BITS | cursor


class _FileSnapshot(IndexSnapshot):
    def __init__(self, file: sqlite3.Connection, extent: IndexExtent) -> None:
        self._file = file
        self.extent = extent

    def candidates(self, query: Query, positions: range, oldest_first: bool = False) -> Iterator[Candidate]:
        rows = _row_number(positions.stop - 1, 0), _row_number(positions.start, _CURSOR_MASK)
        values = match_expression(query), *rows, positions.start, positions.stop
        found = self._file.execute(_CANDIDATES + " DESC" * oldest_first, values) if positions else ()
        for _, day in groupby(found, key=lambda candidate: day_number(candidate[0])):
            latest = {(row[0], row[2]): row for row in sorted(day)}  # a revised notice has several rows
            yield from map(Candidate._make, latest.values() if oldest_first else reversed(latest.values()))


class Index:
    """Any number of processes may read and feed one file. No connection is kept, so it may be deleted at any time."""

    def __init__(self, path: Path, store: Store) -> None:
        self.path = path
        self.store = store

    def __str__(self) -> str:
        return self.location

    @property
    def location(self) -> str:
        return str(self.path)

    def clear(self) -> None:
        with self._failing():
            for ending in ("", "-wal", "-shm"):
                Path(f"{self.path}{ending}").unlink(missing_ok=True)

    def is_lost(self) -> bool:
        return not self.path.exists()

    @contextmanager
    def snapshot(self) -> Iterator[IndexSnapshot]:
        if not self.path.is_file():
            yield IndexSnapshot()
            return
        with self._connection(wait=2) as file:
            file.execute("BEGIN")
            yield _FileSnapshot(file, extent) if (extent := self._extent(file)) else IndexSnapshot()

    def feed(self, most: int = INDEX_BATCH_NOTICES) -> int | None:
        with self._failing():
            self.path.touch(0o600)
        with self._connection(wait=0) as file:
            try:
                for setting in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = OFF"):
                    file.execute(f"PRAGMA {setting}")
                file.execute("BEGIN IMMEDIATE")
                behind = self._add_batch(file, most)
                file.execute("COMMIT")
                return behind
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                return None

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise IndexFailed(f"{self}: {error.strerror}") from error

    @contextmanager
    def _connection(self, wait: float) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=wait, isolation_level=None)) as file:
                yield file
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self.clear()
            raise IndexFailed(f"{self}: {error}") from error

    def _extent(self, file: sqlite3.Connection) -> IndexExtent | None:
        if file.execute("PRAGMA user_version").fetchone() != (INDEX_FORMAT,):
            return None
        store_id, through, rows, facts = file.execute("SELECT * FROM extent").fetchone()

        def has(entry: Entry | None) -> bool:
            found = "SELECT 1 FROM keys WHERE cursor = ? AND key = ?"
            return not entry or bool(file.execute(found, (entry.cursor, entry.key)).fetchall())

        fits = store_id == self.store.id and fits_store(self.store, through, facts, has)
        return IndexExtent(through, rows) if fits else None

    def _add_batch(self, file: sqlite3.Connection, most: int) -> int:
        extent = self._extent(file)
        if extent is None or stale_rows(self.store, extent.rows):
            for statement in _CREATE:
                file.execute(statement)
            file.execute("INSERT INTO extent VALUES (?, 0, 0, ?)", (self.store.id, self.store.facts_revision()))
            extent = IndexExtent()
        if not most:
            return self.store.cursor() - extent.through
        batch = read_batch(self.store, extent.through, _indexed_parts, most)
        keys = ((cursor, key, position) for position, cursor, key, _ in batch.items)
        file.executemany("INSERT INTO keys VALUES (?, ?, ?)", keys)
        # FTS5 starts a new segment whenever a row number is lower than the one before.
        notices = {_row_number(position, cursor): notice for position, cursor, _, notice in batch.items}
        rows = ((number, *index_row(notices[number])) for number in sorted(notices))
        file.executemany(f"INSERT INTO terms (rowid, {COLUMNS}) VALUES (?, ?, ?, ?, ?)", rows)
        file.execute("UPDATE extent SET through = ?, rows = rows + ?", (batch.through, len(notices)))
        return batch.behind


def _indexed_parts(entry: Entry) -> tuple[int, int, Key, Notice]:
    return position_of(entry), entry.cursor, entry.key, replace(entry.notice, body_html=None)

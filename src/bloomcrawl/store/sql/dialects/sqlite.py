"""SQLite, through the standard library alone."""

import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec

from bloomcrawl.errors import BadInput
from bloomcrawl.store.backend import no_store
from bloomcrawl.store.location import Location
from bloomcrawl.store.sql import database
from bloomcrawl.store.sql.errors import translate_error
from bloomcrawl.store.sql.schema import BINARY, CLUSTERED, TEXT, Columns, Table, bodies
from bloomcrawl.store.sql.statements import Rows, Select, StatementRunner, Values, chunks, flat

if TYPE_CHECKING:
    from sqlalchemy import Engine

OLDEST_SQLITE = (3, 33)  # for UPDATE ... FROM
_ROWS_AT_ONCE = 64  # Compiling a statement can take longer than running it, so most have this one size.
_CACHED_STATEMENTS = 32  # few, since each keeps a copy of its last values
_SETTINGS = """
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = OFF;
    PRAGMA cache_size = -16384;
    PRAGMA wal_autocheckpoint = 8192;  -- rare checkpoints copy a page of the key index once for many changes
    PRAGMA journal_size_limit = 134217728;
"""


class SqliteRunner(StatementRunner):
    """sqlite3 releases the GIL at every row, and then waits for the event loop to give it back.

    So here many rows go in or out in one step, during which SQLite runs beside the loop.
    """

    kind = "sqlite"
    placeholder = "?"
    table_names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite/_%' ESCAPE '/'"
    for_update = ""

    def begin(self) -> None:
        self.run("BEGIN IMMEDIATE")

    def rows_of_each(self, queries: Sequence[tuple[Select, Values]]) -> list[Rows]:
        packed = ", ".join(f"({_as_one_value(query)})" for query, _ in queries)
        try:
            (texts,) = self.rows(f"SELECT {packed}", *flat(values for _, values in queries))
        except sqlite3.DataError:  # more than the gigabyte that one value holds
            return super().rows_of_each(queries)
        return [_unpacked(query, text) for (query, _), text in zip(queries, texts, strict=True)]

    def insert(self, table: Table, rows: Sequence[Values], ending: str = "") -> None:
        # A failure ends the transaction, so SQLite need not keep a journal by which to undo this statement alone.
        cells = ("CAST(? AS TEXT)" if table is bodies and type_ is TEXT else "?" for type_ in table.columns.values())
        self._run_with_rows(f"INSERT OR FAIL INTO {table} {{}} {ending}", list(cells), rows)

    def update(self, table: Table, where: str, columns: Columns, rows: Sequence[Values]) -> None:
        self._run_with_rows(self._update_from(table, where, columns, "{}"), ["?"] * len(columns), rows)

    @contextmanager
    def schema_lock(self) -> Iterator[None]:
        self._start_wal()
        self.begin()
        yield
        self.commit()

    def create_table(self, table: Table, options: str = "") -> None:
        super().create_table(table, "WITHOUT ROWID" * (table in CLUSTERED))

    def _run_with_rows(self, sql: str, cells: list[str], rows: Sequence[Values]) -> None:
        for some in chunks(rows, _ROWS_AT_ONCE):
            self._cursor.execute(sql.format("VALUES " + ",".join([f"({','.join(cells)})"] * len(some))), flat(some))

    def _start_wal(self) -> None:
        """SQLite does not wait for this lock by itself."""
        deadline = time.monotonic() + database.LOCK_WAIT
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


class SqliteDatabase(database.Database):
    runner = SqliteRunner

    def __init__(self, location: Location) -> None:
        super().__init__(location)
        assert location.path
        self._path = location.path.absolute()
        self._idle: list[sqlite3.Connection] = []

    def check(self, create: bool) -> None:
        path, shown = self.location.path or self._path, self.location.shown
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise BadInput(
                f"This Python has SQLite {sqlite3.sqlite_version}, and the store {shown} needs 3.33 or later"
            )
        try:
            if path.is_dir():
                raise BadInput(f"The store {shown} is a folder. Name a file, such as {path / 'bloomcrawl.db'}")
            if not create and not path.exists():
                raise no_store(shown)
            if not path.parent.is_dir():
                raise BadInput(f"The store {shown} cannot be made: the folder {path.parent} does not exist")
        except OSError as error:
            raise BadInput(f"The store {shown} cannot be used: {error.strerror}") from None

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise translate_error(error, self.location) from None

    def engine(self) -> "Engine":
        from sqlalchemy import NullPool, create_engine

        return create_engine("sqlite://", creator=self._open, poolclass=NullPool, isolation_level="AUTOCOMMIT")

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        try:
            connection = self._idle.pop()  # the newest, whose page cache is the warm one
        except IndexError:
            connection = self._open()
        try:
            yield connection
        except BaseException:
            try:
                connection.rollback()  # closing alone waits for a cursor that the traceback still holds
            finally:
                connection.close()
            raise
        self._idle.append(connection)

    def _open(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path,
            database.LOCK_WAIT,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=_CACHED_STATEMENTS,
        )
        try:
            connection.executescript(_SETTINGS)
        except BaseException:
            connection.close()
            raise
        connection.create_function("regexp", 2, _matches, deterministic=True)
        return connection


def _matches(pattern: str, text: str | None) -> bool:
    return text is not None and re.search(pattern, text) is not None


def _as_one_value(query: Select) -> str:
    """The query's rows as a JSON array. Bytes are in hexadecimal, where NULL is empty."""
    cells = (f"hex({name})" if type_ in BINARY else name for name, type_ in query.columns.items())
    return f"SELECT json_group_array(json_array({', '.join(cells)})) FROM {query.source}"


def _unpacked(query: Select, text: str) -> Rows:
    rows: list[list[Any]] = msgspec.json.decode(text)
    for at, type_ in enumerate(query.columns.values()):
        if type_ in BINARY:
            for row in rows:
                row[at] = bytes.fromhex(row[at])
    return rows

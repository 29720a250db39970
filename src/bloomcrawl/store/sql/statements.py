"""Running statements on one connection. What differs between databases is in `dialects`.

Statements are plain SQL. Importing SQLAlchemy would take longer than a small crawl spends in its store.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from typing import Any, ClassVar, NamedTuple

from bloomcrawl.store.contract import EncodedContent
from bloomcrawl.store.sql.schema import Columns, Table

Values = Sequence[Any]  # of a row, or for the `?` of a statement, where a list gives those of an `IN (?)`
Rows = Sequence[Any]


class Select(NamedTuple):
    columns: Columns
    source: str  # what follows FROM

    def __str__(self) -> str:
        return f"SELECT {', '.join(self.columns)} FROM {self.source}"


class StatementRunner(ABC):
    """A statement that returns nothing may wait, and be sent with the next one that does, or with the commit."""

    kind: ClassVar[str]
    placeholder: ClassVar[str]
    table_names: ClassVar[str]  # a query
    regexp = "REGEXP"
    for_update = " FOR UPDATE"
    insert_if_absent = "INSERT INTO {} VALUES ({}) ON CONFLICT DO NOTHING"
    offered = "excluded.{}"  # in an upsert, the value that was not inserted

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._cursor = connection.cursor()

    @abstractmethod
    def begin(self) -> None: ...

    def commit(self) -> None:
        self.run("COMMIT")

    def run(self, sql: str, *values: Any) -> None:
        self._cursor.execute(*self._bound(sql, values))

    def rows(self, query: Select | str, *values: Any) -> Rows:
        self.run(str(query), *values)
        rows: Rows = self._cursor.fetchall()
        return rows

    def rows_of_each(self, queries: Sequence[tuple[Select, Values]]) -> list[Rows]:
        """For many short rows, in any order."""
        return [self.rows(query, *values) for query, values in queries]

    def changed_by_each(self, statements: Sequence[tuple[str, Values]]) -> list[int]:
        counts = []
        for sql, values in statements:
            self.run(sql, *values)
            counts.append(self._cursor.rowcount)
        return counts

    @abstractmethod
    def insert(self, table: Table, rows: Sequence[Values], ending: str = "") -> None:
        """Each row has a value for every column. Text may be given in UTF-8 for `bodies`."""

    def upsert(self, table: Table, rows: Sequence[Values], **changes: str) -> None:
        """A change is an expression of `{old}` and `{new}`, for a row that is already there."""
        settings = (
            f"{name} = {change.format(old=f'{table}.{name}', new=self.offered.format(name))}"
            for name, change in changes.items()
        )
        self.insert(table, rows, f"{self._on_conflict(table)} {', '.join(settings)}")

    @abstractmethod
    def update(self, table: Table, where: str, columns: Columns, rows: Sequence[Values]) -> None:
        """The first column is `v.column1` in `where`, and the table is `t`. The other columns are set."""

    def stage(self, contents: Sequence[EncodedContent]) -> range | None:
        """Write bodies before their cursors are known, if that pays. Returns the cursors that they have until then."""
        return None

    @abstractmethod
    def schema_lock(self) -> AbstractContextManager[None]:
        """Keeps other processes from changing the schema. After an error the caller's disconnect frees the lock."""

    def create_table(self, table: Table, options: str = "") -> None:
        columns = [
            f"{self._quoted([name])} {getattr(type_, self.kind)}{' NOT NULL' * (name in table.primary_key)}"
            for name, type_ in table.columns.items()
        ]
        primary_key = f"PRIMARY KEY ({self._quoted(table.primary_key)})"
        self.run(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(columns)}, {primary_key}) {options}")

    def create_index(self, name: str, table: Table, columns: list[str]) -> None:
        self.run(f"CREATE INDEX {name} ON {table} ({self._quoted(columns)})")

    def _quoted(self, names: Iterable[str]) -> str:
        return ", ".join(f'"{name}"' for name in names)

    def _on_conflict(self, table: Table) -> str:
        return f"ON CONFLICT ({self._quoted(table.primary_key)}) DO UPDATE SET"

    def _update_from(self, table: Table, where: str, columns: Columns, source: str) -> str:
        settings = (f"{self._quoted([name])} = v.column{at}" for at, name in enumerate(list(columns)[1:], 2))
        return f"UPDATE {table} AS t SET {', '.join(settings)} FROM ({source}) AS v WHERE {where}"

    def _bound(self, sql: str, values: Values) -> tuple[str, list[Any]]:
        lists = [(value or [None]) if isinstance(value, list) else [value] for value in values]
        placeholders = [",".join([self.placeholder] * len(each)) for each in lists]
        return "".join(flat(zip(sql.split("?"), [*placeholders, ""], strict=True))), flat(lists)


def flat(rows: Iterable[Values]) -> list[Any]:
    return list(chain.from_iterable(rows))


def chunks(values: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [values[start : start + size] for start in range(0, len(values), size)]

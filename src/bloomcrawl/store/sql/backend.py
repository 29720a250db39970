"""A store in SQLite, PostgreSQL or MySQL."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import astuple

from bloomcrawl.store.backend import NO_FORECAST, Change, Forecast, View, record_id
from bloomcrawl.store.contract import Record
from bloomcrawl.store.location import Location
from bloomcrawl.store.sql import schema
from bloomcrawl.store.sql.database import Database
from bloomcrawl.store.sql.formats import prepare
from bloomcrawl.store.sql.statements import StatementRunner, Values
from bloomcrawl.store.sql.view import SqlView
from bloomcrawl.store.sql.writes import write_change

T = TypeVar("T")


class SqlBackend:
    def __init__(self, location: Location, create: bool) -> None:
        self._database = _database_at(location)
        try:
            self.id = prepare(self._database, create)
        except BaseException:
            self.close()
            raise
        self.largest_value = self._database.largest_value

    @contextmanager
    def view(self) -> Iterator[View]:
        with self._database.connect() as runner:
            yield SqlView(runner)

    def change(self, decide: Callable[[View, Change], T], forecast: Forecast = NO_FORECAST) -> T:
        def work(runner: StatementRunner) -> T:
            cursors = runner.stage(list(forecast.contents.values()))
            staged = dict(zip(forecast.contents, cursors, strict=True)) if cursors else {}
            view = SqlView(runner)
            change = Change(clock := view.take_turn(forecast))
            result = decide(view, change)
            if staged or change.items or change.versions or change.clock != clock:
                write_change(runner, change, staged)
            return result

        return self._database.transact(work)

    def swap(self, records: Sequence[Record], versions: Sequence[int]) -> list[bool]:
        def work(runner: StatementRunner) -> list[bool]:
            counts = runner.changed_by_each([_swap(runner, *pair) for pair in zip(records, versions, strict=True)])
            return [
                count == (0 if record.data is None and not record.version else 1)
                for record, count in zip(records, counts, strict=True)
            ]

        return self._database.transact(work) if records else []

    def close(self) -> None:
        self._database.close()


def _database_at(location: Location) -> Database:
    if location.kind == "postgresql":
        from bloomcrawl.store.sql.dialects.postgresql import PostgresDatabase

        return PostgresDatabase(location)
    if location.kind == "mysql":
        from bloomcrawl.store.sql.dialects.mysql import MysqlDatabase

        return MysqlDatabase(location)
    from bloomcrawl.store.sql.dialects.sqlite import SqliteDatabase

    return SqliteDatabase(location)


def _swap(runner: StatementRunner, record: Record, version: int) -> tuple[str, Values]:
    kind, site, name, data, old = astuple(record)
    table, identity = schema.records, record_id(kind, site, name)
    if old and data is None:
        return f"DELETE FROM {table} WHERE id = ? AND version = ?", (identity, old)
    if old:
        return f"UPDATE {table} SET data = ?, version = ? WHERE id = ? AND version = ?", (data, version, identity, old)
    if data is None:  # it only counts the record, which should not exist
        return f"UPDATE {table} SET version = version WHERE id = ?", (identity,)
    return runner.insert_if_absent.format(table, "?, ?, ?, ?, ?, ?"), (identity, kind, site, name, version, data)

"""MySQL and MariaDB."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pymysql.cursors import Cursor  # type: ignore[import-untyped]
from sqlalchemy import event

from bloomcrawl.errors import BloomcrawlError, Unavailable
from bloomcrawl.store.backend import LARGEST_VALUE
from bloomcrawl.store.location import Location
from bloomcrawl.store.sql import database
from bloomcrawl.store.sql.dialects.server import ServerDatabase
from bloomcrawl.store.sql.schema import Columns, Table, bodies
from bloomcrawl.store.sql.statements import StatementRunner, Values, chunks, flat

_OTHER_COLUMNS = 128 << 10  # bytes of a statement beside its largest value
_MOST_UPDATED = 500  # rows in one statement
_DEFAULTS = {"connect_timeout": "10", "read_timeout": "600", "write_timeout": "60"}
_SCHEMA_LOCK = "MD5(CONCAT('bloomcrawl ', DATABASE()))"


class MysqlRunner(StatementRunner):
    kind = "mysql"
    placeholder = "%s"
    table_names = "SHOW TABLES"
    insert_if_absent = "INSERT IGNORE INTO {} VALUES ({})"
    offered = "VALUES({})"

    def begin(self) -> None:
        self.run("BEGIN")

    def insert(self, table: Table, rows: Sequence[Values], ending: str = "") -> None:
        if table is bodies:  # bytes would be sent in hexadecimal, at twice the size
            rows = [[cell.decode() if isinstance(cell, bytes) else cell for cell in row] for row in rows]
        self._cursor.executemany(f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(table.columns))}) {ending}", rows)

    def update(self, table: Table, where: str, columns: Columns, rows: Sequence[Values]) -> None:
        one_row = "SELECT " + ", ".join(f"? AS column{at}" for at in range(1, len(columns) + 1))
        settings = ", ".join(f"t.{name} = v.column{at}" for at, name in enumerate(list(columns)[1:], 2))
        for some in chunks(rows, _MOST_UPDATED):
            source = " UNION ALL ".join([one_row] * len(some))
            self.run(f"UPDATE ({source}) v STRAIGHT_JOIN {table} t ON {where} SET {settings}", *flat(some))

    @contextmanager
    def schema_lock(self) -> Iterator[None]:
        """MySQL has no transactions for schemas, so whatever is done under this lock may be killed halfway."""
        if not self.rows(f"SELECT GET_LOCK({_SCHEMA_LOCK}, 300)")[0][0]:
            raise Unavailable("Another process is still making or upgrading the store")
        yield
        self.rows(f"SELECT RELEASE_LOCK({_SCHEMA_LOCK})")

    def create_table(self, table: Table, options: str = "") -> None:
        super().create_table(table, "ENGINE=InnoDB CHARSET=utf8mb4 COLLATE utf8mb4_bin")

    def create_index(self, name: str, table: Table, columns: list[str]) -> None:
        if not self.rows(f"SHOW INDEX FROM {table} WHERE Key_name = ?", name):
            super().create_index(name, table, columns)

    def _quoted(self, names: Iterable[str]) -> str:
        return ", ".join(f"`{name}`" for name in names)

    def _on_conflict(self, table: Table) -> str:
        return "ON DUPLICATE KEY UPDATE"


class MysqlDatabase(ServerDatabase):
    runner = MysqlRunner

    def __init__(self, location: Location) -> None:
        super().__init__(location, "mysql+pymysql", _DEFAULTS, charset="utf8mb4")
        event.listen(self._engine, "connect", self._configure)

    def _configure(self, connection: Any, _record: object) -> None:
        runner = MysqlRunner(connection)
        runner.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
        runner.run("SET wait_timeout = ?, innodb_lock_wait_timeout = ?", database.FROZEN_AFTER, database.LOCK_WAIT)
        self.largest_value = _limit_statements(connection, self.location.shown)


def _limit_statements(connection: Any, shown: str) -> int:
    """Make the connection refuse statements that its server would. Returns the size of the largest value.

    MySQL hangs up on a statement over `max_allowed_packet`. That looks like an outage, so none may be sent.
    """
    probe = connection.cursor()
    probe.execute("SELECT @@max_allowed_packet")
    limit: int = probe.fetchone()[0]

    class LimitedCursor(Cursor):  # type: ignore[misc]
        max_stmt_length = min(Cursor.max_stmt_length, limit // 2)

        def execute(self, query: Any, args: Any = None) -> int:
            statement = self.mogrify(query, args)
            size = len(statement.encode() if isinstance(statement, str) else statement)
            if size + 1 >= limit:  # the packet starts with one more byte
                raise BloomcrawlError(
                    f"The store {shown} takes {limit:,} bytes at once, and {size:,} are needed."
                    " Set the server's max_allowed_packet to 16M"
                )
            return int(super().execute(statement))

    connection.cursorclass = LimitedCursor
    return min(LARGEST_VALUE, (limit - _OTHER_COLUMNS) // 2)  # bytes are sent in hexadecimal

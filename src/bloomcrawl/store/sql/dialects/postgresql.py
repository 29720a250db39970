"""PostgreSQL. Writers take turns, so a turn must be short: few round trips, little Python, and no long text.

Statements are sent together as one text, with their values in it, and many rows as one JSON value.
Nothing is prepared or set for the session, which behind PgBouncer is shared with other programs.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Raw
from msgspec.structs import astuple
from psycopg import Connection, Cursor
from psycopg.sql import Literal

from bloomcrawl.errors import BadInput
from bloomcrawl.store.contract import EncodedContent
from bloomcrawl.store.location import Location
from bloomcrawl.store.sql import database
from bloomcrawl.store.sql.dialects.server import ServerDatabase
from bloomcrawl.store.sql.schema import BINARY, Columns, Table, bodies
from bloomcrawl.store.sql.statements import Rows, Select, StatementRunner, Values, flat
from bloomcrawl.store.storable import encode_json

_ADVISORY_LOCK = 0x626C6F6F6D  # "bloom"
_UNICODE = ("UTF8", "SQL_ASCII")  # the second passes bytes through
_LARGEST_MESSAGE = 32 << 20  # far below the 256 MB that a jsonb value holds
_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "tcp_user_timeout": "60000",
}
# PostgreSQL's own timeout does not run while a client is in the middle of sending or receiving.
_END_FROZEN_WRITERS = (
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
    " WHERE application_name = 'bloomcrawl' AND datname = current_database() AND usename = current_user"
    " AND xact_start IS NOT NULL AND wait_event_type = 'Client'"
    " AND state_change < now() - make_interval(secs => ?)"
)


class PostgresRunner(StatementRunner):
    kind = "postgresql"
    table_names = "SELECT relname FROM pg_class WHERE relkind = 'r' AND pg_table_is_visible(oid)"
    regexp = "~"
    _connection: Connection[Any]
    _cursor: Cursor[Any]

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._waiting: list[bytes] = []
        self._waiting_size = 0

    def begin(self) -> None:
        timeout = f"{database.FROZEN_AFTER}s"
        self.run("BEGIN ISOLATION LEVEL READ COMMITTED")
        self.run("SET LOCAL application_name = 'bloomcrawl'")
        self.run("SET LOCAL idle_in_transaction_session_timeout = ?", timeout)
        self.run("SET LOCAL lock_timeout = ?", timeout)
        # A write finds rows only by key. Its tables change too fast for the statistics by which plans are chosen.
        for setting in ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "jit"):
            self.run(f"SET LOCAL {setting} = off")

    def commit(self) -> None:
        self._send([("COMMIT", ())])

    def run(self, sql: str, *values: Any) -> None:
        self._waiting.append(self._filled(sql, values))
        self._waiting_size += len(self._waiting[-1])
        if self._waiting_size > _LARGEST_MESSAGE:
            self._send([])

    def rows(self, query: Select | str, *values: Any) -> Rows:
        return self._send([(query, values)]).set_result(-1).fetchall()

    def rows_of_each(self, queries: Sequence[tuple[Select, Values]]) -> list[Rows]:
        cursor = self._send(queries)
        return [cursor.set_result(at).fetchall() for at in range(-len(queries), 0)]

    def changed_by_each(self, statements: Sequence[tuple[str, Values]]) -> list[int]:
        if len(statements) > 1 and _size(statements) > _LARGEST_MESSAGE:
            half = len(statements) // 2
            return self.changed_by_each(statements[:half]) + self.changed_by_each(statements[half:])
        cursor = self._send(statements)
        return [cursor.set_result(at).rowcount for at in range(-len(statements), 0)]

    def insert(self, table: Table, rows: Sequence[Values], ending: str = "") -> None:
        if table is bodies:
            self._copy_bodies(rows)
        else:
            self._run_with_rows(f"INSERT INTO {table} {_from_json(table.columns)} {ending}", rows)

    def update(self, table: Table, where: str, columns: Columns, rows: Sequence[Values]) -> None:
        self._run_with_rows(self._update_from(table, where, columns, _from_json(columns)), rows)

    def stage(self, contents: Sequence[EncodedContent]) -> range:
        """Compressing and writing text is most of the server's work. A new cursor later leaves the text in place."""
        first = -len(contents) - secrets.randbits(62)  # no other writer's, or one would wait for the other
        self._copy_bodies([(cursor, *astuple(content)) for cursor, content in enumerate(contents, first)])
        return range(first, first + len(contents))

    @contextmanager
    def schema_lock(self) -> Iterator[None]:
        if self.rows("SHOW server_encoding")[0][0] not in _UNICODE:
            raise BadInput("The store's database cannot hold all characters: create it with ENCODING 'UTF8'")
        self.begin()
        self.rows("SELECT pg_advisory_xact_lock(?)", _ADVISORY_LOCK)
        yield
        self.commit()

    def _copy_bodies(self, rows: Sequence[Values]) -> None:
        if not rows:
            return
        if self._waiting:
            self._send([])
        with self._cursor.copy(f"COPY {bodies} FROM STDIN (FORMAT BINARY)".encode()) as copy:
            copy.set_types(["int8", *["bytea"] * 4])  # in this format, text is its bytes
            for row in rows:
                copy.write_row(row)

    def _run_with_rows(self, sql: str, rows: Sequence[Values]) -> None:
        if not rows:
            return
        if len(data := encode_json(rows)) <= _LARGEST_MESSAGE or len(rows) == 1:
            self.run(sql, Raw(data))
        else:
            self._run_with_rows(sql, rows[: len(rows) // 2])
            self._run_with_rows(sql, rows[len(rows) // 2 :])

    def _send(self, statements: Sequence[tuple[Select | str, Values]]) -> Cursor[Any]:
        """These, after all that wait. Their results are the cursor's last."""
        texts = self._waiting + [self._filled(str(sql), values) for sql, values in statements]
        self._waiting, self._waiting_size = [], 0
        return self._cursor.execute(b";".join(texts))

    def _filled(self, sql: str, values: Values) -> bytes:
        return b"".join(flat(zip(sql.encode().split(b"?"), [*map(self._literal, values), b""], strict=True)))

    def _literal(self, value: Any) -> bytes:
        if isinstance(value, Raw):  # JSON can spell `$` otherwise, so it needs none of the driver's slow escaping
            return b"$$%b$$" % bytes(value).replace(b"$", rb"\u0024")
        if not isinstance(value, list):
            return Literal(value).as_bytes(self._connection)
        if not value or isinstance(value[0], str):
            return b",".join(map(self._literal, value or [None]))
        element = "decode(e, 'base64')" if isinstance(value[0], bytes) else "e::bigint"
        return self._filled(f"SELECT {element} FROM json_array_elements_text(?) e", [Raw(encode_json(value))])


class PostgresDatabase(ServerDatabase):
    runner = PostgresRunner

    def __init__(self, location: Location) -> None:
        super().__init__(location, "postgresql+psycopg", _DEFAULTS, client_encoding="utf8", prepare_threshold=None)

    def _end_frozen_writers(self) -> None:
        with self.connect() as runner:
            runner.rows(_END_FROZEN_WRITERS, database.FROZEN_AFTER)


def _from_json(columns: Columns) -> str:
    """A query for the rows of a JSON array, in which msgspec has written bytes in base64."""
    cells = (
        f"decode(r->>{at}, 'base64')" if type_ in BINARY else f"(r->>{at})::{type_.postgresql.partition('(')[0]}"
        for at, type_ in enumerate(columns.values())
    )  # a cast to a length would cut a longer text, where the column refuses it
    named = ", ".join(f"{cell} AS column{at}" for at, cell in enumerate(cells, 1))
    return f"SELECT {named} FROM jsonb_array_elements(?) r"


def _size(statements: Sequence[tuple[str, Values]]) -> int:
    return sum(len(value) for _, values in statements for value in values if isinstance(value, bytes | str))

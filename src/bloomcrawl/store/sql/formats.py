"""Making a store, and bringing an older one to the current format."""

import secrets
from pathlib import Path

from bloomcrawl.errors import BadInput
from bloomcrawl.store.backend import STORE_FORMAT, newer_format, no_store
from bloomcrawl.store.sql import schema
from bloomcrawl.store.sql.database import Database
from bloomcrawl.store.sql.errors import translate_error
from bloomcrawl.store.sql.statements import StatementRunner

MIGRATIONS = Path(__file__).with_name("migrations")


def prepare(database: Database, create: bool) -> str:
    """Returns the store's id."""
    shown = database.location.shown
    database.check(create)
    with database.connect() as runner:
        if (found := _format(runner, shown)) is None:
            if not create:
                raise no_store(shown)
            with runner.schema_lock():
                found = _format(runner, shown) or _create(runner)
    if found < STORE_FORMAT:
        _upgrade(database)
    with database.connect() as runner:
        return str(runner.rows(f"SELECT id FROM {schema.store}")[0][0])


def _format(runner: StatementRunner, shown: str) -> int | None:
    tables = [name for (name,) in runner.rows(runner.table_names)]
    if schema.format_version.name not in tables:
        if tables and runner.kind == "sqlite":  # a server's database may be shared, but not a file
            raise BadInput(f"{shown} is not a bloomcrawl store: it is another program's database")
        return None
    for (found,) in runner.rows(f"SELECT version_num FROM {schema.format_version}"):
        if not (found.isdecimal() and int(found) <= STORE_FORMAT):
            raise newer_format(shown, found)
        return int(found)
    return None


def _create(runner: StatementRunner) -> int:
    """A new store starts at the current format, with no need for Alembic. The format is written last."""
    for table in schema.TABLES:
        runner.create_table(table)
    for name, (table, columns) in schema.INDEXES.items():
        runner.create_index(name, table, columns)
    if not runner.rows(f"SELECT id FROM {schema.store}"):
        runner.insert(schema.store, [(secrets.token_hex(16), 0)])
    runner.insert(schema.format_version, [(str(STORE_FORMAT),)])
    return STORE_FORMAT


def _upgrade(database: Database) -> None:
    from alembic import command
    from alembic.config import Config
    from sqlalchemy.exc import DBAPIError

    try:
        # Inside a transaction of ours, Alembic does not commit.
        with database.translating_errors(), database.engine().begin() as connection:
            runner = database.runner(connection.connection.dbapi_connection)
            with runner.schema_lock():
                _format(runner, database.location.shown)  # a newer release may have been quicker
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(config, "head")
    except DBAPIError as error:
        raise translate_error(error.orig if isinstance(error.orig, Exception) else error, database.location) from None

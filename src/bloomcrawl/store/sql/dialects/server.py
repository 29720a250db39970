"""What PostgreSQL and MySQL share. SQLAlchemy reads the URL and keeps the connections."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import Engine, create_engine, exc, make_url

from bloomcrawl.errors import BadInput
from bloomcrawl.store.location import Location
from bloomcrawl.store.sql.database import Database
from bloomcrawl.store.sql.errors import translate_error


class ServerDatabase(Database):
    def __init__(self, location: Location, driver: str, defaults: dict[str, str], **fixed: Any) -> None:
        """The URL's options override the defaults, but not the fixed ones."""
        super().__init__(location)
        try:
            url = make_url(location.url)
            if not url.database:
                raise BadInput(f"The store {location.shown} names no database: add one, as in host/bloomcrawl")
            self._engine = create_engine(
                url.set(drivername=driver, query=defaults | dict(url.query)),
                connect_args=fixed,
                isolation_level="AUTOCOMMIT",
                max_overflow=-1,
                pool_pre_ping=True,
                pool_reset_on_return=None,
                pool_use_lifo=True,
            )
        except (exc.ArgumentError, ValueError):
            raise BadInput(f"The URL of the store {location.shown} has a wrong port or option") from None

    def check(self, create: bool) -> None:
        try:
            with self.connect():
                pass
        except (TypeError, ValueError, OSError) as error:  # what the drivers raise for an unknown option
            raise BadInput(f"The URL of the store {self.location.shown} has a wrong option: {error}") from None

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except self._engine.dialect.loaded_dbapi.Error as error:
            raise translate_error(error, self.location) from None

    def engine(self) -> Engine:
        return self._engine

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        with closing(self._engine.raw_connection()) as connection:
            try:
                yield connection.dbapi_connection
            except BaseException:
                connection.invalidate()
                raise

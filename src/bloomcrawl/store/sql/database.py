"""Connections and transactions."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from bloomcrawl.errors import Unavailable
from bloomcrawl.store.backend import LARGEST_VALUE
from bloomcrawl.store.location import Location
from bloomcrawl.store.sql.errors import Conflict
from bloomcrawl.store.sql.statements import StatementRunner

if TYPE_CHECKING:
    from sqlalchemy import Engine

T = TypeVar("T")

LOCK_WAIT = 30  # seconds
FROZEN_AFTER = 15  # seconds after which a server drops a silent client, and with it the lock that all writers need
_TRIES = 4


class Database(ABC):
    runner: type[StatementRunner]
    largest_value = LARGEST_VALUE

    def __init__(self, location: Location) -> None:
        self.location = location
        self._writing = threading.Lock()  # wakes a thread at once, where SQLite's own wait polls

    @contextmanager
    def connect(self) -> Iterator[StatementRunner]:
        """Reads commit by themselves."""
        with self.translating_errors(), self._connection() as connection:
            yield self.runner(connection)

    def transact(self, work: Callable[[StatementRunner], T]) -> T:
        with self._writing:
            for _ in range(_TRIES):
                with suppress(Conflict), self.connect() as runner:
                    runner.begin()
                    result = work(runner)
                    runner.commit()
                    return result
                self._end_frozen_writers()
        raise Unavailable(f"The store {self.location.shown} is kept locked by other transactions")

    @abstractmethod
    def check(self, create: bool) -> None:
        """Raise BadInput if no store can be at this location."""

    @abstractmethod
    def translating_errors(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def engine(self) -> "Engine":
        """For Alembic."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _connection(self) -> AbstractContextManager[Any]:
        """One of the driver's. After an error it is closed, which rolls back whatever state it is in."""

    def _end_frozen_writers(self) -> None:  # noqa: B027
        """Where the server does not do it by itself."""

"""What the search asks of an index, whether that is a SQLite file or a search server.

An index is only a cache of the store, and holds no text. It proposes candidates, and the store confirms them. So it
may propose too much, such as a notice that was revised or forgotten, but never too little.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.search.criteria import Query
from bloomcrawl.store.contract import Key, Store


class Candidate(NamedTuple):
    position: int
    cursor: int  # of the latest version that the index has
    key: Key


class IndexFailed(BloomcrawlError):
    """The index is damaged, or its server does not answer. The search goes on without it."""


class IndexExtent(NamedTuple):
    through: int = 0  # the store's cursor
    rows: int = 0


class IndexSnapshot:
    """The index as it stood at one moment. This base is the empty one."""

    extent = IndexExtent()

    def candidates(self, query: Query, positions: range, oldest_first: bool = False) -> Iterator[Candidate]:
        """Each match that was stored up to `extent.through`, once and in the order of positions."""
        return iter(())


class SearchIndex(Protocol):
    """Any number of processes may read and feed one index. Every call may raise `IndexFailed`."""

    @property
    def store(self) -> Store: ...

    @property
    def location(self) -> str:
        """What another process needs to open it. It may hold a password, so messages use `str(index)`."""

    def snapshot(self) -> AbstractContextManager[IndexSnapshot]:
        """Empty if the index is missing, or does not fit the store."""

    def feed(self, most: int = ...) -> int | None:
        """Index a batch. Returns about how many notices are left, or None if another process is feeding."""

    def clear(self) -> None:
        """The next `feed` starts from the first notice."""

    def is_lost(self) -> bool:
        """Whether it may need feeding although the store has not changed. It does not block."""

"""Doing the same work for many slots together."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch(Generic[Item, Result]):
    """Group commits: callers that arrive while a write is under way share the next one."""

    def __init__(self, write: Callable[[list[Item]], Awaitable[Result]]) -> None:
        self._write = write
        self._items: list[Item] = []
        self._next: asyncio.Task[Result] | None = None
        self._lock = asyncio.Lock()

    async def __call__(self, items: Iterable[Item]) -> Result:
        """The result of the whole group that these items were written with."""
        self._items += items
        if self._next is None:
            self._next = asyncio.create_task(self._write_group())
        return await asyncio.shield(self._next)

    async def _write_group(self) -> Result:
        async with self._lock:
            items, self._items, self._next = self._items, [], None
            return await self._write(items)

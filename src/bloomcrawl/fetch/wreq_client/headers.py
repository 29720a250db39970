"""A reply's headers. Each becomes text when it is asked for, as few are."""

from collections.abc import Iterator
from typing import Any

from wreq.header import HeaderMap

from bloomcrawl.fetch.http_client import ReplyHeaders


class WreqHeaders(ReplyHeaders):
    def __init__(self, headers: HeaderMap) -> None:
        self._headers = headers

    def get(self, name: str, default: Any = None) -> Any:
        return default if (value := self._headers.get(name)) is None else _text(value)

    def getall(self, name: str) -> list[str]:
        return list(map(_text, self._headers.get_all(name)))

    def __getitem__(self, name: str) -> str:
        if (value := self._headers.get(name)) is None:
            raise KeyError(name)
        return _text(value)

    def __iter__(self) -> Iterator[str]:
        return map(_text, self._headers.keys())

    def __len__(self) -> int:
        return self._headers.keys_len()


def _text(raw: memoryview) -> str:
    return str(raw, "utf-8", "surrogateescape")

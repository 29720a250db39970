"""All that the rest of the program needs from an HTTP client. `Fetcher` chooses the one in use."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Protocol

from multidict import CIMultiDict

from bloomcrawl.fetch.routes import Target

USER_AGENT = f"Mozilla/5.0 (compatible; bloomcrawl/{version('bloomcrawl')})"
REDIRECTS = frozenset({301, 302, 303, 307, 308})


class ReplyHeaders(Mapping[str, str]):
    """By names in any case. Of several values, the first."""

    @abstractmethod
    def getall(self, name: str) -> list[str]: ...


RawReply = tuple[int, ReplyHeaders, bytes]  # status, headers, decompressed body


@dataclass(slots=True)
class Limits:
    """For a whole chain of redirects."""

    timeout: float
    max_size: int | None = None  # None means `wire.MAX_BODY`
    enough: int | None = None  # stop reading a body after this many bytes, instead of refusing it
    spent: float = 0  # of the timeout; the client adds to it


class SendAgain(Exception):
    """The server had given up a kept connection, or needs another kind of handshake. That is not a failure."""


class HttpClient(Protocol):
    async def send(
        self,
        target: Target,
        method: str,
        headers: CIMultiDict[str],
        body: bytes | None,
        limits: Limits,
        is_first_attempt: bool,
    ) -> RawReply:
        """One request, sent once, and its reply of any status. Redirects, cookies and robots.txt are the caller's job.

        Use the proxy and TLS settings of `target.route`, check the address with `guard`, and send `USER_AGENT` unless
        the headers have one. Raise the FetchError of `errors.py` that fits: `Unreachable` is retried, and `Refused`
        is not. SendAgain is only for the first attempt.
        """

    def retire(self, proxy: str, hosts: frozenset[str]) -> None:
        """Send no further request on the connections that now lead through this proxy to these hosts."""

    async def close(self) -> None: ...

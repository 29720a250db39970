"""Requests to the server. Elasticsearch's own client refuses OpenSearch, so these are plain HTTP."""

import ssl
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import msgspec
import urllib3

from bloomcrawl.errors import BadInput
from bloomcrawl.search.contract import IndexFailed
from bloomcrawl.search.server.address import ServerAddress

CONNECT_SECONDS = 3.0
READ_SECONDS = 8.0  # a page of the dashboard waits for 20
WRITE_SECONDS = 120.0
OUTAGE_SECONDS = 10.0  # for which calls fail at once, so that a server that hangs does not hold every thread
BULK_BYTES = 5_000_000
_CONNECTIONS = 8
_LONGEST_REASON = 300

Json = dict[str, Any]

# The server's names for errors that callers expect
NO_INDEX = "index_not_found_exception"
INDEX_EXISTS = "resource_already_exists_exception"
CONFLICT = "version_conflict_engine_exception"


class SearchClient:
    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        self._outage = (0.0, "")  # its end and its message
        self._headers = urllib3.make_headers(basic_auth=address.login, basic_auth_encoding="utf-8")
        tls = {"ssl_context": _tls_context(address.ca)} if address.origin.startswith("https:") else {}
        # With no retries there are no redirects either, so the login goes to no other host.
        self._pool = urllib3.connection_from_url(address.origin, maxsize=_CONNECTIONS, retries=False, **tls)

    def read(self, path: str, body: Json | None = None, expected: Collection[str] = ()) -> Json | None:
        """The reply, or None after one of the expected errors."""
        return self._call("POST" if body else "GET", path, _encoded(body), READ_SECONDS, expected)

    def write(self, method: str, path: str, body: Json | None = None, expected: Collection[str] = ()) -> Json | None:
        return self._call(method, path, _encoded(body), WRITE_SECONDS, expected)

    def bulk(self, alias: str, actions: Iterable[tuple[Json, ...]]) -> None:
        """Once it returns, searches see the changes. One that a newer version has overtaken is no error."""
        # Without an alias, a write to an index that was just deleted would make a new one, with the wrong mapping.
        path = f"/{alias}/_bulk?require_alias=true&refresh=true&filter_path=errors,error,items.*.error"
        for lines in _bulk_bodies(actions):
            reply = self._call("POST", path, lines, WRITE_SECONDS, (), "application/x-ndjson") or {}
            for item in reply.get("items", ()):
                for outcome in item.values():
                    if outcome["error"]["type"] != CONFLICT:
                        raise self._failure(f"refused a notice: {_cause(outcome['error'])}")

    def _call(
        self,
        method: str,
        path: str,
        body: bytes | None,
        seconds: float,
        expected: Collection[str],
        content_type: str = "application/json",
    ) -> Json | None:
        if time.monotonic() < self._outage[0]:
            raise self._failure(self._outage[1])
        headers = self._headers | {"Content-Type": content_type}
        timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=seconds)
        try:
            response = self._pool.urlopen(method, path, body, headers, timeout=timeout)
        except urllib3.exceptions.HTTPError as error:
            self._outage = time.monotonic() + OUTAGE_SECONDS, _outage_text(error)
            raise self._failure(self._outage[1]) from None
        if response.status in (401, 403) and not self._address.login:
            raise self._failure("asks for a login. Put user:password@ before the host")
        if response.status == 401:
            raise self._failure("refuses the login")
        try:
            reply = msgspec.json.decode(response.data, type=Json)
        except msgspec.DecodeError:
            raise self._failure(f"answers with status {response.status}, and not as a search server does") from None
        if isinstance(error_of := reply.get("error"), Mapping) and error_of.get("type") in expected:
            return None
        if response.status >= 300 and reply.get("found") is not False:
            raise self._failure(f"answers with status {response.status}: {_cause(error_of)}")
        return reply

    def _failure(self, text: str) -> IndexFailed:
        return IndexFailed(f"The search server {self._address} {text}")


def _tls_context(ca: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise BadInput(f"The `ca` of the search server's URL is not a file of certificates: {error}") from None


def _encoded(body: Json | None) -> bytes | None:
    return None if body is None else msgspec.json.encode(body)


def _bulk_bodies(actions: Iterable[tuple[Json, ...]]) -> Iterator[bytes]:
    lines, encoder = bytearray(), msgspec.json.Encoder()
    for action in actions:
        lines += encoder.encode_lines(action)
        if len(lines) > BULK_BYTES:
            yield bytes(lines)
            lines.clear()
    if lines:
        yield bytes(lines)


def _outage_text(error: urllib3.exceptions.HTTPError) -> str:
    cause = next((each for each in (error.__cause__, *error.args) if isinstance(each, Exception)), error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({cause.verify_message}). For your own authority, add ?ca=FILE"
    return f"does not answer: {cause}"


def _cause(error: object) -> str:
    if isinstance(error, Mapping):
        error = (error.get("root_cause") or [error])[0]
        error = f"{error.get('type')} ({error.get('reason')})"
    return str(error)[:_LONGEST_REASON]

"""One request and its reply, over a connection that may be reused."""

import asyncio
import re
from contextlib import suppress

import wreq
from multidict import CIMultiDict
from wreq.header import HeaderMap
from yarl import URL

from bloomcrawl.fetch.errors import FetchError, ProxyDown, Refused, Unreachable
from bloomcrawl.fetch.http_client import REDIRECTS, Limits, RawReply, SendAgain
from bloomcrawl.fetch.resolver import Resolver
from bloomcrawl.fetch.routes import Route, Target, proxy_name
from bloomcrawl.fetch.wreq_client.bodies import BodyReader
from bloomcrawl.fetch.wreq_client.connections import HEADER_NAMES, Connection, Connections
from bloomcrawl.fetch.wreq_client.errors import BAD_CERTIFICATE, CLIENT_ERRORS, explain, is_malformed, tls_fault
from bloomcrawl.fetch.wreq_client.headers import WreqHeaders
from bloomcrawl.reasons import Code, Reason

_METHODS = {
    name: getattr(wreq.Method, name) for name in ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"]
}
# Headers copied from a browser may hold these, but they describe a message that is not the one being sent.
_FRAMING = frozenset({"content-length", "transfer-encoding", "expect", "upgrade", "accept-encoding"})
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_NOT_IN_HEADER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_REDIRECT_BODY_SECONDS = 0.1


class WreqClient:
    """See `HttpClient`."""

    def __init__(self, resolver: Resolver | None) -> None:
        self._loop = asyncio.get_running_loop()
        self._connections = Connections(resolver)
        self._bodies = BodyReader()

    async def send(
        self,
        target: Target,
        method: str,
        headers: CIMultiDict[str],
        body: bytes | None,
        limits: Limits,
        is_first_attempt: bool,
    ) -> RawReply:
        route = target.route
        async with self._connections.sockets:
            started = self._loop.time()
            try:
                async with asyncio.timeout_at(started + limits.timeout - limits.spent):
                    return await self._exchange(target, method, headers, body, limits, is_first_attempt)
            except TimeoutError:
                raise Unreachable(Reason(Code.TIMEOUT, host=route.host, seconds=limits.timeout)) from None
            except CLIENT_ERRORS as error:
                raise explain(error, route) from None  # wreq's own text can hold URLs and passwords
            finally:
                limits.spent += self._loop.time() - started

    def retire(self, proxy: str, hosts: frozenset[str]) -> None:
        self._connections.retire(proxy, hosts)

    async def close(self) -> None:
        await self._connections.close()

    async def _exchange(
        self,
        target: Target,
        method: str,
        headers: CIMultiDict[str],
        body: bytes | None,
        limits: Limits,
        is_first_attempt: bool,
    ) -> RawReply:
        route = target.route
        if method not in _METHODS:
            raise Refused(Reason(Code.OTHER_METHOD, method=method[:20]))
        options = _options(route, method, headers, body) if headers or body is not None or method != "GET" else {}
        kept = self._connections.reuse(route) if is_first_attempt else None
        connection = kept or await self._connections.open(route)
        try:
            try:
                response = await connection.client.request(_METHODS[method], route.origin + target.path, **options)
            except CLIENT_ERRORS as error:
                if kept and not is_malformed(error):
                    raise SendAgain from None
                if connection.offers_only_p256:  # Perhaps the server lacks that curve.
                    self._connections.only_p256.discard(route.origin)
                if fault := tls_fault(error):
                    await self._handle_tls_fault(fault, connection, is_first_attempt)
                raise
            status = response.status.as_int()
            if kept and status == 408:
                raise SendAgain
            if route.proxy and status == 407:
                raise ProxyDown(Reason(Code.PROXY_LOGIN, proxy=proxy_name(route.proxy)))
            answered = WreqHeaders(response.headers)
            wish = answered.get("connection", "").lower()
            if wish == "close" or (not kept and not wish and response.version == wreq.Version.HTTP_10):
                connection.is_reusable = False
            if status in REDIRECTS and answered.get("location"):
                content = await self._skip_body(response, answered, connection, limits)
            else:
                content = await self._bodies.read(response, answered, route.host, limits)
        except BaseException:
            response = None  # It holds the socket, and the traceback holds this frame.
            connection.drop()
            raise
        self._connections.keep(connection)
        return status, answered, content

    async def _skip_body(
        self, response: wreq.Response, headers: WreqHeaders, connection: Connection, limits: Limits
    ) -> bytes:
        """A browser does not need a redirect's body, so some servers never send the one that they announce."""
        with suppress(FetchError, TimeoutError):
            async with asyncio.timeout(_REDIRECT_BODY_SECONDS):
                return await self._bodies.read(response, headers, connection.route.host, limits)
        connection.is_reusable = False
        return b""

    async def _handle_tls_fault(self, fault: str, connection: Connection, is_first_attempt: bool) -> None:
        route = connection.route
        if fault == BAD_CERTIFICATE:
            if not route.proxy:
                url, address = URL(route.origin, encoded=True), str(connection.addresses[0])
                found = await self._connections.tls.certificate_fault(url.raw_host or "", address, url.port or 443)
                fault = found or fault
            raise Refused(Reason(Code.UNTRUSTED_CERTIFICATE, host=route.host, detail=fault)) from None
        # Some servers send a broken key (BAD_ECPOINT) unless P-256 is the only curve offered.
        if is_first_attempt:
            if not connection.offers_only_p256:
                self._connections.only_p256.add(route.origin)
            raise SendAgain from None


def _options(route: Route, method: str, own: CIMultiDict[str], body: bytes | None) -> "wreq.Request":
    headers = HeaderMap()
    for name, value in own.items():
        if not _HEADER_NAME.fullmatch(name) or _NOT_IN_HEADER.search(value):  # wreq would leave it out without a word
            raise Refused(Reason(Code.FORBIDDEN_CHARACTER, host=route.host))
        if name.lower() not in _FRAMING:
            headers.append(name, value)
    if body is not None or method not in ("GET", "HEAD"):
        headers["Content-Length"] = str(len(body or b""))
    options: wreq.Request = {"headers": headers, "orig_headers": [*HEADER_NAMES, *own]}
    if body:
        options["body"] = body
    return options

"""Opening connections, and keeping a bounded number of them for reuse."""

import asyncio
import sys
import time
from collections.abc import Sequence
from datetime import timedelta
from ipaddress import IPv4Address, IPv6Address
from weakref import WeakSet

import wreq
from wreq.dns import DnsOptions
from wreq.http1 import Http1Options
from wreq.proxy import Proxy
from wreq.redirect import Policy
from wreq.runtime import Runtime
from yarl import URL

from bloomcrawl.fetch import guard
from bloomcrawl.fetch.http_client import USER_AGENT
from bloomcrawl.fetch.resolver import DnsResolver, Resolver
from bloomcrawl.fetch.routes import Route, proxy_url
from bloomcrawl.fetch.wreq_client.bodies import ACCEPT_ENCODING
from bloomcrawl.fetch.wreq_client.tls import TlsSettings

_MAX_IDLE = 256
_IDLE_SECONDS = 15
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": ACCEPT_ENCODING}
# wreq sends other names in lower case, which old servers and firewalls do not expect.
HEADER_NAMES = ["Host", *_HEADERS, "Content-Length", "Proxy-Authorization"]
_LENIENT = Http1Options(
    max_headers=256,
    max_buf_size=256 << 10,
    ignore_invalid_headers_in_responses=True,
    allow_spaces_after_header_name_in_responses=True,
    allow_obsolete_multiline_headers_in_responses=True,
)


class Connection:
    """A wreq client that serves one request at a time, and so has one socket."""

    def __init__(
        self, client: wreq.Client, route: Route, addresses: Sequence[IPv4Address | IPv6Address], offers_only_p256: bool
    ) -> None:
        self.client = client
        self.route = route
        self.addresses = addresses  # the only ones that it may connect to
        self.offers_only_p256 = offers_only_p256
        self.is_reusable = True

    def drop(self) -> None:
        self.client.close()
        del self.client  # This closes the socket, even while a traceback holds the connection.


class Connections:
    """wreq's own pool has no bound over all hosts, does not say whether a socket is reused, and has no guard."""

    def __init__(self, resolver: Resolver | None) -> None:
        self._resolver = resolver or DnsResolver()
        self._runtime = Runtime(workers=1, work_steal=False)
        self.tls = TlsSettings()
        self.only_p256: set[str] = set()  # origins
        sockets = _socket_allowance()
        self._max_idle = min(_MAX_IDLE, sockets // 3)
        self.sockets = asyncio.Semaphore(sockets - self._max_idle)  # one for each connection in use
        self._idle: dict[Route, list[Connection]] = {}
        self._idle_since: dict[Connection, float] = {}  # oldest first
        self._proxied: WeakSet[Connection] = WeakSet()
        self._sweeper = asyncio.create_task(self._sweep())

    async def open(self, route: Route) -> Connection:
        """The client gets addresses that the guard has passed, so it never looks a name up itself."""
        url = URL(route.origin, encoded=True)
        proxy = proxy_url(route.proxy) if route.proxy else None
        if proxy and not route.may_be_private:
            await guard.check_for_proxy(url.raw_host or "", self._resolver)
        name = (proxy or url).raw_host or ""
        addresses = await guard.addresses_of(name, self._resolver, bool(proxy) or route.may_be_private)
        dns = DnsOptions(system_dns=True)
        dns.add_resolve(name, addresses)
        uses_tls = "https" in (url.scheme, proxy and proxy.scheme)
        only_p256 = route.origin in self.only_p256
        client = wreq.Client(
            runtime=self._runtime,
            dns_options=dns,
            headers=_HEADERS,
            orig_headers=HEADER_NAMES,
            http1_only=True,
            http1_options=_LENIENT,
            redirect=Policy.none(),
            pool_max_idle_per_host=1,
            tcp_user_timeout=timedelta(0),  # none but the request's own
            gzip=False,
            deflate=False,
            brotli=False,
            zstd=False,
            **({"proxies": [_as_proxy(proxy)]} if proxy else {"no_proxy": True}),
            **self.tls.options(route.verify_tls, only_p256) if uses_tls else {},
        )
        connection = Connection(client, route, addresses, only_p256)
        if proxy:
            self._proxied.add(connection)
        return connection

    def reuse(self, route: Route) -> Connection | None:
        while idle := self._idle.get(route):
            if (connection := self._unlist(idle[-1])).is_reusable:
                return connection
            connection.drop()
        return None

    def keep(self, connection: Connection) -> None:
        if not connection.is_reusable:
            connection.drop()
            return
        self._idle.setdefault(connection.route, []).append(connection)
        self._idle_since[connection] = time.monotonic()
        if len(self._idle_since) > self._max_idle:
            self._unlist(next(iter(self._idle_since))).drop()

    def retire(self, proxy: str, hosts: frozenset[str]) -> None:
        for connection in self._proxied:
            if connection.route.proxy == proxy and connection.route.host in hosts:
                connection.is_reusable = False

    async def close(self) -> None:
        self._sweeper.cancel()
        self._drop_idle(before=float("inf"))
        await self._resolver.close()

    def _unlist(self, connection: Connection) -> Connection:
        del self._idle_since[connection]
        idle = self._idle[connection.route]
        idle.remove(connection)
        if not idle:
            del self._idle[connection.route]
        return connection

    def _drop_idle(self, before: float) -> None:
        for connection, since in list(self._idle_since.items()):
            if since < before:
                self._unlist(connection).drop()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_IDLE_SECONDS / 3)
            self._drop_idle(before=time.monotonic() - _IDLE_SECONDS)


def _as_proxy(url: URL) -> Proxy:
    """With "socks5h" the proxy looks names up, as an HTTP proxy does."""
    return Proxy.all(str(url.with_scheme("socks5h") if url.scheme == "socks5" else url))


def _socket_allowance() -> int:
    """Half of the files that the process may open."""
    if sys.platform == "win32":
        return 2048
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return 2048 if limit == resource.RLIM_INFINITY else min(2048, limit // 2)

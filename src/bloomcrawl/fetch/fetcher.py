"""What sites share when they fetch, and what each keeps to itself."""

from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Self

from bloomcrawl.fetch.browser.chromium import Browser
from bloomcrawl.fetch.exits import Exit
from bloomcrawl.fetch.http_client import HttpClient
from bloomcrawl.fetch.proxy_pool import ListedProxies, ProvidedProxies, ProxyPool
from bloomcrawl.fetch.proxy_provider import ProviderClient
from bloomcrawl.fetch.rate_limit import RateLimiter
from bloomcrawl.fetch.resolver import Resolver
from bloomcrawl.fetch.robots import RobotsCache
from bloomcrawl.fetch.site_client import SiteClient
from bloomcrawl.fetch.wreq_client.client import WreqClient
from bloomcrawl.wire import Access, Proxies, ProxyProvider, Reply, Request


class Session:
    """One site's session. It holds cookies and no sockets, so it is cheap to make and to keep."""

    def __init__(self, client: SiteClient, browser: Browser, proxies: ProxyPool | None) -> None:
        self._client = client
        self._browser = browser
        self._exit = Exit(proxies, client) if proxies else None

    async def fetch(self, request: Request, limiter: RateLimiter, has_state: bool = False) -> Reply:
        """The reply at the end of any redirects, whatever its status. Raises FetchError.

        `has_state` says that the request holds a token of this session, and so must not leave by another proxy.
        """
        if self._exit:
            return await self._exit.fetch(partial(self._fetch, request, limiter), has_state)
        return await self._fetch(request, limiter)

    def _fetch(self, request: Request, limiter: RateLimiter) -> Awaitable[Reply]:
        if request.render is None:
            return self._client.fetch(request, limiter)
        return self._browser.render(request, request.render, self._client, limiter)

    def reconnect(self) -> None:
        """Later requests through a proxy use new connections."""
        self._client.reconnect()

    def redact_log_with(self, redact: Callable[[str], str]) -> None:
        self._client.redact = redact

    @property
    def has_cookies(self) -> bool:
        return self._client.has_cookies

    def cookies(self) -> list[tuple[str, str, bool]]:
        """The name, value and HttpOnly flag of each."""
        return [(each.key, each.value, bool(each["httponly"])) for jar in self._client.jars.values() for each in jar]

    def clear_cookies(self) -> None:
        self._client.jars.clear()

    async def close(self) -> None:
        self.clear_cookies()
        await self._browser.forget(self._client)


class Fetcher:
    """The connections, the proxies, the robots.txt cache and the browser. Use it with `async with`."""

    def __init__(self, resolver: Resolver | None = None) -> None:
        self._resolver = resolver
        self._robots = RobotsCache()
        self._browser = Browser()
        self._pool_of = cache(self._new_pool)

    async def __aenter__(self) -> Self:
        self._http: HttpClient = WreqClient(self._resolver)
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._browser.close()
        finally:
            await self._http.close()

    def session(self, access: Access) -> Session:
        proxies = self._pool_of(access.proxy) if access.proxy else None
        return Session(SiteClient(access, self._http, self._robots), self._browser, proxies)

    def _new_pool(self, proxies: Proxies) -> ProxyPool:
        if isinstance(proxies, ProxyProvider):
            return ProvidedProxies(ProviderClient(proxies, self._http))
        return ListedProxies([proxies] if isinstance(proxies, str) else proxies)

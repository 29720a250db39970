"""One site's HTTP: redirects, robots.txt, and which hosts see its headers and cookies."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from multidict import CIMultiDict

from bloomcrawl.fetch.errors import BadRedirect, FetchError, PrivateHost, Refused
from bloomcrawl.fetch.http_client import REDIRECTS, HttpClient, Limits, RawReply, SendAgain
from bloomcrawl.fetch.rate_limit import RateLimiter
from bloomcrawl.fetch.request_log import log, log_request
from bloomcrawl.fetch.robots import MAX_ROBOTS, RobotsCache
from bloomcrawl.fetch.routes import Route, Target, locate, redirect_url
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.wire import Access, Reply, Request

if TYPE_CHECKING:
    from bloomcrawl.fetch.cookies import Jar

_MAX_REDIRECTS = 20
_MAX_VISITS = 3  # Sites redirect to the same URL once or twice to set and check a cookie.


class AllowedRequest(Request, frozen=True):
    """robots.txt has allowed this URL within a day, so it is not downloaded for this request alone."""


class SiteClient:
    def __init__(
        self, access: Access, http: HttpClient, robots: RobotsCache, redact: Callable[[str], str] = str
    ) -> None:
        self.access = access
        self.proxy: str | None = None  # the one in use, of those in `access`
        self.redact = redact  # hides secrets in the log
        # By whether the host is the site's own. One jar would not do, as cookies spread across ports and subdomains.
        self.jars: defaultdict[bool, Jar] = defaultdict(_new_jar)
        self._logins: dict[str, str] = {}  # by origin, as a browser remembers them
        self._proxied_hosts: set[str] = set()
        self._http = http
        self._robots = robots

    @property
    def has_cookies(self) -> bool:
        return any(self.jars.values())

    def reconnect(self) -> None:
        """Some proxies give each connection another exit, so a retry should not use one that has failed."""
        if self.proxy:
            self._http.retire(self.proxy, frozenset(self._proxied_hosts))

    async def fetch(
        self,
        request: Request,
        limiter: RateLimiter,
        *,
        limits: Limits | None = None,
        obey_robots: bool = True,
        page_headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """`page_headers` are a rendered page's own, and go to the request's origin whoever owns it."""
        access = self.access
        limits = limits or Limits(access.timeout, request.max_size)
        first = target = locate(request.url, access, self.proxy)
        method, body = request.method.upper(), request.body
        visited: list[str] = []
        while True:
            route = target.route
            is_own = route.host in access.own_hosts
            try:
                crawl_delay = None
                is_allowed = isinstance(request, AllowedRequest) and not visited and not self._robots.get(route)
                if obey_robots and access.robots and not is_allowed:
                    rules = self._robots.get(route) or await self._robots.load(
                        route, limiter, partial(self._download_robots, route, request)
                    )
                    rules.check(target)
                    crawl_delay = rules.crawl_delay
                headers = self._headers(request, target, is_own, page_headers if route == first.route else None)
                if body is None and request.body is not None:
                    headers.popall("Content-Type", None)
                status, answered, content = await self._send(
                    target, method, headers, body, limits, limiter, crawl_delay
                )
            except PrivateHost as refusal:
                if visited:
                    raise BadRedirect(
                        Reason(Code.REDIRECT_REFUSED, host=first.route.host, cause=refusal.reason)
                    ) from None
                raise
            if cookies := answered.getall("set-cookie"):
                self.jars[is_own].remember(target.url, cookies)
            if status not in REDIRECTS or not (location := answered.get("Location")):
                return Reply(target.url, status, answered, content, is_redirected=bool(visited))

            visited.append(target.url)
            target = self._next_hop(location, visited, route.proxy)
            if (status == 303 and method != "HEAD") or (status in (301, 302) and method == "POST"):
                method, body = "GET", None
            if body and is_own and target.route.host not in access.own_hosts:
                raise BadRedirect(Reason(Code.REDIRECT_OF_BODY, host=route.host, target=target.route.host))

    async def _send(
        self,
        target: Target,
        method: str,
        headers: CIMultiDict[str],
        body: bytes | None,
        limits: Limits,
        limiter: RateLimiter,
        crawl_delay: float | None,
    ) -> RawReply:
        route, is_first_attempt = target.route, True
        if route.proxy:
            self._proxied_hosts.add(route.host)
        while True:
            await limiter.admit(route.host, crawl_delay)
            spent = limits.spent
            outcome: object = "cancelled"
            try:
                reply = await self._http.send(target, method, headers, body, limits, is_first_attempt)
                outcome = reply[0]
                return reply
            except SendAgain:
                outcome, is_first_attempt = "needs a new connection", False
            except FetchError as error:
                outcome = error.reason
                raise
            finally:
                if log.isEnabledFor(logging.DEBUG):
                    log_request(method, target, outcome, limits.spent - spent, self.redact)

    def _headers(
        self, request: Request, target: Target, is_own: bool, page_headers: Mapping[str, str] | None
    ) -> CIMultiDict[str]:
        headers = CIMultiDict(page_headers or ())
        if is_own:
            headers.update(request.headers)
            if target.login:
                self._logins[target.route.origin] = target.login
            if login := self._logins.get(target.route.origin):
                headers.setdefault("Authorization", login)
        elif request.body is not None:
            headers.update(_only(request.headers, "content-type"))
        if (jar := self.jars.get(is_own)) and (cookies := jar.header(target.url, headers.get("Cookie", ""))):
            headers["Cookie"] = cookies
        return headers

    def _next_hop(self, location: str, visited: list[str], proxy: str | None) -> Target:
        try:
            target = locate(redirect_url(visited[-1], location), self.access, proxy)
        except Refused as refusal:
            raise BadRedirect(Reason(Code.REDIRECT_NOT_FOLLOWED, cause=refusal.reason)) from None
        if len(visited) > _MAX_REDIRECTS or visited.count(target.url) >= _MAX_VISITS:
            raise BadRedirect(Reason(Code.REDIRECT_LOOP, host=target.route.host))
        return target

    async def _download_robots(self, route: Route, on_behalf_of: Request, limiter: RateLimiter) -> Reply | None:
        """None where redirects lead to no file, which counts as having none."""
        request = Request(f"{route.origin}/robots.txt", headers=_only(on_behalf_of.headers, "user-agent"))
        try:
            return await self.fetch(
                request, limiter, limits=Limits(self.access.timeout, enough=MAX_ROBOTS), obey_robots=False
            )
        except BadRedirect:
            return None


def _new_jar() -> "Jar":
    from bloomcrawl.fetch.cookies import Jar  # aiohttp is slow to import

    return Jar()


def _only(headers: Mapping[str, str], wanted: str) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() == wanted}

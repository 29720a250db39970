"""Asking a site for a page: its setup first, then whatever says that the reply is not the page."""

import asyncio
from datetime import date, datetime
from typing import Any

from msgspec.structs import replace

from bloomcrawl.crawl.pages.hook_thread import run_site_code
from bloomcrawl.crawl.pages.page import NOT_MODIFIED, BackoffAsked, BuildRequest, Page, PageError, status_error
from bloomcrawl.extract import Source
from bloomcrawl.extract.urls import host_of
from bloomcrawl.fetch import (
    FetchError,
    RateLimiter,
    Session,
    SessionLost,
    Throttled,
    TooLarge,
    Unreachable,
    retry_after,
)
from bloomcrawl.fetch.rate_limit import THROTTLING
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Scope, Site, SiteFault
from bloomcrawl.sites.compiled.requests import codec_of
from bloomcrawl.sites.config.tokens import COOKIE_STAND_IN, SessionTokens, cookie_tokens, setup_tokens
from bloomcrawl.wire import Reply, Request

RENEWALS = 2  # of the setup, for one page
LOST_PROXIES = 5  # for one page, each with a new setup

Values = dict[str, Any]  # that setup requests found


class _ProxyChanged(PageError):
    """What the session knew was for its former proxy."""


class SiteSession:
    """One worker's session with one site."""

    def __init__(self, site: Site, http: Session, list_name: str = "") -> None:
        self.list_name = list_name  # "" if the session serves all lists
        self.site = site
        self.http = http
        self._setup: Values | None = None if site.setup_count else {}
        self._found_so_far: Values = {}  # by a setup that is under way
        self._setting_up = asyncio.Lock()
        self._tokens: SessionTokens | None = None
        self._failures = (0, 0)
        self.ended_sessions = 0
        self.opened: dict[str, datetime] = {}  # for each list, the pass whose first page this session has seen
        http.redact_log_with(self.redact)

    async def get(self, scope: Scope, build: BuildRequest, limiter: RateLimiter) -> Page:
        """A page of any status that is neither a block nor an expired session. Raises PageError or BackoffAsked.

        `build` gets the scope with the session's values in it.
        """
        lost = 0
        while True:
            ended = self.ended_sessions
            try:
                return await self._get(scope, build, limiter)
            except _ProxyChanged:
                if self.ended_sessions == ended:  # else another request has already noticed
                    self.forget_setup()
                if (lost := lost + 1) > LOST_PROXIES:
                    raise

    async def _get(self, scope: Scope, build: BuildRequest, limiter: RateLimiter) -> Page:
        site, renewals = self.site, 0
        while True:
            setup = self._setup if self._setup is not None else await self._set_up(limiter)
            request = await run_site_code(site, build, self._filled(scope, setup))
            if COOKIE_STAND_IN in request.url and not self.http.has_cookies:
                await self._get_cookies(scope, setup, limiter)
                request = await run_site_code(site, build, self._filled(scope, setup))
            page = await self.send(request, limiter)
            if page.reply.status == NOT_MODIFIED:  # It has no body for conditions to look at.
                return page
            if not await run_site_code(site, self._has_expired, page):
                return await self._check_block(page)
            if self._setup is setup:  # else another request has already noticed
                self.forget_setup()
            if renewals == RENEWALS or not site.setup_count:
                raise PageError(Reason(Code.SESSION_EXPIRED), "blocked", page=page)
            renewals += 1

    def count_failure(self, round: int) -> int:
        """How many details have now failed here in this round."""
        self.http.reconnect()
        self._failures = round, self._failures[1] + 1 if self._failures[0] == round else 1
        return self._failures[1]

    def redact(self, text: str) -> str:
        """Hide secrets, and the session's tokens."""
        return self.site.redact(self._tokens.redact(text) if self._tokens else text)

    def forget_setup(self) -> None:
        self.http.clear_cookies()
        self.ended_sessions += 1
        if not self.site.setup_count:  # The cookies came from the first pages.
            self.opened.clear()
        self._setup = None if self.site.setup_count else {}

    async def _set_up(self, limiter: RateLimiter) -> Values:
        async with self._setting_up:
            if self._setup is None:
                values = self._found_so_far = {}
                for index in range(self.site.setup_count):
                    values |= await self.setup_step(index, Scope(list=self.list_name, setup=values), limiter)
                    self._update_tokens()
                self._setup, self._found_so_far = values, {}
            return self._setup

    async def setup_step(self, index: int, scope: Scope, limiter: RateLimiter) -> Values:
        site = self.site
        try:
            page = await self.send(await run_site_code(site, site.setup_request, index, scope), limiter)
            if not (await self._check_block(page)).ok:
                raise status_error(page)
            return await run_site_code(site, site.read_setup, index, page.source, scope)
        except PageError as error:
            # The reply may hold credentials, so it is not kept.
            raise type(error)(Reason(Code.IN_SETUP, cause=error.cause), error.kind, error.retryable) from None

    async def send(self, request: Request, limiter: RateLimiter) -> Page:
        try:
            reply = await self.http.fetch(request, limiter, bool(self._setup or self._found_so_far))
        except Throttled as error:
            raise BackoffAsked(error.host, error.reason, error.retry_after) from None
        except TooLarge as error:
            if request.max_size:
                raise
            raise PageError(Reason(Code.REFUSED, cause=error.reason), "partial", retryable=False) from None
        except SessionLost as error:
            raise _ProxyChanged(error.reason) from None
        except Unreachable as error:
            raise PageError(error.reason) from None
        except FetchError as error:
            raise PageError(Reason(Code.REFUSED, cause=error.reason), "blocked", retryable=False) from None
        source = await run_site_code(self.site, self._source, reply)
        if self.http.has_cookies:
            self._update_tokens()
        tokens = self._tokens
        return Page(
            reply, source, tokens if tokens and (tokens.occur_in(source.body) or tokens.occur_in(reply.url)) else None
        )

    def _filled(self, scope: Scope, setup: Values) -> Scope:
        return replace(scope, setup=setup, tokens=self._tokens) if setup or self._tokens else scope

    def _update_tokens(self) -> None:
        values = setup_tokens(self._setup or self._found_so_far) | cookie_tokens(self.http.cookies())
        if values != (self._tokens.values if self._tokens else {}):
            self._tokens = SessionTokens(values, codec_of(self.site.spec.encoding), self._tokens)

    async def _get_cookies(self, scope: Scope, setup: Values, limiter: RateLimiter) -> None:
        """The link holds a cookie that the list page gave to another session. That page gives this one its own."""
        name, today = scope.list or self.list_name or next(iter(self.site.lists)), date.today()
        first = Scope(list=name, start=today, end=today, setup=setup)
        await self.send(await run_site_code(self.site, self.site.list_request, first), limiter)

    def _source(self, reply: Reply) -> Source:
        try:
            return self.site.source(reply)
        except SiteFault:
            if reply.status < 400:
                raise
            return Source(reply.body, reply.url)  # The decoding hook is not meant for error pages.

    def _has_expired(self, page: Page) -> bool:
        if page.reply.status == 401 and self.site.setup_count:
            return True
        return self.site.matches("expired", page.reply, page.source)

    async def _check_block(self, page: Page) -> Page:
        try:
            return await run_site_code(self.site, self._unless_blocked, page)
        except BackoffAsked:
            self.http.reconnect()
            raise

    def _unless_blocked(self, page: Page) -> Page:
        reply = page.reply
        if reply.status in THROTTLING:
            raise BackoffAsked(host_of(reply.url), Reason(Code.STATUS, status=reply.status), retry_after(reply))
        if self.site.matches("blocked", reply, page.source):
            raise BackoffAsked(host_of(reply.url), Reason(Code.BLOCKED_CONDITION), retry_after(reply))
        return page

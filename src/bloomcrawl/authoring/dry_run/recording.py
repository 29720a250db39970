"""A session that remembers what it sent and got, and can tell of it without giving away a secret."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from bloomcrawl.crawl.pages.page import BuildRequest, Page, PageError
from bloomcrawl.crawl.pages.session import SiteSession, Values
from bloomcrawl.fetch import RateLimiter, Session
from bloomcrawl.sites import Scope, Site
from bloomcrawl.sites.compiled.requests import codec_of
from bloomcrawl.sites.config.secrets import Secrets
from bloomcrawl.sites.config.tokens import SHORTEST_TOKEN
from bloomcrawl.sites.templates.values import map_text
from bloomcrawl.wire import Request

SHORTEST_SENT_TOKEN = 4  # in a page, a value this short would be found by chance; in a request it seldom is

_LOGIN = re.compile(r"^Basic \S+$")  # a password in Base64


class Exchange(Struct, frozen=True, omit_defaults=True):
    """A request as the site file makes it, and how it was answered."""

    step: str
    method: str
    url: str
    headers: dict[str, str] = {}
    body: str | None = None
    browser: str | None = None
    status: int | None = None  # None if there was no reply


class FailedReply(Struct, frozen=True):
    step: str
    status: int
    text: str


@dataclass(slots=True)
class RecordedCall:
    step: str
    request: Request
    is_setup: bool
    page: Page | None = None
    failure: str = "no reply"


class RecordingSession(SiteSession):
    def __init__(self, site: Site, session: Session, now: datetime | None = None) -> None:
        super().__init__(site, session)
        self.now = now or datetime.now().astimezone()
        self.calls: list[RecordedCall] = []
        self._all_tokens: dict[str, Secrets] = {}  # of every setup, since an expired token is still not for showing
        self._step, self._setup_index = "", 0

    async def aclose(self) -> None:
        await self.http.close()

    async def ask(self, step: str, scope: Scope, build: BuildRequest, limiter: RateLimiter) -> Page:
        self._step = step
        return await self.get(scope, build, limiter)

    def exchanges(self) -> list[Exchange]:
        plain = msgspec.to_builtins([self._exchange(call) for call in self.calls])
        return msgspec.convert(self.conceal(plain, SHORTEST_SENT_TOKEN), list[Exchange])

    def last_reply(self) -> FailedReply | None:
        """For a step that has just failed. A setup request that succeeded may have brought credentials."""
        call = self.calls[-1] if self.calls else None
        if call is None or call.page is None or (call.is_setup and call.page.ok):
            return None
        return FailedReply(call.step, call.page.reply.status, self.redact(self.conceal(call.page.source.text)))

    def conceal(self, value: Any, shortest_token: int = SHORTEST_TOKEN) -> Any:
        """A plain value with a stand-in, such as __SECRET_KEY__, for every secret and token in it."""
        tokens = [
            self._all_tokens[t] for t in sorted(self._all_tokens, key=len, reverse=True) if len(t) >= shortest_token
        ]

        def concealed(text: str) -> str:
            for secrets in (self.site.secrets, *tokens):
                text = secrets.conceal(text)
            return text

        return map_text(value, concealed)

    async def answer(self, call: RecordedCall, limiter: RateLimiter) -> Page:
        return await super().send(call.request, limiter)

    async def send(self, request: Request, limiter: RateLimiter) -> Page:
        step = f"setup {self._setup_index}" if self._setup_index else self._step
        self.calls.append(call := RecordedCall(step, request, is_setup=bool(self._setup_index)))
        try:
            call.page = await self.answer(call, limiter)
        except PageError as error:
            call.failure = str(error.cause)
            raise
        return call.page

    async def setup_step(self, index: int, scope: Scope, limiter: RateLimiter) -> Values:
        self._setup_index = index + 1
        try:
            values = await super().setup_step(index, scope, limiter)
        finally:
            self._setup_index = 0
        codec = codec_of(self.site.spec.encoding)
        self._all_tokens |= {text: Secrets({name: text}, codec) for name in values for text in _tokens_in(values[name])}
        return values

    def _exchange(self, call: RecordedCall) -> Exchange:
        request, browser, body = call.request, None, None
        if render := request.render:
            parts = [f"clicks `{render.click}`" * bool(render.clicks), f"waits for `{render.wait}`" * bool(render.wait)]
            browser = " and ".join(filter(None, parts)) or "loads the page"
        headers = {name: _LOGIN.sub("Basic ***", value) for name, value in request.headers.items()}
        if request.body is not None:
            is_json = any(name.lower() == "content-type" and "json" in value for name, value in headers.items())
            body = request.body.decode("utf-8" if is_json else codec_of(self.site.spec.encoding), "backslashreplace")
        status = call.page.reply.status if call.page else None
        return Exchange(call.step, request.method, request.url, headers, body, browser, status)


def _tokens_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tokens_in(item)
    elif isinstance(value, str) and len(value) >= SHORTEST_SENT_TOKEN:
        yield value

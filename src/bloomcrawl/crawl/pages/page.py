"""A fetched page, and the ways in which getting one can fail."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from bloomcrawl.crawl.state.progress import FailureKind
from bloomcrawl.extract import PatternTooSlow, Source, UnreadablePage
from bloomcrawl.infer.blocking.block_page import BlockPage
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Scope, SiteFault
from bloomcrawl.sites.config.tokens import SessionTokens
from bloomcrawl.wire import Reply, Request

GONE = (404, 410)
NOT_MODIFIED = 304

BuildRequest = Callable[[Scope], Request]


class Page(Struct, frozen=True):
    reply: Reply
    source: Source
    tokens: SessionTokens | None = None  # if the page may echo them

    @property
    def ok(self) -> bool:
        return 200 <= self.reply.status < 300

    @property
    def is_cached(self) -> bool:
        return self.reply.headers.get("age", "0") != "0"


@dataclass
class PageError(Exception):
    """The page could not be fetched or read."""

    cause: Reason
    kind: FailureKind = "down"
    retryable: bool = True
    page: Page | None = None
    kills_workers: bool = False

    @classmethod
    def of(cls, error: Exception) -> "PageError":
        """Whatever went wrong, it costs only this page."""
        if isinstance(error, PageError):
            return error
        if isinstance(error, BackoffAsked):
            return cls(error.cause, "blocked", retryable=False)
        if isinstance(error, UnreadablePage):
            return cls(error.reason, "broken", retryable=isinstance(error, PatternTooSlow))
        text = str(error) if isinstance(error, SiteFault) else f"{type(error).__name__}: {error}"
        return cls(Reason.of_text(text), "broken")


@dataclass
class BackoffAsked(Exception):
    host: str
    cause: Reason
    seconds: float | None


def status_error(page: Page) -> PageError:
    status = page.reply.status
    cause = Reason(Code.STATUS, status=status)
    if status >= 500 or status == 408:
        return PageError(cause, page=page)
    return PageError(cause, "blocked" if status in (401, 403, 407, 412, 451) else "broken", False, page)


def is_gone(cause: Reason) -> bool:
    """Whether the site says that there is no such page."""
    if cause.code is Code.STATUS:
        return cause.values["status"] in GONE
    return cause.code in (Code.NOT_FOUND_PAGE, Code.REDIRECTS_HOME)


def block_page_error(found: BlockPage, page: Page) -> PageError:
    return PageError(found.cause, "down" if found.kind == "error" else "blocked", page=page)

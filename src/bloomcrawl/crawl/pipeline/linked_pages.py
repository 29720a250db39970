"""Fetching what a detail page leads to: its new address, a frame, a further page or a document."""

import re
from functools import partial

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import GONE, Page, PageError, block_page_error, status_error
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.extract import Source
from bloomcrawl.infer.blocking.block_page import find_block_page
from bloomcrawl.infer.dom.inner_pages import redirect_of
from bloomcrawl.infer.notice.frames import is_own_text, own_frames
from bloomcrawl.infer.notice.reader import find_notice, is_file
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Scope
from bloomcrawl.wire import Render, Request

MOST_MOVES = 3
_SPACE_BEFORE_PDF = re.compile(rb"(?:\s|\xef\xbb\xbf)++(?=%PDF-)")
_HOME = re.compile(r"https?://[^/]+/(?:(?:index|default|home)(?:\.\w+)?)?", re.IGNORECASE)


async def get_linked(draft: NoticeDraft, url: str, origin: Page) -> Page:
    """A reply of any status."""

    def request(scope: Scope, render: Render | None = None) -> Request:
        return replace(draft.site.file_request(scope, url, origin.reply.url), render=render)

    # The first request does without the browser, which would not show a document.
    page = without_leading_space(await draft.get_page(draft.scope, request))
    if page.ok and is_rendered(draft) and not is_file(page.source):
        return await draft.get_page(draft.scope, partial(request, render=Render()))
    return page


async def follow_moves(draft: NoticeDraft, page: Page, asked: str | None) -> Page:
    """The page at which a browser would stop. Raises PageError if that is an error or the home page."""
    for moves in range(MOST_MOVES + 1):
        if page.reply.status in GONE:
            raise PageError(Reason(Code.STATUS, status=page.reply.status), "partial", retryable=False, page=page)
        if not page.ok:
            raise status_error(page)
        if is_file(page.source):
            return page
        if was_sent_home(page, asked):
            raise PageError(Reason(Code.REDIRECTS_HOME), "partial", page=page)
        url = None if page.source.is_json else _moved_to(page.source)
        if not url or holds_the_text(draft, page):
            return page
        if found := find_block_page(page.source, draft.row.title):  # "Not found. Back to the list in 3 seconds."
            raise block_page_error(found, page)
        if moves < MOST_MOVES:
            page = await get_linked(draft, url, page)
            page = replace(page, reply=replace(page.reply, is_redirected=True))
    raise PageError(Reason(Code.TOO_MANY_MOVES, limit=MOST_MOVES), "partial", retryable=False, page=page)


def _moved_to(source: Source) -> str | None:
    """Where a redirect leads, or the frame of a frameset that may hold the notice."""
    return redirect_of(source) or next(iter(own_frames(source, "frame")), None)


def without_leading_space(page: Page) -> Page:
    """A server's script often sends blank lines before a PDF, which would then be read as HTML."""
    body = page.source.body
    if isinstance(body, bytes) and (space := _SPACE_BEFORE_PDF.match(body)):
        return replace(page, source=Source(body[space.end() :], page.source.url))
    return page


def holds_the_text(draft: NoticeDraft, page: Page) -> bool:
    return is_own_text(find_notice(page.source, now=draft.now, title_hint=draft.row.title).body or "")


def is_rendered(draft: NoticeDraft) -> bool:
    return bool(draft.site.spec.detail and draft.site.spec.detail.render)


def was_sent_home(page: Page, asked: str | None) -> bool:
    """Sites do that for a page that is missing or needs a session, and a home page reads like a notice."""
    return page.reply.is_redirected and bool(_HOME.fullmatch(page.reply.url)) and not _HOME.fullmatch(asked or "")

"""Reading a list page: its rows, and what pagination needs to know of it."""

from contextlib import suppress
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.crawl.pages import empty_page, reply_form
from bloomcrawl.crawl.pages.page import GONE, Page, PageError, status_error
from bloomcrawl.crawl.pagination.pager_state import PageSummary
from bloomcrawl.crawl.pagination.recent_keys import hash_of
from bloomcrawl.crawl.state.list_profile import ListProfile, PageAppearance, Status
from bloomcrawl.extract import UnreadablePage
from bloomcrawl.extract.urls import canonical, host_of, notice_key
from bloomcrawl.infer.blocking.block_page import find_block_page
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import ListPage, Scope, Site


class ListReply(Struct):
    listed: ListPage | None
    summary: PageSummary
    is_closed: bool | None = None
    status: Status | None = None


def read_list_page(
    site: Site, scope: Scope, page: Page, first: PageAppearance | None, profile: ListProfile, now: datetime
) -> ListReply:
    """`first` is what page 1 looked like. Raises PageError for a failure that is not the end of the list."""
    says_end = site.matches("end", page.reply, page.source)
    says_empty = site.matches("empty", page.reply, page.source)
    if not page.ok:
        not_found = page.reply.status in GONE
        if not (not_found or says_end or says_empty):
            raise status_error(page)
        return ListReply(None, PageSummary(not_found=not_found, says_end=says_end, says_empty=says_empty))
    listed = site.read_list(page.source, replace(scope, tokens=page.tokens), now)
    is_closed, status = reply_form.is_closed(page.source), reply_form.status_of(page.source)
    substitute, is_error_page = None, False
    if not (listed.rows or says_end or says_empty):
        if listed.says_empty:
            empty_page.require_no_refusal(page)
        else:
            substitute = empty_page.substitute(page, first if scope.page > 1 else None)
            is_error_page = site.follows_next and find_block_page(page.source) is not None
        if empty_page.says_nothing_found(page) and not (status and reply_form.is_plain_failure(status)):
            status = None
        elif refusal := status and reply_form.refusal_in(status, profile.status):
            substitute = Reason(Code.ERROR_REPLY, status=refusal)
            if scope.page == 1:
                raise PageError(substitute, page=page)
        elif profile.is_closed and is_closed is False:
            substitute = substitute or Reason(Code.LIST_PAGE_CUT_SHORT)
    titles, today = [row.title for row in listed.rows], now.date().isoformat()
    summary = PageSummary(
        keys=[notice_key(site.name, row.id, row.url) for row in listed.rows],
        substitute=substitute,
        is_error_page=is_error_page,
        was_redirected=page.reply.is_redirected,
        is_cached=page.is_cached,
        days=[min((row.published or "")[:10], today) for row in listed.rows],
        titles_hash=hash_of(repr(titles).encode()) if len(set(titles)) > 1 else 0,
        nameless=listed.nameless,
        says_empty=says_empty or listed.says_empty,
        says_end=says_end,
        next=listed.next,
        carry=listed.carry,
        total_rows=listed.total_rows,
        total_pages=listed.total_pages,
    )
    return ListReply(listed, summary, is_closed, None if says_end or says_empty else status)


def guess_next(page: Page) -> str | None:
    from bloomcrawl.infer.pagers.next_links import find_next, is_last_page

    link = None
    if "xml" not in page.source.content_type and not page.source.is_json:
        with suppress(UnreadablePage):
            control, _ = find_next(page.source)
            link = (
                control.link.target
                if control and control.link and control.link.is_url and not is_last_page(control)
                else None
            )
    if not link or host_of(link) != host_of(page.reply.url) or canonical(link) == canonical(page.reply.url):
        return None
    return str(page.tokens.hide(link)) if page.tokens else link

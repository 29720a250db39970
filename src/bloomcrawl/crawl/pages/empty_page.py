"""Tells a list's own empty page from a page that was served in its place."""

import re
from urllib.parse import urlsplit

from bloomcrawl.crawl.pages.page import Page, block_page_error
from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS
from bloomcrawl.crawl.state.list_profile import PageAppearance
from bloomcrawl.infer.blocking.block_page import find_block_page
from bloomcrawl.reasons import Code, Reason

SHORTEST_ROW = 20  # bytes

_TITLE = re.compile(r"<title[^>]{0,200}>([^<]{0,300})", re.IGNORECASE)
_LOGIN_BOX = re.compile(r"""type=["']?password""")
_NOTHING = re.compile(
    r"暂无|(?:[无有到]\w{0,6}(?:数据|记录|结果|信息)|(?:数据|结果|列表)为空)[\s!！。.]*[<\"]|没有更多"
    r"|no (?:more )?(?:results|records|notices|items|data)",
    re.IGNORECASE,
)


def appearance_of(page: Page, rows: int) -> PageAppearance:
    bare_size = len(page.reply.body) - rows * SHORTEST_ROW if rows >= SIGNIFICANT_ROWS else None
    text = page.source.text
    has_login_box = "captcha" in text or "Captcha" in text or bool(_LOGIN_BOX.search(text))
    return PageAppearance(_title(page), has_login_box, bare_size)


def substitute(page: Page, first: PageAppearance | None) -> Reason | None:
    """What a page with no rows is, if not an empty list or a soft 404. Raises PageError if it surely is a refusal.

    `first` is None on page 1, where any block page is a failure.
    """
    found = find_block_page(page.source)
    if first is None:
        if found:
            raise block_page_error(found, page)
        return None
    is_same = _title(page) == first.title
    if found and found.kind != "error" and not (is_same and first.has_login_box):
        raise block_page_error(found, page)
    if found and found.cause.code is Code.NOT_FOUND_PAGE:
        return None
    if is_same and first.bare_size is not None and len(page.reply.body) > first.bare_size:
        return Reason(Code.FULL_PAGE_WITHOUT_ROWS)
    if not page.reply.body.strip() or urlsplit(page.reply.url)[2:4] == ("/", "") or says_nothing_found(page):
        return None
    return found.cause if found else None if is_same else Reason(Code.UNLIKE_THE_LIST)


def require_no_refusal(page: Page) -> None:
    """For a list that is empty by its own account. An API that refuses often sends `[]` and a total of 0 with it."""
    found = find_block_page(page.source) if page.source.is_json else None
    if found and found.cause.code is not Code.NOT_FOUND_PAGE and not says_nothing_found(page):
        raise block_page_error(found, page)


def says_nothing_found(page: Page) -> bool:
    return bool(_NOTHING.search(page.source.text))


def _title(page: Page) -> str:
    """An HTML page's title without its numbers, which is the same on all pages of a list."""
    start = page.source.text[:20_000]
    title = _TITLE.search(start)
    if not start.lstrip().startswith("<"):
        return "data"
    return re.sub(r"第\s*\d+\s*页|page\s*\d+|[\W\d_]", "", title[1].lower()) if title else ""

"""Joining the pages of a notice that has a pager of its own."""

from itertools import count

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.pipeline.content import read_content
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.linked_pages import follow_moves, get_linked
from bloomcrawl.extract.bodies import read_body
from bloomcrawl.infer.notice.reader import is_file
from bloomcrawl.infer.pagers.notice_pages import next_notice_page, without_pager
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites.compiled.readers import joined

MOST_NOTICE_PAGES = 50


async def with_later_pages(draft: NoticeDraft, first: Page, row: Row) -> Row:
    """`row` is what the first page holds. If a page fails, so does the notice, which would otherwise look whole."""
    page, seen, bodies = first, {first.source.url}, [row.body_html]
    for number in count(2):
        if page.source.is_json or not (url := next_notice_page(first.source, page.source, number, seen)):
            break
        if number > MOST_NOTICE_PAGES:
            raise PageError(Reason(Code.TOO_MANY_NOTICE_PAGES, limit=MOST_NOTICE_PAGES), "partial", False)
        seen.add(url)
        try:
            page = await follow_moves(draft, await get_linked(draft, url, page), url)
            if is_file(page.source):
                break
            part = await read_content(replace(draft), page)  # a copy, to keep what the first page said of its date
        except PageError as error:
            # Not the cause itself, since a later page that is gone does not mean that the notice is.
            cause = Reason(Code.AT, where=Reason(Code.PAGE, page=number), cause=error.cause)
            raise PageError(cause, error.kind, error.retryable, error.page) from None
        if part.body_html in bodies:  # The pager turns something else, such as comments, or has passed its end.
            break
        bodies.append(part.body_html)
        row = _joined(_without_pager(row, first) if number == 2 else row, _without_pager(part, first))
    return row


def _without_pager(row: Row, first: Page) -> Row:
    if (rest := without_pager(row.body_html or "", first.source.url)) is None:
        return row
    body = read_body(rest, first.source.base_url, first.source.encoding)
    return replace(row, body=body.text, body_html=body.html)


def _joined(row: Row, part: Row) -> Row:
    return replace(
        row,
        published=row.published or part.published,
        body="\n".join(filter(None, [row.body, part.body])),
        body_html="\n".join(filter(None, [row.body_html, part.body_html])),
        attachments=joined(row.attachments, part.attachments),
        fields=row.fields | {name: value for name, value in part.fields.items() if row.fields.get(name) is None},
    )

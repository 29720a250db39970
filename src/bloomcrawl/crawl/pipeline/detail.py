"""Fetching a row's detail page, and all that belongs to it."""

from msgspec.structs import replace

from bloomcrawl.crawl.pages.hook_thread import run_site_code
from bloomcrawl.crawl.pages.page import Page
from bloomcrawl.crawl.pipeline.content import read_content
from bloomcrawl.crawl.pipeline.detail_requests import fetch_detail
from bloomcrawl.crawl.pipeline.document_body import document_as_notice, with_documents
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.framed_text import with_frames
from bloomcrawl.crawl.pipeline.later_pages import with_later_pages
from bloomcrawl.crawl.pipeline.linked_pages import follow_moves, was_sent_home, without_leading_space
from bloomcrawl.crawl.pipeline.page_reader import PageReader
from bloomcrawl.infer.notice.reader import is_file
from bloomcrawl.notice import Row


async def add_detail(draft: NoticeDraft) -> None:
    # A row that has its body and no link is whole already.
    if draft.site.has_detail and (not draft.row.body or draft.site.detail_host(draft.scope, draft.row)):
        # A recheck brings the texts of downloads. With them, an attachment would differ from its link on the page.
        if texts := {file.url: file.text for file in draft.row.attachments if file.text is not None}:
            draft.row = _with_attachment_texts(draft.row, {})
        row = await _with_detail(draft)
        draft.row, draft.detail_was_read = _with_attachment_texts(row, texts) if texts else row, True


def _with_attachment_texts(row: Row, texts: dict[str, str]) -> Row:
    return replace(row, attachments=[replace(file, text=texts.get(file.url)) for file in row.attachments])


async def _with_detail(draft: NoticeDraft) -> Row:
    page = without_leading_space(await fetch_detail(draft))
    await draft.learner.refresh()
    framed_files: dict[str, Page] = {}
    reader = PageReader(draft, page)
    if not page.ok or was_sent_home(page, draft.row.url) or not await run_site_code(draft.site, reader.has_own_text):
        fetched, page = page, await follow_moves(draft, page, draft.row.url)
        if is_file(page.source):
            return await document_as_notice(draft, page)
        page = await with_frames(draft, page, framed_files)
        reader = reader if page is fetched else PageReader(draft, page)
    row = await with_later_pages(draft, page, await read_content(draft, page, reader))
    return await with_documents(draft, page, row, framed_files)

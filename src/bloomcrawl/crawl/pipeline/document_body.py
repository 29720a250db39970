"""A notice that is a document, or that embeds or links one in place of text. The document's text becomes its body."""

import logging
from html import escape

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.file_replies import require_file
from bloomcrawl.documents import DocumentText, read_document
from bloomcrawl.extract.urls import host_of
from bloomcrawl.infer.notice.body_files import body_files
from bloomcrawl.infer.notice.reader import is_file
from bloomcrawl.notice import Attachment, Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites.compiled.readers import joined

log = logging.getLogger(__name__)

MOST_DOCUMENTS = 3
UNREAD_FIELD = "unread_document"  # in `fields`: why a document's text is missing from the body


async def document_as_notice(draft: NoticeDraft, page: Page) -> Row:
    """For a row whose link leads straight to a file."""
    row = draft.row
    is_linked = not draft.site.spec.notice_step  # and not found by an earlier request
    url = (is_linked and row.url) or draft.site.redact(_without_secrets(draft, page, page.reply.url))
    file = Attachment(row.title or url, url)
    return _with_texts(draft, page, _with_files(row, [file]), {url: await _read(page)})


async def with_documents(draft: NoticeDraft, page: Page, row: Row, fetched: dict[str, Page]) -> Row:
    """`row` is what the page holds. `fetched` has the files that are here already."""
    if not (files := body_files(page.source, row)):
        return _with_texts(draft, page, row, {}) if UNREAD_FIELD in row.fields else row
    texts, attached = {}, list(files.all)
    for file in files.in_place_of_text[:MOST_DOCUMENTS]:
        if file not in files.all:
            if reply := await _if_a_file(draft, page, file):
                texts[file.url] = await _read(reply)
                attached.append(file)
            continue
        try:
            texts[file.url] = await _read(fetched.get(file.url) or await _fetch(draft, page, file))
        except PageError as error:
            if _must_wait(draft, page, file, error, files.stand_alone):
                raise
            texts[file.url] = DocumentText(problem=Reason(Code.DOCUMENT_NOT_FETCHED, cause=error.cause))
    return _with_texts(draft, page, _with_files(row, attached), texts)


def _must_wait(draft: NoticeDraft, page: Page, file: Attachment, error: PageError, stands_alone: bool) -> bool:
    """Whether the notice fails with its document. It does not where that may well never come, as behind a login."""
    if draft.is_reread and UNREAD_FIELD not in draft.row.fields:
        return True  # The stored text would be lost.
    is_site_down = error.kind == "down" and host_of(file.url) == host_of(page.reply.url)
    return error.retryable and (stands_alone or is_site_down)


async def _fetch(draft: NoticeDraft, origin: Page, file: Attachment) -> Page:
    page = await draft.get_page(draft.scope, lambda scope: draft.site.file_request(scope, file.url, origin.reply.url))
    require_file(page, file.url, file.name)
    return page


async def _if_a_file(draft: NoticeDraft, origin: Page, link: Attachment) -> Page | None:
    """For a link that may as well lead to a page."""
    try:
        page = await _fetch(draft, origin, link)
    except PageError as error:
        is_down = error.retryable and error.kind == "down" and not (error.page and error.page.ok)
        if is_down or (draft.is_reread and error.cause.code is not Code.NOT_A_FILE):  # A stored text would be lost.
            raise
        return None
    return page if is_file(page.source) else None


async def _read(page: Page) -> DocumentText:
    return await read_document(page.source.body if isinstance(page.source.body, bytes) else page.reply.body)


def _with_files(row: Row, files: list[Attachment]) -> Row:
    return replace(row, attachments=joined(row.attachments, files))


def _with_texts(draft: NoticeDraft, page: Page, row: Row, texts: dict[str, DocumentText]) -> Row:
    row = replace(row, fields={name: value for name, value in row.fields.items() if name != UNREAD_FIELD})
    for url, document in texts.items():
        if document.problem:
            row.fields.setdefault(UNREAD_FIELD, document.problem_name)
            log.warning("%s: %s", draft.site.name, draft.site.redact(f"{url}: {document.problem}"))
        if text := _without_secrets(draft, page, document.text):
            row.body = f"{row.body}\n{text}" if row.body else text
            row.body_html = (row.body_html or "") + "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))
    return row


def _without_secrets(draft: NoticeDraft, page: Page, text: str) -> str:
    return str(draft.site.secrets.hide(page.tokens.hide(text) if page.tokens else text))

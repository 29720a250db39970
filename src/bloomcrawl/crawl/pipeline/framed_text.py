"""Putting the content of a detail page's frames into the page."""

from html import escape

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import GONE, Page, PageError, block_page_error, status_error
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.linked_pages import get_linked, holds_the_text, is_rendered, was_sent_home
from bloomcrawl.crawl.pipeline.page_reader import require_loaded
from bloomcrawl.extract import Source
from bloomcrawl.infer.blocking.block_page import find_block_page
from bloomcrawl.infer.notice.frames import awaits_script, own_frames, shown_text, with_frame
from bloomcrawl.infer.notice.reader import is_file
from bloomcrawl.reasons import Code, Reason

MOST_FRAMES = 3


async def with_frames(draft: NoticeDraft, page: Page, files: dict[str, Page]) -> Page:
    """Frames that turn out to be files are added to `files`, by their URL."""
    tried: set[str] = set()
    inner = None
    # A frame's own frames join the page with it, so this goes inwards as well as onwards.
    while len(tried) < MOST_FRAMES and not page.reply.unfinished:
        frames = own_frames(page.source)
        if not (url := next((url for url in frames if url not in tried), None)) or holds_the_text(draft, page):
            break
        tried.add(url)
        if inner := await _framed(draft, page, url):
            source = with_frame(page.source, frames[url], _without_layout(draft, inner.source))
            page = replace(page, source=source, tokens=inner.tokens or page.tokens)
            if is_file(inner.source):
                files[url] = inner
    if draft.is_reread and tried and not inner:  # The stored text would give way to what stood around it.
        raise PageError(Reason(Code.FRAME_GONE), "partial", retryable=False, page=page)
    return page


async def _framed(draft: NoticeDraft, outer: Page, url: str) -> Page | None:
    """None if the frame will never load, which leaves the page's reader with the page alone too."""
    try:
        page = await get_linked(draft, url, outer)
    except PageError as error:
        if error.retryable:
            raise
        return None
    if page.reply.status in GONE:
        return None
    if not page.ok:
        raise status_error(page)
    if was_sent_home(page, url):
        raise PageError(Reason(Code.FRAME_REDIRECTS_HOME), "partial", page=page)
    if found := find_block_page(page.source, draft.row.title):
        raise block_page_error(found, page)
    text = shown_text(page.source)
    if not (text or is_rendered(draft)) and awaits_script(page.source):
        raise PageError(Reason(Code.STILL_LOADING), "broken", page=page)
    require_loaded(text, page)
    return page


def _without_layout(draft: NoticeDraft, inner: Source) -> Source:
    """A frame may show one of the site's whole pages, with the notice's title between its menus and its footer."""
    from bloomcrawl.infer.notice.analysis import Analysis

    found = None if is_file(inner) or inner.is_json else Analysis(inner, draft.now, None, draft.row.title)
    if not (
        found and found.headline.confirmed and any(line.linked for line in found.page.lines[: found.headline.start])
    ):
        return inner
    notice = found.cut_out_notice(None)
    if not notice.body:
        return inner
    html = notice.body_html or ""
    beside = (file for file in notice.attachments if escape(file.url) not in html)
    links = "".join(f'<p><a download href="{escape(file.url)}">{escape(file.name)}</a></p>' for file in beside)
    return Source(html + links, inner.url, encoding=inner.encoding)

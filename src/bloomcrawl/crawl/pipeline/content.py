"""Reading the notice from a detail page, and judging the page by its site."""

from bloomcrawl.crawl.pages.hook_thread import run_site_code
from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.page_reader import PageReader
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Reason


async def read_content(draft: NoticeDraft, page: Page, reader: PageReader | None = None) -> Row:
    """The draft's row with what this page holds. Raises PageError if it holds no notice.

    Each page is judged by the site's profile, but only a notice's first page adds to it.
    `reader` is one that has begun to read this page.
    """
    learner = draft.learner
    await learner.refresh()
    reader = reader or PageReader(draft, page)
    row, sample = await run_site_code(draft.site, reader.read)
    if sample:
        if draft.first_page in (None, page.reply.url):
            await learner.learn(sample, page)
        if objection := learner.profile.objection(sample):
            raise PageError(Reason(objection), "partial", page=page)
        if sample.proposal and learner.profile.templates != reader.profile.templates:
            row, _ = await run_site_code(draft.site, PageReader(draft, page).read)
    draft.first_page = draft.first_page or page.reply.url
    return row

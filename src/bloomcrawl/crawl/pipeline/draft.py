"""A notice on its way through the steps."""

from collections.abc import Awaitable, Callable
from datetime import datetime

from msgspec import Struct, field

from bloomcrawl.crawl.pages.page import BuildRequest, Page
from bloomcrawl.crawl.pipeline.learning import Learner
from bloomcrawl.notice import Row
from bloomcrawl.sites import Scope, Site

GetPage = Callable[[Scope, BuildRequest], Awaitable[Page]]


def starting_with(page: Page, get_page: GetPage) -> GetPage:
    """For a notice whose first page is at hand."""
    pages = [page]

    async def get(scope: Scope, build: BuildRequest) -> Page:
        return pages.pop() if pages else await get_page(scope, build)

    return get


class NoticeDraft(Struct):
    site: Site
    list_name: str
    row: Row
    now: datetime
    get_page: GetPage  # in the site's session, and within its rate
    is_reread: bool = False  # `row` comes from a stored notice
    detail_was_read: bool = False
    unread_date: str | None = None
    learner: Learner = field(default_factory=Learner)  # has the site's profile
    first_page: str | None = None  # the URL of the notice's first page, once that is read

    @property
    def scope(self) -> Scope:
        return Scope(list=self.list_name)

"""Getting a list's first pages at the least cost: with validators, with no new look at robots.txt, and read once."""

import dataclasses
from contextlib import suppress
from datetime import timedelta

from msgspec.structs import astuple, replace

from bloomcrawl.crawl.identity.recent import remember
from bloomcrawl.crawl.pages.page import NOT_MODIFIED, Page, PageError
from bloomcrawl.crawl.pagination.pager_state import PageSummary
from bloomcrawl.crawl.pagination.recent_keys import hash_of
from bloomcrawl.crawl.pagination.stop_rule import QUIET_PAGES
from bloomcrawl.crawl.passes import validators
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.state.list_profile import PageReading, PageVersion
from bloomcrawl.crawl.tasks.context import TaskContext
from bloomcrawl.fetch.site_client import AllowedRequest
from bloomcrawl.sites import ListPage, Scope
from bloomcrawl.wire import Request

ALLOWED_FOR = timedelta(days=1)  # as long as RFC 9309 lets robots.txt be cached
MOST_ALLOWED = 4
MOST_SAVED_ROWS = 1000


class ListPageRequest:
    """For the page that the pass is at."""

    def __init__(self, context: TaskContext, job: ListJob) -> None:
        self._context, self._job, self._scope = context, job, job.scope()
        self._is_early = job.report.pages < QUIET_PAGES and job.report.mode != "peek"
        self._former = job.profile.versions.get(self._scope.page)
        self._address = 0  # a hash of the URL and the site definition
        self._is_kept = self._takes_validators = self._is_conditional = self._is_allowed = False
        self._reading: PageReading | None = None  # the former one, if it may stand in for the page

    async def send(self) -> Page | PageSummary:
        """The page, or what it showed before if it is the same."""
        context, former = self._context, self._former
        if not self._is_early:
            return await context.get_page(self._scope, context.site.list_request)
        page = await context.get_page(self._scope, self._build)
        self._note_allowed()
        if not (former and (reading := self._reading)):
            return page
        if self._is_conditional and page.reply.status == NOT_MODIFIED:
            if validators.confirms(page.reply, former):
                self._job.is_short = True
                self._job.not_modified += 1
                return self._replay(reading, page)
            return await context.get_page(self._scope, context.site.list_request)
        if page.tokens or not validators.has_same_bytes(page.reply, former):
            return page
        version = validators.version_after(former, self._address, page.reply, reading.summary)
        self._job.profile.versions[self._scope.page] = replace(version, reading=reading)
        return self._replay(reading, page)

    async def note_version(self, page: Page, listed: ListPage, summary: PageSummary) -> None:
        """Call when the page's rows are stored."""
        job, former, versions = self._job, self._former, self._job.profile.versions
        if not self._is_kept:
            return
        version = versions[self._scope.page] = validators.version_after(former, self._address, page.reply, summary)
        if former and (version.doubts == validators.DOUBTS_AFTER_LIE > former.doubts or await self._lies(version)):
            for each in versions.values():
                each.doubts = validators.DOUBTS_AFTER_LIE
        if not page.tokens and len(summary.keys) <= MOST_SAVED_ROWS:
            as_shown = dataclasses.replace(summary, old=[])
            unread_dates = len(listed.unread_dates)
            version.reading = PageReading(as_shown, job.first_page, listed.filled, unread_dates, job.latest_listed)

    def _build(self, scope: Scope) -> Request:
        site, job, former = self._context.site, self._job, self._former
        request = site.list_request(scope)
        if request.render:
            return request
        self._address = hash_of(f"{site.digest} {request.url}".encode(errors="replace"))
        # A hook may sign the headers or be edited, and what a page carries on may be good for one use.
        self._is_kept = scope.page == job.report.pages + 1 and not (site.hooks or site.carries or site.window)
        self._takes_validators = request.method.upper() == "GET" and not request.body
        if not job.may_be_short:
            return request
        # After a page that has changed, one that has not may be a stale copy, which only reading it shows.
        is_as_before = self._is_kept and job.same_pages == job.report.pages
        if is_as_before and former and former.reading and former.request == self._address:
            self._reading = former.reading if former.reading.listed <= (job.watermark or 0) else None
            if self._reading and self._takes_validators and validators.are_trusted(former):
                self._is_conditional, request = True, _conditional(request, former)
        since = dict(job.profile.allowed).get(self._address)
        self._is_allowed = since is not None and job.report.started - since < ALLOWED_FOR
        return AllowedRequest(*astuple(request)) if self._is_allowed else request

    def _note_allowed(self) -> None:
        """A host with a Crawl-delay is always asked, since nothing else would tell a new process of it."""
        context, profile = self._context, self._job.profile
        if context.limiter.crawl_delays or context.lease.interval > context.site.interval:
            profile.allowed = []
        elif self._address and not self._is_allowed:
            others = [each for each in profile.allowed if each[0] != self._address]
            profile.allowed = [(self._address, self._job.report.started), *others][:MOST_ALLOWED]

    def _replay(self, reading: PageReading, page: Page) -> PageSummary:
        job, summary = self._job, reading.summary
        job.same_pages += 1
        if self._scope.page == 1:
            job.first_page = reading.first_page
        job.report.add_page(len(summary.keys), summary.total_rows, reading.filled, reading.unread_dates)
        self._context.counts.known += len(keys := set(summary.keys))
        remember(job, [row for row in job.profile.recent_rows if row.key in keys])
        return dataclasses.replace(summary, old=[True] * len(summary.keys), is_cached=page.is_cached)

    async def _lies(self, version: PageVersion) -> bool:
        """Whether the site answers 304 for a version that is gone. Asked before the first 304, and at each check."""
        former, site = self._former, self._context.site
        if not former or version.doubts or version.rows == former.rows or self._is_conditional or self._scope.page > 1:
            return False
        if self._takes_validators and (former.doubts or self._job.profile.short_passes):
            with suppress(PageError):
                page = await self._context.get_page(self._scope, lambda at: _conditional(site.list_request(at), former))
                return page.reply.status == NOT_MODIFIED and validators.confirms(page.reply, former)
            return True  # It cannot answer such a request.
        return False


def _conditional(request: Request, version: PageVersion) -> Request:
    return replace(request, headers={**request.headers, **validators.conditions(version.validators)})

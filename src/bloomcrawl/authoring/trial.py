"""A dry run: two list pages and one notice, read as a crawl would read them, and nothing stored."""

import asyncio
import dataclasses
from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from datetime import date
from itertools import count

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.authoring.dry_run import checks
from bloomcrawl.authoring.dry_run.recording import Exchange, FailedReply, RecordingSession
from bloomcrawl.crawl.pages import empty_page
from bloomcrawl.crawl.pages.list_reader import read_list_page
from bloomcrawl.crawl.pages.page import BackoffAsked, BuildRequest, Page, PageError
from bloomcrawl.crawl.pagination import endings, pager, totals, windows
from bloomcrawl.crawl.pagination.pager_state import PagerState
from bloomcrawl.crawl.passes import steps
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.passes.lifecycle import start_pass
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.steps import finish_notice
from bloomcrawl.crawl.state.progress import ListProgress
from bloomcrawl.errors import BadInput
from bloomcrawl.fetch import Fetcher, LocalGate, RateLimiter
from bloomcrawl.infer.notice.template import PageTemplate
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.sites import ListPage, Scope, Site, SiteFault

PAGES = 2
MOST_WINDOWS = 5  # looked through for one that has rows
MOST_NOTICES = 3  # tried for one that can be read, since a row may lead off the site
SITES_AT_ONCE = 16
SHOWN_LISTS = 20


class Trial(Struct, kw_only=True):
    """What came of trying one list. It holds no secret and no token."""

    site: str
    list_name: str
    exchanges: list[Exchange] = []
    pages: list[ListPage] = []
    notice: Row | None = None
    template: PageTemplate | None = None  # that the notice's page proposes
    problems: list[str] = []  # a crawl would report these as failures
    warnings: list[str] = []
    failed_reply: FailedReply | None = None  # behind the first problem
    is_throttled: bool = False  # the site asked for fewer requests

    @property
    def works(self) -> bool:
        return not self.problems

    @property
    def rows(self) -> list[Row]:
        return [row for page in self.pages for row in page.rows]


async def try_site(site: Site, list_name: str | None = None, *, fetcher: Fetcher | None = None) -> Trial:
    """Try a list of the site, by default its first. What goes wrong is in the result, and is not raised."""
    if fetcher is None:
        async with Fetcher() as own:
            return await try_site(site, list_name, fetcher=own)
    async with aclosing(RecordingSession(site, fetcher.session(site.access))) as recorder:
        return await run_trial(recorder, choose_lists(site, list_name)[0], LocalGate(site.interval))


async def try_lists(lists: Sequence[tuple[Site, str]]) -> AsyncGenerator[tuple[Trial, RecordingSession], None]:
    """Try many at once, and give the results in order."""
    limiter, slots = _SharedLimiter([site for site, _ in lists]), asyncio.Semaphore(SITES_AT_ONCE)

    async def attempt(site: Site, name: str) -> tuple[Trial, RecordingSession]:
        async with slots, aclosing(RecordingSession(site, fetcher.session(site.access))) as recorder:
            return await run_trial(recorder, name, limiter), recorder

    async with Fetcher() as fetcher:
        tasks = [asyncio.create_task(attempt(site, name)) for site, name in lists][::-1]
        try:
            while tasks:
                yield await tasks.pop()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


def choose_lists(site: Site, wanted: str | None) -> list[str]:
    """The list of that name, or else those whose name holds the text. With no text, all of them."""
    if wanted in site.lists:
        return [wanted or ""]
    if chosen := [name for name in site.lists if (wanted or "").casefold() in name.casefold()]:
        return chosen
    names = "\n  ".join(list(site.lists)[:SHOWN_LISTS])
    raise BadInput(f"{site.name} has no list `{wanted}`; " + (f"it has\n  {names}" if names else "it has no `each`"))


async def run_trial(recorder: RecordingSession, list_name: str, limiter: RateLimiter) -> Trial:
    run = _Run(recorder, list_name, limiter)
    await run.read_list()
    run.check_rows()
    await run.check_limits()
    await run.read_notice()
    trial = replace(run.trial, exchanges=recorder.exchanges())
    return msgspec.convert(recorder.conceal(msgspec.to_builtins(trial)), Trial)


class _SharedLimiter:
    """Each host at the rate of the strictest site that names it."""

    def __init__(self, sites: Sequence[Site]) -> None:
        loosest_first = sorted(sites, key=lambda site: site.interval)
        self._limiters = defaultdict(
            lambda: LocalGate(loosest_first[-1].interval),
            {host: LocalGate(site.interval) for site in loosest_first for host in site.named_hosts},
        )

    async def admit(self, host: str, crawl_delay: float | None) -> None:
        await self._limiters[host].admit(host, crawl_delay)


class _Run:
    def __init__(self, recorder: RecordingSession, list_name: str, limiter: RateLimiter) -> None:
        self.trial = Trial(site=recorder.site.name, list_name=list_name)
        recorder.list_name = list_name
        self._recorder, self._site, self._limiter = recorder, recorder.site, limiter
        self._job = start_pass(self._site, list_name, ListProgress(), 1, "full", recorder.now)

    async def read_list(self) -> None:
        site, job = self._site, self._job
        for _ in range(MOST_WINDOWS):
            await self._read_pages(job)
            if self.trial.pages or self.trial.problems or not site.window or len(job.spans) < 2:
                return
            job.spans, job.pager = windows.narrow(job.spans[1:], site.window.days), PagerState()

    async def _read_pages(self, job: ListJob) -> None:
        for _ in range(PAGES):
            step = _step(job.scope())
            try:
                decision = await self._read_page(job, step)
            except Exception as error:  # As in a crawl, one page must never stop the others.
                if not totals.has_all_rows(job.pager):
                    self.trial.problems.append(f"{step}: {self._cause(error)}")
                    self.trial.failed_reply = self._recorder.last_reply()
                return
            if isinstance(decision, endings.Incomplete):
                findings = self.trial.warnings if decision.stop == Stop.MAX_PAGES else self.trial.problems
                findings.append(f"{step}: {decision.cause}")
                self.trial.failed_reply = None if self.trial.works else self._recorder.last_reply()
            if decision is not None:
                return

    async def _read_page(self, job: ListJob, step: str) -> endings.Decision:
        site, scope = self._site, job.scope()
        page = await self._ask(step, scope)
        reply = read_list_page(site, scope, page, job.first_page, job.profile, self._recorder.now)
        listed = reply.listed
        if listed and listed.rows:
            self.trial.pages.append(listed)
            job.first_page = job.first_page or empty_page.appearance_of(page, len(listed.rows))
        return pager.next_page(
            job.pager, reply.summary, dataclasses.replace(steps.rules_for(site, job), checks_stated_end=False)
        )

    async def _ask(self, step: str, scope: Scope) -> Page:
        return await self._recorder.ask(step, scope, self._site.list_request, self._limiter)

    def check_rows(self) -> None:
        trial = self.trial
        if trial.pages or trial.works:
            trial.warnings += checks.warnings(self._site, trial.pages, is_cut_short=not trial.works)
            trial.problems += checks.problems(self._site, trial.pages)

    async def check_limits(self) -> None:
        """A crawl believes totals and windows, and would never see what a wrong one hides."""
        for check in (self._check_total, self._check_window) if self.trial.pages and self.trial.works else ():
            with suppress(PageError, BackoffAsked, SiteFault):  # A site may refuse what a crawl would not ask.
                await check()

    async def _check_total(self) -> None:
        first, site = self.trial.pages[0], self._site
        may_go_on = first.next if site.follows_next else first.carry if site.carries else site.uses_page
        if len(self.trial.pages) == 1 and may_go_on and checks.promises_no_more(first):
            second = replace(self._job.first_scope(), page=2, next=first.next, carry=first.carry)
            if {row.title for row in await self._peek(second)} - {row.title for row in first.rows}:
                key, total = ("total_pages", 1) if first.total_pages == 1 else ("total_rows", first.total_rows)
                self.trial.problems.append(f"`{key}` finds {total}, which ends the list, but page 2 has other rows")

    async def _check_window(self) -> None:
        """A site that reads the last day as its first second finds nothing in any span of one day."""
        scope = self._job.first_scope()
        days = [date.fromisoformat(row.published[:10]) for row in self.trial.rows if row.published]
        if not days or not scope.start or not scope.end or scope.start == scope.end:
            return
        day, after = days[0], days[0] + windows.DAY
        if (
            not await self._peek(replace(scope, start=day, end=day))
            and not await self._peek(replace(scope, start=after, end=after))
            and await self._peek(replace(scope, start=day, end=after))
        ):
            self.trial.problems.append(
                f"the site has rows from {day} to {after} but none on either day alone, so it leaves out the last day"
                " of every window; send the end of that day, as in `{{ end }} 23:59:59`"
            )

    async def _peek(self, scope: Scope) -> list[Row]:
        page = await self._ask(f"check of {_step(scope)}", scope)
        job = self._job
        listed = read_list_page(self._site, scope, page, job.first_page, job.profile, self._recorder.now).listed
        return listed.rows if listed else []

    async def read_notice(self) -> None:
        trial, failures, reply = self.trial, [], None
        for number, row in enumerate(trial.rows[:MOST_NOTICES], 1):
            try:
                trial.notice = await self._read_notice(row, f"notice {number}")
                break
            except Exception as error:
                failures.append(f"notice {number}: {self._cause(error)}")
                reply = reply or self._recorder.last_reply()
                if isinstance(error, BackoffAsked):
                    break
        if not trial.notice:
            trial.failed_reply = trial.failed_reply or reply
        (trial.warnings if trial.notice else trial.problems).extend(failures)

    async def _read_notice(self, row: Row, step: str) -> Row:
        pages = count()

        async def get_page(scope: Scope, build: BuildRequest) -> Page:
            further = next(pages)
            name = f"request {further + 1}" if len(self._site.spec.details) > 1 else f"frame {further}"
            return await self._recorder.ask(f"{name} of {step}" if further else step, scope, build, self._limiter)

        draft = NoticeDraft(self._site, self.trial.list_name, row, self._recorder.now, get_page)
        notice = await finish_notice(draft)
        self.trial.template = sample.proposal if (sample := draft.learner.last_sample) else None
        if draft.detail_was_read:
            self.trial.warnings += checks.notice_warnings(self._site, row, notice, draft.unread_date)
        return notice

    def _cause(self, error: Exception) -> Reason:
        cause = PageError.of(error).cause
        self.trial.is_throttled |= isinstance(error, BackoffAsked) or cause.code is Code.TOO_FREQUENT
        return cause


def _step(scope: Scope) -> str:
    return str(windows.position((scope.start, scope.end) if scope.start and scope.end else None, scope.page))

"""Shares a site's profile through the store, and corrects the notices that were stored before it was learnt."""

import asyncio
import time
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import reduce

from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import BackoffAsked, Page, PageError
from bloomcrawl.crawl.pipeline.draft import NoticeDraft, starting_with
from bloomcrawl.crawl.pipeline.learning import Learner
from bloomcrawl.crawl.pipeline.steps import finish_notice
from bloomcrawl.crawl.services.backend import Backend
from bloomcrawl.crawl.services.rate_limiter import HostInBackoff
from bloomcrawl.crawl.state.records import Name
from bloomcrawl.crawl.state.site_profile import (
    MOST_SAMPLES,
    PROFILE_VERSION,
    PROFILES,
    SAMPLE_PAGES,
    Profile,
    Sample,
    SamplePage,
)
from bloomcrawl.extract import Source, UnreadablePage
from bloomcrawl.infer.notice.template_reader import TemplateReader
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Reason
from bloomcrawl.sites import SiteFault
from bloomcrawl.store.contract import Key, State
from bloomcrawl.wire import Reply

PROFILE_SECONDS = 60.0  # then it is read from the store again
MOST_IDLE_WRITES = 12  # in that time, for a site whose pages never agree
LARGEST_SAMPLE_PAGE = 1 << 20  # compressed
SAVE_POLLS, SAVE_POLL_SECONDS = 100, 0.05

_Judged = list[tuple[Sample, SamplePage | None]]


class StoredProfile:
    """One worker's copy."""

    def __init__(self, backend: Backend, site: str) -> None:
        self.backend, self.name = backend, (site, PROFILE_VERSION)
        self.profile, self.reader = Profile(), TemplateReader()
        self.is_writing = asyncio.Lock()
        self._adding = 0
        self._unsaved: deque[Sample] = deque(maxlen=MOST_SAMPLES)
        self._writes_left = 0
        self._stale_at = 0.0

    async def refresh(self) -> None:
        while self._adding:  # What is being learnt may spare this page its inference.
            async with self.is_writing:
                pass
        if time.monotonic() >= self._stale_at:
            async with self.is_writing:
                if time.monotonic() >= self._stale_at:
                    found = await self.backend.call_store(
                        PROFILES.read, self.backend.store, [self.name[0]], self.name[1]
                    )
                    self.profile = found.get(self.name) or Profile()
                    self._stale_at, self._writes_left = time.monotonic() + PROFILE_SECONDS, MOST_IDLE_WRITES

    async def add(self, sample: Sample, page: SamplePage | None, read_with: Profile) -> _Judged:
        """Returns the earlier samples that can now be judged. No other worker gets the same ones."""
        self._adding += 1
        try:
            async with self.is_writing:
                return await self._add(_if_still_unknown(sample, read_with, self.profile), page)
        finally:
            self._adding -= 1

    async def _add(self, sample: Sample, page: SamplePage | None) -> _Judged:
        if (new := self.profile.after(sample)) is self.profile:
            return []
        self._unsaved.append(sample)
        if self._writes_left <= 0 and replace(new, samples=()) == replace(self.profile, samples=()):
            self.profile = new
            return []
        self._writes_left -= 1
        samples, self._unsaved = list(self._unsaved), deque(maxlen=MOST_SAMPLES)
        self.profile, judged = await self.backend.call_store(self._write, samples, page if sample.proposal else None)
        return judged

    def _write(self, samples: list[Sample], page: SamplePage | None) -> tuple[Profile, _Judged]:
        store, site, sample = self.backend.store, self.name[0], samples[-1]
        former: tuple[Sample, ...] = ()
        judged: list[Sample] = []

        def change(_: Name, old: Profile | None) -> Profile:
            nonlocal former, judged
            old = old or Profile()
            own = [_if_still_unknown(each, self.profile, old) for each in samples]
            new, former = reduce(Profile.after, own, old), old.samples
            learnt = {each.body for each in new.templates if each not in old.templates}
            judged = [each for each in new.samples if new.objection(each) or (learnt and each.proposal)]
            return new.without_judged(learnt)

        if page:  # first, so that it is there for whoever finds the sample
            SAMPLE_PAGES.update(store, [(site, sample.key.hex())], lambda *_: page)
        profile = PROFILES.update(store, [self.name], change)[self.name]
        pages = SAMPLE_PAGES.read(store, [site]) if judged else {}
        dropped = {each.key for each in (*former, sample) if each.proposal} - {
            each.key for each in profile.samples if each.proposal
        }
        if dropped:
            SAMPLE_PAGES.delete(store, [(site, key.hex()) for key in dropped])
        earlier = [each for each in judged if each.key and each.key != sample.key]
        return profile, [(each, pages.get((site, each.key.hex()))) for each in earlier]


def _if_still_unknown(sample: Sample, then: Profile, now: Profile) -> Sample:
    """Another task may have learnt the proposed template since the page was read."""
    learnt = {each.body for each in now.templates if each not in then.templates}
    return replace(sample, proposal=None) if sample.proposal and sample.proposal.body in learnt else sample


class TaskLearner(Learner):
    """Corrections are made before the task's own notice is saved, so a crawl cannot end without them."""

    def __init__(
        self,
        stored: StoredProfile,
        draft: NoticeDraft,
        key: Key | None,
        count_requests: Callable[[], int],
        redact: Callable[[str], str],
    ) -> None:
        super().__init__(stored.profile, stored.reader)
        # A copy, since the steps replace the row, and since a reference cycle would outlive the task.
        self._stored, self._listed, self._key = stored, replace(draft), key or b""
        self._count_requests, self._redact = count_requests, redact

    async def refresh(self) -> None:
        await self._stored.refresh()
        self.profile = self._stored.profile

    async def learn(self, sample: Sample, page: Page) -> None:
        if self.profile.after(sample) is self.profile:
            return
        kept = self._to_keep(page) if sample.proposal and self._key else None
        judged = await self._stored.add(replace(sample, key=self._key), kept, self.profile)
        self.profile = self._stored.profile
        backend = self._stored.backend
        for earlier, its_page in judged:
            if objection := self.profile.objection(earlier):
                await self._until_saved(earlier.key)
                await backend.call_store(backend.store.reopen, [earlier.key], Reason(objection).dumps())
            elif its_page and not self._was_read_right(earlier):
                # If that fails, the notice stays as it was read.
                with suppress(PageError, BackoffAsked, HostInBackoff, SiteFault, UnreadablePage):
                    await self._read_again(earlier.key, its_page)

    def _to_keep(self, page: Page) -> SamplePage:
        draft, source = self._listed, page.source
        shown = f"{source.url} {source.text}"
        is_enough = self._count_requests() == 1 and isinstance(source.body, bytes) and self._redact(shown) == shown
        data = zlib.compress(source.body, 1) if is_enough and isinstance(source.body, bytes) else b""
        if not data or len(data) > LARGEST_SAMPLE_PAGE:
            return SamplePage(draft.list_name, draft.row, draft.now, "", "", b"")
        return SamplePage(draft.list_name, draft.row, draft.now, source.url, source.content_type, data)

    def _was_read_right(self, sample: Sample) -> bool:
        return any(each.selectors == (sample.proposal or each).selectors for each in self.profile.templates)

    async def _read_again(self, key: Key, kept: SamplePage) -> None:
        site, backend = self._listed.site, self._stored.backend
        get_page = self._listed.get_page
        if kept.compressed and (body := zlib.decompress(kept.compressed)):
            source = Source(body, kept.url, kept.content_type, site.spec.encoding)
            get_page = starting_with(Page(Reply(kept.url, 200, {}, body), source), get_page)
        learner = Learner(self.profile, self.reader)
        row = await finish_notice(NoticeDraft(site, kept.list_name, kept.row, kept.at, get_page, learner=learner))
        if learner.last_sample and learner.last_sample.proposal:
            return  # It has another template.
        await self._until_saved(key)
        await backend.call_store(backend.store.update_in_place, key, lambda stored: _corrected(stored, row))

    async def _until_saved(self, key: Key) -> None:
        """Its own task may still be running, here or in another worker."""
        backend = self._stored.backend
        for _ in range(SAVE_POLLS):
            known = await backend.call_store(backend.store.lookup, [key])
            if key not in known or known[key].state == State.COMPLETE:
                return
            await asyncio.sleep(SAVE_POLL_SECONDS)


def _corrected(stored: Row, row: Row) -> Row:
    """A downloaded attachment keeps its text."""
    files = {file.url: file for file in stored.attachments}
    return replace(row, attachments=[files.get(file.url, file) for file in row.attachments])

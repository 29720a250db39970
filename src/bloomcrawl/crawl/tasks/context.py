"""All that a task may use while it runs."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.crawl.pages.page import BuildRequest, Page, PageError
from bloomcrawl.crawl.pages.session import SiteSession
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.readers.pool import ReaderPool
from bloomcrawl.crawl.readers.process import Answer
from bloomcrawl.crawl.services.backend import Backend
from bloomcrawl.crawl.services.rate_limiter import SlotLimiter
from bloomcrawl.crawl.services.store_writer import StoreWriter
from bloomcrawl.crawl.services.task_updates import TaskUpdates
from bloomcrawl.crawl.state.jobs import Job, encode_job
from bloomcrawl.crawl.state.progress import KEPT_REPLY_CHARACTERS, KeptReply
from bloomcrawl.crawl.state.records import RecordTable
from bloomcrawl.crawl.state.stats import Counts
from bloomcrawl.crawl.tasks.profiles import StoredProfile, TaskLearner
from bloomcrawl.frontier.contract import Lease, Task
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Reason
from bloomcrawl.sites import Scope, Site
from bloomcrawl.store.contract import Key


class RestOfTask(Struct):
    """What a task leaves to be done once a reader has answered. Its slot sends the next request meanwhile."""

    answer: Answer
    run: Callable[[], Awaitable[None]]


class TaskContext(Struct):
    task: Task
    lease: Lease
    site: Site
    sites: dict[str, Site]  # all that this worker serves
    session: SiteSession
    limiter: SlotLimiter
    counts: Counts
    backend: Backend
    writer: StoreWriter
    updates: TaskUpdates
    readers: ReaderPool
    profile: StoredProfile
    notice_key: Key | None  # of the notice that this task is to complete
    requests: int = 0
    rest: RestOfTask | None = None

    def get_page(self, scope: Scope, build: BuildRequest) -> Awaitable[Page]:
        self.requests += 1
        return self.session.get(scope, build, self.limiter)

    def new_draft(self, list_name: str, row: Row, *, is_reread: bool = False) -> NoticeDraft:
        draft = NoticeDraft(self.site, list_name, row, datetime.now(UTC), self.get_page, is_reread)
        draft.learner = TaskLearner(self.profile, draft, self.notice_key, lambda: self.requests, self.session.redact)
        return draft

    def redact(self, reason: Reason) -> Reason:
        return reason.map_text(self.session.redact)

    def done(self) -> None:
        self.updates.done(self.lease.token, self.task)

    def requeue(self, task: Task) -> None:
        self.updates.requeue(self.lease.token, task)

    def postpone(self, job: Job, delay: float, priority: int | None = None) -> None:
        priority = self.task.priority if priority is None else priority
        self.requeue(replace(self.task, payload=encode_job(job), delay=delay, priority=priority))

    async def keep_reply(self, table: RecordTable[KeptReply], name: str, error: PageError) -> None:
        """For the dashboard, which shows the reply that a site failed on."""
        if (page := error.page) is None:
            return
        redact, backend = self.session.redact, self.backend
        text = redact(page.source.text[:KEPT_REPLY_CHARACTERS])
        kept = KeptReply(redact(page.reply.url), page.reply.status, text, self.redact(error.cause), datetime.now(UTC))
        await backend.call_store(table.update, backend.store, [(self.site.name, name)], lambda *_: kept)

"""The kinds of task. To add one, write a module with a `Job` subclass and the functions of `TaskKind`, and list it.

Its job needs a tag of its own, and its task ids a prefix of their own. `refetch.py` is a small example.
"""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import Any, Protocol, TypeVar

import msgspec

from bloomcrawl.crawl.pages.page import PageError
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.state.jobs import Job
from bloomcrawl.crawl.state.progress import Round
from bloomcrawl.crawl.tasks import attachment, detail, list_page, refetch
from bloomcrawl.crawl.tasks.context import TaskContext
from bloomcrawl.frontier.contract import Task
from bloomcrawl.reasons import decode_reason
from bloomcrawl.sites import Site
from bloomcrawl.store.contract import Store

J = TypeVar("J", bound=Job, contravariant=True)


class TaskKind(Protocol[J]):
    def build(self, site: Site, job: J) -> Task: ...

    async def run(self, context: TaskContext, job: J) -> None:
        """Ends with `context.done`, `requeue` or `rest`. If it raises, the task is retried and at last given up."""

    async def give_up(self, context: TaskContext, job: J, error: PageError) -> None:
        """Records the failure, and ends like `run`."""

    def missing_tasks(self, store: Store, sites: Mapping[str, Site], rounds: Mapping[str, Round]) -> list[Task]:
        """The tasks that these rounds still lack, judged by the store alone."""


# A round asks them for missing tasks in this order, and takes the first kind that has any.
KINDS: dict[type[Job], TaskKind[Any]] = {
    ListJob: list_page,
    detail.DetailJob: detail,
    refetch.RefetchJob: refetch,
    attachment.AttachmentJob: attachment,
}

_decode = msgspec.msgpack.Decoder(reduce(or_, KINDS), dec_hook=decode_reason).decode


def job_of(task: Task) -> Job | None:
    try:
        job: Job = _decode(task.payload)
    except msgspec.DecodeError:
        return None
    return job

"""A reader process. It answers each page on the socket that is its standard input with the notice, or with None.

None leaves the page to the worker. That is the answer whenever the page is not simply a notice: the steps need another
request, the site's profile would change, or anything fails. So a reader decides nothing, and changes nothing.
"""

import gc
import select
import socket
import sys
from collections import deque
from collections.abc import Awaitable, Coroutine, Iterator
from typing import Any

from msgspec import msgpack

from bloomcrawl.crawl.pages.page import BuildRequest, Page
from bloomcrawl.crawl.pipeline.draft import NoticeDraft, starting_with
from bloomcrawl.crawl.pipeline.learning import Learner
from bloomcrawl.crawl.readers.menus import SiteMenus
from bloomcrawl.crawl.readers.messages import LENGTH, FinishedNotice, PageToRead, finish_for_store, framed
from bloomcrawl.crawl.services.cpu import tune_memory
from bloomcrawl.crawl.state.site_profile import Sample
from bloomcrawl.processes import ParentProcess
from bloomcrawl.sites import Scope, site_from_definition
from bloomcrawl.wire import Reply

# The CPU's cache favours doing one step for many pages, here and then in the worker.
PAGES_AT_ONCE = 48
READ_BYTES = 1 << 20

_decode = msgpack.Decoder(PageToRead).decode


class _NeedsWorker(Exception):
    pass


class _FixedLearner(Learner):
    async def learn(self, sample: Sample, page: Page) -> None:
        if self.profile.after(sample) is not self.profile:
            raise _NeedsWorker


class _KnownSite:
    def __init__(self, definition: bytes) -> None:
        self._site = site_from_definition(definition)
        self._learner = _FixedLearner()
        self._menus = SiteMenus(self._site)

    def finish(self, asked: PageToRead, body: bytes) -> Awaitable[FinishedNotice]:
        if asked.profile:
            self._learner = _FixedLearner(asked.profile, self._learner.reader)
        site, learner, headers = self._site, self._learner, {"content-type": asked.content_type}

        def read(markup: bytes) -> Awaitable[FinishedNotice]:
            reply = Reply(asked.url, asked.status, headers, markup, is_redirected=asked.is_redirected)
            get_page = starting_with(Page(reply, site.source(reply)), _no_request)
            return finish_for_store(NoticeDraft(site, asked.list_name, asked.row, asked.now, get_page, learner=learner))

        return self._menus.read(body, read)


async def _no_request(scope: Scope, build: BuildRequest) -> Page:
    raise _NeedsWorker


async def _answer(asked: PageToRead, body: bytes, sites: dict[str, _KnownSite]) -> FinishedNotice:
    """A site that cannot be loaded here, as when its file holds a password, stays unknown."""
    if asked.definition:
        sites.pop(asked.site, None)
        sites[asked.site] = _KnownSite(asked.definition)
    return await sites[asked.site].finish(asked, body)


def _in_turns(pages: list[Coroutine[Any, None, FinishedNotice]]) -> list[FinishedNotice | None]:
    """There is no event loop, so a step that needs one fails, as reading a document does."""
    answers: list[FinishedNotice | None] = [None] * len(pages)
    running = deque(enumerate(pages))
    while running:
        index, page = running.popleft()
        try:
            page.send(None)
        except StopIteration as end:
            answers[index] = end.value
        except Exception:  # The worker reads the page itself, and reports what is wrong.
            continue
        else:
            running.append((index, page))
    return answers


def _batches(worker: socket.socket) -> Iterator[list[tuple[PageToRead, bytes]]]:
    stream, batch = worker.makefile("rb", READ_BYTES), []
    while length := stream.read(LENGTH.size):
        asked = _decode(stream.read(*LENGTH.unpack(length)))
        batch.append((asked, stream.read(asked.body_length)))
        if len(batch) == PAGES_AT_ONCE or not select.select([worker], [], [], 0)[0]:
            yield batch
            batch = []


def _serve() -> None:
    ParentProcess()
    tune_memory()
    gc.freeze()
    worker = socket.socket(fileno=sys.stdin.fileno())
    worker.sendall(framed([]))
    sites: dict[str, _KnownSite] = {}
    for batch in _batches(worker):
        worker.sendall(framed(_in_turns([_answer(asked, body, sites) for asked, body in batch])))


if __name__ == "__main__":
    _serve()

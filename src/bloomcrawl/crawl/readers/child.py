"""A reader process. It answers each page on the socket that is its standard input with the notice, or with None.

None leaves the page to the worker. That is the answer whenever the page is not simply a notice: the steps need another
request, the site's profile would change, or anything fails. So a reader decides nothing, and changes nothing.
"""

import gc
import select
import socket
import sys
from contextlib import closing
from dataclasses import dataclass
from typing import cast

from msgspec import msgpack
from multidict import CIMultiDict

from bloomcrawl.crawl.pages.page import Page
from bloomcrawl.crawl.pages.session import BuildRequest
from bloomcrawl.crawl.pipeline.draft import NoticeDraft, starting_with
from bloomcrawl.crawl.pipeline.learning import Learner
from bloomcrawl.crawl.readers.messages import LENGTH, FinishedNotice, PageToRead, finish_for_store, framed
from bloomcrawl.crawl.services.cpu import tune_memory
from bloomcrawl.crawl.state.site_profile import Sample
from bloomcrawl.errors import BadInput
from bloomcrawl.processes import ParentProcess
from bloomcrawl.sites import Scope, Site, site_from_definition
from bloomcrawl.wire import Reply

ANSWERS_AT_ONCE = 16


class _NeedsWorker(Exception):
    pass


class _FixedLearner(Learner):
    async def learn(self, sample: Sample, page: Page) -> None:
        if self.profile.after(sample) is not self.profile:
            raise _NeedsWorker


@dataclass
class _KnownSite:
    site: Site | None  # None if it cannot be loaded here, as when its file holds a password
    learner: _FixedLearner


async def _no_request(scope: Scope, build: BuildRequest) -> Page:
    raise _NeedsWorker


def _load(definition: bytes) -> Site | None:
    try:
        return site_from_definition(definition)
    except BadInput:
        return None


def _read(asked: PageToRead, sites: dict[str, _KnownSite]) -> FinishedNotice | None:
    if asked.definition:
        sites[asked.site] = _KnownSite(_load(asked.definition), _FixedLearner())
    site, learner = sites[asked.site].site, sites[asked.site].learner
    learner.profile = asked.profile or learner.profile
    if site is None:
        return None
    reply = Reply(asked.url, asked.status, CIMultiDict(asked.headers), asked.body, is_redirected=asked.is_redirected)
    get_page = starting_with(Page(reply, site.source(reply)), _no_request)
    draft = NoticeDraft(site, asked.list_name, asked.row, asked.now, get_page, learner=learner)
    # There is no event loop, so a step that waits for anything stops here.
    with closing(finish_for_store(draft)) as steps:
        try:
            steps.send(None)
        except StopIteration as end:
            return cast(FinishedNotice, end.value)
    return None


def _serve() -> None:
    ParentProcess()
    tune_memory()
    gc.freeze()
    worker = socket.socket(fileno=sys.stdin.fileno())
    pages = worker.makefile("rb")
    decode = msgpack.Decoder(PageToRead).decode
    sites: dict[str, _KnownSite] = {}
    answers = [framed(None)]  # The first says that this process is ready.
    while True:
        # In groups, since the worker gets more done when many of its tasks take each step together.
        if len(answers) >= ANSWERS_AT_ONCE or not select.select([worker], [], [], 0)[0]:
            worker.sendall(b"".join(answers))
            answers.clear()
        if not (length := pages.read(LENGTH.size)):
            return
        asked = decode(pages.read(*LENGTH.unpack(length)))
        try:
            answers.append(framed(_read(asked, sites)))
        except Exception:  # The worker reads the page itself, and reports what is wrong.
            answers.append(framed(None))


if __name__ == "__main__":
    _serve()

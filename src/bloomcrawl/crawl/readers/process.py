"""The worker's end of one reader process."""

import asyncio
import socket
import subprocess
import time
from collections import deque
from contextlib import closing

from msgspec import msgpack

from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.readers.messages import LENGTH, FinishedNotice, PageToRead, framed
from bloomcrawl.crawl.services.supervision import run_together
from bloomcrawl.crawl.state.site_profile import Profile
from bloomcrawl.processes import child_process
from bloomcrawl.wire import Reply

MOST_WAITING_BYTES = 6 << 20  # enough for a reader to stay busy while the worker's event loop does other things
WATCH_SECONDS = 10.0
LEAST_SHARE_BUSY = 0.1  # of that time; the worker can do less work than that by itself
LEAST_SHARE_TOGETHER = 0.6  # of a core, for the worker and the reader; likewise
HUNG_SECONDS = 60.0

Answer = asyncio.Future[FinishedNotice | None]

_decode = msgpack.Decoder(list[FinishedNotice | None]).decode


class ReaderFailed(Exception):
    pass


class ReaderProcess:
    def __init__(self) -> None:
        self.is_ready = False
        self._pages: asyncio.StreamWriter
        self._waiting: deque[tuple[Answer, int]] = deque()
        self._unsent: list[bytes] = []
        self._waiting_bytes = 0
        self._sent: dict[str, tuple[str, Profile]] = {}  # each site's digest and profile, as the reader has them
        self._busy_since = time.monotonic()  # or when it last answered
        self._busy_seconds = 0.0

    @property
    def has_room(self) -> bool:
        return self.is_ready and self._waiting_bytes < MOST_WAITING_BYTES and not self._pages.is_closing()

    def read(self, draft: NoticeDraft, reply: Reply) -> Answer:
        """Raises UnicodeEncodeError for a row or a header that is not valid text."""
        site, profile = draft.site, draft.learner.profile
        digest, sent_profile = self._sent.get(site.name, (None, None))
        is_known = digest == site.digest
        message = framed(
            PageToRead(
                site.name,
                None if is_known else site.definition,
                None if is_known and sent_profile is profile else profile,
                draft.list_name,
                draft.row,
                draft.now,
                reply.url,
                reply.status,
                reply.headers.get("content-type", ""),
                reply.is_redirected,
                len(reply.body),
            )
        )
        self._sent[site.name] = site.digest, profile
        loop, size = asyncio.get_running_loop(), len(message) + len(reply.body)
        if not self._unsent:
            loop.call_soon(self._send)
        self._unsent += (message, reply.body)
        if not self._waiting:
            self._busy_since = time.monotonic()
        answer: Answer = loop.create_future()
        self._waiting.append((answer, size))
        self._waiting_bytes += size
        return answer

    async def run(self) -> None:
        """Until the worker could do without it. Pages that it has not answered go back to the worker."""
        ours, theirs = socket.socketpair()
        try:
            for end in (ours, theirs):  # so that the reader has pages, and room for answers, while this loop is busy
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MOST_WAITING_BYTES)
            answers, self._pages = await asyncio.open_connection(sock=ours, limit=MOST_WAITING_BYTES)
            streams = {"stdin": theirs, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with closing(self._pages):
                async with child_process("bloomcrawl.crawl.readers.child", own_group=True, **streams):
                    theirs.close()
                    await run_together(self._receive(answers), self._watch())
        except (EOFError, ConnectionError):
            raise ReaderFailed("it ended") from None
        except OSError as error:
            raise ReaderFailed(str(error)) from None
        finally:
            theirs.close()
            self.is_ready = False
            while self._waiting:
                self._answer(None)

    def _send(self) -> None:
        parts, self._unsent = self._unsent, []
        if not self._pages.is_closing():
            self._pages.writelines(parts)

    async def _receive(self, answers: asyncio.StreamReader) -> None:
        while True:
            length = await answers.readexactly(LENGTH.size)
            for notice in _decode(await answers.readexactly(*LENGTH.unpack(length))):
                self._answer(notice)
            self.is_ready = True

    def _answer(self, notice: FinishedNotice | None) -> None:
        answer, size = self._waiting.popleft()
        self._waiting_bytes -= size
        now = time.monotonic()
        self._busy_seconds += now - self._busy_since
        self._busy_since = now
        if not answer.cancelled():
            answer.set_result(notice)

    async def _watch(self) -> None:
        while True:
            self._busy_seconds, cpu_before = 0, time.process_time()
            await asyncio.sleep(WATCH_SECONDS)
            if (self._waiting or not self.is_ready) and time.monotonic() - self._busy_since > HUNG_SECONDS:
                raise ReaderFailed("it did not answer")
            own = (self._busy_seconds + bool(self._waiting) * (time.monotonic() - self._busy_since)) / WATCH_SECONDS
            together = own + (time.process_time() - cpu_before) / WATCH_SECONDS
            if self.is_ready and (own < LEAST_SHARE_BUSY or together < LEAST_SHARE_TOGETHER):
                return

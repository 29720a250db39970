"""Reading a reply's body within a size limit, and many bodies at once within a memory limit."""

import asyncio
import io
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import wreq

from bloomcrawl.fetch.errors import Refused, TooLarge, Unreachable
from bloomcrawl.fetch.http_client import Limits
from bloomcrawl.fetch.wreq_client.errors import BODY_ERRORS
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.wire import MAX_BODY

ACCEPT_ENCODING = "gzip, deflate"
_STEP = 256 << 10  # what any reply may hold without asking, and the most that is inflated at a time
_HOST_SHARE = 16 << 20
_ALL_SHARES = 48 << 20
_TURNS_AT_ONCE = 2
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass
class _Share:
    held: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class BodyReader:
    """Large replies draw on a shared allowance, and past it they take turns to finish.

    A host gets only part of the allowance and one turn at a time, so a slow one cannot stall the others.
    """

    def __init__(self) -> None:
        self._held = 0
        self._shares: WeakValueDictionary[str, _Share] = WeakValueDictionary()
        self._turns = asyncio.Semaphore(_TURNS_AT_ONCE)

    async def read(self, response: wreq.Response, headers: Mapping[str, str], host: str, limits: Limits) -> bytes:
        limit = MAX_BODY if limits.max_size is None else min(limits.max_size, MAX_BODY)
        coding, stated = headers.get("content-encoding", ""), response.content_length
        try:
            if not coding and stated is not None:
                if not limits.enough:
                    _check_size(stated, limit, host)
                if stated <= _STEP:
                    return bytes(await response.bytes())
            with response.stream() as stream:
                return await self._read_stream(stream, _inflater_for(coding.lower(), host), host, limit, limits.enough)
        except BODY_ERRORS:
            raise Unreachable(Reason(Code.REPLY_CUT_SHORT, host=host)) from None

    async def _read_stream(
        self, stream: wreq.Streamer, inflater: "_Inflater | None", host: str, limit: int, enough: int | None
    ) -> bytes:
        share, drawn, has_turn = None, 0, False
        # Closing the buffer frees it even while an exception's traceback keeps this frame alive.
        with io.BytesIO() as body:
            turn = AsyncExitStack()
            try:
                async for chunk in stream:
                    if not isinstance(chunk, memoryview):
                        continue  # the trailers of a chunked reply
                    pieces: Iterable[bytes | memoryview] = inflater.feed(chunk) if inflater else (chunk,)
                    for piece in pieces:
                        size = body.tell() + len(piece)
                        _check_size(size, limit, host)
                        if size > _STEP and not has_turn:
                            share = share or self._shares.setdefault(host, _Share())
                            if share.held < _HOST_SHARE and self._held < _ALL_SHARES:
                                drawn += len(piece)
                                share.held += len(piece)
                                self._held += len(piece)
                            else:
                                await turn.enter_async_context(share.turn)
                                await turn.enter_async_context(self._turns)
                                has_turn = True
                        body.write(piece)
                        if enough and size > enough:
                            return body.getvalue()
                        if size > _STEP:
                            await asyncio.sleep(0)  # Inflating never waits, and would shut out timeouts.
                if inflater and not inflater.is_whole(body.getvalue()):
                    raise Unreachable(Reason(Code.COMPRESSED_CUT_SHORT, host=host))
                return body.getvalue()
            except zlib.error:
                raise Unreachable(Reason(Code.COMPRESSED_DAMAGED, host=host)) from None
            finally:
                if share:
                    share.held -= drawn
                    self._held -= drawn
                    await turn.aclose()


class _Inflater:
    """Unlike the client's decompression, this can tell a gzip stream that stops early from a whole one."""

    def __init__(self, coding: str) -> None:
        self._coding = coding
        self._member: zlib._Decompress | None = None
        self._member_size = 0
        self._has_checksum = True
        self._unread = b""

    def is_whole(self, body: bytes) -> bool:
        if self._member is None:
            return not self._unread
        if self._member.eof:
            return True
        # Some servers leave out the checksum at the end. If the text is whole, its own checksum ends the stream.
        text = memoryview(body)[len(body) - self._member_size :]
        for trailer in (struct.pack("<II", zlib.crc32(text), len(text)), struct.pack(">I", zlib.adler32(text))):
            for received in range(len(trailer)):
                rest = self._member.copy()
                with suppress(zlib.error):
                    if self._has_checksum and not rest.decompress(trailer[received:]) and rest.eof:
                        return True
        return False

    def feed(self, chunk: memoryview) -> Iterator[bytes]:
        data, self._unread = self._unread + chunk, b""
        while True:
            if self._member is None or self._member.eof:
                if len(data) < len(_GZIP_MAGIC):
                    self._unread = data
                    return
                if self._member and not data.startswith(_GZIP_MAGIC):
                    return  # Browsers ignore what trails the stream.
                # "deflate" should have a zlib header, which some servers leave out.
                is_bare = self._coding == "deflate" and data[0] & 0x0F != zlib.DEFLATED
                self._member = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else zlib.MAX_WBITS + 32)
                self._member_size, self._has_checksum = 0, not is_bare
            piece = self._member.decompress(data, _STEP)
            self._member_size += len(piece)
            data = self._member.unused_data or self._member.unconsumed_tail
            yield piece
            if not data and len(piece) < _STEP:
                return


def _check_size(size: int, limit: int, host: str) -> None:
    if size > limit:
        shown = f"{limit:,} bytes" if limit % (1 << 20) else f"{limit >> 20} MB"
        raise TooLarge(Reason(Code.REPLY_TOO_LARGE, host=host, size=shown))


def _inflater_for(coding: str, host: str) -> _Inflater | None:
    if coding in ("gzip", "x-gzip", "deflate"):
        return _Inflater(coding)
    if coding in ("br", "zstd", "compress") or "," in coding:
        raise Refused(Reason(Code.UNKNOWN_COMPRESSION, host=host, coding=coding[:40]))
    return None  # Servers also put "none" or a charset here.

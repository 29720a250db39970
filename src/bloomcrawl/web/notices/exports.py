"""All results of a search as a file, streamed from a process of its own."""

import asyncio
from contextlib import suppress
from datetime import date
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web

from bloomcrawl.errors import BadInput, Unavailable
from bloomcrawl.processes import ChildProcess, background_process
from bloomcrawl.web.data import DashboardData
from bloomcrawl.web.exporter import write_export
from bloomcrawl.web.guard import ErrorPage
from bloomcrawl.web.notices.parameters import known_sites, search_query
from bloomcrawl.web.pages import parameters_of

EXPORTS_AT_ONCE = 3
EXPORT_CHUNK_BYTES = 1 << 18
CURSOR_HEADER = "Bloomcrawl-Cursor"
EXPORT_TYPES = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class ExportStream:
    def __init__(self, data: DashboardData) -> None:
        self._data = data
        self._exports = asyncio.Semaphore(EXPORTS_AT_ONCE)

    async def send(self, request: web.Request) -> web.StreamResponse:
        sites = await self._data.in_thread(known_sites, self._data)
        query, after = search_query(request, "after", sites=sites), _cursor(request)
        through = await self._data.in_thread(self._data.store.cursor)
        if after is not None and after > through:
            raise BadInput(f"after={after} is not from this store, whose cursor is {through}.")
        if self._exports.locked():
            raise ErrorPage(HTTPStatus.TOO_MANY_REQUESTS, "Other exports are running. Try again when one has ended.")
        ending = request.match_info["format"]
        name = f"notices-{date.today()}.{ending}"
        arguments = (self._data.pool.config.store, self._data.index.location, query, after, through, name)
        response = web.StreamResponse(
            headers={
                "Content-Type": EXPORT_TYPES[ending],
                "Content-Disposition": f'attachment; filename="{name}"',
                CURSOR_HEADER: str(through),
            }
        )
        # The folder is made here, since a process that is killed cannot remove its own.
        with TemporaryDirectory(prefix="bloomcrawl-") as scratch, suppress(ConnectionError):
            async with self._exports, background_process(write_export, *arguments, Path(scratch)) as child:
                await _stream(child, request, response)
        return response


async def _stream(child: ChildProcess, request: web.Request, response: web.StreamResponse) -> None:
    assert child.process.stdout
    while chunk := await child.process.stdout.read(EXPORT_CHUNK_BYTES):
        await response.prepare(request)
        await response.write(chunk)
    if failure := await child.failure():
        if response.prepared and request.transport:
            request.transport.abort()  # or half a file would look like a whole one
        raise Unavailable(f"The export failed: {failure}")


def _cursor(request: web.Request) -> int | None:
    match parameters_of(request).getall("after", []):
        case []:
            return None
        case [text] if text.isdecimal() and len(text) < 20:
            return int(text)
    raise BadInput(f"`after` is one number: 0, or the {CURSOR_HEADER} header of an earlier reply.")

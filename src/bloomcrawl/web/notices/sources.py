"""Where a notice came from: the page that was fetched for it, and its files in the site's `download` folder."""

import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from bloomcrawl.crawl.services.downloads import INDEX
from bloomcrawl.crawl.tasks.notice_updates import list_of
from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.notice import Notice, row_of
from bloomcrawl.sites import Scope, Site

_SAVED_PATH = re.compile(r"[0-9a-f]{2}/[0-9a-f]{64}(\.[a-z0-9]+)?")
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f"*/:<>?\\|\u202a-\u202e\u2066-\u2069]')
LONGEST_FILE_NAME = 80


class SavedFile(NamedTuple):
    path: Path
    size: int

    def name_for(self, label: str) -> str:
        """The site's name for it, but with the ending that the crawl found safe, so that it cannot be run."""
        ending = self.path.suffix or ".bin"
        name = _NOT_IN_A_NAME.sub("_", label)
        stem = name[: -len(ending)] if name.lower().endswith(ending) else name
        return (stem[:LONGEST_FILE_NAME].strip(". ") or "file") + ending


class _IndexLine(msgspec.Struct):
    site: str
    url: str
    path: str | None


def fetched_page(site: Site | None, notice: Notice) -> str | None:
    """The address that `detail` asks for, if it is not the notice's own and a browser could ask for it too."""
    if not (site and site.has_detail) or site.secrets.values or site.setup_count or site.spec.details[0].sign:
        return None
    row = row_of(notice)
    with suppress(BloomcrawlError):
        request = site.detail_request(Scope(list=list_of(site, row)), row)
        if request and request.method == "GET" and request.url != notice.url:
            return request.url
    return None


def saved_files(site: Site | None, notice: Notice) -> dict[str, SavedFile]:
    """By their URLs. Any program may have written to the folder, so no path or link may lead out of it."""
    if not (site and site.spec.download and notice.attachments):
        return {}
    folder, files = Path(site.spec.download.folder).resolve(), {}
    for line in _index_lines(folder / INDEX, {"id": notice.id} if notice.id else {"notice": notice.url}):
        if line.site == notice.site and line.path and _SAVED_PATH.fullmatch(line.path):
            path = folder / line.path
            with suppress(OSError):
                if path.is_file() and path.resolve() == path:
                    files[line.url] = SavedFile(path, path.stat().st_size)  # a later download replaces an earlier one
    return files


def _index_lines(index: Path, pair: dict[str, str | None]) -> Iterator[_IndexLine]:
    """Those with this name and value. Searching the bytes spares reading a line for each file ever downloaded."""
    wanted, end = msgspec.json.encode(pair)[1:-1], 0
    with (
        suppress(OSError, ValueError),  # there is no index, or it is empty
        index.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as lines,
    ):
        while (at := lines.find(wanted, end)) >= 0 and (end := lines.find(b"\n", at)) >= 0:
            with suppress(msgspec.DecodeError):  # cut short by a crash
                yield msgspec.json.decode(lines[lines.rfind(b"\n", 0, at) + 1 : end], type=_IndexLine)

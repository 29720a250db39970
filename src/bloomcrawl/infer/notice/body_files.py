"""The files that a notice shows or links to in place of text of its own."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from bloomcrawl.extract.appearance import EMBEDDED
from bloomcrawl.extract.bodies import read_attachments
from bloomcrawl.extract.formats import parse_fragment
from bloomcrawl.extract.source import Source
from bloomcrawl.extract.urls import host_of
from bloomcrawl.infer.dom.outline import weight
from bloomcrawl.infer.notice.attachments import embedded_elements, file_url, scripted_files
from bloomcrawl.infer.notice.frames import is_own_text
from bloomcrawl.infer.notice.titles import letters
from bloomcrawl.notice import Attachment, Row

_POINTER = 90  # the weight of a line such as "For the details, see the attachment"
_LONGEST_FACTS = 1000  # characters of a table that heads a document
_LONGEST_LINK = 150  # characters of a file's name, with its label and size
_NO_DOCUMENT = re.compile(r"\.(?:zip|rar|7z|gz|ofd|pptx?|rtf|od[ts]|csv|txt|dwg|ceb|\w{0,4}[zc]f|jpe?g|png|gif)$", re.I)
_NAMES_A_FILE = re.compile("附件|文件|下载|attach|download|document", re.I)
FRAME_LINK = '"></a>'  # which is how safe HTML shows a frame


class BodyFiles(NamedTuple):
    all: list[Attachment]  # each is an attachment, whether or not a selector finds it
    in_place_of_text: list[Attachment]  # only the reply can tell whether one that is not in `all` is a file
    stand_alone: bool = False  # the body has no other word


def body_files(source: Source, row: Row) -> BodyFiles | None:
    """`row` is what was read from the page. None for an ordinary notice."""
    body, html = row.body or "", row.body_html or ""
    may_embed = FRAME_LINK in html or len(body) < (_LONGEST_FACTS if row.attachments else _POINTER)
    if may_embed and (embedded := _embedded(source, row)):
        return BodyFiles(embedded, [] if is_own_text(body) else embedded, not _own_words(row, embedded))
    links = len(row.attachments) or html.count("<a ")
    if not links or len(body) > _POINTER + _LONGEST_LINK * links:
        return None
    files = row.attachments or linked_files(source, html)
    if not is_pointer(row, files):
        return None
    if not files:
        named = (each for each in _resolved(source, [html]) if _NAMES_A_FILE.search(each.name))
        unsure = [each for each in named if host_of(each.url) == host_of(source.url)]
        return BodyFiles([], unsure) if unsure else None
    documents = [each for each in files if not any(map(_NO_DOCUMENT.search, (each.name, urlsplit(each.url).path)))]
    return BodyFiles(documents, documents, not _own_words(row, files) and "<img " not in html) if documents else None


def is_pointer(row: Row, files: Sequence[Attachment] = ()) -> bool:
    """Whether the body says little more than "see the attachment"."""
    return weight(_own_words(row, files)) < _POINTER


def _embedded(source: Source, row: Row) -> list[Attachment]:
    """The files that the page shows within the notice."""
    html = row.body_html or ""
    if source.is_json:
        return linked_files(source, html, "a[href]:empty") if FRAME_LINK in html else []
    frames, scripted = embedded_elements(source.html, EMBEDDED), scripted_files(source.html)
    if not (shown := _resolved(source, [*filter(None, map(file_url, frames)), *scripted])):
        return []
    # A script leaves no trace in the body, so only the lack of text shows that its file belongs there.
    links = _resolved(source, [html, *(() if is_own_text(row.body or "") else scripted)])
    own = {each.url: each for each in [*links, *linked_files(source, html), *row.attachments]}
    return [own[each.url] for each in shown if each.url in own]


def linked_files(source: Source, html: str, selector: str = "a[href]") -> list[Attachment]:
    links = parse_fragment(html).select(selector)
    return _resolved(source, (Attachment(link.text, url) for link in links if (url := file_url(link))))


def _own_words(row: Row, files: Sequence[Attachment]) -> str:
    body = row.body or ""
    for name in [*(each.name for each in files), row.title or ""]:
        body = body.replace(name, "")
    return letters(body)


def _resolved(source: Source, links: Iterable[object]) -> list[Attachment]:
    return read_attachments(links, source.base_url, source.encoding)

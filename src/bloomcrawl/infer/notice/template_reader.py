"""Reads pages by a learnt template."""

from collections.abc import Collection
from copy import copy
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from turbohtml import Element, Text

from bloomcrawl.extract.appearance import with_hidden_marked
from bloomcrawl.extract.bodies import read_attachments, read_body
from bloomcrawl.extract.date_patterns import FULL_DATE
from bloomcrawl.extract.menus import MARK, require_whole
from bloomcrawl.extract.source import Source
from bloomcrawl.infer.dom.selectors import classes, path_to_root
from bloomcrawl.infer.notice.attachments import embedded_elements, file_link, scripted_files
from bloomcrawl.infer.notice.template import PageTemplate
from bloomcrawl.infer.notice.titles import first_past, resembles
from bloomcrawl.notice import Attachment, Row

_MAY_BE_FILE = "a:not([href$=htm], [href$=html], [href$='/'])"
_MAY_EMBED_FILE = "iframe, embed, object, [pdfsrc]"  # with any attribute, even one that a browser does not show
_LONGEST_BYLINE = 200
_MORE_AROUND = 60  # characters by which the text around a body may grow, besides a tenth
_MOST_KNOWN_LINKS = 2000


def date_in(element: Element, source: Source, now: datetime, timezone: ZoneInfo | None) -> str | None:
    text = " ".join((element.attr("content") or element.text).split())
    found = FULL_DATE.search(text) if len(text) < _LONGEST_BYLINE else None
    return first_past([found[0]], source, now, timezone) if found else None


class Surroundings(NamedTuple):
    """See `PageTemplate`. One more box than usual may be a line of the notice, or what follows a stray </div>."""

    around: int
    beside: int


def surroundings(body: Element, title: Element | None, without: Collection[str]) -> Surroundings:
    path, above = path_to_root(body), {title, *title.ancestors} if title else ()
    shared = next((level for level, node in enumerate(path) if node in above), 1)
    around, boxes = "", len(body.select(", ".join(without))) if without else 0
    for level, node in enumerate(path[: max(len(path) - 2, shared)]):
        is_around, is_beside = level < shared, level < len(path) - 2
        for other in node.parent or ():
            if isinstance(other, Element | Text) and other != node:
                around += other.text if is_around else ""
                boxes += is_beside and _is_box_of_text(other)
    if MARK in around:
        require_whole(path[shared])
    return Surroundings(max(len(around) - (len(title.text) if title else 0), 0), boxes)


def _is_box_of_text(node: Element | Text) -> bool:
    if isinstance(node, Text):
        return not node.data.isspace()
    return node.tag not in ("script", "style", "a") and (
        node.tag in ("p", "table") or (not node.select_one("a") and bool(node.text.strip()))
    )


class TemplateReader:
    """Reads one site's pages. It remembers which links beside the body were a notice's files, and which the site's."""

    def __init__(self) -> None:
        self._sites_files: set[str] = set()
        self._file_places: set[str] = set()

    def read(
        self, source: Source, template: PageTemplate, hint: Row, now: datetime, timezone: ZoneInfo | None, strict: bool
    ) -> Row | None:
        """None if the page has another template. With `strict`, also if it has more text than usual around the body."""
        document = source.html
        found = document.select(template.body)
        heading = document.select_one(template.title) if template.title else None
        title = " ".join(heading.text.split()) if heading else None
        if len(found) != 1 or (template.title and not (title and resembles(hint.title or title, title))):
            return None
        if strict:
            around, boxes = surroundings(found[0], heading, template.without)
            if around > template.around * 1.1 + _MORE_AROUND or boxes > template.beside:
                return None
        without = ", ".join(template.without)
        element = copy(with_hidden_marked(found[0])).remove(without) if without else found[0]
        if strict and heading and heading.closest(template.body) and element.select_one(template.title or ""):
            return None  # After a redesign, the body's old name belongs to a box around the whole article.
        body = read_body(element, source.base_url, source.encoding)
        dated = document.select_one(template.published) if template.published else None
        published = date_in(dated, source, now, timezone) if dated else None
        row = Row(title=title or hint.title, published=published, body=body.text, body_html=body.html)
        embedded = embedded_elements(document, _MAY_EMBED_FILE)
        links = found[0].select(f"a, {_MAY_EMBED_FILE}" if embedded else "a")
        beside = self._files_beside([*document.select(_MAY_BE_FILE), *embedded], set(links))
        is_whole = row.title and (published or hint.published)
        if not is_whole or any(place not in self._file_places for place, _ in beside):
            from bloomcrawl.infer.notice.analysis import Analysis

            inferred = Analysis(source, now, timezone, hint.title)
            row.title = row.title or inferred.headline.text
            row.published = published or inferred.stated or (None if hint.published else inferred.guessed)
            urls = {file.url for file in inferred.files}
            self._sites_files |= {file.url for _, file in beside if source.resolve(file.url) not in urls}
            beside = [(place, file) for place, file in beside if file.url not in self._sites_files]
            self._file_places |= {place for place, _ in beside}
        own = [*filter(None, map(file_link, links)), *(file for _, file in beside), *scripted_files(document)]
        row.attachments = read_attachments(own, source.base_url, source.encoding)
        return None if body.is_empty and not row.attachments else row

    def _files_beside(self, links: list[Element], inside: set[Element]) -> list[tuple[str, Attachment]]:
        """Each with the place of its link."""
        if len(self._sites_files) > _MOST_KNOWN_LINKS:
            self._sites_files.clear()
        return [
            (" ".join(f"{above.tag}{classes(above)}" for above in path_to_root(link)), file)
            for link in links
            if link not in inside and (file := file_link(link)) and file.url not in self._sites_files
        ]

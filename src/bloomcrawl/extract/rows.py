"""The fields of a list row or a detail page, read into a `Row`."""

from collections.abc import Mapping
from copy import copy
from datetime import datetime
from itertools import pairwise, starmap, takewhile
from typing import Any, cast
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Element

from bloomcrawl.extract.bodies import read_attachments, read_body
from bloomcrawl.extract.dates import read_date
from bloomcrawl.extract.extractor import Context, Extractor
from bloomcrawl.extract.formats import is_xml
from bloomcrawl.extract.limits import check_limit
from bloomcrawl.extract.source import Source
from bloomcrawl.extract.unfilled import is_unfilled
from bloomcrawl.extract.urls import is_anchor, resolve
from bloomcrawl.extract.values import Value, as_href, as_plain, as_text, as_title
from bloomcrawl.extract.xml_base import xml_base
from bloomcrawl.notice import Row

_LONGEST_UNREAD_DATE = 100


class Reading(Struct):
    row: Row
    unread_date: str | None  # what `published` found, if that could not be read as a date
    found: set[str]  # the fields that found something
    has_empty_body: bool = False  # `body` found an element with nothing in it


class AllValues(Extractor):
    """`{all: EXTRACTOR}`: where one value is asked for, it gives the list of all that were found."""

    def __init__(self, inner: Extractor) -> None:
        super().__init__([inner.all], inner.uses_context)

    def first(self, input: Value, context: Context) -> Value | None:
        return [plain for value in self.all(input, context) if (plain := as_plain(value)) is not None] or None


def row_values(row: Row) -> dict[str, Any]:
    """What templates see as `row`."""
    return {
        **row.fields,
        "id": row.id,
        "url": row.url,
        "title": row.title,
        "published": row.published,
        "body": row.body,
        "attachments": [{"name": attachment.name, "url": attachment.url} for attachment in row.attachments],
    }


def find_rows(extractor: Extractor, source: Source, context: Context) -> list[Value]:
    """A list page's rows. Rows whose tags are not closed lie inside each other, so each is cut off at the next."""
    rows = extractor.all(source, context)
    check_limit(len(rows), "rows")
    if source.has_template_slots:
        return [row for row in _apart(rows) if not is_unfilled(row)]
    return _apart(rows)


def _apart(rows: list[Value]) -> list[Value]:
    holds_next = [False, *starmap(_holds, pairwise(rows)), False, False]
    # One row inside another is a layout table or a wrapper. Only a chain of them shows unclosed tags.
    return [
        _part_before(row, rows[at + 1]) if holds_next[at + 1] and (holds_next[at] or holds_next[at + 2]) else row
        for at, row in enumerate(rows)
    ]


def _holds(row: Value, other: Value) -> bool:
    are_elements = isinstance(row, Element) and isinstance(other, Element)
    return are_elements and row.parent != other.parent and row.tag == other.tag and row in other.ancestors


def _part_before(row: Element, inner: Element) -> Element:
    """A copy of the row up to `inner`. Copying all of it would copy every later row."""
    node = inner
    part: list[Element] = []
    while node != row:
        parent = cast(Element, node.parent)
        before = [copy(child) for child in takewhile(node.__ne__, parent)]
        node, part = parent, [Element(parent.tag, dict(parent.attrs), children=[*before, *part])]
    return part[0]


class RowReader:
    """Reads fields in their order, each seeing the earlier ones as `row.NAME`."""

    def __init__(self, fields: Mapping[str, Extractor], timezone: ZoneInfo | None) -> None:
        self._fields = fields
        self._timezone = timezone
        self.uses_context = any(extractor.uses_context for extractor in fields.values())

    def read(self, input: Value, source: Source, context: Context, now: datetime, onto: Row | None = None) -> Reading:
        """What is found overrides a copy of `onto`; what is not found leaves it."""
        row = replace(onto, fields=dict(onto.fields)) if onto else Row()
        reading = Reading(row, None, set())
        for name, extractor in self._fields.items():
            scope = {**context, "row": row_values(row)} if extractor.uses_context else context
            if name == "attachments":
                found = _take_attachments(row, extractor.all(input, scope), input, source)
            elif name == "title":
                found = _take_title(row, extractor.all(input, scope))
            elif name == "published":
                found = self._take_date(reading, extractor.first(input, scope), source, now)
            elif name == "url":
                found = _take_url(row, extractor.first(input, scope), input, source)
            elif name == "body":
                parts = extractor.all(input, scope) if isinstance(extractor, AllValues) else None
                parts = parts or [extractor.first(input, scope)]
                found = _take_body(row, parts, input, source)
                reading.has_empty_body = not found and any(isinstance(part, Element) for part in parts)
            else:
                found = _take(row, name, extractor.first(input, scope))
            if found:
                reading.found.add(name)
        return reading

    def _take_date(self, reading: Reading, value: Value, source: Source, now: datetime) -> bool:
        text = as_text(value)
        if not text:
            return False
        if published := read_date(value, now=now, timezone=self._timezone, page=source):
            reading.row.published = published
        else:
            reading.unread_date = text[:_LONGEST_UNREAD_DATE]
        return True


def _take_attachments(row: Row, values: list[Value], input: Value, source: Source) -> bool:
    attachments = read_attachments(values, _base_of(next(iter(values), None), input, source), source.encoding)
    row.attachments = attachments or row.attachments
    return bool(attachments)


def _take_title(row: Row, values: list[Value]) -> bool:
    # A row's first link is often a picture.
    title = next(filter(None, map(as_title, values)), None)
    row.title = title or row.title
    return bool(title)


def _base_of(value: Value, input: Value, source: Source) -> str:
    """What links in the value are relative to. An attribute's text has lost its element, so the row's stands in."""
    element = value if is_xml(value) else input
    return xml_base(element, source.url) if is_xml(element) else source.base_url


def _take_url(row: Row, value: Value, input: Value, source: Source) -> bool:
    # Rows that all link to `#` would otherwise become one notice, and `{{ url }}` awaits the page's script.
    href = as_href(value)
    if not href or is_anchor(href) or ("{{" in href and "}}" in href):
        return False
    url = resolve(_base_of(value, input, source), href, "utf-8" if href.isascii() else source.encoding)
    row.url = url or row.url
    return bool(url)


def _take_body(row: Row, parts: list[Value], input: Value, source: Source) -> bool:
    read = (read_body(part, _base_of(part, input, source), source.encoding) for part in parts if part is not None)
    if not (bodies := [body for body in read if body and not body.is_empty]):
        return False
    row.body, row.body_html = bodies[0]
    if len(bodies) > 1:
        row.body = "\n".join(text for text, _ in bodies)
        row.body_html = "\n".join(html for _, html in bodies)
    return True


def _take(row: Row, name: str, value: Value) -> bool:
    if name == "id":
        if not (text := as_text(value)):
            return False
        row.id = text
    elif (plain := as_plain(value)) is None:
        row.fields.setdefault(name, None)
        return False
    else:
        row.fields[name] = plain
    return True

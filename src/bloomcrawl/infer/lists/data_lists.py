"""The rows, totals and paging of a reply in JSON or XML."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import Struct

from bloomcrawl.extract import Source
from bloomcrawl.extract.formats import parse_xml
from bloomcrawl.extract.values import has_tags
from bloomcrawl.infer.dom.data_paths import IN_STRING, DataFormat, DataPath, as_data, extractor_of, leaves_of, steps_of
from bloomcrawl.infer.lists.reader import guess_list, hanweb_records
from bloomcrawl.infer.lists.record_arrays import best_array, count_of, is_url, key_of

_XML_START = re.compile(r"\s*<\?xml")
_TOTAL_PAGES_KEY = re.compile(r"(total|ttl|all|max|last)pages?(count|num)?|page(s|count|total)")
_TOTAL_ROWS_KEY = re.compile(
    r"(total|ttl|all)(count|rows?|records?|elements|num|size|items|hits|results?|noticecount)?|(records?|rows?)(count|total)|numfound|hitcount"
)
_NEXT_KEY = re.compile(r"(iteration)?next(page)?(url|link|token|cursor)?|cursor|scrollid")
_CURSOR_KEY = re.compile(r"next|(next|end)?cursor|after")  # these may be numbers, where `nextPage` counts pages
_PRESETS = {  # by the path of the rows
    "result.records": "epoint-search",
    "custom.infodata": "epoint-webbuilder",
    "result.data.data": "zcy",
    "releases": "ocds",
}


class DataListGuess(Struct, frozen=True):
    """Extractors are plain site-file values."""

    rows: Any
    fields: dict[str, Any]
    total_rows: Any = None
    total_pages: Any = None
    next: Any = None  # finds the next page's URL
    cursor: Any = None  # finds a token to `carry` into the next request
    preset: str | None = None
    notes: list[str] = []

    @property
    def is_sure(self) -> bool:
        return "url" in self.fields or "id" in self.fields


def guess_data_list(source: Source) -> DataListGuess | None:
    """None if the reply is not JSON, JSONP or XML, or holds no rows."""
    data_format: DataFormat = "xml" if source.json is None else "json"
    leaves = dict(leaves_of(_xml_data(source) if data_format == "xml" else source.json, ()))
    extractor = partial(extractor_of, data_format=data_format)
    best = best_array(leaves, data_format)
    in_html = None if best else _html_list(leaves, source.url, data_format)
    if data_format == "xml" and not (best or in_html):
        leaves |= _xml_in_text(leaves)
        best = best_array(leaves, data_format)
    if best:
        path, size, rows, fields = best.path, best.size, extractor(best.path), best.fields
    elif in_html:
        path, rows, fields = in_html
        size = 1
    else:
        return None

    def near(name: re.Pattern[str], fits: Callable[[Any], object]) -> Any:
        """The fitting value that lies closest to the rows."""
        found = [other for other, value in leaves.items() if other and name.fullmatch(key_of(other)) and fits(value)]
        return extractor(max(found, key=lambda other: (len(set(other) & set(path)), -len(other)))) if found else None

    total_rows = near(_TOTAL_ROWS_KEY, lambda value: count_of(value) >= size)
    # A `count` that equals the rows at hand may count only them, and would end the list at page 1.
    total_rows = total_rows or near(re.compile("count"), lambda value: count_of(value) > size)
    return DataListGuess(
        rows,
        fields,
        total_rows,
        total_pages=near(_TOTAL_PAGES_KEY, lambda value: count_of(value) > 0),
        next=near(_NEXT_KEY, is_url),
        cursor=near(_NEXT_KEY, lambda value: _is_token(value) and count_of(value) < 0) or near(_CURSOR_KEY, _is_token),
        preset=_PRESETS.get(".".join(filter(None, path))),
        notes=_notes(fields),
    )


def _is_token(value: Any) -> bool:
    return type(value) in (int, str) and bool(value) and not is_url(value)


def _xml_data(source: Source) -> Any:
    """None for a page, and for a feed or Hanweb's records, which have presets."""
    is_declared = _XML_START.match(source.text) or "/xml" in source.content_type
    root = source.xml if is_declared or not source.html.select_one("a, div, li, script, tr") else None
    if root is None or root.tag in ("html", "rss", "feed", "{rdf}RDF") or hanweb_records(source):
        return None
    return as_data(root)


def _xml_in_text(leaves: dict[DataPath, Any]) -> dict[DataPath, Any]:
    """Many web services return a document as one string."""
    roots = {path: parse_xml(value) for path, value in leaves.items() if isinstance(value, str) and value[:1] == "<"}
    inner = {(*path, "text()"): as_data(root) for path, root in roots.items() if root is not None}
    return dict(leaf for path, data in inner.items() if IN_STRING not in path for leaf in leaves_of(data, path))


def _html_list(leaves: dict[DataPath, Any], url: str, data_format: DataFormat) -> tuple[DataPath, Any, Any] | None:
    """Rows sent as a string of HTML."""
    pieces = {path: value for path, value in leaves.items() if isinstance(value, str) and has_tags(value)}
    path = max(pieces, key=lambda path: len(pieces[path]), default=None)
    guess = path and guess_list(Source(pieces[path], url))
    if not path or not guess:
        return None
    # The string's own root has no <html>, <body> or <table> around it.
    outer = r"^(?:html > )?(?:body > )?(?:table > tbody > (?=tr$))?"
    rows = re.sub(outer, "", guess.rows) if isinstance(guess.rows, str) else guess.rows
    return path, [*steps_of(extractor_of(path, data_format)), *steps_of(rows)], guess.fields


def _notes(fields: dict[str, Any]) -> list[str]:
    notes = [f"No key looks like the `{name}` field." for name in ("title", "published") if name not in fields]
    if "id" not in fields and "url" not in fields:
        notes.append("No key tells one row from another. Name one as `id` or `url`, or no row will be stored.")
    return notes

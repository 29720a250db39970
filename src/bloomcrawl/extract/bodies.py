"""A notice's body as text and as safe HTML, and its attachments."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from html import escape
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from turbohtml import Document, Element, Node
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from bloomcrawl.extract.appearance import STRUCK_MARK, as_seen, mark_struck_text, with_plain_boxes
from bloomcrawl.extract.formats import parse_fragment
from bloomcrawl.extract.layout import take_text
from bloomcrawl.extract.limits import check_limit
from bloomcrawl.extract.source import Source
from bloomcrawl.extract.urls import is_anchor, resolve
from bloomcrawl.extract.values import (
    RAW_TEXT_TAGS,
    Value,
    as_href,
    as_text,
    has_tags,
    markup_of,
    parse_text,
    without_entities,
)
from bloomcrawl.notice import Attachment

_KEPT_TAGS = (
    "a b blockquote br caption code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins li ol p pre s strong sub sup"
    " table tbody td tfoot th thead tr u ul"
)
_BLOCKS_KEPT_AS_DIV = (
    "address article aside center details fieldset figcaption figure footer form header legend main nav section summary"
)
_DROPPED_TAGS = "head iframe noembed noframes noscript script select style svg template title xml"
_SANITIZER = Sanitizer(
    Policy(
        tags=frozenset(_KEPT_TAGS.split()),
        attributes={
            "a": frozenset(["href", "title"]),
            "img": frozenset(["src", "alt"]),
            "ol": frozenset(["start"]),
            "td": frozenset(["colspan", "rowspan"]),
            "th": frozenset(["colspan", "rowspan"]),
        },
        url_schemes=frozenset(["http", "https", "mailto", "tel"]),
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset(_DROPPED_TAGS.split()),
        transform_tags=dict.fromkeys(_BLOCKS_KEPT_AS_DIV.split(), "div") | {"strike": "s"},
        # Otherwise markup that would parse differently next time, such as a table in a <p>, is escaped into the text.
        # Reparsing can do no harm here, as no kept element holds raw text or foreign content.
        xml=True,
    )
)
# The sanitiser keeps only what is inside the node it is given. These mean nothing without their own tag or its parent.
_PARENTS = {"tr": "tbody", "tbody": "table", "thead": "table", "tfoot": "table"} | dict.fromkeys(
    ["table", "ul", "ol", "dl", "pre", "img", "a"], "div"
)

_LINK_ATTRIBUTES = {"a": "href", "img": "src"}
_LINKS = "a[href], iframe[src], embed[src]"
_ENDS_IN_FILE_NAME = re.compile(r"[^/=&?]+\.\w{2,5}$")
_NAME_KEY = re.compile(r"name|title", re.I)
_URL_KEY = re.compile(r"url|href|link|path", re.I)


class Body(NamedTuple):
    text: str
    html: str

    @property
    def is_empty(self) -> bool:
        """A scanned notice has no text, and is not empty."""
        return not (self.text or "<img " in self.html or "<a " in self.html)


def read_body(value: Value, base_url: str, encoding: str = "utf-8") -> Body:
    """The body in an element, in a string of HTML or in plain text. `value` is left as it is."""
    clean = _SANITIZER.sanitize_node(as_seen(_body_node(value)))
    has_struck_text = False
    for element in clean.iter_elements(("a", "img", "s", "del")):
        if not (name := _LINK_ATTRIBUTES.get(element.tag)):
            has_struck_text = True
        elif (link := element.attr(name)) is None:
            continue
        elif url := resolve(base_url, link, encoding):
            element.attrs[name] = url
        elif not link.startswith(("mailto:", "tel:")):
            del element.attrs[name]
    html = clean.inner_html.strip()
    if has_struck_text:
        mark_struck_text(clean)
        text = take_text(clean).replace(STRUCK_MARK * 2, "")
    else:
        text = take_text(clean)
    return Body(text, html) if (plain := with_plain_boxes(text)) == text else Body(plain, with_plain_boxes(html))


def _body_node(value: Value) -> Node:
    if isinstance(value, Source):
        value = value.html if has_tags(value.text) else value.text
    if isinstance(value, Document):
        value = value.select_one("body")
    if isinstance(value, Element):
        if value.tag not in RAW_TEXT_TAGS:
            return _with_parents(value)
        value = value.text
    text = markup_of(value)
    if not has_tags(text):
        text = without_entities(text)  # some APIs send their HTML escaped once more
    holder = parse_text(text) if has_tags(text) else parse_fragment(_with_line_breaks(text))
    holder.tag = "table" if holder.select_one(":scope > :is(tr, tbody, thead)") else "div"
    return _with_parents(holder)


def _with_line_breaks(text: str) -> str:
    check_limit(text.count("\n"), "lines")
    return "<br>".join(escape(text.strip()).splitlines())


def _with_parents(element: Element) -> Element:
    if element.tag in _PARENTS:
        element = copy(element)
        while element.tag in _PARENTS:
            element = Element(_PARENTS[element.tag], children=[element])
    return element


def read_attachments(values: Iterable[Value], base_url: str, encoding: str = "utf-8") -> list[Attachment]:
    """Each URL once. A value is a link, something that holds links, a URL, or a JSON record with a name and a URL."""
    names: dict[str, str | None] = {}
    for value in values:
        for href, name in _links(value):
            if href and not is_anchor(href) and (url := resolve(base_url, href, encoding)):
                names[url] = _better_name(names.get(url), name)
    return [Attachment(name or _name_in(url, encoding), url) for url, name in names.items()]


def _links(value: Value) -> Iterator[tuple[str | None, str | None]]:
    if isinstance(value, str) and has_tags(value):
        value = parse_fragment(value)
    if isinstance(value, Attachment):
        yield value.url, value.name.strip() or None
    elif isinstance(value, Node):
        for link in [value] if isinstance(value, Element) and value.matches("[href], [src]") else value.select(_LINKS):
            name, label = as_text(link), link.attr("download") or link.attr("title")
            yield as_href(link), _better_name(name, as_text(label)) if label else name
    elif isinstance(value, dict):
        yield as_href(value.get("url")) or _entry(value, _URL_KEY), _entry(value, _NAME_KEY)
    else:
        yield as_href(value), None


def _entry(record: dict[str, Value], key: re.Pattern[str]) -> str | None:
    return next((as_text(text) for name, text in record.items() if key.search(name) and isinstance(text, str)), None)


def _better_name(first: str | None, second: str | None) -> str | None:
    """A file's name beats a label such as "Download"."""
    if not first or (
        second and _ENDS_IN_FILE_NAME.search(second[-200:]) and not _ENDS_IN_FILE_NAME.search(first[-200:])
    ):
        return second
    return first


def _name_in(url: str, encoding: str) -> str:
    parts = urlsplit(url)
    in_query = (unquote(pair, f"whatwg-{encoding}")[-200:] for pair in parts.query.split("&"))
    named = next((found[0] for pair in in_query if (found := _ENDS_IN_FILE_NAME.search(pair))), None)
    return named or unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.netloc

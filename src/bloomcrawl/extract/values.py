"""What steps pass on: a reply, an HTML or XML element, text, or any JSON value."""

import re
from typing import Any, TypeAlias

import msgspec
from turbohtml import Element, Node, unescape

from bloomcrawl.extract.formats import is_xml, parse_fragment
from bloomcrawl.extract.layout import take_text, visible_text
from bloomcrawl.extract.source import Source

Value: TypeAlias = Any

# Elements that hold their content unparsed, where sites keep JSON or the notice's own HTML.
RAW_TEXT_TAGS = frozenset(["script", "style", "textarea", "xmp", "iframe", "noembed", "noframes", "plaintext", "title"])

_SPACES = re.compile(r"[\x00-\x20\xa0]{2,}|[\x00-\x1f\xa0]")
# Plain text may mention a tag, or compare values as in "a<p and c>d". So a bare start tag counts only at the start.
_MARKUP = re.compile(
    r"</(?!script)[a-z][\w:]*+>|<[bh]r\s*+/?>|<p>[^<]*+<p>|<li>[^<]*+<li>"
    r"|<(?:br|p|div|img|hr|table|tr|li|a|iframe|embed)\s++[a-z-]++\s*+=[^<>]*+>",
    re.I,
)
_STARTS_AS_MARKUP = re.compile(
    r"\s*+<(?:(?:p|div|img|table|tr|li|[uo]l|html|body|!doctype)[\s>]|script.*</script>)", re.I | re.S
)
_SWALLOWING_TAGS = ("script", "style", "textarea", "title", "iframe", "xmp", "plaintext")
_RAW_TEXT_TAG = re.compile(f"<(?=({'|'.join(_SWALLOWING_TAGS)})>)", re.I)
_ENTITY = re.compile(r"&#?\w{2,8};")


def as_text(value: Value) -> str | None:
    """The value as text, or None if it is blank. An element gives what a reader sees of it, on one line."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, Element) and value.tag not in RAW_TEXT_TAGS:
        return one_line(visible_text(value) if value.select_one("*") else value.text)
    return text_of(value).strip() or None


def as_plain(value: Value) -> Any:
    """The value as JSON can hold it."""
    return as_text(value) if isinstance(value, str | Node | Source) or is_xml(value) else value


def is_true(value: Value) -> bool:
    """Whether a condition that found this holds. Any element is true; null, false and 0 are not, even as text."""
    if isinstance(value, str):
        return value.strip().lower() not in ("", "0", "false", "null")
    return isinstance(value, Node) or is_xml(value) or bool(value)


def is_blank(value: Value) -> bool:
    """Whether the value is an element with nothing in it to read, show or follow."""
    if isinstance(value, Element):
        return not (value.text.strip() or value.matches("[href], [src]") or value.select_one("[href], [src]"))
    return is_xml(value) and not (len(value) or value.attrib or as_text(value))


def text_of(value: Value) -> str:
    """The value's text with its line breaks."""
    if isinstance(value, str):
        return value
    if isinstance(value, Element) and value.tag in RAW_TEXT_TAGS:
        return value.text
    if isinstance(value, Node):
        return visible_text(value)
    if isinstance(value, Source):
        return value.text
    if is_xml(value):
        return "".join(value.itertext())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | dict | list):
        return msgspec.json.encode(value).decode()
    return "" if value is None else str(value)


def markup_of(value: Value) -> str:
    """The HTML that a value is, or holds as its text."""
    if isinstance(value, Node):
        return value.html
    if is_xml(value) and len(value):
        from lxml import etree

        return str(etree.tostring(value, encoding="unicode", method="html", with_tail=False))
    return text_of(value)


def as_html(value: Value) -> Node | None:
    if isinstance(value, Node):
        return value
    if isinstance(value, Source):
        return None if value.is_json else value.html
    return None if isinstance(value, dict | list) else parse_fragment(markup_of(value))


def as_title(value: Value) -> str | None:
    """One line of text, without the highlighting and entities that search APIs put into theirs."""
    if isinstance(value, Node):
        return as_text(value)
    text = text_of(value)
    return one_line(take_text(parse_text(text)) if has_tags(text) else without_entities(text))


def as_href(value: Value) -> str | None:
    """A link as written. An element stands for its own address or its first link's, and otherwise for its text."""
    if isinstance(value, Element):
        link = value if value.matches("[href], [src]") else value.select_one("a[href]")
        if link:
            return (link.attr("href") or link.attr("src") or "").strip() or None
        if value.matches("a") or value.select_one("a"):
            return None
    elif is_xml(value):
        return as_text(value.get("href") or value.get("url") or value)
    return None if isinstance(value, bool | dict | list) else as_text(value)


def one_line(text: str) -> str | None:
    if "  " in text or not text.isprintable():
        text = _SPACES.sub(" ", text)
    return text.strip().strip("\u200b\ufeff") or None


def has_tags(text: str) -> bool:
    return "<" in text and bool(_STARTS_AS_MARKUP.match(text) or _MARKUP.search(text))


def parse_text(markup: str) -> Element:
    """A title or body that has tags. A <script> that is never closed is only mentioned, and would swallow the rest."""
    parsed = parse_fragment(markup)
    if not next(parsed.iter_elements(_SWALLOWING_TAGS), None):
        return parsed
    lowered = markup.lower()
    unclosed = {name for name in _SWALLOWING_TAGS if f"</{name}" not in lowered}
    escaped = _RAW_TEXT_TAG.sub(lambda tag: "&lt;" if tag[1].lower() in unclosed else "<", markup)
    return parsed if escaped == markup else parse_fragment(escaped)


def without_entities(text: str) -> str:
    # Only with their semicolon: `&copy=1` in a quoted URL is no entity.
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text

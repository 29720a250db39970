"""Text read as JSON, XML or a piece of HTML. Text of another format gives None."""

import json
import re
from functools import cache
from html import escape
from typing import Any, TypeAlias

import msgspec
import turbohtml

from bloomcrawl.extract.limits import PAGE_LIMITS, check_limit, count_elements, parse_within_limits
from bloomcrawl.extract.nesting import unnested

XmlElement: TypeAlias = Any  # lxml has no types

_JSON_START = re.compile(
    r"""[\s\ufeff]*+(?:/\*\*/\s*+)?
    (?: (?:typeof\ [\w$.]+\ ===?\ .function.\ &&\ |try\s*+\{\s*+)? [\w$.]*+\s*+\(   # callback(
      | (?:(?:var|let|const)\s++)? [\w$.]++\s*+=                                    # var rows =
    )?\s*+(?=[\[{])""",
    re.X,
)
_LENIENT_JSON = json.JSONDecoder(strict=False, parse_constant=lambda _: None)

_XML_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_XML_LEADING_SPACE = re.compile(rb"\A(?:\xef\xbb\xbf|\s)++")
_XML_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(#?\w{1,32};)?", re.S)


def parse_json(text: str) -> Any:
    """JSON, also inside a JSONP call or an assignment to a script variable."""
    if len(text) > PAGE_LIMITS["values"] and _JSON_START.match(text):
        check_limit(sum(map(text.count, ",[{")), "values")
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        start = _JSON_START.match(text)
    if not start:
        return None
    # Sites that build JSON by joining strings leave raw line breaks in it, and cut emoji in half.
    try:
        value, end = _LENIENT_JSON.raw_decode(text, start.end())
        if text[end:].strip() and not start[0].strip():
            return None
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def is_xml(value: object) -> bool:
    """Whether it is an element of lxml, which is imported only for sites that have XML."""
    return hasattr(value, "getroottree")


@cache
def _xml_parser() -> Any:
    from lxml import etree

    return etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, huge_tree=True)


def parse_xml(text: str) -> XmlElement | None:
    """The root element. A name's namespace is the prefix that the document gives it, so `entry` and `dc:date` match."""
    from lxml import etree

    # lxml's own recovery drops what follows a bare & and accepts half a document. Both would lose data silently.
    text, entities = _XML_AMPERSAND.subn(_escape_ampersand, text, count=PAGE_LIMITS["entities"] + 1)
    check_limit(entities, "entities")
    markup = text.encode(errors="replace").translate(None, _XML_CONTROLS)
    markup = markup.replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")
    check_limit(count_elements(markup), "elements")
    check_limit(markup.count(b"="), "attributes")
    try:
        root = etree.fromstring(_XML_LEADING_SPACE.sub(b"", markup), _xml_parser())
    except etree.XMLSyntaxError:
        return None
    if "xmlns" in text:
        for element in root.iter(etree.Element):
            _name_by_prefix(element)
    return root


def _escape_ampersand(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == "<" else escape(turbohtml.unescape(found[0]))


def _name_by_prefix(element: XmlElement) -> None:
    for name in element.keys():  # noqa: SIM118  # an element iterates over its children
        if name[0] == "{":
            uri, _, local = name[1:].partition("}")
            if prefix := next((prefix for prefix, known in element.nsmap.items() if prefix and known == uri), None):
                element.set(f"{{{prefix}}}{local}", element.attrib.pop(name))
    local = element.tag.rpartition("}")[2]
    element.tag = f"{{{element.prefix}}}{local}" if element.prefix else local


def parse_fragment(html: str) -> turbohtml.Element:
    """A holder of the parsed nodes. Only in a template does a bare <tr> survive."""
    markup = html.encode(errors="surrogatepass")
    return unnested(parse_within_limits(markup, _parse_in_template), markup, _parse_in_template)


def _parse_in_template(markup: bytes) -> turbohtml.Element:
    return turbohtml.parse_fragment(markup.decode(errors="surrogatepass"), "template", positions=False)

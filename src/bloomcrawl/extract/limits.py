"""How large a page may be. Memory and time follow the number of its parts more than its bytes."""

from collections.abc import Callable
from typing import TypeVar, cast

from turbohtml import Node, XPath

from bloomcrawl.extract.errors import PageTooLarge, Unit

Tree = TypeVar("Tree", bound=Node)

# A page at any of these takes a few hundred MB and a second or two.
PAGE_LIMITS: dict[Unit, int] = {
    "bytes": 32_000_000,  # of HTML or XML
    "elements": 500_000,
    "attributes": 1_000_000,
    "entities": 1_000_000,  # that XML does not define
    "values": 2_000_000,  # of JSON
    "lines": 1_000_000,  # of one element's text
    "rows": 100_000,
}
MOST_ELEMENTS_FOR_INFERENCE = 200_000  # it keeps several Python objects for each

# Counting takes time, so a page of fewer bytes than this is not counted.
_SMALL_PAGE = 100_000
_COUNT_ELEMENTS = XPath("count(descendant::*)")
_COUNT_ATTRIBUTES = XPath("count(descendant::*/@*)")


def check_limit(count: int, unit: Unit) -> None:
    if count > PAGE_LIMITS[unit]:
        raise PageTooLarge(count, PAGE_LIMITS[unit], unit)


def count_elements(markup: bytes) -> int:
    """An estimate from the tags, with no parsing. An end tag alone can make an element too, as </p> does."""
    end_tags = markup.count(b"</")
    return max(markup.count(b"<") - end_tags, end_tags)


def parse_within_limits(markup: bytes, parse: Callable[[bytes], Tree]) -> Tree:
    """Raises PageTooLarge, before parsing wherever the bytes show it."""
    if len(markup) < _SMALL_PAGE:
        return parse(markup)
    check_limit(len(markup), "bytes")
    if len(markup) > PAGE_LIMITS["elements"]:
        check_limit(count_elements(markup), "elements")
    tree = parse(markup)
    # The parser also makes elements that have no tag: it opens an unclosed <font> again in each paragraph.
    check_limit(_count(_COUNT_ELEMENTS, tree), "elements")
    check_limit(_count(_COUNT_ATTRIBUTES, tree), "attributes")
    return tree


def check_limit_for_inference(tree: Node) -> None:
    if (count := _count(_COUNT_ELEMENTS, tree)) > MOST_ELEMENTS_FOR_INFERENCE:
        raise PageTooLarge(count, MOST_ELEMENTS_FOR_INFERENCE, "elements", in_inference=True)


def _count(xpath: XPath, tree: Node) -> int:
    return int(cast(float, xpath(tree)))

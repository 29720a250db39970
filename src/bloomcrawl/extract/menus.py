"""Leaving a site's menus out of its pages. They often hold most of a page's elements, and never its notice."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Node

MARK = "\U0010fffe"  # the text of an omitted menu: a code point that Unicode keeps for a program's own use
_OMITTED = f"omitted-{os.urandom(8).hex()}"  # an attribute that no page has by itself
_STUB = f'<a href="/" {_OMITTED}>&#x10fffe;</a>'.encode()  # so that its box still holds a link
_LEAST_LINKS = 10
_BOXES = frozenset({"div", "ul", "ol", "dl", "td", "nav", "header", "footer", "aside", "section"})
_MAY_BE_READ = "base, embed, frame, iframe, meta, object, script, style, [pdfsrc]"  # wherever they are on a page
_MOST_BOXES = 200
_SOUGHT_BYTES = 48  # a search for a whole menu takes longer to prepare than to run


class NeedsWholePage(Exception):
    pass


class Menu(NamedTuple):
    markup: bytes  # from its box's start tag to before the end tag
    stub: bytes
    is_near_end: bool


def require_whole(page: Node) -> None:
    """For code whose result may depend on the menus."""
    if page.select_one(f"a[{_OMITTED}]"):
        raise NeedsWholePage


def without_menus(markup: bytes, menus: Iterable[Menu]) -> bytes:
    found = [((markup.rfind if menu.is_near_end else markup.find)(menu.markup[:_SOUGHT_BYTES]), menu) for menu in menus]
    view, parts, copied = memoryview(markup), list[bytes | memoryview](), 0
    for at, menu in sorted(found):
        if at >= copied and markup.startswith(menu.markup, at):
            parts += view[copied:at], menu.stub
            copied = at + len(menu.markup)
    return b"".join([*parts, view[copied:]]) if parts else markup


def shared_menus(markup: bytes, other: bytes) -> Iterator[Menu]:
    """The outermost boxes of links that both pages have, byte for byte."""
    # One character for each byte, and no line break that the parser would shorten, so its offsets are those of bytes.
    page = turbohtml.parse(markup.replace(b"\r", b" ").decode("latin-1"), source_locations=True)
    boxes = page.select("body")
    for box in islice(boxes, _MOST_BOXES):
        if (menu := _menu_in(box, markup)) and without_menus(other, [menu]) is not other:
            yield menu
        else:
            boxes += (each for each in box if isinstance(each, Element) and len(each.select("a")) >= _LEAST_LINKS)


def _menu_in(box: Element, markup: bytes) -> Menu | None:
    where = box.source_location
    if box.tag not in _BOXES or not (where and where.end_tag) or box.select_one(_MAY_BE_READ):
        return None
    start, inside, end = where.start_tag.start_offset, where.start_tag.end_offset, where.end_tag.start_offset
    return Menu(markup[start:end], markup[start:inside] + _STUB, start > len(markup) - end)

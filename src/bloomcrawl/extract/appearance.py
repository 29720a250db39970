"""What a reader sees, but safe HTML and plain text would lose or get wrong. It is rewritten as ordinary markup."""

import re
from copy import copy
from typing import TypeVar, cast

from turbohtml import Element, Node, Text, XPath

from bloomcrawl.extract.style_sheets import hidden_by_style_sheets

N = TypeVar("N", bound=Node)

EMBEDDED = "iframe[src], embed[src], object[data], [pdfsrc]"
TICKED, UNTICKED = "☑", "☐"
STRUCK_MARK = "~~"

_LAZY_ATTRIBUTES = (
    "data-src",
    "data-original",
    "data-lazy-src",
    "data-actualsrc",
    "data-echo",
    "data-lazy",
    "data-lazyload",
    "lazy-src",
    "lay-src",
    "_src",
)
_LAZY = f"img:is({', '.join(f'[{name}]' for name in _LAZY_ATTRIBUTES)})"
_MAYBE_HIDDEN = "[hidden], [style*=display i], [style*=visibility i]"
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.I)
_STRUCK = "[style*=line-through i]:not(table, tbody, thead, tr, ul, ol)"
_STRUCK_ROWS = "[style*=line-through i] :is(td, th, li)"
_BOXES = "input:is([type=checkbox i], [type=radio i])"
_FILLED_CELLS = "td input[value]:is([readonly], [disabled]):is([type=text i], :not([type]))"
_SYMBOL_FONTS = "[style*=wingdings i], [face*=wingdings i]"
_TAGS_TO_REWRITE = ("iframe", "embed", "object", "input", "img")
_ATTRIBUTES_TO_REWRITE = "[pdfsrc], [hidden], [face*=wingdings i]"
_STYLES = XPath("descendant::*/@style")
_STYLE_TO_REWRITE = re.compile("display|visibility|line-through|wingdings")

# Word draws its boxes as letters of the fonts Wingdings and Wingdings 2, or as those letters moved to U+F000.
_BOX_LETTERS = {"þ": TICKED, "R": TICKED, "ý": "☒", "S": "☒", "T": "☒", "¨": UNTICKED, "£": UNTICKED, "o": UNTICKED}
_PRIVATE_BOXES = {chr(0xF000 + ord(letter)): box for letter, box in _BOX_LETTERS.items()}

_LEAST_SHOWN_SHARE = 0.1
_PICTURE_LENGTH = 100  # a picture or an embedded document counts as this many characters


def as_seen(node: Node) -> Node:
    """The node itself if there is nothing to rewrite, and otherwise a copy."""
    node = with_hidden_marked(node)
    if not _needs_rewriting(node):
        return node
    node = _without_hidden(node)
    for frame in node.select(EMBEDDED):  # Safe HTML can only link to a PDF or a page in a frame.
        frame.insert_before(Element("a", {"href": frame.attr("pdfsrc") or frame.attr("src") or frame.attr("data")}))
    for picture in node.select(_LAZY):
        picture.attrs["src"] = next(filter(None, map(picture.attr, (*_LAZY_ATTRIBUTES, "src"))), "")
    for struck in node.select(f"{_STRUCK}, {_STRUCK_ROWS}"):
        struck.wrap_children(Element("s"))
    for box in node.select(_BOXES):
        box.replace_with(Text(TICKED if "checked" in box.attrs else UNTICKED))
    for field in node.select(_FILLED_CELLS):
        field.replace_with(Text(field.attr("value") or ""))
    for symbol in node.select(_SYMBOL_FONTS):
        if drawn := _BOX_LETTERS.get(symbol.text.strip()):
            symbol.text = drawn
    return node


def _needs_rewriting(node: Node) -> bool:
    styles = set(cast(list[str], _STYLES(node)))  # A word processor repeats a few styles hundreds of times.
    if _STYLE_TO_REWRITE.search(" ".join(styles).lower()) or node.select_one(_ATTRIBUTES_TO_REWRITE):
        return True
    return any(each.tag != "img" or each.matches(_LAZY) for each in node.iter_elements(_TAGS_TO_REWRITE))


def with_hidden_marked(node: N) -> N:
    """If the page's own <style> hides something in the node, a copy in which that has the attribute `hidden`.

    Call it before copying the node, since a copy has left its page.
    """
    if not (hidden := hidden_by_style_sheets(node)):
        return node
    marked = copy(node)
    for original, element in zip(node.select("*"), marked.select("*"), strict=True):
        if original in hidden:
            element.attrs["hidden"] = ""
    return marked


def with_plain_boxes(text: str) -> str:
    for private, box in _PRIVATE_BOXES.items():
        if private in text:
            text = text.replace(private, box)
    return text


def mark_struck_text(node: Node) -> None:
    """Puts marks around each run of text that is struck out, since plain text cannot show the line."""
    for text in [each for each in node.descendants if isinstance(each, Text) and each.data.strip()]:
        if isinstance(text.parent, Element) and text.parent.closest("s, del"):
            text.replace_with(Text(text.data.replace(text.data.strip(), STRUCK_MARK + text.data.strip() + STRUCK_MARK)))


def is_hidden(element: Element) -> bool:
    return "hidden" in element.attrs or bool(_HIDING_STYLE.search(element.attr("style") or ""))


def _without_hidden(node: Node) -> Node:
    """A copy. If next to nothing would be left, a script shows the hidden part once the page has loaded."""
    shown = copy(node)
    hidden = list(filter(is_hidden, shown.select(_MAYBE_HIDDEN)))
    for element in hidden:
        element.extract()
    return copy(node) if hidden and _length(shown) < _LEAST_SHOWN_SHARE * _length(node) else shown


def _length(node: Node) -> int:
    return len("".join(node.to_text().split())) + _PICTURE_LENGTH * len(node.select(f"img, {EMBEDDED}"))

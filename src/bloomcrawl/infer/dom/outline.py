"""A page as its reader sees it: lines of text, and the boxes that hold runs of them."""

import re
from collections import deque
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from turbohtml import Document, Element, Node, Text

from bloomcrawl.extract.appearance import with_hidden_marked

UNSEEN = "script, style, noscript, template, title, svg, select, textarea, button, dialog"
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = ("td", "th")
_BLOCKS = (
    "address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer form "
    "header hr li main marquee nav ol p pre section summary table tbody td tfoot th thead tr ul"
)
_BLOCK_TAGS = HEADINGS.union(_BLOCKS.split())
_EMPHASIS = {"h1": 3.0, "h2": 2.0, "h3": 1.5, "h4": 1.0, "h5": 1.0, "b": 1.0, "strong": 1.0, "center": 1.0}
_BOILERPLATE_NAME = re.compile(
    r"foot(?!note)|crumb|sidebar|share|sharing|social|related|recommend|comment|copyright|cookie|newsletter|qr_?code|banquan"
    r"|toolbar|pagination|popup|subscribe|advert|navbar|navigation|disclaim|feedback|dropdown|consent"
    r"|(?<![a-z])(?:nav|menu|ewm|weixin|login|modal|prev|next|tags|ads?|sr-only)(?![a-z])"
)
_FILES_NAME = re.compile(r"file|attach|download|fujian")
_FILLED_FIELDS = "td > input[readonly], td > textarea[readonly]"  # of a notice laid out as its own entry form
HIDDEN = '[hidden], [style*="display:none" i], [style*="display: none" i]'
_TITLE_NAME = re.compile(r"(?<!sub)(?<!sub[-_])tit(?![iuy])|headline|biaoti|(?<![a-z])bt(?![a-z])|(?<!\S)h[12](?!\S)")
_MEANINGFUL = "[style*=none i], [style*=line-through i], [style*=wingdings i], [face*=wingdings i]"
_UNPRINTED = re.compile("[\ufeff\u200b\xad]")
_FULL_STOPS = ("。", ".", "!", "?", "”", "“", "»", "«", '"', ".)")
_ICON = re.compile(r"icon|logo|banner|btn|button|loading|qr_?code|ewm|weixin|share|print|close|\.(?:gif|svg)\b", re.I)


class Box(Struct, eq=False):
    """A block element, which holds the lines from `start` up to `end`."""

    element: Element
    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    boilerplate: bool = False  # hidden, or its tag or name says menu, footer, sharing and the like

    @property
    def lines(self) -> range:
        return range(self.start, self.end)

    def up_to(self, outer: "Box | None" = None) -> Iterator["Box"]:
        """This box and those around it that are inside `outer`, or inside the page."""
        box = self
        while box is not outer and box.parent:
            yield box
            box = box.parent


class Line(Struct, eq=False):
    box: Box
    nodes: list[Node]
    emphasis: float  # how much its markup looks like a title's
    parts: list[str]
    text: str = ""  # empty for a picture or an embedded document
    linked: int = 0  # characters inside links


class Outline(NamedTuple):
    lines: list[Line]
    boxes: list[Box]  # in document order, the whole page first
    links: list[tuple[int, Element]]  # anchors and embedded documents, each with the number of its line


def outline(document: Document) -> Outline:
    """Outline a copy of the page, which the caller may cut up."""
    body = document.select_one("body")
    root = copy(with_hidden_marked(body)) if body else Element("body")
    for field in root.select(_FILLED_FIELDS):
        field.replace_with(Text(field.attr("value") or field.text))
    root.remove(f"{UNSEEN}, i:empty, span:empty")
    root.strip_tags(f":is(font, span:not([class], [id])):not({_MEANINGFUL})")  # of which Word writes many
    root.normalize()
    hidden = set(root.select(HIDDEN))
    lines, boxes, links = page = Outline([], [Box(root, "body", None, 0)], [])
    # For the content of each element: its box, whether it is in a link, and its emphasis.
    contexts: dict[Node | None, tuple[Box, bool, float]] = {root: (boxes[0], False, 0.0)}
    line: Line | None = None
    for node in (walk := root.descendants):
        box, in_link, emphasis = contexts[node.parent]
        line = line if line and line.box is box else None
        if type(node) is Element:
            boilerplate, own_emphasis = _classify_names(tag := node.tag, node.attr("class"), node.attr("id"))
            boilerplate = boilerplate or node in hidden
            if tag in _BLOCK_TAGS:
                line, emphasis = None, emphasis if box.tag in HEADINGS else 0.0
                boxes.append(box := Box(node, tag, box, len(lines), len(lines), boilerplate))
                if tag in ("ul", "nav") and _is_menu(node):  # Menus have most of a page's elements. Each is one line.
                    links += [(len(lines), link) for link in node.select("a")]
                    lines.append(Line(box, [node], 0.0, [text := node.text], linked=len(text)))
                    box.end = len(lines)
                    deque(zip(node.descendants, walk, strict=False), maxlen=0)  # moves the walk past it
                    continue
            elif tag == "br" and line:
                line.nodes.append(node)
                line = None
            in_link = in_link or (boilerplate and tag not in _BLOCK_TAGS)
            is_embedded = tag in ("iframe", "embed", "object") or (tag == "div" and "pdfsrc" in node.attrs)
            if is_embedded or tag == "a":
                links.append((len(lines) - (line is not None), node))
            contexts[node] = box, in_link or (tag == "a" and "href" in node.attrs), min(emphasis + own_emphasis, 4.0)
            if not (is_embedded or (tag == "img" and not in_link and not _ICON.search((node.attr("src") or "")[:300]))):
                continue
        elif type(node) is not Text or (line is None and node.data.isspace()):
            continue
        if line is None:
            lines.append(line := Line(box, [], emphasis, []))
            box.end = len(lines)
        line.nodes.append(node)
        if type(node) is Text:
            line.parts.append(node.data)
            line.linked += len(node.data.strip()) if in_link else 0
    for box in reversed(boxes):
        if box.parent:
            box.parent.end = max(box.parent.end, box.end)
    for line in lines:
        line.text = " ".join(_UNPRINTED.sub("", "".join(line.parts)).split())
    return page


def _is_menu(element: Element) -> bool:
    links = [] if element.matches("ul *, nav *") else element.select("a[href]")
    linked = "".join([link.text for link in links]) if len(links) > 3 else ""
    return bool(linked) and len("".join(linked.split())) >= 0.9 * len("".join(element.text.split())) > 0


@lru_cache(maxsize=4096)
def _classify_names(tag: str, classes: str | None, identifier: str | None) -> tuple[bool, float]:
    """Whether an element's tag, class or id marks it as boilerplate, and how much they mark it as a title."""
    name = f"{classes or ''} {identifier or ''}".lower()
    is_named = bool(_BOILERPLATE_NAME.search(name)) and not _FILES_NAME.search(name)
    boilerplate = is_named or tag in ("nav", "aside", "footer", "marquee")
    return boilerplate, _EMPHASIS.get(tag, 0.0) + 2 * bool(_TITLE_NAME.search(name))


def is_prose(line: Line) -> bool:
    """Whether the line is a sentence or more of running text."""
    least = 25 if line.text.endswith("。") else 70
    return len(line.text) > max(least, line.linked * 2) and line.text.endswith(_FULL_STOPS)


def are_paragraphs(one: Line, other: Line) -> bool:
    return one.box.tag == other.box.tag == "p" and one.box.parent is other.box.parent


def holder_of(lines: list[Line], run: range) -> Box:
    """The smallest box that holds these lines."""
    holder = lines[run.start].box
    while holder.parent and holder.end < run.stop:
        holder = holder.parent
    return holder


def weight(text: str) -> int:
    """The length in UTF-8, because a Chinese character (three bytes) says about as much as three letters."""
    return len(text.encode(errors="replace"))

"""Repairs a page whose rows or paragraphs each open a tag and do not close it.

Each then lies inside the one before. The parser stops nesting at 512 levels, and past that every element is empty, with
its content after it. So on such a page the repeated elements are made siblings, and it is parsed again.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from turbohtml import XPath

from bloomcrawl.extract.errors import PageTooDeep
from bloomcrawl.extract.limits import Tree

DEEPEST_NESTING = 500
_TOO_DEEP = XPath("." + "/*" * (DEEPEST_NESTING + 1))
_UNUSUALLY_DEEP = XPath("." + "/*" * 64)  # quicker, since each step of a path takes time
_LEAST_REPEATS = 20
_MARKUP_TOKEN = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)"
    rb"|<(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)[^>]*+>?",
    re.I | re.S,
)
_FIRST_CLASS = re.compile(rb"""\sclass\s*+=\s*+["']?\s*+([^\s"'>]*)""", re.I)
_ID_STEM = re.compile(rb"""\sid\s*+=\s*+["']?([^\s"'>\d]*)""", re.I)
# These have no content, or the parser closes one where the next begins.
_NEVER_NESTED = frozenset(
    b"area base br col embed hr img input link meta param source track wbr"
    b" a body dd dt head html li option p tbody td tfoot th thead tr".split()
)


@dataclass(slots=True)
class _StartTag:
    name: bytes
    label: bytes  # its first class, or else its id up to the first digit
    offset: int
    parent: "_StartTag | None"
    depth: int
    end_tag: tuple[int, int] | None = None

    @property
    def kind(self) -> tuple[bytes, bytes]:
        return self.name, self.label


def unnested(tree: Tree, markup: bytes, parse: Callable[[bytes], Tree]) -> Tree:
    """`tree` is what `parse` made of the markup. Raises PageTooDeep if it needs a repair and that does not help."""
    if len(markup) > DEEPEST_NESTING and _UNUSUALLY_DEEP(tree) and _TOO_DEEP(tree):
        tree = parse(_as_siblings(markup))
        if _TOO_DEEP(tree):
            raise PageTooDeep(DEEPEST_NESTING)
    return tree


def _as_siblings(markup: bytes) -> bytes:
    """Closes each repeated element where the next of its kind begins, and removes any later end tag of it."""
    path = _deepest_path(markup)
    repeated = {kind for kind, count in Counter(tag.kind for tag in path).items() if count >= _LEAST_REPEATS}
    runs = [list(run) for is_repeated, run in groupby(path, lambda tag: tag.kind in repeated) if is_repeated]
    if not runs:
        return markup
    first = max(runs, key=len)[0]  # a row may leave several tags open, and begins with this one
    if not first.label and any(label for _, label in repeated):
        return markup  # a bare tag may as well be the box around the rows, and a wrong guess would cut each row in two
    edits: list[tuple[int, int, bytes]] = []
    for run in runs:
        row: list[_StartTag] = []
        for tag in run:
            if tag.kind == first.kind:
                edits.append((tag.offset, tag.offset, b"".join(b"</%s>" % left.name for left in reversed(row))))
                edits += [(*left.end_tag, b"") for left in row if left.end_tag]
                row = [tag]
            elif row:
                row.append(tag)
    repaired, copied = bytearray(), 0
    for start, end, text in sorted(edits):
        repaired += markup[copied:start] + text
        copied = end
    return bytes(repaired) + markup[copied:]


def _deepest_path(markup: bytes) -> list[_StartTag]:
    """The tags that are open at the deepest point, outermost first."""
    current = deepest = _StartTag(b"", b"", 0, None, 0)
    open_names: Counter[bytes] = Counter()
    for token in _MARKUP_TOKEN.finditer(markup):
        name = (token["name"] or b"").lower()
        if not name or name in _NEVER_NESTED:
            continue
        if not token["slash"]:
            named = _FIRST_CLASS.search(token[0]) or _ID_STEM.search(token[0])
            current = _StartTag(name, named[1] if named else b"", token.start(), current, current.depth + 1)
            open_names[name] += 1
            if current.depth > deepest.depth:
                deepest = current
        elif open_names[name]:
            while current.parent:
                closed, current = current, current.parent
                open_names[closed.name] -= 1
                if closed.name == name:
                    closed.end_tag = token.span()
                    break
    path = []
    while deepest.parent:
        path.append(deepest)
        deepest = deepest.parent
    return path[::-1]

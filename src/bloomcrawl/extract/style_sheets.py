"""What a page's own <style> rules hide for good. What a script may show, such as the pane of a tab, is real text."""

import re
from functools import lru_cache

from turbohtml import Element, Node

from bloomcrawl.extract.menus import require_whole

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_BLOCK_EDGE = re.compile(r"([{}])")
_DISPLAY = re.compile(r"(?<![\w-])(?:display|visibility)\s*:\s*([\w-]+)", re.I)
_HIDING_VALUES = ("none", "hidden", "collapse")
# Tags, classes and ids, which end in a name. A pseudo-class or an attribute is a state, and may change.
_COMPOUND = r"(?:[a-zA-Z][a-zA-Z\d]*+)?(?:[.#][a-zA-Z_][\w-]*+)*+"
_PLAIN_SELECTOR = re.compile(rf"(?:{_COMPOUND}(?<=[\w-])(?: *+> *+| ++))*{_COMPOUND}(?<=[\w-])", re.A)
_LAST_NAME = re.compile(r"[.#][\w-]++$")
_NAME = re.compile(r"[.#]([\w-]+)")
# The script that shows these is often in a file of its own.
_SWITCHED_NAME = re.compile(r"(?<![a-z])tab(?!le)|tabs?(?![a-z])|pane|page|slide|step|fold|collaps|toggle|more", re.I)
_SWITCHES = "script:not([src]), [onclick], [onmouseover], a[href^='#'], [aria-controls], [data-target]"
_MOST_RULES = 100
_LONGEST_SHEETS = 200_000


def hidden_by_style_sheets(node: Node) -> set[Element]:
    """The elements inside the node."""
    page = [node, *node.ancestors][-1]
    sheets = "\n".join([sheet.text for sheet in page.select("style") if _is_for_screens(sheet)])[:_LONGEST_SHEETS]
    selector, shown = _rules(sheets)
    if not selector or not (found := node.select(selector)):
        return set()
    require_whole(page)
    switches = " ".join(each.text if each.tag == "script" else each.html for each in page.select(_SWITCHES))
    words = shown.union(re.findall(r"[\w-]+", switches))
    # If one pane is open, so may the others of its class be.
    switched = {name for element in found if _may_be_shown(element, words) for name in _names(element)}
    return {element for element in found if switched.isdisjoint(_names(element))}


def _is_for_screens(sheet: Element) -> bool:
    return (sheet.attr("media") or "all").lower() in ("all", "screen") and not sheet.closest("noscript")


def _names(element: Element) -> list[str]:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}".split()


def _may_be_shown(element: Element, words: frozenset[str]) -> bool:
    """`words` are those of the page's scripts, and the names that its rules show."""
    is_shown = any(value.lower() not in _HIDING_VALUES for value in _DISPLAY.findall(element.attr("style") or ""))
    # A script may put the name together, as in `"part" + n`.
    return is_shown or any(
        name in words or name.rstrip("0123456789") in words or _SWITCHED_NAME.search(name) for name in _names(element)
    )


@lru_cache(maxsize=64)
def _rules(sheet: str) -> tuple[str, frozenset[str]]:
    """A selector for what is hidden, and the names that are shown, as by `.part.open` or by a rule under @media."""
    hiding: list[str] = []
    shown: set[str] = set()
    blocks: list[str] = []
    parts = _BLOCK_EDGE.split(_COMMENT.sub("", sheet))
    for text, edge in zip(parts[::2], parts[1::2], strict=False):
        if edge == "{":
            blocks.append(text.rpartition(";")[2])
        elif blocks:
            selectors, values = blocks.pop(), _DISPLAY.findall(text)
            if any(value.lower() in _HIDING_VALUES for value in values):
                plain = filter(_PLAIN_SELECTOR.fullmatch, () if blocks else map(str.strip, selectors.split(",")))
                hiding += filter(_LAST_NAME.search, plain)
            elif values:
                shown.update(_NAME.findall(selectors))
    return ", ".join(hiding[:_MOST_RULES]), frozenset(shown)

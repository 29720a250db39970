"""What a page's own <style> rules hide for good. What a script may show, such as the pane of a tab, is real text."""

import re
from functools import lru_cache

from turbohtml import Element, Node

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_BLOCK_EDGE = re.compile(r"([{}])")
_DISPLAY = re.compile(r"(?<![\w-])(?:display|visibility)\s*:\s*([\w-]+)", re.I)
_HIDING_VALUES = ("none", "hidden", "collapse")
# Tags, classes and ids, which end in a name. A pseudo-class or an attribute is a state, and may change.
_COMPOUND = r"(?:[a-zA-Z][a-zA-Z\d]*+)?(?:[.#][a-zA-Z_][\w-]*+)*+"
_PLAIN_SELECTOR = re.compile(rf"(?:{_COMPOUND}(?<=[\w-])(?:\s*+>\s*+|\s++))*{_COMPOUND}(?<=[\w-])")
_LAST_NAME = re.compile(r"[.#]([\w-]++)$")
_NAME = re.compile(r"[.#]([\w-]+)")
# The script that shows these is often in a file of its own.
_SWITCHED_NAME = re.compile(r"(?<![a-z])tab(?!le)|tabs?(?![a-z])|pane|page|slide|step|fold|collaps|toggle|more", re.I)
_SWITCHES = "script:not([src]), [onclick], [onmouseover], a[href^='#'], [aria-controls], [data-target]"
_MOST_RULES = 100


def hidden_by_style_sheets(node: Node) -> set[Element]:
    """The elements inside the node."""
    page = [node, *node.ancestors][-1]
    sheets = [sheet.text for sheet in page.select("style") if _is_for_screens(sheet)]
    selector = _hiding_selector("\n".join(sheets)) if sheets else ""
    if not selector or not (found := node.select(selector)):
        return set()
    switches = " ".join(each.text if each.tag == "script" else each.html for each in page.select(_SWITCHES))
    words = set(re.findall(r"[\w-]+", switches))
    return {element for element in found if not _may_be_shown(element, words)}


def _is_for_screens(sheet: Element) -> bool:
    return (sheet.attr("media") or "all").lower() in ("all", "screen") and not sheet.closest("noscript")


def _may_be_shown(element: Element, script_words: set[str]) -> bool:
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
    # A script may put the name together, as in `"part" + n`.
    is_named = any(name in script_words or name.rstrip("0123456789") in script_words for name in names.split())
    return is_named or bool(_SWITCHED_NAME.search(names) or _DISPLAY.search(element.attr("style") or ""))


@lru_cache(maxsize=256)
def _hiding_selector(sheet: str) -> str:
    """A rule counts only if no other rule shows its name, as `.part.open` or a rule under @media may."""
    hiding: dict[str, str] = {}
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
                hiding |= {each: name[1] for each in plain if (name := _LAST_NAME.search(each))}
            elif values:
                shown.update(_NAME.findall(selectors))
    return ", ".join([selector for selector, name in hiding.items() if name not in shown][:_MOST_RULES])

"""Rows that stand above a list in a block of their own: pinned, featured or leading ones."""

import re

from turbohtml import Element

from bloomcrawl.extract import Source
from bloomcrawl.infer.dom.links import Link
from bloomcrawl.infer.dom.outline import HIDDEN
from bloomcrawl.infer.dom.selectors import path_to_root
from bloomcrawl.infer.lists.row_groups import RowGroup, links_in, title_rank
from bloomcrawl.infer.lists.row_scores import HEADINGS, is_dated, label, shape, width

# Under any other heading they are another list.
_PINNED_HEADING = re.compile(r"\W*+(?:(?:置顶|头条|pinned|sticky|featured)[\w ]{0,10})?\W*", re.I)
_MOST_PINNED = 5
_SHORTEST_PINNED_TITLE = 12  # in Latin letters


def pinned_rows(listed: RowGroup, source: Source) -> RowGroup | None:
    """The block right before the list, if it holds a few dated links to the list's kind of page and no others."""
    # A heading in between makes the two different lists, so whatever has words counts as a block.
    before = (node for step in path_to_root(listed.rows[0])[:3] for node in step.previous_siblings)
    block = next((node for node in before if isinstance(node, Element) and node.text.strip()), None)
    if not block or block.matches(f"nav, aside, marquee, {HIDDEN}") or not is_dated(listed.rows[0]):
        return None
    kinds, known = {_kind(link) for link in listed.links}, {link.target for link in listed.links}
    found: dict[str, list[Link]] = {}
    for link in links_in(block, source):
        if _kind(link) in kinds:
            found.setdefault(link.target.partition("#")[0], []).append(link)
    links = [max(same, key=title_rank) for same in found.values()]
    if not 0 < len(links) <= min(_MOST_PINNED, len(listed.rows)) or known & found.keys():
        return None
    rows = [_row(link, links, block) for link in links]
    is_titled = all(width(label(link.element)) >= _SHORTEST_PINNED_TITLE for link in links)
    heading = block.text
    for row in rows:
        heading = heading.replace(row.text, "", 1)
    is_pinned = is_titled and all(map(is_dated, rows)) and _PINNED_HEADING.fullmatch(heading)
    return RowGroup(rows, links, listed.score) if is_pinned else None


def _kind(link: Link) -> tuple[object, ...]:
    """The shape of an address, and its first folder."""
    return shape(link.target), re.sub(r"\d+", "0", "".join(link.target.partition("?")[0].split("/")[3:-1][:1]))


def _row(link: Link, links: list[Link], block: Element) -> Element:
    """The smallest element around the link that has a date, and none of the other links."""
    others = {step for other in links if other is not link for step in path_to_root(other.element)}
    line = path_to_root(link.element)
    own = [step for step in line[: line.index(block) + 1] if step not in others] or [link.element]
    return next((step for step in own[1:] if is_dated(step) and not step.matches(HEADINGS)), own[-1])

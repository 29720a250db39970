"""The main list of a page: of all its runs of similar links, the one that looks most like notices."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from math import inf
from typing import NamedTuple, TypeVar

from turbohtml import Element, Node

from bloomcrawl.extract import Source
from bloomcrawl.infer.dom.links import CLICKABLE, Link, read_link
from bloomcrawl.infer.dom.outline import HIDDEN
from bloomcrawl.infer.dom.page_parts import breadcrumb, element_with_words, page_heading
from bloomcrawl.infer.dom.selectors import classes, path_to_root
from bloomcrawl.infer.lists.row_scores import HEADINGS, ListScorer, is_dated, label, shape, steps_to_shared_block, width
from bloomcrawl.infer.pagers.words import PAGER_WORDS

_PAGER_TEXT = re.compile(PAGER_WORDS.pager_text)
_FORMATTING = frozenset(["b", "strong", "font", "em", "i", "u", "nobr"])
_MOST_LINKS_IN_A_ROW = 8
_LEAST_SCORE = 1.5
_SHORTEST_TITLE = 16  # in Latin letters

T = TypeVar("T")


class RowGroup(NamedTuple):
    rows: list[Element]
    links: list[Link]  # one for each row
    score: float


class _LinkPath(NamedTuple):
    link: Link
    path: list[Element]  # from the root down to the link


def find_groups(page: Node, source: Source, pager: Element | None) -> list[RowGroup]:
    """The likeliest list of the page, and the second likeliest."""
    link_paths = [_LinkPath(link, _path(link.element)) for link in links_in(page, source)]
    pager = pager or element_with_words(page, _PAGER_TEXT)  # a list of one page shows a pager with no links
    scorer, style = ListScorer([item.path for item in link_paths], pager, page_heading(page)), cache(_style)
    runs = {
        tuple([item.link.element for item in run]): run
        for alike in _grouped(link_paths, lambda item: tuple([step.tag for step in item.path]))
        for run in _runs(alike, 0, style)
    }
    groups = [group for run in runs.values() if (group := _group(run, scorer))]
    groups += _single_row(link_paths, pager, scorer)
    groups = sorted((group for group in groups if group.score >= _LEAST_SCORE), key=lambda group: -group.score)
    distinct: list[RowGroup] = []
    taken: set[Element] = set()
    for group in groups:
        if taken.isdisjoint(group.rows):
            distinct.append(group)
            taken.update(group.rows)
    # Among likely lists, the main one shares the smallest block with the pager, or else with the breadcrumb.
    candidates = [group for group in distinct if group.score > distinct[0].score / (3 if pager else 2)]
    if len(candidates) > 1:
        lines = [path_to_root(part) for part in (pager, breadcrumb(page)) if part]
        distinct[: len(candidates)] = sorted(
            candidates, key=lambda group: [steps_to_shared_block(line, group.rows) for line in lines]
        )
    return [_completed(group, source) for group in distinct[:2]]


def links_in(block: Node, source: Source) -> list[Link]:
    own = [block] if isinstance(block, Element) and block.matches(CLICKABLE) else []
    return [link for element in own + block.select(CLICKABLE) if (link := read_link(element, source))]


def _path(link: Element) -> list[Element]:
    return [step for step in reversed(path_to_root(link)) if step.tag not in _FORMATTING or step == link]


def _group(listed: list[_LinkPath], scorer: ListScorer) -> RowGroup | None:
    run = [same[0] for same in _grouped(listed, lambda item: item.link.target)]
    if len(run) < 2:
        return None
    links, paths = [item.link for item in run], [item.path for item in run]
    # Rows are the largest elements that hold one link each.
    depth = next(depth for depth, steps in enumerate(zip(*paths, strict=True)) if len(set(steps)) == len(run))
    repeats = (len(run) / len(listed)) ** 0.3  # as authors and categories do
    return RowGroup([path[depth] for path in paths], links, scorer.score(links, paths, depth) * repeats)


def _single_row(link_paths: Sequence[_LinkPath], pager: Element | None, scorer: ListScorer) -> Iterator[RowGroup]:
    """A list of one: the only title in the pager's block, with a date."""
    line = path_to_root(pager) if pager else []
    for block in line[1:5]:
        titles = [item for item in link_paths if block in item.path and _is_title(item.link)]
        if len({item.link.target for item in titles}) == 1:
            link, path = titles[0]
            below = [step for step in path if step not in line]
            row = next((step for step in reversed(below) if step.tag in ("li", "tr", "article")), None)
            row = row or next((step for step in reversed(below) if is_dated(step)), None)
            if row and is_dated(row):
                yield RowGroup([row], [link], scorer.score([link], [path], path.index(row)))
        if titles:
            return


def named_group(found: Iterable[object], source: Source) -> list[RowGroup]:
    """The rows that the user has named, each with its most title-like link."""
    linked = ((row, links_in(row, source)) for row in found if isinstance(row, Element))
    best = {row: max(links, key=title_rank) for row, links in linked if links}
    return [RowGroup(list(best), list(best.values()), inf)] if best else []


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _runs(alike: list[_LinkPath], depth: int, style: Callable[[Element], Hashable]) -> Iterator[list[_LinkPath]]:
    """Every way in which links with one path of tags may make a list."""
    if len(alike) < 2:
        return
    while alike[0].path[depth] == alike[-1].path[depth]:
        depth += 1
    branches = _grouped(alike, lambda item: item.path[depth])
    for branch in branches:
        yield from _runs(branch, depth, style)
    # Blocks that are styled alike: a list cut into fives, or a grid.
    for styled in _grouped(alike, lambda item: tuple(map(style, item.path[depth:]))):
        yield styled
        for level in range(depth + 1, len(styled[0].path) - 1):
            yield from _by_position(_grouped(styled, lambda item: item.path[level]))  # noqa: B023  # used at once
    # Or the branches are rows, whose own classes may vary.
    if len(alike) <= 1.5 * len(branches):
        yield alike
    if len(alike) <= 1.5 * len(branches) or len(branches) > 2:
        yield from _by_position(branches)
        by_class = _grouped(alike, lambda item: tuple(map(style, item.path[depth + 1 :][-2:])))
        yield from (run for run in by_class if len(run) <= len(branches))


def _style(element: Element) -> tuple[object, ...]:
    return element.matches(HIDDEN), *classes(element)


def _by_position(rows: list[list[_LinkPath]]) -> Iterator[list[_LinkPath]]:
    """The first link of each row, the second and so on, and the last."""
    if 1 < (most := max(map(len, rows))) <= _MOST_LINKS_IN_A_ROW:
        for position in range(most):
            yield [row[position] for row in rows if len(row) > position]
    yield [row[-1] for row in rows]


def _completed(group: RowGroup, source: Source) -> RowGroup:
    """Adds the rows' siblings that wrap their link differently, and picks each row's most title-like link."""
    known = dict(zip(group.rows, group.links, strict=True))
    kinds = set(map(_kind, group.rows))
    shapes = {shape(link.target) for link in group.links}
    targets = {link.target for link in group.links}
    rows, links = [], []
    for parent in dict.fromkeys(row.parent for row in group.rows if row.parent):
        for row in (row for row in parent.children if isinstance(row, Element) and _kind(row) in kinds):
            own = links_in(row, source)
            if row in known:
                own = [known[row], *(link for link in own if link.target == known[row].target.partition("#")[0])]
            elif len({link.target for link in own}) > 3:
                continue
            else:
                own = [link for link in own if link.target not in targets and shape(link.target) in shapes]
                own = list(filter(_is_title, own))
            if own:
                rows.append(row)
                links.append(max(own, key=title_rank))
    return RowGroup(rows, links, group.score)


def _kind(element: Element) -> tuple[str, ...]:
    return element.tag, *classes(element)


def _is_title(link: Link) -> bool:
    return width(label(link.element)) > _SHORTEST_TITLE


def title_rank(link: Link) -> tuple[bool, int]:
    is_heading = link.element.matches(f":is({HEADINGS}) a, :has({HEADINGS})")
    return is_heading and bool(link.element.text.strip()), min(width(link.element.text), 20)

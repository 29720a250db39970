"""How much a run of links looks like a list of notices."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import islice
from math import prod
from statistics import fmean

from turbohtml import Element

from bloomcrawl.extract.date_patterns import DATE_HINT, DATE_HINT_IN_TITLE
from bloomcrawl.infer.dom.links import Link
from bloomcrawl.infer.dom.outline import HIDDEN
from bloomcrawl.infer.dom.selectors import path_to_root

_WIDE = re.compile("[\u2e80-\ud7ff]")
HEADINGS = "h1, h2, h3, h4"
_SIDEBAR_NAME = re.compile(
    r"nav(?!y)|menu|(?<![a-z])side|aside|foot|(?<![a-z])(?:header|hot|top|rank|tags?|ads?)(?![a-z])|widget|recommend|related"
    r"|secondary|popular|recent|comment|friend|crumb|banner|slide|swiper|carousel|dropdown|pagin|pager|calendar",
    re.I,
)
_FULL_TITLE = 36  # in Latin letters
_MOST_SCORED_ROWS = 60  # more links than this may as well be a site map
_SIDEBAR_HEADING = re.compile(r"(?:热门|热点|推荐|相关|最新|精彩)\w{0,4}|\w{0,4}(?:排行榜?|推荐)|友情链接")
# What stands beside a row's title, and may be as long: its buyer, or its file.
_BUYER_OR_FILE = re.compile(r"(?:公司|中心|[局厅]|委员会|政府|大学|医院|\.(?:pdf|docx?|xlsx?|zip|rar))$")


class ListScorer:
    """Scores the runs of one page, given the path from the root to each of its links."""

    def __init__(self, paths: Iterable[Sequence[Element]], pager: Element | None, heading: Element | None) -> None:
        self._links_within = Counter([step for path in paths for step in path])
        self._pager_path = path_to_root(pager) if pager else []
        self._heading_path = path_to_root(heading) if heading else []
        self._content_factor, self._text, self._label = cache(_content_factor), cache(_row_text), cache(label)
        self._width, self._has_date = cache(width), cache(DATE_HINT.search)

    def score(self, links: Sequence[Link], paths: Sequence[Sequence[Element]], depth: int) -> float:
        """The rows are the elements at `depth` of the links' paths."""
        rows = [path[depth] for path in paths]
        is_heading = any(step.matches(HEADINGS) for step in paths[0][depth:]) or links[0].element.select(HEADINGS)
        holds_lists = min(len(DATE_HINT.findall(self._text(rows[0]))), len(rows[0].select("li a, tr a"))) > 3
        # Do not take the menu, the sidebar and the list for three rows.
        counts = [self._links_within[row] for row in rows]
        holds_lists = holds_lists or (len(rows) < 4 and max(counts) > 8 * min(counts))
        closeness = max(self._closeness(self._pager_path, rows, 15), self._closeness(self._heading_path, rows, 0) ** 2)
        factors = [
            min(len(rows), _MOST_SCORED_ROWS) ** 0.6,
            self._likeness_to_notices(rows, links),
            1.4 if is_heading else 1,
            0.3 if holds_lists else 1,
            1 if links[0].is_url else 0.6,
            _uniformity([shape(link.target) for link in links]),
            _uniformity([frozenset([child.tag for child in row if type(child) is Element]) for row in rows]),
            fmean([self._path_factor(path, depth) for path in paths]),
            0.5 if _has_sidebar_heading(rows[0]) else 1,
            1 + 1.5 * closeness,
        ]
        return float(prod(factors))

    def _path_factor(self, path: Sequence[Element], depth: int) -> float:
        """Within a row, "header" and "top" name parts of the row."""
        inner = min(map(self._content_factor, path[depth + 1 : -1]), default=1) if len(path) - depth > 4 else 1
        least = 0.05 if any(step.tag == "nav" for step in path) else 0.15
        return max(least, inner * prod(map(self._content_factor, path[2 : min(depth + 1, len(path) - 1)])))

    def _likeness_to_notices(self, rows: Sequence[Element], links: Sequence[Link]) -> float:
        """Long titles, dates and summaries, none of which a menu has."""
        labels = [self._label(link.element) for link in links]
        texts = [self._text(row) for row in rows]
        # A date inside the title is not the row's date, and the months of an archive are not titles.
        rests = [text.replace(title, "", 1) for text, title in zip(texts, labels, strict=True)]
        in_title = [self._width(title) > 24 and DATE_HINT_IN_TITLE.search(title) for title in labels]
        dated = fmean([bool(self._has_date(rest) or own) for rest, own in zip(rests, in_title, strict=True)])
        if len(set(labels)) <= len(labels) / 2:  # "Details", or a picture: the title is elsewhere in the row
            fullness = [min(self._width(rest) / 2 / _FULL_TITLE, 0.7) for rest in rests]
        else:
            limits = [(title, 0.6 if _BUYER_OR_FILE.search(title[-5:]) else 1) for title in labels]
            fullness = [min(self._width(title) / _FULL_TITLE, limit) for title, limit in limits]
        summarised = fmean([min(self._width(text) / 250, 1) for text in texts])
        titled = fmean([max(full, 0.4 * dated, 0.6 * summarised) ** 1.5 for full in fullness])
        return titled * (1 + 2.5 * dated) * (1 + 1.5 * summarised)

    def _closeness(self, path: Sequence[Element], rows: Sequence[Element], most_own_links: int) -> float:
        """The rows' share of the links in the smallest block that holds them and `path[0]`, the pager or heading."""
        at = steps_to_shared_block(path, rows)
        if at == len(path):
            return 0
        in_part = min(self._links_within[path[at - 1]], most_own_links) if at else 0
        own = sum(self._links_within[row] for row in rows)
        return min(1, own / max(1, self._links_within[path[at]] - in_part))


def steps_to_shared_block(path: Sequence[Element], rows: Sequence[Element]) -> int:
    """How far up a path to the root the first block is that holds the rows too."""
    above = set(path_to_root(rows[0])) & set(path_to_root(rows[-1])) if path else ()
    return next((at for at, block in enumerate(path) if block in above), len(path))


def is_dated(row: Element) -> bool:
    return bool(DATE_HINT.search(_row_text(row)))


def width(text: str) -> int:
    """The length of a text, with a Chinese character worth two letters."""
    text = " ".join(text.split())
    return len(text) + len(_WIDE.findall(text))


def continuation(row: Element) -> list[Element]:
    """The element after a row that cannot hold its own date, as a <dd> is to a <dt>."""
    after = next((node for node in row.next_siblings if isinstance(node, Element)), None)
    return [after] if after and after.tag != row.tag and row.tag in ("a", "dt", "h2", "h3", "h4") else []


def _uniformity(traits: Sequence[Hashable]) -> float:
    return 0.5 + 0.5 * Counter(traits).most_common(1)[0][1] / len(traits)


def label(link: Element) -> str:
    return " ".join(link.stripped_strings) or link.attr("title") or ""


def _row_text(row: Element) -> str:
    return " ".join(text for part in [row, *continuation(row)] for text in islice(part.stripped_strings, 200))[:2000]


def shape(url: str) -> tuple[object, ...]:
    """What the addresses of one kind of page have in common: host, depth, ending and first parameter."""
    path, _, query = url.partition("?")
    parts = path.split("/")
    return *parts[2:3], len(parts), parts[-1].partition(".")[2][-5:], "=" in query and query.partition("=")[0]


def _content_factor(element: Element) -> float:
    """Below 1 for a block whose tag or name says that it is not the page's content."""
    if element.matches(HIDDEN):
        return 0.4
    if element.tag in ("nav", "aside", "footer", "marquee"):
        return 0.3
    names = " ".join([*(element.attr("class") or "").split()[:3], element.attr("id") or ""])
    return 0.5 if _SIDEBAR_NAME.search(names) else 1.2 if element.tag == "main" else 1


def _has_sidebar_heading(row: Element) -> bool:
    """Whether the words just before the first row are "Most read" or the like."""
    for step in path_to_root(row)[:4]:
        for node in step.previous_siblings:
            if type(node) is Element and (words := next(iter(node.stripped_strings), None)):
                return bool(_SIDEBAR_HEADING.fullmatch(words)) and len(node.select("a")) < 3  # or it is the sidebar
    return False

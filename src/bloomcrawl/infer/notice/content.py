"""Finds the run of lines that is a notice's body, and cuts it out of the page."""

import re
from collections.abc import Collection
from itertools import accumulate

from msgspec import Struct
from turbohtml import Element

from bloomcrawl.extract.appearance import is_hidden
from bloomcrawl.extract.date_patterns import FULL_DATE
from bloomcrawl.infer.dom.outline import CELLS, HEADINGS, Box, Line, Outline, are_paragraphs, holder_of, weight
from bloomcrawl.infer.notice.body_edges import article_end, closes, opens
from bloomcrawl.infer.notice.line_kinds import CLAUSE, SITE_REMARK, LineKind, classify, is_statement

TEXT_PARTS = HEADINGS | {"p", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "center", "tr", "tbody", "thead"}
_PARTS = TEXT_PARTS | {"table"}
_KEPT_KINDS = (LineKind.TEXT, LineKind.FILE, LineKind.LINK, LineKind.BYLINE)
_LABEL = re.compile(r"[^：:]{0,20}[：:]")
_FACT = re.compile(r"(?!分享|来源|.{0,4}(?:编辑|次数))[\u4e00-\u9fff ]{2,12}：.")
_ABOUT_THE_SITE = re.compile("本(?:网|站|平台|文|页)|网站|[您你]|欢迎|关注|扫码|点击|浏览器|版权|转载|仅供参考|提示")


class Content(Struct):
    lines: range
    kinds: list[LineKind]  # of every line of the page

    def kept(self) -> set[int]:
        return {index for index in self.lines if self.kinds[index] in _KEPT_KINDS}


def find_content(page: Outline, start: int, file_lines: Collection[int]) -> Content:
    """Find the body among the lines from `start`, which follows the title. It is empty if there is none."""
    lines, kinds = page.lines, classify(page, start, file_lines)
    stop = article_end(lines, kinds, start)
    totals = [
        0,
        *accumulate(_line_score(line, kinds[at]) if start <= at < stop else 0 for at, line in enumerate(lines)),
    ]
    outer, core = _best_boxes(page, kinds, totals, start)
    end = min(core.end, stop)
    text = [index for index in range(max(start, outer.start), end) if kinds[index] in (LineKind.TEXT, LineKind.FILE)]
    inside = [index for index in text if index >= core.start]
    has_only_labels = all(kinds[index] is LineKind.TEXT and _LABEL.fullmatch(lines[index].text) for index in inside)
    if not inside or (has_only_labels and _paragraphs_end(lines, kinds, inside[-1] + 1) == inside[-1] + 1):
        return Content(range(start, start), kinds)
    ahead = range(start if start and core.start - start < 40 else text[0], core.start)
    first = next((index for index in ahead if opens(lines[index], kinds[index])), inside[0])
    while first > ahead.start and kinds[first - 1] is LineKind.TEXT and are_paragraphs(lines[first - 1], lines[first]):
        first -= 1
    # "Previous article" or the like ends the body, if most of the text comes before it.
    endings = (index for index in range(first, end) if kinds[index] is LineKind.ENDING)
    end = next((index for index in endings if 2 * totals[index] >= totals[first] + totals[end]), end)
    last = next((index for index in range(end - 1, first, -1) if closes(lines[index], kinds[index])), first)
    for index in range(first, core.start):
        if kinds[index] is LineKind.BYLINE and lines[index].box.tag not in ("p", *CELLS):
            kinds[index] = LineKind.CLUTTER  # between a subtitle or a lead and the text
    return Content(_whole_box(lines, kinds, range(first, last + 1), start), kinds)


def _whole_box(lines: list[Line], kinds: list[LineKind], body: range, start: int) -> range:
    """Wording only finds the text. In a box that has the text and not the title, it removes no line of the author's."""
    holder = holder_of(lines, body)
    while holder.parent and holder.parent.start >= start and (holder.tag in _PARTS or len(holder.lines) == 1):
        holder = holder.parent
    is_own = 0 < start <= holder.start
    # Where the title shares the box, the author's lines end with the text's paragraphs.
    run = holder.lines if is_own else range(body.start, _paragraphs_end(lines, kinds, body.stop))
    while run.stop > body.stop and SITE_REMARK.match(lines[run.stop - 1].text):
        run = run[:-1]
    doubtful = (index for index in run if index not in body or kinds[index] is not LineKind.TEXT)
    own = [index for index in doubtful if _is_authors(lines[index], kinds[index], holder, body, is_own)]
    for index in own:
        kinds[index] = kinds[index] if kinds[index] is LineKind.FILE else LineKind.TEXT
    return range(min([body.start, *own]), max([body.stop - 1, *own]) + 1)


def _paragraphs_end(lines: list[Line], kinds: list[LineKind], end: int) -> int:
    while end < len(lines) and kinds[end] in _KEPT_KINDS and are_paragraphs(lines[end - 1], lines[end]):
        end += 1
    return end


def _is_authors(line: Line, kind: LineKind, holder: Box, body: range, is_own: bool) -> bool:
    """Whether the line is marked up like the text, or reads like a part of it in a box that could be the site's."""
    boxes = list(line.box.up_to(holder))
    if not line.text or "©" in line.text or any(is_hidden(box.element) for box in boxes):
        return False
    styled = [box for box in boxes if box.tag not in ("p", "table", "tr", *CELLS) and box.element.attr("class")]
    if any(box.boilerplate for box in boxes):
        return is_own and not line.linked and bool(_FACT.match(line.text))
    if any(box.end <= body.start or box.start >= body.stop for box in styled):
        is_signature = kind is LineKind.TEXT and line.box.tag == "div" and boxes[-1].start >= body.stop
        return not line.linked and (is_signature or bool(FULL_DATE.fullmatch(line.text)))
    return line.box is holder or line.box.tag in ("p", *CELLS) or (is_own and line.box not in styled)


def _best_boxes(page: Outline, kinds: list[LineKind], totals: list[float], start: int) -> tuple[Box, Box]:
    """The box with the most text and the least else, and the one within it that has nearly all of that text."""
    # Text that comes after many menu lines does not belong to the title.
    clutter = [0] * start + [0, *accumulate(bool(start) and kind is not LineKind.TEXT for kind in kinds[start:])]

    def score(box: Box) -> float:
        return totals[box.end] - totals[box.start]

    boxes = [box for box in page.boxes if totals[box.end] > totals[box.start]]
    # Menus may outweigh one sentence that has no box of its own.
    boxes = boxes or [line.box for line, kind in zip(page.lines, kinds, strict=True) if kind is LineKind.TEXT][:1]
    core = outer = max(reversed(boxes or page.boxes[-1:]), key=lambda box: score(box) / (1 + clutter[box.start] / 30))
    for box in boxes:
        if box.parent is core and score(box) >= 0.7 * score(core) and box.tag not in TEXT_PARTS:
            if _continues(page.lines, kinds, box, core):
                break
            core = box
    return outer, core


def cut_out(page: Outline, content: Content) -> Element:
    """Remove all but the body from the outline's copy of the page, and return the element that holds it."""
    run, lines, kept = content.lines, page.lines, content.kept()
    counts = [0, *accumulate(index in kept for index in range(len(lines)))]
    holder = holder_of(lines, run)
    for node in [node for index in holder.lines if index not in kept for node in lines[index].nodes]:
        node.extract()
    inside = {holder}
    for box in page.boxes:
        if box.parent in inside:
            spacer = box.start == box.end and run.start < box.start < run.stop
            if counts[box.end] > counts[box.start] or spacer:
                inside.add(box)
            elif box.tag not in CELLS or not run.start <= box.start <= box.end <= run.stop:  # keep columns in line
                box.element.extract()
    return holder.element


def _line_score(line: Line, kind: LineKind) -> float:
    if kind is LineKind.TEXT:
        size = max(weight(line.text), 60 * is_statement(line)) if line.text else 20
        return size if size > 30 or line.box.tag in ("p", *CELLS) else size / 3
    if kind is LineKind.FILE:
        return 20 + weight(line.text) * is_statement(line) if line.box.tag != "li" else 5
    if kind is LineKind.LINK:
        return -2 if line.box.tag in ("p", *CELLS) else -15 - len(line.text) / 4
    return -15 if kind in (LineKind.BOILERPLATE, LineKind.ENDING) else 0


def _continues(lines: list[Line], kinds: list[LineKind], box: Box, parent: Box) -> bool:
    """Whether the notice goes on after this box: in paragraphs, a table, clauses, a sentence or more boxes like it."""
    for index in range(box.end, min(box.end + 6, parent.end)):
        if kinds[index] is LineKind.ENDING:
            break
        if kinds[index] is LineKind.TEXT and (line := lines[index]).text:
            sibling = [parent, *line.box.up_to(parent)][-1]
            is_alike = (sibling.tag, sibling.element.attr("class")) == (box.tag, box.element.attr("class"))
            is_flow = sibling is parent or sibling.tag in _PARTS or line.box.tag in CELLS
            is_sentence = index == box.end and is_statement(line) and not _ABOUT_THE_SITE.search(line.text)
            if is_alike or is_flow or is_sentence or CLAUSE.match(line.text):
                return True
    return False

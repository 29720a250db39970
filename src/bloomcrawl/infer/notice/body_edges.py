"""The first and last lines of a body."""

import re

from bloomcrawl.extract.date_patterns import FULL_DATE
from bloomcrawl.infer.dom.outline import CELLS, HEADINGS, Line, is_prose, weight
from bloomcrawl.infer.notice.line_kinds import CLAUSE, LineKind, is_statement

_GREETING = re.compile(r"(?:尊敬的|亲爱的|各).{1,30}[：:]$|Dear .{1,40},$")
_ABSTRACT = re.compile(r"\W*(?:内容)?(?:摘要|导读|导语|核心提示|概要)")
_COLUMN = re.compile(r"(?<![a-z])(?:col-(?:\w\w-)?[2-4]\b|right|side)")
_FILES_LABEL = re.compile(r"(?:相关)?附件(?:下载)?[:：]?")
_SEPARATING_KINDS = (LineKind.LINK, LineKind.BOILERPLATE, LineKind.ENDING)
_WIDE_GAP = 4  # lines of links and tools; fewer may stand between two parts of one text
_SHORT_BODY = 600  # the weight of a few sentences


def article_end(lines: list[Line], kinds: list[LineKind], start: int) -> int:
    """The first line that clearly does not belong to the text under the title. `start` is the line after the title."""
    text = [index for index in range(start, len(lines)) if kinds[index] is LineKind.TEXT and lines[index].text]
    sentences = [index for index in text if is_statement(lines[index]) or is_prose(lines[index])]
    if not (start and sentences and sentences[0] in text[:6]) or _ABSTRACT.match(lines[sentences[0]].text):
        return len(lines)
    article = next((box for box in lines[sentences[0]].box.up_to() if box.start < start), None)
    end = article.end if article else len(lines)
    within, rest = [index for index in text if index < end], [index for index in text if index >= end]
    size, more = (weight("".join([lines[index].text for index in part])) for part in (within, rest))
    neighbours = (at for at in range(sentences[0], end) if kinds[at] is LineKind.ENDING and lines[at].linked)
    if size < _SHORT_BODY and (ending := next(neighbours, None)):
        return ending  # A notice of a few words scores less than any unrelated text that follows it.
    if not (article and rest):
        return len(lines)
    gap, opening = [kind for kind in kinds[within[-1] : rest[0]] if kind in _SEPARATING_KINDS], lines[rest[0]]
    if opening.box.tag in CELLS or (CLAUSE.match(opening.text) and LineKind.ENDING not in gap):
        return len(lines)
    is_far = (len(gap) >= _WIDE_GAP or LineKind.ENDING in gap) and sum(index < end for index in sentences) > 1
    is_headed = opening.box.tag in HEADINGS and opening.box.parent is not article.parent
    is_beside = any(_COLUMN.search(box.element.attr("class") or "") for box in opening.box.up_to(article.parent))
    is_apart = (is_headed or is_beside or article.tag == "article") and more < max(size, _SHORT_BODY)
    return end if is_far or is_apart or (gap and more < size) else len(lines)


def opens(line: Line, kind: LineKind) -> bool:
    """Whether a body may begin with this line: a lead paragraph or a table of facts, and not some loose words."""
    text, tag = line.text, line.box.tag
    if kind is not LineKind.TEXT:
        return kind is LineKind.FILE and is_prose(line)
    if tag in CELLS or tag in HEADINGS or is_statement(line) or CLAUSE.match(text) or _GREETING.match(text):
        return True
    least = 40 if tag == "p" and text.endswith(".") else 60
    return weight(text) > least and not (len(text) < 100 and FULL_DATE.search(text))


def closes(line: Line, kind: LineKind) -> bool:
    """A few words in a styled box of their own are a widget; an editor writes paragraphs and plain boxes."""
    if kind is not LineKind.TEXT or _FILES_LABEL.fullmatch(line.text):
        is_signed = kind is LineKind.BYLINE and FULL_DATE.fullmatch(line.text) and line.box.tag in ("p", "div")
        return kind is LineKind.FILE or bool(is_signed and not line.box.element.attr("class"))
    box = line.box
    if box.tag in HEADINGS and box.parent and box.parent.start == box.start and box.parent.end > box.end:
        return False  # it heads links or a form
    box = box.parent if box.tag == "p" and box.parent and box.parent.tag == "li" else box
    is_styled = box.tag in ("div", "li", *HEADINGS) and len(box.lines) == 1 and box.element.attr("class")
    is_widget = is_styled and weight(line.text) < (30 if box.tag == "div" else 15)
    return not is_widget or not line.text or is_statement(line) or bool(CLAUSE.match(line.text))

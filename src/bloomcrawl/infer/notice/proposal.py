"""The template that one page proposes."""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from turbohtml import Element

from bloomcrawl.extract.appearance import is_hidden
from bloomcrawl.extract.date_patterns import FULL_DATE
from bloomcrawl.infer.dom.outline import Box, holder_of
from bloomcrawl.infer.dom.selectors import classes, unique_selector
from bloomcrawl.infer.notice.analysis import Analysis
from bloomcrawl.infer.notice.content import TEXT_PARTS
from bloomcrawl.infer.notice.template import PageTemplate
from bloomcrawl.infer.notice.template_reader import date_in, surroundings
from bloomcrawl.infer.notice.titles import letters


def propose(found: Analysis, now: datetime, timezone: ZoneInfo | None) -> PageTemplate | None:
    """None unless one element holds the body, and whatever else it holds can be named."""
    lines, headline, document = found.page.lines, found.headline, found.source.html
    if not found.content.lines:
        return None
    holder = holder_of(lines, found.content.lines)
    # The outermost, because the inner ones may be the author's.
    while holder.parent and (holder.tag in TEXT_PARTS or holder.parent.lines == holder.lines):
        holder = holder.parent
    if not holder.parent or not (body := _in_document(found, holder)):
        return None
    kept = found.content.kept()
    kept_boxes = {box for index in kept for box in lines[index].box.up_to(holder)}
    without = set()
    for index in set(holder.lines) - kept:
        apart = [box for box in lines[index].box.up_to(holder) if box not in kept_boxes]
        if any(is_hidden(box.element) for box in apart):
            continue  # No body holds it, and other boxes of its class may be shown.
        if name := next(filter(None, map(_name, reversed(apart))), None):
            without.add(name)
        elif lines[index].linked or index < headline.end:
            return None
    if any(box.element.matches(name) for name in without for box in kept_boxes):
        return None
    title = _in_document(found, lines[headline.start].box) if headline.end else None
    title = title if title and letters(title.text) == letters(headline.shown) else None
    dated = (each for each in _bylines(found) if date_in(each, found.source, now, timezone) == found.stated)
    published = next(dated, None) if found.stated else None
    return PageTemplate(
        unique_selector(document, body),
        tuple(sorted(without)),
        unique_selector(document, title) if title else None,
        unique_selector(document, published) if published else None,
        *surroundings(body, title, without),
    )


def _name(box: Box) -> str | None:
    """Paragraphs and tables are the author's, whatever their class."""
    names = classes(box.element)
    return "h1" if box.tag == "h1" else f"{box.tag}.{names[0]}" if names and box.tag not in ("p", "td", "tr") else None


def _in_document(found: Analysis, box: Box) -> Element | None:
    """The element of which the outline has a copy."""
    names = [box.element.attr(name) for name in ("class", "id")]
    copies, originals = (
        [each for each in page.select(box.tag) if [each.attr("class"), each.attr("id")] == names]
        for page in (found.page.boxes[0].element, found.source.html)
    )
    return originals[copies.index(box.element)] if copies and len(copies) == len(originals) else None


def _bylines(found: Analysis) -> Iterator[Element]:
    for line in found.page.lines[max(found.headline.start - 16, 0) : found.headline.end + 12]:
        if FULL_DATE.search(line.text) and (element := _in_document(found, line.box)):
            yield element
            yield from element.select("span, time")
    yield from found.source.html.select("meta[name][content]")

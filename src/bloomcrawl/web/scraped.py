"""Showing what sites wrote, such that it runs nothing and loads nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape, unescape
from typing import NamedTuple

from markupsafe import Markup

from bloomcrawl.extract.bodies import read_body
from bloomcrawl.extract.layout import LONGEST_DATA_CELL
from bloomcrawl.extract.urls import resolve
from bloomcrawl.notice import Notice
from bloomcrawl.search.marking import Span, word_spans

EXCERPT = 120
EXCERPT_LEAD = 24
LONGEST_SHOWN_BODY = 1_000_000  # characters of HTML; a longer one is shown as text, cut here
# The class of a cell, by the most bytes of its text. Chinese can break anywhere, so a browser would otherwise squeeze a
# column to one character rather than let its table scroll.
CELL_CLASSES = {"short": 24, "medium": 90, "long": 300}


# The sanitiser quotes every attribute, and escapes quotes in them and angle brackets in text.
_TAG_OR_TEXT = re.compile(r'<(/?\w+)((?:[^">]|"[^"]*")*+)>|([^<]+)')
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_INLINE_TAGS = frozenset(["a", "b", "code", "del", "em", "i", "img", "ins", "s", "strong", "sub", "sup", "u"])
_TABLE_TAGS = {"table": '<div class="table"><table>', "/table": "</table></div>"}
_MARKS = {"mark": "<mark>{}</mark>", "added": '<ins class="added">{}</ins>'}


class ScrapedBody(NamedTuple):
    """A body's text apart from its tags, so that words and changes are found whatever tags split them."""

    text: str  # a line for each paragraph or table row
    tags: list[tuple[int, str]]  # each with its place in the text

    @classmethod
    def of(cls, notice: Notice, picture: str = "") -> "ScrapedBody":
        """The HTML is sanitised anew, as any program may have written to the store. Pictures become links."""
        if notice.body_html and len(notice.body_html) <= LONGEST_SHOWN_BODY:
            return _split(read_body(f"<div>{notice.body_html}</div>", notice.url or "").html, picture)
        text = beginning(notice.body or "", LONGEST_SHOWN_BODY)
        return cls(text, [(0, '<div class="plain">'), (len(text), "</div>")])


def beginning(text: str, characters: int) -> str:
    return text[:characters] + "…" * (len(text) > characters)


def link_target(url: str | None) -> str | None:
    """None unless it is safe to link to."""
    if url and not url.lower().startswith(("mailto:", "tel:")):
        return resolve("", url)  # which drops a login as a browser reads it
    return url or None


def marked(text: str, words: Sequence[str]) -> Markup:
    return _joined(text, [], {"mark": word_spans(text, words)})


def excerpt(text: str, words: Sequence[str]) -> str:
    """Around the first of the words. Empty if the text has none."""
    for first, last in word_spans(text, words):
        start = max(0, first - EXCERPT_LEAD)
        end = max(start + EXCERPT, last)
        return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    return ""


def body_of(body: ScrapedBody, words: Sequence[str], added: Iterable[Span] = ()) -> Markup:
    return _joined(body.text, body.tags, {"mark": word_spans(body.text, words), "added": added})


def _split(html: str, picture: str) -> ScrapedBody:
    texts: list[str] = []
    tags: list[tuple[int, str]] = []
    cells: list[tuple[int, int, int]] = []  # where each open cell begins: in the text, among `texts`, among `tags`
    length = 0
    for tag, attributes, text in _TAG_OR_TEXT.findall(html):
        if not tag:
            text = unescape(text)
        elif tag in ("a", "img"):
            tags.append((length, _link(tag, attributes, picture)))
        else:
            if tag in ("td", "th"):
                cells.append((length, len(texts), len(tags)))
            is_in_row = cells and tag != "tr" and length - cells[-1][0] <= LONGEST_DATA_CELL
            text = "" if tag.lstrip("/") in _INLINE_TAGS else " " if is_in_row else "\n"
            tags.append((length, _TABLE_TAGS.get(tag) or f"<{tag}{attributes}>"))
            if tag in ("/td", "/th") and cells:
                start, first, opening = cells.pop()
                tags[opening] = start, _with_class(tags[opening][1], "".join(texts[first:]))
        texts.append(text)
        length += len(text)
    return ScrapedBody("".join(texts), tags)


def _with_class(cell_tag: str, text: str) -> str:
    size = len(" ".join(text.split()).encode(errors="replace"))
    name = next((name for name, most in CELL_CLASSES.items() if size <= most), "prose")
    return f'{cell_tag[:-1]} class="{name}">'


def _link(tag: str, written: str, picture: str) -> str:
    attributes = {name: unescape(value) for name, value in _ATTRIBUTE.findall(written)}
    url = link_target(attributes.get("href") or attributes.get("src"))
    opening = f'<a href="{escape(url)}" rel="noopener noreferrer nofollow">' if url else "<a>"
    if tag == "a":
        return opening
    return f'<span class="picture">{opening}{escape(attributes.get("alt") or picture)}</a></span>'


def _joined(text: str, tags: list[tuple[int, str]], marks: Mapping[str, Iterable[Span]]) -> Markup:
    """The text with its tags put back. A mark is closed before each tag, so that the two always nest."""
    events = [(at, tag, 0) for at, tag in tags]
    for name, spans in marks.items():
        events += [event for start, end in spans for event in ((start, name, 1), (end, name, -1))]
    events.sort(key=lambda event: event[0])
    parts, done, depth, active = [], 0, Counter[str](), list[str]()
    for at, value, step in [*events, (len(text), "", 0)]:
        if at > done:
            part = escape(text[done:at])
            for name in () if part.isspace() else active:
                part = _MARKS[name].format(part)
            parts.append(part)
            done = at
        if step:
            depth[value] += step
            active = [name for name in marks if depth[name]]
        else:
            parts.append(value)
    return Markup("".join(parts))

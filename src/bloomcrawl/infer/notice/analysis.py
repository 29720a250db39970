"""Where one page, judged alone, has its notice."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from turbohtml import Document, Element

from bloomcrawl.extract.bodies import read_attachments, read_body
from bloomcrawl.extract.formats import parse_fragment
from bloomcrawl.extract.limits import check_limit_for_inference
from bloomcrawl.extract.menus import require_whole
from bloomcrawl.extract.source import Source
from bloomcrawl.infer.dom.outline import Outline, outline
from bloomcrawl.infer.notice.attachments import file_link, scripted_files
from bloomcrawl.infer.notice.content import Content, cut_out, find_content
from bloomcrawl.infer.notice.headline import find_headline
from bloomcrawl.infer.notice.line_kinds import LineKind
from bloomcrawl.infer.notice.published import guessed_dates, stated_dates
from bloomcrawl.infer.notice.titles import first_past, letters
from bloomcrawl.notice import Row

_SENTENCE = re.compile(r"[。；，]|\w\w[.;](?:\s|$)")
_BLOCK_TAG = re.compile(r"</(?:p|div|table)>", re.I)
_LINES_TO_FILES = 8


class Analysis:
    def __init__(self, source: Source, now: datetime, timezone: ZoneInfo | None, title_hint: str | None) -> None:
        self.source, document = source, source.html
        require_whole(document)
        check_limit_for_inference(document)
        self.page = page = outline(document)
        meta = _meta(document)
        self.headline = headline = find_headline(page, meta, title_hint)
        files = [(at, file) for at, link in page.links if at >= headline.end and (file := file_link(link))]
        self.content = content = find_content(page, headline.end, {at for at, _ in files})
        title = range(headline.start, headline.end)
        self.stated = first_past(stated_dates(meta, page.lines, title), source, now, timezone)
        guesses = guessed_dates(document, source.url, page.lines, title, content.lines)
        self.guessed = None if self.stated else first_past(guesses, source, now, timezone)
        end = _end_of_files(content)
        near = [file for at, file in files if at < end and content.kinds[at] is not LineKind.BOILERPLATE]
        self.files = read_attachments([*near, *scripted_files(document)], source.base_url, source.encoding)
        if title_hint and not (headline.confirmed or self.stated) and _is_index(page, content, title_hint):
            content.lines, self.files = range(0), []
        elif content.lines and not (title or self.files or _stands_alone(page, content)):
            content.lines = range(0)

    def cut_out_notice(self, date_hint: str | None) -> Row:
        """This cuts up the outline."""
        source, published = self.source, self.stated or date_hint or self.guessed
        row = Row(url=source.url, title=self.headline.text, published=published, attachments=self.files)
        if self.content.lines:
            row.body, row.body_html = read_body(cut_out(self.page, self.content), source.base_url, source.encoding)
        elif self.headline.end and (in_field := _body_in_form_field(source.html)):
            row.body, row.body_html = read_body(in_field, source.base_url, source.encoding)
        elif self.files:
            row.body = row.body_html = ""
        return row


def _body_in_form_field(document: Document) -> Element | None:
    """Markup that is kept in a form's field for a script to show it."""
    values = (field.attr("value") or field.text for field in document.select("textarea, input[type=hidden]"))
    markup = max(filter(_BLOCK_TAG.search, values), key=len, default="")
    return body if markup and _SENTENCE.search((body := parse_fragment(markup)).text) else None


def _meta(document: Document) -> dict[str, str]:
    meta = {"title": title.text} if (title := document.select_one("title")) else {}
    for element in document.select("meta[content]"):
        name = element.attr("name") or element.attr("property") or element.attr("itemprop")
        if name and (content := (element.attr("content") or "").strip()):
            meta.setdefault(name.lower(), content)
    return meta


def _end_of_files(content: Content) -> int:
    """The line at which files stop being the notice's own: a list of them may follow the body."""
    spare = _LINES_TO_FILES
    for index, kind in enumerate(content.kinds[content.lines.stop :], content.lines.stop):
        spare = _LINES_TO_FILES if kind is LineKind.FILE else spare - (kind is not LineKind.BOILERPLATE)
        if not spare:
            return index
    return len(content.kinds)


def _is_index(page: Outline, content: Content, title: str) -> bool:
    """Whether this is a home page or a list, to which some sites send the reader of a withdrawn notice."""
    text = "".join(line.text for line in page.lines[content.lines.start : content.lines.stop] if not line.linked)
    links = sum(line.linked for line, kind in zip(page.lines, content.kinds, strict=True) if kind is LineKind.LINK)
    return links > 200 + 2 * len(text) and letters(title) not in letters(text)


def _stands_alone(page: Outline, content: Content) -> bool:
    """Whether text with no title over it is a notice, and not the welcome text of an empty page."""
    lines = page.lines[content.lines.start : content.lines.stop]
    is_a_scan = len(lines) == len(page.lines) and not lines[0].text
    is_text = any(_SENTENCE.search(line.text) or line.box.tag == "th" or len(line.text) > 60 for line in lines)
    return is_a_scan or is_text or sum(line.box.tag in ("td", "p") for line in lines) >= 6

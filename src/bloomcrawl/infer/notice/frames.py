"""A notice whose text stands in a frame of its page."""

import re
from copy import copy
from itertools import accumulate

from turbohtml import Element

from bloomcrawl.extract.appearance import with_hidden_marked
from bloomcrawl.extract.source import Source
from bloomcrawl.extract.urls import host_of
from bloomcrawl.infer.dom.inner_pages import inner_pages
from bloomcrawl.infer.dom.outline import HIDDEN, UNSEEN, weight
from bloomcrawl.infer.notice.attachments import file_url, scripted_files
from bloomcrawl.infer.notice.reader import is_file

# The frame of one notice has that notice's number in its address, unlike those of the site's layout.
_URL_WITH_NUMBER = re.compile(r"\w+://[^/]+/\D*\d")
_LAYOUT = re.compile(
    r"head|foot|bottom|banner|menu|login|comment|share|weather|count|visit|related"
    r"|vote|praise|feedback|survey|qrcode|dianzan|fenxiang|jiucuo|pinglun|pingjia|tongji"
    r"|(?<![a-z])(?:top|nav|left|right|side|ads?|hits?|click|stat|map|video|player)(?![a-z])",
    re.I,
)
_GUID = re.compile(r"(?<![a-z])[0-9a-f-]{16,}", re.I)  # whose digits may spell "ad"
_NARROW = re.compile(r"(?<![\w-])width *: *\d\d?(?:px)? *(?:;|$)", re.I)
_FACT = re.compile(r".*\t|[^，。]{1,15}[：:][^。]*$")  # a table of these may head the frame
_SHOWN = "iframe, img, embed, object, [pdfsrc]"
_OWN_TEXT = 600  # the weight of a few sentences; a page with more needs no frame


def own_frames(source: Source, tag: str = "iframe") -> dict[str, Element]:
    """The frames that may hold the notice, by their URL."""
    frames = [] if source.is_json else source.html.select(tag)
    return {url: frame for frame in frames if (url := _own_page(frame, source))}


def is_own_text(body: str) -> bool:
    """Whether this is a notice's text, and not the few lines that stand around a frame or announce a move."""
    sizes = accumulate(weight(line) for line in body.splitlines() if not _FACT.match(line))
    return any(size >= _OWN_TEXT for size in sizes)


def _own_page(frame: Element, source: Source) -> str | None:
    url = (source.resolve(frame.attr("src") or "") or "").partition("#")[0]
    if not url or url == source.url or host_of(url) != host_of(source.url) or not _URL_WITH_NUMBER.match(url):
        return None
    names = " ".join([url.partition("?")[0].rpartition("/")[2], *(frame.attr(name) or "" for name in ("id", "name"))])
    is_narrow = _NARROW.search(f"width:{frame.attr('width')};{frame.attr('style')}")
    is_unseen = is_narrow or frame.closest(f"{HIDDEN}, nav, aside, header, footer")
    return None if is_unseen or _LAYOUT.search(_GUID.sub(" ", names)) or file_url(frame) else url


def with_frame(outer: Source, frame: Element, inner: Source) -> Source:
    """The page as its reader sees it, with the frame's content in its place."""
    page = copy(outer.html)
    element = page.select("iframe")[outer.html.select("iframe").index(frame)]
    if is_file(inner):
        element.attrs["download"] = ""  # which makes it an attachment
    else:
        element.replace_with(_content(inner))
    return Source(page.html, outer.url, encoding=outer.encoding)


def shown_text(inner: Source) -> str:
    body = None if is_file(inner) else inner.html.select_one("body")
    return copy(body).remove(UNSEEN).text.strip() if body else ""


def awaits_script(inner: Source) -> bool:
    """Whether a frame with no text shows nothing else, and has a script that may fill it."""
    if is_file(inner) or inner.html.select_one(_SHOWN) or inner_pages(inner):
        return False
    return bool(inner.html.select_one("script")) and not scripted_files(inner.html)


def _content(inner: Source) -> Element:
    content = copy(with_hidden_marked(inner.html.select_one("body") or Element("body")))
    content.tag = "div"
    if not content.select_one(_SHOWN) and not shown_text(inner):  # a frameset or a redirect
        content.extend(Element("iframe", {"src": url}) for url in inner_pages(inner))
    for name in ("href", "src", "data", "pdfsrc"):
        for element in content.select(f"[{name}]"):
            link = element.attr(name) or ""
            element.attrs[name] = (not link.startswith("#") and inner.resolve(link)) or link
    return content

"""Tells links to files from links to pages."""

import re
from urllib.parse import unquote, urljoin

from turbohtml import Document, Element, Text

from bloomcrawl.notice import Attachment

_EXTENSION = r"\.(?:pdf|ofd|docx?|xlsx?|pptx?|wps|et|rtf|od[ts]|csv|txt|zip|rar|7z|gz|dwg|ceb|\w{0,4}(?:zf|cf))"
_FILE_URL = re.compile(rf"(?<=[^/]){_EXTENSION}(?:$|[?#&;])", re.I)
_FILE_IN_TEXT = re.compile(rf"{_EXTENSION}(?![\w./])", re.I)
_DOWNLOAD_URL = re.compile(
    r"(?:down(?:load)?|attach|fujian|getfile|file_?id)[^?]*[?=]|(?:download|attach\w*)/(?:\w+/id/)?[\w-]*\d[\w-]*$",
    re.I,
)
_IN_VIEWER = re.compile(r"viewer[\w.]{0,40}\?(?:[^#]{0,1000}&)?file=([^&#]+)", re.I)
_QUOTED_URL = re.compile(r"""["']((?:https?:|\.{0,2}/)[^"'\s<>]{4,1000})["']""")
_SHOWS_PDF = re.compile(r"""[Pp][Dd][Ff][\w.]{0,20}\(\s*["']([^"'\s<>]{1,1000}\.(?i:pdf))["']""")


def file_link(element: Element) -> Attachment | None:
    """The file that an element links to or embeds, with its URL as written."""
    if not (url := file_url(element)):
        return None
    name, title = element.text if element.tag == "a" else "", element.attr("download") or element.attr("title") or ""
    is_named = name.strip() and (_FILE_IN_TEXT.search(name) or not _FILE_IN_TEXT.search(title))
    return Attachment(name if is_named else title, url)


def embedded_elements(document: Document, kinds: str) -> list[Element]:
    return [each for kind in kinds.split(", ") for each in document.select(kind)]  # faster than one search


def scripted_files(document: Document) -> list[str]:
    """PDFs that a script hands to a viewer."""
    return [url for script in document.select("body script:not([src])") for url in _SHOWS_PDF.findall(script.text)]


def looks_like_file(url: str, name: str) -> bool:
    return file_url(Element("a", {"href": url}, children=[Text(name)])) is not None


def file_url(element: Element) -> str | None:
    url = (element.attr("href") or element.attr("pdfsrc") or element.attr("src") or element.attr("data") or "").strip()
    if url.endswith(("htm", "html", "/")) and "." not in element.text:
        return None
    if not url or url.startswith(("#", "javascript:")):
        if not (found := _QUOTED_URL.search(url + (element.attr("onclick") or ""))):
            return None
        url = found[1]
    if viewed := _IN_VIEWER.search(url):
        return urljoin(url, unquote(viewed[1])) if url.startswith(("/", "http")) else unquote(viewed[1])
    if _FILE_URL.search(url) or element.attr("type") == "application/pdf" or "download" in element.attrs:
        return url
    is_download = element.tag == "a" and (_DOWNLOAD_URL.search(url[-300:]) or _FILE_IN_TEXT.search(element.text))
    return url if is_download and not url.startswith("mailto:") else None

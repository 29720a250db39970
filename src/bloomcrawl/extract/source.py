"""A reply, read lazily and once in each format."""

import codecs
import re
from copy import copy
from functools import lru_cache
from typing import Any

import turbohtml
from propcache.api import cached_property  # functools takes a lock in Python 3.11
from turbohtml.detect import detect  # also registers the browser's decoders as the codecs whatwg-*

from bloomcrawl.extract.date_patterns import SLASHED_DATE
from bloomcrawl.extract.formats import XmlElement, parse_json, parse_xml
from bloomcrawl.extract.limits import parse_within_limits
from bloomcrawl.extract.menus import require_whole
from bloomcrawl.extract.nesting import unnested
from bloomcrawl.extract.urls import resolve
from bloomcrawl.extract.xml_base import xml_base

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_HEADER_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.I)
_XML_CHARSET = re.compile(rb"""\s*+<\?xml[^>]{0,40}?encoding\s*=\s*["'](?!utf-16)([\w:.-]+)""", re.I)
_FEW_CHARACTERS = 16
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:<!--.*?-->\s*+)*+(?=(<t(?:[rdh]|body|head)[\s>])|(.?))", re.I | re.S)


@lru_cache(maxsize=256)
def browser_encoding(label: str) -> str | None:
    """The name that browsers have for an encoding, or None if they do not know it."""
    try:
        return turbohtml.parse(b"", encoding=label).encoding
    except (LookupError, ValueError):
        try:
            python_name = codecs.lookup(label).name.removesuffix("-sig").replace("_", "-")
        except (LookupError, ValueError):
            return None
        return None if python_name == label else browser_encoding(python_name)


@lru_cache(maxsize=256)
def _header_encoding(content_type: str) -> str | None:
    found = _HEADER_CHARSET.search(content_type)
    return browser_encoding(found[1]) if found else None


def _rare_characters(text: str) -> int:
    """Counts all but ASCII and the first level of GB2312, which has punctuation and the 3,755 commonest characters."""
    return sum(not b"" < each.encode("gb2312", errors="ignore") < b"\xd8" for each in text if not each.isascii())


def _has_three_byte_character(text: str) -> bool:
    return any("\u0800" <= each <= "\ufffc" for each in text)


class Source:
    """`encoding` outranks the Content-Type header, which outranks what the page says of itself."""

    def __init__(self, body: bytes | str, url: str, content_type: str = "", encoding: str | None = None) -> None:
        self.body = body
        self.url = url
        self.content_type = content_type
        self._declared = (encoding and browser_encoding(encoding)) or _header_encoding(content_type)
        if isinstance(body, str):
            self._bytes, self._bytes_encoding = body.encode(errors="replace"), "utf-8"
        else:
            if not self._declared and (found := _XML_CHARSET.match(body)):
                self._declared = browser_encoding(found[1].decode())
            self._bytes, self._bytes_encoding = body, self._declared or ""
        self._start: re.Match[bytes] = _START.match(self._bytes)  # type: ignore[assignment]  # it matches any bytes

    def _parse(self, markup: bytes) -> turbohtml.Document:
        return turbohtml.parse(
            markup,
            encoding=self._bytes_encoding or None,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )

    @property
    def _markup(self) -> bytes:
        if self._start[1]:  # rows sent for a script to put into its table
            return self._start[0] + b"<table>" + self._bytes[self._start.end() :]
        return self._bytes

    @cached_property
    def _parsed(self) -> turbohtml.Document:
        """Enough to tell the encoding and base, also of XML, whose empty elements nest when read as HTML."""
        return parse_within_limits(self._markup, self._parse)

    @cached_property
    def html(self) -> turbohtml.Document:
        """The page as a browser builds it. Every reader shares this tree, so copy before changing it."""
        return unnested(self._parsed, self._markup, self._parse)

    @cached_property
    def is_json(self) -> bool:
        return self._start[2] in (b"{", b"[") and self.json is not None

    @cached_property
    def encoding(self) -> str:
        """What the reply is written in, and with that the queries of its links."""
        if isinstance(self.body, str):
            meta = self._parsed.select_one("meta[charset], meta[content*=charset i]")
            return self._declared or (meta and _header_encoding(meta.html)) or "UTF-8"
        if self._declared and not self.body.startswith(_BYTE_ORDER_MARKS):
            return self._declared
        if self._is_markup:
            if is_guessed := self._parsed.encoding_confidence != "certain":
                require_whole(self._parsed)
            is_undeclared = is_guessed and self.body.isascii()
            return "UTF-8" if is_undeclared else self._parsed.encoding or "UTF-8"
        if self._as_utf_8 is not None:
            return "UTF-8"
        # A <meta> inside a JSON string declares nothing.
        return browser_encoding(detect(self.body.replace(b"<", b" ")).encoding or "") or "UTF-8"

    @property
    def _is_markup(self) -> bool:
        return self._start[2] in (None, b"<")

    @cached_property
    def _as_utf_8(self) -> str | None:
        """JSON is UTF-8, whatever the site's pages are in, unless its bytes show that it is not."""
        if self._is_markup or self._bytes.startswith(_BYTE_ORDER_MARKS[1:]):
            return None
        text = self._bytes.decode(errors="replace")
        if self._declared == "UTF-8" or (not self._declared and "\ufffd" not in text):
            return text
        broken = text.count("\ufffd")
        whole = len(text) - len(text.encode("ascii", errors="ignore")) - broken
        # A few characters in GBK can be valid UTF-8 by chance, but they then read as letters of two bytes.
        is_no_chance = self._declared in (None, "windows-1252") or _has_three_byte_character(text)
        is_utf_8 = whole > 2 * broken and is_no_chance
        if 0 < whole < _FEW_CHARACTERS and self._declared in (None, "windows-1252", "GBK", "gb18030"):
            # Too few to go by their count. The right reading is the one that gives everyday Chinese.
            as_gbk = self._bytes.decode("gb18030", errors="replace")
            rare, rare_in_gbk = _rare_characters(text), _rare_characters(as_gbk)
            is_declared = self._declared in ("GBK", "gb18030") and "\ufffd" not in as_gbk
            if self._declared != "windows-1252" and rare_in_gbk <= (broken if is_declared else 0) <= rare:
                return text if is_utf_8 and not rare else None
            is_utf_8 = is_utf_8 or (rare == broken <= min(whole, rare_in_gbk) and _has_three_byte_character(text))
        return text if is_utf_8 else None

    @cached_property
    def text(self) -> str:
        text = (
            self.body if isinstance(self.body, str) else self._as_utf_8 or self.body.decode(f"whatwg-{self.encoding}")
        )
        return text.removeprefix("\ufeff")

    @property
    def has_template_slots(self) -> bool:
        return b"{{" in self._bytes

    @cached_property
    def json(self) -> Any:
        """None unless the reply is JSON or JSONP."""
        return None if self._is_markup else parse_json(self.text)

    @cached_property
    def xml(self) -> XmlElement | None:
        return parse_xml(self.text)

    @cached_property
    def base_url(self) -> str:
        if b"xml:base" in self._bytes[:2000] and self.xml is not None:
            return xml_base(self.xml, self.url)
        base = None if self.is_json else self._parsed.select_one("base[href]")
        return (base and resolve(self.url, base.attr("href") or "")) or self.url

    @cached_property
    def puts_month_first(self) -> bool:
        """As most of its dates that leave no doubt do, or else as its language does."""
        if self._is_markup:
            require_whole(self._parsed)
        # A script or a comment may carry its author's dates, so they count only if the page shows none.
        shown = " ".join(copy(self._parsed).remove("script, style").strings) if self._is_markup else ""
        dates = SLASHED_DATE.findall(shown) or SLASHED_DATE.findall(self.text.replace("\\/", "/"))
        votes = sum((int(second) > 12) - (int(first) > 12) for first, second, _ in dates)
        return votes > 0 if votes else self._is_markup and bool(self._parsed.select_one('html[lang="en-US" i]'))

    def resolve(self, href: str) -> str | None:
        """The absolute URL of a link in this reply."""
        return resolve(self.base_url, href, "utf-8" if href.isascii() else self.encoding)

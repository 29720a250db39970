"""The way back from a later page of a list to its first."""

import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Element

from bloomcrawl.extract import Source, compile_extractor
from bloomcrawl.infer.dom.links import read_link
from bloomcrawl.infer.dom.selectors import path_to_root
from bloomcrawl.infer.pagers.next_links import find_next
from bloomcrawl.infer.pagers.words import PAGER_WORDS

_FIRST_PAGE_LABEL = re.compile(rf"\W*(?:0?1|{PAGER_WORDS.first})\W*", re.I)
_LATER_INDEX = re.compile(r"(?<=/index)_\d{1,4}(?=\.\w+$)|(?<=/)page/\d{1,4}/?(?=\?|$)")


def first_pages(source: Source, rows: Any) -> Iterator[str]:
    """Addresses at which the list may begin, if this is a later page of it. `rows` is the extractor of its rows."""
    control, pager_part = find_next(source)
    folder = re.sub(r"page/\d+/?$|\d+/$|[^/]*$", "", source.url.partition("?")[0], count=1)
    for element in _pager_links(source, pager_part, rows) if pager_part else ():
        link = read_link(element, source) if _FIRST_PAGE_LABEL.fullmatch(element.text) else None
        if link and link.is_url and link.target.startswith(folder.rstrip("/")):
            yield link.target
    following = control.url if control else None
    for found in re.finditer(r"(?<![%\d])\d{1,5}(?!\d)", source.url) if following else ():
        before, after = source.url[: found.start()], source.url[found.end() :]
        onward = re.fullmatch(rf"{re.escape(before)}(\d{{1,9}}){re.escape(after)}", following or "")
        if onward and before.count("/") > 2:
            if int(onward[1]) < int(found[0]):  # Some lists count down: news.htm, news/9.htm, news/8.htm.
                yield before.rstrip("/_-") + after
            else:
                yield re.sub(r"(?:(?<=[?&])[\w.]+=|page/|[_-])$", "", before).rstrip("?&" * (not after)) + after
                yield f"{before}1{after}"
    if not following and (later := _LATER_INDEX.search(source.url)):
        yield from (_LATER_INDEX.sub(name, source.url) for name in (("", "_1") if later[0][0] == "_" else ("",)))


def _pager_links(source: Source, part: Element, rows: Any) -> list[Element]:
    """Those in or beside the largest block around the pager's part that holds no row. A menu says 首页 too."""
    row = compile_extractor(rows).first(source, {})
    around_row = path_to_root(row) if isinstance(row, Element) else path_to_root(part)[3:]
    pager = [part, *(above for above in path_to_root(part) if above not in around_row)][-1]
    return [link for link in source.html.select("a") if link.parent == pager.parent or pager in path_to_root(link)]

"""Pagers that a script draws, whose addresses can be read from its text."""

import re
from math import ceil

from bloomcrawl.extract import Source
from bloomcrawl.infer.pagers.page_addresses import page_address
from bloomcrawl.infer.pagers.paging import Paging, numbered_keys

_NUMBER = r"""\s*(?:(?:Number|parseInt)\(\s*)?['"]?(\d{1,6})['"]?\s*(?:\)(?=\s*,))?"""
_WORD = r"""\s*['"]([\w-]+)['"]\s*"""
# Scripts that write links such as NAME_1.EXT. The groups are pages, this page, NAME and EXT; then page 1's number.
_COUNTS, _FILE = f"{_NUMBER},{_NUMBER}", f"{_WORD},{_WORD}"
_CALLS = {
    rf"createPageHTML\({_COUNTS},(?:\s*\d+\s*,)?{_FILE}": 0,
    rf"createPageHTML\(\s*['\"][^'\"]+['\"]\s*,{_COUNTS},{_FILE}": 1,
    rf"Pager\(\{{\s*size:{_NUMBER},\s*current:{_NUMBER},\s*prefix:{_WORD},\s*suffix:{_WORD}": 0,
}
_COMMENT = re.compile(r"^[ \t]*//.*", re.M)
_SCRIPT_NAME = r"""["'](\w+?)(?:["']\s*\+\s*["'])?_["']\s*\+[^;\n]{1,40}?["']\.(?:["']\s*\+\s*["'])?(s?html?)"""
# The same four values, where the page holds the script's code in place of a call.
_SCRIPT_PARTS = (rf"countPage\s*={_NUMBER}", rf"currentPage\s*={_NUMBER}", _SCRIPT_NAME)
# A widget's handler, as in `location.href = "/news/" + (data.pageIndex + 1) + ".html"`.
_REDIRECT = r"""location(?:\.href\s*=|\s*=|\.replace\()\s*["'](?P<before>[^"'\s]+)["']\s*\+\s*"""
_REDIRECT_END = r"""(?:\s*\+\s*["'](?P<after>[^"'\s]*)["'])?\s*(?:[;)}\n]|$)"""
_FROM_0 = re.compile(rf"{_REDIRECT}\(\s*\w+\.pageIndex\s*\+\s*1\s*\){_REDIRECT_END}")
_FROM_1 = re.compile(rf"{_REDIRECT}\(?\w+\.(?:curr|getCurrent\(\))(?:\s*(?P<less>-)\s*1\s*\))?{_REDIRECT_END}")
# Or one that is given the page's number: `callback: function (page) { location.href = "index_" + page + ".html" }`.
_CALLBACK = re.compile(
    r"(?is)(?:callback|onpage\w{1,40}|backFn)\s*:\s*function\s*\(\s*(?:event\s*,\s*)?(?:\w{0,40}page\w{0,40}|num|p|n)\s*[,)]"
    r".{0,300}?"
    rf"{_REDIRECT}\(?[a-z_]\w*(?:\s*(?P<less>-)\s*1\s*\))?{_REDIRECT_END}"
)
_FIRST_PAGE = re.compile(
    r"""(?:pageIndex\s*===?\s*0|(?<![x ])\s*===?\s*1)\s*\)[\s{]*[\w.]+\s*=\s*["']([^"'\s]+)["']\s*[;}\n]"""
)
_WIDGET_LENGTH = 1200  # further off, `count` and `total` are another script's


def script_paging(source: Source) -> Paging | None:
    script = _COMMENT.sub("", "\n".join(element.text for element in source.html.select("script:not([src])")))
    return _numbered_files(source, script) or _widget(source, script)


def _numbered_files(source: Source, script: str) -> Paging | None:
    calls = [(call.groups(), first) for form, first in _CALLS.items() if (call := re.search(form, script))]
    parts = [value for pattern in _SCRIPT_PARTS if (part := re.search(pattern, script)) for value in part.groups()]
    if not calls and len(parts) < 4:
        return None
    (pages, current, name, ending), first = calls[0] if calls else (parts, 0)
    stem = (source.resolve("./") or "") + name
    return _paging(f"{stem}_", f".{ending}", first - 1, f"{stem}.{ending}", int(current) - first + 1, int(pages))


def _widget(source: Source, script: str) -> Paging | None:
    redirect = _FROM_0.search(script) or _FROM_1.search(script) or _CALLBACK.search(script)
    page_0 = source.resolve(redirect["before"] + "0") if redirect else None
    if not redirect or not page_0 or not page_0.endswith("0") or "#" in page_0:
        return None
    near = script[max(redirect.start() - _WIDGET_LENGTH, 0) : redirect.end() + _WIDGET_LENGTH]

    def setting(names: str) -> int | None:
        found = re.search(rf"\b(?:{names})\s*[:=](?!=){_NUMBER}", near)
        return int(found[1]) if found else None

    # A bare number in the address may be the category's, unless the file is an index.
    here = page_address(source.url)
    by_address = max(here.number, 1) if here.kind == "page" or "/index_" in source.url else 1
    current = (setting("pageIndex") or 0) + 1 if redirect.re is _FROM_0 else setting("curr|current|currentPage")
    current = current or by_address
    rows, size = setting("total|count|totalData"), setting("pageSize|limit|showData")
    pages = setting("pages|pageCount|totalPages?") or (ceil(rows / size) if rows and size else None)
    named = _FIRST_PAGE.search(near)
    first = source.resolve(named[1]) if named else source.url if current == 1 else None
    return _paging(page_0[:-1], redirect["after"] or "", -bool(redirect.groupdict().get("less")), first, current, pages)


def _paging(before: str, after: str, offset: int, first: str | None, current: int, pages: int | None) -> Paging:
    following = f"{before}{current + 1 + offset}{after}" if pages is None or current < pages else None
    return Paging("script", numbered_keys(before, after, first, offset), following, pages)

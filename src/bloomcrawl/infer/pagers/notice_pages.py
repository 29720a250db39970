"""The pager of a notice that is split into pages.

A link counts only if it is labelled as a page, and its address is the notice's own with a page number added. Neither is
enough alone: some sites label the next notice as the next page, and number their notices 7-1 and 7-2.
"""

import re
from urllib.parse import parse_qsl, urlsplit

from turbohtml import Element

from bloomcrawl.extract.formats import parse_fragment
from bloomcrawl.extract.source import Source
from bloomcrawl.infer.pagers.drop_downs import drop_downs
from bloomcrawl.infer.pagers.words import DECORATION, NEXT_WORDS, NUMBERED_PAGE, PAGER_WORDS, page_label

# The end of a file's name, which the links to its other pages repeat. A folder's links need not name it.
_FILE_NAME = re.compile(r"(?!index\.s?htm).*?(?<![\w%-])([\w-]+?)(?:[_-]1)?(?:\.[a-z]{2,5})?", re.A)
_PAGER_LABEL = re.compile(
    rf"{PAGER_WORDS.next}|{PAGER_WORDS.first}|{PAGER_WORDS.not_next}|{PAGER_WORDS.page}|{PAGER_WORDS.out_of}"
    r"|ious|当前|跳?转[到至]?|[共第次一]|[\W\d]"
)
_FIRST_PAGE_SUFFIX = re.compile(r"(?<=\d)[_-]1$")
_PATH_ENDING = re.compile(r"(?:\.[a-z]{2,5}|/index(?:\.[a-z]{2,5})?|/)$", re.I)
_PAGE_SUFFIX = re.compile(r"(?:[_/-]|/index_|[_/-]p(?:age)?[_/-]?)\d{1,3}")
_PAGE_PARAMETER = re.compile(r"p|pn|pg|cp|(?!comment).*page.*", re.I)
# The TRS system writes its pager by script, and numbers the second page 1.
_TRS_URL = re.compile(r"(.*/(t\d{8}_\d+))(\.s?html?)")
_TRS_COUNT = re.compile(r"""(?:createPageHTML\(\s*|countPage\s*=\s*)['"]?(\d{1,4})""")


def next_notice_page(first: Source, present: Source, number: int, seen: set[str]) -> str | None:
    """The URL of page `number` of the notice that begins on `first`. `present` is the page before it."""
    labelled = [(urls[number - 1], True) for urls, _ in drop_downs(present) if number <= len(urls)]
    # Nearly all notices have no such link, and a selector with no comma is answered from an index.
    name = _FILE_NAME.fullmatch(first.url.partition("?")[0].rpartition("/")[2])
    named = present.html.select(f'a[href*="{name[1]}"]' if name else "a[href]")
    for link in named + present.html.select('a[href^="?"]'):
        text = link.text.strip().lower()
        if page_label(text) == number or text in (">", "›", "»") or NEXT_WORDS.fullmatch(text.strip(DECORATION)):
            is_numbered = bool(page_label(text) or (link.parent and NUMBERED_PAGE.search(link.parent.text)))
            labelled.append(((present.resolve(link.attr("href") or "") or "").partition("#")[0], is_numbered))
    pages = (url for url, numbered in labelled if url not in seen and _adds_a_page_number(first.url, url, numbered))
    return next(pages, None) or _scripted_page(first, number)


def without_pager(body_html: str, first_url: str) -> Element | None:
    """The body of one page of a notice, less its pager. None if it holds no pager."""

    def is_own_page(link: Element) -> bool:
        url = link.attr("href") or ""
        return url == first_url or _adds_a_page_number(first_url, url, is_numbered=True)

    def is_pager(box: Element) -> bool:
        if _PAGER_LABEL.sub("", box.text.lower()) or box.select_one("img, p, div, table"):
            return False
        # A <select> is gone by now, and leaves only the count of pages. In a cell, such a count is the author's.
        is_count = box.tag == "div" and not box.closest("td") and NUMBERED_PAGE.search(box.text)
        return bool(is_count) or any(map(is_own_page, [box] if box.tag == "a" else box.select("a")))

    body = parse_fragment(body_html)
    pagers = list(filter(is_pager, body.select("div, p, ul, td, a")))
    for pager in pagers:
        pager.extract()
    return body if pagers else None


def _adds_a_page_number(first: str, other: str, is_numbered: bool) -> bool:
    """A 1 that `first` has already is a page number only beside a pager that shows numbers. It may be the notice's."""
    own, new = urlsplit(first), urlsplit(other)
    if own.netloc != new.netloc:
        return False
    if own.path == new.path:
        before, after = set(parse_qsl(own.query)), set(parse_qsl(new.query))
        return (
            bool(after - before)
            and (is_numbered or before < after)
            and all(_PAGE_PARAMETER.fullmatch(key) and value.isdigit() for key, value in before ^ after)
        )
    stem, longer = _PATH_ENDING.sub("", own.path), _PATH_ENDING.sub("", new.path)
    stem = _FIRST_PAGE_SUFFIX.sub("", stem) if is_numbered else stem
    return own.query == new.query and longer.startswith(stem) and bool(_PAGE_SUFFIX.fullmatch(longer, len(stem)))


def _scripted_page(first: Source, number: int) -> str | None:
    if url := _TRS_URL.fullmatch(first.url):
        for script in first.html.select("script:not([src])"):
            if url[2] in script.text and (count := _TRS_COUNT.search(script.text)) and number <= int(count[1]):
                return f"{url[1]}_{number - 1}{url[3]}"
    return None

"""The link to a list's next page, known by its words, its markup or its number."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

from bloomcrawl.extract import Source
from bloomcrawl.extract.limits import check_limit_for_inference
from bloomcrawl.infer.dom.links import Link, read_link
from bloomcrawl.infer.dom.selectors import path_to_root
from bloomcrawl.infer.pagers.page_addresses import PageAddress, page_address
from bloomcrawl.infer.pagers.page_numbers import (
    OTHER_WIDGET,
    PAGER_NAME,
    NumberedPager,
    first_links,
    is_within,
    leads_here,
    names_of,
    numbered_pagers,
)
from bloomcrawl.infer.pagers.words import DECORATION, NEXT_WORDS, NUMBERED_PAGE, PAGE_POSITION, PAGER_WORDS, page_label

_MORE_WORDS = re.compile(PAGER_WORDS.more)
_OTHER_WORDS = re.compile(PAGER_WORDS.not_next)
_SAYS_PAGE = re.compile(PAGER_WORDS.page)
NEXT_NAME = re.compile(r"next|older|xiayiye|(?:arrow|chevron|angle|caret)[-_]?(?:right|r\b)|forward", re.I)
_IN_LOWER_CASE = re.compile(NEXT_NAME.pattern)
_OTHER_NAME = re.compile(r"last|(?<![a-z])end|prev|first|disabled|slide|swiper|carousel|calendar", re.I)
_DISABLED = re.compile(r"disabled(?!:)|inactive|unavailable", re.I)
_ICON_WORD = re.compile(r"(?:chevron|keyboard_arrow|arrow)_right|navigate_next|arrow_forward(?:_ios)?")
_SINGLE_ARROWS, _DOUBLE_ARROWS = (">", "›", "→", "▶", "►", "＞", "❯", "〉", "->"), ("»", ">>", "››", "≫", "》")
_PAGE_IN_URL = re.compile(r"(?:pag[a-z_]{0,40}\d?[=/_-]?|[?&/]pn?[=/]?|index_|list_?)(\d{1,5})(?!\d)", re.I)
_BUTTONS = "a, link[rel~=next], button, input[onclick], input[type=submit], [onclick], span[title], [data-href]"
_MOST_WORDED = 4  # first, previous, next and last; more links than these are a menu


class NextControl(NamedTuple):
    element: Element
    link: Link | None  # None for a button whose script says nothing of where it goes
    number: int | None = None  # of the page it leads to, if that is how it was found

    @property
    def url(self) -> str | None:
        return self.link.target if self.link and self.link.is_url else None


def _labels(element: Element) -> tuple[str, ...]:
    picture, attr = element.select_one("img[alt]"), element.attr
    labels = element.text, attr("title"), attr("aria-label"), attr("value"), picture.attr("alt") if picture else None
    return tuple([label for label in labels if label and len(label) < 200])


def _words(labels: tuple[str, ...]) -> list[str]:
    return [" ".join(label.split()).lower() for label in labels if label.strip()]


def find_next(source: Source) -> tuple[NextControl | None, Element | None]:
    """What turns to the next page, and some part of the pager, which a last page has too."""
    check_limit_for_inference(source.html)
    here, pagers = page_address(source.resolve(source.url) or source.url), list(numbered_pagers(source))
    numbered = [NextControl(link, read_link(link, source), number) for _, _, link, number in pagers if link]
    scored = [(2.0 + is_within(control.element, PAGER_NAME), control) for control in numbered]
    by_number = {control.link.target for control in numbered if control.link}
    scored += [(_in_context(score, each, here, pagers, by_number), each) for score, each in _labelled_next(source)]
    scored = [(score, control) for score, control in scored if score >= (2 if control.number else 3)]
    scored += [(1, control) for control in _by_address(source, here)]
    controls = [control for _, control in sorted(scored, key=lambda entry: -entry[0])]
    # A wordless button that leads nowhere is as likely a slide show's.
    shown = (control.element for control in controls if control.link or control.element.text.strip())
    pager_part = next((element for element in shown if element.tag != "link"), None)
    own = {link.target for pager in pagers if pager.current and (link := read_link(pager.current, source))}
    live = [control for control in controls if not _is_inactive(control, source, own)]
    best = next((control for control in live if control.url), next(iter(live), None))
    return best, pager_part or (pagers[0].block if pagers else None)


def _labelled_next(source: Source) -> Iterator[tuple[float, NextControl]]:
    """What says "next" by its words or markup, other than the "weiter" or the arrow that every row has."""
    alike: dict[tuple[str | None, ...], list[tuple[float, NextControl]]] = {}
    for element in source.html.select(_BUTTONS):
        if score := _says_next(element):
            look = element.text.strip(), element.attr("class")
            alike.setdefault(look, []).append((score, NextControl(element, read_link(element, source))))
    for same in alike.values():
        is_in_rows = len({control.link.target for _, control in same if control.link}) > 2
        yield from (entry for entry in same if not is_in_rows or is_within(entry[1].element, PAGER_NAME, 2))


def _in_context(
    score: float, control: NextControl, here: PageAddress, pagers: list[NumberedPager], by_number: set[str]
) -> float:
    """The score of a control's own words and markup, changed by where it stands and where it leads."""
    element, link = control.element, control.link
    beside_numbers = any(pager.block in path_to_root(element)[:5] for pager in pagers)
    in_pager = beside_numbers or is_within(element, PAGER_NAME)
    is_agreed = bool(link and link.target in by_number)
    is_doubtful = score < 3.5 and beside_numbers and link is not None
    in_widget = not beside_numbers and is_within(element, OTHER_WIDGET, 2)
    score += in_pager + (2 if is_agreed else -is_doubtful) - 3 * in_widget
    if not link or not link.is_url:
        return score
    there, is_numbered = page_address(link.target), bool(_PAGE_IN_URL.search(link.target))
    steps = there.steps_from(here)
    is_under = there.is_in(here) and (there.kind is not None or there.query > here.query)
    score += 2 if steps == 1 else is_numbered or is_under
    if is_agreed:
        return score
    leads_back = there.kind != "bare" and here.kind != "bare" and (steps or 0) < 0
    skips_pages = any((there.steps_from(page_address(url)) or 0) > 0 for url in by_number)
    # "Weiter" also ends a teaser, and "Next" turns a calendar.
    says_page = _SAYS_PAGE.search(" ".join(_words(_labels(element))))
    leaves_list = not (in_pager or is_numbered or there.is_in(here) or says_page)
    return score - 5 * (leads_back or skips_pages) - 2 * (leaves_list and not NEXT_NAME.search(names_of(element)))


def _by_address(source: Source, here: PageAddress) -> Iterator[NextControl]:
    """Links to this address with the next page number, whatever their words."""
    # Menus are passed over quickly: a link that spells out its path must have the words of this one.
    word = max(re.findall("[a-zA-Z]+", here.path.partition("/")[2]), key=len, default="/")
    elements = source.html.select(f'a[href]:is([href*="{word}"], :not([href^="/"], [href^="http"]))')
    links = (read_link(element, source) for element in elements if len(element.text.strip()) < 40)
    addresses = ((page_address(link.target), link) for link in links if link)
    pages = [(there, link) for there, link in addresses if there.kind and there.steps_from(here) is not None]
    worded = {there.number for there, link in pages if re.search(r"[^\W\d]{2}", link.element.text)}
    # index_1.html may be this page or the next.
    if len(worded) > _MOST_WORDED or (not here.kind and any(there[2:] == ("bare", 1) for there, _ in pages)):
        return
    for there, link in sorted(pages, key=lambda page: page[0].number):
        if there.steps_from(here) == 1 and there.number > 1 and (there.kind != "bare" or _is_pager_icon(link.element)):
            yield NextControl(link.element, link, there.number if there.kind != "skip" else None)


def _is_pager_icon(link: Element) -> bool:
    """A bare number in an address may be that of the next notice or category, whose link would name it."""
    is_pager = NUMBERED_PAGE.search(link.parent.text[:300] if link.parent else "") or is_within(link, PAGER_NAME, 2)
    return bool(is_pager) and not link.text.strip(DECORATION)


@lru_cache(maxsize=4096)  # Every page of a site repeats its menus.
def _score_of_words(labels: tuple[str, ...]) -> int | None:
    """None if they say nothing about pages."""
    words = _words(labels)
    # Words for screen readers may repeat those on show.
    bare = [re.sub(r"^(.+?) ?\1$", r"\1", word.strip(DECORATION)) if len(word) < 30 else word for word in words]
    if any(map(NEXT_WORDS.fullmatch, bare)):
        return 4
    if any(map(_MORE_WORDS.fullmatch, bare)):
        return 2
    return 0 if any(map(_OTHER_WORDS.search, words)) else None


def _says_next(element: Element) -> float:
    if (score := _score_of_words(_labels(element))) is not None:
        return score
    if element.attr("rel") and element.matches("[rel~=next]"):
        return 3
    text = element.text.strip(" \r\n\t\xa0[]")
    arrow = 2 if text in _SINGLE_ARROWS or _ICON_WORD.fullmatch(text) else 1 if text in _DOUBLE_ARROWS else 0
    if len(text) > 25 or not (arrow or _may_have_next_name(element)) or page_label(text) is not None:
        return 0
    names = names_of(element)
    return 0 if _OTHER_NAME.search(names) else min(3, arrow + 2 * bool(NEXT_NAME.search(names)))


def _may_have_next_name(element: Element) -> bool:
    """Quicker than finding its names."""
    above = element.parent if isinstance(element.parent, Element) else element
    own = element.html if element.select_one("*") else (element.attr("class"), element.attr("id"), element.attr("src"))
    return bool(_IN_LOWER_CASE.search(f"{own} {above.attr('class')} {above.attr('id')}".lower()))


def _is_inactive(control: NextControl, source: Source, own: set[str]) -> bool:
    """Whether this is the button that a last page still shows. `own` is where this page's number leads."""
    # An "inactive" number is only not the current one.
    is_greyed = page_label(control.element.text) is None and is_within(control.element, _DISABLED, 2)
    if is_greyed or control.element.matches("[disabled], [aria-disabled=true]"):
        return True
    if not control.url:
        return False
    # On a list of one page, every link may lead to page 1 under another address.
    neighbours = (first_links(above, 30) for above in path_to_root(control.element)[1:3] if not control.number)
    firsts = (link for links in neighbours if len(links) < 30 for link in links if "首页" in link.text)
    is_first = any(source.resolve(link.attr("href") or "") == control.url for link in firsts)
    return is_first or control.url in own or leads_here(control.link, source)


def is_last_page(control: NextControl) -> bool:
    """Whether the pager says "page 3 of 3", whatever link it still shows."""
    texts = (above.text for above in path_to_root(control.element)[1:4])
    short = (text for text in texts if len(text.split()) < 40 and len(text.strip()) < 600)
    return any(page == pages for text in short for page, pages in PAGE_POSITION.findall(text))

"""Pagers that show their pages' numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element

from bloomcrawl.extract import Source
from bloomcrawl.infer.dom.links import Link, read_link
from bloomcrawl.infer.dom.selectors import path_to_root
from bloomcrawl.infer.pagers.page_addresses import page_address
from bloomcrawl.infer.pagers.words import page_label

PAGER_NAME = re.compile(r"pag(?:e|in)|fenye|fanye|\bfy\b", re.I)
OTHER_WIDGET = re.compile(r"slide[rs]|swiper|carousel|calendar|datepicker", re.I)
_CURRENT_NAME = re.compile(
    r"(?!.*(?:(?:un|in|de|no[nt]?)[-_]?(?:cur|active|select)|cursor|:))"
    r".*(?:cur|active|select|this|now|\bon\b|hover|disabled)",
    re.I,
)
_ARIA_CURRENT = ":is([aria-current]:not([aria-current=false]), [aria-current]:not([aria-current=false]) > a)"
_PAGE_SIZE = re.compile(r"(?:limit|size|per_?page|rows|cols)=\d+$", re.I)


class NumberedPager(NamedTuple):
    block: Element
    current: Element | None  # the link that stands for this page, if one does
    following: Element | None
    number: int  # of the following page, counted from 1


def first_links(block: Element, most: int) -> list[Element]:
    """This is asked for every link of a block, so it must not visit all of them."""
    return list(islice(block.iter_elements("a"), most))


def names_of(element: Element) -> str:
    """What the markup calls the element, its icon and its wrapper."""
    wrappers = (above for above in path_to_root(element)[1:2] if len(first_links(above, 2)) == 1)
    parts = [element, *element.select("*")[:3], *wrappers]
    return " ".join((part.attr(name) or "").rpartition("/")[2] for part in parts for name in ("class", "id", "src"))


def is_within(element: Element, name: re.Pattern[str], levels: int = 4) -> bool:
    steps = (step for step in path_to_root(element)[:levels] if step.tag != "body")
    return any(name.search(f"{step.attr('class')} {step.attr('id')}") for step in steps)


def leads_here(link: Link | None, source: Source) -> bool:
    return not link or link.target.partition("#")[0] == (source.resolve(source.url) or "").partition("#")[0]


def numbered_pagers(source: Source) -> Iterator[NumberedPager]:
    blocks: dict[Element, dict[int, Element]] = {}
    text_in = cache(lambda element: element.text.strip())
    for link in source.html.select("a"):
        if (number := page_label(link.text)) is not None:
            block = next((above for above in path_to_root(link)[1:5] if text_in(above) != text_in(link)), None)
            if block and not block.closest("[id*=calendar i], [class*=calendar i], table:has(caption)"):
                blocks.setdefault(block, {}).setdefault(number, link)
    for block, links in blocks.items():
        is_short = len(block.text.split()) < 3 * len(links) + 40 and not is_within(block, OTHER_WIDGET, 1)
        if is_short and not 1900 < min(links) < 2100 and (pager := _read(block, links, source, len(blocks) == 1)):
            yield pager


def _read(block: Element, links: dict[int, Element], source: Source, is_alone: bool) -> NumberedPager | None:
    printed = [number for text in block.stripped_strings for part in text.split("|") if (number := page_label(part))]
    in_order = sorted(links)  # the markup is in reverse where it floats to the right
    if list(links) not in (in_order, in_order[::-1]) or (in_order[0] > 2 and not any(n - 1 in printed for n in links)):
        return None
    plain = (number for number in printed if number not in links and {number - 1, number + 1} & links.keys())
    own = (number for number, link in links.items() if leads_here(read_link(link, source), source))
    current = next(chain(_marked(links), plain, own), None) or _unmarked_page(block, links, source, is_alone)
    return NumberedPager(block, links.get(current), links.get(current + 1), current + 1) if current else None


def _marked(links: dict[int, Element]) -> list[int]:
    """Pages whose markup says "current". A name that several share, such as `hover:underline`, marks none."""
    stated = [number for number, link in links.items() if link.matches(_ARIA_CURRENT)]
    names = {number: set(filter(_CURRENT_NAME.match, names_of(link).split())) for number, link in links.items()}
    uses = Counter(name for own in names.values() for name in own)
    return stated or [number for number, own in names.items() if any(uses[name] == 1 for name in own)]


def _unmarked_page(block: Element, links: dict[int, Element], source: Source, is_alone: bool) -> int | None:
    """The address must tell, and the numbers may be those of a row's own pages, of stars or of columns."""
    here = page_address(source.url)
    current = max(here.number, 1) if here.kind != "skip" and here.number <= max(links) + 1 else 1
    link = read_link(links.get(current + 1) or links[max(links)], source)
    if not link or not link.is_url:
        return current
    there = page_address(link.target)
    if len(links) == 1:  # as a count of comments is
        return current if there.kind and there.steps_from(here) is not None else None
    is_named = is_alone and (is_within(block, PAGER_NAME, 2) or there.kind == "page")
    return current if (there.is_in(here) or is_named) and not _PAGE_SIZE.search(link.target) else None

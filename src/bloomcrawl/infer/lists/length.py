"""What a reply says of its list's length: the totals that it states, and whether more pages follow."""

import re
from typing import Any, NamedTuple

from bloomcrawl.extract import Source, as_text, compile_extractor
from bloomcrawl.extract.layout import visible_text
from bloomcrawl.infer.lists.data_lists import DataListGuess
from bloomcrawl.infer.lists.reader import ListGuess
from bloomcrawl.infer.pagers.next_links import find_next
from bloomcrawl.infer.pagers.words import PAGE_POSITION

_TAGS = r"\s*(?:<[^<>]*>\s*)*"
_ROW_COUNT = rf"共{_TAGS}(\d+){_TAGS}条"
_PAGE_COUNTS = [rf"共{gap}(\d+){gap}[页頁]" for gap in (r"\s*", _TAGS)]  # the plainer first
_FULL_PAGE = 10
_IN_PAGER = re.compile(r"[页頁].{0,30}共\s*\d+\s*条|共\s*\d+\s*条.{0,30}[页頁]")


class Total(NamedTuple):
    extractor: Any
    number: int | None
    is_sure: bool  # it exceeds one page, and so does not count only the rows at hand


class StatedLength(NamedTuple):
    totals: dict[str, Total]  # by the site file's key, the more reliable first
    has_more: bool


def stated_length(source: Source, guess: ListGuess | DataListGuess | None, rows: int) -> StatedLength:
    """`rows` is how many the reply holds."""
    if isinstance(guess, DataListGuess):
        found = {"total_rows": guess.total_rows, "total_pages": guess.total_pages}
        has_more = bool(guess.next or guess.cursor)
    elif "<totalrecord>" in source.text:
        found, has_more = {"total_rows": {"re": r"<totalrecord>\s*(\d+)"}}, False
    else:
        found, has_more = _in_page(source, rows)
    totals = {
        key: _total(source, extractor, rows if key == "total_rows" else 1)
        for key, extractor in found.items()
        if extractor
    }
    return StatedLength(totals, has_more or any(total.is_sure for total in totals.values()))


def _total(source: Source, extractor: Any, on_one_page: int) -> Total:
    text = as_text(compile_extractor(extractor).first(source, {})) or ""
    count = int(text[:9]) if text.isdecimal() else None
    return Total(extractor, count, (count or 0) > on_one_page)


def _in_page(source: Source, rows: int) -> tuple[dict[str, Any], bool]:
    text = visible_text(source.html) or ""
    of_pages = next((pattern for pattern in _PAGE_COUNTS if len(set(re.findall(pattern, source.text))) == 1), None)
    # With a count of rows, a list that outgrows its only page is reported.
    counts = {int(count[:9]) for count in re.findall(_ROW_COUNT, source.text)}
    of_rows = len(counts) == 1 and min(counts) >= rows and _IN_PAGER.search(text) and _ROW_COUNT
    found = {key: {"re": pattern} for key, pattern in (("total_pages", of_pages), ("total_rows", of_rows)) if pattern}
    if stated := re.search(_PAGE_COUNTS[0], text) or PAGE_POSITION.search(text):
        return found, int(stated.groups()[-1][:9]) > 1
    control, _ = find_next(source)
    # A list of one page may still show the button, so one that leads nowhere counts only under a full page.
    return found, bool(control and (control.number or control.link or rows >= _FULL_PAGE))

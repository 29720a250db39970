"""When a page's title or date wins over its row's."""

import re
from datetime import datetime, timedelta

from bloomcrawl.extract import Source
from bloomcrawl.infer.notice.titles import letters, resembles

_YEARLESS_AGE = timedelta(days=367)
_DATE = re.compile(r"(20\d\d) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)")
_STATUS = re.compile(
    r"终止|中止|暂停|延期|变更|更正|废标|流标|取消|撤[销回]|作废|cancel|withdrawn|amended|extended", re.I
)


def current_title(listed: str, shown: str, is_change: bool) -> str:
    """`is_change` is for a recheck on a site whose pages show the stored titles, so that any difference is new.

    Elsewhere only a status wins. It does so at the first reading too, so an unchanged page makes no revision.
    """
    if not resembles(listed, shown) or letters(listed) == letters(shown):
        return listed
    return shown if is_change or set(_STATUS.findall(shown)) - set(_STATUS.findall(listed)) else listed


def may_be_older(published: str, source: Source, now: datetime) -> bool:
    """Whether the page has this day in an earlier year. A row without a year was given the latest possible one."""
    if published < (now - _YEARLESS_AGE).date().isoformat():
        return False
    if isinstance(source.body, bytes) and published[:10].encode() in source.body:
        return False  # without decoding the page
    month_and_day = (int(published[5:7]), int(published[8:10]))
    dates = _DATE.findall(source.text)
    return any(year < published[:4] and (int(month), int(day)) == month_and_day for year, month, day in dates)


def with_year(published: str, stated: str | None) -> str:
    is_same_day = stated and stated[4:10] == published[4:10] and stated < published
    return stated[:4] + published[4:] if stated and is_same_day else published

"""The order of results. A notice's position is one number: its published time, then the order of its listing.

Neither changes when a notice gets new links or a new text, so a page's address stays good while notices arrive.
"""

from datetime import date, datetime, time

from bloomcrawl.search.criteria import Query, day_of
from bloomcrawl.store.contract import Entry

END = (1 << 63) - 1  # above every position

_LISTED_BITS = 31
_DAY = 86_400 << _LISTED_BITS
_FIRST_DAY = date(1970, 1, 1).toordinal()
LAST_DAY_NUMBER = END // _DAY - 1  # in 2106. A day outside these years is a misprint, and sorts as the nearest one


def position_of(entry: Entry) -> int:
    """Times are compared as the sites print them. A notice with only a day stands at the start of that day."""
    notice = entry.notice
    try:
        at = datetime.fromisoformat(notice.published).time() if notice.published else notice.first_seen.time()
    except ValueError:
        at = time()
    second = at.hour * 3600 + at.minute * 60 + at.second
    return start_of(day_of(notice)) + (second << _LISTED_BITS) + entry.listed % (1 << _LISTED_BITS)


def start_of(day: date) -> int:
    return min(max(0, day.toordinal() - _FIRST_DAY), LAST_DAY_NUMBER) * _DAY


def day_number(position: int) -> int:
    return position // _DAY


def positions_of(query: Query, before: int = END, after: int = -1) -> range:
    """Those within the query's days, and between two positions."""
    first, last = start_of(query.since or date.min), start_of(query.until or date.max)
    return range(max(first, after + 1), min(before, last + _DAY))

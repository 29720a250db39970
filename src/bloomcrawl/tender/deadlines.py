"""When bids must be in."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bloomcrawl.extract.dates import read_date
from bloomcrawl.tender.label_search import Label
from bloomcrawl.tender.labels import LabelledText
from bloomcrawl.tender.names import read_winner
from bloomcrawl.tender.words import WORDS

_MOMENT = re.compile(rf"(?P<day>{WORDS.day})(?:{WORDS.clock})?")
_FILLER = (
    rf"(?:[\s:，,、。【\[]|（[^（）]{{0,30}}）|\d[.、](?:\d\s)?"
    rf"|{WORDS.date_filler}|{WORDS.changed_to}|{WORDS.former}){{0,20}}+"
)
_AFTER_LABEL = re.compile(_FILLER + _MOMENT.pattern)
_SPAN_END = re.compile(rf"[^\W\d]??\s*{WORDS.until}\s*(?P<day>{WORDS.day})?(?:{WORDS.clock})?")
# The new date follows words such as 更正为, or stands in the next cell.
_REPLACEMENT = re.compile(
    rf"(?:\D{{0,40}}?{WORDS.changed_to}{_FILLER}|[^\d\t]{{0,12}}\t|[^\W\d]?(?:（[^（）]{{0,12}}）)?\s?){_MOMENT.pattern}"
)
_HAND_IN_AFTER = re.compile(WORDS.hand_in_after)
_PERIOD = re.compile(rf"(?P<bids>{WORDS.hand_in})|{WORDS.other_period}")
_OTHER_PERIOD = re.compile(rf"{WORDS.other_period}[^\s:，。；、]{{0,4}}\Z")
_FORMER = re.compile(rf"{WORDS.former}(?:(?!{WORDS.changed_to})[^\n，。；]){{0,20}}\Z")


class Mention(NamedTuple):
    day: str
    clock: str
    start: int
    end: int


def find_deadline(page: LabelledText, timezone: ZoneInfo | None) -> str | None:
    """The surest that is stated. If that is only a day, another mention of the same day may add the time."""
    day = None
    for mention in _mentions(page):
        moment = _in_iso(mention, timezone)
        if moment and mention.clock and moment.startswith(day or ""):
            return moment
        day = day or moment
    return day


def find_new_deadline(page: LabelledText, timezone: ZoneInfo | None) -> str | None:
    """A correction often gives the old deadline too, without saying which is which. Deadlines move later."""
    if page.first(read_winner, "winner"):
        return None  # it corrects a result
    for roles in (("deadline", "closing"), ("opening",)):
        moments = []
        for label, mention in _labelled(page, *roles):
            if new := _REPLACEMENT.match(page.text, mention.end):
                moments.append(_in_iso(_mention(new), timezone))
            elif not _FORMER.search(page.before(label.start, 24) + page.text[label.end : mention.start]):
                moments.append(_in_iso(mention, timezone))
        if latest := max(filter(None, moments), default=None):
            return latest
    return None


def read_moment(text: str, timezone: ZoneInfo | None) -> str | None:
    return read_date(text, now=datetime.now(UTC), timezone=timezone)


# Many notices share a deadline. It has a year, so its reading does not depend on today's date.
_read_stated = lru_cache(maxsize=1024)(read_moment)


def _mentions(page: LabelledText) -> Iterator[Mention]:
    """The surest first."""
    yield from (mention for _, mention in _labelled(page, "deadline", "closing"))
    for found in _MOMENT.finditer(page.text):
        if _HAND_IN_AFTER.match(page.text, found.end()):
            yield _mention(found)
    yield from (mention for _, mention in _labelled(page, "opening"))


def _labelled(page: LabelledText, *roles: str) -> Iterator[tuple[Label, Mention]]:
    for label in page.labels(*roles):
        if label.role == "closing":
            periods = list(_PERIOD.finditer(page.before(label.start, 60)))
            if not (periods and periods[-1]["bids"]):
                continue
        if not _OTHER_PERIOD.search(page.before(label.start, 8)):
            yield from ((label, mention) for mention in page.values(label, _read_end)[:1])


def _read_end(page: LabelledText, label: Label, position: int) -> Mention | None:
    """The moment, or the end of the span that starts with it."""
    if not (found := _AFTER_LABEL.match(page.text, position)):
        return None
    end = _SPAN_END.match(page.text, found.end())
    if end and (end["day"] or end["hour"]) and label.role != "opening":
        return _mention(end)._replace(day=end["day"] or found["day"], start=found.start("day"))
    return _mention(found)


def _mention(found: re.Match[str]) -> Mention:
    clock = f"{found['half'] or ''}{found['hour']}:{found['minute'] or '00'}:{found['second'] or '00'}"
    return Mention(found["day"], clock if found["hour"] else "", found.start("day"), found.end())


def _in_iso(mention: Mention, timezone: ZoneInfo | None) -> str | None:
    clock = "23:59:59" if mention.clock.startswith("24:") else mention.clock
    return _read_stated(f"{''.join(mention.day.split())} {clock}", timezone)

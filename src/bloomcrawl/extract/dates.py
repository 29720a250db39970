"""Dates as sites print them, read into ISO 8601."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from datetime import timezone as fixed_zone
from functools import lru_cache
from zoneinfo import ZoneInfo

from bloomcrawl.extract.date_patterns import (
    AGO,
    AGO_IN_WORDS,
    CHINESE_NUMERALS,
    COMPACT_TIME,
    DATE_IN_WORDS,
    DATE_LABEL,
    FORMS_WITH_YEAR,
    FORMS_WITHOUT_YEAR,
    ISO_DAY,
    JUST_NOW,
    NAMED_DAY,
    ORDINAL_ENDING,
    SLASHED_DATE,
    TIME_OF_DAY,
    UNIX_TIME,
    compiled_form,
)
from bloomcrawl.extract.source import Source
from bloomcrawl.extract.values import Value, as_title

_LONGEST_DATE_TEXT = 500  # characters looked at
_LONGEST_FOR_DATEPARSER = 80
_DATEPARSER_LANGUAGES = "en de fr es it pt nl pl cs sv da nb fi ro el ru uk tr hu"

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# CST and IST name several zones each, so they stay as printed.
_ZONE_HOURS = {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_UNIT_SECONDS = {"second": 1, "minute": 60, "hour": 3600}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_DAYS_BACK = {"today": 0, "yesterday": 1, "day_before_yesterday": 2}
_DIGITS = str.maketrans("〇○零OΟ一二两三四五六七八九", "000001223456789")


def read_date(value: Value, *, now: datetime, timezone: ZoneInfo | None, page: Source | None = None) -> str | None:
    """A day, or a time whose offset is the one it names or else `timezone`'s. None if there is no date to read.

    `page` is where the date was found, which may tell whether 2/6/2026 is in February.
    """
    if isinstance(value, dict):
        value = value.get("time")  # a Java date, written out field by field
    text = (as_title(value) or "")[:_LONGEST_DATE_TEXT]
    if ISO_DAY.fullmatch(text):
        return _if_a_day(text)
    if timezone or now.utcoffset() == timedelta(0):
        now = now.astimezone(timezone)  # with no zone to go by, the site's day is taken to be this machine's
    if not text.isascii():
        text = CHINESE_NUMERALS.sub(_in_digits, unicodedata.normalize("NFKC", text)).replace("–", "-").replace("—", "-")
    if page and "/" in text and SLASHED_DATE.search(text) and page.puts_month_first:
        text = SLASHED_DATE.sub(_day_first, text)
    label = DATE_LABEL.search(text)
    found = (label and _read(text[label.end() :], now, timezone)) or _read(text, now, timezone)
    return found.isoformat() if found else None


@lru_cache(maxsize=1024)
def _if_a_day(iso: str) -> str | None:
    return iso if _day(iso[:4], iso[5:7], iso[8:]) else None


def _day_first(slashed: re.Match[str]) -> str:
    month, day, year = slashed.groups()
    return f"{day}/{month}/{year}" if int(month) <= 12 else slashed[0]


def _read(text: str, now: datetime, timezone: ZoneInfo | None) -> date | None:
    for form in FORMS_WITH_YEAR:
        if day := _first_day(form, text, now.date(), timezone):
            return day
    if epoch := UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), timezone or UTC)
    if recent := _relative(text, now, timezone):
        return recent
    if words := DATE_IN_WORDS.search(text) or AGO_IN_WORDS.search(text):
        return _in_other_languages(words[0][:_LONGEST_FOR_DATEPARSER], now.date(), timezone)
    for form in FORMS_WITHOUT_YEAR:
        if day := _first_day(form, text, now.date(), timezone):
            return day
    return None


def _first_day(form: str, text: str, today: date, timezone: ZoneInfo | None) -> date | None:
    for found in compiled_form(form).finditer(text):
        parts = found.groupdict()
        days = [day for day in _readings(parts, today) if day]
        if days:
            day = next((day for day in days if day <= today), days[0])
            return _with_clock(day, parts.get("clock") or text[found.end() :], timezone)
    return None


def _readings(parts: dict[str, str], today: date) -> Iterator[date | None]:
    """The days that the parts may mean, likeliest first."""
    if "a" in parts:
        yield _day(parts["year"], parts["b"], parts["a"])
        yield _day(parts["year"], parts["a"], parts["b"])
    elif "first" in parts:
        first, month, last = parts["first"], parts["month"], parts["last"]
        yield from sorted(filter(None, [_day(first, month, last), _day(last, month, first)]), reverse=True)
        yield _day(last, first, month) if int(month) > 12 else None
    elif "roc" in parts:  # Taiwan counts from 1912
        year = int(parts["roc"]) + 1911
        yield _day(str(year), parts["month"], parts["day"]) if year <= today.year + 1 else None
    elif "year" in parts:
        yield _day(parts["year"], parts["month"], parts["day"])
    else:
        for year in range(today.year, today.year - 9, -1):  # far enough back for a 29 February
            yield _day(str(year), parts["month"], parts["day"])


def _day(year: str, month: str, day: str) -> date | None:
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
    try:
        return date(int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900), number, int(day))
    except ValueError:
        return None


def _with_clock(day: date, rest: str, timezone: ZoneInfo | None) -> date:
    clock = rest and TIME_OF_DAY.match(COMPACT_TIME.sub(lambda found: ":".join(found.groups("00")), rest))
    if not clock:
        return day
    hour = int(clock["hour"])
    half = (clock["meridiem"] or clock["half"] or "").lower()
    if half in ("p", "下午", "晚上") or (half == "中午" and hour < 3):
        hour = hour % 12 + 12
    elif half in ("a", "凌晨"):
        hour %= 12
    with suppress(ValueError):
        moment = time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))
        return datetime.combine(day, moment, _named_zone(clock) or timezone)
    return day


def _named_zone(clock: re.Match[str]) -> tzinfo | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return fixed_zone(offset if clock["sign"] == "+" else -offset)
    if clock["zone"] in _ZONE_HOURS:
        return fixed_zone(timedelta(hours=_ZONE_HOURS[clock["zone"]]))
    return UTC if clock["utc"] else None


def _relative(text: str, now: datetime, timezone: ZoneInfo | None) -> date | None:
    if ago := AGO.search(text):
        count = int(ago[1]) if ago[1].isdigit() else 0.5 if ago[1] == "半" else 1
        unit = str(ago.lastgroup)
        if unit in _UNIT_SECONDS:
            return (now - timedelta(seconds=count * _UNIT_SECONDS[unit])).replace(microsecond=0)
        days = count * _UNIT_DAYS[unit]
        return now.date() - timedelta(days) if days < 36500 else None
    if named := NAMED_DAY.search(text):
        return _with_clock(now.date() - timedelta(_DAYS_BACK[str(named.lastgroup)]), text[named.end() :], timezone)
    return now.replace(microsecond=0) if JUST_NOW.search(text) else None


def _in_digits(numerals: re.Match[str]) -> str:
    hundreds, hundred, rest = numerals[0].translate(_DIGITS).rpartition("百")
    tens, ten, ones = rest.partition("十")
    digits = (tens or "1") + (ones or "0") if ten else tens
    return (hundreds or "1") + digits.zfill(2) if hundred else digits


@lru_cache(maxsize=4096)
def _in_other_languages(text: str, today: date, timezone: ZoneInfo | None) -> date | None:
    import dateparser  # takes a third of a second

    settings = {"RELATIVE_BASE": datetime.combine(today, time(23, 59)), "REQUIRE_PARTS": ["day", "month", "year"]}
    found: datetime | None = dateparser.parse(
        ORDINAL_ENDING.sub("", text), languages=_DATEPARSER_LANGUAGES.split(), settings=settings
    )
    if found is None:
        return None
    return found.replace(tzinfo=timezone) if ":" in text else found.date()

"""How fast new rows come to a list, and at which hours of the week.

The rate is a level, times a factor for the day of the week, times one for the hour of the day. That is 31 factors to
learn and not 168, which a list with a few notices a week could never fill. Times are hours of the site's local time.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from math import ceil
from typing import NamedTuple

from msgspec import Struct, field

from bloomcrawl.crawl.state.records import RecordTable

# Three memories, by their half-lives. Each is counted together with some hours at the level of the longer one.
HALF_LIFE = 6 * 7 * 24.0
DAYS_HALF_LIFE, DAYS_DOUBT = 4 * 24.0, 48.0  # follows a list that wakes up or falls silent
HOURS_HALF_LIFE, HOURS_DOUBT = 4.0, 24.0  # follows a burst or a holiday
PATTERN_DOUBT = 15.0  # rows in the shared pattern that are counted with a list's own
LEVEL_DOUBT = 0.5  # rows at the shared level, likewise
PEAK_HALF_LIFE = 2 * 7 * 24.0
LEAST_PEAK_ROWS = 10  # in one pass
LONGEST_SPAN = 4 * 7 * 24.0
_TO_MONDAY = 3 * 24  # 1970 began on a Thursday


class Pattern(NamedTuple):
    """Factors whose mean is 1."""

    days: Sequence[float] = (1.0,) * 7
    hours: Sequence[float] = (1.0,) * 24

    def at(self, hour: int) -> float:
        return self.days[hour // 24 % 7] * self.hours[hour % 24]


class Tally(Struct, array_like=True):
    """For each day of the week or hour of the day: the rows that came, and the hours that were watched."""

    rows: list[float]
    hours: list[float]

    def factors(self, shared: Sequence[float]) -> list[float]:
        mean, doubt = sum(self.rows) / (sum(self.hours) or 1), PATTERN_DOUBT / len(shared)
        found = [
            (rows + doubt * usual) / (hours * mean + doubt)
            for rows, hours, usual in zip(self.rows, self.hours, shared, strict=True)
        ]
        scale = len(found) / sum(found)
        return [factor * scale for factor in found]

    def fade(self, share: float) -> None:
        self.rows = [round(rows * share, 4) for rows in self.rows]
        self.hours = [round(hours * share, 4) for hours in self.hours]


class Recent(Struct, frozen=True, array_like=True):
    rows: float = 0
    hours: float = 0  # each weighted by the pattern, so that a quiet night says little

    def level(self, usual: float, doubt: float) -> float:
        return (self.rows + doubt * usual) / (self.hours + doubt)

    def after(self, kept: float, rows: float, hours: float) -> "Recent":
        return Recent(self.rows * kept + rows, self.hours * kept + hours)


class Arrivals(Struct):
    round: int = 0  # of the latest pass that is counted
    read_at: datetime | None = None  # when the latest pass that saw the list began
    by_day: Tally = field(default_factory=lambda: Tally([0.0] * 7, [0.0] * 7))
    by_hour: Tally = field(default_factory=lambda: Tally([0.0] * 24, [0.0] * 24))
    last_days: Recent = Recent()
    last_hours: Recent = Recent()
    peaks: dict[int, float] = {}  # the most rows an hour that passes have found, by the hour of the day
    pages: float = 0  # that a pass reads on average; 0 until one has been counted
    fewest_pages: int = 0  # among the latest passes

    def pattern(self, shared: Pattern) -> Pattern:
        return Pattern(self.by_day.factors(shared.days), self.by_hour.factors(shared.hours))

    def usual_level(self, shared: float) -> float:
        """Rows an hour, over the whole week."""
        level = (sum(self.by_day.rows) + LEVEL_DOUBT) / (sum(self.by_day.hours) + LEVEL_DOUBT / shared)
        return self.last_days.level(level, DAYS_DOUBT)

    def level(self, shared: float) -> float:
        """The same, as the last hours have been."""
        return self.last_hours.level(self.usual_level(shared), HOURS_DOUBT)

    def count(self, rows: int, start: float, end: float, pattern: Pattern, level: float) -> None:
        """The rows came at some time between two passes, most likely in the hours that are known to be busy."""
        parts = list(hours_between(max(start, end - LONGEST_SPAN), end))
        weighted = sum(length * pattern.at(hour) for hour, length in parts)
        rows_in_span = rows * min(1, LONGEST_SPAN / (end - start))
        # A burst counts in full only in the last hours. One that comes every day is soon expected.
        usual_rows = min(rows_in_span, 5 + 3 * level * weighted)
        for tally in (self.by_day, self.by_hour):
            tally.fade(0.5 ** ((end - start) / HALF_LIFE))
        for hour, length in parts:
            for tally, place in ((self.by_day, hour // 24 % 7), (self.by_hour, hour % 24)):
                tally.rows[place] += usual_rows * length * pattern.at(hour) / weighted
                tally.hours[place] += length
        kept = 0.5 ** ((end - start) / PEAK_HALF_LIFE)
        self.peaks = {hour: peak * kept for hour, peak in self.peaks.items() if peak >= 1}
        for hour, _ in parts if rows >= LEAST_PEAK_ROWS else ():
            self.peaks[hour % 24] = max(self.peaks.get(hour % 24, 0), rows / (end - start))
        self.last_days = self.last_days.after(0.5 ** ((end - start) / DAYS_HALF_LIFE), usual_rows, weighted)
        self.last_hours = self.last_hours.after(0.5 ** ((end - start) / HOURS_HALF_LIFE), rows_in_span, weighted)


def local_hours(moment: datetime, timezone: tzinfo | None) -> float:
    """Counted from a Monday's midnight. A time with no zone is local already."""
    local = moment.astimezone(timezone or UTC) if moment.tzinfo else moment
    return local.replace(tzinfo=UTC).timestamp() / 3600 + _TO_MONDAY


def hours_between(start: float, end: float) -> Iterator[tuple[int, float]]:
    """Each hour that the span touches, and how much of it."""
    for hour in range(int(start), ceil(end)):
        yield hour, min(end, hour + 1) - max(start, hour)


ARRIVALS = RecordTable("arrivals", Arrivals)

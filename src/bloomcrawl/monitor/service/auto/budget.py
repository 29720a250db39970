"""Shares the requests that hourly passes would make among all lists and hours.

When rows come at random, they wait least if passes are made in proportion to the square root of the arrival rate over
the cost of a pass. One `scale` for all lists makes that add up to the budget.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import tzinfo
from math import exp, log, sqrt
from typing import NamedTuple

from bloomcrawl.crawl.pagination.stop_rule import QUIET_PAGES
from bloomcrawl.crawl.state.progress import ListProgress
from bloomcrawl.monitor.service.auto.arrivals import Arrivals, Pattern, Tally, hours_between
from bloomcrawl.sites import Site

FIRST_LEVEL = 0.1  # rows an hour, where nothing is known
MOST_ROWS_OF_A_LIST = 50  # in the shared pattern, which one large list must not decide
SUDDEN_ROWS = 20  # that any list may get in an hour, however quiet it has been
MOST_FILLED_SHARE = 0.5  # of a list, by the most rows that are likely between two passes
_WEEK = 7 * 24
_STEPS = 10  # for each factor of e, when rates are grouped


class ListModel(NamedTuple):
    """What decides a list's passes. Times are hours."""

    arrivals: Arrivals
    timezone: tzinfo | None
    shortest: float
    longest: float
    capacity: int  # the rows that it shows
    cost: float  # requests a pass
    allowance: float  # requests an hour, which it adds to the budget


def list_model(site: Site, progress: ListProgress, arrivals: Arrivals) -> ListModel:
    shortest, longest = site.shortest_every.total_seconds() / 3600, site.every.total_seconds() / 3600
    usual_interval = min(max(1, 2 * shortest), max(longest / 2, shortest))
    has_total = progress.profile.total_rows or progress.profile.total_pages
    is_one_page = not site.window and not (site.has_more_pages and (progress.full_size or has_total))
    capacity = max(progress.rows, SUDDEN_ROWS // 2)
    if site.max_pages and progress.full_size:
        capacity = site.max_pages * progress.full_size
    if is_one_page or site.max_pages:  # What is pushed out of reach is lost, so the past is not trusted.
        longest = max(shortest, min(longest, max(1, capacity / SUDDEN_ROWS)))
    pages = max(arrivals.fewest_pages, 1 if is_one_page else QUIET_PAGES)
    return ListModel(
        arrivals, site.timezone, shortest, longest, capacity, arrivals.pages or pages, pages / usual_interval
    )


class Budget:
    def __init__(self, lists: Sequence[ListModel]) -> None:
        by_zone = defaultdict(list)
        for each in lists:
            by_zone[each.timezone].append(each.arrivals)
        self._patterns = {zone: _shared_pattern(arrivals) for zone, arrivals in by_zone.items()}
        watched = [each.arrivals.usual_level(FIRST_LEVEL) for each in lists if any(each.arrivals.by_day.hours)]
        self._level = sum(watched) / len(watched) if watched else FIRST_LEVEL
        self._scale = self._find_scale(lists)

    def forecast(self, arrivals: Arrivals, timezone: tzinfo | None) -> tuple[Pattern, float]:
        return arrivals.pattern(self._patterns.get(timezone) or Pattern()), arrivals.level(self._level)

    def interval(self, model: ListModel, start: float) -> float:
        """From a pass at `start` to the next: until the rate of passes, hour by hour, has added up to one."""
        pattern, level = self.forecast(model.arrivals, model.timezone)
        passes = waited = 0.0
        for hour, length in hours_between(start, start + model.longest):
            rows = level * pattern.at(hour)
            most_rows = max(2 * rows, model.arrivals.peaks.get(hour % 24, 0))
            against_overflow = most_rows / (MOST_FILLED_SHARE * model.capacity)
            rate = max(self._scale * sqrt(rows / model.cost), against_overflow)
            if passes + rate * length >= 1:
                return max(model.shortest, waited + (1 - passes) / rate)
            passes, waited = passes + rate * length, waited + length
        return model.longest

    def _find_scale(self, lists: Sequence[ListModel]) -> float:
        """For a week at the usual levels. Like hours are grouped, to keep it quick."""
        costs: dict[tuple[float, float], dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for each in lists:
            pattern = each.arrivals.pattern(self._patterns[each.timezone])
            level, grouped = each.arrivals.usual_level(self._level) / each.cost, costs[each.shortest, each.longest]
            hours = Counter(_step(factor) for factor in pattern.hours)
            for day, days in Counter(_step(level * factor) for factor in pattern.days).items():
                for hour, count in hours.items():
                    grouped[day + hour] += days * count * each.cost
        low, high, allowed = 1e-3, 1e6, _WEEK * sum(each.allowance for each in lists)
        while high > 1.005 * low:
            scale = sqrt(low * high)
            spent = sum(
                cost * min(max(scale * exp(step / _STEPS), 1 / longest), 1 / shortest)
                for (shortest, longest), grouped in costs.items()
                for step, cost in grouped.items()
            )
            low, high = (low, scale) if spent > allowed else (scale, high)
        return low


def _step(factor: float) -> int:
    return round(_STEPS * log(sqrt(factor)))


def _shared_pattern(lists: Sequence[Arrivals]) -> Pattern:
    flat = Pattern()
    days = _joined((each.by_day for each in lists), len(flat.days)).factors(flat.days)
    return Pattern(days, _joined((each.by_hour for each in lists), len(flat.hours)).factors(flat.hours))


def _joined(tallies: Iterable[Tally], size: int) -> Tally:
    """Each list's hours count by the rows that they would have brought at an even rate."""
    joined = Tally([0.0] * size, [0.0] * size)
    for tally in tallies:
        if (rows := sum(tally.rows)) and (hours := sum(tally.hours)):
            weight = min(1, MOST_ROWS_OF_A_LIST / rows)
            for place in range(size):
                joined.rows[place] += weight * tally.rows[place]
                joined.hours[place] += weight * tally.hours[place] * rows / hours
    return joined

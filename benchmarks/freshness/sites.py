"""Simulated sites, and when each of their lists publishes. Times are seconds since 1970."""

import random
from dataclasses import dataclass, field
from datetime import datetime
from math import exp
from zoneinfo import ZoneInfo

HOUR, DAY = 3600, 86400
ZONE = ZoneInfo("Asia/Shanghai")
MONDAY = datetime(2026, 9, 7, tzinfo=ZONE).timestamp()
HISTORY_DAYS = 56
MOST_A_DAY = 400


@dataclass
class Mix:
    """What the sites are like. Shares are of the sites."""

    spread: float = 1.5  # of the logarithm of their rates
    median: float = 2  # notices a day
    all_day: float = 0.1  # publish at any hour and on any day
    one_page: float = 0.1  # show only their latest 20 rows
    several_lists: float = 0.15
    undated: float = 0.1
    timed: float = 0.3  # give the time of day too
    waking: float = 0.02  # are silent until some day of the run
    bursts: float = 0.02  # the chance on each working day of 5 to 40 notices within half an hour


@dataclass
class SimulatedSite:
    name: str
    lists: dict[str, list[float]]  # by the value of `column`
    is_one_page: bool
    dates: str | None  # how precisely: "day" or "time"
    wakes: bool
    luck: float = field(repr=False)  # decides whether it shows a total


def make_sites(count, days, mix, seed):
    chance = random.Random(seed)
    holidays = {-20, *range(days // 2, days // 2 + 3)}
    return [_site(f"site-{number}", days, mix, holidays, chance, number == 0) for number in range(count)]


def _site(name, days, mix, holidays, chance, must_wake):
    is_all_day, wakes = chance.random() < mix.all_day, chance.random() < mix.waking or must_wake
    hours = [1.0] * 24 if is_all_day else _office_hours(chance)
    days_off = 1 if is_all_day else chance.choice([0.0, 0.02, 0.05, 0.3])
    first_day = chance.randrange(2, max(3, days - 3)) if wakes else -HISTORY_DAYS
    rate = 20 if wakes else min(MOST_A_DAY, chance.lognormvariate(0, mix.spread) * mix.median)
    shares = [chance.lognormvariate(0, 1.3) for _ in range(chance.randint(2, 6))]
    shares = shares if chance.random() < mix.several_lists else [1]
    lists = {str(column): [] for column in range(len(shares))}
    for day in range(first_day, days):
        is_off = day % 7 >= 5 or day in holidays
        expected = rate * (days_off if is_off else 1) * chance.gammavariate(4, 1 / 4)  # days differ by half
        moments = [_moment(day, hours, chance) for _ in range(_poisson(expected, chance))]
        for moment in moments:
            chance.choices(list(lists.values()), shares)[0].append(moment)
        if not is_off and chance.random() < mix.bursts:
            start = _moment(day, hours, chance)
            column = chance.choices(list(lists), shares)[0]
            lists[column] += [start + chance.uniform(0, HOUR / 2) for _ in range(chance.randint(5, 40))]
    dates = None if chance.random() < mix.undated else "time" if chance.random() < mix.timed else "day"
    lists = {column: sorted(moments) for column, moments in lists.items()}
    return SimulatedSite(name, lists, chance.random() < mix.one_page, dates, wakes, chance.random())


def _office_hours(chance):
    """A morning and an afternoon peak of any weight, a little at any hour, and at some sites a nightly import."""
    morning = chance.uniform(0.15, 0.85)
    peaks = [(chance.gauss(10, 0.7), morning), (chance.gauss(16, 1), 1 - morning)]
    width = chance.uniform(1, 2)
    hours = [0.005 + sum(share * exp(-(((h + 0.5 - at) / width) ** 2) / 2) for at, share in peaks) for h in range(24)]
    if chance.random() < 0.1:
        hours[chance.choice([22, 23, 0, 1, 2, 5])] += sum(hours)
    return hours


def _moment(day, hours, chance):
    return MONDAY + day * DAY + (chance.choices(range(24), hours)[0] + chance.random()) * HOUR


def _poisson(mean, chance):
    count, total = 0, chance.expovariate(1)
    while total < mean:
        count, total = count + 1, total + chance.expovariate(1)
    return count

"""What a pass remembers of its pages, and how it cuts up its days."""

import random
from datetime import date, timedelta

import msgspec
import pytest

from bloomcrawl.crawl.pagination import windows
from bloomcrawl.crawl.pagination.recent_keys import RecentKeys

TODAY = date(2026, 3, 2)


def days_in(spans):
    return [end - timedelta(back) for start, end in spans for back in range((end - start).days + 1)]


def test_a_trail_stays_small_and_keeps_the_first_and_latest_rows():
    recent = RecentKeys()
    for page in range(1, 3001):
        recent.add_rows(page, list(range(page * 20, page * 20 + 20)))
        recent.add_link(page, page)
    assert recent.has_all([*range(20, 80), *range(59_100, 60_020)])
    assert len(msgspec.msgpack.encode(recent)) < 10_000


@pytest.mark.parametrize(("lead", "loop"), [(0, 1), (5, 49), (0, 700), (300, 1000)])
def test_a_loop_of_any_length_is_noticed(lead, loop):
    recent = RecentKeys()
    for page in range(1, 3 * (lead + loop) + 1):
        link = page if page <= lead else lead + 1 + (page - lead - 1) % loop
        if recent.has_link(link):
            break
        recent.add_link(page, link)
    assert lead + loop < page <= 2 * (lead + loop)


@pytest.mark.parametrize("seed", range(20))
def test_windows_cover_each_day_that_is_due_once_and_newest_first(seed):
    chance = random.Random(seed)
    first_day, most = TODAY - timedelta(chance.randint(0, 200)), chance.randint(1, 40)
    read_through = chance.choice([None, TODAY - timedelta(chance.randint(-2, 250))])
    owed = [(TODAY - timedelta(ago + chance.randint(0, 9)), TODAY - timedelta(ago)) for ago in range(0, 220, 31)]
    start = min(read_through, TODAY) - timedelta(3) if read_through else first_day
    due = {day for day in days_in([(start, TODAY), *owed]) if day >= first_day}

    spans, read = windows.plan(first_day, TODAY, read_through, owed), []
    while spans:
        spans = windows.narrow(spans, most)
        while spans[0][0] < spans[0][1] and chance.random() < 0.4:
            spans = windows.halve(spans)
        read.append(spans.pop(0))
    assert days_in(read) == sorted(due, reverse=True)
    assert all((end - start).days < most for start, end in read)

"""The paging rules alone, against simulated lists. BLOOMCRAWL_TEST_SEEDS=100000 runs more of them."""

import os
import random
from dataclasses import dataclass, replace
from itertools import count

import msgspec
import pytest

from bloomcrawl.crawl.pagination.endings import End, Incomplete
from bloomcrawl.crawl.pagination.pager import next_page, resume
from bloomcrawl.crawl.pagination.pager_state import PagerState, PageSummary
from bloomcrawl.crawl.pagination.totals import is_capped
from tests.support.simulated_list import SimulatedList

SEEDS = range(int(os.environ.get("BLOOMCRAWL_TEST_SEEDS", "1500")))


@dataclass
class Outcome:
    decision: End | Incomplete
    rows: set[int]
    requests: int
    state: PagerState


def read(simulated, rules=None, old=frozenset(), meddle=lambda page, request: None, waits=lambda request: False):
    rules, state, seen = rules or simulated.rules(is_full=True), PagerState(), set()
    for request in count(1):
        assert request < 500, simulated
        if waits(request):
            resume(state, rules)
        page = 1 if state.probing else int(state.next or 1) if rules.follows_next else state.page
        summary = meddle(page, request) or simulated.show(page)
        if summary.keys and not state.probing:
            rows = [int.from_bytes(key) for key in summary.keys]
            seen.update(rows)
            summary = replace(summary, old=[row in old for row in rows])
        if decision := next_page(state, summary, rules):
            return Outcome(decision, seen, request, state)
        state = msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=PagerState)


def later_rules(simulated, first):
    state = first.state
    return simulated.rules(
        quiet_pages=2,
        former_rows=state.distinct,
        full_size=state.full_size,
        usual_size=state.size,
        former_total_rows=state.total_rows,
    )


def random_lists(**fixed):
    for seed in SEEDS:
        chance = random.Random(seed)
        if not (simulated := SimulatedList.at_random(chance, **fixed)).looks_broken:
            yield simulated, chance


def test_a_healthy_list_is_read_whole_and_then_costs_two_requests():
    for simulated, chance in random_lists():
        first = read(simulated)
        assert isinstance(first.decision, End), simulated
        assert first.rows == {*simulated.rows, *simulated.pinned}, simulated
        assert first.requests <= simulated.pages + 4, simulated

        rules = later_rules(simulated, first)
        unchanged = read(simulated, rules, first.rows)
        assert isinstance(unchanged.decision, End), simulated
        assert unchanged.requests <= 2, simulated

        simulated.publish(chance.choice([1, 7, 10, 55]))
        later = read(simulated, rules, first.rows)
        assert isinstance(later.decision, End) or simulated.looks_broken, simulated
        assert first.rows | later.rows >= {*simulated.rows}, simulated


def test_a_few_rows_that_are_counted_but_hidden_are_no_gap():
    for simulated, _ in random_lists(total="rows", hidden=1, pinned=[]):
        if len(simulated.rows) % simulated.size and len(simulated.rows) > simulated.size:
            assert isinstance(read(simulated).decision, End), simulated


def test_a_row_that_moves_to_the_top_during_a_pass_is_read_or_leaves_a_trace():
    for simulated, chance in random_lists():
        if {*simulated.pinned} & {*simulated.rows} or 1 in (simulated.size, len(simulated.rows) - simulated.size):
            continue  # the row that is pushed down may be one that is expected twice
        moment, row = chance.randint(2, 6), chance.choice(simulated.rows)

        def meddle(page, request, simulated=simulated, moment=moment, row=row):
            if request == moment:
                simulated.rows.sort(key=lambda other: other != row)

        outcome = read(simulated, meddle=meddle)
        assert row in outcome.rows or outcome.state.recurred, simulated
        if row not in outcome.rows and simulated.total == "rows" and not simulated.pinned:
            assert isinstance(outcome.decision, Incomplete), simulated


def test_bursts_during_a_pass_hide_no_row():
    for simulated, chance in random_lists():
        before = {*simulated.rows}
        bursts = {chance.randint(2, 8): chance.choice([1, 9, 10, 20, 25, 60]) for _ in range(2)}
        outcome = read(simulated, meddle=lambda _, request: simulated.publish(bursts.get(request, 0)))  # noqa: B023
        assert isinstance(outcome.decision, End) or outcome.state.is_link_dead, (simulated, bursts)
        assert outcome.rows >= before, (simulated, bursts)


def test_withdrawals_during_a_pass_hide_no_row_where_there_is_a_total():
    for simulated, chance in random_lists(total="rows"):
        withdrawals = {chance.randint(2, 7): chance.choice([1, 3, 12]) for _ in range(2)}

        def withdraw(page, request, simulated=simulated, withdrawals=withdrawals):
            del simulated.rows[: min(withdrawals.get(request, 0), len(simulated.rows) - 1)]

        if simulated.pager != "state" and simulated.past_the_end != "404":
            outcome = read(simulated, meddle=withdraw)
            assert isinstance(outcome.decision, End), (simulated, withdrawals)
            assert outcome.rows >= {*simulated.rows}, (simulated, withdrawals)


@pytest.mark.parametrize(
    "blank", [PageSummary(), PageSummary(not_found=True), PageSummary(says_empty=True, total_pages=0)], ids=repr
)
@pytest.mark.parametrize("lasts", [False, True], ids=["one page", "the whole site"])
def test_a_blank_page_within_a_list_is_never_its_end(blank, lasts):
    for simulated, chance in random_lists(pager="page"):
        if (last_but_one := simulated.pages - 1) >= 3:
            hole = chance.randint(2, last_but_one)
            outcome = read(
                simulated,
                meddle=lambda page, nth: blank if (nth >= hole if lasts else page == hole) else None,  # noqa: B023
            )
            assert isinstance(outcome.decision, Incomplete), (simulated, hole)


@pytest.mark.parametrize("lasts", [False, True], ids=["once", "the whole pass"])
def test_page_one_in_the_place_of_a_later_page_is_read_again_or_reported(lasts):
    for simulated, chance in random_lists(pager="page"):
        if (last_but_one := simulated.pages - 1) >= 3:
            hole = chance.randint(3, last_but_one)
            outcome = read(
                simulated,
                meddle=lambda page, nth: simulated.show(1) if (page if lasts else nth) == hole else None,  # noqa: B023
            )
            assert isinstance(outcome.decision, Incomplete if lasts else End), (simulated, hole)
            assert lasts or outcome.rows >= {*simulated.rows}, (simulated, hole)


def test_a_dead_next_link_is_a_gap():
    for simulated, chance in random_lists(pager="next", pinned=[]):
        if simulated.pages > 1:
            dead = chance.randint(2, simulated.pages)
            outcome = read(simulated, meddle=lambda page, _: PageSummary(not_found=True) if page == dead else None)  # noqa: B023
            assert isinstance(outcome.decision, Incomplete), (simulated, dead)


@pytest.mark.parametrize("pager", ["next", "state"])
def test_a_list_that_loses_its_way_on_is_a_gap(pager):
    for simulated, chance in random_lists(pager=pager):
        if simulated.pages > 2:
            first = read(simulated)
            simulated.publish(chance.randint(0, 2 * simulated.size))
            lost = replace(simulated.show(1), next=None, carry=None)
            outcome = read(simulated, later_rules(simulated, first), first.rows, lambda *_: lost)  # noqa: B023
            assert isinstance(outcome.decision, Incomplete), simulated


def test_back_dated_rows_that_raise_the_total_are_found():
    for simulated, chance in random_lists(total="rows"):
        first = read(simulated)
        simulated.rows.insert(chance.randint(0, len(simulated.rows)), 10**7)
        later = read(simulated, later_rules(simulated, first), first.rows)
        assert 10**7 in later.rows or simulated.pinned, simulated


def test_a_total_that_only_counts_its_own_page_hides_no_row():
    for simulated, _ in random_lists(pager="page", total=None):

        def echo(page, _, simulated=simulated):
            summary = simulated.show(page)
            return replace(summary, total_rows=len(summary.keys))

        assert read(simulated, meddle=echo).rows >= {*simulated.rows}, simulated


def test_a_total_that_flickers_does_not_hold_a_pass():
    simulated = SimulatedList(list(range(200, 0, -1)))
    outcome = read(simulated, meddle=lambda page, nth: replace(simulated.show(page), total_rows=200 + nth % 2))
    assert (len(outcome.rows), outcome.requests < 70) == (200, True)


def test_a_list_that_runs_past_its_total_is_read_on():
    assert len(read(SimulatedList(list(range(47, 0, -1)), total="rows", hidden=-22)).rows) == 47


def test_doubled_rows_count_towards_the_cap():
    simulated = SimulatedList([*range(29, 0, -1), 1])
    rules = simulated.rules(cap=30)
    assert is_capped(read(simulated, rules).state, rules)


def test_a_pass_that_waits_before_every_page_still_ends_whole():
    for simulated, _ in random_lists():
        outcome = read(simulated, waits=lambda request: True)
        assert isinstance(outcome.decision, End), simulated
        assert outcome.rows == {*simulated.rows, *simulated.pinned}, simulated

"""Sorts notices into projects and copies. The groups depend on the notices alone, not on the order of their arrival."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product
from operator import attrgetter

from msgspec import Struct

from bloomcrawl.linking.deadlines import open_until, own_deadline
from bloomcrawl.linking.pairs import (
    Relation,
    are_copies,
    cannot_be_copies,
    have_other_buyers,
    may_be_one_number,
    relation,
)
from bloomcrawl.linking.traits import Traits

# Together these bound the work for one notice, however many are stored.
NEIGHBOURS = 32  # notices under one term that a notice is compared with
MOST_MEMBERS = 200  # of a project; further notices start another


class Linked(Struct, frozen=True, gc=False):
    key: bytes
    arrived: int  # the store's clock when the notice first had facts
    traits: Traits
    project: bytes  # the key of its project's first notice
    duplicate_of: bytes | None = None
    open_until: int = 0  # a Unix time


_Groups = list[list[int]]  # for each notice, the one list that all of its group share
_arrival = attrgetter("arrived")


def link_projects(notices: Sequence[Linked]) -> Iterator[list[Linked]]:
    """Each project's notices with their links made anew, in the order of their arrival."""
    counts = Counter(chain.from_iterable([notice.traits.terms for notice in notices]))
    shared = {term for term, count in counts.items() if count > 1}
    compared = []
    for notice in notices:
        if shared.isdisjoint(notice.traits.terms):  # as with most notices
            yield [Linked(notice.key, notice.arrived, notice.traits, notice.key, None, own_deadline(notice.traits))]
        else:
            compared.append(notice)
    yield from _grouped(sorted(compared, key=lambda notice: (notice.traits.day, notice.key)))


def _grouped(notices: list[Linked]) -> Iterator[list[Linked]]:
    traits = [notice.traits for notice in notices]
    copies, projects = ([[at] for at in range(len(notices))] for _ in range(2))
    # The surest relations first. Most pairs are in one group before their turn comes, and need not be compared.
    pairs = sorted(_neighbours(traits))
    for _, a, b in pairs:
        is_copy = copies[a] is not copies[b] and are_copies(traits[a], traits[b])
        if is_copy and _join(copies, a, b, traits, _may_be_one_notice):
            _join(projects, a, b, traits, lambda *_: True)  # no project has more than copies yet
    with_one_name = []
    for _, a, b in pairs:
        kind = projects[a] is not projects[b] and relation(traits[a], traits[b])
        if kind is Relation.NUMBER:
            _join(projects, a, b, traits, _may_be_one_buyer)
        elif kind is Relation.NAME:
            with_one_name.append((a, b))
    for a, b in with_one_name:
        _join(projects, a, b, traits, _may_be_one_purchase)
    for at, project in enumerate(projects):
        if project[0] == at:
            yield _linked(
                [[notices[each] for each in copies[member]] for member in project if copies[member][0] == member]
            )


def _neighbours(traits: list[Traits]) -> list[tuple[int, int, int]]:
    """The pairs to compare, each after the days between its notices, so that the nearest are joined first."""
    by_term: defaultdict[bytes, list[int]] = defaultdict(list)
    days, pairs = [notice.day for notice in traits], []
    for b, notice in enumerate(traits):
        earlier: set[int] = set()
        for term in notice.terms:
            earlier.update(by_term[term][-NEIGHBOURS:])
            by_term[term].append(b)
        pairs += [(notice.day - days[a], a, b) for a in earlier]
    return pairs


def _join(
    groups: _Groups, a: int, b: int, traits: list[Traits], allows: Callable[[list[Traits], list[Traits]], bool]
) -> bool:
    first, second = groups[a], groups[b]
    if first is second or len(first) + len(second) > MOST_MEMBERS:
        return False
    if not allows([traits[at] for at in first], [traits[at] for at in second]):
        return False
    first += second
    for at in second:
        groups[at] = first
    return True


def _may_be_one_notice(first: list[Traits], second: list[Traits]) -> bool:
    return not any(cannot_be_copies(a, b) for a, b in product(first, second))


def _may_be_one_buyer(first: list[Traits], second: list[Traits]) -> bool:
    """A notice that names no buyer must not join those of two buyers."""
    return not any(have_other_buyers(a, b) for a, b in product({a.buyer for a in first}, {b.buyer for b in second}))


def _may_be_one_purchase(first: list[Traits], second: list[Traits]) -> bool:
    """A buyer uses a name again and again. Each call under it is a new project, unless it is another round or lot."""
    calls = [{(each.round, each.lots) for each in group if each.kind == "tender"} for group in (first, second)]
    numbers = [{(each.round, each.number) for each in group if each.number} for group in (first, second)]
    pairs = [(a, b) for (round_a, a), (round_b, b) in product(*numbers) if round_a == round_b]
    has_other_numbers = bool(pairs) and not any(may_be_one_number(a, b) for a, b in pairs)
    return calls[0].isdisjoint(calls[1]) and not has_other_numbers and _may_be_one_buyer(first, second)


def _linked(project: list[list[Linked]]) -> list[Linked]:
    """The project is given as the copies of each of its notices."""
    ends = open_until([[each.traits for each in copies] for copies in project])
    originals = [min(copies, key=_arrival) for copies in project]
    name = min(originals, key=_arrival).key
    linked = (
        Linked(each.key, each.arrived, each.traits, name, None if each is original else original.key, end)
        for copies, original, end in zip(project, originals, ends, strict=True)
        for each in copies
    )
    return sorted(linked, key=_arrival)

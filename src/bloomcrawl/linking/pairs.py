"""How two notices are related. In doubt they are not: a tender that is hidden as a copy is lost."""

from enum import IntEnum

from bloomcrawl.linking.traits import MOST_PHRASES, TOLD_APART_BY_TEXT, Traits

COPY_DAYS = 3
NAME_DAYS = 180
NUMBER_DAYS = 730
_STUB = 200  # characters of a body that only points to the notice
_SHORTEST_TEXT = 40
_UNIQUE_NAME = 12  # letters with which a name needs no buyer beside it
_UNIQUE_NUMBER = 10


class Relation(IntEnum):
    """The surest first."""

    COPY = 1
    NUMBER = 2
    NAME = 3


def relation(a: Traits, b: Traits) -> Relation | None:
    if have_other_buyers(a.buyer, b.buyer) or (days := abs(a.day - b.day)) > NUMBER_DAYS:
        return None
    if are_copies(a, b):
        return Relation.COPY
    if a.round == b.round and not may_be_one_number(a.number, b.number):
        return None
    name = max((len(name) for name in a.names if name in b.names), default=0)
    may_be_one_place = not _differ(a.province, b.province)
    if _agree(a.number, b.number):
        is_sure = name or (a.buyer and b.buyer) or (len(a.number) >= _UNIQUE_NUMBER and may_be_one_place)
        return Relation.NUMBER if is_sure else None
    if not name or days > NAME_DAYS or _differ(a.buyer, b.buyer) or _precedes_call(a, b) or _precedes_call(b, a):
        return None
    return Relation.NAME if (a.buyer and b.buyer) or (name >= _UNIQUE_NAME and may_be_one_place) else None


def have_other_buyers(a: str, b: str) -> bool:
    """A portal may put a place before a name. More words after it name a branch, which is another buyer."""
    return not (a.endswith(b) or b.endswith(a))


def may_be_one_number(a: str, b: str) -> bool:
    """A lot or a second call often has the project's number and a suffix."""
    return a.startswith(b) or b.startswith(a)


def cannot_be_copies(a: Traits, b: Traits) -> bool:
    return bool(
        a.kind != b.kind
        or a.round != b.round
        or (a.site == b.site and (a.digest != b.digest or a.title != b.title))
        or (a.published and b.published and abs(a.day - b.day) > COPY_DAYS)
        or a.lots != b.lots
        or (a.lots_in_text and b.lots_in_text and set(a.lots_in_text).isdisjoint(b.lots_in_text))
        or have_other_buyers(a.buyer, b.buyer)
        or (_differ(a.number, b.number) and not _is_renumbered(a, b))
        or _differ(a.deadline, b.deadline)
        or _differ(a.budget, b.budget)
        or _differ(a.winners, b.winners)
        or _differ(a.award_amount, b.award_amount)
    )


def are_copies(a: Traits, b: Traits) -> bool:
    if cannot_be_copies(a, b) or abs(a.day - b.day) > NUMBER_DAYS:
        return False
    shorter, longer = sorted((a.title, b.title), key=len)
    has_title = len(shorter) > 5 and shorter in longer
    if has_title and a.digest == b.digest and a.length >= _SHORTEST_TEXT:
        return bool(a.buyer or a.number or a.length > _STUB)
    if a.site == b.site or (a.kind in TOLD_APART_BY_TEXT and not _one_holds_the_other(a.phrases, b.phrases)):
        return False
    is_dated = bool(a.published and b.published)
    has_event = _agree(a.deadline, b.deadline) or _agree(a.winners, b.winners)
    has_owner = _agree(a.number, b.number) or bool(a.buyer and b.buyer)
    if not has_title:
        has_name = bool(a.names) and a.names[:1] == b.names[:1]
        return has_name and has_owner and (has_event or (is_dated and _agree(a.number, b.number)))
    if has_owner:
        return is_dated or has_event
    is_unique = len(min(a.names[:1] + b.names[:1], key=len, default="")) >= _UNIQUE_NAME
    has_stub = is_dated and min(a.length, b.length) < _STUB
    return is_unique and not _differ(a.province, b.province) and (has_event or has_stub)


def _is_renumbered(a: Traits, b: Traits) -> bool:
    """Some portals print a number of their own. Lots and later calls have numbers that begin alike."""
    return a.number[:3] != b.number[:3] and _agree(a.deadline, b.deadline) and _agree(a.budget, b.budget)


def _precedes_call(other: Traits, call: Traits) -> bool:
    """A result from before a call belongs to an earlier purchase under the same name."""
    is_earlier = bool(other.published and call.published) and other.day < call.day - 1
    return is_earlier and call.kind == "tender" and other.kind not in ("plan", "tender") and other.round >= call.round


def _one_holds_the_other(a: tuple[int, ...], b: tuple[int, ...]) -> bool:
    """A portal may add lines of its own. Of a long text only the lowest hashes are known."""
    bound = min((each[-1] for each in (a, b) if len(each) == MOST_PHRASES), default=1 << 32)
    first, second = ({phrase for phrase in each if phrase <= bound} for each in (a, b))
    return bool(first and second) and (first <= second or second <= first)


def _agree(a: object, b: object) -> bool:
    return bool(a) and a == b


def _differ(a: object, b: object) -> bool:
    return bool(a and b) and a != b

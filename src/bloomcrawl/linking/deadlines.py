"""Until when a project takes bids. Corrections move a call's deadline, and a result ends it."""

from collections.abc import Sequence

from msgspec.structs import replace

from bloomcrawl.linking.traits import Traits

_RESULTS = ("candidates", "award", "contract", "cancellation")
_STAGES = {"tender": 0, "correction": 1}  # their order on one day; results come last


def open_until(project: Sequence[Sequence[Traits]]) -> list[int]:
    """For each notice, given as its copies: a Unix time, or 0 if it calls for no bids or states no deadline."""
    notices = [_merged(copies) for copies in project]
    if len(notices) == 1:  # as most projects are
        return [own_deadline(notices[0])]
    ends = [0] * len(notices)
    calls: list[int] = []
    followed: dict[int, list[int]] = {}  # the calls that each correction belongs to
    closed_lots: dict[int, set[str]] = {}
    closed_at: dict[int, int] = {}
    for at in sorted(range(len(notices)), key=lambda at: _order(notices[at])):
        notice = notices[at]
        earlier = [call for call in calls if _share_lots(notices[call], notice)]
        if notice.kind == "tender" or (notice.kind == "correction" and not earlier):
            calls.append(at)
            ends[at] = notice.deadline
        elif notice.kind == "correction":
            followed[at] = [call for call in earlier if not _is_replaced(notices, call, earlier)]
            for call in followed[at] if notice.deadline else ():
                # An earlier deadline for some lots leaves the others open.
                is_whole = _covers(notice, _lots_of(notice), notices[call])
                ends[call] = notice.deadline if is_whole else max(ends[call], notice.deadline)
        elif notice.kind in _RESULTS:
            # A failed call is often reported on the day on which the next one is made.
            older = [call for call in earlier if notices[call].day < notice.day]
            for call in older or earlier:
                if notice.round >= notices[call].round or (
                    notice.kind != "cancellation" and len(earlier) == 1 and older
                ):
                    closed_lots.setdefault(call, set()).update(_lots_of(notice))
                    if _covers(notice, closed_lots[call], notices[call]):
                        closed_at.setdefault(call, notice.appeared)
    for call, moment in closed_at.items():
        ends[call] = min(ends[call], moment)
    for at, its_calls in followed.items():
        ends[at] = max(ends[call] for call in its_calls)
    return ends


def own_deadline(notice: Traits) -> int:
    """`open_until` of a project that has no other notice."""
    return notice.deadline if notice.kind in _STAGES else 0


def _merged(copies: Sequence[Traits]) -> Traits:
    if len(copies) == 1:
        return copies[0]
    return replace(min(copies, key=_order), deadline=max(each.deadline for each in copies))


def _order(notice: Traits) -> tuple[int, int, str, int, int]:
    return notice.day, _STAGES.get(notice.kind, 2), notice.published, notice.deadline, notice.digest


def _lots_of(notice: Traits) -> set[str]:
    return set(notice.lots or notice.lots_in_text)


def _share_lots(call: Traits, notice: Traits) -> bool:
    return not (call.lots and _lots_of(notice)) or not _lots_of(notice).isdisjoint(call.lots)


def _covers(notice: Traits, lots: set[str], call: Traits) -> bool:
    """Whether these lots are all of the call's. A text may say `包1` of a project that has no other."""
    if not _lots_of(notice):
        return True
    return _lots_of(call) <= lots if _lots_of(call) else not notice.lots


def _is_replaced(notices: list[Traits], call: int, calls: list[int]) -> bool:
    """By a later call for the same lots. The calls are in their order."""
    old = notices[call]
    later = (notices[each] for each in calls[calls.index(call) + 1 :])
    return any(new.kind == "tender" and new.lots == old.lots and new.deadline != old.deadline for new in later)

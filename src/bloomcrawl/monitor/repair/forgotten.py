"""What alerts must remember of a forgotten or refetched notice, so that fetching it again does not make it news."""

from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import islice

from msgspec import Struct
from msgspec.json import decode

from bloomcrawl.crawl.state.records import Name, RecordTable
from bloomcrawl.store.contract import Key, Selection, Store

NEWS_FOR = timedelta(days=30)  # after it was first seen, a notice may still send an alert
_BATCH = 1000


class Arrival(Struct, frozen=True, array_like=True):
    """How a notice came into the store."""

    first_seen: datetime
    backfill: bool
    listed: int


FIRST_ARRIVALS = RecordTable("forgotten", Arrival)


def keep_arrivals(store: Store, selection: Selection, *, as_history: bool = False) -> None:
    entries = ((entry.key, entry.notice.first_seen, entry.backfill or as_history) for entry in store.entries(selection))
    arrivals: dict[Name, Arrival] = {}
    while batch := list(islice(entries, _BATCH)):
        known = store.lookup([key for key, *_ in batch])
        arrivals.clear()
        arrivals.update((_name(key), Arrival(seen, old, known[key].listed)) for key, seen, old in batch if key in known)
        FIRST_ARRIVALS.update(
            store, arrivals, lambda name, earlier: None if earlier and not as_history else arrivals[name]
        )


def first_arrivals(store: Store, keys: Collection[Key]) -> dict[Key, Arrival]:
    """For those of the keys that were once forgotten."""
    records = store.named_records(FIRST_ARRIVALS.kind, [_name(key) for key in keys])
    return {bytes.fromhex(record.name): decode(record.data or b"", type=Arrival) for record in records}


def _name(key: Key) -> Name:
    return "", key.hex()

"""The store's writes, over any backend. What needs no database is done before a write takes its turn."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from bloomcrawl.notice import Row, Tender
from bloomcrawl.store.backend import NO_FORECAST, Change, Forecast, Item, Version, View, timestamp
from bloomcrawl.store.contract import (
    DetailResult,
    Entry,
    Key,
    Known,
    ListedRow,
    PreparedRow,
    Record,
    Selection,
    State,
)
from bloomcrawl.store.links import add_links
from bloomcrawl.store.notice_reads import NoticeReads, storable_selection
from bloomcrawl.store.storable import (
    cleaned_row,
    drop_parts,
    fitted,
    prepare_row,
    restore_row,
    storable_facts,
    storable_row,
    storable_text,
    whole_row,
)

T = TypeVar("T")

_LONGEST_FAILURE = 10_000
_FACTS_REVISION = "facts revision"  # the kind of a record


class NoticeStore(NoticeReads):
    """Implements `Store`, where the methods are described."""

    @property
    def id(self) -> str:
        return self._backend.id

    def add_rows(self, rows: Sequence[ListedRow]) -> tuple[dict[Key, Known], set[Key]]:
        first = {each.key: each for each in reversed(rows)}
        storable = {key: self._storable(key, each.row, each.complete) for key, each in first.items()}

        def decide(view: View, change: Change) -> tuple[dict[Key, Known], set[Key]]:
            known, added, now = view.known(first), set(), timestamp()
            for each in rows:
                if (key := each.key) not in known:
                    listed = change.tick()
                    state, cursor = (State.COMPLETE, listed) if each.complete else (State.PENDING, 0)
                    item = Item(key, listed, each.site, now, each.backfill, state, each.row, cursor)
                    change.items.append((None, _with_row(item, storable[key])))
                    known[key] = Known(state, listed)
                    added.add(key)
            return known, added

        return self._change(decide, _forecast(storable, known=first)) if rows else ({}, set())

    def save(self, results: Sequence[DetailResult]) -> set[Key]:
        # Of several results for one key, the first success counts, or else the last failure.
        best: dict[Key, DetailResult] = {}
        for result in results:
            if result.key not in best or best[result.key].failure is not None:
                best[result.key] = result
        rows = {key: self._storable(key, each.prepared or each.row, each.failure is None) for key, each in best.items()}

        def decide(view: View, change: Change) -> set[Key]:
            missing, completed = {item.key: item for item in view.replaceable(best)}, set()
            for key, result in best.items():
                if (old := missing.get(key)) is None:
                    continue
                new = Item(
                    key, old.listed, old.site, old.first_seen, old.backfill, State.COMPLETE, old.row, change.tick()
                )
                if result.failure is None:
                    completed.add(key)
                else:
                    new.state, new.cursor = State.FAILED, old.cursor or new.cursor
                    new.failure = storable_text(result.failure[:_LONGEST_FAILURE])
                    new.failures, new.due_round = result.failures, result.due_round
                change.items.append((old, _with_row(new, rows[key])))
            return completed

        return self._change(decide, _forecast(rows, replaceable=best)) if results else set()

    def add_version(self, key: Key, row: Row) -> bool:
        text = _text_of(cleaned_row(row))

        def outdated(view: View) -> list[Item]:
            found = _complete(view, [key])
            return [item for item in found if _text_of(whole_row(self._backend, key, item.row)) != text]

        # Most rechecks find no edit. They must leave no parts of a large row behind, and need not take the lock.
        with self._backend.view() as view:
            if not outdated(view):
                return False
        stored = self._storable(key, row, True)

        def decide(view: View, change: Change) -> bool:
            for old in outdated(view):
                change.versions.append(Version(key, old.revision, timestamp(), old.row))
                new = replace(old, cursor=change.tick(), revision=old.revision + 1)
                change.items.append((old, _with_row(new, stored)))
            return bool(change.items)

        return self._change(decide, _forecast({key: stored}))

    def update_in_place(self, key: Key, change: Callable[[Row], Row]) -> bool:
        def write(old: Item, row: Row | PreparedRow, view: View, writes: Change) -> bool:
            if [item.cursor for item in _complete(view, [key])] == [old.cursor]:
                writes.items.append((old, _with_row(replace(old, cursor=writes.tick()), row)))
            return bool(writes.items)

        while True:  # until no other writer gets in between
            with self._backend.view() as view:
                found = _complete(view, [key])
            if not found or (row := change(former := whole_row(self._backend, key, found[0].row))) == former:
                return False
            if self._change(partial(write, found[0], self._storable(key, row, True))):
                return True

    def reopen(self, keys: Collection[Key], failure: str) -> set[Key]:
        text = storable_text(failure[:_LONGEST_FAILURE])

        def decide(view: View, change: Change) -> set[Key]:
            found = [item for item in _complete(view, keys) if not item.revision]
            for old in found:
                change.items.append((old, replace(old, state=State.FAILED, cursor=change.tick(), failure=text)))
            return {item.key for item in found}

        return self._change(decide) if keys else set()

    def set_facts(self, facts: Sequence[tuple[Entry, Tender | None]]) -> int:
        wanted = {entry.key: (entry.cursor, storable_facts(tender)) for entry, tender in facts}

        def decide(view: View, change: Change) -> int:
            for old in _complete(view, wanted) if wanted else ():
                cursor, tender = wanted[old.key]
                if old.cursor == cursor:
                    change.items.append((old, replace(old, row=replace(old.row, tender=tender))))
            add_links(view, change, renews_cursors=False)
            change.items = [(old, new) for old, new in change.items if old != new]
            change.tick()  # by which `copy` sees that the store has changed
            return len(change.items) + len(change.relinked)

        return self._backend.change(decide)

    def facts_revision(self) -> int:
        return sum(record.version for record in self.records(_FACTS_REVISION))

    def announce_facts(self) -> None:
        self.swap([Record(_FACTS_REVISION, "", "", b"", self.facts_revision())])  # if it fails, another has raised it
        self._backend.change(lambda _, change: change.tick())  # wakes the followers

    def make_due(self, site: str, keys: Collection[Key] | None = None) -> int:
        def decide(batch: list[Item], view: View, change: Change) -> int:
            missing = view.missing_by_key([item.key for item in batch])
            failed = [item for item in missing if item.state is State.FAILED and item.site == site]
            change.items += [(item, replace(item, due_round=0)) for item in failed if item.due_round]
            change.tick()
            return len(failed)

        return sum(self._backend.change(partial(decide, batch)) for batch in self._missing_batches(site, keys, None))

    def forget(self, selection: Selection) -> int:
        selection = storable_selection(selection)

        def remove(keys: list[Key], view: View, change: Change) -> int:
            pending = [item for item in view.missing_by_key(keys) if item.state is State.PENDING]
            change.items += [(item, None) for item in pending + view.notices(Selection(keys=keys), False, len(keys))]
            change.tick()
            return len(change.items)

        forgotten = 0
        for keys in filter(None, self._matching_keys(selection)):
            forgotten += self._change(partial(remove, keys))
            drop_parts(self._backend, keys)
        return forgotten

    def close(self) -> None:
        self._backend.close()

    def _storable(self, key: Key, row: Row | PreparedRow, is_complete: bool) -> Row | PreparedRow:
        """The row of a missing detail is stored as one value, and is not linked."""
        if is_complete:
            return fitted(self._backend, key, prepare_row(row) if isinstance(row, Row) else row)
        return storable_row(self._backend, key, row if isinstance(row, Row) else restore_row(row.head, row.content))

    def _change(self, decide: Callable[[View, Change], T], forecast: Forecast = NO_FORECAST) -> T:
        def with_links(view: View, change: Change) -> T:
            result = decide(view, change)
            add_links(view, change)
            return result

        return self._backend.change(with_links, forecast)


def _forecast(
    rows: dict[Key, Row | PreparedRow], known: Collection[Key] = (), replaceable: Collection[Key] = ()
) -> Forecast:
    prepared = {key: row for key, row in rows.items() if isinstance(row, PreparedRow)}
    terms = {term for row in prepared.values() if row.traits for term in row.traits.terms}
    return Forecast(known, replaceable, terms, {key: row.content for key, row in prepared.items()})


def _with_row(item: Item, row: Row | PreparedRow) -> Item:
    if isinstance(row, Row):
        item.row = row
    else:
        item.row, item.content, item.traits = row.head, row.content, row.traits
    return item


def _complete(view: View, keys: Collection[Key]) -> list[Item]:
    return [item for item in view.notices(Selection(keys=keys), False, len(keys)) if item.state is State.COMPLETE]


def _text_of(row: Row) -> object:
    return row.title, row.body, [(each.name, each.url) for each in row.attachments], row.fields

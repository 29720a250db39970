"""The writes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

from msgspec.structs import astuple, replace
from sqlalchemy import ClauseElement, Table, bindparam, case, select

from bloomcrawl.store.backend import Change, Item, View, record_id
from bloomcrawl.store.contract import Record, State
from bloomcrawl.store.location import Location
from bloomcrawl.store.sql.database import Database
from bloomcrawl.store.sql.formats import prepare
from bloomcrawl.store.sql.schema import (
    bodies,
    days,
    keys,
    link_lists,
    missing_details,
    notices,
    records,
    sites,
    store,
    tenders,
    versions,
)
from bloomcrawl.store.sql.statements import StatementRunner
from bloomcrawl.store.sql.view import SqlView, among
from bloomcrawl.store.storable import encode_json, pack, restore_row

T = TypeVar("T")

_LOCK_CLOCK = select(store.c.clock).with_for_update()
_SET_CLOCK = store.update().values(clock=bindparam("now", None))
_INSERT = {table: table.insert() for table in (keys, missing_details, notices, bodies, tenders, link_lists, versions)}
_DELETE = {table: table.delete().where(among(table.c[0])) for table in _INSERT}
_IS_RECORD = records.c.id == bindparam("record", None)
_IS_UNCHANGED = _IS_RECORD & (records.c.version == bindparam("old", None))
_FIND_RECORD = select(records.c.version).where(_IS_RECORD)
_DELETE_RECORD = records.delete().where(_IS_UNCHANGED)
_UPDATE_RECORD = (
    records.update().where(_IS_UNCHANGED).values(data=bindparam("content", None), version=bindparam("new", None))
)
_MOST_DELETED = 10_000


class SqlBackend:
    def __init__(self, location: Location, create: bool) -> None:
        self._database = Database(location)
        try:
            self.id = prepare(self._database, create)
        except BaseException:
            self.close()
            raise
        self.largest_value = self._database.largest_value
        insert = import_module(f"sqlalchemy.dialects.{location.kind}").insert
        self._add_counts = {
            table: _upsert_counts(insert(table), table, location.kind == "mysql") for table in (sites, days)
        }
        lists = insert(link_lists)
        self._set_list = (
            lists.on_duplicate_key_update(members=lists.inserted.members)
            if location.kind == "mysql"
            else lists.on_conflict_do_update(index_elements=["name"], set_={"members": lists.excluded.members})
        )
        self._add_record = (
            insert(records).prefix_with("IGNORE")
            if location.kind == "mysql"
            else insert(records).on_conflict_do_nothing()
        )

    @contextmanager
    def view(self) -> Iterator[View]:
        with self._database.connect() as runner:
            yield SqlView(runner)

    def change(self, decide: Callable[[View, Change], T]) -> T:
        def work(runner: StatementRunner) -> T:
            clock = runner.rows(_LOCK_CLOCK)[0][0]
            change = Change(clock)
            result = decide(SqlView(runner), change)
            if change.items or change.versions or change.clock != clock:
                self._write(runner, change)
            return result

        return self._database.transact(work)

    def swap(self, records: Sequence[Record], versions: Sequence[int]) -> list[bool]:
        pairs = list(zip(records, versions, strict=True))
        return self._database.transact(lambda runner: [self._swap(runner, *pair) for pair in pairs])

    def close(self) -> None:
        self._database.engine.dispose()

    def _write(self, runner: StatementRunner, change: Change) -> None:
        # New facts for a whole store must not write all of its text again.
        rewritten = [(old, new) for old, new in change.items if not (old and new and _has_same_text(old, new))]
        before = [old for old, _ in rewritten if old]
        after = [new for _, new in rewritten if new]
        removed = [old.key for old, new in change.items if old and not new]
        old_cursors = [item.cursor for item in before if item.cursor]
        old_missing = [item.listed for item in before if item.state is not State.COMPLETE]
        deleted: dict[Table, list[Any]]
        deleted = {
            keys: [old.key for old, new in rewritten if old and not (new and new.listed == old.listed)],
            versions: removed,
            missing_details: old_missing,
            notices: old_cursors,
            bodies: old_cursors,
            tenders: [old.listed for old, _ in change.items if old and old.links],
            link_lists: [name for name, members in change.link_lists.items() if not members],
        }
        for table, values in deleted.items():
            for start in range(0, len(values), _MOST_DELETED):
                runner.run(_DELETE[table], many=values[start : start + _MOST_DELETED])
        # `copy` may replace an item by one that was forgotten and listed again.
        added = [(new.key, new.listed) for old, new in rewritten if new and not (old and old.listed == new.listed)]
        runner.insert(_INSERT[keys], sorted(added))
        runner.insert(
            _INSERT[missing_details], [_missing_columns(item) for item in after if item.state is not State.COMPLETE]
        )
        runner.insert(_INSERT[notices], [_notice_columns(item) for item in after if item.cursor])
        runner.insert(_INSERT[bodies], [_body_columns(item) for item in after if item.cursor])
        runner.insert(_INSERT[tenders], [_tender_columns(new) for _, new in change.items if new and new.links])
        lists = [(name, b"".join(members)) for name, members in change.link_lists.items() if members]
        runner.insert(self._set_list, sorted(lists))
        kept = [(each.key, each.revision, each.replaced, encode_json(each.row)) for each in change.versions]
        runner.insert(_INSERT[versions], kept)
        by_site, by_day = change.counts()
        runner.insert(self._add_counts[sites], [(site, *astuple(counts)) for site, counts in by_site.items()])
        runner.insert(self._add_counts[days], [(*day, count) for day, count in by_day.items()])
        runner.run(_SET_CLOCK, now=change.clock)

    def _swap(self, runner: StatementRunner, record: Record, version: int) -> bool:
        kind, site, name, data, old = astuple(record)
        identity = record_id(kind, site, name)
        if old:
            statement = _DELETE_RECORD if data is None else _UPDATE_RECORD
            return runner.run(statement, record=identity, old=old, new=version, content=data) == 1
        if data is None:
            return not runner.rows(_FIND_RECORD, record=identity)
        return (
            runner.run(self._add_record, id=identity, kind=kind, site=site, name=name, version=version, data=data) == 1
        )


def _upsert_counts(insert: Any, table: Table, is_mysql: bool) -> ClauseElement:
    """Insert a row of counts, or add it to the one that is there."""
    new = insert.inserted if is_mysql else insert.excluded
    sums = {
        name: case((new[name] > old, new[name]), else_=old) if name == "last_new" else old + new[name]
        for name, old in table.c.items()
        if not old.primary_key
    }
    statement: ClauseElement = (
        insert.on_duplicate_key_update(sums)
        if is_mysql
        else insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=sums)
    )
    return statement


def _missing_columns(item: Item) -> tuple[Any, ...]:
    key, listed, site, first_seen, backfill, _, row, cursor, _, failure, failures, due_round, *_ = astuple(item)
    return listed, key, site, first_seen, backfill, cursor, failure, failures, due_round, row.url, encode_json(row)


def _notice_columns(item: Item) -> tuple[Any, ...]:
    key, listed, site, first_seen, backfill, state, row, cursor, revision, *_ = astuple(item)
    head = cursor, listed, key, site, item.day, first_seen, backfill, state is State.COMPLETE, revision
    return *head, row.id, row.url, row.title, row.published


def _tender_columns(item: Item) -> tuple[Any, ...]:
    assert item.row.tender and item.links
    *facts, winners, award_amount = astuple(item.row.tender)
    _, arrived, traits, project, duplicate_of, open_until = astuple(item.links)
    links = arrived, pack(traits), project, duplicate_of, open_until
    return item.listed, *facts, encode_json(winners).decode(), award_amount, *links


def _has_same_text(old: Item, new: Item) -> bool:
    return old.cursor == new.cursor and new == replace(
        old, links=new.links, row=replace(old.row, tender=new.row.tender)
    )


def _body_columns(item: Item) -> tuple[Any, ...]:
    row = restore_row(item.row, item.content)
    return item.cursor, encode_json(row.attachments).decode(), encode_json(row.fields).decode(), row.body, row.body_html

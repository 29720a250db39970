"""Storing a change."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import astuple, replace

from bloomcrawl.store.backend import Change, Item
from bloomcrawl.store.contract import Key, State
from bloomcrawl.store.sql.schema import (
    KEY,
    NUMBER,
    Table,
    bodies,
    days,
    keys,
    link_lists,
    missing_details,
    notices,
    sites,
    store,
    tenders,
    versions,
)
from bloomcrawl.store.sql.statements import StatementRunner, chunks
from bloomcrawl.store.storable import encode_content, encode_json, pack

_MOST_DELETED = 10_000
_SUM = "{old} + {new}"
_LATEST = "CASE WHEN {new} > {old} THEN {new} ELSE {old} END"
_HAS_KEY = f"t.listed = (SELECT k.listed FROM {keys} k WHERE k.key = v.column1)"
_IS_BODY_OF_KEY = (
    f"t.cursor = (SELECT n.cursor FROM {keys} k JOIN {notices} n ON n.listed = k.listed WHERE k.key = v.column1)"
)


def write_change(runner: StatementRunner, change: Change, staged: Mapping[Key, int]) -> None:
    """`staged` has the provisional cursors of the bodies that are already written."""
    # New facts for a whole store must not write all of its text again.
    rewritten = [(old, new) for old, new in change.items if not (old and new and _has_same_text(old, new))]
    after = [new for _, new in rewritten if new]
    _delete_old(runner, change, rewritten)
    # `copy` may replace an item by one that was forgotten and listed again.
    added = [(new.key, new.listed) for old, new in rewritten if new and not (old and old.listed == new.listed)]
    runner.insert(keys, sorted(added))
    runner.insert(missing_details, [_missing_columns(item) for item in after if item.state is not State.COMPLETE])
    runner.insert(notices, [_notice_columns(item) for item in after if item.cursor])
    _write_bodies(runner, [item for item in after if item.cursor], dict(staged))
    runner.insert(tenders, [_tender_columns(new) for _, new in change.items if new and new.links])
    _write_links(runner, change)
    runner.insert(
        versions, [(each.key, each.revision, each.replaced, encode_json(each.row)) for each in change.versions]
    )
    by_site, by_day = change.counts()
    counts = [(site, *astuple(each)) for site, each in by_site.items()]
    runner.upsert(sites, counts, notices=_SUM, failed=_SUM, pending=_SUM, last_new=_LATEST)
    runner.upsert(days, [(*day, count) for day, count in by_day.items()], notices=_SUM)
    runner.run(f"UPDATE {store} SET clock = ?", change.clock)


def _delete_old(runner: StatementRunner, change: Change, rewritten: list[tuple[Item | None, Item | None]]) -> None:
    before = [old for old, _ in rewritten if old]
    cursors = [item.cursor for item in before if item.cursor]
    _delete(runner, keys, [old.key for old, new in rewritten if old and not (new and new.listed == old.listed)])
    _delete(runner, versions, [old.key for old, new in rewritten if old and not new])
    _delete(runner, missing_details, [item.listed for item in before if item.state is not State.COMPLETE])
    _delete(runner, notices, cursors)
    _delete(runner, bodies, cursors)
    _delete(runner, tenders, [old.listed for old, _ in change.items if old and old.links])


def _delete(runner: StatementRunner, table: Table, values: list[Any]) -> None:
    for some in chunks(values, _MOST_DELETED):
        runner.run(f"DELETE FROM {table} WHERE {table}.{table.primary_key[0]} IN (?)", some)


def _write_bodies(runner: StatementRunner, items: list[Item], staged: dict[Key, int]) -> None:
    moves, rows = [], []
    for item in items:
        if item.content and item.key in staged:
            moves.append((staged.pop(item.key), item.cursor))
        else:
            rows.append((item.cursor, *astuple(item.content or encode_content(item.row))))
    runner.insert(bodies, rows)
    runner.update(bodies, "t.cursor = v.column1", {"staged": NUMBER, "cursor": NUMBER}, moves)
    _delete(runner, bodies, list(staged.values()))


def _write_links(runner: StatementRunner, change: Change) -> None:
    _delete(runner, link_lists, [name for name, members in change.link_lists.items() if not members])
    lists = [(name, b"".join(members)) for name, members in change.link_lists.items() if members]
    runner.upsert(link_lists, sorted(lists), members="{new}")
    links = [(each.key, each.project, each.duplicate_of, each.open_until) for each, _ in change.relinked]
    runner.update(tenders, _HAS_KEY, {"key": KEY, "project": KEY, "duplicate_of": KEY, "open_until": NUMBER}, links)
    cursors = [(each.key, cursor) for each, cursor in change.relinked if cursor]
    runner.update(bodies, _IS_BODY_OF_KEY, {"key": KEY, "cursor": NUMBER}, cursors)
    runner.update(notices, _HAS_KEY, {"key": KEY, "cursor": NUMBER}, cursors)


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

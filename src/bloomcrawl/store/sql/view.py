"""The queries."""

from collections.abc import Collection
from typing import Any

import msgspec

from bloomcrawl.linking.projects import Linked
from bloomcrawl.notice import Row, Tender
from bloomcrawl.store.backend import Forecast, Item, SiteCounts, Version, as_notice, split_keys
from bloomcrawl.store.contract import Entry, Key, Known, Record, Selection, State
from bloomcrawl.store.sql.conditions import order_of, where
from bloomcrawl.store.sql.schema import (
    BYTES,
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
from bloomcrawl.store.sql.statements import Rows, Select, StatementRunner, Values, chunks
from bloomcrawl.store.storable import decode_attachments, decode_row, unpack_traits

_MOST_LISTED = 10_000  # values in one `IN`; SQLite allows a statement 32,766, and a forecast has three lists
_NO_ROW = Row()

_FACTS = f"{tenders} t ON t.listed = n.listed"
_BODIES = f"{bodies} b ON b.cursor = n.cursor"
_ENTRIES = Select(
    notices.as_("n", "key", "cursor", "listed", "site", "first_seen", "backfill", "complete", "revision")
    | tenders.as_("t", "project", "duplicate_of", "open_until")
    | notices.as_("n", "id", "url", "title", "published")
    | bodies.as_("b", "attachments", "fields", "body", "body_html")
    | tenders.as_("t", *Tender.__struct_fields__),
    f"{notices} n LEFT JOIN {_FACTS} JOIN {_BODIES}",
)
_NOTICES = Select(_ENTRIES.columns | tenders.as_("t", "arrived", "traits"), _ENTRIES.source)
_MISSING = Select(
    missing_details.as_(
        "m", "key", "listed", "site", "first_seen", "backfill", "cursor", "failure", "failures", "due_round", "row"
    ),
    f"{missing_details} m",
)
_RECORDS = Select(records.as_("r", "kind", "site", "name", "data", "version"), f"{records} r")

# These take one list, of the values of their first column.
_KNOWN = Select(
    keys.as_("k") | missing_details.as_("m", "cursor"),
    f"{keys} k LEFT JOIN {missing_details} m ON m.listed = k.listed WHERE k.key IN (?)",
)
_MISSING_BY_KEY = Select(
    _MISSING.columns, f"{keys} k JOIN {missing_details} m ON m.listed = k.listed WHERE k.key IN (?)"
)
_REPLACEABLE = Select(
    {name: type_ for name, type_ in _MISSING.columns.items() if name != "m.row"}
    | {"CASE WHEN m.cursor > 0 THEN m.row END": BYTES},
    _MISSING_BY_KEY.source,
)
_LINKED = Select(
    keys.as_("k", "key") | tenders.as_("t", "arrived", "traits", "project", "duplicate_of", "open_until"),
    f"{keys} k JOIN {tenders} t ON t.listed = k.listed WHERE k.key IN (?)",
)
_LINK_LISTS = Select(link_lists.as_("l"), f"{link_lists} l WHERE l.name IN (?)")
_VERSIONS = Select(versions.as_("v"), f"{versions} v WHERE v.key IN (?)")


class SqlView:
    def __init__(self, runner: StatementRunner) -> None:
        self._runner = runner
        self._rows = runner.rows
        self._read_ahead: dict[str, tuple[set[bytes], Rows]] = {}  # by query: the values asked for, and their rows

    def take_turn(self, forecast: Forecast) -> int:
        """Lock the clock and return it. What the forecast names is read in the same round trip."""
        wanted = (_KNOWN, forecast.known), (_REPLACEABLE, forecast.replaceable), (_LINK_LISTS, forecast.link_lists)
        reads = [(query, [list(values)]) for query, values in wanted if 0 < len(values) <= _MOST_LISTED]
        lock = Select(store.as_("s", "clock"), f"{store} s{self._runner.for_update}")
        clock, *results = self._runner.rows_of_each([(lock, ()), *reads])
        for (query, (values,)), rows in zip(reads, results, strict=True):
            self._read_ahead[str(query)] = set(values), rows
        return int(clock[0][0])

    def clock(self) -> int:
        return int(self._rows(f"SELECT clock FROM {store}")[0][0])

    def known(self, keys: Collection[Key]) -> dict[Key, Known]:
        return {
            key: Known(State.COMPLETE if cursor is None else State.FAILED if cursor else State.PENDING, listed)
            for key, listed, cursor in self._rows_of(_KNOWN, keys)
        }

    def missing_by_key(self, keys: Collection[Key]) -> list[Item]:
        return [_missing_item(*row) for row in self._rows_of(_MISSING_BY_KEY, keys)]

    def replaceable(self, keys: Collection[Key]) -> list[Item]:
        return [_missing_item(*row) for row in self._rows_of(_REPLACEABLE, keys)]

    def missing_details(
        self, site: str | None, url: str | None, due_by: int | None, after: Key, limit: int
    ) -> list[Item]:
        wanted = {
            "m.key > ?": after,
            "m.site = ?": site,
            "m.url = ?": url,
            "(m.cursor = 0 OR m.due_round <= ?)": due_by,
        }
        given = {condition: value for condition, value in wanted.items() if value is not None}
        query = f"{_MISSING} WHERE {' AND '.join(given)} ORDER BY m.key LIMIT ?"
        return [_missing_item(*row) for row in self._rows(query, *given.values(), limit)]

    def notices(self, selection: Selection, newest_first: bool, limit: int) -> list[Item]:
        return list(map(_notice_item, self._selected(_NOTICES, selection, newest_first, limit)))

    def entries(self, selection: Selection, newest_first: bool, limit: int) -> list[Entry]:
        return list(map(_entry, self._selected(_ENTRIES, selection, newest_first, limit)))

    def count(self, selection: Selection) -> int:
        conditions, values = where(selection, self._runner.regexp)
        joins = f" JOIN {_FACTS}" * bool(selection.facts) + f" JOIN {_BODIES}" * bool(selection.words)
        return int(self._rows(f"SELECT count(*) FROM {notices} n{joins} {conditions}", *values)[0][0])

    def listed_between(self, after: int, through: int) -> list[Item]:
        # Missing details are read first. One that is completed between the two queries is then seen twice, not lost.
        missing = self._rows(f"{_MISSING} WHERE m.listed > ? AND m.listed <= ?", after, through)
        complete = self._rows(f"{_NOTICES} WHERE n.complete AND n.listed > ? AND n.listed <= ?", after, through)
        items = [_missing_item(*row) for row in missing] + [_notice_item(row) for row in complete]
        return list({item.key: item for item in items}.values())

    def versions(self, keys: Collection[Key]) -> list[Version]:
        found = sorted(self._rows_of(_VERSIONS, keys), key=lambda version: version[1])
        return [Version(key, revision, replaced, decode_row(row)) for key, revision, replaced, row in found]

    def linked(self, keys: Collection[Key]) -> list[Linked]:
        return [_linked(*row) for row in self._rows_of(_LINKED, keys)]

    def link_lists(self, names: Collection[bytes]) -> dict[bytes, list[Key]]:
        return {name: split_keys(members) for name, members in self._rows_of(_LINK_LISTS, names)}

    def keys(self, after: Key, limit: int) -> list[Key]:
        query = f"SELECT k.key FROM {keys} k WHERE k.key > ? ORDER BY k.key LIMIT ?"
        return [key for (key,) in self._rows(query, after, limit)]

    def site_totals(self) -> dict[str, SiteCounts]:
        return {site: SiteCounts(*counts) for site, *counts in self._rows(Select(sites.as_("s"), f"{sites} s"))}

    def daily(self, since: str, sites: Collection[str] | None) -> list[tuple[str, str, int]]:
        query = Select(days.as_("d"), f"{days} d WHERE d.day >= ?")
        if sites is None:
            return sorted(self._rows(query, since))
        return sorted(self._rows_of(query._replace(source=f"{query.source} AND d.site IN (?)"), sites, since))

    def records(self, kind: str, sites: Collection[str] | None, name: str | None) -> list[Record]:
        if sites is not None:
            found = self._rows_of(_records_where("r.kind = ? AND r.site IN (?)"), sites, kind)
        elif name is not None:
            found = self._rows(_records_where("r.kind = ? AND r.name = ?"), kind, name)
        else:
            found = self._rows(_records_where("r.kind = ?"), kind)
        return [Record(*row) for row in found]

    def records_by_id(self, ids: Collection[bytes]) -> list[Record]:
        return [Record(*row) for row in self._rows_of(_records_where("r.id IN (?)"), ids)]

    def record_groups(self) -> list[tuple[str, str]]:
        return [(kind, site) for kind, site in self._rows(f"SELECT DISTINCT kind, site FROM {records}")]

    def record_ids(self, kind: str, site: str) -> list[bytes]:
        return [id for (id,) in self._rows(f"SELECT id FROM {records} WHERE kind = ? AND site = ?", kind, site)]

    def _selected(self, query: Select, selection: Selection, newest_first: bool, limit: int) -> Rows:
        conditions, values = where(selection, self._runner.regexp)
        order = order_of(selection) + " DESC" * newest_first
        return self._rows(f"{query} {conditions} ORDER BY {order} LIMIT ?", *values, limit)

    def _rows_of(self, query: Select, many: Collection[Any], *before: Any) -> Rows:
        """The query's last value is a list."""
        found: list[Any] = []
        if ahead := self._read_ahead.get(str(query)):
            asked, rows = ahead
            many = set(many)
            found, many = [row for row in rows if row[0] in many], many - asked
        for some in chunks(list(many), _MOST_LISTED):
            found += self._runner.rows_of_each([(query, [*before, some])])[0]
        return found


def _records_where(condition: str) -> Select:
    return Select(_RECORDS.columns, f"{_RECORDS.source} WHERE {condition}")


def _missing_item(*columns: Any) -> Item:
    key, listed, site, first_seen, backfill, cursor, failure, failures, due_round, row = columns
    state, row = State.FAILED if cursor else State.PENDING, decode_row(row) if row else _NO_ROW
    return Item(key, listed, site, first_seen, bool(backfill), state, row, cursor, 0, failure, failures, due_round)


def _notice_item(columns: Values) -> Item:
    key, cursor, listed, site, first_seen, backfill, complete, revision, *links = columns[:11]
    state, row = State.COMPLETE if complete else State.FAILED, _row(columns[11:-2])
    linked = _linked(key, *columns[-2:], *links) if row.tender else None
    return Item(key, listed, site, first_seen, bool(backfill), state, row, cursor, revision, links=linked)


def _entry(columns: Values) -> Entry:
    key, cursor, listed, site, first_seen, backfill, complete, revision, project, original, until = columns[:11]
    notice = as_notice(key, site, first_seen, bool(complete), _row(columns[11:]), project, original, until)
    return Entry(key, cursor, bool(backfill), revision, notice, listed)


def _row(columns: Values) -> Row:
    notice_id, url, title, published, attachments, fields, body, body_html = columns[:8]
    return Row(
        id=notice_id,
        url=url,
        title=title,
        published=published,
        body=body,
        body_html=body_html,
        attachments=[] if attachments == "[]" else decode_attachments(attachments),
        fields={} if fields == "{}" else msgspec.json.decode(fields),
        tender=None if columns[8] is None else _tender(columns[8:]),
    )


def _tender(columns: Values) -> Tender:
    kind, number, name, buyer, agency, province, city, budget, currency, deadline, winners, award_amount = columns
    return Tender(
        kind=kind,
        project_number=number,
        project_name=name,
        buyer=buyer,
        agency=agency,
        province=province,
        city=city,
        budget=budget,
        currency=currency,
        deadline=deadline,
        winners=[] if winners == "[]" else msgspec.json.decode(winners),
        award_amount=award_amount,
    )


def _linked(key: Key, arrived: int, traits: bytes, project: Key, duplicate_of: Key | None, open_until: int) -> Linked:
    return Linked(key, arrived, unpack_traits(traits), project, duplicate_of or None, open_until)

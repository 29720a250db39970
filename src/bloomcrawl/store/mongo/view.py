"""The queries, and the shape of the documents."""

import re
from collections.abc import Collection, Iterable, Iterator

import msgspec
from msgspec.structs import asdict
from pymongo import IndexModel
from pymongo.cursor import Cursor
from pymongo.database import Database

from bloomcrawl.linking.projects import Linked
from bloomcrawl.notice import Row
from bloomcrawl.store.backend import Item, SiteCounts, Version, split_keys, timestamp
from bloomcrawl.store.contract import Entry, FactFilter, Key, Known, Record, Selection, State
from bloomcrawl.store.mongo.journal import Document, Journal
from bloomcrawl.store.storable import IN_PARTS, decode_row, encode_json, pack, restore_row, unpack_traits

_KEY_INDEX = ["_id", "listed", "state"]  # answers a lookup without reading a document
_IS_MISSING = {"owed": True}  # the stored name for a missing detail
_ADMITTED = {"listed": {"$gt": 0}}  # of a forgotten notice only the key remains, which stops a late step
INDEXES = {
    "bloomcrawl_notices": [
        IndexModel(_KEY_INDEX, name="keys"),
        IndexModel(["listed"]),
        IndexModel(["cursor", "day"]),
        IndexModel(["site", "cursor", "day"]),
        IndexModel([("url", "hashed")]),
        IndexModel(["site", "_id"], partialFilterExpression=_IS_MISSING),
        IndexModel(["owed", "_id"], partialFilterExpression=_IS_MISSING),
    ],
    "bloomcrawl_versions": [IndexModel(["key"])],
    "bloomcrawl_days": [IndexModel(["_id.day"])],
    "bloomcrawl_records": [IndexModel(["kind", "site"])],
}


def to_document(item: Item) -> Document:
    row = restore_row(item.row, item.content)
    document = asdict(item) | asdict(row)
    del document["key"], document["row"], document["content"], document["traits"]
    return document | {
        "attachments": msgspec.to_builtins(row.attachments),
        "fields": encode_json(row.fields).decode(),  # BSON has no room for every JSON name and number
        "tender": msgspec.to_builtins(row.tender),
        "links": item.links and links_document(item.links),
        "day": item.day,
        "owed": item.state is not State.COMPLETE,
    }


def links_document(links: Linked) -> Document:
    return asdict(links) | {"traits": pack(links.traits)}


def _items(documents: Iterable[Document]) -> list[Item]:
    items = []
    for document in documents:
        row = msgspec.convert(document | {"fields": msgspec.json.decode(document["fields"])}, Row)
        links = _linked(document["links"]) if document.get("links") else None
        items.append(msgspec.convert(document | {"key": document["_id"], "row": row, "links": links}, Item))
    return items


def _linked(links: Document) -> Linked:
    fields: Document = links | {"traits": unpack_traits(links["traits"])}
    return Linked(**fields)


def _fact_conditions(facts: FactFilter) -> Iterator[Document]:
    yield {"tender.kind": {"$in": list(facts.kinds)} if facts.kinds else {"$exists": True}}
    if facts.provinces or facts.cities:
        yield {
            "$or": [{"tender.province": {"$in": list(facts.provinces)}}, {"tender.city": {"$in": list(facts.cities)}}]
        }
    if facts.min_budget is not None:
        yield {"tender.budget": {"$gte": facts.min_budget}}
    if facts.max_budget is not None:
        yield {"tender.budget": {"$lte": facts.max_budget}}
    if facts.open_at:
        yield {"links.open_until": {"$gte": facts.open_at.timestamp()}}


class MongoView:
    def __init__(self, database: Database[Document], journal: Journal) -> None:
        self._database = database
        self._notices = database.bloomcrawl_notices
        self._finish_writes = journal.finish_writes

    def clock(self) -> int:
        return int(self._finish_writes()["clock"])

    def known(self, keys: Collection[Key]) -> dict[Key, Known]:
        found = self._from_key_index({"$in": list(keys)}).batch_size(len(keys) + 1)
        return {each["_id"]: Known(State(each["state"]), each["listed"]) for each in found}

    def missing_by_key(self, keys: Collection[Key]) -> list[Item]:
        return _items(self._notices.find({"_id": {"$in": list(keys)}} | _IS_MISSING))

    def replaceable(self, keys: Collection[Key]) -> list[Item]:
        return self.missing_by_key(keys)

    def missing_details(
        self, site: str | None, url: str | None, due_by: int | None, after: Key, limit: int
    ) -> list[Item]:
        self._finish_writes()
        query: Document = {"_id": {"$gt": after}, **_IS_MISSING}
        query |= {name: value for name, value in (("site", site), ("url", url)) if value is not None}
        if due_by is not None:
            query["$or"] = [{"state": State.PENDING}, {"due_round": {"$lte": due_by}}]
        return _items(self._notices.find(query).sort("_id").limit(limit)) if limit else []

    def notices(self, selection: Selection, newest_first: bool, limit: int) -> list[Item]:
        order = "listed" if selection.by_listed else "cursor"
        return _items(self._notices.find(self._query(selection)).sort(order, -1 if newest_first else 1).limit(limit))

    def entries(self, selection: Selection, newest_first: bool, limit: int) -> list[Entry]:
        return [item.entry() for item in self.notices(selection, newest_first, limit)]

    def count(self, selection: Selection) -> int:
        return self._notices.count_documents(self._query(selection))

    def listed_between(self, after: int, through: int) -> list[Item]:
        return _items(self._notices.find({"listed": {"$gt": after, "$lte": through}}))

    def versions(self, keys: Collection[Key]) -> list[Version]:
        found = self._database.bloomcrawl_versions.find({"key": {"$in": list(keys)}}).sort("revision")
        return [Version(each["key"], each["revision"], each["replaced"], decode_row(each["row"])) for each in found]

    def linked(self, keys: Collection[Key]) -> list[Linked]:
        found = self._notices.find({"_id": {"$in": list(keys)}}, ["links"])
        return [_linked(each["links"]) for each in found if each.get("links")]

    def link_lists(self, names: Collection[bytes]) -> dict[bytes, list[Key]]:
        found = self._database.bloomcrawl_links.find({"_id": {"$in": list(names)}}) if names else ()
        return {each["_id"]: split_keys(each["members"]) for each in found if each["members"]}

    def keys(self, after: Key, limit: int) -> list[Key]:
        self._finish_writes()
        return [each["_id"] for each in self._from_key_index({"$gt": after}).sort("_id").limit(limit)]

    def site_totals(self) -> dict[str, SiteCounts]:
        self._finish_writes()
        return {each["_id"]: msgspec.convert(each, SiteCounts) for each in self._database.bloomcrawl_sites.find()}

    def daily(self, since: str, sites: Collection[str] | None) -> list[tuple[str, str, int]]:
        self._finish_writes()
        of_sites = {} if sites is None else {"_id.site": {"$in": list(sites)}}
        found = self._database.bloomcrawl_days.find({"_id.day": {"$gte": since}, **of_sites}).sort("_id.day")
        return [(each["_id"]["day"], each["_id"]["site"], each["notices"]) for each in found]

    def records(self, kind: str, sites: Collection[str] | None, name: str | None) -> list[Record]:
        if sites is None:
            return self._records({"kind": kind} | ({} if name is None else {"name": name}))
        return self._records({"kind": kind, "site": {"$in": list(sites)}})

    def records_by_id(self, ids: Collection[bytes]) -> list[Record]:
        return self._records({"_id": {"$in": list(ids)}})

    def _records(self, query: Document) -> list[Record]:
        return [msgspec.convert(each, Record) for each in self._database.bloomcrawl_records.find(query)]

    def record_groups(self) -> list[tuple[str, str]]:
        records = self._database.bloomcrawl_records
        return [(kind, site) for kind in records.distinct("kind") for site in records.distinct("site", {"kind": kind})]

    def record_ids(self, kind: str, site: str) -> list[bytes]:
        return [each["_id"] for each in self._database.bloomcrawl_records.find({"kind": kind, "site": site}, ["_id"])]

    def _from_key_index(self, keys: Document) -> Cursor[Document]:
        return self._notices.find({"_id": keys} | _ADMITTED, _KEY_INDEX, hint="keys")

    def _query(self, selection: Selection) -> Document:
        clock = self.clock()  # above it, a write may be half applied
        through = clock if selection.through is None else min(clock, selection.through)
        span = {"$gt": selection.after, "$lte": through}
        conditions: list[Document] = [
            {"listed": span, "cursor": {"$gt": 0, "$lte": clock}} if selection.by_listed else {"cursor": span}
        ]
        if selection.keys is not None:
            conditions.append({"_id": {"$in": list(selection.keys)}})
        if selection.url is not None:
            conditions.append({"url": selection.url})
        if selection.sites is not None:
            conditions.append({"site": {"$in": list(selection.sites)}})
        if selection.since:
            conditions.append({"day": {"$gte": selection.since.isoformat()}})
        if selection.until:
            conditions.append({"day": {"$lte": selection.until.isoformat()}})
        if selection.seen_since:
            conditions.append({"first_seen": {"$gte": timestamp(selection.seen_since)}})
        if selection.facts:
            conditions += _fact_conditions(selection.facts)
        for word in selection.words:
            pattern = {"$regex": re.escape(word), "$options": "i"}
            texts = [{name: pattern} for name in ("title", "body", "attachments.text")]
            conditions.append({"$or": [*texts, {"fields": {"$regex": IN_PARTS}}]})
        return {"$and": conditions}

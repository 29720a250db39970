"""Connecting, and the writes."""

import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from msgspec.structs import asdict
from pymongo import MongoClient, ReadPreference, WriteConcern, errors
from pymongo.read_concern import ReadConcern
from pymongo.uri_parser import parse_uri

from bloomcrawl.errors import BadInput, BloomcrawlError, Unavailable
from bloomcrawl.store.backend import (
    LARGEST_VALUE,
    NO_FORECAST,
    STORE_FORMAT,
    Change,
    Forecast,
    View,
    disk_full,
    newer_format,
    no_store,
    record_id,
)
from bloomcrawl.store.contract import Record
from bloomcrawl.store.location import Location
from bloomcrawl.store.mongo.journal import HEAD, Document, Journal, Step
from bloomcrawl.store.mongo.view import INDEXES, MongoView, links_document, to_document
from bloomcrawl.store.storable import encode_json

T = TypeVar("T")

_TIMEOUTS = {"serverSelectionTimeoutMS": 5_000, "connectTimeoutMS": 10_000, "socketTimeoutMS": 600_000}
_REFUSED_CODES = {13, 18, 73}  # not allowed, wrong password, bad name
_UNAVAILABLE_CODES = {6, 7, 43, 50, 64, 89, 91, 175, 189, 262, 9001, 10107, 11600, 11601, 11602, 13435, 13436}
_DISK_FULL_CODE = 14031


class MongoBackend:
    largest_value = LARGEST_VALUE

    def __init__(self, location: Location, create: bool) -> None:
        self._shown = location.shown
        timeouts: Document = {name: ms for name, ms in _TIMEOUTS.items() if name.lower() not in location.url.lower()}
        try:
            parse_uri(location.url)  # the client would only warn of a wrong option
            self._client: MongoClient[Document] = MongoClient(location.url, **timeouts)
            self._database = self._client.get_default_database(
                "bloomcrawl",
                read_preference=ReadPreference.PRIMARY,
                read_concern=ReadConcern("majority"),  # a cursor that was given out must survive a failover
                write_concern=WriteConcern("majority", j=True),
            )
        except (errors.PyMongoError, ValueError, OSError):  # their messages may quote a secret
            raise BadInput(f"The URL of the store {location.shown} has a wrong host, port, name or option") from None
        self._journal = Journal(self._database)
        try:
            with self._translating_errors():
                self.id = self._prepare(create)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def view(self) -> Iterator[View]:
        with self._translating_errors():
            yield MongoView(self._database, self._journal)

    def change(self, decide: Callable[[View, Change], T], forecast: Forecast = NO_FORECAST) -> T:
        results: list[T] = []

        def plan(clock: int) -> tuple[int, list[Step]]:
            change = Change(clock)
            results.append(decide(view, change))
            return change.clock, list(_steps(change))

        with self.view() as view:
            self._journal.commit(plan)
        return results[-1]

    def swap(self, records: Sequence[Record], versions: Sequence[int]) -> list[bool]:
        with self._translating_errors():
            return [self._swap(record, version) for record, version in zip(records, versions, strict=True)]

    def close(self) -> None:
        self._client.close()

    def _swap(self, record: Record, version: int) -> bool:
        records = self._database.bloomcrawl_records
        identity = {"_id": record_id(record.kind, record.site, record.name)}
        unchanged, document = identity | {"version": record.version}, asdict(record) | {"version": version}
        if record.version and record.data is None:
            return records.delete_one(unchanged).deleted_count == 1
        if record.version:
            return records.replace_one(unchanged, document).matched_count == 1
        if record.data is None:
            return not records.count_documents(identity)
        with suppress(errors.DuplicateKeyError):
            return records.insert_one(identity | document).acknowledged
        return False

    def _prepare(self, create: bool) -> str:
        heads = self._database.bloomcrawl_store
        while not (head := heads.find_one(HEAD)):
            if not create:
                raise no_store(self._shown)
            for collection, indexes in INDEXES.items():
                self._database[collection].create_indexes(indexes)
            with suppress(errors.DuplicateKeyError):  # another process was quicker
                new = {"id": uuid.uuid4().hex, "format": STORE_FORMAT, "clock": 0, "serial": 0, "plan": None, "turn": 0}
                heads.insert_one(HEAD | new)
        if head["format"] > STORE_FORMAT:
            raise newer_format(self._shown, head["format"])
        if head["format"] < STORE_FORMAT:  # format 2 only adds fields, which older releases would not keep up
            heads.update_one(HEAD | {"format": head["format"]}, {"$set": {"format": STORE_FORMAT}})
        return str(head["id"])

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except errors.PyMongoError as error:
            code, message = (
                getattr(error, "code", None),
                re.split(r", full error| \(configured|, Timeout", str(error))[0],
            )
            if isinstance(error, errors.BulkWriteError):
                failure = (error.details["writeConcernErrors"] + error.details["writeErrors"])[0]
                code, message = failure["code"], failure["errmsg"]
            if code == _DISK_FULL_CODE or "No space left" in message:
                raise disk_full(self._shown, message) from None
            if code in _REFUSED_CODES or isinstance(error, errors.ConfigurationError):
                raise BadInput(f"The store {self._shown} cannot be used: {message}") from None
            if code in _UNAVAILABLE_CODES or isinstance(error, errors.ConnectionFailure):
                raise Unavailable(f"The store {self._shown} does not answer: {message}") from None
            raise BloomcrawlError(f"The store {self._shown} failed: {message}") from None


def _steps(change: Change) -> Iterator[Step]:
    for old, new in change.items:
        if new:
            yield Step("bloomcrawl_notices", "replace", {"_id": new.key}, to_document(new))
        elif old:
            yield Step("bloomcrawl_notices", "replace", {"_id": old.key}, {})
            if old.revision:
                yield Step("bloomcrawl_versions", "delete", {"key": old.key}, {})
    for links, cursor in change.relinked:
        values = {"links": links_document(links)} | ({"cursor": cursor} if cursor else {})
        yield Step("bloomcrawl_notices", "update", {"_id": links.key}, {"set": values})
    for name, members in change.link_lists.items():  # an empty one stays, and stops a late step
        yield Step("bloomcrawl_links", "replace", {"_id": name}, {"members": b"".join(members)})
    for version in change.versions:
        document = asdict(version) | {"row": encode_json(version.row)}
        yield Step("bloomcrawl_versions", "replace", {"_id": f"{version.key.hex()} {version.revision}"}, document)
    by_site, by_day = change.counts()
    for site, counts in by_site.items():
        added = asdict(counts)
        latest = {"last_new": added.pop("last_new")}
        yield Step("bloomcrawl_sites", "update", {"_id": site}, {"inc": added, "max": latest})
    for (day, site), notices in by_day.items():
        yield Step("bloomcrawl_days", "update", {"_id": {"day": day, "site": site}}, {"inc": {"notices": notices}})

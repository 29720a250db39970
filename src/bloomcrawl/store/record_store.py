"""The records of the store, over any backend."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.store.backend import LARGEST_VALUE, StoreBackend, record_id
from bloomcrawl.store.contract import (
    Record,
)
from bloomcrawl.store.storable import (
    storable_text,
)


class RecordStore:
    def __init__(self, backend: StoreBackend) -> None:
        self._backend = backend

    def records(self, kind: str, sites: Collection[str] | None = None, name: str | None = None) -> list[Record]:
        if sites is not None and name is not None:
            found = self.named_records(kind, [(site, name) for site in sites])
        else:
            with self._backend.view() as view:
                found = view.records(kind, sites, name and storable_text(name))
        return sorted(found, key=lambda record: (record.site, record.name))

    def named_records(self, kind: str, names: Collection[tuple[str, str]]) -> list[Record]:
        with self._backend.view() as view:
            return view.records_by_id([record_id(kind, site, storable_text(name)) for site, name in names])

    def swap(self, records: Sequence[Record]) -> list[bool]:
        for record in records:
            if len(record.data or b"") > LARGEST_VALUE:
                raise BloomcrawlError(f"The {record.kind} record of {record.site} is over {LARGEST_VALUE >> 20} MiB")
        records = [replace(record, name=storable_text(record.name)) for record in records]
        return self._backend.swap(records, [record.version + 1 for record in records]) if records else []

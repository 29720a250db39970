"""The store's reads, over any backend."""

from collections.abc import Collection, Iterator
from datetime import date, datetime

from msgspec.structs import replace

from bloomcrawl.notice import Notice
from bloomcrawl.store.backend import Item, timestamp
from bloomcrawl.store.contract import (
    Entry,
    FactFilter,
    Key,
    Known,
    MissingDetail,
    Selection,
    SiteTotals,
    State,
)
from bloomcrawl.store.record_store import RecordStore
from bloomcrawl.store.storable import (
    PART,
    storable_text,
    whole_notice,
    whole_row,
)

NOTICE_BATCH = 200  # notices in memory at once
_KEY_BATCH = 20_000


class NoticeReads(RecordStore):
    def lookup(self, keys: Collection[Key]) -> dict[Key, Known]:
        with self._backend.view() as view:
            return view.known(keys)

    def project(self, project: Key) -> list[Entry]:
        with self._backend.view() as view:
            keys = view.link_lists([project]).get(project, [project])
            found = view.notices(Selection(keys=keys), False, len(keys))
        members = {item.links.arrived: item for item in found if item.links and item.links.project == project}
        return [self._whole(members[arrived].entry()) for arrived in sorted(members)]

    def versions(self, key: Key) -> list[tuple[datetime, Notice]]:
        with self._backend.view() as view:
            items, versions = view.notices(Selection(keys=[key]), False, 1), view.versions([key])
        return [
            (datetime.fromisoformat(version.replaced), self._whole(replace(item, row=version.row).entry()).notice)
            for item in items
            for version in versions
        ]

    def missing_details(
        self, site: str, due_by: int | None = None, after: Key = b"", limit: int = 1000
    ) -> list[MissingDetail]:
        with self._backend.view() as view:
            items = view.missing_details(site, None, due_by, after, limit)
        return [self._missing_detail(item) for item in items]

    def find_missing_details(self, keys: Collection[Key] = (), url: str | None = None) -> list[MissingDetail]:
        items = {item.key: item for batch in self._missing_batches(None, keys, None) for item in batch}
        if url is not None:
            items |= {
                item.key: item for batch in self._missing_batches(None, None, storable_text(url)) for item in batch
            }
        return [self._missing_detail(items[key]) for key in sorted(items)]

    def entries(self, selection: Selection, newest_first: bool = False, limit: int | None = None) -> Iterator[Entry]:
        selection = storable_selection(selection)
        while limit is None or limit > 0:
            size = min(limit or NOTICE_BATCH, NOTICE_BATCH)
            with self._backend.view() as view:
                batch = view.entries(selection, newest_first, size)
            yield from map(self._whole, batch)
            if len(batch) < size:
                return
            last = batch[-1].listed if selection.by_listed else batch[-1].cursor
            selection = replace(selection, through=last - 1) if newest_first else replace(selection, after=last)
            limit = limit and limit - size

    def cursor(self) -> int:
        with self._backend.view() as view:
            return view.clock()

    def count(self, selection: Selection) -> int:
        with self._backend.view() as view:
            return view.count(storable_selection(selection))

    def keys(self, after: Key = b"") -> Iterator[list[Key]]:
        while True:
            with self._backend.view() as view:
                batch = view.keys(after, _KEY_BATCH)
            if not batch:
                return
            after = batch[-1]
            yield batch

    def site_totals(self) -> dict[str, SiteTotals]:
        with self._backend.view() as view:
            return {
                site: SiteTotals(
                    c.notices, c.failed, c.pending, datetime.fromisoformat(c.last_new) if c.notices else None
                )
                for site, c in view.site_totals().items()
                if c.notices or c.pending
            }

    def site_names(self) -> list[str]:
        with self._backend.view() as view:
            return sorted(
                {*view.site_totals(), *(site for kind, site in view.record_groups() if site and kind != PART)}
            )

    def daily(self, since: date, sites: Collection[str] | None = None) -> dict[str, dict[date, int]]:
        counts: dict[str, dict[date, int]] = {}
        with self._backend.view() as view:
            for day, site, notices in view.daily(since.isoformat(), sites):
                if notices:
                    counts.setdefault(site, {})[date.fromisoformat(day)] = notices
        return counts

    def _missing_batches(self, site: str | None, keys: Collection[Key] | None, url: str | None) -> Iterator[list[Item]]:
        """The missing details of the keys if keys are given, or else those of the site and URL."""
        after = b""
        while True:
            with self._backend.view() as view:
                batch = (
                    view.missing_details(site, url, None, after, NOTICE_BATCH)
                    if keys is None
                    else view.missing_by_key(keys)
                )
            if batch:
                yield batch
            if keys is not None or len(batch) < NOTICE_BATCH:
                return
            after = batch[-1].key

    def _matching_keys(self, selection: Selection) -> Iterator[list[Key]]:
        # Missing details come first. One that is completed meanwhile is then found again among the notices.
        for site in [None] if selection.sites is None else selection.sites:
            for batch in self._missing_batches(site, selection.keys, selection.url):
                yield [item.key for item in batch if _is_pending_match(item, selection)]
        # Not bounded by the cursor, since removing a notice renews the cursors of the others in its project.
        start = self.cursor()
        while True:
            with self._backend.view() as view:
                batch = view.notices(selection, False, NOTICE_BATCH)
            if not batch:
                return
            yield [item.key for item in batch if item.listed <= start]
            selection = replace(selection, after=batch[-1].listed if selection.by_listed else batch[-1].cursor)

    def _missing_detail(self, item: Item) -> MissingDetail:
        row = whole_row(self._backend, item.key, item.row)
        return MissingDetail(item.key, item.site, row, item.backfill, item.failure, item.failures, item.due_round)

    def _whole(self, entry: Entry) -> Entry:
        notice = whole_notice(self._backend, entry.key, entry.notice)
        return entry if notice is entry.notice else replace(entry, notice=notice)


def storable_selection(selection: Selection) -> Selection:
    return replace(
        selection,
        url=selection.url and storable_text(selection.url),
        sites=selection.sites and [storable_text(site) for site in selection.sites],
        words=[storable_text(word) for word in selection.words if word],
        facts=selection.facts and _storable_places(selection.facts),
    )


def _storable_places(facts: FactFilter) -> FactFilter:
    provinces, cities = ([storable_text(name) for name in names] for names in (facts.provinces, facts.cities))
    return replace(facts, provinces=provinces, cities=cities)


def _is_pending_match(item: Item, selection: Selection) -> bool:
    """Pending rows are few and have no cursor, so they are matched here and not by a query."""
    texts = (item.row.title or "").lower(), (item.row.body or "").lower()
    return (
        item.state is State.PENDING
        and selection.facts is None
        and selection.after < item.listed <= (item.listed if selection.through is None else selection.through)
        and (selection.sites is None or item.site in selection.sites)
        and selection.url in (None, item.row.url)
        and str(selection.since or date.min) <= item.day <= str(selection.until or date.max)
        and (selection.seen_since is None or item.first_seen >= timestamp(selection.seen_since))
        and all(any(word.lower() in text for text in texts) for word in selection.words)
    )

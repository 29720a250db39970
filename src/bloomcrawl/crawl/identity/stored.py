"""What the store holds under a key, and whether a row has the same text."""

import re
from collections.abc import Awaitable, Callable, Collection
from datetime import date, timedelta

from msgspec import Struct

from bloomcrawl.crawl.identity.addresses import HOST, differences, parts_of
from bloomcrawl.notice import Row, row_of
from bloomcrawl.store.contract import Entry, Key, Selection, Store

MOST_SEARCHED = 2000  # notices, for the rows of one page

ReadWhole = Callable[[Row], Awaitable[Row | None]]  # a row with its detail; None if that cannot be read

_PICTURE = re.compile(r'<img [^>]*?src="([^"]*)"')


class StoredRow(Struct, frozen=True):
    key: Key
    site: str
    row: Row
    is_complete: bool = False
    revision: int = 0


def read_stored(store: Store, keys: Collection[Key]) -> dict[Key, StoredRow]:
    # Missing details first: one that is stored meanwhile is then seen twice, and not never.
    found = {each.key: StoredRow(each.key, each.site, each.row) for each in store.find_missing_details(keys)}
    return found | {entry.key: _of_entry(entry) for entry in store.entries(Selection(keys=keys))}


def search_stored(store: Store, site: str, days: Collection[str]) -> list[StoredRow]:
    """The site's notices of about these days, or its latest if a day is unknown. It scans the site's index."""
    selection = Selection(sites=[site])
    if all(days):
        first, last = date.fromisoformat(min(days)), date.fromisoformat(max(days))
        selection = Selection(sites=[site], since=first - timedelta(1), until=last + timedelta(1))
    return [_of_entry(entry) for entry in store.entries(selection, newest_first=True, limit=MOST_SEARCHED)]


def has_same_content(one: Row | None, other: Row | None, *, with_links: bool) -> bool | None:
    """None if either has no content to compare."""
    if not (one and other and (one.body or one.attachments) and (other.body or other.attachments)):
        return None
    texts = [("".join((row.body or "").split()), [file.name for file in row.attachments]) for row in (one, other)]
    if texts[0] != texts[1] or not with_links:
        return texts[0] == texts[1]
    ones, others = _links(one), _links(other)
    pairs = zip(ones, others, strict=False)
    return len(ones) == len(others) and all(differences(parts_of(a), parts_of(b)) <= {HOST} for a, b in pairs)


def _links(row: Row) -> list[str]:
    return [*(file.url for file in row.attachments), *_PICTURE.findall(row.body_html or "")]


def _of_entry(entry: Entry) -> StoredRow:
    return StoredRow(entry.key, entry.notice.site, row_of(entry.notice), entry.notice.complete, entry.revision)

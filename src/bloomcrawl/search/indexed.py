"""What both kinds of index keep of a notice, and how they tell that they no longer fit the store."""

from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from bloomcrawl.notice import Notice
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.folding import fold, folded_codes, folded_text
from bloomcrawl.store.contract import Entry, Selection, Store

INDEX_BATCH_NOTICES = 10_000
LEAST_STALE_ROWS = 10_000


class IndexedTexts(NamedTuple):
    text: str
    codes: str
    buyer: str
    winner: str


def texts_of(notice: Notice) -> IndexedTexts:
    """Folded."""
    buyer, winners = (notice.tender.buyer, notice.tender.winners) if notice.tender else (None, [])
    return IndexedTexts(folded_text(notice), folded_codes(notice), fold(buyer or ""), "\n".join(map(fold, winners)))


def labels_of(notice: Notice) -> list[str]:
    """A term for each value that is only ever compared whole."""
    facts = {name: getattr(notice.tender, name) for name in ("kind", "province", "city")} if notice.tender else {}
    return [_label("site", notice.site), *(_label(name, value) for name, value in facts.items() if value)]


def label_choices(query: Query) -> list[list[str]]:
    """A match has one label of each list."""
    provinces, cities = query.regions
    choices = [
        [_label("site", site) for site in query.sites],
        [_label("kind", kind) for kind in query.kinds],
        [_label("province", name) for name in provinces] + [_label("city", name) for name in cities],
    ]
    return list(filter(None, choices))


def fits_store(store: Store, through: int, facts_revision: int, has: Callable[[Entry | None], bool]) -> bool:
    """Whether an index that was fed up to this cursor can be used.

    `has` says whether the index exists, and holds this notice if there is one.
    """
    if through > store.cursor() or facts_revision != store.facts_revision():
        return False
    # A store that was restored from a backup has its old id, and uses cursors a second time.
    return has(next(store.entries(Selection(through=through), newest_first=True, limit=1), None))


def stale_rows(store: Store, rows: int) -> int:
    """How many of an index's rows are of notices that are gone. 0 until removing them is worth the work."""
    stale = rows - sum(totals.notices for totals in store.site_totals().values())
    return stale if stale >= max(LEAST_STALE_ROWS, rows // 10) else 0


@lru_cache(maxsize=4096)
def _label(name: str, value: str) -> str:
    return blake2b(f"{name} {value}".encode(errors="replace"), digest_size=8).hexdigest()

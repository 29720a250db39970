"""Reading the facts of stored notices again, with no fetching. It can be stopped, and goes on where it was."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from bloomcrawl.crawl.pipeline.facts import read_facts_again
from bloomcrawl.crawl.state.records import RecordTable
from bloomcrawl.notice import Tender
from bloomcrawl.sites import Site
from bloomcrawl.store.contract import FACTS_PROGRESS, Entry, Store
from bloomcrawl.store.follower import read_batch

FACTS_BATCH_NOTICES = 500
_NAME = ("", "")


class FactsProgress(Struct):
    digests: dict[str, str]  # by site; with other site files the work starts again
    cursor: int = 0
    read: int = 0
    changed: int = 0


_PROGRESS = RecordTable(FACTS_PROGRESS, FactsProgress)


def reread_facts(store: Store, sites: Sequence[Site], report: Callable[[int], None] = lambda _: None) -> FactsProgress:
    """Gives the sites' notices their facts and links. `report` is called with the number read so far."""
    by_name, digests = {site.name: site for site in sites}, {site.name: site.digest for site in sites}
    saved = _PROGRESS.read(store).get(_NAME)
    progress = saved if saved and saved.digests == digests else FactsProgress(digests)

    def with_facts(entry: Entry) -> tuple[Entry, Tender | None] | None:
        notice, site = entry.notice, by_name.get(entry.notice.site)
        return (entry, read_facts_again(site, notice)) if site and notice.complete else None

    _PROGRESS.update(store, [_NAME], lambda *_: progress)
    behind = 1
    while behind:
        batch = read_batch(store, progress.cursor, with_facts, FACTS_BATCH_NOTICES)
        progress.changed += store.set_facts(batch.items) if batch.items else 0
        progress.cursor, progress.read, behind = batch.through, progress.read + len(batch.items), batch.behind
        _PROGRESS.update(store, [_NAME], lambda *_: progress)
        report(progress.read)
    if progress.changed or saved:  # an earlier attempt may have stored more than it counted
        store.announce_facts()
    _PROGRESS.delete(store, [_NAME])
    return progress

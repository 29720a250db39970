"""Crawling and reading notices from Python."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from pathlib import Path

from bloomcrawl.crawl.rounds.summary import Summary
from bloomcrawl.crawl.runtime.event_loop import run_async
from bloomcrawl.crawl.runtime.once import crawl_once
from bloomcrawl.errors import BadInput
from bloomcrawl.notice import Notice
from bloomcrawl.search.criteria import Query, with_one_choice
from bloomcrawl.search.exporting import stored_matches
from bloomcrawl.search.opening import check_search, open_index
from bloomcrawl.sites import Site, load_sites
from bloomcrawl.store import open_store

Sites = str | Path | Site | Iterable[str | Path | Site]


async def crawl_sites_async(
    sites: Sites, *, store: str | Path, redis: str | None = None, history: bool = False, workers: int = 1
) -> Summary:
    """One round of sites, site files or folders of them, as `bloomcrawl crawl` makes it."""
    given = [sites] if isinstance(sites, str | Path | Site) else list(sites)
    paths = [each for each in given if not isinstance(each, Site)]
    loaded = [each for each in given if isinstance(each, Site)] + (load_sites(paths) if paths else [])
    if len({site.name for site in loaded}) < len(loaded):
        raise BadInput("Two of the sites have the same name.")
    return await crawl_once(loaded, store=os.fspath(store), redis=redis, history=history, workers=workers)


def crawl_sites(
    sites: Sites, *, store: str | Path, redis: str | None = None, history: bool = False, workers: int = 1
) -> Summary:
    """`crawl_sites_async` for code with no event loop of its own."""
    return run_async(crawl_sites_async(sites, store=store, redis=redis, history=history, workers=workers))


def iter_notices(
    store: str | Path,
    *,
    sites: str | Iterable[str] | None = None,
    since: date | None = None,
    until: date | None = None,
    words: str | Iterable[str] = (),
    search: str | None = None,
    **query: object,
) -> Iterator[Notice]:
    """Stored notices in the order of their storing, in constant memory. Days are inclusive.

    `query` takes the other parameters of a search, such as `place="浙江"`, `min_budget=1_000_000` or `open=True`.
    A wrong parameter or an unknown site raises `BadInput`. `search` is the URL of a search server.
    """
    names = None if sites is None else [sites] if isinstance(sites, str) else list(sites)
    wanted = Query.from_parameters(
        [("site", names), ("since", since), ("until", until), ("phrase", words), *with_one_choice(query).items()]
    )
    if search:
        check_search(search)
    location = os.fspath(store)
    with closing(open_store(location, create=False)) as opened:
        if wanted.sites:
            from bloomcrawl.monitor.repair.actions import check_sites

            check_sites(wanted.sites, opened.site_names())
        if names != []:
            entries = stored_matches(opened, lambda: open_index(location, opened, search), wanted)
            yield from (entry.notice for entry in entries)

"""`bloomcrawl facts`."""

import sys

from bloomcrawl.cli.options import DEFAULT_STORE, PathsArgument, StoreOption


def facts(paths: PathsArgument, store: StoreOption = DEFAULT_STORE) -> None:
    """Read the tender facts of stored notices again, and link them. If interrupted, the same command goes on."""
    from contextlib import closing

    from bloomcrawl.cli.progress_bar import progress_bar
    from bloomcrawl.crawl.pipeline.stored_facts import reread_facts
    from bloomcrawl.sites import load_sites
    from bloomcrawl.store import open_store

    sites = load_sites(paths)
    with closing(open_store(store, create=False)) as opened:
        counts = {name: totals.notices - totals.failed for name, totals in opened.site_totals().items()}
        total = sum(counts.pop(site.name, 0) for site in sites)
        with progress_bar("Reading") as show:
            show(0, total)
            done = reread_facts(opened, sites, lambda read: show(read, total))
    print(f"Notices read: {done.read:,}. Changes to facts and links: {done.changed:,}", file=sys.stderr)
    if counts:
        print(f"Not read, since no site file was given for them: {', '.join(sorted(counts))}", file=sys.stderr)

"""`bloomcrawl index`."""

import sys
import time
from typing import Annotated

import typer

from bloomcrawl.cli.options import DEFAULT_STORE, SearchOption, StoreOption


def index(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Delete the index first.")] = False,
    store: StoreOption = DEFAULT_STORE,
    search: SearchOption = None,
) -> None:
    """Bring the search index up to date. `run` does this by itself. If interrupted, `index` goes on."""
    from contextlib import closing

    from bloomcrawl.cli.progress_bar import progress_bar
    from bloomcrawl.crawl.rounds.summary import count
    from bloomcrawl.search.opening import open_index
    from bloomcrawl.store import open_store
    from bloomcrawl.store.follower import CURSOR_POLL_SECONDS

    with closing(open_store(store, create=False)) as opened:
        chosen, total = open_index(store, opened, search), opened.cursor()
        if rebuild:
            chosen.clear()
        with progress_bar("Indexing") as report:
            while (behind := chosen.feed()) != 0:
                if behind is None:
                    time.sleep(CURSOR_POLL_SECONDS)  # another process is feeding it
                else:
                    report(max(0, total - behind), total)
        notices = sum(totals.notices for totals in opened.site_totals().values())
    print(f"The index {chosen} is up to date, with {count(notices, 'notice')}.", file=sys.stderr)

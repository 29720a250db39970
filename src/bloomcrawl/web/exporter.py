"""Writes a search's notices to standard output. The dashboard runs it in a background process."""

import sys
from contextlib import closing
from pathlib import Path

from bloomcrawl.export.writers import writer_for
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.exporting import every_match, stored_matches
from bloomcrawl.search.opening import reopen_index
from bloomcrawl.store import open_store


def write_export(
    location: str, index_location: str | Path, query: Query, after: int | None, through: int, name: str, scratch: Path
) -> None:
    """With `after`, it stops at `through`, which the client has as its next cursor."""
    with closing(open_store(location, create=False)) as store:
        if after is None:
            notices = every_match(reopen_index(index_location, store), query)
        else:
            entries = stored_matches(store, lambda: reopen_index(index_location, store), query, after)
            notices = (entry.notice for entry in entries if entry.cursor <= through)
        writer_for(name)(notices, sys.stdout.buffer, scratch)

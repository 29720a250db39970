"""`bloomcrawl copy`."""

import sys
from typing import Annotated

import typer


def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="A SQLite path or a database URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="A new or empty store, of any kind.")],
) -> None:
    """Copy a whole store to another. If interrupted, the same command goes on where it stopped."""
    from bloomcrawl.cli.progress_bar import progress_bar
    from bloomcrawl.store.copy import copy_store
    from bloomcrawl.store.location import parse_location

    with progress_bar("Copying") as show:
        by_site = copy_store(source, target, show)
    notices = sum(totals.notices for totals in by_site.values())
    print(f"Copied to {parse_location(target).shown}. Sites: {len(by_site):,}. Notices: {notices:,}", file=sys.stderr)

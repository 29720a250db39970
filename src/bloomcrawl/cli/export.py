"""`bloomcrawl export`."""

import errno
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bloomcrawl.cli.options import DEFAULT_STORE, SearchOption, StoreOption, read_days
from bloomcrawl.errors import BadInput, BloomcrawlError

if TYPE_CHECKING:
    from bloomcrawl.export.writers import Exported
    from bloomcrawl.store.contract import Entry, Store

_ENDINGS = (".jsonl", ".csv", ".xlsx")


def export(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD]...", help="Words that must all be in the title, body or attachments."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .jsonl, .csv or .xlsx file, in place of standard output."
        ),
    ] = None,
    site: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this site. May be repeated.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DAY", help="Published on or after this day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="Published on or before this day.")] = None,
    any_of: Annotated[
        list[str] | None, typer.Option("--any", metavar="A,B", help="At least one of these words. May be repeated.")
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="A,B", help="None of these words.")] = None,
    kind: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Such as tender, correction, award or cancellation.")
    ] = None,
    place: Annotated[list[str] | None, typer.Option(metavar="A,B", help="In one of these provinces or cities.")] = None,
    buyer: Annotated[str | None, typer.Option(metavar="TEXT", help="Part of the buyer's name.")] = None,
    winner: Annotated[str | None, typer.Option(metavar="TEXT", help="Part of a winner's name.")] = None,
    min_budget: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Such as 1000000 or 100万.")] = None,
    max_budget: Annotated[str | None, typer.Option(metavar="AMOUNT", help="The highest budget.")] = None,
    is_open: Annotated[bool, typer.Option("--open", help="Only what still takes bids.")] = False,
    no_copies: Annotated[bool, typer.Option("--no-copies", help="A notice once, on however many sites.")] = False,
    related: Annotated[bool, typer.Option("--related", help="With each match, the rest of its project.")] = False,
    project: Annotated[str | None, typer.Option(metavar="KEY", help="Only the notices of this project.")] = None,
    after: Annotated[
        int, typer.Option(metavar="CURSOR", min=0, help="Only what was stored since the export that gave this cursor.")
    ] = 0,
    store: StoreOption = DEFAULT_STORE,
    search: SearchOption = None,
) -> None:
    """Write notices as JSON Lines, or as CSV or xlsx by the file's ending."""
    from contextlib import closing

    from bloomcrawl.crawl.rounds.summary import count
    from bloomcrawl.search.criteria import Query
    from bloomcrawl.search.exporting import stored_matches
    from bloomcrawl.search.opening import open_index
    from bloomcrawl.store import open_store, sqlite_path

    first, last = read_days(since, until)
    if not output and (name := next((word for word in words or () if word.endswith(_ENDINGS)), None)):
        raise BadInput(f"To write to a file, give -o {name}. To search for that word, add -o -")
    if output and (path := sqlite_path(store)) and output.resolve() == path.resolve():
        raise BadInput(f"{output} is the store itself")
    query = Query.from_parameters(
        {"phrase": words, "any": any_of, "exclude": exclude, "site": site, "since": first, "until": last}
        | {"kind": kind, "place": place, "buyer": buyer, "winner": winner, "project": project}
        | {
            "min_budget": min_budget,
            "max_budget": max_budget,
            "open": is_open,
            "no_copies": no_copies,
            "related": related,
        }
    )
    with closing(open_store(store, create=False)) as opened:
        _check(opened, site, after)
        entries = stored_matches(opened, lambda: open_index(store, opened, search), query, after)
        done = _write(opened, entries, output)
    for remark in done.remarks:
        print(remark, file=sys.stderr)
    print(f"Exported {count(done.notices, 'notice')}. Next time: --after {done.cursor}", file=sys.stderr)


def _check(store: "Store", sites: list[str] | None, after: int) -> None:
    if after > (cursor := store.cursor()):
        raise BadInput(f"--after {after} is not from this store, whose cursor is {cursor}")
    if sites:
        from bloomcrawl.monitor.repair.actions import check_sites

        check_sites(sites, store.site_names())


def _write(store: "Store", entries: Iterable["Entry"], output: Path | None) -> "Exported":
    from bloomcrawl.export.writers import export_notices, replacing, write_json_lines, writer_for

    try:
        if output and str(output) != "-":
            write = writer_for(output.name)
            scratch = output.parent if os.access(output.parent, os.W_OK) else None  # /tmp may be small, or memory
            with replacing(output) as out:
                return export_notices(store, entries, write, out, scratch)
        # A buffer of our own is quick under `python -u`, and leaves nothing for the interpreter to flush at exit.
        with os.fdopen(sys.stdout.fileno(), "wb", buffering=1 << 16, closefd=False) as out:
            return export_notices(store, entries, write_json_lines, out)
    except BrokenPipeError:
        raise typer.Exit from None  # the reader stopped early, so no cursor is printed
    except OSError as error:
        kind = BloomcrawlError if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO) else BadInput
        raise kind(f"Cannot write {output or 'to standard output'}: {error.strerror}") from None

"""Options that several commands share."""

import os
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from bloomcrawl import logs
from bloomcrawl.errors import BadInput

DEFAULT_STORE = "bloomcrawl.db"

PathsArgument = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Site files, or folders of them.")]
StoreOption = Annotated[
    str, typer.Option("--store", envvar="BLOOMCRAWL_STORE", metavar="URL", help="A database URL or a SQLite path.")
]
RedisOption = Annotated[
    str | None, typer.Option("--redis", envvar="BLOOMCRAWL_REDIS", metavar="URL", help="Join the fleet on this Redis.")
]
WorkersOption = Annotated[int, typer.Option("--workers", min=1, metavar="N", help="Worker processes.")]


def _checked_search(url: str | None) -> str | None:
    if url:
        from bloomcrawl.search.opening import check_search

        check_search(url)
    return url or None


SearchOption = Annotated[
    str | None,
    typer.Option(
        "--search",
        envvar="BLOOMCRAWL_SEARCH",
        metavar="URL",
        callback=_checked_search,
        help="Keep the search index on this OpenSearch or Elasticsearch, not in a file.",
    ),
]


def _switch(variable: str) -> Callable[[bool], None]:
    def set_variable(is_on: bool) -> None:
        os.environ[variable] = "1" * is_on
        if is_on:
            logs.show_log()

    return set_variable


VerboseOption = Annotated[
    bool,
    typer.Option(
        "--verbose", "-v", envvar=logs.VERBOSE, callback=_switch(logs.VERBOSE), help="Log every request and decision."
    ),
]
LogJsonOption = Annotated[
    bool, typer.Option("--log-json", envvar=logs.AS_JSON, callback=_switch(logs.AS_JSON), help="Log JSON lines.")
]
PortOption = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", help="The dashboard's port. Default: the first free one from 8765."),
]


def web_address(text: str) -> str:
    """A URL as typed or pasted, spelt as a link to it would be stored."""
    from bloomcrawl.extract.urls import resolve

    if "://" in text and (url := resolve(text.strip(), text.strip())):
        return url
    raise BadInput(f"{text} is not an address that begins with http:// or https://")


def read_days(since: str | None, until: str | None) -> tuple[date | None, date | None]:
    first, last = _day("--since", since), _day("--until", until)
    if first and last and first > last:
        raise BadInput(f"--since {first} is after --until {last}")
    return first, last


def _day(option: str, text: str | None) -> date | None:
    if text is None:
        return None
    from bloomcrawl.sites.config.units import typed_day

    if day := typed_day(text):
        return day
    raise BadInput(f"{option} {text} is not a day such as 2026-03-31")

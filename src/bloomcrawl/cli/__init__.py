"""The command line. Each command parses, calls and prints, and imports what it needs only when it runs."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from bloomcrawl.errors import BadInput, BloomcrawlError

# Each is the function of its name in the module of its name, with _ for -.
COMMANDS = (
    "demo",
    "init",
    "test",
    "crawl",
    "run",
    "worker",
    "export",
    "status",
    "why",
    "retry",
    "refetch",
    "forget",
    "pause",
    "resume",
    "alert-test",
    "filter",
    "index",
    "copy",
    "facts",
    "import-history",
    "schema",
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"bloomcrawl {version('bloomcrawl')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Watch tender and notice sites and store every new notice exactly once. Start with `bloomcrawl demo`."""


def main() -> None:
    # Imports make many objects and no garbage, and the collections at exit would walk them all again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    asked = sys.argv[1:2]
    for command in asked if asked and asked[0] in COMMANDS else COMMANDS:
        name = command.replace("-", "_")
        app.command(command)(getattr(import_module(f"bloomcrawl.cli.{name}"), name))
    try:
        app(prog_name="bloomcrawl")
    except BloomcrawlError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)

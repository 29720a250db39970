"""`bloomcrawl demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bloomcrawl.cli import run
from bloomcrawl.cli.options import PortOption
from bloomcrawl.cli.terminal import say
from bloomcrawl.errors import BadInput

if TYPE_CHECKING:
    import asyncio

    from bloomcrawl.demo.setup import Demo
    from bloomcrawl.web.listener import Listener


def demo(
    folder: Annotated[
        Path | None,
        typer.Option(help="A new or empty folder for the site files and the store. Default: bloomcrawl-demo."),
    ] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then keep running, with the dashboard.")] = False,
    port: PortOption = None,
) -> None:
    """Crawl a bundled portal on loopback, publish more, crawl again, and answer a question."""
    from bloomcrawl.demo.setup import SERVED_EVERY, open_demo
    from bloomcrawl.web.listener import open_listener

    if serve:
        with open_listener(port=port) as listener, open_demo(folder, every=SERVED_EVERY) as running:
            _crawl_and_answer(running)
            _keep_running(running, listener)
    elif port is not None:
        raise BadInput("Only the dashboard has a port: add --serve.")
    else:
        with open_demo(folder) as running:
            _crawl_and_answer(running)


def _crawl_and_answer(running: "Demo") -> None:
    from bloomcrawl.cli.progress import progress, show_summary
    from bloomcrawl.cli.stopping import run_until_stopped
    from bloomcrawl.crawl.runtime.once import crawl_once
    from bloomcrawl.demo.hospital import publish_follow_ups, publish_tenders
    from bloomcrawl.demo.setup import FIRST_NOTICES, LATER_NOTICES
    from bloomcrawl.sites import load_sites

    def crawl(title: str) -> None:
        say(f"\n{title}")
        with progress() as stats:
            summary = run_until_stopped(lambda stop: crawl_once(sites, store=running.store, stats=stats, stop=stop))
        show_summary(summary)
        say("The portal served {} list pages and {} details.".format(*running.take_request_counts()))
        if not summary.complete:
            raise typer.Exit(1)

    sites = load_sites([running.sites])
    say(f"Three sites (GET, form POST, JSON POST) run on loopback, with {FIRST_NOTICES} notices each.")
    crawl("1. The first crawl reads everything.")
    crawl("2. Nothing has changed, so the second reads two list pages a site, or one if it states its total.")
    running.publish(LATER_NOTICES)
    crawl(f"3. Each site publishes {LATER_NOTICES} more, and only those are fetched.")
    city, province, other = running.portals
    tender = publish_tenders(city, other)
    crawl("4. Hospitals publish tenders.")
    publish_follow_ups(city, province, other, tender)
    running.ask_for_refetch(city, tender.day)
    crawl("5. One gets a copy on another site, a correction and one lot's award. A refetch finds that it was edited.")
    _answer(running)
    say(f"\nThe site files are in {running.sites}. See the notices with:\n  bloomcrawl export --store {running.store}")


def _answer(running: "Demo") -> None:
    import asyncio
    import shlex
    from contextlib import closing

    from bloomcrawl.alerts.fact_text import amount_text, deadline_text
    from bloomcrawl.cli.terminal import table
    from bloomcrawl.demo.question import QUERY, QUESTION, export_options, post_matches
    from bloomcrawl.notice import stage_of
    from bloomcrawl.search.selecting import scan
    from bloomcrawl.store import open_store

    with closing(open_store(running.store, create=False)) as store:
        notices = [entry.notice for entry in scan(store, QUERY)]
    notices.sort(key=stage_of)
    asyncio.run(post_matches(running.store, running.alerts))
    rows: list[list[str | int]] = [
        [
            tender.kind,
            amount_text(tender.budget, tender.currency, "en") if tender.budget else "",
            deadline_text(notice),
            notice.title or "",
        ]
        for notice in notices
        if (tender := notice.tender)
    ]
    say(f"\n6. {QUESTION}\n  bloomcrawl export --store {shlex.quote(running.store)} {export_options()}\n")
    say(table(("kind", "budget", "open until", "title"), rows))
    posted = len(running.receipts.records)
    say(f"\nThe same query is a rule in {running.alerts}. It posted {posted} signed records to the demo's own system.")


def _keep_running(running: "Demo", listener: "Listener") -> None:
    from bloomcrawl.cli.stopping import run_until_stopped
    from bloomcrawl.crawl.runtime.pool import WorkerConfig
    from bloomcrawl.crawl.services.supervision import run_together
    from bloomcrawl.demo.question import search_path
    from bloomcrawl.logs import show_log

    async def work(stop: "asyncio.Event") -> None:
        service = run.serve([running.sites], WorkerConfig(store=running.store), listener, stop, str(running.alerts))
        await run_together(service, running.keep_publishing())

    say("\n7. The sites now publish every few seconds, and the service follows them. Ctrl-C ends it.")
    say(f"The question as a search: {listener.url.rstrip('/')}{search_path()}")
    show_log()
    run_until_stopped(work)

"""`bloomcrawl run`."""

from contextlib import AsyncExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bloomcrawl.cli.options import (
    DEFAULT_STORE,
    LogJsonOption,
    PathsArgument,
    PortOption,
    RedisOption,
    SearchOption,
    StoreOption,
    VerboseOption,
    WorkersOption,
)

if TYPE_CHECKING:
    import asyncio

    from bloomcrawl.crawl.runtime.pool import WorkerConfig
    from bloomcrawl.web.listener import Listener


def run(
    paths: PathsArgument,
    port: PortOption = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The dashboard's address. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="BLOOMCRAWL_TOKEN", metavar="TEXT", help="The dashboard asks for this.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which the dashboard is reached. Repeatable.")
    ] = None,
    no_dashboard: Annotated[bool, typer.Option("--no-dashboard", help="Listen on no port.")] = False,
    alerts: Annotated[
        str | None,
        typer.Option(
            envvar="BLOOMCRAWL_ALERTS",
            metavar="FILE|URL",
            help="An alerts file, or one receiver for everything. Default: _alerts.yaml in a folder of sites.",
        ),
    ] = None,
    workers: WorkersOption = 1,
    store: StoreOption = DEFAULT_STORE,
    redis: RedisOption = None,
    search: SearchOption = None,
    verbose: VerboseOption = False,
    log_json: LogJsonOption = False,
) -> None:
    """The service: rounds on schedule, the dashboard and alerts."""
    from bloomcrawl.alerts.rules_file import find_alerts
    from bloomcrawl.cli.stopping import run_until_stopped
    from bloomcrawl.crawl.runtime.pool import WorkerConfig
    from bloomcrawl.logs import show_log
    from bloomcrawl.web.listener import open_listener

    show_log()
    alerts = find_alerts(alerts, paths)
    config = WorkerConfig(store=store, redis=redis, workers=workers, search=search)
    with nullcontext() if no_dashboard else open_listener(host, port, token, allow_host or ()) as listener:
        run_until_stopped(lambda stop: serve(paths, config, listener, stop, alerts))


async def serve(
    paths: list[Path],
    config: "WorkerConfig",
    listener: "Listener | None",
    stop: "asyncio.Event",
    alerts: str | None = None,
) -> None:
    from bloomcrawl.alerts.rules_file import load_alert_config
    from bloomcrawl.alerts.service import Alerts, run_once_configured
    from bloomcrawl.crawl.runtime.pool import open_pool
    from bloomcrawl.monitor.health.file_records import name_of
    from bloomcrawl.monitor.service.reload import Reloader, load_at_start
    from bloomcrawl.monitor.service.schedule import Schedule

    sites, faults = load_at_start(paths, config.store)
    names = [*(site.name for site in sites), *map(name_of, faults)]
    alert_config = load_alert_config(alerts, names) if alerts else None
    async with open_pool(config, sites, stop=stop) as pool, AsyncExitStack() as stack:
        schedule = Schedule(pool)
        reloader = Reloader(pool, paths, sites, faults, schedule.lock)
        await reloader.record_site_files()
        background = [schedule.run(), reloader.run()]
        if alert_config:
            service = await stack.enter_async_context(Alerts(pool.backend, alert_config, reloader.names))
            background.append(service.run())
        else:
            background.append(run_once_configured(pool.backend, paths, reloader.names))
        if listener:
            from bloomcrawl.web.server import serve_dashboard

            background.append(serve_dashboard(pool, listener))
        elif config.search:  # for the dashboards of other services, and for export
            from bloomcrawl.search.indexer import keep_indexed
            from bloomcrawl.search.opening import open_index

            background.append(keep_indexed(open_index(config.store, pool.backend.store, config.search), config.store))
        await pool.work(stop, *background)

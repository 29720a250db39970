"""`bloomcrawl retry`."""

from typing import TYPE_CHECKING, Annotated

import typer

from bloomcrawl.cli.options import DEFAULT_STORE, RedisOption, StoreOption, web_address
from bloomcrawl.cli.subjects import open_subjects
from bloomcrawl.cli.terminal import say
from bloomcrawl.errors import BadInput

if TYPE_CHECKING:
    from bloomcrawl.frontier.contract import Queue
    from bloomcrawl.reasons import Reason
    from bloomcrawl.store.contract import Store


def retry(
    targets: Annotated[list[str] | None, typer.Argument(metavar="[SITE or URL]...", help="Default: all sites.")] = None,
    store: StoreOption = DEFAULT_STORE,
    redis: RedisOption = None,
) -> None:
    """Try failed details and lists again in the next round, which `run` starts at once."""
    urls = [web_address(target) for target in targets or () if "://" in target]
    names = [target for target in targets or () if "://" not in target]
    retried: set[str] = set()
    with open_subjects(store, redis, names) as (opened, sites, spiders):
        if urls and not names:
            sites, spiders = [], []
        if redis:
            retried |= _retry_requests(redis, spiders, urls)
        if opened:
            retried |= _retry_details(opened, sites if targets else _failing_sites(opened), urls, store, redis)
    if unknown := [url for url in urls if url not in retried]:
        raise BadInput(f"No list has shown {unknown[0]}; see `bloomcrawl why`.")
    if not retried:
        say("Nothing has failed.")


def _failing_sites(store: "Store") -> list[str]:
    from bloomcrawl.monitor.health.survey import survey

    sites = (site for site in survey(store) if not site.dropped)
    return [site.name for site in sites if (site.cause and site.state != "quiet") or site.incomplete]


def _retry_details(store: "Store", sites: list[str], urls: list[str], location: str, redis: str | None) -> set[str]:
    """Returns the sites, and those of the URLs that any site has listed."""
    from bloomcrawl.monitor.repair import actions

    rows = {url: keys for url in urls if (keys := actions.keys_of(store, url))}
    failed = sum(actions.retry(store, site) for site in sites)
    failed += sum(actions.retry(store, site, [key]) for keys in rows.values() for key, site in keys.items())
    if names := {*sites, *(site for keys in rows.values() for site in keys.values())}:
        delays = _delays(store, names, location, redis)
        start = " `run` starts a round now; otherwise the next `crawl` does." if len(delays) < len(names) else ""
        say(f"Failed details due again: {failed:,}.{start}")
        for name, delay in delays.items():
            say(f"No pass of {name} starts now: {delay}")
    return {*sites, *rows}


def _delays(store: "Store", names: set[str], location: str, redis: str | None) -> dict[str, "Reason"]:
    import asyncio

    from bloomcrawl.crawl.services.backend import open_backend
    from bloomcrawl.crawl.state.progress import SiteState, site_states
    from bloomcrawl.monitor.health.delays import delay_of
    from bloomcrawl.monitor.health.survey import survey

    async def read_queues() -> list["Queue"]:
        async with open_backend(location, redis, create=False) as backend:
            return await backend.frontier.queues()

    queues, states = asyncio.run(read_queues()), site_states(store, names)
    sites = survey(store, names, daily={})
    return {site.name: delay for site in sites if (delay := delay_of(site, states.get(site.name, SiteState()), queues))}


def _retry_requests(redis: str, names: list[str], urls: list[str]) -> set[str]:
    """Returns those of the spiders' names, and of the URLs in any spider, that had failures."""
    from bloomcrawl.spider_state.status import Spiders, with_spiders

    async def queue(spiders: Spiders) -> dict[str, int]:
        counts = {url: await spiders.retry(await spiders.names(), url) for url in urls}
        return counts | {name: await spiders.retry([name]) for name in names}

    counts = with_spiders(redis, queue)
    if requests := sum(counts.values()):
        say(f"Failed requests of Scrapy spiders queued again: {requests:,}.")
    return {target for target, count in counts.items() if count}

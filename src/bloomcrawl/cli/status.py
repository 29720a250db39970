"""`bloomcrawl status`."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from bloomcrawl.cli.options import DEFAULT_STORE, RedisOption, StoreOption
from bloomcrawl.cli.subjects import open_subjects
from bloomcrawl.cli.terminal import table
from bloomcrawl.logs import harmless
from bloomcrawl.monitor.ages import age, time_until

if TYPE_CHECKING:
    from bloomcrawl.monitor.health.fleet import Fleet
    from bloomcrawl.monitor.health.sinks import SinkLag
    from bloomcrawl.monitor.health.survey import SiteHealth
    from bloomcrawl.spider_state.status import SpiderHealth


def status(
    sites: Annotated[list[str] | None, typer.Argument(metavar="[SITE]...", help="Show these with their lists.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Everything, as JSON.")] = False,
    store: StoreOption = DEFAULT_STORE,
    redis: RedisOption = None,
) -> None:
    """Show how each site is doing, worst first."""
    import sys

    import msgspec

    from bloomcrawl.crawl.state.site_profile import learnt_templates
    from bloomcrawl.monitor.health.sinks import sink_lags
    from bloomcrawl.monitor.health.survey import WORST_FIRST, survey

    with open_subjects(store, redis, sites or ()) as subjects:
        found = survey(subjects.store, sites or None) if subjects.store else []
        templates = learnt_templates(subjects.store, sites or None) if subjects.store and (sites or as_json) else {}
        sinks = sink_lags(subjects.store) if subjects.store else []
    fleet, of_spiders = _look(redis, subjects.spiders) if redis else (None, [])
    found = sorted([*found, *of_spiders], key=lambda site: (WORST_FIRST.index(site.state), site.name))
    if as_json:
        whole = {"sites": found, "notices": sum(site.notices for site in found), "fleet": fleet, "templates": templates}
        sys.stdout.buffer.write(
            msgspec.json.format(msgspec.json.encode(whole | {"sinks": sinks}, enc_hook=str)) + b"\n"
        )
        return
    _show_sites(found)
    for site in found if sites else ():
        _show_lists(site)
        if learnt := templates.get(site.name):
            print(harmless("\n  ".join([f"\n{site.name} has learnt these templates:", *map(str, learnt)])))
    for spider in of_spiders if sites else ():
        if spider.failed:
            print("\n" + table((spider.name, "failed", ""), [[f.url, age(f.at), f.reason] for f in spider.failed]))
    if sinks and not sites:
        _show_sinks(sinks)
    if fleet:
        print(f"\nWorkers: {len(fleet.workers)}. Queued: {sum(queue.tasks for queue in fleet.queues):,}.")


def _look(redis: str, names: list[str]) -> tuple["Fleet", list["SpiderHealth"]]:
    from bloomcrawl.monitor.health.fleet import read_fleet
    from bloomcrawl.spider_state.status import Spiders, with_spiders

    async def look(spiders: Spiders) -> tuple["Fleet", list["SpiderHealth"]]:
        return await read_fleet(spiders.frontier), await spiders.survey(names)

    return with_spiders(redis, look)


def _show_sites(sites: list["SiteHealth"]) -> None:
    rows: list[list[str | int]] = [
        [
            site.name,
            site.state,
            site.notices,
            site.pending,
            age(site.last_success),
            age(site.last_new),
            time_until(site.next_round) if site.next_round else "running" if site.running else "-",
            str(site.cause or ""),
        ]
        for site in sites
    ]
    print(table(("site", "state", "notices", "waiting", "last success", "last new", "next round", ""), rows))
    for site in sites:
        if site.file_fault:
            print(harmless(f"{site.name} runs on its former definition: {site.file_fault}"))


def _show_sinks(sinks: list["SinkLag"]) -> None:
    rows: list[list[str | int]] = [
        [sink.name, sink.notices, str(timedelta(seconds=int(sink.seconds))), str(sink.failure or "")] for sink in sinks
    ]
    print("\n" + table(("sink", "notices behind", "lag", ""), rows))


def _show_lists(site: "SiteHealth") -> None:
    from bloomcrawl.crawl.state.list_labels import list_labels

    labels = list_labels(each.name for each in site.lists)
    for each in site.lists:
        total = "" if each.total_rows is None else f" of the {each.total_rows:,} that the site states"
        lines = [
            f"\n{site.name} {labels[each.name]}".rstrip() + f": {each.state}",
            f"  rows: {each.rows:,}{total}",
            f"  last success: {age(each.last_success)}",
            f"  the last pass stopped at: {each.stop.reason if each.stop else '-'}",
            "  fields found: " + ", ".join(f"{name} {share:.0%}" for name, share in each.filled.items()),
            *([f"  unread dates: {each.unread_dates:,}"] if each.unread_dates else []),
            *([f"  rows left out, with no `url` or `id`: {each.unlinked:,}"] if each.unlinked else []),
            *(f"  gap at {gap.reason}" for gap in each.gaps),
        ]
        print(harmless("\n".join(lines)))

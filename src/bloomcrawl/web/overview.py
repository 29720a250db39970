"""All sites at once: their list, and the metrics."""

from collections import Counter
from collections.abc import Iterable, Mapping
from http import HTTPStatus

from aiohttp import web

from bloomcrawl.errors import Unavailable
from bloomcrawl.monitor.health.metrics import CONTENT_TYPE, Metrics
from bloomcrawl.monitor.health.sinks import sink_lags
from bloomcrawl.monitor.health.survey import NEED_ATTENTION, WORST_FIRST, SiteHealth
from bloomcrawl.search.folding import fold, words_in
from bloomcrawl.web.data import DashboardData
from bloomcrawl.web.pages import Pages, query_of


class OverviewPages:
    def __init__(self, data: DashboardData, pages: Pages) -> None:
        self._data = data
        self._pages = pages

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/", self.overview), web.get("/metrics", self.metrics)]

    async def overview(self, request: web.Request) -> web.Response:
        data = self._data
        snapshot = await data.snapshot()
        try:
            fleet, stats, outage = await data.fleet(), await data.filter_stats(), None
        except Unavailable as error:
            fleet, stats, outage = None, None, str(error)
        states = Counter(site.state for site in snapshot.sites.values())
        response = await data.in_thread(
            self._pages.render,
            request,
            "overview.html",
            HTTPStatus.SERVICE_UNAVAILABLE if outage else HTTPStatus.OK,
            snapshot=snapshot,
            sites=_selected(snapshot.sites.values(), query_of(request)),
            states={state: states[state] for state in WORST_FIRST if states[state]},
            ailing=sum(states[state] for state in NEED_ATTENTION),
            daily=[sum(counts) for counts in zip(*snapshot.daily.values(), [0] * len(snapshot.days), strict=True)],
            fleet=fleet,
            is_shared=data.pool.backend.shared_filter is not None,
            stats=stats,
            outage=outage,
        )
        response.enable_compression()  # It is nearly 1 KB a site, and is fetched every ten seconds.
        return response

    async def metrics(self, _: web.Request) -> web.Response:
        data = self._data
        sites = list((await data.snapshot()).sites.values())
        sinks = await data.in_thread(sink_lags, data.store)
        figures = Metrics(sites, await data.fleet(), await data.filter_stats(), dict(data.pool.stats), sinks)
        return web.Response(body=await data.in_thread(figures.as_text), headers={"Content-Type": CONTENT_TYPE})


def _selected(sites: Iterable[SiteHealth], query: Mapping[str, str]) -> list[SiteHealth]:
    """Names are matched as the search matches notices."""
    words = words_in(query.get("name", ""))
    return [
        site
        for site in sites
        if query.get("state", site.state) == site.state and all(word in fold(site.name) for word in words)
    ]

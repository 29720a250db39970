"""The page of a site, and its kept replies."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus

from aiohttp import web

from bloomcrawl.crawl.state.list_labels import list_labels
from bloomcrawl.crawl.state.progress import (
    DETAIL_REPLIES,
    LIST_REPLIES,
    LISTS,
    KeptReply,
    ListProgress,
    SiteState,
    site_states,
)
from bloomcrawl.crawl.state.records import Name
from bloomcrawl.errors import BloomcrawlError, Unavailable
from bloomcrawl.frontier.contract import Queue
from bloomcrawl.monitor.health.delays import delay_of
from bloomcrawl.monitor.health.fixes.suggestions import Fix, suggest_fixes
from bloomcrawl.monitor.health.replies import detail_reply, list_reply
from bloomcrawl.monitor.health.survey import WORST_FIRST, SiteHealth
from bloomcrawl.reasons import Reason
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.query import search
from bloomcrawl.store.contract import MissingDetail
from bloomcrawl.web.data import DashboardData, HealthSnapshot
from bloomcrawl.web.guard import ErrorPage
from bloomcrawl.web.language import Translator, language_of
from bloomcrawl.web.pages import Pages

SHOWN_PASSES = 12
SHOWN_FAILURES = 20
SHOWN_NOTICES = 5
SHOWN_REPLIES = 5
SHOWN_REPLY_CHARACTERS = 20_000
DETAILS_LOOKED_AT = 1000

Replies = dict[str | None, KeptReply]  # by the name of the list; None is for the details


class SitePages:
    def __init__(self, data: DashboardData, pages: Pages) -> None:
        self._data = data
        self._store = data.store
        self._pages = pages
        self._fixes: tuple[object, list[Fix]] = (None, [])

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/sites/{name:[^/]+}", self.site), web.get("/sites/{name:[^/]+}/reply", self.reply)]

    async def site(self, request: web.Request) -> web.Response:
        snapshot = await self._data.snapshot()
        site = named_site(request, snapshot)
        try:
            queues, outage = await self._data.queues(), None
        except Unavailable as error:
            queues, outage = [], str(error)
        return await self._data.in_thread(self._site_page, request, snapshot, site, queues, outage)

    async def reply(self, request: web.Request) -> web.Response:
        """A kept reply whole: that of `?list=`, or with none that of a detail."""
        name, each = request.match_info["name"], request.query.get("list")
        table = DETAIL_REPLIES if each is None else LIST_REPLIES
        for kept in (await self._data.in_thread(table.read, self._store, [name], each or "")).values():
            return await self._data.in_thread(self._pages.render, request, "reply.html", name=name, reply=kept)
        raise web.HTTPNotFound

    def _site_page(
        self, request: web.Request, snapshot: HealthSnapshot, site: SiteHealth, queues: list[Queue], outage: str | None
    ) -> web.Response:
        store, names = self._store, [site.name]
        lists, state = LISTS.read(store, names), site_states(store, names).get(site.name, SiteState())
        passes = [(each, report) for (_, each), progress in lists.items() for report in progress.passes]
        replies = self._replies(site, state, lists)
        return self._pages.render(
            request,
            "site.html",
            site=site,
            state=state,
            delay=delay_of(site, state, queues),
            outage=outage,
            snapshot=snapshot,
            lists=sorted(site.lists, key=lambda each: WORST_FIRST.index(each.state)),
            labels=list_labels(dict.fromkeys([*state.lists, *(each for _, each in lists)])),
            passes=sorted(passes, key=lambda each: each[1].started, reverse=True)[:SHOWN_PASSES],
            failures=self._failures(site),
            replies=replies,
            reply_characters=SHOWN_REPLY_CHARACTERS,
            fixes=self._fixes_for(site, replies, language_of(request)),
            latest=search(self._data.index, Query(sites=[site.name]), size=SHOWN_NOTICES).entries,
        )

    def _failures(self, site: SiteHealth) -> list[tuple[MissingDetail, Reason]]:
        missing_details = self._store.missing_details(site.name, limit=DETAILS_LOOKED_AT) if site.incomplete else []
        return [(each, Reason.loads(each.failure)) for each in missing_details if each.failure][:SHOWN_FAILURES]

    def _replies(self, site: SiteHealth, state: SiteState, lists: Mapping[Name, ListProgress]) -> Replies:
        failing = [each.name for each in site.lists if each.cause][:SHOWN_REPLIES]
        kept: dict[str | None, KeptReply | None] = {
            each: list_reply(self._store, site.name, each, lists.get((site.name, each))) for each in failing
        }
        kept[None] = detail_reply(self._store, site.name, state) if site.incomplete else None
        return {each: reply for each, reply in kept.items() if reply}

    def _fixes_for(self, site: SiteHealth, replies: Replies, language: Translator) -> list[Fix]:
        compiled = self._data.pool.registry.sites.get(site.name)
        if site.state != "broken" or not compiled:
            return []
        # An open page renews itself, and inference is slow.
        known_for, fixes = self._fixes
        if known_for != (asked := (compiled.digest, [reply.at for reply in replies.values()], language)):
            fixes = []
            with suppress(BloomcrawlError):
                fixes = suggest_fixes(self._store, compiled, language)
            self._fixes = asked, fixes
        return fixes


def named_site(request: web.Request, snapshot: HealthSnapshot) -> SiteHealth:
    if (name := request.match_info["name"]) not in snapshot.sites:
        raise ErrorPage(HTTPStatus.NOT_FOUND, "There is no such site.", name)
    return snapshot.sites[name]

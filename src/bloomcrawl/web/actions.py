"""The buttons on a site's page. One that fails says whether anything was changed."""

import asyncio
from http import HTTPStatus

from aiohttp import web

from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.monitor.repair import actions
from bloomcrawl.web.data import STORE_SECONDS, DashboardData, within
from bloomcrawl.web.guard import ErrorPage, see_other
from bloomcrawl.web.pages import site_path
from bloomcrawl.web.sites import named_site

NOT_DONE = {
    "retry": "Nothing was retried, because the store does not answer. Try again when it is back.",
    "pause": "The site was not paused, because the store or the queue does not answer. Try again when it is back.",
    "resume": "The site was not resumed, because the store or the queue does not answer. Try again when it is back.",
}


class SiteActions:
    def __init__(self, data: DashboardData) -> None:
        self._data = data

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/sites/{name:[^/]+}/{action:retry|pause|resume}", self.act)]

    async def act(self, request: web.Request) -> web.Response:
        data, action = self._data, request.match_info["action"]
        try:
            site = named_site(request, await data.snapshot())
            if action != "retry":
                await data.fleet()  # so that an outage is met before half of the change is made
        except BloomcrawlError as error:
            raise ErrorPage(HTTPStatus.SERVICE_UNAVAILABLE, NOT_DONE[action], str(error)) from None
        try:
            # A second tap, or leaving the page, cancels this request.
            await asyncio.shield(self._change(site.name, action))
        except BloomcrawlError as error:
            reason = "The store or the queue stopped answering, so this may not have been done. Check the site's page."
            raise ErrorPage(HTTPStatus.SERVICE_UNAVAILABLE, reason, str(error)) from None
        return see_other(site_path(site.name) + ("?retried=1" if action == "retry" else ""))

    async def _change(self, name: str, action: str) -> None:
        data = self._data
        try:
            if action == "retry":
                await data.in_thread(actions.retry, data.store, name)
            else:
                change = actions.set_paused(data.pool.backend, [name], action == "pause")
                await within(STORE_SECONDS, "The store", change)
        finally:
            data.drop_snapshot()

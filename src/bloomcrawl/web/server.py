"""The dashboard as a background task of `run`."""

import logging
from contextlib import closing
from http import HTTPStatus
from pathlib import Path

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from aiohttp.typedefs import Handler

from bloomcrawl.crawl.runtime.pool import WorkerPool
from bloomcrawl.errors import BadInput, BloomcrawlError
from bloomcrawl.search.indexer import keep_indexed
from bloomcrawl.web.actions import SiteActions
from bloomcrawl.web.data import DashboardData
from bloomcrawl.web.guard import HEADERS, ErrorPage, Guard, field
from bloomcrawl.web.listener import Listener
from bloomcrawl.web.notices import NoticePages
from bloomcrawl.web.overview import OverviewPages
from bloomcrawl.web.pages import Pages
from bloomcrawl.web.sites import SitePages

log = logging.getLogger(__name__)
# Anyone can send a malformed request, and aiohttp would log its bytes, a token among them.
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))

LARGEST_FORM = 16_384
RETRY_AFTER_SECONDS = 5


async def serve_dashboard(pool: WorkerPool, listener: Listener) -> None:
    """Until cancelled."""
    with closing(DashboardData(pool)) as data:
        app = _application(data, listener)
        runner = web.AppRunner(app, access_log=None, logger=log, handler_cancellation=True, shutdown_timeout=0.2)
        await runner.setup()
        try:
            await web.SockSite(runner, listener.server_socket).start()
            log.info("The dashboard is at %s", listener.url)
            await keep_indexed(data.index, pool.config.store)
        finally:
            await runner.cleanup()


def _application(data: DashboardData, listener: Listener) -> web.Application:
    guard = Guard(listener)
    pages = Pages(guard)

    @web.middleware
    async def show_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = {}
        try:
            return await handler(request)
        except ErrorPage as error:
            shown = error
        except web.HTTPNotFound:
            shown = ErrorPage(HTTPStatus.NOT_FOUND, "There is no such page.")
        except web.HTTPMethodNotAllowed as error:
            shown = ErrorPage(
                HTTPStatus.METHOD_NOT_ALLOWED, "This address cannot be used like that. Nothing was changed."
            )
            headers["Allow"] = error.headers["Allow"]
        except BadInput as error:
            shown = ErrorPage(HTTPStatus.BAD_REQUEST, "The request is wrong.", str(error))
        except BloomcrawlError as error:
            reason = "The store or the queue does not answer. Nothing is lost, and work goes on when it is back."
            shown = ErrorPage(HTTPStatus.SERVICE_UNAVAILABLE, reason, str(error))
        response = pages.render(request, "error.html", shown.status, error=shown)
        response.headers.update(headers)
        return response

    @web.middleware
    async def check_access(request: web.Request, handler: Handler) -> web.StreamResponse:
        guard.check_host(request)
        await guard.check_origin(request)
        token = await field(request, "token") or request.query.get("token", "")
        if token and (redirect := guard.sign_in(request, token)) is not None:
            return redirect
        if guard.admits(request) or request.match_info.route.resource in public:
            return await handler(request)
        response = pages.render(request, "sign_in.html", HTTPStatus.UNAUTHORIZED, is_wrong=bool(token))
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    app = web.Application(middlewares=[show_errors, check_access], client_max_size=LARGEST_FORM)
    app.on_response_prepare.append(_add_headers)
    for part in (OverviewPages(data, pages), SitePages(data, pages), SiteActions(data), NoticePages(data, pages)):
        app.add_routes(part.routes())
    public = (
        app.router.add_static("/static", Path(__file__).with_name("static")),
        app.router.add_post("/sign-out", guard.sign_out).resource,
    )
    return app


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    response.headers["Server"] = "bloomcrawl"
    response.headers["Cache-Control"] = "no-cache" if isinstance(response, web.FileResponse) else "no-store"
    if response.status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)

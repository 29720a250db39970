"""The one Chromium of a Fetcher. Playwright is imported when the first page is rendered."""

import asyncio
import shutil
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from bloomcrawl.fetch.errors import Refused, Unreachable
from bloomcrawl.fetch.rate_limit import RateLimiter
from bloomcrawl.fetch.site_client import SiteClient
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.wire import Render, Reply, Request

if TYPE_CHECKING:
    from playwright import async_api as playwright

    from bloomcrawl.fetch.browser.tab import Tab

_MAX_TABS = 8
_MAX_PARKED = 4
_PARKED_SECONDS = 60
_STOP_SECONDS = 5
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# The browser has no network of its own: what is not handed to the site's client goes nowhere.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class Browser:
    def __init__(self) -> None:
        self._driver: playwright.Playwright | None = None
        self._chromium: playwright.Browser | None = None
        self._starting = asyncio.Lock()
        self._slots = asyncio.Semaphore(_MAX_TABS)
        # Tabs left on a page of a list, so that the next page costs one click and not all of them again.
        self._parked: dict[Tab, asyncio.Task[None]] = {}

    async def render(self, request: Request, render: Render, client: SiteClient, limiter: RateLimiter) -> Reply:
        chromium = await self._running()
        from playwright.async_api import Error

        from bloomcrawl.fetch.browser.tab import Tab

        tab = next((tab for tab in self._parked if tab.leads_to(request, render, client)), None)
        if tab:
            self._parked.pop(tab).cancel()
        else:
            # Fetched first, so that a slow host takes no tab and the browser starts at the end of any redirects.
            reply = await client.fetch(request, limiter)
            if reply.status >= 300 or "html" not in reply.headers.get("content-type", "html").lower():
                return reply
            tab = Tab(request, reply, client)
        try:
            async with self._slots:
                reply = await tab.show(chromium, render, limiter)
        except BaseException as error:
            if not tab.is_open and isinstance(error, Exception):
                if chromium is self._chromium:
                    await self.close()  # Hung, or its driver is gone. The next page starts another.
                raise Unreachable(Reason(Code.BROWSER_HUNG)) from None
            await tab.close()
            if isinstance(error, Error):
                # The rest of Playwright's message quotes URLs.
                problem = error.message.splitlines()[0].partition(" at http")[0]
                # Playwright has one error class, so only its text tells a bad selector from a passing failure.
                kind = Refused if "parsing" in problem and "selector" in problem else Unreachable
                raise kind(Reason(Code.BROWSER_FAILED, detail=problem)) from None
            raise
        if render.click and not tab.is_spent:
            self._parked[tab] = asyncio.create_task(self._expire(tab))
            if len(self._parked) > _MAX_PARKED:
                await self._discard(next(iter(self._parked)))
        else:
            await tab.close()
        return reply

    async def forget(self, client: SiteClient) -> None:
        for tab in [tab for tab in self._parked if tab.client is client]:
            await self._discard(tab)

    async def close(self) -> None:
        chromium, driver, self._chromium, self._driver = self._chromium, self._driver, None, None
        while self._parked:
            self._parked.popitem()[1].cancel()
        # Either may be dead already, which Playwright reports as a bare Exception.
        if chromium:
            with suppress(Exception):
                async with asyncio.timeout(_STOP_SECONDS):
                    await chromium.close()
        if driver:
            with suppress(Exception):
                async with asyncio.timeout(_STOP_SECONDS):
                    await driver.stop()

    async def _discard(self, tab: "Tab") -> None:
        if expiry := self._parked.pop(tab, None):
            expiry.cancel()
            await tab.close()

    async def _expire(self, tab: "Tab") -> None:
        await asyncio.sleep(_PARKED_SECONDS)
        del self._parked[tab]
        await tab.close()

    async def _running(self) -> "playwright.Browser":
        async with self._starting:
            if self._chromium is None or not self._chromium.is_connected():
                await self.close()
                self._chromium = await self._launch()
            return self._chromium

    async def _launch(self) -> "playwright.Browser":
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            raise Refused(Reason(Code.NO_PLAYWRIGHT)) from None
        self._driver = await async_playwright().start()
        candidates = (self._driver.chromium.executable_path, *map(shutil.which, _PROGRAMS))
        programs = [path for path in candidates if path and Path(path).exists()]
        problem = "none is installed"
        # Chromium's sandbox cannot start as root or in most containers.
        for program, sandbox in product(programs, (True, False)):
            try:
                return await self._driver.chromium.launch(
                    executable_path=program,
                    args=_NO_NETWORK,
                    chromium_sandbox=sandbox,
                    handle_sigint=False,  # Pages in flight are finished after Ctrl-C.
                    handle_sigterm=False,
                )
            except Error as error:
                problem = error.message.splitlines()[0]
        raise Refused(Reason(Code.NO_CHROMIUM, detail=problem))

"""A site with hooks builds its requests and reads its pages on a thread of its own, so a slow hook delays only it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, finalize

from bloomcrawl.crawl.pages.page import PageError
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Site

HOOK_SECONDS = 600.0

P = ParamSpec("P")
T = TypeVar("T")
_Calls = SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]

_calls_of: WeakKeyDictionary[Site, _Calls] = WeakKeyDictionary()


async def run_site_code(site: Site, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For any call that may reach one of the site's hooks."""
    if not site.hooks:
        return call(*args, **kwargs)
    while True:
        calls = _calls_for(site)
        result: Future[T] = Future()
        calls.put((result, partial(call, *args, **kwargs)))
        try:
            async with asyncio.timeout(HOOK_SECONDS):
                return await asyncio.wrap_future(result)
        except TimeoutError:
            if _calls_of.get(site) is calls:
                del _calls_of[site]  # Later calls get a new thread.
            if not result.cancel():  # or it only waited behind another call, and is made again
                raise PageError(Reason(Code.HOOK_TIMEOUT, seconds=HOOK_SECONDS), "broken", retryable=False) from None


def _calls_for(site: Site) -> _Calls:
    if (calls := _calls_of.get(site)) is None:
        calls = _calls_of[site] = SimpleQueue()
        finalize(site, calls.put, None)
        # Not an executor, whose threads would delay the exit while a hook hangs.
        threading.Thread(target=_serve, args=(calls,), name=f"hooks of {site.name}", daemon=True).start()
    return calls


def _serve(calls: _Calls) -> None:
    while queued := calls.get():
        _run(*queued)
        del queued  # or it would keep the site alive


def _run(result: Future[Any], call: Callable[[], Any]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

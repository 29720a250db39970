"""The event loop that workers run on."""

import asyncio
import gc
import os
import sys
from collections.abc import Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from bloomcrawl.crawl.services.cpu import tune_memory

T = TypeVar("T")


def run_async(main: Coroutine[Any, Any, T]) -> T:
    thresholds = gc.get_threshold()
    tune_memory()
    try:
        if sys.platform == "win32":
            return asyncio.run(main)
        import uvloop

        with _as_batch_job():
            return uvloop.run(main)
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _as_batch_job() -> Iterator[None]:
    """For this thread and those that it starts. Otherwise the HTTP client's thread interrupts one for each request.

    The share of the CPU stays the same. See SCHED_BATCH in sched(7).
    """
    with ExitStack() as stack:
        with suppress(OSError):  # A sandbox may forbid it.
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield

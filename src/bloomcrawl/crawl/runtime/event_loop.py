"""The event loop that workers run on."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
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

        return uvloop.run(main)
    finally:
        gc.set_threshold(*thresholds)

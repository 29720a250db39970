"""When a request may be sent."""

import asyncio
import math
import re
import time
from collections import defaultdict
from email.utils import mktime_tz, parsedate_tz
from typing import Protocol

from bloomcrawl.wire import Reply

THROTTLING = (429, 503)


class RateLimiter(Protocol):
    async def admit(self, host: str, crawl_delay: float | None) -> None:
        """Awaited right before every request on the wire, outside the timeout. Its exceptions pass through."""


class LocalGate:
    """Spaces the requests to each host within one process, for dry runs without a frontier."""

    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_sent: dict[str, float] = {}

    async def admit(self, host: str, crawl_delay: float | None) -> None:
        async with self._turns[host]:
            due = self._last_sent.get(host, -math.inf) + max(self._interval, crawl_delay or 0)
            while (wait := due - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self._last_sent[host] = time.monotonic()


def retry_after(reply: Reply) -> float | None:
    """The seconds that a reply asks to wait. A date is read against the server's own clock where it gives one."""
    value = reply.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value):
        return float(value)
    if (until := http_timestamp(value)) is None:
        return None
    return max(0.0, until - (http_timestamp(reply.headers.get("date", "")) or time.time()))


def http_timestamp(http_date: str) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(http_date)) else None
    except (ValueError, OverflowError):
        return None

"""What a site's next request has to wait for, even after a retry."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from bloomcrawl.crawl.state.progress import SiteState
from bloomcrawl.frontier.contract import Queue
from bloomcrawl.monitor.health.survey import SiteHealth
from bloomcrawl.reasons import Code, Reason


def delay_of(site: SiteHealth, state: SiteState, queues: Iterable[Queue]) -> Reason | None:
    """None if a round can start at once. `queues` are those of all sites, since a backoff holds for a whole host."""
    if site.dropped:
        return site.cause
    if state.paused:
        return Reason(Code.WAITS_FOR_RESUME)
    held = [queue for queue in queues if queue.backoff and (queue.site == site.name or queue.host in state.hosts)]
    if held:
        last = max(held, key=lambda queue: queue.backoff)
        end = datetime.now().astimezone() + timedelta(seconds=last.backoff)
        return Reason(Code.WAITS_FOR_BACKOFF, host=last.host, time=f"{end:%Y-%m-%d %H:%M:%S %Z}")
    return Reason(Code.WAITS_FOR_ROUND) if site.running and state.asked else None

"""A new list's arrivals, from the published dates that its first pass stored."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from bloomcrawl.crawl.state.progress import ListProgress
from bloomcrawl.monitor.service.auto.arrivals import Arrivals, hours_between, local_hours
from bloomcrawl.sites import Site
from bloomcrawl.store.contract import Selection, Store

MOST_DAYS = 56
ENOUGH_NOTICES = 3000


def first_estimates(store: Store, site: Site, lists: Mapping[str, ListProgress], now: datetime) -> dict[str, Arrivals]:
    since = _first_day(store, site, now.date())
    names = {repr(sorted(values.items())): name for name, values in site.lists.items()}
    keys = {tuple(sorted(values)) for values in site.lists.values()}
    published: dict[str | None, list[datetime]] = defaultdict(list)
    for entry in store.entries(Selection(sites=[site.name], since=since, until=now.date() + timedelta(1))):
        with suppress(ValueError):  # it has no date
            moment = datetime.fromisoformat(entry.notice.published or "")
            for own in keys:
                published[names.get(repr([(key, entry.notice.fields.get(key)) for key in own]))].append(moment)
    start, end = local_hours(datetime.combine(since, time()), None), local_hours(now, site.timezone)
    return {name: _estimate(site, published[name], progress, start, end) for name, progress in lists.items()}


def _first_day(store: Store, site: Site, today: date) -> date:
    """A busy site need not be read so far back."""
    since, notices = today - timedelta(MOST_DAYS), 0
    for day, count in sorted(store.daily(since, [site.name]).get(site.name, {}).items(), reverse=True):
        if (notices := notices + count) > ENOUGH_NOTICES and day < today:
            return day
    return since


def _estimate(site: Site, published: list[datetime], progress: ListProgress, start: float, end: float) -> Arrivals:
    arrivals = Arrivals()
    moments = [hour for each in published if start <= (hour := local_hours(each, site.timezone)) <= end]
    # With no dates, or none that is recent, passes must tell. The list's dates may have been in its details.
    if not moments and not any(report.filled.get("published") for report in progress.passes):
        return arrivals
    if moments and len(moments) >= 0.8 * progress.rows:  # The list shows no older rows, so earlier days are unknown.
        start = min(moments)
    # A time with no zone cannot be compared with the times of passes.
    timed = [local_hours(each, site.timezone) for each in published if each.tzinfo and each.time() != time()]
    has_times = len(timed) > len(moments) / 2
    for hour, length in hours_between(start, end):
        arrivals.by_day.hours[hour // 24 % 7] += length
        arrivals.by_hour.hours[hour % 24] += length * has_times
    for moment in moments:
        arrivals.by_day.rows[int(moment) // 24 % 7] += 1
    for moment in timed if has_times else ():
        arrivals.by_hour.rows[int(moment) % 24] += 1
    return arrivals

"""Which recent notices to fetch again, to see whether they were edited."""

from datetime import datetime, timedelta

from bloomcrawl.crawl.tasks import detail
from bloomcrawl.crawl.tasks.detail import DetailJob
from bloomcrawl.crawl.tasks.notice_updates import as_listed, list_of
from bloomcrawl.frontier.contract import Task
from bloomcrawl.notice import row_of
from bloomcrawl.sites import Site
from bloomcrawl.store.contract import Selection, Store


def is_due(age_before: timedelta, age: timedelta) -> bool:
    """Most edits come early. A notice is fetched each time its age doubles, and at least once a day."""
    return age.days != age_before.days or (not age.days and _doublings(age) != _doublings(age_before))


def _doublings(age: timedelta) -> int:
    return (age // timedelta(milliseconds=1)).bit_length() if age > timedelta(0) else 0


def recheck_tasks(store: Store, site: Site, round: int, former_round: datetime, now: datetime) -> list[Task]:
    if not (site.spec.recheck and site.has_detail):
        return []
    oldest = now - site.spec.recheck
    tasks = []
    # By the published day too, or a backfill would all be fetched again.
    for entry in store.entries(Selection(sites=[site.name], seen_since=oldest, since=oldest.date() - timedelta(1))):
        notice = entry.notice
        if notice.complete and is_due(former_round - notice.first_seen, now - notice.first_seen):
            row = as_listed(site, row_of(notice))
            job = DetailJob(
                digest=site.digest, round=round, key=entry.key, row=row, list_name=list_of(site, row), recheck=True
            )
            tasks.append(detail.build(site, job))
    return tasks

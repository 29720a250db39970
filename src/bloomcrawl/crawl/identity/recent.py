"""The rows that a pass remembers. Most rows of an incremental pass are known from these, with no query."""

from bloomcrawl.crawl.pagination.recent_keys import hash_of
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.state.list_profile import RECENT_ROWS, RecentRow
from bloomcrawl.notice import Row
from bloomcrawl.store.contract import Key


def day_of(row: Row) -> str:
    return (row.published or "")[:10]


def heading_of(row: Row) -> int:
    return hash_of(f"{row.title}\0{day_of(row)}".encode(errors="replace"))


def recent_row(row: Row, key: Key) -> RecentRow:
    # With the names of its fields, so that a row which has gained one is looked at again.
    names = [name for name, value in row.fields.items() if value is not None]
    return RecentRow(heading_of(row), hash_of(f"{row.id}\0{row.url}\0{names}".encode(errors="replace")), key)


def remembered(job: ListJob) -> list[RecentRow]:
    return job.profile.recent_rows + job.first_rows + job.previous_rows


def remember(job: ListJob, rows: list[RecentRow]) -> None:
    job.previous_rows = rows[-RECENT_ROWS:]
    if len(job.first_rows) < RECENT_ROWS:
        job.first_rows = list(dict.fromkeys(job.first_rows + rows))[:RECENT_ROWS]


def remembered_keys(job: ListJob, rows: list[Row], keys: list[Key]) -> list[Key]:
    """For a page that is only compared with page 1, and not stored."""
    exact = {(each.heading, each.address): each.key for each in job.first_rows}
    by_heading = {each.heading: each.key for each in job.first_rows} if job.profile.changing_parts else {}
    return [
        exact.get((each.heading, each.address)) or by_heading.get(each.heading, each.key)
        for each in map(recent_row, rows, keys)
    ]

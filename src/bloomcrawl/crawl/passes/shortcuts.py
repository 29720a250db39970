"""Which passes may take the site's word that a list is unchanged: its total, or a 304. The others check that word."""

from datetime import datetime, timedelta

from bloomcrawl.crawl.pagination import unchanged
from bloomcrawl.crawl.pagination.endings import End
from bloomcrawl.crawl.pagination.stop_rule import QUIET_PAGES
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.state.list_profile import ListProfile
from bloomcrawl.reasons import Stop
from bloomcrawl.sites import Site

MOST_SHORT_PASSES = 9  # in a row
CHECK_EVERY = timedelta(days=1)
MOST_FIRST_PAGES = 40  # one for each window


def are_allowed(job: ListJob, now: datetime) -> bool:
    profile = job.profile
    is_checked = profile.checked is not None and timedelta(0) <= now - profile.checked < CHECK_EVERY
    is_ordinary = job.report.mode == "incremental" and profile.checked_digest == job.digest
    return is_ordinary and is_checked and profile.short_passes < MOST_SHORT_PASSES


def unchanged_first_page(site: Site, job: ListJob) -> int:
    """The fingerprint that ends this list or window on page 1, or 0. A raised `quiet_pages` asks for those pages."""
    if not job.may_be_short or job.pager.page > 1 or job.profile.total_trust.doubts:
        return 0
    if job.oldest_first or job.report.lost_fields or site.quiet_pages > QUIET_PAGES:
        return 0
    former = job.profile.first_pages.get(_window_name(job))
    return former.fingerprint if former else 0


def note_end(job: ListJob, end: End) -> None:
    """A list or window has ended. What it showed counts once the pass has ended with no gap."""
    name = _window_name(job)
    former = None if job.watermark is None else job.profile.first_pages.get(name)
    job.total_trust = unchanged.judge_total(job.total_trust or job.profile.total_trust, former, job.pager, end.whole)
    job.is_short |= end.stop is Stop.UNCHANGED
    if len(job.first_pages) < MOST_FIRST_PAGES and (first := unchanged.first_page_of(job.pager)):
        job.first_pages[name] = first


def record(job: ListJob, profile: ListProfile) -> None:
    """The pass has moved the watermark."""
    profile.first_pages, profile.total_trust = job.first_pages, job.total_trust or profile.total_trust
    profile.short_passes = profile.short_passes + 1 if job.is_short else 0
    if not (job.report.gaps or job.missing_spans or job.accepts_unconfirmed or job.lists_foreign_details):
        profile.checked = job.profile.checked if job.is_short else job.report.started
        profile.checked_digest = job.digest


def _window_name(job: ListJob) -> str:
    """With today's date, so that each window is read whole once more before later passes leave it behind."""
    return f"{job.today} {job.spans[0][0]} {job.spans[0][1]} {job.hours[:1]}" if job.spans else ""

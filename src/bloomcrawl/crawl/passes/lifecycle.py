"""Starting a pass from a list's stored progress, and putting an ended pass into that progress."""

from datetime import datetime

from msgspec.structs import replace

from bloomcrawl.crawl.pagination import totals, unchanged, windows
from bloomcrawl.crawl.pagination.pager_state import SIGNIFICANT_ROWS, PagerState
from bloomcrawl.crawl.passes import shortcuts
from bloomcrawl.crawl.passes.gaps import MOST_UNCONFIRMED
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.state.list_profile import RECENT_ROWS
from bloomcrawl.crawl.state.progress import KEPT_PASSES, ListProgress, Mode, PassReport
from bloomcrawl.sites import Site

MOST_UNORDERED_PAGES = 50  # a longer list in no order is not read whole by every pass


def start_pass(site: Site, name: str, progress: ListProgress, round: int, mode: Mode, now: datetime) -> ListJob:
    progress = _valid_for(site.list_digest, progress)
    if progress.missed_round is not None and progress.full_round <= progress.missed_round and mode != "peek":
        mode = "full"
    updates_stored_rows = progress.fields_digest not in ("", site.fields_digest) and mode != "peek"
    if updates_stored_rows:
        mode = "full"
    job = ListJob(
        digest=site.digest,
        list_digest=site.list_digest,
        round=round,
        list_name=name,
        report=PassReport("full" if progress.watermark is None and mode != "peek" else mode, now),
        watermark=progress.watermark,
        former_rows=progress.rows,
        accepts_unconfirmed=progress.unconfirmed_ends >= MOST_UNCONFIRMED,
        full_size=progress.full_size,
        oldest_first=progress.oldest_first,
        usual_fields=progress.usual_fields,
        profile=progress.profile,
        fields_digest=site.fields_digest,
        updates_stored_rows=updates_stored_rows,
    )
    job.backfill = job.report.mode == "full" and not progress.has_read_rows
    job.may_be_short = shortcuts.are_allowed(job, now)
    if window := site.window:
        job.today = now.astimezone(site.timezone).date()
        job.first_day = first_day = min(window.first_day(job.today), job.today)
        if mode == "peek":
            spans = windows.plan(first_day, job.today, job.today, [])
        else:
            read_through = None if mode == "full" else progress.read_through
            if read_through and mode == "deep":
                read_through -= windows.DEEP_OVERLAP
            spans = windows.plan(first_day, job.today, read_through, progress.missing_spans)
        job.spans = windows.narrow(spans, window.days)
    return job


def record_pass(job: ListJob, progress: ListProgress, now: datetime) -> ListProgress | None:
    """The list's progress with this pass in it, or None if the pass changes nothing."""
    if job.report.mode == "peek":
        progress = record_rows(job, progress)
        return replace(progress, missed_round=job.round) if len(job.report.gaps) > job.lasting_gaps else progress
    if job.round < progress.round:
        return None
    progress, report = _valid_for(job.list_digest, progress), replace(job.report, ended=now)
    earlier = [former for former in progress.passes if former.started != report.started]
    progress.passes = [report, *earlier][:KEPT_PASSES]
    progress.round = job.round
    progress.has_read_rows |= report.rows > 0
    if report.rows >= SIGNIFICANT_ROWS and not job.is_short:
        usual = {name for name, rows in report.filled.items() if rows >= 0.9 * report.rows}
        progress.usual_fields = sorted(usual.union(report.lost_fields))
    progress.read_through, progress.missing_spans = job.today, sorted(set(job.missing_spans))
    if report.mode == "full":
        progress.full_round = job.round
    progress.full_size = job.full_size
    progress.read_from = job.first_day
    progress.profile = replace(job.profile, recent_rows=record_rows(job, progress).profile.recent_rows, checked=None)
    if job.unaccounted:
        progress.profile.total_trust = job.total_trust = unchanged.MISLEADING
    if report.whole and job.pager.trend and not job.spans:
        progress.oldest_first = job.pager.trend > 0 or _is_unordered(job.pager)
    # A link to an empty page ends a list, but the page may only have been down, so it takes two passes to accept it.
    if len(report.gaps) <= job.lasting_gaps and not (job.has_dead_link and not progress.unconfirmed_ends):
        _record_coverage(job, progress, now)
    else:
        progress.unconfirmed_ends += job.has_unconfirmed_gap or job.has_dead_link
        if report.mode == "full":
            progress.watermark = None
    return progress


def record_rows(job: ListJob, progress: ListProgress) -> ListProgress:
    """With the top rows of this pass, by which later ones know them again."""
    headings = {(row.heading, row.key) for row in job.first_rows}
    older = [row for row in progress.profile.recent_rows if (row.heading, row.key) not in headings]
    recent = (job.first_rows + older)[:RECENT_ROWS]
    parts = job.profile.changing_parts or progress.profile.changing_parts
    return replace(progress, profile=replace(progress.profile, recent_rows=recent, changing_parts=parts))


def _record_coverage(job: ListJob, progress: ListProgress, now: datetime) -> None:
    state, report, profile = job.pager, job.report, progress.profile
    progress.last_success, progress.fields_digest = now, job.fields_digest
    if not job.lasting_gaps:
        progress.unconfirmed_ends = 0
    progress.rows = state.distinct if report.whole else max(progress.rows, state.distinct)
    # Where the way to further pages is missing, or a field is, the pass that finds it again must read these rows too.
    if progress.watermark is not None and (job.is_cut_off or report.lost_fields):
        return
    progress.watermark = max(progress.watermark or 0, job.latest_listed)
    shortcuts.record(job, profile)
    if job.spans:
        profile.newest_day = job.newest_day
        return
    if job.unaccounted:
        profile.failed_searches += 1
    elif state.total_rows and state.total_rows - (profile.total_rows or 0) == state.new_rows > 0:
        profile.failed_searches = 0
    # If the list slid during the pass, the next one may meet other stored rows before these.
    profile.top, profile.newest_day = b"" if state.probes or state.recurred else state.top, job.newest_day
    profile.total_rows, profile.total_pages = state.total_rows, state.least_total_pages
    if report.whole:
        profile.hidden_rows = max(0, (state.least_total_rows or 0) - state.distinct)


def _is_unordered(state: PagerState) -> bool:
    """Then new rows may be anywhere, and only a total would tell of them."""
    is_affordable = state.fresh_pages <= MOST_UNORDERED_PAGES and not totals.are_stated(state)
    return is_affordable and state.rises >= max(2, state.fresh_pages / 4)


def _valid_for(list_digest: str, progress: ListProgress) -> ListProgress:
    """What a list had covered says nothing once its definition has changed."""
    if progress.digest == list_digest:
        return progress
    progress = replace(progress, rows=0, full_size=0, oldest_first=False, unconfirmed_ends=0)
    progress.profile = progress.profile.for_new_definition()
    return replace(progress, digest=list_digest, watermark=None, read_through=None, missing_spans=[])

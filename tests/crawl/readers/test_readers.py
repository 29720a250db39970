"""Reader processes give the records that the worker would, and cost nothing when they fail."""

import asyncio
import os
import signal
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from bloomcrawl.crawl.readers import pool, process
from bloomcrawl.crawl.runtime import worker
from bloomcrawl.crawl.runtime.once import crawl_once
from bloomcrawl.crawl.services import cpu
from bloomcrawl.demo.shapes import GetPages, html_page
from bloomcrawl.sites import load_sites

NOTICES = 40
BOTH_WAYS = pytest.mark.parametrize("keys", [{"detail": None}, {}], ids=["inferred", "selected"])


class Readers:
    def __init__(self):
        self.children, self.answers = [], []
        self.before_page = lambda: None

    @property
    def notices(self):
        return sum(each.done() and not each.cancelled() and each.result() is not None for each in self.answers)

    @property
    def have_ended(self):
        return all(child.process.returncode is not None for child in self.children)


@pytest.fixture
def readers(monkeypatch):
    """What the readers of a crawl do, on a machine with a core to spare."""
    seen, start, read = Readers(), process.child_process, process.ReaderProcess.read

    @asynccontextmanager
    async def started(*arguments, **options):
        async with start(*arguments, **options) as child:
            seen.children.append(child)
            yield child

    def watched(*arguments):
        seen.before_page()
        seen.answers.append(answer := read(*arguments))
        return answer

    monkeypatch.setattr(pool, "usable_cores", lambda: 2)
    monkeypatch.setattr(process, "child_process", started)
    monkeypatch.setattr(process.ReaderProcess, "read", watched)
    return seen


@pytest.fixture
def busy(monkeypatch, readers):
    """The CPU counts as the limit at once, and pages wait for the reader to start."""
    fetch, made = pool.fetch_detail, pool.ReaderPool.__init__
    pools = []

    async def once_ready(draft):
        pools[-1]._start_one_if_busy()
        while not all(reader.is_ready for reader in pools[-1]._readers):
            await asyncio.sleep(0.01)
        return await fetch(draft)

    monkeypatch.setattr(cpu, "BUSY_SHARE", -1)
    monkeypatch.setattr(pool, "BUSY_SECONDS", 0)
    monkeypatch.setattr(pool, "LEAST_PAGES", 0)
    monkeypatch.setattr(pool, "fetch_detail", once_ready)
    monkeypatch.setattr(pool.ReaderPool, "__init__", lambda self, most: pools.append(self) or made(self, most))


def comparable(records):
    varying = ("first_seen", "project", "duplicate_of")  # these follow the order of storing
    return {each["url"]: {name: value for name, value in each.items() if name not in varying} for each in records}


@BOTH_WAYS
def test_the_records_are_the_same_with_and_without(project, make_portal, readers, busy, monkeypatch, keys):
    portal = make_portal(GetPages(), NOTICES)
    project.add(portal, **keys)
    assert not project.problems()
    assert readers.notices > NOTICES / 2
    assert len(portal.visits("detail")) == NOTICES
    assert readers.have_ended
    with_readers = comparable(project.records())

    monkeypatch.setattr(pool, "usable_cores", lambda: 1)
    project.store = str(project.folder / "alone.db")
    assert not project.problems()
    assert len(readers.children) == 1
    assert comparable(project.records()) == with_readers


def test_a_crawl_that_waits_for_its_site_stays_one_process(project, make_portal, readers):
    project.add(make_portal(GetPages(), NOTICES), rate="40/s")
    assert project.crawl().new == NOTICES
    assert not readers.children


@BOTH_WAYS
def test_a_page_that_is_no_plain_notice_is_left_to_the_worker(project, make_portal, readers, busy, keys):
    portal = make_portal(GetPages(), NOTICES)
    moved, blocked = portal.listed[-2:]
    replies = {
        portal.url(moved): lambda: html_page("", '<meta http-equiv="refresh" content="0;url=/new">'),
        portal.origin + "/new": lambda: html_page(
            moved.title, f'<h1>{moved.title}</h1><div class="content">{moved.html}</div>'
        ),
        portal.url(blocked): lambda: web.Response(status=403),
    }
    portal.intercept = lambda visit: replies.get(portal.origin + visit.path, lambda: None)()
    project.add(portal, **keys)
    assert "status 403" in project.problems()
    records = {record["title"]: record for record in project.records()}
    assert moved.paragraphs[0] in records[moved.title]["body"]
    assert [title for title, record in records.items() if not record["complete"]] == [blocked.title]
    assert readers.notices > NOTICES / 2
    assert len({visit.path for visit in portal.visits("detail")}) == len(portal.visits("detail"))


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_failed_reader_costs_no_notice_and_no_request(
    project, make_portal, readers, busy, assert_stored, monkeypatch, caplog, fault
):
    def fail_once():
        if readers.notices >= 5 and process.HUNG_SECONDS:
            os.kill(readers.children[0].process.pid, fault)
            monkeypatch.setattr(process, "HUNG_SECONDS", 0)

    monkeypatch.setattr(process, "WATCH_SECONDS", 0.5)
    monkeypatch.setattr(process, "LEAST_SHARE_BUSY", 0)
    monkeypatch.setattr(process, "LEAST_SHARE_TOGETHER", 0)
    readers.before_page = fail_once
    portal = make_portal(GetPages(), NOTICES)
    project.add(portal)
    assert not project.problems()
    assert_stored(project.records(), portal)
    assert len(portal.visits("detail")) == NOTICES
    assert caplog.text.count("A reader process failed") == 1
    assert len(readers.children) == 1
    assert readers.have_ended


def test_a_slot_sends_its_next_request_while_a_reader_has_its_page(project, make_portal, readers, busy, assert_stored):
    def hold_the_first_pages():
        if len(readers.answers) in (0, 5):
            os.kill(readers.children[0].process.pid, signal.SIGCONT if readers.answers else signal.SIGSTOP)

    readers.before_page = hold_the_first_pages
    portal = make_portal(GetPages(), NOTICES)
    project.add(portal, concurrency=2)
    assert not project.problems()
    assert_stored(project.records(), portal)
    assert readers.notices > NOTICES / 2


def test_with_one_slot_each_notice_is_finished_before_the_next_is_fetched(project, make_portal, readers, busy):
    unanswered = []
    readers.before_page = lambda: unanswered.extend(each for each in readers.answers if not each.done())
    project.add(make_portal(GetPages(), NOTICES), concurrency=1)
    assert not project.problems()
    assert readers.notices > NOTICES / 2
    assert not unanswered


def test_pages_that_a_reader_still_has_at_a_stop_are_fetched_by_the_next_crawl(
    project, make_portal, readers, busy, assert_stored, monkeypatch
):
    def freeze_and_stop():
        os.kill(readers.children[0].process.pid, signal.SIGSTOP)
        if len(readers.answers) == 3:
            stop.set()

    monkeypatch.setattr(worker, "DRAIN_SECONDS", 0.2)
    readers.before_page, stop, portal = freeze_and_stop, asyncio.Event(), make_portal(GetPages(), NOTICES)
    project.add(portal)
    assert not asyncio.run(crawl_once(load_sites([project.sites]), store=project.store, stop=stop)).complete
    assert readers.notices == 0
    readers.before_page = lambda: None
    assert not project.problems()
    assert_stored(project.records(), portal)


def test_a_missing_detail_is_completed_from_its_row_once_the_site_has_no_detail(project, make_portal, readers):
    portal = make_portal(GetPages(), 5)
    portal.intercept = lambda visit: web.Response(status=403) if visit.kind == "detail" else None
    project.add(portal)
    assert "status 403" in project.problems()
    project.add(portal, detail=False)
    assert not project.problems()
    assert [record["complete"] for record in project.records()] == [True] * 5


def test_a_site_with_a_hook_stays_in_the_worker(project, portal, readers, busy):
    hook = "import os\ndef mark(notice, context):\n    notice.fields['process'] = os.getpid()\n"
    (project.sites / "hooks.py").write_text(hook)
    project.add(portal, process="mark")
    assert not project.problems()
    assert {record["fields"]["process"] for record in project.records()} == {os.getpid()}
    assert not readers.children


@pytest.mark.parametrize("other_rule", ["LEAST_SHARE_BUSY", "LEAST_SHARE_TOGETHER"])
async def test_a_reader_ends_if_it_is_idle_or_one_core_is_enough(readers, monkeypatch, other_rule):
    monkeypatch.setattr(process, other_rule, 0)
    monkeypatch.setattr(process, "WATCH_SECONDS", 0.05)
    await process.ReaderProcess().run()
    assert len(readers.children) == 1
    assert readers.have_ended


@pytest.mark.parametrize(
    ("cores", "workers", "each"), [(1, 1, 0), (2, 1, 1), (2, 2, 0), (2, 4, 0), (8, 2, 3), (64, 1, 4)]
)
def test_readers_take_only_the_cores_that_workers_leave(monkeypatch, cores, workers, each):
    monkeypatch.setattr(pool, "usable_cores", lambda: cores)
    assert pool.readers_for_each(workers) == each

"""What the list of sites costs to serve, to show and to renew. Linux only, and it needs Chromium.

python -m benchmarks.dashboard                 # 1,000 sites
python -m benchmarks.dashboard --sites 10000
"""

import argparse
import statistics
import tempfile
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.service import usage
from bloomcrawl.crawl.state.progress import KEPT_PASSES, LISTS, SITES, ListProgress, PassReport, SiteState, change_sites
from bloomcrawl.demo.portal import Portal
from bloomcrawl.demo.shapes import GetPages
from bloomcrawl.monitor.health.file_records import SITE_FILES, SiteFile
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.store import open_store
from tests.support.crawl_fixtures import Project
from tests.support.programs import require
from tests.support.store_samples import notice
from tests.web.conftest import Dashboard

NOTICES_A_SITE = 10
RUNS = 5


def fill(store, names):
    now = datetime.now(UTC)
    report = PassReport("incremental", now, now, 2, 20, filled={"url": 20, "title": 20}, stop=Stop.QUIET_PAGES)
    keys = [(name, "") for name in names]
    SITES.update(store, keys, lambda *_: SiteState(round=9, lists=[""], every=3600, started=now, ended=now))
    SITE_FILES.update(store, keys, lambda name, _: SiteFile(f"elsewhere:/{name[0]}.yaml"))
    LISTS.update(store, keys, lambda *_: ListProgress(last_success=now, passes=[report] * KEPT_PASSES))
    for age in range(NOTICES_A_SITE):
        day = str(date.today() - timedelta(3 * age))
        store.add_rows([notice(f"{name}/{age}", name, published=day) for name in names])


def serve_once(dashboard):
    """Seconds, CPU seconds and megabytes, with no cached health: a button drops it."""
    dashboard.post("/sites/city/resume")
    began, (cpu, _) = time.perf_counter(), usage(dashboard.process.pid)
    size = len(dashboard.get("/").body)
    return time.perf_counter() - began, usage(dashboard.process.pid)[0] - cpu, size / 1e6


def browser_seconds(page, action):
    """The CPU time of the page's thread."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent():
        return next(
            m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
        )

    before = spent()
    action()
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    return spent() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sites", type=int, default=1000)
    names = [f"site-{n}" for n in range(parser.parse_args().sites)]
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Project(Path(folder))) as project,
        Portal(GetPages(), 1) as portal,
        closing(open_store(project.store)) as store,
    ):
        project.add(portal)
        project.crawl()
        fill(store, names)
        dashboard = Dashboard(project.start("run", "sites", "--port", "0"))
        serve_once(dashboard)
        wall, cpu, size = map(statistics.median, zip(*(serve_once(dashboard) for _ in range(RUNS)), strict=True))
        print(f"{len(names):,} sites: served in {wall:.2f} s with {cpu:.2f} s of CPU, {size:.2f} MB")
        program = require("chromium", "chromium")
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
            page = browser.new_page()
            page.goto(f"{dashboard.url}/sites/city")
            shown = browser_seconds(page, lambda: page.goto(dashboard.url))
            change_sites(store, names[::100], blocked=Reason(Code.CAPTCHA))
            dashboard.post("/sites/city/resume")
            renewed = browser_seconds(page, lambda: page.evaluate("renew()"))
        print(f"Chromium's CPU: {shown:.2f} s to show it, {renewed:.2f} s to renew it")


if __name__ == "__main__":
    main()

"""Whole commands, timed on a small portal and on a store of many notices in 1,000 sites.

python -m benchmarks.commands --notices 1000000 --folder big    # a second run finds the store in the folder
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import search
from benchmarks.crawl.timing import timed
from bloomcrawl.crawl.state.progress import KEPT_PASSES, LISTS, SITES, ListProgress, PassReport, SiteState
from bloomcrawl.demo.portal import Portal
from bloomcrawl.demo.shapes import GetPages
from bloomcrawl.store import open_store
from tests.support.redis_servers import RedisServer


def prepare(path, notices):
    now, names = datetime.now(UTC), [(f"site-{number}", "") for number in range(search.SITES)]
    report = PassReport("incremental", now, now, 2, 40, filled=dict.fromkeys(["url", "title", "published"], 40))
    with closing(open_store(str(path))) as store:
        search.fill(store, notices)
        SITES.update(store, names, lambda *_: SiteState(round=9, lists=[""], started=now, ended=now))
        LISTS.update(store, names, lambda *_: ListProgress(last_success=now, passes=[report] * KEPT_PASSES))


def show(folder, arguments, repeats=1, before=lambda: None):
    costs = []
    for _ in range(repeats):
        before()
        costs.append(timed([sys.executable, "-m", "bloomcrawl", *arguments.split()], folder, folder))
    wall, megabytes = statistics.median(cost.wall for cost in costs), max(cost.megabytes for cost in costs)
    print(f"{wall:7.2f} s {megabytes:5.0f} MB  {arguments}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notices", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="keep the store here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, RedisServer() as redis, Portal(GetPages(), 45) as portal:
        folder = Path(name)
        (options.folder or folder).mkdir(exist_ok=True)
        store = (options.folder or folder).resolve() / "store.db"
        prepare(store, options.notices)
        show(folder, "--help", 5)
        show(folder, f"init {portal.origin}/zbgg/index.html", 3, lambda: shutil.rmtree(folder / "sites", True))
        show(folder, "test sites", 3)
        for command in ("status", "status --json", "why https://example.org/5", "why https://example.org/none"):
            show(folder, f"{command} --store {store}", 3)
        for command in ("export -o a.jsonl", "export -o a.csv", "export -o a.xlsx --since 2026-10-01"):
            show(folder, f"{command} --store {store}")
        show(folder, f"filter --rebuild --redis {redis.url} --store {store}")


if __name__ == "__main__":
    main()

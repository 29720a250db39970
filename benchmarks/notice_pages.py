"""What the search page and a notice's page cost to serve. Linux only.

python -m benchmarks.notice_pages                  # among the 100,000 notices of the search benchmark
python -m benchmarks.notice_pages --notices 10000
"""

import argparse
import html
import random
import re
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.search import CHARACTERS, feed, fill
from benchmarks.service import usage
from bloomcrawl.demo.portal import Portal
from bloomcrawl.demo.shapes import GetPages
from bloomcrawl.extract.bodies import read_body
from bloomcrawl.search.opening import open_index
from bloomcrawl.store import open_store
from tests.support.crawl_fixtures import Project
from tests.support.store_samples import key, notice, row
from tests.web.conftest import Dashboard

RUNS = 5


def large_revisions():
    """Bodies near the most HTML that is shown, before and after an edit."""
    dice = random.Random(1)

    def text(length):
        return "".join(dice.choices(CHARACTERS[:500], k=length))

    def table(rows):
        cells = "".join(f"<tr><td>{n}</td><td>{name}</td><td>{count}</td></tr>" for n, name, count in rows)
        return f"<table>{cells}</table>"

    def prose(lines):
        return "".join(f"<p>{line}</p>" for line in lines)

    rows, lines = [(n, text(20), 1) for n in range(14_000)], [text(900) for _ in range(1000)]
    return {
        "14,000 rows, one changed": (table(rows), table([*rows[:7000], (7000, "改", 2), *rows[7001:]])),
        "14,000 rows, every second changed": (table(rows), table((n, name, n % 2) for n, name, _ in rows)),
        "14,000 rows, shuffled": (table(rows), table(dice.sample(rows, len(rows)))),
        "900,000 characters, all new": (prose(lines), prose(text(900) for _ in lines)),
        "900,000 characters, every second paragraph new": (
            prose(lines),
            prose(text(900) if n % 2 else line for n, line in enumerate(lines)),
        ),
    }


def add_revised(store, name, *versions):
    old, new = ({"body": body.text, "body_html": body.html} for body in (read_body(each, "") for each in versions))
    store.add_rows([notice(name, "large", published="2001-01-01", **old)])
    store.add_version(key(name), row(name, published="2001-01-01", **new))


def report(dashboard, name, path):
    assert dashboard.get(path).status == 200
    (began, _), times = usage(dashboard.process.pid), []
    for _ in range(RUNS):
        asked = time.perf_counter()
        size = len(dashboard.get(path).body)
        times.append(time.perf_counter() - asked)
    cpu = (usage(dashboard.process.pid)[0] - began) / RUNS
    print(f"{name:48} {1000 * statistics.median(times):6.0f} ms {1000 * cpu:6.0f} ms of CPU {size / 1000:6.0f} kB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notices", type=int, default=100_000)
    count, large = parser.parse_args().notices, large_revisions()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Project(Path(folder))) as project,
        Portal(GetPages(), 1) as portal,
        closing(open_store(project.store)) as store,
    ):
        fill(store, count)
        for name, versions in large.items():
            add_revised(store, name, *versions)
        project.add(portal)
        project.crawl()
        feed(open_index(project.store, store))
        dashboard = Dashboard(project.start("run", "sites", "--port", "0"))
        older = re.search(r'rel="next" href="([^"]*)"', dashboard.get("/notices?q=医院").text)[1]
        for name, path in {
            "no words": "/notices",
            "a common word": "/notices?q=医院",
            "its second page": html.unescape(older),
            "a project's code": f"/notices?q={count // 12:07}",
            "a long query": "/notices?any=医院,卫生院&any=交换机,软件&place=浙江&min_budget=100万&open=1&related=1",
            "a notice with its project": f"/notices/{(count // 2).to_bytes(16).hex()}",
            "five very large results": f"/notices?site=large&q={CHARACTERS[1]}",
            **{name: f"/notices/{key(name).hex()}" for name in large},
        }.items():
            report(dashboard, name, path)


if __name__ == "__main__":
    main()

"""What a notice costs the store: admitted, saved, exported; and what the small reads of a pass cost.

python -m benchmarks.store                      # SQLite, empty
python -m benchmarks.store --keys 10000000      # SQLite, already holding that many keys
python -m benchmarks.store --store postgresql://...     # an empty database; the server's CPU is not counted
"""

import argparse
import random
import resource
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.store_samples import model_rows, notices, shares
from bloomcrawl.export.writers import export_notices, writer_for
from bloomcrawl.store import Store, open_store
from bloomcrawl.store.contract import Record, Selection
from bloomcrawl.store.storable import prepare_row

IN_FLIGHT = 400  # rows
chance = random.Random(1)


class Stopwatch:
    def __init__(self) -> None:
        self.cpu = self.wall = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        cpu, wall = time.process_time(), time.perf_counter()
        yield
        self.cpu += time.process_time() - cpu
        self.wall += time.perf_counter() - wall

    def report(self, name: str, count: int) -> None:
        print(f"{name:34}{self.cpu / count * 1e6:9.1f} µs of CPU {self.wall / count * 1e6:9.1f} µs in all")


def preload(path: Path, count: int) -> None:
    """Keys only, in random order, so that the index's pages are as full and as scattered as a crawl leaves them."""
    with closing(sqlite3.connect(path)) as file:
        file.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000;
            WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {count})
            INSERT INTO bloomcrawl_keys SELECT randomblob(16), n FROM numbers;
            UPDATE bloomcrawl_store SET clock = {count}; PRAGMA journal_mode = WAL;"""
        )


def crawl(store: Store, count: int, batch: int) -> None:
    """The notices are like real tenders, with facts and links."""
    rows = list(model_rows())
    prepare_row(rows[0])  # loads its patterns
    with (preparing := Stopwatch()).running():
        models = [prepare_row(row) for row in rows]
    adding, saving = Stopwatch(), Stopwatch()
    for first in range(0, count, IN_FLIGHT):
        for numbers in shares(range(first, first + IN_FLIGHT), IN_FLIGHT // 100):
            listed, results = notices(models, numbers)
            with adding.running():
                for start in range(0, len(listed), batch):
                    store.add_rows(listed[start : start + batch])
            with saving.running():
                store.save(results)
    adding.report(f"add_rows, {batch} at a time", first + IN_FLIGHT)
    preparing.report("prepare_row, in any process", len(rows))
    saving.report("save, 100 prepared at a time", first + IN_FLIGHT)


def small_calls(store: Store) -> None:
    sites = [f"site{number}" for number in range(1000)]
    calls = {
        "swap one record": lambda site: store.swap([Record("progress", site, "", b"x" * 200)]),
        "read one record": lambda site: store.records("progress", [site], ""),
        "missing details of a site": lambda site: store.missing_details(site, due_by=1),
        "look up 20 keys": lambda _: store.lookup([chance.randbytes(16) for _ in range(20)]),
    }
    for name, call in calls.items():
        with (stopwatch := Stopwatch()).running():
            for site in sites:
                call(site)
        stopwatch.report(name, len(sites))


def exports(store: Store, endings: list[str], folder: Path) -> None:
    for ending in endings:
        with (stopwatch := Stopwatch()).running(), tempfile.TemporaryFile(dir=folder) as out:
            done = export_notices(store, store.entries(Selection()), writer_for(f"a.{ending}"), out, folder)
        stopwatch.report(f"export a notice as {ending}", done.notices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--store", help="the URL of an empty database, in place of a temporary SQLite file")
    parser.add_argument("--notices", type=int, default=20_000)
    parser.add_argument("--batch", type=int, default=100, help="rows admitted at a time, up to 100")
    parser.add_argument("--keys", type=int, default=0, help="keys to put into the SQLite file first")
    parser.add_argument("--export", nargs="*", default=["jsonl", "csv", "xlsx"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        if options.keys:
            open_store(str(path)).close()
            preload(path, options.keys)
        with closing(open_store(options.store or str(path))) as store:
            crawl(store, options.notices, options.batch)
            small_calls(store)
            exports(store, options.export, Path(folder))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()

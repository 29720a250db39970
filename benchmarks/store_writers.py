"""How many notices a second a fleet can store. Writers take turns, so the time of a turn sets the ceiling.

python -m benchmarks.store_writers                    # PostgreSQL, started here on loopback, 2 ms away
python -m benchmarks.store_writers --short-text       # where writers and server share too few cores for whole texts
python -m benchmarks.store_writers --kind mariadb

Each notice is listed and then saved with its facts. The notices of a project go to different writers.
"""

import argparse
import multiprocessing
import statistics
import time
from contextlib import closing, contextmanager

from msgspec.structs import replace

from benchmarks.store_samples import PAGE, model_rows, notices, shares
from bloomcrawl.crawl.services.store_writer import LINGER_SECONDS, MOST_UNSAVED
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import Selection
from bloomcrawl.store.sql.view import SqlView
from bloomcrawl.store.storable import prepare_row
from tests.support.database_servers import SERVERS
from tests.support.delay_proxy import delay_proxy


def models(short_text):
    prepared = [prepare_row(row) for row in model_rows()]
    short = {"body": "正文".encode() * 30, "body_html": None}
    return [replace(each, content=replace(each.content, **short)) for each in prepared] if short_text else prepared


@contextmanager
def noting_turns(starts):
    take_turn = SqlView.take_turn
    SqlView.take_turn = lambda *arguments: starts.append(time.perf_counter()) or take_turn(*arguments)
    try:
        yield
    finally:
        SqlView.take_turn = take_turn


def time_turns(url, models, round_trip, sizes, repeats=8):
    """With one writer, so that no time is spent waiting for the turn or for a core."""
    print("batch  turn to list  turn to save  ceiling")
    starts, first = [], 0
    with closing(open_store(url)) as store, noting_turns(starts):

        def held(write, batch):
            write(batch)
            return time.perf_counter() - starts[-1] - round_trip  # half on the way to the lock, half after the commit

        for size in sizes:
            turns = []
            for numbers in shares(range(first, first + size * repeats), repeats):
                rows, results = notices(models, numbers)
                turns.append((held(store.add_rows, rows), held(store.save, results)))
            first += size * repeats
            listing, saving = map(statistics.mean, zip(*turns, strict=True))
            print(
                f"{size:5}{listing * 1e3:11.1f} ms{saving * 1e3:11.1f} ms{size / (listing + saving):7,.0f}/s",
                flush=True,
            )


def write(url, models, numbers, rate, ready, reports):
    """As a worker does: whatever has arrived during one write goes into the next."""
    rows, results = notices(models, numbers)
    with closing(open_store(url)) as store:
        ready.wait(300)
        start, done, batches = time.monotonic(), 0, 0
        while done < len(rows):
            time.sleep(LINGER_SECONDS)
            if (due := min(int((time.monotonic() - start) * rate) // PAGE * PAGE, done + MOST_UNSAVED)) > done:
                store.add_rows(rows[done:due])
                store.save(results[done:due])
                done, batches = due, batches + 1
        reports.put((start, time.monotonic(), batches))


def run_fleet(url, models, writers, rate, seconds):
    context, count = multiprocessing.get_context("fork"), int(rate * seconds)
    ready, reports = context.Barrier(writers), context.Queue()
    open_store(url).close()
    arguments = [(url, models, share, rate / writers, ready, reports) for share in shares(range(count), writers)]
    processes = [context.Process(target=write, args=each, daemon=True) for each in arguments]
    for process in processes:
        process.start()
    starts, ends, batches = zip(*(reports.get(timeout=600) for _ in processes), strict=True)
    with closing(open_store(url)) as store:
        assert store.count(Selection()) == count
    print(f"{rate:7,}/s{count / (max(ends) - min(starts)):9,.0f}/s{count / sum(batches):12.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kind", choices=SERVERS, default="postgresql")
    parser.add_argument("--round-trip", type=float, default=0.002, help="seconds")
    parser.add_argument("--writers", type=int, default=16)
    parser.add_argument("--batches", type=int, nargs="*", default=[20, 100, 300, 1000])
    parser.add_argument("--rates", type=int, nargs="*", default=[1000, 5000, 10_000], help="notices offered a second")
    parser.add_argument("--seconds", type=float, default=10, help="for which they are offered")
    parser.add_argument("--short-text", action="store_true")
    options = parser.parse_args()
    prepared = models(options.short_text)
    with SERVERS[options.kind]() as server, delay_proxy(server.port, options.round_trip) as port:

        def new_database():
            return server.new_database().replace(f":{server.port}/", f":{port}/")

        if options.batches and options.kind != "mongodb":
            time_turns(new_database(), prepared, options.round_trip, options.batches)
        print(f"  offered     stored  mean batch    with {options.writers} writers")
        for rate in options.rates:
            run_fleet(new_database(), prepared, options.writers, rate, options.seconds)


if __name__ == "__main__":
    main()

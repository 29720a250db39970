"""How long a search takes among N notices, and what the index costs.

python benchmarks/search.py --notices 1000000 --folder big    # a second run finds the store and index in the folder
python benchmarks/search.py --store postgresql://...          # an empty database
python benchmarks/search.py --search http://127.0.0.1:9200    # the index on this server
python benchmarks/search.py --search local                    # on an `opensearch` that it starts and stops

The notices are the demo's, of about 450 characters, each with a supplier's name drawn from 3,000 characters. Their
small vocabulary makes nearly every term a common one, which is the hard case for the index. Each four are one project:
a tender, its copy, a correction and an award. `CPU` is this process's, and `server` the search server's.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from bloomcrawl.demo.content import compose
from bloomcrawl.notice import Row, Tender
from bloomcrawl.search.contract import SearchIndex
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.exporting import stored_matches
from bloomcrawl.search.opening import open_index, reopen_index
from bloomcrawl.search.order import start_of
from bloomcrawl.search.query import count_matches, search
from bloomcrawl.search.selecting import scan
from bloomcrawl.search.server.address import read_address
from bloomcrawl.search.server.client import SearchClient
from bloomcrawl.store import Store, open_store
from bloomcrawl.store.contract import ListedRow, Selection

T = TypeVar("T")

RECOVERY_SECONDS = 65  # a server renews what it keeps for recovery every 30 s
SITES = 1000
DAYS = 1000
LAST_DAY = datetime.now(UTC).date()
MODELS = 5000
BATCH = 2000
RARE = "盾构机"  # in one notice of 50,000
STAGES = ("tender", "tender", "correction", "award")
PLACES = [("浙江", "杭州市"), ("浙江", "宁波市"), ("湖南", "长沙市"), ("四川", "成都市"), ("北京", "北京市")]
CHARACTERS = [chr(0x4E00 + 7 * number) for number in range(3000)]


def fill(store: Store, count: int) -> None:
    dice = random.Random(1)
    models = [compose(number, LAST_DAY) for number in range(MODELS)]
    bodies = ["\n".join([*each.paragraphs, *map(" ".join, each.table)]) for each in models]

    def project(first: int) -> Iterator[ListedRow]:
        number = first // len(STAGES)
        code, model = f"{number % MODELS:05}", models[number % MODELS]
        # Most notices arrive on their day. A tenth come from backfills, in any order.
        day = LAST_DAY - timedelta(dice.randrange(DAYS) if number % 10 == 0 else (count - first) * DAYS // count)
        supplier = "".join(dice.choices(CHARACTERS, k=4)) + (RARE if number % 12_500 == 7 else "") + "有限公司"
        buyer = "".join(dice.choices(CHARACTERS[:100], k=2)) + dice.choice(["人民医院", "中学", "交通运输局"])
        (province, city), budget = dice.choice(PLACES), round(10 ** dice.uniform(4, 8), -3)
        for step, kind in enumerate(STAGES):
            tender = Tender(
                kind=kind,
                project_number=f"CG2026-{number:07}",
                buyer=buyer,
                province=province,
                city=city,
                budget=budget,
                deadline=None if kind == "award" else str(day + timedelta(20)),
                winners=[supplier] if kind == "award" else [],
            )
            row = Row(
                url=f"https://example.org/{first + step}",
                title=buyer + model.title.replace(code, f"{number:07}"),
                published=str(day + timedelta(30 if kind == "award" else 0)),
                body=bodies[number % MODELS].replace(code, f"{number:07}") + f"\n成交供应商：{supplier}",
                tender=tender,
            )
            if kind == "award" and day + timedelta(30) > LAST_DAY:
                row.tender = None  # the project is still running
            yield ListedRow((first + step).to_bytes(16), f"site-{dice.randrange(SITES)}", row, True, False)

    spent = 0.0
    for start in range(store.count(Selection()), count, BATCH):
        rows = [row for first in range(start, min(start + BATCH, count), len(STAGES)) for row in project(first)]
        began = time.process_time()
        store.add_rows(rows)
        spent += time.process_time() - began
        if (start + BATCH) % 100_000 == 0:
            print(f"up to {start + BATCH:,}: {spent * 10:.0f} µs to store and link a notice", flush=True)
            spent = 0


def measure(index: SearchIndex, count: int) -> None:
    middle = LAST_DAY - timedelta(DAYS // 2)
    queries = {
        "no words": Query(),
        "one character": Query("水"),
        "two characters": Query("医院"),
        "in every notice": Query("供应商"),
        "a long word": Query("第二人民医院"),
        "three words": Query("云溪市 图书馆 交换机"),
        "a rare word": Query(RARE),
        "a rare and a common word": Query(f"{RARE} 采购"),
        "a project's code": Query(f"CG{LAST_DAY.year}-{count // 12:07}"),
        "part of a code": Query(f"{count // 12:07}"),
        "no hit": Query("量子计算"),
        "no hit, one character": Query("鲸"),
        "no hit, Latin": Query("submarine"),
        "no hit, common words that never meet": Query("云溪市 青澜县"),
        "no hit, a word of common pairs": Query("采购文件请于"),
        "one site": Query("医院", sites=["site-7"]),
        "one site, no hit": Query("供应商", sites=["none"]),
        "one site, a rare word": Query(RARE, sites=["site-7"]),
        "an old month": Query("医院", since=middle - timedelta(30), until=middle),
        "the whole question": Query(
            any_of=["医院,卫生院", "交换机,软件"], places=["浙江"], min_budget=1e6, open=True, no_copies=True
        ),
        "open": Query(open=True),
        "open, no hit": Query(open=True, kinds=["award"]),
        "without copies": Query(no_copies=True),
        "without copies, on one site": Query(no_copies=True, sites=["site-7"]),
        "a kind in a city": Query(kinds=["award"], places=["杭州"]),
        "a narrow budget": Query(min_budget=1_000_100, max_budget=1_000_900),
        "a buyer": Query(buyer=CHARACTERS[3] + CHARACTERS[4] + "人民医院"),
        "a buyer, no hit, a common word": Query(buyer="供应商"),
        "a winner": Query(winner=RARE),
        "no hit, common facts that never meet": Query(winner="有限公司", kinds=["tender"], min_budget=20_000),
        "an exclusion that leaves nothing": Query(exclude=["供应商"]),
        "a project": Query(project=(count // 2).to_bytes(16).hex()),
    }
    print(f"{'ms':40}{'shown':>6}{'page':>8}{'CPU':>8}{'server':>8}{'counted':>9}{'count':>8}{'CPU':>8}{'server':>8}")
    for name, query in queries.items():
        report(name, index, query)
    report("a page halfway down", index, Query("医院"), before=start_of(middle))
    print(f"{'export, ms':40}{'found':>6}{'scan':>8}{'index':>8}")
    for name in ("a rare word", "the whole question", "open", "a kind in a city", "a narrow budget"):
        report_export(name, index, queries[name])


def timed(call: Callable[[], T], times: int = 5) -> tuple[T, float, float]:
    """With the median milliseconds of the clock and of the CPU."""
    clock, cpu = [], []
    for _ in range(times):
        began = time.perf_counter(), time.process_time()
        result = call()
        clock.append(time.perf_counter() - began[0])
        cpu.append(time.process_time() - began[1])
    return result, 1000 * statistics.median(clock), 1000 * statistics.median(cpu)


def timed_with_server(index: SearchIndex, call: Callable[[], T], times: int = 10) -> tuple[T, float, float, float]:
    """Also with the mean milliseconds of the server's CPU."""

    def server_cpu() -> int:
        if Path(index.location).is_absolute():
            return 0
        time.sleep(1)  # for which the server keeps these figures
        nodes = SearchClient(read_address(index.location)).read("/_nodes/stats/process")["nodes"]
        return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes.values())

    began = server_cpu()
    return *timed(call, times), (server_cpu() - began) / times


def report(name: str, index: SearchIndex, query: Query, **options: int) -> None:
    results, *paging = timed_with_server(index, lambda: search(index, query, **options))
    assert results.complete
    count, *counting = timed_with_server(index, lambda: count_matches(index, query))
    counted = f"{count.hits}{'' if count.is_exact else '+'}"
    paged, took = ("".join(f"{ms:8.1f}" for ms in times) for times in (paging, counting))
    print(f"{name:40}{len(results.hits):6}{paged}{counted:>9}{took}", flush=True)


def report_export(name: str, index: SearchIndex, query: Query) -> None:
    scanned, without, _ = timed(lambda: [entry.key for entry in scan(index.store, query)], 3)
    found, with_index, _ = timed(lambda: [entry.key for entry in stored_matches(index.store, lambda: index, query)], 3)
    assert found == scanned
    print(f"{name:40}{len(found):6}{without:8.0f}{with_index:8.0f}", flush=True)


def feed(index: SearchIndex) -> None:
    while index.feed() != 0:
        pass


def bytes_on_server(url: str, store: Store) -> int:
    """Without replicas, and once the server has dropped what it keeps of recent writes for recovery."""
    address = read_address(url)
    client, indexes = SearchClient(address), f"/{address.name}-{store.id}-*"
    client.write("POST", f"{indexes}/_flush")
    time.sleep(RECOVERY_SECONDS)
    for step in ("_flush?force=true", "_forcemerge?max_num_segments=1", "_flush", "_refresh"):
        client.write("POST", f"{indexes}/{step}")
    return client.read(f"{indexes}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]


def local_server(running: ExitStack) -> str:
    sys.path.append(str(Path(__file__).parents[1]))
    from tests.support.search_server import OpenSearch

    return running.enter_context(OpenSearch(heap="2g", quick_start=False)).origin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notices", type=int, default=50_000)
    parser.add_argument("--store", help="default: SQLite in the folder")
    parser.add_argument("--search", help="default: an index file")
    parser.add_argument("--folder", type=Path, help="default: a temporary one")
    options = parser.parse_args()
    with ExitStack() as running:
        folder = options.folder or Path(running.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        location = options.store or str(folder / "search.db")
        store = running.enter_context(closing(open_store(location)))
        _, _, cpu = timed(lambda: fill(store, options.notices), 1)
        print(f"{options.notices:,} notices: stored in {cpu / 1000:.0f} s of CPU", flush=True)
        url = local_server(running) if options.search == "local" else options.search
        index = open_index(location, store, url) if url else reopen_index((folder / "search.index").absolute(), store)
        _, *times = timed_with_server(index, lambda: feed(index), 1)
        print("indexed in {:.0f} s: {:.0f} s of CPU, {:.0f} s on the server".format(*(ms / 1000 for ms in times)))
        measure(index, options.notices)
        size = bytes_on_server(url, store) if url else Path(index.location).stat().st_size
        print(f"index: {size / 1e6:,.0f} MB, {size / options.notices:,.0f} bytes a notice")


if __name__ == "__main__":
    main()

"""One timed and checked run, each from an empty folder and an empty Redis."""

import shutil
import tempfile
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from benchmarks.crawl.agreement import faults
from benchmarks.crawl.contenders import STORE, Contender
from benchmarks.crawl.nginx import serve
from benchmarks.crawl.pages import ROWS_A_PAGE, Corpus
from benchmarks.crawl.preload import preloaded_store
from benchmarks.crawl.timing import timed
from tests.support.database_servers import PostgreSQL
from tests.support.delay_proxy import delay_proxy
from tests.support.redis_servers import RedisServer

HOSTS = 20
_UNCHANGED_PAGES = 4


def first_pass(contender: Contender, serving: str, options: Namespace) -> dict:
    corpus = Corpus(options.notices, HOSTS, texts=options.texts)
    with ExitStack() as stack:
        server = stack.enter_context(serve(corpus, serving, options.work))
        folder, store, command = _prepare(stack, contender, server.origins, options)
        cost = timed(command, folder, server.authority)
        wrong = faults(contender.records(folder, HOSTS, store), corpus, server.origins, contender.selectors)
    return asdict(cost) | {"faults": len(wrong), "examples": wrong[:3]}


def unchanged_passes(contender: Contender, options: Namespace) -> list[dict]:
    """Crawl many sites once, untimed, and then time passes that find nothing new."""
    corpus, passes = Corpus(_UNCHANGED_PAGES * ROWS_A_PAGE, hosts=1), []
    with ExitStack() as stack:
        server = stack.enter_context(serve(corpus, "plain", options.work, hosts=options.unchanged, logged=True))
        folder, _, command = _prepare(stack, contender, server.origins, options)
        timed(command, folder, server.authority)
        for _ in range(options.repeats):
            server.log.write_text("")
            cost = timed(command, folder, server.authority)
            requests = [line.split() for line in server.log.read_text().splitlines()]
            lists = Counter(host for host, path in requests if "/index_" in path)
            each = [lists[origin.split("//")[1].split(":")[0]] for origin in server.origins]
            others = sum("/index_" not in path and path != "/robots.txt" for _, path in requests)
            passes.append(asdict(cost) | {"fewest_lists": min(each), "most_lists": max(each), "details": others})
    return passes


def _prepare(stack, contender, origins, options):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="run-", dir=options.work)))
    if contender.preloaded:
        shutil.copytree(preloaded_store(options.work, options.preload, STORE), folder, dirs_exist_ok=True)
    redis_url = None
    if contender.redis:
        port = stack.enter_context(RedisServer()).port
        if contender.latency:
            port = stack.enter_context(delay_proxy(port, contender.latency))
        redis_url = f"redis://127.0.0.1:{port}"
    store = stack.enter_context(PostgreSQL()).new_database() if contender.postgresql else str(folder / STORE)
    return folder, store, contender.prepare(folder, origins, options.peers, redis_url, store)

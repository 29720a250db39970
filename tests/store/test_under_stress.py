"""Concurrent writers, crashes, outages and a full disk."""

import json
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from bloomcrawl.errors import Unavailable
from bloomcrawl.store import open_store
from bloomcrawl.store.backend import record_id
from bloomcrawl.store.contract import Record, Selection
from bloomcrawl.store.opening import open_store_backend
from bloomcrawl.store.sql import database, schema
from tests.support.database_servers import PASSWORD, SERVERS
from tests.support.store_samples import fetched, key, listing, notice, numbers

PRELUDE = """
import json, random, sys
from bloomcrawl.store import open_store
from tests.support.store_samples import *
"""


@contextmanager
def processes(script, location, count=1):
    command = [sys.executable, "-c", PRELUDE + script, location]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}
    started = [subprocess.Popen([*command, str(number)], **options) for number in range(count)]
    try:
        yield started
    finally:
        for process in started:
            with process:
                process.kill()


@pytest.mark.slow
def test_processes_make_one_store_and_each_key_has_one_winner(store_location):
    script = """
import bloomcrawl.store.sql.backend
print(flush=True), input()
store, order, won, completed = open_store(sys.argv[1]), random.Random(sys.argv[2]).sample(range(300), 300), [], []
for start in range(0, 300, 20):
    won += store.add_rows([listing(n) for n in order[start : start + 20]])[1]
    completed += store.save([fetched(n) for n in order[start : start + 20]])
print(json.dumps([store.id, [k.hex() for k in won], [k.hex() for k in completed]]))
"""
    with processes(script, store_location, 4) as writers:
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            print(file=writer.stdin, flush=True)
        with closing(open_store(store_location)) as store:
            followed, cursor, writing = [], 0, True
            while writing:
                writing = any(writer.poll() is None for writer in writers)
                safe = store.cursor()
                followed += numbers(store, after=cursor, through=safe)
                cursor = safe
                time.sleep(0.005)
            assert sorted(followed) == list(range(300))
            assert (store.site_totals()["a"].notices, store.site_totals()["a"].pending) == (300, 0)
        ids, won, completed = zip(*(json.loads(writer.stdout.read()) for writer in writers), strict=True)
    assert set(ids) == {store.id}
    for keys in won, completed:
        assert sorted(each for some in keys for each in some) == sorted(key(n).hex() for n in range(300))


def test_threads_lose_no_update_of_a_record(any_store):
    def count_up(_):
        while True:
            (record,) = any_store.records("k", ["a"], "") or [Record("k", "a", "", b"0")]
            if any_store.swap([Record("k", "a", "", b"%d" % (int(record.data) + 1), record.version)]) == [True]:
                return

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_up, range(40)))
    assert any_store.records("k") == [Record("k", "a", "", b"40", 40)]


def test_a_killed_writer_leaves_whole_batches(any_store, store_location):
    script = """
store = open_store(sys.argv[1])
for start in range(0, 100_000, 50):
    store.add_rows([notice(n, body="x" * 3000) for n in range(start, start + 50)])
    print(start + 50, flush=True)
"""
    with processes(script, store_location) as (writer,):
        confirmed = [int(writer.stdout.readline()) for _ in range(3)][-1]
        time.sleep(0.02)
    any_store.add_rows([listing(-1)])  # waits for a commit that was on its way
    stored = numbers(any_store)
    assert stored == list(range(len(stored)))
    assert len(stored) >= confirmed
    assert len(stored) % 50 == 0
    assert any_store.site_totals()["a"].notices == len(stored)


@pytest.mark.parametrize("kind", SERVERS)
def test_a_frozen_writer_holds_others_up_only_briefly(kind, new_store_location, monkeypatch):
    monkeypatch.setattr(database, "FROZEN_AFTER", 1)
    location = new_store_location(kind)
    script = """
import os, signal
from bloomcrawl.errors import Unavailable
from bloomcrawl.store import backend
from bloomcrawl.store.sql import database
database.FROZEN_AFTER = 1
store, counts = open_store(sys.argv[1]), backend.Change.counts

def freeze_once(change):
    backend.Change.counts = counts
    print(flush=True), os.kill(os.getpid(), signal.SIGSTOP)
    return counts(change)

backend.Change.counts = freeze_once
try:
    store.add_rows([notice(1, "frozen"), notice(2, "frozen")])
except Unavailable:
    store.add_rows([notice(1, "frozen"), notice(2, "frozen")])
"""
    with closing(open_store(location)) as store, processes(script, location) as (writer,):
        writer.stdout.readline()
        assert store.add_rows([notice(1)])[1] == {key(1)}
        cursor = store.cursor()
        writer.send_signal(signal.SIGCONT)
        assert writer.wait() == 0
        assert numbers(store, after=cursor) == [2]
        assert {site: totals.notices for site, totals in store.site_totals().items()} == {"a": 1, "frozen": 1}


@pytest.mark.parametrize("kind", SERVERS)
def test_an_outage_is_unavailable_and_loses_nothing(kind, database_server):
    server = database_server(kind)
    location = server.new_database() + ("&serverSelectionTimeoutMS=2000" if kind == "mongodb" else "")
    with closing(open_store(location)) as store:
        store.add_rows([listing(1), notice(2)])
        server.kill()
        try:
            for call in (
                lambda: store.save([fetched(1)]),
                store.site_totals,
                lambda: store.swap([Record("k", "", "", b"")]),
            ):
                with pytest.raises(Unavailable, match="does not answer") as caught:
                    call()
                assert PASSWORD not in str(caught.value)
        finally:
            server.start()
        assert store.save([fetched(1)]) == {key(1)}
        assert numbers(store) == [2, 1]


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_deadlock_is_retried(kind, new_store_location):
    location = new_store_location(kind)
    with closing(open_store(location)) as store:
        store.swap([Record("k", "a", name, b"") for name in "xy"])
        ids = {name: record_id("k", "a", name) for name in "xy"}
    both_hold_one, attempts = threading.Barrier(2), []

    def lock(order):
        def work(runner):
            attempts.append(order)
            for name in order:
                runner.changed_by_each(
                    [(f"UPDATE {schema.records} SET version = version + 1 WHERE id = ?", [ids[name]])]
                )
                if attempts.count(order) == 1 and name == order[0]:
                    both_hold_one.wait(60)

        with closing(open_store_backend(location, create=False)) as backend:
            backend._database.transact(work)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lock, ["xy", "yx"]))
    assert len(attempts) >= 3
    with closing(open_store(location)) as store:
        assert [record.version for record in store.records("k")] == [3, 3]


def test_a_locked_file_is_unavailable_to_writers_but_can_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT", 0.05)
    with closing(open_store(str(tmp_path / "a.db"))) as store, closing(sqlite3.connect(tmp_path / "a.db")) as other:
        store.add_rows([notice(1)])
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(Unavailable, match="locked"):
            store.add_rows([notice(2)])
        assert numbers(store) == [1]
        other.rollback()
        assert store.add_rows([notice(2)])[1] == {key(2)}


@pytest.mark.slow
def test_a_full_disk_is_named_and_leaves_the_store_intact(tmp_path):
    script = """
import resource
from bloomcrawl.errors import BloomcrawlError
resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))
store = open_store(sys.argv[1])
try:
    for start in range(0, 10_000, 10):
        store.add_rows([notice(n, body="x" * 5000) for n in range(start, start + 10)])
except BloomcrawlError as error:
    print(json.dumps([start, type(error).__name__, str(error)]))
"""
    location = str(tmp_path / "a.db")
    with processes(script, location) as (writer,):
        stored, kind, message = json.loads(writer.stdout.read())
    assert stored > 0
    assert kind == "BloomcrawlError"
    assert "disk is full" in message
    with closing(open_store(location)) as store, closing(sqlite3.connect(location)) as file:
        assert store.count(Selection()) == store.site_totals()["a"].notices == stored
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

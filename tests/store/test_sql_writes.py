"""What a write leaves in the tables that users query, and what it sends."""

from contextlib import closing

import pytest

from bloomcrawl.errors import BadInput
from bloomcrawl.store.contract import DetailResult, Record
from bloomcrawl.store.notice_store import NoticeStore
from bloomcrawl.store.opening import open_store_backend
from bloomcrawl.store.sql.dialects import postgresql, sqlite
from tests.support.store_samples import failed, fetched, key, listing, notice, numbers
from tests.support.tender_samples import stored, tender

SQL_KINDS = ["sqlite", "postgresql", "mariadb"]


@pytest.fixture
def backend(kind, new_store_location):
    with closing(open_store_backend(new_store_location(kind), create=True)) as opened:
        yield opened


@pytest.mark.parametrize("kind", SQL_KINDS)
def test_each_notice_has_one_body_and_it_is_text(backend):
    store = NoticeStore(backend)
    store.add_rows([tender(0, body="招标"), notice(1, body="甲"), notice(1, body="乙"), listing(2), listing(3)])
    store.add_rows([notice(1, body="丙")])
    for _ in range(2):
        store.save([fetched(2), failed(3), fetched(4)])
    store.add_rows([tender(5, kind="award", day=9, body="中标")])  # renews the cursor of its call
    with backend._database.connect() as runner:
        rows = runner.rows(
            "SELECT b.body, n.cursor FROM bloomcrawl_bodies b"
            " LEFT JOIN bloomcrawl_notices n ON n.cursor = b.cursor ORDER BY b.cursor"
        )
    assert [body for body, _ in rows] == ["甲", "正文 2", None, "中标", "招标"]
    assert None not in [cursor for _, cursor in rows]


@pytest.mark.parametrize("kind", ["sqlite"])
def test_batches_of_any_size_store_their_own_rows_and_no_others(backend):
    store, count = NoticeStore(backend), 0
    for size in (200, 128, 65, 64, 63, 1):
        store.add_rows([listing(n) for n in range(count, count + size)])
        store.save([fetched(n) for n in range(count, count + size)])
        count += size
    with backend._database.connect() as runner:
        bodies = runner.rows("SELECT body FROM bloomcrawl_bodies ORDER BY cursor")
        counts = [runner.rows(f"SELECT count(*) FROM bloomcrawl_{name}")[0][0] for name in ("keys", "notices", "debts")]
    assert [body for (body,) in bodies] == [f"正文 {n}" for n in range(count)]
    assert counts == [count, count, 0]


@pytest.mark.parametrize("kind", ["postgresql"])
def test_a_turn_takes_few_round_trips_whatever_the_batch(backend, monkeypatch):
    store, sent, send = NoticeStore(backend), [], postgresql.PostgresRunner._send
    monkeypatch.setattr(postgresql.PostgresRunner, "_send", lambda *given: sent.append(given) or send(*given))
    store.add_rows([tender(0)])
    sent.clear()
    store.add_rows([listing(n) for n in range(1, 300)])
    assert len(sent) == 2  # the lock with the reads, and the writes with the commit
    sent.clear()
    store.save([DetailResult(key(1), tender(1, kind="award", day=9).row), *map(fetched, range(2, 300))])
    assert len(sent) == 5  # also the start, before the turn, then the related notices and their projects
    assert stored(store)[1].project == key(0).hex()


@pytest.mark.parametrize("kind", ["postgresql"])
def test_a_write_may_be_larger_than_one_message(backend, monkeypatch):
    monkeypatch.setattr(postgresql, "_LARGEST_MESSAGE", 500)
    store = NoticeStore(backend)
    store.add_rows([listing(n) for n in range(20)])
    assert len(store.save([fetched(n) for n in range(20)])) == 20
    assert numbers(store) == list(range(20))
    records = [Record("k", "a", str(n), b"x" * 300, version=n % 2) for n in range(6)]
    assert store.swap(records) == [True, False] * 3


def test_a_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "OLDEST_SQLITE", (99,))
    with pytest.raises(BadInput, match=r"This Python has SQLite 3\.\d+"):
        open_store_backend(str(tmp_path / "new.db"), create=True)
    assert not list(tmp_path.iterdir())

"""What only an index on a server has: its URL, logins, outages, and feeders that overlap."""

import logging
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from msgspec.structs import replace

from bloomcrawl import iter_notices
from bloomcrawl.demo.shapes import GetPages
from bloomcrawl.errors import BadInput
from bloomcrawl.search.contract import IndexFailed
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.exporting import every_match
from bloomcrawl.search.query import search
from bloomcrawl.search.server import client
from bloomcrawl.search.server import index as server_index
from bloomcrawl.search.server.address import read_address
from bloomcrawl.search.server.index import ServerIndex
from bloomcrawl.search.server.progress import ProgressDocument
from tests.support.crawl_fixtures import wait_until
from tests.support.database_servers import PASSWORD
from tests.support.programs import free_port
from tests.support.search_server import TlsFront
from tests.support.store_samples import key, notice, row


@pytest.fixture
def index(store, search_url):
    store.add_rows([notice(n, body="医院") for n in range(3)])
    index = ServerIndex(search_url, store)
    assert index.feed() == 0
    return index


@pytest.fixture
def progress(store, search_url, search_name):
    return ProgressDocument(client.SearchClient(read_address(search_url)), search_name, store.id)


def proposed(index, text):
    with index.snapshot() as snapshot:
        return [each.key for each in snapshot.candidates(Query(text), range(1 << 62))]


def test_a_url_is_read_as_pasted():
    address = read_address("HTTPS://me:p@ss/w?rd%21@[::1]:9200/tenders/?shards=3&ca=ca.pem")
    assert (address.login, address.shards, address.ca) == ("me:p@ss/w?rd!", 3, "ca.pem")
    assert str(address) == "https://[::1]:9200/tenders"
    assert "p@ss" not in repr(address)
    assert str(read_address("http://127.0.0.1:9200")) == "http://127.0.0.1:9200/bloomcrawl"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("me:s3cret@127.0.0.1:9200", "must look like"),
        ("/var/s3cret", "must look like"),
        ("https://me:s3cret", "must look like"),
        ("https://s3cret@127.0.0.1", "must look like"),
        ("https://me:s3cret@127.0.0.1:99999", "must look like"),
        ("https://me:s3cret@127.0.0.1/Name*", "must look like"),
        ("https://127.0.0.1?password=s3cret", "only the options"),
        ("https://me:s3cret@127.0.0.1?shards=0", "from 1 to 1024"),
        ("http://me:s3cret@127.0.0.1?ca=ca.pem", "needs https"),
        ("https://me:s3cret@127.0.0.1?ca=missing.pem", "not a file of certificates"),
    ],
)
def test_a_wrong_url_is_refused_and_not_quoted(url, cause, tmp_path):
    with pytest.raises(BadInput, match=cause) as raised:
        list(iter_notices(tmp_path / "none.db", search=url))
    assert "s3cret" not in str(raised.value)


def test_tls_is_verified_and_the_login_is_sent(store, opensearch, search_name):
    store.add_rows([notice(1, body="医院")])
    with TlsFront(opensearch) as front:
        url = front.url(search_name)
        assert ServerIndex(url, store).feed() == 0
        assert proposed(ServerIndex(url, store), "医院") == [key(1)]
        wrong = {
            url.partition("&ca")[0]: "not trusted",
            url.replace("127.0.0.1", "localhost"): "not trusted",
            url.replace(PASSWORD, PASSWORD + "x"): "refuses the login",
            url.replace(f"bloomcrawl:{PASSWORD}@", ""): "asks for a login",
            url.replace("https", "http").partition("&ca")[0]: "status 400, and not as a search server",
        }
        for url, cause in wrong.items():
            with pytest.raises(IndexFailed, match=cause) as raised:
                ServerIndex(url, store).feed()
            assert PASSWORD not in str(raised.value)


def test_the_server_keeps_no_text_and_a_revision_replaces_its_terms(index, opensearch, progress):
    index.store.add_version(key(1), row(1, body="学校"))
    assert index.feed() == 0
    assert (proposed(index, "医院"), proposed(index, "学校")) == ([key(2), key(0)], [key(1)])
    hits = opensearch.call("GET", f"/{progress.read()[0].index}/_search")["hits"]["hits"]
    assert [set(hit) for hit in hits] == [{"_index", "_id", "_score"}] * 3


@pytest.mark.parametrize("lost", ["notices", "progress"])
def test_a_deleted_index_is_made_anew_and_leaves_no_other(index, opensearch, search_name, progress, lost):
    opensearch.call("DELETE", f"/{progress.read()[0].index if lost == 'notices' else f'{search_name}-progress'}")
    assert len(search(index, Query("医院")).hits) == 3
    assert index.feed() == 0
    assert len(proposed(index, "医院")) == 3
    assert set(opensearch.call("GET", f"/{search_name}-*")) == {progress.read()[0].index, f"{search_name}-progress"}


def test_feeders_that_start_together_make_one_whole_index(store, opensearch, search_url, search_name):
    def has_fed_all(index):
        with suppress(IndexFailed):  # an index that another has just made may not answer yet
            return index.feed(most=25) == 0

    def feed(_):
        wait_until(partial(has_fed_all, ServerIndex(search_url, store)))

    store.add_rows([notice(n) for n in range(100)])
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(feed, range(4)))
    assert len(proposed(ServerIndex(search_url, store), "公告")) == 100
    assert len(opensearch.call("GET", f"/{search_name}-*")) == 2


def test_others_wait_for_a_feeder_but_not_for_a_dead_one(index, progress):
    index.store.add_rows([notice(3)])
    name = progress.read()[0].index
    progress.update(name, lambda now: replace(now, busy_until=time.time() + 50))
    assert index.feed() is None
    progress.update(name, lambda now: replace(now, busy_until=time.time() - 1))
    assert index.feed() == 0


@pytest.mark.parametrize("meanwhile", ["revised", "rebuilt"])
def test_a_slow_feeder_undoes_nothing(index, search_url, opensearch, search_name, monkeypatch, meanwhile):
    store, other, read_batch = index.store, ServerIndex(search_url, index.store), server_index.read_batch

    def read_slowly(*arguments):
        batch = read_batch(*arguments)
        monkeypatch.setattr(server_index, "read_batch", read_batch)
        store.add_version(key(3), row(3, body="新稿"))
        if meanwhile == "rebuilt":
            other.clear()
        assert other.feed() == 0
        return batch

    store.add_rows([notice(3, body="旧稿")])
    monkeypatch.setattr(server_index, "BUSY_SECONDS", 0)
    monkeypatch.setattr(server_index, "read_batch", read_slowly)
    if meanwhile == "rebuilt":
        with pytest.raises(IndexFailed):
            index.feed()
    else:
        index.feed()
    assert (proposed(index, "旧稿"), proposed(index, "新稿"), index.feed(0)) == ([], [key(3)], 0)
    assert len(opensearch.call("GET", f"/{search_name}-*")) == 2


def test_notices_that_the_server_refuses_are_fed_later(index, opensearch, progress):
    settings = f"/{progress.read()[0].index}/_settings"
    index.store.add_rows([notice(3, body="学校")])
    opensearch.call("PUT", settings, {"index.blocks.write": True})
    with pytest.raises(IndexFailed, match="refused a notice: cluster_block_exception"):
        index.feed()
    opensearch.call("PUT", settings, {"index.blocks.write": False})
    assert index.feed() == 0
    assert proposed(index, "学校") == [key(3)]


def test_an_index_of_a_newer_release_is_left_alone(index, progress):
    progress.update(progress.read()[0].index, lambda now: replace(now, format=now.format + 1))
    with pytest.raises(IndexFailed, match="newer bloomcrawl"):
        index.feed()


def test_search_goes_on_while_the_server_hangs(index, opensearch, monkeypatch, caplog):
    monkeypatch.setattr(client, "READ_SECONDS", 0.2)
    opensearch.process.send_signal(signal.SIGSTOP)
    try:
        with caplog.at_level(logging.WARNING):
            results = search(index, Query("医院"))
    finally:
        opensearch.process.send_signal(signal.SIGCONT)
    assert (len(results.hits), results.complete, results.index_failed) == (3, True, True)
    assert "does not answer" in caplog.text


def test_an_export_is_whole_if_the_index_is_lost_halfway(index, opensearch, progress, monkeypatch):
    monkeypatch.setattr(server_index, "FIRST_HITS", 250)
    index.store.add_rows([notice(n, body="医院") for n in range(3, 300)])
    index.feed()
    notices = every_match(index, Query("医院"))
    first = next(notices)
    opensearch.call("DELETE", f"/{progress.read()[0].index}")
    assert sorted(each.key for each in (first, *notices)) == sorted(key(n).hex() for n in range(300))


def test_the_service_feeds_the_server(project, store, make_portal, search_url):
    project.add(make_portal(GetPages(), 12))
    project.env["BLOOMCRAWL_SEARCH"] = search_url
    project.start("run", "sites", "--no-dashboard")
    wait_until(lambda: search(ServerIndex(search_url, store), Query()).indexed == 12)


def test_the_crawl_goes_on_while_the_server_is_down(project, store, make_portal):
    project.add(make_portal(GetPages(), 12))
    url = f"http://me:{PASSWORD}@127.0.0.1:{free_port()}"
    service = project.start("run", "sites", "--no-dashboard", "-v", "--search", url)
    wait_until(lambda: len(project.records()) == 12 and "does not answer" in service.said.read_text("utf-8"))
    service.terminate()
    assert service.wait() == 0
    said = project.run("index", "--search", url, status=1).stderr
    assert "does not answer" in said
    assert PASSWORD not in said + service.said.read_text("utf-8")

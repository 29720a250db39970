"""Export by an index gives what a scan gives."""

import json

import pytest

from bloomcrawl.crawl.pipeline.stored_facts import reread_facts
from bloomcrawl.search import exporting
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.exporting import stored_matches
from bloomcrawl.search.selecting import scan
from bloomcrawl.sites import load_sites
from bloomcrawl.store.contract import Selection
from tests.support.store_samples import key, notice, row


@pytest.fixture(autouse=True)
def _small_stores_use_the_index(monkeypatch):
    monkeypatch.setattr(exporting, "LEAST_SCAN_TO_AVOID", 0)
    monkeypatch.setattr(exporting, "ROWS_A_CANDIDATE", 2)
    monkeypatch.setattr(exporting, "TEXT_ROWS_A_CANDIDATE", 2)


@pytest.mark.parametrize(("word", "uses_index"), [("医院", True), ("公告", False)])
def test_few_matches_come_from_the_index_in_cursor_order(store, index, monkeypatch, word, uses_index):
    store.add_rows([notice(n, published=f"2026-03-{28 - n % 7}", body="医院" * (n % 4 == 0)) for n in range(40)])
    index.feed()
    store.add_version(key(4), row(4, body="医院 新稿"))
    index.feed()
    store.add_version(key(8), row(8, body="医院 新稿"))
    store.add_version(key(12), row(12, body="学校"))
    store.forget(Selection(keys=[key(16)]))
    store.add_rows([notice(50, body="医院")])
    expected, asked, entries = list(scan(store, Query(word))), [], store.entries
    monkeypatch.setattr(store, "entries", lambda wanted, **how: asked.append(wanted) or entries(wanted, **how))
    assert list(stored_matches(store, lambda: index, Query(word))) == expected
    assert any(selection.words and not selection.after for selection in asked) != uses_index


def test_facts_that_an_unfinished_command_has_read_are_exported(store, index, project, make_portal):
    from bloomcrawl.demo.shapes import GetPages

    def interrupt(_):
        raise KeyboardInterrupt

    project.add(make_portal(GetPages(), 1))
    store.add_rows([notice(n, "city", title="医院设备采购" + ("中标公告" if n == 3 else "招标公告")) for n in range(9)])
    index.feed()
    with pytest.raises(KeyboardInterrupt):
        reread_facts(store, load_sites([project.sites]), interrupt)
    assert [entry.key for entry in stored_matches(store, lambda: index, Query(kinds=["award"]))] == [key(3)]


def test_the_index_command_builds_and_rebuilds(store, index, project):
    store.add_rows([notice(1, body="医院"), notice(2)])
    options = ["--search", index.location] if index.location.startswith("http") else []
    for rebuild in [], ["--rebuild"]:
        assert "is up to date, with 2 notices" in project.run("index", *rebuild, *options).stderr
    if options:
        with index.snapshot() as snapshot:
            assert snapshot.extent == (store.cursor(), 2)
    assert json.loads(project.run("export", "医院", *options).stdout)["key"] == key(1).hex()

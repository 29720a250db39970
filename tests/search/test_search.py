import asyncio
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from bloomcrawl.errors import BadInput
from bloomcrawl.search import indexed as indexed_parts
from bloomcrawl.search import indexer
from bloomcrawl.search import query as searching
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.exporting import every_match
from bloomcrawl.search.folding import fold
from bloomcrawl.search.index import Index
from bloomcrawl.search.order import END, positions_of
from bloomcrawl.search.query import count_matches, search
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import Selection
from tests.support.store_samples import failed, fetched, key, listing, notice, row
from tests.support.tender_samples import tender


@pytest.fixture
def file_index(store, tmp_path):
    return Index(tmp_path / "index", store)


def catch_up(index):
    while index.feed():
        pass


def number(notice):
    return int(notice.url.rpartition("/")[2])


def found(index, text="", size=20, **filters):
    """Through all pages."""
    numbers, before = [], END
    while before:
        results = search(index, Query(text, **filters), before, size)
        assert results.complete
        numbers += [number(entry.notice) for entry in results.entries]
        before = results.more_before
    return numbers


def indexed(index):
    return search(index, Query()).indexed


@pytest.mark.parametrize("has_index", [True, False])
def test_words_are_found_in_any_language_case_and_width(index, has_index):
    index.store.add_rows(
        [
            notice(1, title="云溪市医院５Ｇ专网（CG2026-00123）", body="采购 100% 国产_设备"),
            notice(2, title="Straße tenders", body='Supply of "MRI" scanners, 3号楼'),
            notice(3, title=None, body="水"),
        ]
    )
    if has_index:
        catch_up(index)
    expected = {
        1: ["医", "医院", "溪市医院", "5g", "(cg2026-00123)", "0012", "100%", "_", "医院\u3000设备", "%"],
        2: ["STRASSE", "tender", "ende", '"mri"', "3号楼", "of supply", ","],
        3: ["水"],
    }
    for wanted, queries in expected.items():
        assert {query: found(index, query) for query in queries} == {query: [wanted] for query in queries}
    for query in ["院医", "医院 scanners", "鲸", "00124", "医*", "tender OR 水", "NEAR(a b)", "every", "'", "）采购"]:
        assert found(index, query) == []


def test_the_index_proposes_every_text_that_has_a_word_and_few_others(index):
    dice, alphabet = random.Random(1), "招标公告ab1-\"' \n\x01é𠀀Ａ"
    texts = ["".join(dice.choices(alphabet, k=dice.randint(0, 40))) for _ in range(200)]
    index.store.add_rows([notice(n, title=None, body=text) for n, text in enumerate(texts)])
    catch_up(index)
    right = proposed = 0
    for _ in range(400):
        text = dice.choice(texts)
        start = dice.randint(0, len(text))
        query = Query(text[start : start + dice.randint(1, 7)])
        expected = {key(n) for n, text in enumerate(texts) if all(word in fold(text) for word in query.words)}
        with index.snapshot() as snapshot:
            keys = {key for *_, key in snapshot.candidates(query, positions_of(query))}
        assert expected <= keys, query
        right, proposed = right + len(expected), proposed + len(keys)
    assert proposed < 1.05 * right


def test_a_word_is_found_anywhere_in_a_long_text(index):
    index.store.add_rows([notice(n, body="文" * (19_985 + n) + "盾构机tunnel" + "文" * 30_000) for n in range(15)])
    catch_up(index)
    assert len(found(index, "盾构机tunnel")) == 15


def test_pages_go_by_day_across_indexed_and_newer_notices(any_store, index_of):
    index, dice = index_of(any_store), random.Random(2)
    days = [date(2026, 3, dice.randint(1, 9)) for _ in range(60)]
    notices = [notice(n, "ab"[n % 2], published=str(day), body="医院" * (n % 3)) for n, day in enumerate(days)]
    any_store.add_rows(notices[:40])
    while index.feed(most=7):
        pass
    any_store.add_rows(notices[40:])
    latest_first = sorted(range(60), key=lambda n: (days[n], n), reverse=True)
    assert indexed(index) == 40
    assert found(index, size=7) == latest_first
    assert found(index, "医院", size=7) == [n for n in latest_first if n % 3]
    filters = {"sites": ["b"], "since": date(2026, 3, 3), "until": date(2026, 3, 6)}
    expected = [n for n in latest_first if n % 3 and n % 2 and 3 <= days[n].day <= 6]
    assert found(index, "医院", size=2, **filters) == expected
    assert sorted(map(number, every_match(index, Query("医院", **filters)))) == sorted(expected)


@pytest.mark.parametrize("indexed_notices", [0, 4, 9])
def test_pages_go_by_the_time_of_day_both_ways(index, indexed_notices):
    times = ["T09:00:01", "", "T23:59:59+08:00", "T09:00:02", "T09:00:01", "T00:30"]
    published = [f"2026-03-02{time}" for time in times] + ["9999-01-01", "0001-01-01", "2026-03-01T23:00"]
    index.store.add_rows([notice(n, published=each) for n, each in enumerate(published)])
    index.feed(indexed_notices)
    index.store.add_version(key(0), row(0, published=published[0], body="A new text keeps the position"))
    pages = [search(index, Query(), size=2)]
    while pages[-1].more_before:
        pages.append(search(index, Query(), pages[-1].more_before, size=2))
    assert [number(entry.notice) for page in pages for entry in page.entries] == [6, 2, 3, 4, 0, 5, 1, 8, 7]
    assert pages[0].more_after is None
    assert [search(index, Query(), size=2, after=page.more_after) for page in pages[1:]] == pages[:-1]
    assert found(index, since=date(3000, 1, 1)) + found(index, until=date(1000, 1, 1)) == [6, 7]


@pytest.mark.parametrize(("related", "expected"), [(False, [[4], [3], [0, 2]]), (True, [[3], [0, 2, 4]])])
def test_copies_and_projects_are_folded_across_pages(index, related, expected):
    other = notice(3, published="2026-03-02")
    index.store.add_rows([tender(0), tender(2, "b", day=3), other, tender(4, kind="correction", day=5)])
    catch_up(index)
    pages, before = [], END
    while before:
        results = search(index, Query(related=related), before, size=1)
        (hit,), before = results.hits, results.more_before
        pages.append([each.key for each in (hit.entry, *hit.copies, *(each.entry for each in hit.related))])
    assert pages == [list(map(key, numbers)) for numbers in expected]


def test_a_count_is_exact_up_to_its_bound_and_never_too_high(index, monkeypatch):
    index.store.add_rows([notice(n) for n in range(12)])
    catch_up(index)
    index.store.forget(Selection(keys=[key(1), key(2)]))
    index.store.add_version(key(3), row(3, body="新稿"))
    assert count_matches(index, Query("公告"), most=10) == (10, True)
    assert count_matches(index, Query("公告"), most=9) == (9, False)
    index.store.add_rows([notice(20)])
    monkeypatch.setattr(searching, "SCAN_SECONDS", -1)
    assert count_matches(index, Query("公告")) == (10, False)


def test_an_export_is_whole_just_after_the_index_is_damaged(file_index):
    index = file_index
    index.store.add_rows([notice(n, body="医院") for n in range(3)])
    catch_up(index)
    index.path.write_bytes(b"no database" * 999)
    assert sorted(map(number, every_match(index, Query("医院")))) == [0, 1, 2]


def test_revised_completed_and_forgotten_notices_are_right_before_and_after_indexing(index):
    store = index.store
    store.add_rows([notice(1, body="旧稿"), notice(2, body="旧稿"), listing(3), listing(4)])
    store.save([failed(3)])
    catch_up(index)
    store.add_version(key(1), row(1, body="新稿"))
    store.forget(Selection(keys=[key(2)]))
    store.save([fetched(3, body="新稿")])
    for _ in range(2):
        assert (found(index, "旧稿"), found(index, "新稿"), found(index, "公告")) == ([], [3, 1], [3, 1])
        catch_up(index)


def test_results_say_when_the_index_is_too_far_behind(index, monkeypatch):
    monkeypatch.setattr(searching, "SCAN_SECONDS", -1)
    index.store.add_rows([notice(n) for n in range(30)])
    index.feed(most=10)
    results = search(index, Query("公告"))
    assert (results.complete, results.indexed, len(results.entries)) == (False, 10, 10)
    assert len(list(every_match(index, Query("公告")))) == 30
    catch_up(index)
    assert search(index, Query("公告")).complete


@pytest.mark.parametrize("harm", ["lost", "overwritten", "cut short", "of another store"])
def test_a_useless_index_is_passed_over_and_rebuilt(file_index, tmp_path, harm):
    index = file_index
    index.store.add_rows([notice(n, body="医院") for n in range(3)])
    catch_up(index)
    if harm == "lost":
        index.path.unlink()
    elif harm == "of another store":
        with closing(open_store(str(tmp_path / "other.db"))) as other:
            other.add_rows([notice(n, body="学校") for n in range(3)])
            catch_up(Index(index.path, other))
    else:
        index.path.write_bytes(b"no database" * 999 if harm == "overwritten" else index.path.read_bytes()[:5000])
    assert found(index, "医院") == [2, 1, 0]
    catch_up(index)
    assert (indexed(index), found(index, "医院")) == (3, [2, 1, 0])


def test_a_store_restored_from_a_backup_is_indexed_anew(tmp_path, index_of):
    def crawl(*notices):
        with closing(open_store(str(tmp_path / "store.db"))) as store:
            store.add_rows(notices)
            catch_up(index := index_of(store))
            return found(index, "医院")

    crawl(notice(1))
    shutil.copy(tmp_path / "store.db", tmp_path / "backup.db")
    crawl(notice(2))
    shutil.copy(tmp_path / "backup.db", tmp_path / "store.db")
    assert crawl(notice(3, body="医院"), notice(4)) == [3]


def test_an_index_of_many_forgotten_notices_loses_them(index, monkeypatch):
    monkeypatch.setattr(indexed_parts, "LEAST_STALE_ROWS", 10)
    index.store.add_rows([notice(n, "ab"[n % 2]) for n in range(40)])
    catch_up(index)
    index.store.forget(Selection(sites=["a"]))
    while index.feed(most=7):
        pass
    assert indexed(index) == 20
    assert found(index) == list(range(39, 0, -2))


def test_a_query_may_have_more_words_than_a_server_has_clauses(index):
    words = [f"词{n}号" for n in range(1900)]
    index.store.add_rows([notice(1, body=words[-1]), notice(2, body=" ".join(words)), notice(3, body="词1899年")])
    catch_up(index)
    assert found(index, any_of=[",".join(words)]) == [2, 1]
    assert found(index, phrases=words) == found(index, any_of=words) == [2]
    assert found(index, exclude=[*(chr(0x4E00 + n) + "鲸" for n in range(1500)), "年"]) == [2, 1]


def test_a_notice_that_is_too_long_for_a_server_is_found(index, monkeypatch):
    monkeypatch.setattr("bloomcrawl.search.server.documents.MOST_INDEXED_CHARACTERS", 100)
    index.store.add_rows([notice(1, body="文" * 200 + "盾构机"), notice(2, body="文" * 200), notice(3, body="盾构机")])
    catch_up(index)
    assert (found(index, "盾构机"), found(index, exclude=["盾构机"])) == ([3, 1], [2])


def test_a_cleared_index_is_fed_anew(index):
    index.store.add_rows([notice(1), notice(2)])
    catch_up(index)
    index.clear()
    assert (indexed(index), found(index)) == (0, [2, 1])
    catch_up(index)
    assert (indexed(index), found(index)) == (2, [2, 1])


def test_one_feeds_at_a_time_while_all_can_search(file_index):
    index = file_index
    index.store.add_rows([notice(1)])
    catch_up(index)
    index.store.add_rows([notice(2)])
    with closing(sqlite3.connect(index.path)) as rival:
        rival.execute("BEGIN IMMEDIATE")
        assert index.feed() is None
        assert found(index, "公告") == [2, 1]
    assert index.feed() == 0


@pytest.mark.parametrize("count", [3, 3 * indexer.MOST_ON_A_THREAD], ids=["on a thread", "in a process"])
async def test_several_services_keep_one_index(index, project, count):
    index.store.add_rows([notice(n) for n in range(count)])
    feeders = [asyncio.create_task(indexer.keep_indexed(index, project.store)) for _ in range(2)]
    async with asyncio.timeout(120):
        while indexed(index) < count:
            await asyncio.sleep(0.05)
    for feeder in feeders:
        assert feeder.cancel()
    await asyncio.wait(feeders)
    assert found(index, "公告", size=100) == list(reversed(range(count)))


def test_a_search_has_a_limit():
    with pytest.raises(BadInput, match="at most 200"):
        Query("长" * 201)

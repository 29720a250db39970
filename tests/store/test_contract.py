"""One suite for every kind of store, on the real servers."""

import random
from collections import Counter
from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from msgspec.structs import asdict

from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.notice import Attachment, Row
from bloomcrawl.store import open_store
from bloomcrawl.store.backend import LARGEST_VALUE
from bloomcrawl.store.contract import DetailResult, ListedRow, MissingDetail, Record, Selection, SiteTotals, State
from tests.support.store_samples import failed, fetched, key, listing, notice, numbers, row


@pytest.fixture
def store(any_store):
    return any_store


def entry(store, n):
    (found,) = store.entries(Selection(keys=[key(n)]))
    return found


def row_of(stored):
    return Row(**{name: value for name, value in asdict(stored).items() if name in Row.__struct_fields__})


def test_an_empty_store_answers_every_call(store):
    assert (store.lookup([]), store.add_rows([]), store.save([]), store.swap([])) == ({}, ({}, set()), set(), [])
    assert (store.cursor(), store.count(Selection()), store.forget(Selection()), store.make_due("a")) == (0, 0, 0, 0)
    assert (
        numbers(store)
        == store.missing_details("a")
        == store.find_missing_details()
        == list(store.keys())
        == store.site_names()
        == []
    )
    assert store.site_totals() == store.daily(date.min) == store.lookup([key(1)]) == {}
    assert (store.add_version(key(1), row(1)), store.versions(key(1))) == (False, [])


def test_a_key_is_admitted_once(store, store_location):
    known, added = store.add_rows([listing(1), notice(2), listing(1, site="b")])
    assert added == {key(1), key(2)}
    assert (known[key(1)].state, known[key(2)].state) == (State.PENDING, State.COMPLETE)

    again, added = store.add_rows([notice(1, site="b"), listing(2), listing(3)])
    assert added == {key(3)}
    assert again.items() > known.items()
    assert known[key(1)].listed < known[key(2)].listed < again[key(3)].listed <= store.cursor()
    assert numbers(store) == [2]
    with closing(open_store(store_location, create=False)) as reopened:
        assert reopened.id == store.id
        assert reopened.lookup([key(n) for n in range(9)]) == again
        assert list(reopened.keys()) == [sorted(again)]
        assert list(reopened.keys(after=min(again))) == [sorted(again)[1:]]


def test_a_notice_keeps_its_admission_and_gains_its_detail(store):
    before = datetime.now(UTC)
    store.add_rows([listing(1, site="杭州 一", backfill=True)])
    after = datetime.now(UTC)
    detail = row(
        1,
        id="003001",
        published="2026-03-01T09:30:00+08:00",
        body="第一行\n第二行",
        body_html="<p>第一行</p>",
        attachments=[Attachment("清单.xlsx", "https://example.org/a?b=1&c=%20")],
        fields={"z": 1.5, "a": [None, True, {"深": "层"}]},
    )
    assert store.save([DetailResult(key(1), detail), fetched(2)]) == {key(1)}
    assert store.save([fetched(1, body="late"), failed(1)]) == set()

    stored = entry(store, 1)
    assert row_of(stored.notice) == detail
    assert list(stored.notice.fields) == ["z", "a"]
    assert (stored.notice.site, stored.backfill, stored.revision, stored.notice.complete) == ("杭州 一", True, 0, True)
    assert before <= stored.notice.first_seen <= after
    assert store.site_totals() == {"杭州 一": SiteTotals(1, 0, 0, stored.notice.first_seen)}
    assert store.lookup([key(2)]) == {}


def test_a_failed_detail_is_a_notice_and_stays_missing_until_it_succeeds(store):
    store.add_rows([listing(1), listing(2), listing(3), listing(4, site="b")])
    assert store.save([failed(1, due_round=5), failed(2), fetched(2), failed(2)]) == {key(2)}
    first = entry(store, 1)
    assert not first.notice.complete
    assert store.lookup([key(1)])[key(1)].state is State.FAILED

    store.save([failed(1, failures=2, due_round=7)])
    assert entry(store, 1) == first
    missing = MissingDetail(key(1), "a", row(1), False, "HTTP 500", 2, 7)
    assert (
        store.find_missing_details([key(1), key(2)])
        == store.find_missing_details([key(1)], url=row(1).url)
        == [missing]
    )
    assert store.find_missing_details(url=row(1).url) == [missing]
    assert [each.key for each in store.missing_details("a", due_by=6)] == [key(3)]
    low, high = sorted([key(1), key(3)])
    assert [each.key for each in store.missing_details("a", due_by=7)] == [low, high]
    assert [each.key for each in store.missing_details("a", limit=1) + store.missing_details("a", after=low)] == [
        low,
        high,
    ]

    assert (store.make_due("b", [key(1)]), store.make_due("a", []), store.make_due("a", [key(3)])) == (0, 0, 0)
    assert store.make_due("a") == store.make_due("a", [key(1)]) == 1
    assert len(store.missing_details("a", due_by=0)) == 2
    assert entry(store, 1) == first

    cursor = store.cursor()
    assert store.save([fetched(1)]) == {key(1)}
    assert numbers(store, after=cursor) == [1]
    assert store.find_missing_details([key(1)]) == []


def test_revising_keeps_earlier_versions(store):
    store.add_rows([notice(1, body="one"), notice(2), listing(3), listing(4)])
    store.save([failed(4)])
    assert not store.add_version(key(1), row(1, body="one", body_html="<b>one</b>"))
    assert not store.add_version(key(3), row(3, body="pending"))
    assert not store.add_version(key(4), row(4, body="failed"))
    assert store.add_version(key(1), row(1, body="two"))
    assert store.add_version(key(1), row(1, body="two", attachments=[Attachment("a", "https://example.org/a")]))

    assert numbers(store) == [2, 4, 1]
    assert entry(store, 1).revision == 2
    (early, one), (late, two) = store.versions(key(1))
    assert (one.body, two.body, two.attachments) == ("one", "two", [])
    assert one.first_seen <= early <= late

    store.forget(Selection(keys=[key(1)]))
    store.add_rows([notice(1)])
    assert store.versions(key(1)) == []


def test_amending_keeps_no_version_and_renews_the_cursor(store):
    store.add_rows([notice(1, body="one"), notice(2), listing(3)])
    files = [Attachment("a", "https://example.org/a", "its text")]
    assert not store.update_in_place(key(1), lambda stored: stored)
    assert not store.update_in_place(key(3), lambda _: row(3, body="pending"))
    assert store.update_in_place(key(1), lambda stored: row(1, body=stored.body, attachments=files))
    assert (numbers(store), store.versions(key(1))) == ([2, 1], [])
    assert (entry(store, 1).notice.body, entry(store, 1).notice.attachments) == ("one", files)


def test_a_reopened_notice_is_missing_its_detail_until_it_is_saved_again(store):
    store.add_rows([notice(1, body="wrong"), notice(2), listing(3)])
    assert store.reopen([key(1), key(3), key(4)], "why") == {key(1)}
    assert [each.failure for each in store.missing_details("a", due_by=0) if each.key == key(1)] == ["why"]
    assert (entry(store, 1).notice.complete, store.site_totals()["a"].failed) == (False, 1)
    assert store.save([fetched(1)]) == {key(1)}
    assert (numbers(store), store.site_totals()["a"].notices, store.site_totals()["a"].failed) == ([2, 1], 2, 0)


def test_selections(store):
    store.add_rows(
        [
            notice(1, published="2020-01-01", title="道路工程招标", body="Budget 100%"),
            notice(2, "A", published="2020-01-02T23:59:00-11:00", title="Öffentliche Straße (Москва)", body="a_b/c\\d"),
            notice(3, "b", published="2020-01-03", title="中标", body="道路 budget 1000"),
        ]
    )
    middle = datetime.now(timezone(timedelta(hours=8)))
    store.add_rows([notice(4), listing(5, title="道路")])
    second = entry(store, 2).cursor
    cases = [
        ({}, [1, 2, 3, 4]),
        ({"keys": [key(3), key(5), key(9)]}, [3]),
        ({"keys": []}, []),
        ({"sites": []}, []),
        ({"sites": {"a", "b"}}, [1, 3, 4]),
        ({"url": row(2).url}, [2]),
        ({"url": row(2).url.upper()}, []),
        ({"since": date(2020, 1, 2)}, [2, 3, 4]),
        ({"since": date(2020, 1, 2), "until": date(2020, 1, 2)}, [2]),
        ({"seen_since": middle}, [4]),
        ({"after": second}, [3, 4]),
        ({"through": second}, [1, 2]),
        ({"through": 0}, []),
        ({"words": ["道路"]}, [1, 3]),
        ({"words": ["招标", "BUDGET"]}, [1]),
        ({"words": ["100%"]}, [1]),
        ({"words": ["öFFENTLICHE straße (москва"]}, [2]),
        ({"words": ["offentliche"]}, []),
        ({"words": ["_B/c\\"]}, [2]),
        ({"words": ["_"]}, [2]),
        ({"words": [".*"]}, []),
        ({"words": ["'; -- %s ?\0\ud800"]}, []),
    ]
    for selection, expected in cases:
        assert numbers(store, **selection) == expected, selection
        assert store.count(Selection(**selection)) == len(expected), selection


def test_long_results_come_whole_and_in_order(store):
    store.add_rows([notice(n) for n in range(450)] + [listing(n) for n in range(450, 700)])
    assert numbers(store) == list(range(450))
    assert numbers(store, limit=400) == list(range(400))
    assert numbers(store, newest_first=True, limit=401) == list(range(449, 48, -1))
    assert numbers(store, limit=0) == []
    assert len(store.lookup([key(n) for n in range(35_000)])) == 700
    assert store.forget(Selection()) == 700
    assert store.site_totals() == {}
    assert list(store.keys()) == []
    assert store.site_names() == ["a"]


def test_forgetting_takes_only_what_matches(store):
    days = {n: f"2020-01-0{n % 3 + 1}" for n in range(12)}
    store.add_rows([listing(n, "ab"[n % 2], published=day) for n, day in days.items()])
    store.save([fetched(n, published=days[n]) for n in range(4)] + [failed(n, published=days[n]) for n in range(4, 8)])
    selection = Selection(sites=["a"], since=date(2020, 1, 2))
    assert (store.forget(selection), store.forget(selection)) == (4, 0)
    assert store.forget(Selection(url=row(9).url)) == store.forget(Selection(words=["公告 11"])) == 1
    assert store.lookup([key(n) for n in days]).keys() == {key(n) for n in (0, 1, 3, 5, 6, 7)}
    assert [missing.key for missing in store.missing_details("a")] == [key(6)]
    assert store.add_rows([listing(2)])[1] == {key(2)}


def test_counts_follow_any_history(store):
    chance = random.Random(7)
    for _ in range(40):
        some = chance.sample(range(40), 6)
        day = chance.choice([None, "2020-01-01", "2020-01-02T10:00:00"])
        match chance.randrange(6):
            case 0 | 1:
                store.add_rows([listing(n, "ab"[n % 2], chance.random() < 0.2, published=day) for n in some])
            case 2 | 3:
                store.save([chance.choice([fetched, failed])(n, published=day) for n in some])
            case 4:
                store.add_version(key(some[0]), row(some[0], body=str(chance.random()), published=day))
            case 5:
                store.forget(Selection(keys=[key(n) for n in some[:3]]))
    for site in "ab":
        notices = [each.notice for each in store.entries(Selection(sites=[site]))]
        is_pending = Counter(missing.failure is None for missing in store.missing_details(site))
        totals = store.site_totals()[site]
        assert (totals.notices, totals.failed, totals.pending) == (len(notices), is_pending[False], is_pending[True])
        assert totals.failed == sum(not each.complete for each in notices)
        days = Counter(date.fromisoformat((each.published or str(each.first_seen))[:10]) for each in notices)
        assert store.daily(date.min)[site] == days
        assert store.daily(date(2020, 1, 2))[site] == {d: n for d, n in days.items() if d > date(2020, 1, 1)}
        assert store.daily(date.min, [site, "none"]) == {site: days}


def test_what_is_no_date_counts_on_the_day_first_seen(store):
    store.add_rows([notice(1, published="soon"), notice(2, published="20200101"), notice(3, published="2020-02-30")])
    assert store.daily(date.min) == {"a": {entry(store, 1).notice.first_seen.date(): 3}}


def test_records_are_swapped_by_version(store):
    long_name = "地区=" + "浙江" * 3000
    made = [Record("k", "b", "", b""), Record("k", "a", long_name, b"\0\xff"), Record("k", "a", "N", b"1")]
    assert store.swap([*made, Record("k", "a", "N", b"2"), Record("other", "a", "N", b"3")]) == [1, 1, 1, 0, 1]
    assert store.records("k") == [Record(r.kind, r.site, r.name, r.data, 1) for r in reversed(made)]
    assert [each.site for each in store.records("k", ["b", "c"])] == ["b"]
    assert store.records("k", name="N") == store.records("k", ["a", "b"], "N") == [Record("k", "a", "N", b"1", 1)]
    named = store.named_records("k", [("a", "N"), ("b", ""), ("b", "N")])
    assert sorted((each.site, each.name) for each in named) == [("a", "N"), ("b", "")]
    assert store.records("k", name="n") == store.records("k", []) == []

    assert store.swap([Record("k", "a", "N", b"1", 1), Record("k", "a", "N", b"stale", 1)]) == [True, False]
    assert store.swap([Record("k", "a", "N", None, version) for version in (0, 1, 2, 2, 0)]) == [0, 0, 1, 0, 1]
    assert store.records("k", name="N") == []
    assert store.site_names() == ["a", "b"]


def test_the_largest_record_fits(store):
    data = b"\0'" * (LARGEST_VALUE // 2)
    assert store.swap([Record("reply", "a", "", data)]) == [True]
    assert store.records("reply")[0].data == data
    with pytest.raises(BloomcrawlError, match="over 6 MiB"):
        store.swap([Record("reply", "a", "", data + b"x", 1)])


def test_odd_text_never_fails_a_batch(store):
    def odd(text, in_json):
        return Row(
            **dict.fromkeys(["id", "url", "title", "body", "body_html"], text),
            attachments=[Attachment(in_json, in_json)],
            fields={in_json: [in_json], "$a.b": {"$ref": 10**30}},
        )

    plain = "😀𠮷 '\"\\ %s ? $set $$ \\$ " + "长" * 70_000
    cases = [("a\0b", "a\ufffdb", "a\0b"), ("c\ud83dd", "c\ufffdd", "c\ufffdd"), (plain, plain, plain)]
    store.add_rows([ListedRow(key(n), "a", odd(text, text), False, False) for n, (text, *_) in enumerate(cases)])
    for n, (text, kept, kept_in_json) in enumerate(cases):
        store.save([DetailResult(key(n), odd(text, text), text, 1, 1)])
        assert [missing.row for missing in store.find_missing_details(url=text)] == [odd(kept, kept_in_json)]
        assert store.save([DetailResult(key(n), odd(text, text))]) == {key(n)}
        assert row_of(entry(store, n).notice) == odd(kept, kept_in_json)
        assert not store.add_version(key(n), odd(text, text))
        assert store.swap([Record("k", "a", text, b"")]) == [True]
        assert len(store.records("k", ["a"], text)) == 1


@pytest.mark.slow
def test_a_notice_larger_than_any_packet_is_kept_whole(store):
    body = "开头 " + "长'文\\" * 1_200_000
    huge = row(1, body=body, body_html=f"<p>{body}</p>", fields={"a": 1})
    store.add_rows([listing(1), listing(2, body=body[:1_000_000])])
    assert store.missing_details("a", limit=9) == sorted(
        store.find_missing_details([key(1), key(2)]), key=lambda missing: missing.key
    )
    assert store.find_missing_details([key(2)])[0].row.body == body[:1_000_000]
    store.save([DetailResult(key(1), huge), fetched(2)])
    assert row_of(entry(store, 1).notice) == huge
    assert numbers(store, words=["开头"]) == [1]
    parts = len(store.records("part"))
    assert not store.add_version(key(1), row(1, body=body, body_html="<p>restyled</p>", fields={"a": 1}))
    assert len(store.records("part")) == parts
    assert store.add_version(key(1), row(1, body="short"))
    assert row_of(store.versions(key(1))[0][1]) == huge
    assert store.site_names() == ["a"]
    store.forget(Selection())
    assert store.records("part") == []

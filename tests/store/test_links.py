"""Copies, projects and deadlines, as the store keeps them."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from bloomcrawl.linking.projects import MOST_MEMBERS, NEIGHBOURS
from bloomcrawl.notice import Attachment, Tender
from bloomcrawl.store import notice_reads, open_store
from bloomcrawl.store.contract import DetailResult, FactFilter, Selection
from bloomcrawl.store.copy import copy_store
from bloomcrawl.store.sql.view import SqlView
from tests.support.store_samples import key, listing, notice, numbers
from tests.support.tender_samples import DEADLINE, NAME, groups, stored, tender

LATER = "2099-03-27T09:30:00+08:00"
CHANGE = "开标时间更正为2099年3月27日9时30分。其他内容不变。请各投标人留意，并按新的时间递交投标文件。"
STORY = [
    tender(0),
    tender(1, "b", day=2, title=f"[云溪市]{NAME}招标公告", project_number=None),
    tender(2, "c", buyer="云溪市第一人民医院（本级）", budget=None),
    tender(3, kind="correction", day=5, deadline=LATER, body=CHANGE),
    tender(4, "b", "correction", day=5, deadline=LATER, body=f"{CHANGE}\n来源：乙"),
    tender(5, "b", "award", day=9, project_number=None, winners=["青澜科技有限公司"]),
    tender(6, "d", buyer="青澜县中医院"),
    tender(7, name="云溪市第一人民医院食堂改造工程", project_number="YX-2026-0018"),
    notice(8),
]
PROJECTS = [[0, 1, 2, 3, 4, 5], [6], [7], [8]]
COPIES = [[0, 1, 2], [3, 4], [5], [6], [7], [8]]
AWARDED = datetime.fromisoformat("2026-03-09T00:00+08:00")


@pytest.fixture
def store(tmp_path):
    with closing(open_store(str(tmp_path / "a.db"))) as opened:
        yield opened


def ends(store):
    return {n: each.open_until for n, each in stored(store).items()}


def at(text):
    return datetime.fromisoformat(text)


def assert_story(store):
    assert (groups(store, "project"), groups(store, "duplicate_of")) == (PROJECTS, COPIES)
    assert ends(store) == dict.fromkeys(range(5), AWARDED) | {5: None, 6: at(DEADLINE), 7: at(DEADLINE), 8: None}


def test_a_correction_moves_the_deadline_and_an_award_ends_it(any_store):
    any_store.add_rows(STORY[:3])
    first = stored(any_store)
    assert [(each.project, each.duplicate_of) for each in first.values()] == [
        (key(0).hex(), None),
        *[(key(0).hex(), key(0).hex())] * 2,
    ]
    assert first[0].tender == STORY[0].row.tender
    cursor = any_store.cursor()
    any_store.add_rows(STORY[3:5])
    assert set(ends(any_store).values()) == {at(LATER)}
    assert sorted(numbers(any_store, after=cursor)) == [0, 1, 2, 3, 4]  # followers read what has changed
    assert stored(any_store)[0].tender.deadline == DEADLINE
    any_store.add_rows(STORY[5:])
    assert_story(any_store)
    assert [entry.key for entry in any_store.project(key(0))] == [key(n) for n in range(6)]
    assert (any_store.project(key(1)), any_store.site_totals()["a"].notices) == ([], 4)
    assert numbers(any_store, facts=FactFilter(open_at=datetime.now(UTC))) == [6, 7]


@pytest.mark.slow
def test_links_do_not_depend_on_the_order_of_arrival(store):
    dice = random.Random(1)
    for _ in range(25):
        order = dice.sample(STORY, len(STORY))
        size = dice.randint(1, 4)
        for start in range(0, len(order), size):
            store.add_rows(order[start : start + size])
        assert_story(store)
        first = next(each.key for each in order if each in STORY[:3]).hex()
        assert {stored(store)[n].duplicate_of or key(n).hex() for n in range(3)} == {first}
        store.forget(Selection())


@pytest.mark.slow
def test_concurrent_writers_make_the_same_links(any_store, store_location):
    def write(each):
        with closing(open_store(store_location)) as own:
            own.add_rows([replace(each, complete=False, row=replace(each.row, tender=None))])
            own.save([DetailResult(each.key, each.row)])

    with ThreadPoolExecutor(len(STORY)) as threads:
        list(threads.map(write, STORY))
    assert_story(any_store)


def test_links_follow_revise_amend_reopen_and_forget(any_store):
    store = any_store
    store.add_rows(STORY)
    store.update_in_place(key(0), lambda row: replace(row, attachments=[Attachment("清单", "u", "文字")]))
    assert_story(store)
    assert stored(store)[1].duplicate_of == key(0).hex()
    store.forget(Selection(keys=[key(0), key(5)]))
    now = stored(store)
    assert (now[1].duplicate_of, now[2].duplicate_of, now[3].project) == (None, key(1).hex(), key(1).hex())
    assert now[1].open_until == at(LATER)
    assert store.add_version(
        key(2), tender(2, "c", name="青澜县道路养护工程", project_number="QL-99", buyer="青澜县公路局").row
    )
    assert groups(store, "duplicate_of") == [[1], [2], [3, 4], [6], [7], [8]]
    assert store.versions(key(2))[0][1].tender == STORY[2].row.tender
    store.reopen([key(3), key(4)], "a placeholder")
    now = stored(store)
    assert (now[3].tender, now[3].project, now[1].open_until) == (None, None, at(DEADLINE))
    store.save([DetailResult(key(3), STORY[3].row)])
    assert stored(store)[1].open_until == at(LATER)


def test_the_order_of_listing_is_not_changed_by_new_links(any_store, monkeypatch):
    monkeypatch.setattr(notice_reads, "NOTICE_BATCH", 1)
    any_store.add_rows([listing(9), STORY[0], STORY[7], STORY[8]])
    through = any_store.cursor()
    any_store.add_rows([STORY[3]])
    assert numbers(any_store, through=through) == [7, 8]
    assert numbers(any_store, through=through, by_listed=True, sites=["a"]) == [0, 7, 8]


def test_forget_takes_the_notices_that_it_relinks_on_the_way(store, monkeypatch):
    monkeypatch.setattr(notice_reads, "NOTICE_BATCH", 1)
    store.add_rows(STORY)
    assert (store.forget(Selection()), numbers(store)) == (len(STORY), [])


def test_a_copy_of_a_store_goes_on_linking(store, tmp_path, store_location):
    store.add_rows(STORY[:4])
    copy_store(str(tmp_path / "a.db"), store_location)
    store.forget(Selection(keys=[key(0)]))
    store.add_rows(STORY[:1])
    copy_store(str(tmp_path / "a.db"), store_location)
    with closing(open_store(store_location)) as target:
        assert stored(target) == stored(store)
        target.add_rows(STORY[4:])
        assert_story(target)


AGAIN = {"day": 3, "deadline": LATER}
NO_FACTS = {"project_number": None, "deadline": None, "budget": None}


@pytest.mark.parametrize(
    ("first", "second", "is_one_project"),
    [
        pytest.param({}, {"buyer": "青澜县中医院"}, False, id="another buyer"),
        pytest.param({}, {"buyer": "云溪市第一人民医院城东分院"}, False, id="a branch of the buyer"),
        pytest.param({"title": f"{NAME}一标段招标公告"}, {"title": f"{NAME}二标段招标公告"}, True, id="another lot"),
        pytest.param({"title": f"{NAME}招标公告"}, {"title": f"{NAME}招标公告（包2）"}, True, id="one lot of several"),
        pytest.param(
            {"body": "本次招标：第1包，服务器"}, {"body": "本次招标：第2包，服务器"}, True, id="a lot in the text"
        ),
        pytest.param(
            {"title": f"{NAME}（CT机）招标公告"}, {"title": f"{NAME}（彩超）招标公告"}, True, id="lots by goods"
        ),
        pytest.param({}, {"budget": 900_000}, True, id="another budget"),
        pytest.param({}, AGAIN, True, id="a re-tender under the same title"),
        pytest.param(NO_FACTS, NO_FACTS | {"title": f"{NAME}（二次）招标公告"}, True, id="a second round"),
        pytest.param({}, {"project_number": "YX-2026-0099"}, False, id="another number"),
        pytest.param({"project_number": None}, AGAIN | {"project_number": None}, False, id="bought again"),
        pytest.param({}, {"kind": "correction", "deadline": DEADLINE}, True, id="a correction"),
        pytest.param(
            {"kind": "correction", "body": CHANGE},
            {"kind": "correction", "body": CHANGE.replace("27日", "28日")},
            True,
            id="another correction",
        ),
        pytest.param(
            {"kind": "award", "winners": ["甲公司"]}, {"kind": "award", "winners": ["乙公司"]}, True, id="winners"
        ),
        pytest.param({}, {"site": "a", "body": "另一份公告的正文"}, True, id="namesakes on one site"),
        pytest.param(*[NO_FACTS | {"buyer": None, "name": "办公用品采购"}] * 2, False, id="a common name"),
    ],
)
def test_what_is_no_copy(store, first, second, is_one_project):
    store.add_rows([tender(0, **first), tender(1, **{"site": "b"} | second)])
    assert groups(store, "duplicate_of") == [[0], [1]]
    assert groups(store, "project") == ([[0, 1]] if is_one_project else [[0], [1]])


def test_a_portal_may_give_a_copy_a_number_of_its_own(store):
    store.add_rows([tender(0), tender(1, "b", project_number="D3301000001000123")])
    assert groups(store, "duplicate_of") == [[0, 1]]


def test_a_notice_with_no_buyer_does_not_join_two_buyers(store):
    for each in tender(0), tender(1, "b", buyer=None), tender(2, "c", buyer="青澜县中医院"):
        store.add_rows([each])
    assert stored(store)[0].project != stored(store)[2].project


def lot(n, mark, kind="tender", **more):
    return tender(n, kind=kind, title=f"{NAME}（{mark}标段）公告", **more)


@pytest.mark.parametrize(
    ("notices", "still_open"),
    [
        pytest.param([tender(0), tender(1, kind="cancellation", day=3)], [], id="cancelled"),
        pytest.param([tender(0), tender(1, kind="award")], [], id="awarded on the same day"),
        pytest.param([tender(0), tender(1, kind="award", day=3, body="合同包1：已成交")], [], id="the only lot"),
        pytest.param([tender(0), tender(1, kind="correction", day=3)], [0, 1], id="no new deadline"),
        pytest.param([tender(0), tender(1, kind="correction", day=3, deadline="2026-03-10")], [], id="brought forward"),
        pytest.param([tender(0, deadline="2026-03-10"), tender(1, kind="correction", day=3, deadline=LATER)], [0, 1]),
        pytest.param([tender(0, deadline=None)], [], id="no deadline"),
        pytest.param([lot(0, "一"), lot(1, "二"), lot(2, "1", "award", day=3)], [1], id="one lot awarded"),
        pytest.param([tender(0), lot(1, "一", "cancellation", day=3)], [0], id="a part cancelled"),
        pytest.param([lot(0, "1、2"), lot(1, "1", "award", day=3), lot(2, "2", "award", day=4)], [], id="lot by lot"),
        pytest.param([tender(0), tender(1, kind="cancellation", day=3), tender(2, **AGAIN)], [2], id="called again"),
        pytest.param(
            [tender(0, title=f"{NAME}（第二次）招标公告"), tender(1, kind="cancellation", day=2)],
            [0],
            id="the first round cancelled late",
        ),
    ],
)
def test_what_is_still_open(store, notices, still_open):
    store.add_rows(notices)
    assert sorted(numbers(store, facts=FactFilter(open_at=datetime.now(UTC)))) == still_open


@pytest.mark.parametrize("fact", ["province", "city"])
def test_a_place_that_is_not_valid_text_is_found_as_it_was_stored(any_store, fact):
    place = "a\0b\udcff"
    any_store.add_rows([tender(0, **{fact: place}), tender(1)])
    wanted = FactFilter(provinces=[place]) if fact == "province" else FactFilter(cities=[place])
    assert numbers(any_store, facts=wanted) == [0]


def test_the_notices_read_for_one_link_are_bounded(store, monkeypatch):
    store.add_rows(
        [tender(n, kind="award", winners=[f"公司{n}"], day=1 + n % 28) for n in range(3 * MOST_MEMBERS // 2)]
    )
    store.add_rows([tender(n, buyer=f"第{n}号学校") for n in range(400, 900)])
    read, linked = [], SqlView.linked
    monkeypatch.setattr(SqlView, "linked", lambda view, keys: read.extend(keys) or linked(view, keys))
    store.add_rows([tender(999, "b", buyer="第899号学校")])
    assert len(read) <= 4 * NEIGHBOURS
    assert stored(store)[999].duplicate_of == key(899).hex()
    assert max(map(len, groups(store, "project"))) <= MOST_MEMBERS


def test_odd_facts_never_fail_a_batch(any_store):
    odd = Tender(kind="tender", buyer="甲\0\ud800", deadline="soon", winners=["\0"], budget=1e300)
    far = Tender(kind="tender", deadline="9999-12-31T23:59:59-08:00")
    large = tender(3, body="长" * 800_000)
    any_store.add_rows(
        [notice(1, tender=odd), notice(2, tender=far, published="0001-01-01"), large, listing(4, tender=far)]
    )
    found = stored(any_store)
    assert found[1].tender == replace(odd, buyer="甲\ufffd\ufffd", winners=["\ufffd"])
    assert (found[2].tender, found[3].tender, found[3].body) == (far, large.row.tender, large.row.body)

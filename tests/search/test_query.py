"""One query gives the same notices with the index, without it, to followers, and from the command line."""

import json
import random
from contextlib import closing
from datetime import date
from urllib.parse import parse_qsl, urlencode

import pytest
import yaml

from bloomcrawl import iter_notices
from bloomcrawl.alerts.rules import Rule, RuleSpec
from bloomcrawl.errors import BadInput
from bloomcrawl.search import exporting
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.exporting import every_match, stored_matches
from bloomcrawl.search.faults import WrongQuery
from bloomcrawl.search.order import positions_of
from bloomcrawl.search.query import count_matches, search
from bloomcrawl.search.selecting import scan, selects
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import Selection
from tests.support.store_samples import key, notice
from tests.support.tender_samples import tender

HANGZHOU = {"province": "浙江", "city": "杭州市"}
SCHOOL = {"name": "青澜中学校园软件采购项目", "project_number": "QL-2026-0001", "buyer": "青澜中学"}
FIELDS = {"code": "浙财采〔2026〕ＺＸ-７７号", "lots": [{"number": 880123, "open": True}], "column": "通知栏目"}
NOTICES = [
    tender(0, **HANGZHOU),
    tender(1, "b", body="含机房改造 data centre", **HANGZHOU),
    tender(2, "c", body="含机房改造", **HANGZHOU),
    tender(3, kind="correction", day=5),
    tender(4, province="湖南", city="长沙市", budget=1_000_000, **SCHOOL),
    tender(5, "b", "award", day=9, winners=["甲公司", "Ｎｏｒｔｈ 科技有限公司"], **SCHOOL),
    tender(6, name="浙江某卫生院食堂", project_number="W-1", buyer="某卫生院", budget=999_999.99, province="浙江"),
    notice(7, body="医院 信息化 -食堂 a|b", published="2026-03-02", fields=FIELDS),
]
QUESTION = {"any": ["医院,卫生院", "信息化，软件"], "place": "浙江省", "min_budget": "100万", "open": 1, "no_copies": 1}
ANSWERS = [
    ({}, range(8)),
    (QUESTION, [0]),
    (QUESTION | {"related": True}, [0, 3]),
    ({"q": "医院 信息化"}, [0, 1, 2, 3, 7]),
    ({"q": "-食堂 a|b"}, [7]),
    ({"q": "浙财采〔2026〕zx-77号 食堂"}, [7]),
    ({"any": "880123,鲸", "exclude": "880123"}, [7]),
    ({"any": "栏目,浙财采,true,lots"}, []),
    ({"phrase": "data centre"}, [1]),
    ({"phrase": "centre data"}, []),
    ({"any": "软件 食堂"}, [4, 5, 6, 7]),
    ({"exclude": ["医院,软件"]}, [6]),
    ({"q": "医院", "exclude": "造data"}, [0, 2, 3, 7]),
    ({"site": ["b", "c"], "until": "2026-03-08"}, [1, 2]),
    ({"since": date(2026, 3, 2)}, [3, 5, 7]),
    ({"kind": "award,correction"}, [3, 5]),
    ({"place": "浙江"}, [0, 1, 2, 6]),
    ({"place": ["杭州", "湖南"]}, [0, 1, 2, 4]),
    ({"place": "杭州 湖南"}, [0, 1, 2, 4]),
    ({"place": "萧山；浏阳"}, [0, 1, 2, 4]),
    ({"place": "Wales"}, []),
    ({"any": "“软件”；“食堂”"}, [4, 5, 6, 7]),
    ({"buyer": "中学"}, [4, 5]),
    ({"buyer": "软件"}, []),
    ({"winner": "north 科技"}, [5]),
    ({"winner": "公司north"}, []),
    ({"min_budget": 1_000_000}, [0, 1, 2, 4]),
    ({"max_budget": "1,000,000"}, [4, 6]),
    ({"min_budget": 0, "max_budget": 999_999.99}, [6]),
    ({"open": "yes"}, [0, 1, 2, 3, 6]),
    ({"no_copies": True}, [0, 3, 4, 5, 6, 7]),
    ({"no_copies": True, "q": "机房"}, [1]),  # the original does not match, so it hides nothing
    ({"no_copies": True, "site": "c"}, [2]),
    ({"project": key(0).hex()}, [0, 1, 2, 3]),
    ({"project": key(5).hex(), "kind": "tender"}, [4]),
    ({"project": key(7).hex()}, []),
    ({"winner": "甲公司", "related": 1}, [4, 5]),
]


def keys(notices):
    return sorted(each.key for each in notices)


@pytest.mark.slow
@pytest.mark.parametrize("has_index", [True, False])
def test_every_way_gives_the_same_answer(any_store, store_location, index_of, has_index, monkeypatch):
    store, index = any_store, index_of(any_store)
    monkeypatch.setattr(exporting, "LEAST_SCAN_TO_AVOID", 0)
    monkeypatch.setattr(exporting, "ROWS_A_CANDIDATE", 1)
    monkeypatch.setattr(exporting, "TEXT_ROWS_A_CANDIDATE", 1)
    for each in NOTICES:
        store.add_rows([each])
        if has_index:
            index.feed()
    entries = list(store.entries(Selection()))
    for parameters, numbers in ANSWERS:
        query, wanted = Query.from_parameters(parameters), sorted(key(n).hex() for n in numbers)
        assert Query.from_parameters(parse_qsl(urlencode(query.parameters()))) == query
        assert keys(entry.notice for entry in scan(store, query)) == wanted, parameters
        for after in 0, entries[3].cursor:
            assert list(stored_matches(store, lambda: index, query, after)) == list(scan(store, query, after))
        assert keys(every_match(index, query)) == wanted, parameters
        assert keys(entry.notice for entry in entries if selects(store, query, entry)) == wanted, parameters
        hits = search(index, query).hits
        shown = [entry for hit in hits for each in (hit, *hit.related) for entry in (each.entry, *each.copies)]
        assert keys(entry.notice for entry in shown) == wanted, parameters
        assert count_matches(index, query) == (len(hits), True), parameters
        rule = Rule("mine", RuleSpec(**yaml.safe_load(query.rule_yaml("mine"))["rules"]["mine"]))
        assert keys(entry.notice for entry in scan(store, rule.query)) == wanted, parameters
    assert keys(iter_notices(store_location, **QUESTION)) == [key(0).hex()]


def test_export_gives_the_new_notices_of_an_old_match(store, project):
    def export(*options):
        asked = [
            "--any",
            "医院,卫生院",
            "--place",
            "浙江",
            "--min-budget",
            "100万",
            "--kind",
            "tender",
            "--no-copies",
            "--related",
        ]
        return [json.loads(line)["key"] for line in project.run("export", *asked, *options).stdout.splitlines()]

    store.add_rows(NOTICES[:3] + NOTICES[4:])
    cursor = store.cursor()
    store.add_rows(NOTICES[3:4])
    assert export("--open") == [key(0).hex(), key(3).hex()]
    assert export("--after", str(cursor)) == [key(3).hex()]


def test_the_index_is_exact_for_ranges_and_never_excludes_too_much(store, index):
    dice = random.Random(3)
    budgets = [round(10 ** dice.uniform(0, 11)) for _ in range(80)]
    texts = [["".join(dice.choices("招标公ab \x01", k=8)) for _ in range(2)] for _ in budgets]
    store.add_rows([tender(n, title=texts[n][0], body=texts[n][1], budget=budgets[n]) for n in range(80)])
    index.feed()
    notices = [entry.notice for entry in store.entries(Selection())]
    for _ in range(150):
        low, high = sorted(dice.sample(budgets, 2))
        word = "".join(dice.choices(dice.choice(["招标公", "ab", "招ab"]), k=dice.randint(1, 4)))
        for query in Query(min_budget=low, max_budget=high), Query(exclude=[word]):
            with index.snapshot() as snapshot:
                found = {key.hex() for *_, key in snapshot.candidates(query, positions_of(query))}
            wanted = {each.key for each in notices if query.matches(each)}
            assert found >= wanted if query.exclude else found == wanted, query


@pytest.mark.parametrize(
    "typed", ["1.5亿", "1.5 亿元", "￥150，000，000", "1,5000,0000", "１５０００万", "15千万", 1.5e8]
)
def test_an_amount_is_read_as_typed(typed):
    assert Query.from_parameters({"min_budget": typed}).min_budget == 150_000_000


@pytest.mark.parametrize(
    ("typed", "provinces", "cities"),
    [
        ("内蒙/广西省", ["内蒙古", "广西"], []),
        ("义乌", [], ["金华市"]),
        ("长春市朝阳区", [], ["长春市"]),
        ("雄安新区", ["雄安新区"], ["雄安新区"]),
        ("New York", ["New York"], ["New York"]),
    ],
)
def test_a_place_is_read_as_typed(typed, provinces, cities):
    assert Query.from_parameters({"place": typed}).regions == (provinces, cities)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"budget": 1}, "has no `budget`"),
        ({"kind": "bid"}, "not a kind"),
        ({"min_budget": "much"}, "not an amount"),
        ({"min_budget": "1e999"}, "not an amount"),
        ({"min_budget": "1,5亿"}, "not an amount"),
        ({"min_budget": 2, "max_budget": 1}, "is above"),
        ({"min_budget": 1.4, "max_budget": 1.2}, "1.4, is above the highest, 1.2"),
        ({"place": "浙汪"}, "not a province"),
        ({"place": "朝阳区"}, "several places"),
        ({"since": "2026-02-30"}, "not a day"),
        ({"since": "2026-02-02", "until": "2026-02-01"}, "is after"),
        ({"q": "\udcd2\udcbd"}, "not valid text"),
        ({"open": "maybe"}, "1 or 0"),
        ({"buyer": ["a", "b"]}, "takes one"),
        ({"project": "abc"}, "not a project"),
        ({"exclude": range(2001)}, "at most 2,000"),
    ],
)
def test_a_wrong_query_names_its_fault(parameters, cause):
    with pytest.raises(WrongQuery, match=cause) as raised:
        Query.from_parameters(parameters)
    assert raised.value.text("zh").endswith("。")


def test_an_unknown_site_in_python_is_an_error(store, project):
    store.add_rows([notice(1, "hangzhou")])
    with pytest.raises(BadInput, match="Did you mean hangzhou"):
        list(iter_notices(project.store, site="hangzou"))


def test_a_flat_list_in_python_is_one_choice(tmp_path):
    with closing(open_store(location := str(tmp_path / "store.db"))) as store:
        store.add_rows([notice(1, body="医院"), notice(2, body="学校"), notice(3, body="学校 软件")])
    assert [each.body for each in iter_notices(location, any=["医院", "学校"])] == ["医院", "学校", "学校 软件"]
    assert [each.body for each in iter_notices(location, any=[["医院", "学校"], ["软件"]])] == ["学校 软件"]

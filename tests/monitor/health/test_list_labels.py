from bloomcrawl.monitor.health.list_labels import list_labels
from bloomcrawl.sites.compiled.lists import combinations


def labels(**each):
    return list(list_labels(combinations(each)).values())


def test_a_label_has_the_values_and_no_digest():
    assert labels(area=[{"code": 3301, "name": "杭州"}], kind=["a=b", "~1"]) == [
        "area=3301/杭州 kind=a=b",
        "area=3301/杭州 kind=~1",
    ]


def test_lists_that_look_alike_are_numbered():
    first, second = labels(word=["长" * 200 + "甲", "长" * 200 + "乙"])
    assert second == f"{first} (2)"

from aiohttp import web

from bloomcrawl.crawl.state.list_labels import list_labels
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


def test_the_log_and_the_summary_show_the_label(project, make_portal, caplog):
    portal = make_portal(notices=1)
    portal.intercept = lambda visit: visit.page and web.Response(status=403)
    project.add(portal, each={"area": [{"code": 3301, "name": "杭州"}]}, list={"query": {"a": "{{ area.code }}"}})
    (site,) = project.crawl().sites
    assert site.problems == ["area=3301/杭州 page 1: status 403"]
    assert f"{site.name} area=3301/杭州: page 1: status 403" in caplog.messages

"""Edits that change a site's keys store no notice twice, and hide none."""

from contextlib import closing

import pytest
from aiohttp import web

from bloomcrawl.demo.shapes import JsonPost
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import Selection

BY_URL, BY_ID, BY_LINK = None, {"json": "noticeId"}, {"json": "link"}


def with_id(extractor, **more):
    return {"list": {"fields": {"id": extractor}}, **more}


def titles(project):
    return sorted(record["title"] for record in project.records())


def listed(portal):
    return sorted(posting.title for posting in portal.listed)


@pytest.mark.parametrize(
    "ids", [(BY_URL, BY_ID, BY_URL), (BY_ID, BY_URL, BY_LINK), (BY_ID, BY_LINK, BY_ID)], ids=["add", "remove", "edit"]
)
def test_changing_the_id(any_project, make_portal, ids):
    portal = make_portal(JsonPost())
    for extractor in ids:
        portal.publish(3)
        any_project.add(portal, **with_id(extractor))
        assert any_project.problems() == ""
        assert titles(any_project) == listed(portal)
    assert any_project.problems(history=True) == ""
    assert len(portal.visits("detail")) == len(portal.listed)
    portal.clear_log()
    assert any_project.problems() == ""
    assert len(portal.visits("list")) == 1


def test_renaming_a_site_with_ids(project, make_portal):
    portal = make_portal(JsonPost())
    file = project.add(portal)
    for name in ("town", "county"):
        assert project.problems() == ""
        portal.publish(3)
        file = file.rename(file.with_stem(name))
    assert project.problems() == ""
    assert titles(project) == listed(portal)


@pytest.mark.parametrize("extractor", [BY_URL, BY_ID], ids=["by url", "by id"])
def test_what_is_published_around_a_rename_is_news(project, make_portal, extractor):
    portal = make_portal(JsonPost(), notices=85)
    file = project.add(portal, **with_id(extractor))
    project.crawl()
    news = portal.publish(3)
    file.rename(file.with_stem("town"))
    portal.clear_log()
    assert project.problems() == ""
    with closing(open_store(project.store)) as store:
        found = {entry.notice.title for entry in store.entries(Selection()) if not entry.backfill}
    assert (found, len(portal.visits("list"))) == ({posting.title for posting in news}, 3)


def test_a_site_that_differs_in_a_header_is_no_renamed_one(project, make_portal):
    portal = make_portal(JsonPost())
    file = project.add(portal, headers={"Tenant": "a"})
    project.crawl()
    file.unlink()
    project.add(portal, "town", headers={"Tenant": "b"})
    assert project.crawl().new == 25


def test_a_detail_that_was_owed_is_made_up_under_its_former_key(project, make_portal):
    portal = make_portal(JsonPost())
    portal.intercept = lambda visit: web.Response(status=500) if visit.number == 7 else None
    project.add(portal, **with_id(BY_URL))
    assert "status 500" in project.problems()
    portal.intercept = None
    project.add(portal)
    assert project.problems() == ""
    assert titles(project) == listed(portal)


def test_an_id_that_tells_apart_rows_with_one_url_and_title(project, make_portal):
    class Twins(JsonPost):
        def record(self, posting):
            twin = portal.postings[1] if posting.number == 2 else posting
            return super().record(twin) | {"noticeId": posting.number}

    portal = make_portal(Twins(), notices=8)
    project.add(portal, **with_id(BY_URL, detail=False))
    project.crawl()
    assert len(project.records()) == 7
    project.add(portal, detail=False)
    assert project.problems() == ""
    assert project.problems(history=True) == ""
    assert len(project.records()) == 8

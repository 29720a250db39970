"""What each pass reads, on healthy sites."""

import pytest

from bloomcrawl.demo.shapes import FormPost, GetPages, JsonPost
from tests.support.portal_shapes import CappedWindow, Categories, Cursor, ListOnly, NextLink, TokenAndCookie


def fetched(portal):
    return sorted(visit.number for visit in portal.visits("detail"))


@pytest.mark.parametrize("shape", [GetPages, FormPost, JsonPost, NextLink, Cursor, TokenAndCookie])
def test_everything_then_nothing_then_a_burst(any_project, make_portal, assert_stored, shape):
    portal = make_portal(shape(), 43)
    any_project.add(portal)
    assert any_project.crawl().new == 43
    assert_stored(any_project.records(), portal)

    portal.clear_log()
    assert any_project.crawl().complete
    assert (len(portal.visits("list")), fetched(portal)) == (1 if shape in (JsonPost, TokenAndCookie) else 2, [])

    burst = portal.publish(64)
    assert any_project.problems() == ""
    assert fetched(portal) == [posting.number for posting in burst]
    assert_stored(any_project.records(), portal)


@pytest.mark.parametrize("shape", [GetPages, FormPost, JsonPost, NextLink, Cursor, ListOnly])
@pytest.mark.parametrize("notices", [1, 10, 30])
def test_lists_that_fill_their_pages_exactly_end_cleanly(project, make_portal, assert_stored, shape, notices):
    portal = make_portal(shape(), notices)
    project.add(portal)
    assert project.problems() == project.problems() == ""
    assert_stored(project.records(), portal)


def test_each_combination_is_a_list(project, make_portal, assert_stored):
    portal = make_portal(Categories(), 70)
    project.add(portal)
    assert project.problems() == ""
    assert_stored(project.records(), portal)


def test_a_pager_that_loops_ends(project, make_portal, assert_stored):
    portal = make_portal(NextLink(loops=True), 40)
    project.add(portal)
    assert project.problems() == ""
    assert len(portal.visits("list")) <= 6
    assert_stored(project.records(), portal)


def test_a_last_page_that_repeats_ends(project, make_portal, assert_stored):
    portal = make_portal(FormPost(), 40)
    project.add(portal, list={"total_pages": None})
    assert project.problems() == ""
    assert len(portal.visits("list")) <= 7
    assert_stored(project.records(), portal)


def test_a_page_of_pinned_rows_does_not_end_a_pass(project, make_portal, assert_stored):
    portal = make_portal(notices=40)
    portal.pin(*portal.listed[-10:])
    project.add(portal)
    project.crawl()
    portal.publish(25)
    project.crawl()
    assert_stored(project.records(), portal)


@pytest.mark.parametrize("shape", [GetPages, FormPost, JsonPost, NextLink])
@pytest.mark.parametrize("burst", [3, 10, 25])
def test_rows_that_slide_down_during_a_pass(project, make_portal, assert_stored, shape, burst):
    portal = make_portal(shape(), 75)
    before = {posting.title for posting in portal.listed}

    def publish_once(visit):
        if visit.page == 4 and len(portal.listed) == 75:
            portal.publish(burst)

    portal.intercept = publish_once
    project.add(portal)
    assert project.problems() == ""
    assert before <= {record["title"] for record in project.records()}
    assert project.problems() == ""
    assert_stored(project.records(), portal)


def test_rows_that_slide_up_during_a_pass(project, make_portal):
    portal = make_portal(JsonPost(), 75)

    def withdraw_once(visit):
        if visit.page == 4 and len(portal.listed) == 75:
            for posting in portal.listed[:3]:
                portal.withdraw(posting)

    portal.intercept = withdraw_once
    project.add(portal)
    project.crawl()
    assert {posting.title for posting in portal.listed} <= {record["title"] for record in project.records()}


def test_history_finds_what_was_back_dated(project, make_portal):
    portal = make_portal(notices=80)
    project.add(portal)
    project.crawl()
    late = portal.backdate(65)
    portal.clear_log()
    assert project.crawl().new == 0
    assert project.crawl(history=True).new == 1
    assert fetched(portal) == [late.number]


def test_sites_share_what_they_have_seen(any_project, portal, assert_stored):
    any_project.add(portal, "one")
    any_project.add(portal, "two")
    assert any_project.crawl().new == 25
    assert fetched(portal) == list(range(1, 26))
    assert_stored(any_project.records(), portal)


def test_windows_are_split_at_the_cap(project, make_portal, assert_stored):
    portal = make_portal(CappedWindow(cap=30), 200)
    project.add(portal)
    assert project.problems() == ""
    assert_stored(project.records(), portal)
    portal.clear_log()
    portal.publish(4)
    assert project.crawl().new == 4
    assert len(portal.visits("list")) <= 4


def test_a_day_at_the_cap_is_a_gap_until_the_cap_is_lifted(project, make_portal, assert_stored):
    portal = make_portal(CappedWindow(cap=30), 40)
    portal.publish(30)
    project.add(portal)
    assert "reaches the cap of 30" in project.problems()
    assert "reaches the cap of 30" in project.problems()
    portal.shape.cap = 100
    project.add(portal, list={"window": {"cap": 100}})
    assert project.problems() == ""
    assert_stored(project.records(), portal)


def test_max_pages_is_reported_and_lifting_it_reads_the_rest(project, make_portal, assert_stored):
    portal = make_portal(notices=55)
    project.add(portal, list={"max_pages": 3})
    assert "max_pages" in project.problems()
    assert len(project.records()) == 30
    project.add(portal)
    assert project.problems() == ""
    assert_stored(project.records(), portal)


def test_an_expired_session_is_set_up_again(project, make_portal, assert_stored):
    portal = make_portal(TokenAndCookie(), 45)
    portal.intercept = lambda visit: portal.shape.expire() if len(portal.log) == 20 else None
    project.add(portal)
    assert project.problems() == ""
    assert portal.shape.logins == 2
    assert_stored(project.records(), portal)

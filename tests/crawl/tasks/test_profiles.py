"""A site's profile in the store, and the notices that were stored before it."""

import json
from contextlib import closing

import pytest

from bloomcrawl.crawl.state.site_profile import PROFILE_VERSION, PROFILES, SAMPLE_PAGES, learnt_templates
from bloomcrawl.demo.shapes import GetPages, html_page
from bloomcrawl.store import open_store

TEMPLATE = "body: div.text; title: h1; published: div.info"
REMARK = "以本次公告为准"


class Pages(GetPages):
    """Alone, an odd page seems to have a widget after its text."""

    def __init__(self, odd=(), missing=()):
        self.odd, self.missing = odd, missing

    def detail_page(self, portal, visit, posting):
        if posting.number in self.missing:
            return html_page("提示", '<div class="text"><p>Welcome. The server is installed.</p></div>')
        text = posting.html
        if posting.number in self.odd:
            text = f'<div class="pasted">{text}</div><div class="note">{REMARK}</div>'
        heading = f'<h1>{posting.title}</h1><div class="info">发布时间：{posting.day}</div>'
        return html_page(posting.title, f'<div>{heading}<div class="text">{text}</div></div>')


@pytest.fixture
def first_notice(project, make_portal):
    """Crawls a site whose one notice has this fault."""

    def crawl(fault):
        portal = make_portal(shape := Pages(), 1)
        setattr(shape, fault, set(portal.postings))
        project.add(portal, detail=None)
        assert project.problems() == ""
        return portal, shape

    return crawl


def details_asked(portal):
    return [visit.path for visit in portal.log if visit.path.startswith("/notice/")]


@pytest.mark.slow
def test_a_first_notice_is_corrected_without_another_request(project, first_notice):
    portal, _ = first_notice("odd")
    assert REMARK not in project.records()[0]["body"]
    portal.publish(4)
    assert project.problems() == ""
    assert sum(REMARK in record["body"] for record in project.records()) == 1
    assert len(details_asked(portal)) == 5


@pytest.mark.slow
def test_a_first_page_that_stood_in_is_made_up(project, first_notice):
    portal, shape = first_notice("missing")
    portal.publish(4)
    assert "does not show the notice" in project.problems()
    shape.missing = ()
    assert project.problems() == ""
    assert [record["complete"] and "Welcome" not in record["body"] for record in project.records()] == [True] * 5


@pytest.mark.slow
def test_a_lost_profile_is_learnt_again_and_no_page_is_left(project, make_portal):
    project.add(portal := make_portal(Pages(), 8), detail=None)
    for _ in range(2):
        assert project.problems() == ""
        with closing(open_store(project.store)) as store:
            assert list(map(str, learnt_templates(store, None)["city"])) == [TEMPLATE]
            assert SAMPLE_PAGES.read(store) == {}
            PROFILES.delete(store, [("city", PROFILE_VERSION)])
        portal.publish(8)


@pytest.mark.slow
def test_status_and_test_show_the_template(project, make_portal):
    project.add(make_portal(Pages(), 4), detail=None)
    assert project.problems() == ""
    assert TEMPLATE in project.run("status", "city").stdout
    assert json.loads(project.run("status", "--json").stdout)["templates"]["city"][0]["body"] == "div.text"
    assert TEMPLATE in project.run("test", "sites").stdout


@pytest.mark.slow
def test_a_stored_notice_becomes_incomplete_when_its_few_words_repeat(project, make_portal, short_pauses):
    class Expired(Pages):
        def detail_page(self, portal, visit, posting):
            if posting.number not in self.missing:
                return super().detail_page(portal, visit, posting)
            return html_page(posting.title, f'<div><h1>{posting.title}</h1><div class="text">该文件已失效</div></div>')

    project.add(portal := make_portal(shape := Expired(), 4), detail=None)
    project.crawl()
    shape.missing = {5, 6}
    for incomplete in (0, 2):
        portal.publish(1)
        project.crawl()
        assert sum(not record["complete"] for record in project.records()) == incomplete
    shape.missing = ()
    assert project.problems() == ""
    assert [record["complete"] and "已失效" not in record["body"] for record in project.records()] == [True] * 6

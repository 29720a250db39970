"""The two things that a site file can ask for after a notice is stored."""

import hashlib
import json
from contextlib import closing
from datetime import timedelta
from itertools import pairwise

import pytest
from aiohttp import web

from bloomcrawl.crawl.rounds.rechecks import is_due
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import Selection
from tests.support.document_samples import SCAN, pdf, xlsx, zipped


def test_an_edit_to_a_recent_notice_keeps_both_versions(any_project, make_portal):
    portal = make_portal(notices=40)
    any_project.add(portal, recheck="1d")
    any_project.crawl()
    before = portal.listed[1]
    portal.edit(before, paragraphs=("开标时间改为下周一。",))
    portal.clear_log()
    assert any_project.problems() == ""
    assert 2 <= len(portal.visits("detail")) <= 20
    with closing(open_store(any_project.store)) as store:
        [entry] = [entry for entry in store.entries(Selection()) if entry.revision]
        [(_, former)] = store.versions(entry.key)
    assert "开标时间改为下周一。" in entry.notice.body
    assert before.paragraphs[0] in former.body
    assert len(any_project.records()) == 40


def test_rechecks_thin_out_but_come_daily():
    ages = [timedelta(minutes=10 * n) for n in range(7 * 144)]
    due = [age for before, age in pairwise(ages) if is_due(before, age)]
    assert due[0] == timedelta(minutes=10)
    assert len(due) < 20
    assert max(b - a for a, b in pairwise(due)) <= timedelta(1)


def serve_files(portal, reply):
    portal.intercept = lambda visit: reply(visit) if visit.kind == "other" else None
    return {portal.origin + path for posting in portal.listed for _, path in posting.files}


def index_of(folder):
    return [json.loads(line) for line in (folder / "index.jsonl").read_text("utf-8").splitlines()]


def test_attachments_are_kept_by_content_and_never_under_the_sites_names(any_project, make_portal):
    portal, folder = make_portal(notices=12), any_project.folder / "files"
    portal.edit(portal.listed[0], files=(("../../escape.exe", "/files/..%2F..%2Fescape.exe"),))
    urls = serve_files(portal, lambda visit: web.Response(body=b"%PDF " + visit.path.encode()))
    any_project.add(portal, download=str(folder))
    assert any_project.problems() == ""
    assert {entry["url"] for entry in index_of(folder)} == urls
    for entry in index_of(folder):
        path = folder / entry["path"]
        assert path.stem == hashlib.sha256(path.read_bytes()).hexdigest()
        assert path.suffix != ".exe"
    portal.clear_log()
    any_project.crawl()
    assert not portal.visits("other")


def test_download_needs_no_selector_for_the_files_in_a_selected_body(project, portal):
    folder, urls = project.folder / "files", serve_files(portal, lambda visit: web.Response(body=b"%PDF 1"))
    project.add(portal, download=str(folder), detail={"fields": {"attachments": None}})
    assert project.problems() == ""
    assert urls and {entry["url"] for entry in index_of(folder)} == urls


def test_an_attachment_that_fails_is_reported_and_made_up(project, portal):
    folder = project.folder / "files"
    urls = serve_files(portal, lambda visit: web.Response(status=500))
    project.add(portal, download=str(folder))
    assert "attachments not downloaded: status 500" in project.problems()
    assert all(record["complete"] for record in project.records())
    serve_files(portal, lambda visit: web.Response(body=b"%PDF same"))
    assert project.problems() == ""
    assert {entry["url"] for entry in index_of(folder)} == urls


def test_an_attachment_over_the_limit_is_listed_as_skipped(project, portal):
    folder = project.folder / "files"
    serve_files(portal, lambda visit: web.Response(body=b"x" * 5000))
    project.add(portal, download={"folder": str(folder), "max_size": "1KB"})
    assert project.problems() == ""
    assert {entry["skipped"] for entry in index_of(folder)} == {"larger than max_size"}
    assert [path.name for path in folder.iterdir()] == ["index.jsonl"]


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"detail": None}], ids=["selected", "inferred"])
def test_a_downloads_text_is_stored_with_its_notice(any_project, make_portal, caplog, keys):
    portal, folder = make_portal(notices=1), any_project.folder / "files"
    files = {"/f/a.zip": zipped({"清单.xlsx": xlsx(["闸阀"])}, in_gbk=True), "/f/b.pdf": pdf(SCAN), "/f/c.rar": b"Rar!"}
    portal.edit(portal.listed[0], files=tuple((path[3:], path) for path in files))
    serve_files(portal, lambda visit: web.Response(body=files.get(visit.path, b"")))
    any_project.add(portal, download=str(folder), recheck="7d", **keys)
    for _ in range(2):
        assert any_project.problems() == ""
        (record,) = any_project.records()
        assert [file.get("text") for file in record["attachments"]] == ["清单.xlsx\n清单\n闸阀", "", None]
    assert {entry["name"]: entry.get("unread") for entry in index_of(folder)} == {
        "a.zip": None,
        "b.pdf": "scan",
        "c.rar": None,
    }
    assert "b.pdf: 1 of 1 pages are scans" in caplog.text
    with closing(open_store(any_project.store)) as store:
        assert [entry.revision for entry in store.entries(Selection())] == [0]


def test_a_page_is_an_error_unless_the_link_names_a_site(project, make_portal):
    portal, folder = make_portal(notices=1), project.folder / "files"
    portal.edit(portal.listed[0], files=(("交易中心", "/"), ("招标文件", "/f/7")))
    serve_files(portal, lambda visit: web.Response(text="<h1>交易中心</h1><p>欢迎访问。</p>", content_type="text/html"))
    project.add(portal, download=str(folder))
    assert "not the file" in project.problems()
    assert [(entry["name"], entry["skipped"]) for entry in index_of(folder)] == [("交易中心", "a web page")]

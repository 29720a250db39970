"""The command line as a user meets it."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from bloomcrawl.cli.terminal import table
from tests.support.programs import free_port


def test_crawl_then_export(project, portal, assert_stored):
    project.add(portal)
    done = project.run("crawl", "sites")
    assert done.stdout == ""
    assert "25 new notices from 1 site" in done.stderr
    assert_stored([json.loads(line) for line in project.run("export").stdout.splitlines()], portal)
    assert "give -o notices.csv" in project.run("export", "notices.csv", status=2).stderr
    project.run("pause", "city")
    assert "Not read: 1 paused site." in project.run("crawl", "sites").stderr


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["nowhere"], "nowhere"),
        (["sites", "--redis", "localhost:6379"], "Redis URL"),
        (["sites", "--redis", "redis://:hunter2@127.0.0.1:{port}"], "127.0.0.1"),
        (["sites", "--store", "missing/folder/notices.db"], "missing"),
        (["sites", "--store", "sites/city.yaml"], "city.yaml"),
        (["sites", "--workers", "0"], "--workers"),
        (["sites", "--workers", "100000"], "workers"),
    ],
)
def test_bad_input_is_named_and_nothing_is_fetched(project, portal, arguments, named):
    project.add(portal)
    said = project.run("crawl", *(each.format(port=free_port()) for each in arguments), status=2).stderr
    assert named in said
    assert "hunter2" not in said
    assert not portal.log
    assert not list(project.folder.glob("bloomcrawl.db*"))


def test_one_broken_site_file_stops_all_before_any_request(project, portal):
    project.add(portal, "good")
    project.add(portal, "typo", raet="1/s")
    assert "typo.yaml:" in project.run("crawl", "sites", status=2).stderr
    assert not portal.log


def test_a_terminal_shows_a_live_table(project, portal):
    project.add(portal, "杭州 市", rate="20/s")
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "bloomcrawl", "crawl", "sites", "--store", project.store],
        cwd=project.folder,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):  # how Linux says that it has closed
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0
    assert any("杭州 市" in line and "/s" in line for line in shown.decode().splitlines())


def test_tables_align_chinese_and_disarm_control_sequences():
    assert table(["site", "new"], [["杭州", 1200], ["a\x1b[2J", 3]]).splitlines() == [
        "site     new",
        "杭州   1,200",
        "a\ufffd[2J      3",
    ]


def test_the_demo_shows_costs_and_leaves_its_files(project):
    said = project.run("demo").stderr
    assert "The portal served 5 list pages and 0 details." in said
    assert "36 new notices" in said
    assert len(list((project.folder / "bloomcrawl-demo" / "sites").glob("*.yaml"))) == 3
    assert "not empty" in project.run("demo", "--folder", "bloomcrawl-demo", status=2).stderr


def test_help_imports_nothing_heavy():
    code = "import sys, atexit, bloomcrawl.cli as c; atexit.register(lambda: print(*sys.modules)); c.main()"
    imported = subprocess.run([sys.executable, "-c", code, "--help"], capture_output=True, text=True).stdout.split()
    assert "crawl" in imported
    assert not {"aiohttp", "sqlalchemy", "pydantic", "redis", "numpy", "rich"} & set(imported)


def test_status_imports_no_crawler(project, portal):
    project.add(portal)
    project.crawl()
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = project.run("status").stderr.split()
    assert "sqlite3" in imported
    assert not {"aiohttp", "sqlalchemy", "turbohtml", "yaml", "redis", "numpy"} & set(imported)

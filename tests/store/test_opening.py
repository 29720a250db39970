import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory

from bloomcrawl.errors import BadInput
from bloomcrawl.store import open_store, sqlite_path
from bloomcrawl.store.backend import STORE_FORMAT
from bloomcrawl.store.location import parse_location
from bloomcrawl.store.sql import formats
from tests.support.database_servers import PASSWORD, SERVERS
from tests.support.programs import free_port
from tests.support.store_samples import notice, numbers

SQL_KINDS = ["sqlite", "postgresql", "mariadb"]


def refusal(location, create=True):
    with pytest.raises(BadInput) as caught:
        open_store(location, create)
    assert "s3cret" not in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_paths_and_urls():
    assert sqlite_path("a b/公告?.db") == sqlite_path("sqlite:///a b/公告?.db") == Path("a b/公告?.db")
    assert sqlite_path("sqlite:////var/a.db") == Path("/var/a.db")
    assert sqlite_path("~/a.db") == Path.home() / "a.db"
    assert sqlite_path("mongodb.db") == Path("mongodb.db")
    assert sqlite_path("C:\\me@work\\a.db") == Path("C:\\me@work\\a.db")
    assert sqlite_path("postgres://host/db") is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("mysql://u:p@ss/w#r?d@h:1/db", "mysql://u:p%40ss%2Fw%23r%3Fd@h:1/db"),
        ("mysql://u:p%40ss@h:1/db", "mysql://u:p%40ss@h:1/db"),
        ("mysql://h:1/db?user=a@b&password=c", "mysql://h:1/db?user=a@b&password=c"),
    ],
)
def test_passwords_need_no_escaping(typed, meant):
    location = parse_location(typed)
    assert (location.url, location.shown) == (meant, "mysql://h:1/db")


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("redis://:s3cret@127.0.0.1:{port}", "cannot be redis://"),
        ("postgresql:/u:s3cret@127.0.0.1:{port}/db", "mistyped URL"),
        ("u:s3cret@127.0.0.1:{port}/db", "mistyped URL"),
        ("postgresql://u:s3cret/db", "must look like"),
        ("postgresql://u:s3cret@127.0.0.1:{port}", "names no database"),
        ("postgresql://u:s3cret@127.0.0.1:{port}/db", "does not answer"),
        ("postgresql://127.0.0.1:{port}/db?password=s3cret&bogus=1", "bogus"),
        ("mysql://u:s3cret@127.0.0.1:{port}/db", "does not answer"),
        ("mysql://u:s3cret@127.0.0.1:{port}/db?bogus=1", "bogus"),
        ("mongodb://u:s3cret@127.0.0.1:{port}/db?serverSelectionTimeoutMS=100", "does not answer"),
        ("mongodb://u:s3cret@127.0.0.1:{port}/db?bogus=1", "option"),
        ("mongodb://u:s3cret@127.0.0.1:{port}/a b", "name"),
        ("sqlite://a.db", "three slashes"),
        ("", "place to last"),
        (":memory:", "place to last"),
        ("{folder}", "is a folder"),
        ("{folder}/missing/a.db", "does not exist"),
        ("{folder}/" + "long" * 100, "too long"),
    ],
)
def test_a_wrong_location_is_named(location, cause, tmp_path):
    assert cause in refusal(location.format(port=free_port(), folder=tmp_path))
    assert list(tmp_path.iterdir()) == []


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    assert "bloomcrawl[mysql]" in refusal(f"mariadb://u:s3cret@127.0.0.1:{free_port()}/db")


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database\n" * 100)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE theirs (a)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        assert "not a bloomcrawl store" in refusal(str(path))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_store_is_made_only_when_asked(store_location):
    for _ in range(2):
        assert "no store" in refusal(store_location, create=False)


@pytest.mark.parametrize("kind", SERVERS)
def test_a_wrong_password_is_not_an_outage(kind, new_store_location):
    assert "cannot be used" in refusal(new_store_location(kind).replace(PASSWORD, "s3cret-mistyped"))


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_missing_database_is_named(kind, database_server):
    assert "cannot be used" in refusal(database_server(kind).url("absent"))


def test_a_database_that_cannot_hold_chinese_is_refused(database_server):
    server = database_server("postgresql")
    server.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    assert "UTF8" in refusal(server.url("latin"))


@pytest.mark.slow
def test_making_a_store_loads_neither_alembic_nor_other_drivers(tmp_path):
    script = "import sys, bloomcrawl.store as s; s.open_store(sys.argv[1]).close(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.db"], text=True).split()
    assert "sqlite3" in loaded
    assert not {"alembic", "pymongo", "psycopg", "pymysql", "sqlalchemy"} & set(loaded)


def test_the_migrations_lead_to_the_current_format():
    assert ScriptDirectory(formats.MIGRATIONS).get_current_head() == str(STORE_FORMAT)


@pytest.mark.parametrize("kind", SQL_KINDS)
def test_an_older_store_is_upgraded_and_a_newer_refused(kind, new_store_location, tmp_path, monkeypatch):
    location = new_store_location(kind)
    with closing(open_store(location)) as store:
        store.add_rows([notice(1)])
    migrations = shutil.copytree(formats.MIGRATIONS, tmp_path / "migrations")
    (migrations / "versions" / "next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '{STORE_FORMAT + 1}', '{STORE_FORMAT}'\n"
        "def upgrade(): op.execute('UPDATE bloomcrawl_store SET clock = clock + 100')\n"
    )
    with monkeypatch.context() as next_release:
        next_release.setattr(formats, "MIGRATIONS", migrations)
        next_release.setattr(formats, "STORE_FORMAT", STORE_FORMAT + 1)
        for _ in range(2):
            with closing(open_store(location, create=False)) as store:
                assert (numbers(store), store.cursor()) == ([1], 101)
    assert "Upgrade bloomcrawl" in refusal(location)

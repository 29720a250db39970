import csv
import io
import json
import os
import random
import re
import subprocess
import sys
import tracemalloc
from contextlib import closing
from datetime import datetime

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from bloomcrawl.export import table
from bloomcrawl.export.writers import export_notices, replacing, writer_for
from bloomcrawl.notice import Attachment
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import Selection
from tests.support.store_samples import failed, fetched, key, listing, notice
from tests.support.tender_samples import tender

COMMAND = [sys.executable, "-c", "from bloomcrawl.cli import main; main()", "export"]
RISKY = [
    "=1+1",
    "+1",
    "-2+3",
    "@SUM(A1)",
    "\t=1",
    " =1",
    "＝1",
    "'quoted",
    "003001",
    "123456789012345678",
    "1E5",
    "3-4",
]
PLAIN = [
    "中文，“引号”",
    'a,"b"\nc',
    "17",
    "12.5",
    "2026-03-01",
    "2026年招标",
    "<r><t>x</t></r>",
    "https://example.org/",
    "a,b",
    '"a"',
    "a\nb",
]


@pytest.fixture
def store(tmp_path):
    with closing(open_store(str(tmp_path / "bloomcrawl.db"))) as store:
        yield store


@pytest.fixture
def run(tmp_path):
    def run(*arguments, status=0, **environment):
        done = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, env=os.environ | environment)
        assert done.returncode == status, done.stderr
        return [json.loads(line) for line in done.stdout.decode().split("\n") if line], done.stderr.decode()

    return run


def exported(store, ending):
    out = io.BytesIO()
    done = export_notices(store, store.entries(Selection()), writer_for(f"a.{ending}"), out)
    if ending == "csv":
        assert out.getvalue().startswith(b"\xef\xbb\xbf")
        return list(csv.DictReader(io.StringIO(out.getvalue().decode("utf-8-sig"), newline=""))), done
    rows = []
    for sheet in openpyxl.load_workbook(out):
        assert not [cell for line in sheet for cell in line if cell.data_type == "f"]
        header, *lines = sheet.values
        rows += [dict(zip(header, line, strict=True)) for line in lines]
    return rows, done


@pytest.mark.slow
def test_json_lines_are_utf8_whatever_the_locale(store, run):
    store.add_rows([notice(1, body="一\n二😀", attachments=[Attachment("附件", "u")], fields={"n": 1}), listing(2)])
    (record,), said = run(LC_ALL="C", PYTHONIOENCODING="latin-1")
    assert record.pop("first_seen").endswith("Z")
    assert record == {
        "site": "a",
        "id": None,
        "url": "https://example.org/1",
        "title": "公告 1",
        "published": None,
        "body": "一\n二😀",
        "body_html": None,
        "attachments": [{"name": "附件", "url": "u"}],
        "fields": {"n": 1},
        "complete": True,
        "key": key(1).hex(),
        "tender": None,
        "duplicate_of": None,
        "project": None,
        "open_until": None,
    }
    assert "1 notice." in said


@pytest.mark.slow
def test_filters_and_the_cursor(store, run):
    store.add_rows([notice(n, "abc"[n % 3], published=f"2026-03-0{n}", body=f"道路 w{n % 2}") for n in range(1, 10)])
    store.add_rows([listing(10), listing(11)])
    store.save([failed(11)])
    records, said = run("道路", "W1", "--site", "a", "--site", "b", "--since", "2026/3/2", "--until", "2026-03-08")
    assert [record["title"] for record in records] == ["公告 3", "公告 7"]
    store.save([fetched(11), fetched(10)])
    records, said = run("--after", re.search(r"--after (\d+)", said)[1])
    assert [record["title"] for record in records] == ["公告 11", "公告 10"]
    assert run("--after", re.search(r"--after (\d+)", said)[1])[0] == []


def test_a_notice_completed_during_an_export_is_not_skipped(store):
    store.add_rows([notice(n) for n in range(300)] + [listing(300)])
    store.save([failed(300)])
    seen = []

    def write(notices, *_):
        seen.append(next(notices))
        store.save([fetched(300)])
        seen.extend(notices)

    done = export_notices(store, store.entries(Selection()), write, None)
    assert (done.notices, done.cursor, seen[-1].complete) == (301, store.cursor(), True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--site", "hangzou"], "Did you mean hangzhou?"),
        (["--store", "absent.db"], "no store"),
        (["--since", "2026-02-30"], "not a day"),
        (["--since", "2026-02-02", "--until", "2026-02-01"], "is after"),
        (["--after", "99"], "not from this store"),
        (["-o", "a.xls"], ".xlsx"),
        (["-o", "absent/a.csv"], "No such file"),
        (["-o", "."], "directory"),
        (["-o", "bloomcrawl.db"], "the store itself"),
    ],
)
@pytest.mark.slow
def test_bad_input_is_named(store, run, tmp_path, arguments, cause):
    store.add_rows([notice(1, "hangzhou")])
    before = set(tmp_path.iterdir())
    records, said = run(*arguments, status=2)
    assert cause in said
    assert (records, set(tmp_path.iterdir())) == ([], before)


@pytest.mark.slow
def test_a_closed_pipe_is_quiet(store, tmp_path):
    store.add_rows([notice(n, body="x" * 5000) for n in range(300)])
    with subprocess.Popen(COMMAND, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.xlsx"])
@pytest.mark.slow
def test_a_full_disk_is_one_message(store, run, tmp_path, name):
    store.add_rows([notice(n) for n in range(1000)])
    (tmp_path / name).symlink_to("/dev/full")
    assert run("-o", name, status=1, LC_ALL="C")[1] == f"Cannot write {name}: No space left on device\n"


@pytest.mark.slow
def test_the_ending_chooses_the_format(store, run, tmp_path):
    store.add_rows([notice(1)])
    for name, start in {"a.jsonl": b'{"site"', "导出 1.CSV": b"\xef\xbb\xbfsite,", "a.xlsx": b"PK"}.items():
        assert run("-o", name)[0] == []
        assert (tmp_path / name).read_bytes().startswith(start)
    assert not list(tmp_path.glob(".*"))


def test_a_file_is_replaced_only_when_whole(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b"old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(path) as out:
        out.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
    with replacing(path) as out:
        out.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize(("ending", "guard"), [("csv", "'"), ("xlsx", "")])
def test_scraped_text_stays_text(store, ending, guard):
    store.add_rows([notice(n, id=text, title=text, fields={"=f": text}) for n, text in enumerate(RISKY + PLAIN)])
    rows, _ = exported(store, ending)
    for column in "id", "title", "fields.=f":
        assert [row[column] for row in rows] == [guard + text for text in RISKY] + PLAIN


def test_csv_reads_back_whatever_the_text_and_however_late_a_column_appears(store):
    dice = random.Random(1)
    texts = ["招" + "".join(dice.choices('a,"\r\n 标😀', k=dice.randrange(5))) for _ in range(300)]
    store.add_rows(
        [notice(n, body=text, fields={f"f{n // 100}": text} if n % 2 else {}) for n, text in enumerate(texts)]
    )
    rows, _ = exported(store, "csv")
    assert [row["body"] for row in rows] == texts
    for n, row in enumerate(rows):
        assert [row[f"fields.f{k}"] for k in range(3)] == [texts[n] * (n % 2 and k == n // 100) for k in range(3)]
        assert None not in row  # where DictReader puts surplus cells


def test_fields_get_columns_and_numbers_stay_exact(store):
    store.add_rows([notice(1, fields={"预算": -12.5}), notice(2, fields={"n": 10**17 + 1, "list": [1, "二"]})])
    (one, two), _ = exported(store, "xlsx")
    assert (one["fields.预算"], one["fields.n"], one["complete"]) == (-12.5, None, True)
    assert (two["fields.n"], two["fields.list"]) == ("100000000000000001", '[1,"二"]')
    assert json.loads(two["fields"]) == {"n": 10**17 + 1, "list": [1, "二"]}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_text_too_long_for_a_cell_continues(store, ending):
    body = "长" + "😀" * 20_000 + "=" * 40_000
    store.add_rows([notice(1), notice(2, body=body)])
    (short, long), done = exported(store, ending)
    cells = [long[column] for column in ("body", "body (2)", "body (3)")]
    assert all(len(cell.encode("utf-16-be")) <= 2 * 32_767 for cell in cells)
    assert cells[2].startswith("'=" if ending == "csv" else "=")
    assert "".join(cell.removeprefix("'") for cell in cells) == body
    assert not short["body (2)"]
    assert "body (3)" in done.remarks[0]


@pytest.mark.parametrize(("ending", "remark"), [("csv", "only 3"), ("xlsx", "3 sheets")])
def test_rows_past_the_end_of_a_sheet_are_kept(store, monkeypatch, ending, remark):
    monkeypatch.setattr(table, "SHEET_ROWS", 3)
    assert exported(store, ending)[0] == []
    store.add_rows([notice(n) for n in range(7)])
    rows, done = exported(store, ending)
    assert [row["title"] for row in rows] == [f"公告 {n}" for n in range(7)]
    assert remark in done.remarks[0]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])
@pytest.mark.slow
def test_memory_does_not_hold_the_notices(store, tmp_path, ending):
    import xlsxwriter  # noqa: F401  (so that its import is not counted)

    store.add_rows([notice(n, body=f"{n} " + "x" * 10_000) for n in range(2000)])
    tracemalloc.start()
    try:
        with (tmp_path / "out").open("wb") as out:
            assert export_notices(store, store.entries(Selection()), writer_for(f"a.{ending}"), out).notices == 2000
        assert tracemalloc.get_traced_memory()[1] < 10_000_000  # half of the bodies
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("words", "found"),
    [(["led屏"], 1), (["(二次)"], 1), (["道路\u3000二次"], 1), (["道路"], 2), (["road works"], 1), (["works road"], 0)],
)
def test_words_match_whatever_their_width(project, words, found):
    with closing(open_store(project.store)) as store:
        titles = ["道路ＬＥＤ屏（二次）", "道路 Road works"]
        store.add_rows([listing(n, complete=True, title=title) for n, title in enumerate(titles)])
    done = project.run("export", *words)
    assert len(done.stdout.splitlines()) == found
    assert "--after 2" in done.stderr


def test_facts_have_typed_columns(store):
    store.add_rows(
        [tender(1, winners=["甲公司", "乙公司"], award_amount=99.5), tender(2, "b", deadline="2099-03-21"), notice(3)]
    )
    (first, second, plain), _ = exported(store, "xlsx")
    assert (first["tender.budget"], first["tender.award_amount"]) == (1_280_000, 99.5)
    assert (first["tender.deadline"], second["tender.deadline"]) == (
        datetime(2099, 3, 20, 9, 30),
        datetime(2099, 3, 21),
    )
    assert (first["tender.winners"], second["project"], plain["tender.kind"]) == ("甲公司\n乙公司", key(1).hex(), None)
    (first, second, _), _ = exported(store, "csv")
    assert (first["tender.budget"], first["tender.deadline"]) == ("1280000", "2099-03-20 09:30:00")
    assert (second["tender.deadline"], first["open_until"]) == ("2099-03-21", "2099-03-20T01:30:00+00:00")


def test_xlsx_keeps_what_xml_cannot_hold(store):
    texts = ["a\x01b\r\n", "_x0041_", "\uffff", " <&amp;>]]> ", "a\0b"]
    store.add_rows([notice(n, fields={"<\x02>": text}) for n, text in enumerate(texts)])
    rows, _ = exported(store, "xlsx")
    assert [unescape(row["fields.<_x0002_>"]) for row in rows] == texts


def test_each_sheet_has_a_fixed_header_with_filters(store, monkeypatch):
    monkeypatch.setattr(table, "SHEET_ROWS", 2)
    store.add_rows([tender(n, deadline="2099-03-21") for n in range(3)])
    export_notices(store, store.entries(Selection()), writer_for("a.xlsx"), out := io.BytesIO())
    book = openpyxl.load_workbook(out)
    assert [(sheet.title, sheet.auto_filter.ref) for sheet in book] == [("notices", "A1:AA3"), ("notices 2", "A1:AA2")]
    for sheet in book:
        assert (sheet.freeze_panes, sheet["A1"].font.b, sheet["A2"].font.b) == ("A2", True, False)
        assert (sheet["Y1"].value, sheet["Y2"].number_format) == ("tender.deadline", "yyyy-mm-dd")
        assert (sheet["W1"].value, sheet["W2"].number_format) == ("tender.budget", "#,##0.00")
        assert sheet["D2"].alignment.vertical == "top"

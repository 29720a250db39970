"""CSV that Excel opens as it was meant: scraped text stays text."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from bloomcrawl.export.table import Cell, spooled_table
from bloomcrawl.notice import Notice

# What Excel would read as a formula, or as a number, date or time that is spelled otherwise.
_FORMULA = r"['\t\r\n]|\s*[-=+@＝＋－＠]"
_NUMERIC = r"\s*+\(?\.?\d[\d\s.,:/-]*+(?:[eE][-+]?\d+)?\)?\s*"
_HARMLESS = r"(?:0|[1-9]\d{0,10})(?:\.\d{1,4})?|\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d)?)?"
_is_misread = re.compile(rf"{_FORMULA}|(?={_NUMERIC}\Z)(?!(?:{_HARMLESS})\Z)").match


def write_csv(notices: Iterable[Notice], out: BinaryIO, scratch: Path | None = None) -> list[str]:
    with spooled_table(notices, _csv_cells, scratch) as table:
        out.write(codecs.BOM_UTF8 + _csv_cells(table.header) + b"\r\n")  # with no mark, Excel assumes a local code page
        for head, tail in table.rows():
            out.write(b"%b,%b\r\n" % (head, _csv_cells(tail)) if tail else head + b"\r\n")
    too_many = f"Excel shows only {table.rows_per_sheet:,} of these rows. An .xlsx file continues on further sheets"
    return table.remarks() + [too_many] * (table.sheets > 1)


def _csv_cells(cells: Iterable[Cell]) -> bytes:
    """The `csv` module looks at one character at a time, which takes most of an export's time on long texts."""
    texts = []
    for cell in cells:
        if cell is None:
            texts.append(b"")
        elif not isinstance(cell, str):
            texts.append(str(cell).lower().encode())
        else:
            if not cell[:1].isalpha() and _is_misread(cell):
                cell = "'" + cell
            needs_quotes = "\n" in cell or '"' in cell or "," in cell or "\r" in cell
            texts.append(b'"%b"' % cell.encode().replace(b'"', b'""') if needs_quotes else cell.encode())
    return b",".join(texts)

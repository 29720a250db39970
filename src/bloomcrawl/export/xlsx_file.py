"""A workbook in which scraped text stays text.

Its XML is written here, a row at a time. XlsxWriter takes about twenty calls for each cell, and is four times slower.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from bloomcrawl.export import xlsx_parts
from bloomcrawl.export.table import Cell, SpooledTable, spooled_table
from bloomcrawl.export.xlsx_parts import BOLD, DAY, TIME
from bloomcrawl.notice import Notice

_WIDTHS = {
    "url": 40,
    "title": 60,
    "published": 20,
    "body": 60,
    "attachments": 30,
    "first_seen": 26,
    "open_until": 26,
    "tender.project_name": 40,
    "tender.buyer": 30,
    "tender.deadline": 18,
}
_EPOCH = datetime(1899, 12, 30)
_ROWS_AT_ONCE = 50
_CONTROLS = bytes({*range(32)} - {*b"\t\n"})
# What XML cannot hold is written as `_x0001_`. So is the first character of a text that looks like that.
_NEEDS_CODE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})")


def write_xlsx(notices: Iterable[Notice], out: BinaryIO, scratch: Path | None = None) -> list[str]:
    with spooled_table(notices, _cells, scratch) as table, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name, text in xlsx_parts.fixed_parts([_extent(table, number) for number in range(table.sheets)]).items():
            book.writestr(name, text)
        rows = _rows(table)
        for number in range(table.sheets):
            with book.open(xlsx_parts.sheet_path(number), "w", force_zip64=table.size > xlsx_parts.SMALL) as sheet:
                extent = _extent(table, number)
                sheet.write(xlsx_parts.sheet_start(extent, [_WIDTHS.get(name, 16) for name in table.header]).encode())
                sheet.write(b'<row r="1">%b</row>' % _cells(table.header, 0, style=BOLD))
                own = islice(rows, table.rows_per_sheet)
                while some := b"".join(islice(own, _ROWS_AT_ONCE)):
                    sheet.write(some)
                sheet.write(xlsx_parts.sheet_end(extent).encode())
    return table.remarks() + [f"The notices fill {table.sheets} sheets"] * (table.sheets > 1)


def _extent(table: SpooledTable, sheet: int) -> tuple[str, int]:
    """The last column and the last line."""
    return _letters(len(table.header) - 1), min(table.rows_per_sheet, table.length - sheet * table.rows_per_sheet) + 1


def _rows(table: SpooledTable) -> Iterator[bytes]:
    for number, (head, tail) in enumerate(table.rows()):
        row = number % table.rows_per_sheet + 1
        rest = _cells(tail, row, len(table.header) - len(tail)) if any(tail) else b""
        yield b'<row r="%d">%b%b</row>' % (row + 1, head, rest)


def _cells(cells: list[Cell] | list[str], row: int, first_column: int = 0, style: str = "") -> bytes:
    line, parts = str(row + 1), []
    for column, cell in zip(_columns(first_column, len(cells)), cells, strict=True):
        if type(cell) is not str:
            if cell is not None:
                parts.append(f'<c r="{column}{line}"{_value(cell)}</c>')
        elif cell:
            if "<" in cell or "&" in cell or ">" in cell:
                cell = cell.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            parts.append(f'<c r="{column}{line}"{style} t="inlineStr"><is><t xml:space="preserve">{cell}</t></is></c>')
    data = b"".join(map(str.encode, parts))
    if b"_x" in data or b"\xef\xbf" in data or len(data.translate(None, _CONTROLS)) < len(data):
        return _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", data.decode()).encode()
    return data


def _value(cell: Cell) -> str:
    """The rest of a cell's tag, and its content."""
    if isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v>'
    if isinstance(cell, datetime):
        return f"{TIME}><v>{(cell - _EPOCH) / timedelta(1)}</v>"
    if isinstance(cell, date):
        return f"{DAY}><v>{(datetime.combine(cell, time.min) - _EPOCH).days}</v>"
    return f"><v>{cell}</v>"


@cache
def _columns(first: int, length: int) -> list[str]:
    return [_letters(column) for column in range(first, first + length)]


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)

"""A workbook in which scraped text stays text."""

from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from bloomcrawl.export.table import Cell, spooled_table
from bloomcrawl.notice import Notice

_DATE_FORMATS: dict[type, str] = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm"}
_AMOUNTS = ("tender.budget", "tender.award_amount")
_WIDTHS = {
    "url": 40,
    "title": 60,
    "published": 26,
    "body": 60,
    "attachments": 30,
    "first_seen": 26,
    "open_until": 26,
    "tender.project_name": 40,
    "tender.buyer": 30,
    "tender.deadline": 18,
}


class _DetachableFile:
    """After a failed write, XlsxWriter leaves its ZIP archive open.

    The archive writes its last bytes when it is garbage collected, and an error there prints a traceback. So after
    `detach`, writes go nowhere.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file: BinaryIO | None = file
        self._position = 0

    def detach(self) -> None:
        self._file = None

    def write(self, data: bytes) -> int:
        return self._file.write(data) if self._file else len(data)

    def seek(self, position: int) -> int:
        self._position = position
        return self._file.seek(position) if self._file else position

    def tell(self) -> int:
        return self._file.tell() if self._file else self._position

    def flush(self) -> None:
        if self._file:
            self._file.flush()


def write_xlsx(notices: Iterable[Notice], out: BinaryIO, scratch: Path | None = None) -> list[str]:
    with (
        spooled_table(notices, tuple, scratch) as table,
        TemporaryDirectory(dir=scratch, prefix=".bloomcrawl-") as folder,
    ):
        output, most = _DetachableFile(out), table.rows_per_sheet
        at_top = {"valign": "top"}  # or a text of many lines shows its last one
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True, "default_format_properties": at_top}
        book = Workbook(output, options)
        sheets = [_add_sheet(book, table.header, min(most, table.length - n * most)) for n in range(table.sheets)]
        formats = {kind: book.add_format({"num_format": text}) for kind, text in _DATE_FORMATS.items()}
        for number, (head, tail) in enumerate(table.rows()):
            sheet, line = divmod(number, most)
            for column, cell in enumerate((*head, *tail)):
                if cell not in (None, ""):
                    _write_cell(sheets[sheet], line + 1, column, cell, formats)
        try:
            book.close()
        except FileCreateError as error:
            output.detach()
            raise error.args[0] from None  # the OSError that it wraps
    return table.remarks() + [f"The notices fill {len(sheets)} sheets"] * (len(sheets) > 1)


def _add_sheet(book: Any, header: list[str], rows: int) -> Any:
    number = len(book.worksheets()) + 1
    sheet = book.add_worksheet("notices" if number == 1 else f"notices {number}")
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, rows, len(header) - 1)
    bold, amount = book.add_format({"bold": True}), book.add_format({"num_format": "#,##0.00"})
    for column, name in enumerate(header):
        sheet.set_column(column, column, _WIDTHS.get(name, 16), amount if name in _AMOUNTS else None)
        sheet.write_string(0, column, name, bold)
    return sheet


def _write_cell(sheet: Any, line: int, column: int, cell: Cell, formats: dict[type, Any]) -> None:
    if not isinstance(cell, str):
        sheet.write(line, column, cell, formats.get(type(cell)))
    elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would pass it through as its own XML
        sheet.write_rich_string(line, column, cell[0], cell[1], cell[2:])
    else:
        sheet.write_string(line, column, cell)

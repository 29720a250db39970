"""Notices as the rows of a spreadsheet, with a column for each field and no text cut off."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from functools import lru_cache
from itertools import islice
from math import isfinite
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Generic, TypeVar

from msgspec.structs import astuple

from bloomcrawl.notice import Notice, Tender
from bloomcrawl.store.storable import encode_json

Cell = str | int | float | bool | date | None
Head = TypeVar("Head")
_Continued = dict[tuple[int, int], str]  # by the column of the text's first part, and the number of this one

SHEET_ROWS = 1_048_575  # below the header
_CELL_UNITS = 32_766  # of UTF-16, leaving room for an apostrophe
_ALWAYS_FITS = _CELL_UNITS // 2  # characters
_FIELD_COLUMNS = 200  # further fields are only in the column `fields`
_LARGEST_EXACT = 10**11  # Excel shows larger numbers rounded, and past 15 digits it keeps them so
_SPOOLED_AT_ONCE = 50
_RECORD_COLUMNS = [name for name in Notice.__struct_fields__ if name != "tender"]
_FACT_COLUMNS = [f"tender.{name}" for name in Tender.__struct_fields__]
_FIRST_YEAR = 1901  # Excel has no earlier dates


class SpooledTable(Generic[Head]):
    """Rows wait on disk, since the columns are known only after the last one.

    A row's head is its cells in the columns known so far. It is written to disk as `render` returns it.
    """

    def __init__(self, notices: Iterable[Notice], render: Callable[[list[Cell]], Head], spool: BinaryIO) -> None:
        self.length = 0
        self._spool = spool
        self._fields: dict[str, None] = {}
        continuations: set[tuple[int, int]] = set()
        rows = map(self._cells, notices)
        while batch := [(render(cells), len(cells), rest) for cells, rest in islice(rows, _SPOOLED_AT_ONCE)]:
            pickle.dump(batch, spool)
            continuations.update(*(rest for _, _, rest in batch))
            self.length += len(batch)
        self._continuations = sorted(continuations)
        self._names = [*_RECORD_COLUMNS, *_FACT_COLUMNS, *(f"fields.{name}" for name in self._fields)]
        self.header = [*self._names, *(f"{self._names[column]} ({part})" for column, part in self._continuations)]
        self.rows_per_sheet = SHEET_ROWS
        self.sheets = -(-self.length // SHEET_ROWS) or 1

    def rows(self) -> Iterator[tuple[Head, list[Cell]]]:
        """Each head, and the cells after it."""
        self._spool.seek(0)
        for _ in range(0, self.length, _SPOOLED_AT_ONCE):
            for head, width, rest in pickle.load(self._spool):
                yield head, [None] * (len(self._names) - width) + list(map(rest.get, self._continuations))

    def remarks(self) -> list[str]:
        if not self._continuations:
            return []
        return [f"Text too long for one cell continues in the last columns, such as “{self.header[-1]}”"]

    def _cells(self, notice: Notice) -> tuple[list[Cell], _Continued]:
        *cells, attachments, fields, first_seen, complete, key, tender, duplicate_of, project, open_until = astuple(
            notice
        )
        links = "\n".join([f"{each.name} {each.url}" for each in attachments]) if attachments else None
        cells += links, _as_cell(fields) if fields else None, _in_seconds(first_seen), complete
        cells += key, duplicate_of, project, open_until and _in_seconds(open_until)
        cells += _fact_cells(tender) if tender else [None] * len(_FACT_COLUMNS)
        if fields:
            for name in fields:
                if len(self._fields) < _FIELD_COLUMNS:
                    self._fields[name] = None
            cells += map(_as_cell, map(fields.get, self._fields))
        rest: _Continued = {}
        for column, cell in enumerate(cells):
            if type(cell) is str and len(cell) > _ALWAYS_FITS:
                cells[column], *pieces = _pieces(cell)
                rest |= {(column, part): piece for part, piece in enumerate(pieces, 2)}
        return cells, rest


@contextmanager
def spooled_table(
    notices: Iterable[Notice], render: Callable[[list[Cell]], Head], scratch: Path | None
) -> Iterator[SpooledTable[Head]]:
    with TemporaryFile(dir=scratch) as spool:
        yield SpooledTable(notices, render, spool)


def _fact_cells(tender: Tender) -> list[Cell]:
    *texts, budget, currency, deadline, winners, award = astuple(tender)
    return [*texts, _amount_cell(budget), currency, _time_cell(deadline), "\n".join(winners), _amount_cell(award)]


def _amount_cell(amount: float | None) -> Cell:
    if amount is None or not isfinite(amount):
        return None
    return int(amount) if amount % 1 == 0 else amount


@lru_cache(maxsize=4096)
def _in_seconds(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


@lru_cache(maxsize=4096)
def _time_cell(text: str | None) -> Cell:
    """The local time that the notice states, since a cell has no offset."""
    try:
        moment = datetime.fromisoformat(text or "").replace(tzinfo=None, microsecond=0)
    except ValueError:
        return text
    if moment.year < _FIRST_YEAR:
        return text
    return moment.date() if text == moment.date().isoformat() else moment


def _as_cell(value: Any) -> Cell:
    if isinstance(value, int | float):
        return value if abs(value) < _LARGEST_EXACT else str(value)
    if not value:
        return None
    return value if isinstance(value, str) else encode_json(value).decode()


def _pieces(text: str) -> Iterator[str]:
    units, start = text.encode("utf-16-be"), 0
    while start < len(units):
        end = start + 2 * _CELL_UNITS
        if end < len(units) and 0xDC <= units[end] <= 0xDF:  # the second half of a character
            end -= 2
        yield units[start:end].decode("utf-16-be")
        start = end

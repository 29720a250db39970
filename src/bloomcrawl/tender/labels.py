"""The labels in a notice's text, and the places where their values may stand."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple, TypeVar

from msgspec import Struct

from bloomcrawl.tender.label_search import NOTES, Label, find_labels
from bloomcrawl.tender.words import WORDS

Fact = TypeVar("Fact")

_HEAD, _TAIL = 90_000, 10_000  # characters read of a longer text. The parties are named at its end.
_MOST_TABLES = 300  # labels whose table is looked for, which is the costly step
_LONGEST_TABLE = 6000
_LONGEST_HEADER = 500
_LONGEST_HEADER_CELL = 39

_OTHER_BLANKS = "\xa0\u2002\u2003\u3000\r"
_SPACES = re.compile("  +")
_LETTER_SPACING = re.compile("[ ](?<![一-鿿]{2}[ ])(?<=[一-鿿][ ])(?=[一-鿿](?![一-鿿]))")  # as in 采 购 人
_HEADING = re.compile(rf"\n(?:#+ )?{WORDS.heading}")
_HEADER_CELL = re.compile(rf"[^\d:，。]{{0,14}}{WORDS.column}{NOTES}")
_CELLS = {
    "\t": re.compile(r"[^\t\n]++"),
    "\n": re.compile(rf"(?:[^\n]++|\n(?=（|{WORDS.unit}\n))+"),
    " ": re.compile(r"(?:\S++| (?=（))+"),
}
_START = attrgetter("start")
_LOT = re.compile(WORDS.lot)
_LOT_WORD = re.compile(WORDS.lot_word)


class CellSpan(Struct, frozen=True, gc=False):
    start: int
    end: int


class TextTable(NamedTuple):
    header: list[CellSpan]
    cells: list[CellSpan]  # of all rows, and perhaps of the text after them
    column: int  # of the label
    rows: list[list[CellSpan]]
    is_exact: bool  # without tabs, an empty cell or a cell with a break in it shifts the rows


def _span(cell: re.Match[str]) -> CellSpan:
    return CellSpan(cell.start(), cell.end())


def fold_marks(text: str) -> str:
    """One form of each bracket and colon. Positions stay the same."""
    return text.replace("(", "（").replace(")", "）").replace("：", ":")


class LabelledText:
    """`text` is for matching. `printed` has the same positions, and is for values that are kept as they are."""

    def __init__(self, text: str) -> None:
        if len(text) > _HEAD + _TAIL:
            text = f"{text[:_HEAD]}\n{text[-_TAIL:]}"
        for blank in _OTHER_BLANKS:
            text = text.replace(blank, " ")
        self.printed = _LETTER_SPACING.sub("", _SPACES.sub(" ", text))
        self.text = fold_marks(self.printed)
        self._tables: dict[Label, TextTable | None] = {}
        self._labels: dict[str, list[Label]] = defaultdict(list)
        self._starts_with_colon: list[int] = []
        for label in find_labels(self.text):
            self._labels[label.role].append(label)
            if label.has_colon:
                self._starts_with_colon.append(label.start)

    def labels(self, *roles: str) -> list[Label]:
        """In the order of the text."""
        labels: list[Label] = []
        for role in roles:
            labels += self._labels.get(role, ())
        if len(roles) > 1:
            labels.sort(key=_START)
        return labels

    def between(self, start: int, end: int, *roles: str) -> Iterator[Label]:
        """In the order of the roles."""
        for labels in filter(None, map(self._labels.get, roles)):
            yield from labels[bisect_left(labels, start, key=_START) : bisect_left(labels, end, key=_START)]

    def before(self, position: int, length: int) -> str:
        return self.text[max(0, position - length) : position]

    def next_label(self, position: int) -> int:
        """Where the next label with a colon starts."""
        starts = self._starts_with_colon
        at = bisect_left(starts, position)
        return starts[at] if at < len(starts) and starts[at] < position + 200 else len(self.text)

    def lot_before(self, position: int, length: int) -> str | None:
        text = self.before(position, length)
        lots: list[str] = _LOT.findall(text) if _LOT_WORD.search(text) else []
        return lots[-1] if lots else None

    def first(self, read: "Reader[Fact]", *roles: str) -> Fact | None:
        """The first value under a label of the first role that has one."""
        for role in roles:
            for label in self._labels.get(role, ()):
                if values := self.values(label, read):
                    return values[0]
        return None

    def values(self, label: Label, read: "Reader[Fact]") -> list[Fact]:
        """The label's column if it heads one, or else the value after it."""
        column = []
        if table := self.table(label):
            for row in table.rows:
                if len(row) <= table.column or (value := read(self, label, row[table.column].start)) is None:
                    break
                column.append(value)
        return column or ([] if (value := read(self, label, label.end)) is None else [value])

    def table(self, label: Label) -> TextTable | None:
        """The table that has this label in its header. Its cells are parted by tabs, line breaks or spaces."""
        if label.has_colon:
            return None
        if label not in self._tables:
            self._tables[label] = None if self.has_unread_tables else self._find_table(label)
        return self._tables[label]

    @property
    def has_unread_tables(self) -> bool:
        return len(self._tables) >= _MOST_TABLES

    def _find_table(self, label: Label) -> TextTable | None:
        text = self.text
        after, before = text[label.end : label.end + 1], self.before(label.start, 1)
        separator = before if after == "\n" and before in ("\t", " ") else after
        if separator not in _CELLS:
            return None
        start = max(0, label.start - _LONGEST_HEADER)
        if separator == "\t":
            start = max(start, text.rfind("\n", start, label.start) + 1)
        header, column = self._header(label, _CELLS[separator], start)
        if len(header) == 1:
            return None
        end = self._table_end(label)
        if separator == "\t":
            return self._tab_table(label, start, end)
        cells = list(map(_span, _CELLS[separator].finditer(text, header[-1].end + 1, end)))
        rows = [cells[index : index + len(header)] for index in range(0, len(cells), len(header))]
        return TextTable(header, cells, column, rows, is_exact=False)

    def _header(self, label: Label, cells: re.Pattern[str], earliest: int) -> tuple[list[CellSpan], int]:
        """The label's cell with the header cells on both sides of it, and its place among them."""
        # Cells can only be read forwards. Few labels are in a header, and a short look back shows that.
        for start in (max(earliest, label.start - _LONGEST_HEADER_CELL - 10), earliest):
            near = cells.finditer(self.text, start, label.end + _LONGEST_HEADER)
            earlier = []
            while (own := next(near)).end() <= label.start:
                earlier.append(own)
            left = list(takewhile(self._is_header, map(_span, reversed(earlier))))
            # The first cell may have lost its start, which does not matter if the rest is too long for a header.
            if len(left) < len(earlier) - 1 or (len(left) < len(earlier) and len(earlier[0][0]) > _LONGEST_HEADER_CELL):
                break
        return [*reversed(left), _span(own), *takewhile(self._is_header, map(_span, near))], len(left)

    def _is_header(self, cell: CellSpan) -> bool:
        is_short = cell.end - cell.start <= _LONGEST_HEADER_CELL
        return is_short and bool(_HEADER_CELL.fullmatch(self.text, cell.start, cell.end))

    def _table_end(self, label: Label) -> int:
        """At the next heading, or where the label comes again."""
        end = min(len(self.text), label.end + _LONGEST_TABLE)
        if (again := self.text.find(label.word, label.end + 40, end)) > 0:
            end = again
        heading = _HEADING.search(self.text, label.end, end)
        return heading.start() if heading else end

    def _tab_table(self, label: Label, start: int, end: int) -> TextTable | None:
        rows: list[list[CellSpan]] = []
        column = self.text.count("\t", start, label.start)
        for line in self.text[start:end].split("\n"):
            rows.append([])
            for cell in line.split("\t"):
                rows[-1].append(CellSpan(start, start + len(cell)))
                start += len(cell) + 1
        header, *rows = rows
        if sum(map(self._is_header, header)) * 3 < len(header) * 2:
            return None  # labels and values in turn
        return TextTable(header, [cell for row in rows for cell in row], column, rows, is_exact=True)


Reader = Callable[[LabelledText, Label, int], Fact | None]  # reads a label's value at a position

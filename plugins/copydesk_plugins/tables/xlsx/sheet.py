"""Reading one sheet's cells, and noting where its rows lie in the XML."""

import contextlib
import functools
import re
from dataclasses import dataclass, field

from copydesk import InvalidInput

from ..grid import MAX_CELLS, MAX_ROWS, Cell, Row, cell_at, check_size
from .markup import unescaped
from .package import MAX_UNPACKED_BYTES, Package, new_parser
from .styles import Styles

MAX_DEPTH = 50
MAX_ELEMENTS = 4 * MAX_CELLS
Area = tuple[range, range]
"""Rows, then columns."""
_AREA = re.compile(r"([A-Z]+)([0-9]+)(?::([A-Z]+)([0-9]+))?")


@dataclass
class Sheet:
    rows: list[Row] = field(default_factory=list)
    starts: dict[int, int] = field(default_factory=dict)
    """The offset of each row that the XML has."""
    end: int = 0
    """Where the last of them ends."""
    formulas: set[tuple[int, int]] = field(default_factory=set)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    merged: set[tuple[int, int]] = field(default_factory=set)
    """The cells that show another's value, or whose value other rows show."""
    anchors: set[int] = field(default_factory=set)
    """The rows that others depend on, by a merge or a shared formula."""


class _Enough(Exception):
    """The rows that were asked for have been read."""


class _Texts:
    """Collects the text of `t` and `v` elements, without that of phonetic guides."""

    def __init__(self) -> None:
        self.parser = new_parser()
        self.pieces: list[str] = []
        self._is_guide, self._depth, self._elements = False, 0, 0
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        if self._depth > MAX_DEPTH or self._elements > MAX_ELEMENTS:
            raise InvalidInput("Its XML is deeper or longer than any table needs. Save the sheet as CSV.")
        name = name.rpartition(":")[2]
        if name == "v" or name == "t":
            self.parser.CharacterDataHandler = None if self._is_guide else self.pieces.append
        elif name == "rPh":
            self._is_guide = True
        else:
            self.enter(name, attributes)

    def _end(self, name: str) -> None:
        self._depth -= 1
        name = name.rpartition(":")[2]
        if name == "v" or name == "t":
            self.parser.CharacterDataHandler = None
        elif name == "rPh":
            self._is_guide = False
        else:
            self.leave(name)

    def take(self) -> str:
        text = "".join(self.pieces)
        self.pieces.clear()
        return text

    def enter(self, name: str, attributes: dict[str, str]) -> None: ...

    def leave(self, name: str) -> None: ...


class _SharedStrings(_Texts):
    def __init__(self) -> None:
        super().__init__()
        self.strings: list[str] = []

    def leave(self, name: str) -> None:
        if name == "si":
            self.strings.append(unescaped(self.take()))
            check_size(0, 0, len(self.strings))


class _Cells(_Texts):
    def __init__(self, strings: list[str], styles: Styles, most_rows: int) -> None:
        super().__init__()
        self._strings, self._styles, self._most_rows = strings, styles, most_rows
        self.sheet, self._row, self._column = Sheet(), -1, -1
        self._cell: dict[str, str] = {}
        self._cells = self._characters = 0

    def enter(self, name: str, attributes: dict[str, str]) -> None:
        sheet = self.sheet
        if name == "c":
            self._cell, self._column = attributes, column_of(attributes, self._column)
        elif name == "row":
            previous, self._row, self._column = self._row, int(attributes.get("r", self._row + 2)) - 1, -1
            if self._row <= previous:
                raise ValueError("The rows are out of order.")
            check_size(self._row + 1, 0, 0)
            if self._row >= self._most_rows:
                raise _Enough
            sheet.starts[self._row] = self.parser.CurrentByteIndex
        elif name == "f" and not sheet.end:
            sheet.formulas.add((self._row, self._column))
            if "ref" in attributes:
                rows, columns = area(attributes["ref"])
                sheet.anchors.update(rows[:1] if len(rows) > 1 else ())
                if attributes.get("t") != "shared":
                    sheet.formulas.update(self._cells_in(rows, columns))
        elif name == "mergeCell":
            self._merge(*area(attributes["ref"]))

    def leave(self, name: str) -> None:
        if name == "c":
            text, kind = self.take(), self._cell.get("t", "n")
            if text:
                self._set(self._row, self._column, self._value(text, kind))
            elif kind == "n" and (self._row, self._column) in self.sheet.formulas:
                self.sheet.uncalculated.append((self._row, self._column))
        elif name == "sheetData":
            self.sheet.end = self.parser.CurrentByteIndex

    def _value(self, text: str, kind: str) -> Cell:
        if kind == "s":
            return self._strings[int(text)]
        if kind == "b":
            return text.strip() in ("1", "true")
        return self._styles.value(text, int(self._cell.get("s", 0))) if kind == "n" else unescaped(text)

    def _set(self, index: int, column: int, cell: Cell) -> None:
        rows = self.sheet.rows
        if index >= len(rows):
            rows.extend([] for _ in range(index + 1 - len(rows)))
        row = rows[index]
        if column >= len(row):
            self._cells += column + 1 - len(row)
            check_size(0, column + 1, self._cells)
            row += [""] * (column + 1 - len(row))
        row[column] = cell
        self._characters += len(cell) if isinstance(cell, str) else 0
        if self._characters > MAX_UNPACKED_BYTES:
            raise InvalidInput(f"A sheet may hold at most {MAX_UNPACKED_BYTES:,} characters. Split it.")

    def _merge(self, rows: range, columns: range) -> None:
        """A value that spans rows belongs to each. One that spans columns belongs to the first."""
        sheet, rows = self.sheet, range(rows.start, min(rows.stop, len(self.sheet.rows)))
        sheet.merged.update(self._cells_in(rows, columns[:100])[len(rows) == 1 :])
        if len(rows) > 1:
            sheet.anchors.update(rows)
            value = cell_at(sheet.rows[rows[0]], columns[0])
            for index in rows[1:]:
                if value != "" and sheet.rows[index]:
                    self._set(index, columns[0], value)

    def _cells_in(self, rows: range, columns: range) -> list[tuple[int, int]]:
        self._cells += len(rows) * len(columns)
        check_size(0, 0, self._cells)
        return [(row, column) for row in rows for column in columns]


def read_strings(package: Package, part: str) -> list[str]:
    reader = _SharedStrings()
    package.stream(part, reader.parser)
    return reader.strings


def read_sheet(
    package: Package, part: str, strings: list[str], styles: Styles, most_rows: int = MAX_ROWS
) -> Sheet:
    reader = _Cells(strings, styles, most_rows)
    with contextlib.suppress(_Enough):
        package.stream(part, reader.parser)
    return reader.sheet


def column_of(attributes: dict[str, str], previous: int) -> int:
    return _column(attributes["r"].rstrip("0123456789")) if "r" in attributes else previous + 1


@functools.lru_cache(maxsize=4096)
def _column(name: str) -> int:
    if not re.fullmatch("[A-Z]{1,8}", name):
        raise ValueError("That is no column.")
    return min(functools.reduce(lambda sum, letter: sum * 26 + ord(letter) - 64, name, 0), MAX_CELLS) - 1


def area(reference: str) -> Area:
    match = _AREA.fullmatch(reference.replace("$", ""))
    if match is None:
        raise ValueError("That is no range of cells.")
    left, top, right, bottom = match.groups()
    return range(int(top) - 1, int(bottom or top)), range(_column(left), _column(right or left) + 1)

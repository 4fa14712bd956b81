"""Cells in rows: what a CSV file and a sheet have in common."""

import abc
from dataclasses import dataclass, field
from decimal import Decimal

from copydesk import InvalidInput

Cell = str | int | float | bool
"""A blank one is the empty text. A sheet's dates are ISO text."""
Row = list[Cell]

MAX_FILE_BYTES = 100_000_000
MAX_ROWS = 1_048_576
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_CELL_LENGTH = 32_767
"""Excel's, in UTF-16 units."""
SAMPLE_ROWS = 100


@dataclass(kw_only=True)
class Edits:
    """Rows and columns count from 0, as they were when the file was read."""

    header: int
    last: int
    """The last row that holds an item."""
    changed: dict[int, dict[int, Cell]] = field(default_factory=dict)
    added: list[dict[int, Cell]] = field(default_factory=list)
    removed: set[int] = field(default_factory=set)


class Grid(abc.ABC):
    rows: list[Row]
    delimiter: str | None = None
    """None for a sheet, whose cells have types."""
    ends_in_a_line = False
    """Whether the last line lacks its line end, as that of a truncated file does."""

    @abc.abstractmethod
    def check_write(self, row: int, column: int, cell: Cell) -> None:
        """Raise `InvalidInput` unless the cell can be set."""

    def check_removal(self, row: int) -> None:  # noqa: B027
        """Raise `InvalidInput` unless the row can go."""

    @abc.abstractmethod
    def edited(self, edits: Edits) -> bytes:
        """The whole file, which differs only where the edits say."""


def check_size(rows: int, columns: int, cells: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or cells > MAX_CELLS:
        raise InvalidInput(
            f"A table may have at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
            " Split it."
        )


def cell_at(row: Row, column: int) -> Cell:
    return row[column] if column < len(row) else ""


def is_filled(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row if is_filled(cell)]


def used_width(row: Row) -> int:
    return next((index + 1 for index in range(len(row) - 1, -1, -1) if is_filled(row[index])), 0)


def as_text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return format(Decimal(repr(cell)), "f") if isinstance(cell, float) else str(cell)


def letters(column: int) -> str:
    """A, B, … Z, AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)

"""Rectangles of cells, and how people write them."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

from copydesk import InvalidInput

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384
STRAY_GAP = 1_000

Place = tuple[int, int]
"""A row and a column, from 1."""

_CORNER = re.compile(r"\$?([A-Z]{1,3})?\$?([0-9]{1,7})?")


class Area(NamedTuple):
    top: int = 1
    left: int = 1
    bottom: int = LAST_ROW
    right: int = LAST_COLUMN

    def __str__(self) -> str:
        first = address(self.top, self.left)
        return first if self.size == 1 else f"{first}:{address(self.bottom, self.right)}"

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    def places(self) -> Iterator[Place]:
        return ((row, column) for row in self.rows for column in self.columns)

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def meets(self, other: "Area") -> bool:
        shares_rows = self.top <= other.bottom and other.top <= self.bottom
        return shares_rows and self.left <= other.right and other.left <= self.right


def address(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def area_or_none(text: str) -> Area | None:
    """Of `B2`, `B2:D9`, `B:D`, `2:9` or `B2:D`."""
    corners = [_CORNER.fullmatch(corner.strip()) for corner in text.upper().split(":")]
    first, last = corners[0], corners[-1]
    if len(corners) > 2 or not (first and last and first.lastindex and last.lastindex):
        return None
    if len(corners) == 1 and not all(first.groups()):
        return None
    top, bottom = sorted((int(first[2] or 1), int(last[2] or LAST_ROW)))
    left, right = sorted(map(column_index_from_string, (first[1] or "A", last[1] or "XFD")))
    return Area(top, left, bottom, right) if top and bottom <= LAST_ROW and right <= LAST_COLUMN else None


def area_of(text: str) -> Area:
    if area := area_or_none(text):
        return area
    raise InvalidInput(f"{text[:60]!r} is no range. Write B2, B2:D9, B:D or 2:9, within A1:XFD1048576.")


def split_sheet(text: str) -> tuple[str, str]:
    """The sheet, if any, and the rest of `'Price list'!A1`."""
    sheet, _, rest = text.strip().removeprefix("=").rpartition("!")
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet, rest


def last_before_gap(numbers: list[int]) -> int:
    """Of rows or columns in order. What comes after a long gap is astray, and no part of the data."""
    pairs = itertools.pairwise(numbers)
    return next((each for each, following in pairs if following - each > STRAY_GAP), max(numbers, default=0))

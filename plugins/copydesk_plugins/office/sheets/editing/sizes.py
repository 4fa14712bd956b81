"""The widths of columns and the heights of rows."""

import copy
import itertools
import unicodedata
from collections import defaultdict
from typing import Any

from openpyxl.utils import get_column_letter

from copydesk import InvalidInput

from ..areas import LAST_COLUMN, LAST_ROW, Area, area_of, split_sheet
from ..reading.rows import Value
from ..reading.worksheet import Worksheet
from .editor import Editor

_NARROWEST, _WIDEST = 9, 60
_LINE_POINTS, _HIGHEST = 15, 409
_ROWS_MEASURED = 1_000
_MOST_ROWS = 100_000
_UNKNOWN_LENGTH = 11


def size(
    editor: Editor,
    range: str,
    width: float | None = None,
    height: float | None = None,
    hidden: bool | None = None,
    sheet: str = "",
) -> None:
    """Of columns (B:D) in characters, or rows (2:5) in points. With only a range, columns are fitted."""
    title, rest = split_sheet(range)
    area, entry = area_of(rest if ":" in rest else f"{rest}:{rest}"), editor.with_cells(title or sheet)
    if not (0 <= (width or 0) <= 255 and 0 <= (height or 0) <= _HIGHEST):
        raise InvalidInput("A width is 0 to 255, and a height 0 to 409.")
    if (width, height, hidden) == (None, None, None):
        return fit(editor, entry.title, set(area.columns))
    cells, are_rows = editor.sheet(entry.title), area.right == LAST_COLUMN and area.bottom < LAST_ROW
    if height is not None or (are_rows and hidden is not None):
        if len(area.rows) > _MOST_ROWS:
            raise InvalidInput(f"Name at most {_MOST_ROWS:,} rows, such as 2:5.")
        editor.opened.load(cells, area.rows)
        for number in area.rows:
            _set(cells.row_dimensions[number], height=height, hidden=hidden if are_rows else None)
    if width is not None or (not are_rows and hidden is not None):
        for column in _columns(cells, set(area.columns)).values():
            _set(column, width=width, hidden=hidden)
        editor.to_fit.get(entry.part, set()).update(area.columns if width is not None else ())
    return None


def fit(editor: Editor, title: str, columns: set[int]) -> None:
    """By the first rows. What is too long for any width is wrapped."""
    rows = list(itertools.islice(Worksheet(editor.file, editor.entry(title)).rows(Area()), _ROWS_MEASURED))
    cells = editor.sheet(title)
    editor.opened.load(cells, (row.number for row in rows))
    merged = {(each.min_row, each.min_col) for each in cells.merged_cells if each.max_col > each.min_col}
    is_table = any(len(row.values) > 1 for row in rows)
    widths: dict[int, float] = defaultdict(float)
    for row in rows:
        for column in row.values.keys() & columns:
            value, cell = row.values[column], cells.cell(row.number, column)
            is_title = is_table and len(row.values) == 1 and value.kind == "text"  # It may run over.
            if is_title or (row.number, column) in merged:
                continue
            width = _length(value, cell) * (cell.font.sz or 11) / 11 * (1.1 if cell.font.b else 1) + 2
            widths[column] = max(widths[column], width + 2 * (row is rows[0]))  # Room for a filter's button.
            if width > _WIDEST or "\n" in value.text:
                wrapping = copy.copy(cell.alignment)
                wrapping.wrap_text = True
                cell.alignment = wrapping
                lines = sum(len(line) // (_WIDEST - 8) + 1 for line in value.text.split("\n"))
                height = cells.row_dimensions[row.number].height or 0
                cells.row_dimensions[row.number].height = min(max(height, _LINE_POINTS * lines), _HIGHEST)
    for column, dimension in _columns(cells, set(widths)).items():
        dimension.width = round(min(max(widths[column], _NARROWEST), _WIDEST), 1)


def _length(value: Value, cell: Any) -> float:
    code = cell.number_format.partition(";")[0]
    if value.kind == "date":
        return max(len(value.text), len(code) + 5 * code.count("mmmm") + 5 * code.count("dddd"))
    if value.kind == "unsaved" or (value.number is not None and code != "General"):
        digits = _UNKNOWN_LENGTH - 3 if value.number is None else len(f"{value.number:,.0f}")
        return max(
            digits + len(code.lstrip("#,0").replace('"', "")) + 2 * ("%" in code),
            _UNKNOWN_LENGTH * (value.number is None),
        )
    if value.number is not None:
        return min(len(value.text), _UNKNOWN_LENGTH + 1)
    return max(sum(map(_breadth, line)) for line in value.text.split("\n"))


def _breadth(character: str) -> float:
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1.25 if character.isupper() else 1


def _columns(cells: Any, wanted: set[int]) -> dict[int, Any]:
    """Each with a record of its own. A file keeps neighbours of one width in one, and two may not overlap."""
    dimensions = cells.column_dimensions
    for shared in list(dimensions.values()):
        shared.reindex()
        first, last = shared.min, min(shared.max, LAST_COLUMN)
        cuts = sorted(
            {first, last + 1} | {at + step for at in wanted if first <= at <= last for step in (0, 1)}
        )
        for start, end in itertools.pairwise(cuts):
            part = copy.copy(shared)
            part.index, part.min, part.max = get_column_letter(start), start, end - 1
            dimensions[part.index] = part
    return {column: dimensions[get_column_letter(column)] for column in wanted}


def _set(dimension: Any, **keys: Any) -> None:
    for key, value in keys.items():
        if value is not None:
            setattr(dimension, key, value)

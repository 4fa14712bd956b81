"""Operations that fill and empty cells."""

import contextlib
import datetime
import re
from typing import Any, Literal

from openpyxl.cell.cell import MergedCell
from openpyxl.styles.cell_style import StyleArray
from openpyxl.worksheet.formula import ArrayFormula

from copydesk import InvalidInput

from ...wording import listed
from ..areas import Area, area_of, split_sheet
from ..cells import formula_for, put_formula, put_value
from ..formulas import SPILLING
from ..references import TOKEN, function_of, moved
from .editor import Editor
from .looks import make_header, require_free, unmerge


def set_(editor: Editor, range: str, values: list[Any], header: bool = False, sheet: str = "") -> str:
    """Rows of values, from the range's first cell. A single value fills the range.

    A value is text, a number, true, false, {"date": "2026-03-01"} or null, which empties its cell.
    header styles the first row.
    """
    cells, area = editor.located(sheet, range)
    stated = area_of(split_sheet(range)[1])
    if all(isinstance(row, list) for row in values):
        rows = values
    elif len(values) == 1:
        editor.prepare(cells, area)
        rows = [values * len(area.columns)] * len(area.rows)
    else:
        rows = [[value] for value in values] if stated.left == stated.right and stated.size > 1 else [values]
    width = max(map(len, rows), default=0)
    filled = area._replace(bottom=area.top + len(rows) - 1, right=area.left + width - 1)
    if not width or (stated.size > 1 and not stated.holds(filled.bottom, filled.right)):
        raise InvalidInput(
            f"{len(rows)} rows of {width} values do not fit {range}. Its first cell is enough."
        )
    if rows is values or len(values) > 1:
        editor.prepare(cells, filled)
    _require_whole_arrays(cells, filled)
    replaced = []
    for number, row in enumerate(rows, area.top):
        for column, value in enumerate(row, area.left):
            if (cell := cells.cell(number, column)).data_type == "f":
                replaced.append(cell.coordinate)
            put(editor, cell, value)
    if header:
        make_header(editor, cells, filled._replace(bottom=filled.top))
    return f"Set {cells.title}!{filled}." + f" That replaced formulas in {listed(replaced)}." * bool(replaced)


def formula(editor: Editor, range: str, formula: str, array: bool = False, sheet: str = "") -> str:
    """In English, written for the range's first cell, and filled down and across.

    With array, one formula such as UNIQUE(A2:A99) fills the whole range.
    """
    cells, area = editor.located(sheet, range)
    first, *others = editor.cells(cells, area)
    _require_whole_arrays(cells, area)
    if array and others:
        require_free(cells, area)
    put_formula(first, formula)
    stored = formula_for(first, formula)
    outermost = function_of(next(TOKEN.finditer(stored[1:])))
    if outermost in SPILLING and not array:
        raise InvalidInput(
            f"{outermost} gives many values. Set array to true, with the range that they fill."
        )
    if array:
        first.value = ArrayFormula(str(area), stored)
    for cell in others:
        own = None if array else moved(stored, cell.row - area.top, cell.column - area.left)
        put_value(cell, None)
        cell.value = ArrayFormula(cell.coordinate, own) if own and first.value != stored else own
    return f"Wrote {'a formula' if array or not others else 'formulas'} in {cells.title}!{area}."


def clear(
    editor: Editor, range: str, what: Literal["values", "formats", "all"] = "values", sheet: str = ""
) -> None:
    """all also removes links, comments and merges."""
    title, rest = split_sheet(range)
    cells, area = editor.sheet(title or sheet), area_of(rest)
    if what == "all":
        unmerge(editor, range, sheet)
    editor.opened.load(cells, area.rows)
    if what != "formats":
        _require_whole_arrays(cells, area)
    for cell in [cell for place, cell in cells._cells.items() if area.holds(*place)]:
        if what != "values":
            cell._style = StyleArray()
        if what != "formats" and not isinstance(cell, MergedCell):
            cell.value = cell.hyperlink = None
        if what == "all":
            cell.comment = None


def put(editor: Editor, cell: Any, value: Any) -> None:
    if isinstance(value, dict) and list(value) == ["date"]:
        value = date_of(str(value["date"]))
    elif isinstance(value, dict | list):
        raise InvalidInput(
            f'{cell.coordinate} takes text, a number, true, false, null or {{"date": "2026-03-01"}}.'
            " A formula has an operation of its own."
        )
    elif isinstance(value, str) and re.match(r"=[A-Z$(]", value):
        editor.remark('Text that begins with "=" was stored as text. The operation formula writes formulas.')
    elif isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value) and _shows_dates(cell):
        editor.remark('A date was given as text, and stored so, in cells that show dates. Give {"date": …}.')
    if value is not None or not isinstance(cell, MergedCell):
        put_value(cell, value)


def date_of(text: str) -> datetime.date | datetime.time:
    kinds: tuple[Any, ...] = (datetime.date, datetime.datetime, *[datetime.time] * (text[2:3] == ":"))
    for kind in kinds:
        with contextlib.suppress(ValueError):
            return kind.fromisoformat(text.strip())  # type: ignore[no-any-return]
    raise InvalidInput(f"{text[:40]!r} is no date. Write 2026-03-01, 2026-03-01 14:30 or 14:30.")


def _require_whole_arrays(cells: Any, area: Area) -> None:
    """Or the rest of one's results would stay behind as plain values, or under another."""
    for cell in cells._cells.values():
        filled = area_of(cell.value.ref) if isinstance(cell.value, ArrayFormula) else None
        if filled and area.meets(filled) and not (area.holds(*filled[:2]) and area.holds(*filled[2:])):
            raise InvalidInput(f"{filled} is filled by one array formula. Clear all of it first.")


def _shows_dates(cell: Any) -> bool:
    return bool(re.search("yy", cell.number_format, re.IGNORECASE))

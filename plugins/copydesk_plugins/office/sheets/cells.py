"""Writing into a cell, so that text stays text."""

import datetime
import math
import re
from typing import Any

from openpyxl.cell.cell import MergedCell
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula

from copydesk import InvalidInput

from ..wording import listed
from .areas import area_of
from .file.markup import unescaped
from .formulas import SPILLING, stored_formula
from .grammar import gathers_arrays
from .references import COLUMN_NAME, TOKEN, function_of, prefix_of, sheet_of

MAX_CELL_CHARACTERS = 32_767
MAX_DIGITS = 15

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OF_THIS_ROW = re.compile(r"\[@\[?(.*?)\]?\]")
_LIKE_A_CELL = re.compile(r"[0-9.].*|[A-Z]{1,3}[0-9]+|R[0-9]*(?:C[0-9]*)?|C[0-9]*", re.IGNORECASE)


def put_value(cell: Any, value: Any) -> None:
    """Text, a number, a truth value, a date or time, or None. Text never becomes anything else."""
    require_own(cell)
    _unquote(cell)
    match value:
        case str():
            cell.value = checked_text(value, cell.coordinate) or None
            if value:
                cell.data_type = "s"
            if value.startswith(("=", "+", "-", "@", "'")):
                cell.quotePrefix = True  # Or Excel would make a formula of it when someone edits the cell.
            return
        case float() if not math.isfinite(value):
            raise InvalidInput(f"{cell.coordinate} cannot hold {value}.")
        case int() if abs(value) >= 10**MAX_DIGITS:
            raise InvalidInput(
                f"{cell.coordinate} would keep only {MAX_DIGITS} digits of that number. Give it as text."
            )
        case datetime.datetime() | datetime.time() if value.tzinfo:
            raise InvalidInput(f"{cell.coordinate} cannot hold a time zone. Give the local time.")
        case datetime.date() if value.year < (first := max(1900, cell.parent.parent.epoch.year)):
            raise InvalidInput(f"{cell.coordinate} cannot hold a date before {first}. Give it as text.")
        case datetime.date() | datetime.time() | datetime.timedelta() | int() | float() | None:
            cell.value = value
        case _:
            raise InvalidInput(f"{cell.coordinate} takes text, a number, true, false or null.")


def put_formula(cell: Any, formula: str) -> None:
    """As it is typed in English Excel, with or without its `=`. One that reaches outside is refused."""
    require_own(cell)
    _unquote(cell)
    stored = formula_for(cell, formula)
    names = [*cell.parent.parent.defined_names.items(), *cell.parent.defined_names.items()]
    ranges = {name.casefold() for name, each in names if ":" in (each.attr_text or "")}
    # Without being marked as an array, it would see only the first of the values of FILTER and the like.
    has_arrays = any(function_of(token) in SPILLING for token in TOKEN.finditer(stored))
    has_arrays = has_arrays or gathers_arrays(stored[1:], ranges)
    cell.value = ArrayFormula(cell.coordinate, stored) if has_arrays else stored


def formula_for(cell: Any, formula: str) -> str:
    sheet = cell.parent
    book = sheet.parent
    titles = {title.casefold() for title in book.sheetnames}

    def resolved(token: re.Match[str]) -> str:
        if token["prefix"] and not titles.issuperset(sheet_of(token).casefold().split(":")):
            raise InvalidInput(
                f"There is no sheet {sheet_of(token)!r}. There are: {', '.join(book.sheetnames)}."
                " Put a name with spaces in single quotes."
            )
        if token["bare"] and any(map(_LIKE_A_CELL.fullmatch, token["bare"].split(":"))):
            return prefix_of(token["bare"]) + token[0][len(token["prefix"]) :]
        if not (columns := token["columns"] or token["own_columns"]):
            return token[0]
        own = (table.name for table in sheet.tables.values() if cell.coordinate in CellRange(table.ref))
        if not (table := token["name"] or next(own, "")):
            raise InvalidInput(f"{cell.coordinate} is in no table, so put a table's name before {columns}.")
        short = _OF_THIS_ROW.fullmatch(columns)  # Excel shows this form, but does not read it from a file.
        if short:
            columns = f"[[#This Row],[{short[1]}]]" if short[1] else "[#This Row]"
        _require_columns(book, table, columns)
        return table + columns

    stored = stored_formula(checked_text(formula, "A formula"), [*book.defined_names, *sheet.defined_names])
    return TOKEN.sub(resolved, stored)


def checked_text(text: str, what: str) -> str:
    if len(text) > MAX_CELL_CHARACTERS:
        raise InvalidInput(f"{what} can hold {MAX_CELL_CHARACTERS:,} characters, not {len(text):,}.")
    require_legal(text, what)
    return text


def require_legal(text: str, what: str) -> None:
    if illegal := _ILLEGAL.search(text):
        raise InvalidInput(
            f"{what}: a workbook cannot hold the character U+{ord(illegal[0]):04X}. Remove it."
        )


def _unquote(cell: Any) -> None:
    """The mark of its last text would make text of a number or a formula, once someone edits it."""
    if cell.has_style and cell.quotePrefix:
        cell.quotePrefix = False


def _require_columns(book: Any, name: str, columns: str) -> None:
    """Excel calls a file damaged that names a table or a column which it lacks."""
    tables = [(sheet, table) for sheet in book.worksheets for table in sheet.tables.values()]
    found = [(sheet, table) for sheet, table in tables if table.displayName.casefold() == name.casefold()]
    if not found:
        known = listed([table.displayName for _, table in tables], 50) or "none"
        raise InvalidInput(f"There is no table {name[:60]!r}. There are: {known}.")
    sheet, table = found[0]
    area = area_of(table.ref)
    # A header that was just written has not named its column yet.
    header = (sheet._cells.get((area.top, column)) for column in area.columns if table.headerRowCount)
    names = [unescaped(column.name) for column in table.tableColumns]
    names = list(dict.fromkeys(names + [str(each.value) for each in header if each and each.value]))
    for spelt in COLUMN_NAME.findall(columns):
        column = re.sub("'(.)", r"\1", spelt).strip()
        if not spelt.startswith("#") and column.casefold() not in (each.strip().casefold() for each in names):
            raise InvalidInput(f"{name} has no column {column[:60]!r}. It has: {listed(names, 50)}.")


def require_own(cell: Any) -> None:
    if isinstance(cell, MergedCell):
        sheet: Any = cell.parent
        merged = next(each for each in sheet.merged_cells if cell.coordinate in each)
        raise InvalidInput(f"{cell.coordinate} is merged into {merged}. Write to its first cell, or unmerge.")

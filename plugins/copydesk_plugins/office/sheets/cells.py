"""Writing into a cell, so that text stays text."""

import datetime
import math
import re
from typing import Any

from openpyxl.cell.cell import MergedCell
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula

from copydesk import InvalidInput

from .formulas import SPILLING, stored_formula
from .references import TOKEN, function_of, sheet_of

MAX_CELL_CHARACTERS = 32_767
MAX_DIGITS = 15

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OF_THIS_ROW = re.compile(r"\[@\[?(.*?)\]?\]")


def put_value(cell: Any, value: Any) -> None:
    """Text, a number, a truth value, a date or time, or None. Text never becomes anything else."""
    require_own(cell)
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
    stored = formula_for(cell, formula)
    # Without being marked as an array, it would see only the first of the values of FILTER and the like.
    has_arrays = any(function_of(token) in SPILLING for token in TOKEN.finditer(stored))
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
        if not (columns := token["columns"] or token["own_columns"]):
            return token[0]
        own = (table.name for table in sheet.tables.values() if cell.coordinate in CellRange(table.ref))
        if not (table := token["name"] or next(own, "")):
            raise InvalidInput(f"{cell.coordinate} is in no table, so put a table's name before {columns}.")
        short = _OF_THIS_ROW.fullmatch(columns)  # Excel shows this form, but does not read it from a file.
        return f"{table}[[#This Row],[{short[1]}]]" if short else table + columns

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


def require_own(cell: Any) -> None:
    if isinstance(cell, MergedCell):
        sheet: Any = cell.parent
        merged = next(each for each in sheet.merged_cells if cell.coordinate in each)
        raise InvalidInput(f"{cell.coordinate} is merged into {merged}. Write to its first cell, or unmerge.")

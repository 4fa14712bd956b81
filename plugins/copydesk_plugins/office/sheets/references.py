"""What a formula refers to. openpyxl's tokenizer is too slow for whole sheets, and splits no reference."""

import re

from openpyxl.utils import column_index_from_string, get_column_letter

from .areas import LAST_COLUMN, LAST_ROW, Area

_CELL = r"\$?[A-Za-z]{1,3}\$?[0-9]{1,7}"
_AREA = rf"{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}|\$?[0-9]{{1,7}}:\$?[0-9]{{1,7}}"
_COLUMNS = r"\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]"

_ROW_OR_COLUMN = re.compile(r"\$?(?:[A-Za-z]+|[0-9]+)")

COLUMN_NAME = re.compile(r"(?<=\[)(?:[^\[\]']|'.)+(?=\])")
"""Within a token's `columns`."""

TOKEN = re.compile(
    rf"""
    (?P<text>"(?:[^"]|"")*+")
    | (?P<prefix>(?:'(?P<quoted>(?:[^']|'')++)'|(?P<bare>(?:\[[^\[\]]*+\])?(?:[\w.]++(?::[\w.]++)?)?))!)?
      (?:
        (?P<area>{_AREA})(?![\w.(\[!])
        | (?P<function>[^\W\d][\w.]*+)\s*+\(
        | (?P<name>(?:[^\W\d]|\\)[\w.]*+)(?P<columns>{_COLUMNS})?
        | (?P<own_columns>{_COLUMNS})
        | (?P<error>\#(?:N/A|DIV/0!|NAME\?|[A-Z]++!))
      )
    | [0-9.]++(?:[Ee][-+]?[0-9]++)?
    | (?P<sign>\S)
    """,
    re.VERBOSE,
)


def sheet_of(token: re.Match[str]) -> str:
    """The name before its `!`. That of another workbook has brackets, and a run of sheets has a colon."""
    return token["quoted"].replace("''", "'") if token["quoted"] else token["bare"] or ""


def function_of(token: re.Match[str]) -> str:
    """As it is typed, without the prefixes that a file gives it."""
    return (token["function"] or "").upper().removeprefix("_XLFN.").removeprefix("_XLWS.")


def prefix_of(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'!"


def moved(formula: str, rows: int, columns: int) -> str:
    """As it reads when it is copied that far down and to the right."""

    def part(found: re.Match[str]) -> str:
        if found[0].startswith("$"):
            return found[0]
        if found[0].isdigit():
            return str(row) if 0 < (row := int(found[0]) + rows) <= LAST_ROW else "#"
        column = column_index_from_string(found[0]) + columns
        return get_column_letter(column) if 0 < column <= LAST_COLUMN else "#"

    def reference(token: re.Match[str]) -> str:
        if not token["area"]:
            return token[0]
        area = _ROW_OR_COLUMN.sub(part, token["area"])
        return (token["prefix"] or "") + ("#REF!" if "#" in area else area)

    return TOKEN.sub(reference, formula)


def with_rows(reference: str, area: Area) -> str:
    """The reference, with its own columns and dollar signs, but that area's rows."""
    numbers = [int(each) for each in re.findall("[0-9]+", reference)]
    rows = iter(sorted((area.top, area.bottom), reverse=numbers != sorted(numbers)))
    return re.sub("[0-9]+", lambda _: str(next(rows)), reference)

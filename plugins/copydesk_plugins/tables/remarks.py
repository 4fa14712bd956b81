"""Cells that can be read, but that are probably not what their author meant."""

import re
from collections.abc import Iterator

from .columns import Column
from .grid import Cell, as_text, is_filled
from .table import Table

_DATE_NAME = re.compile(r"(?:.*_)?(?:date|datum|at|on|since|until|released|created|updated|expires)(?:_.*)?")
_RECENT_DAYS = range(30_000, 60_000)
_ROUNDED_CODE = re.compile(r"[0-9][.,][0-9]{1,5}E\+1[1-9]")


def remarks(table: Table) -> Iterator[str]:
    """At most one for each column. An export's notes settle its cells."""
    for name, column in table.columns.items() if not table.is_export else ():
        for index in table.items:
            cell = table.cell(table.rows[index], name)
            if is_filled(cell) and (doubt := _doubt(column, cell)):
                yield f"Row {index + 1:,} has {as_text(cell).strip()[:40]!r} as its {name}, which {doubt}"
                break


def _doubt(column: Column, cell: Cell) -> str | None:
    if isinstance(cell, str) and _ROUNDED_CODE.fullmatch(cell):
        return "may be a code that a spreadsheet has rounded. If so, restore it from the original."
    if column.kind == "number":
        value = column.read(cell)
        if isinstance(value, str):
            return "is no number, so it stays text."
        if isinstance(value, int) and value in _RECENT_DAYS and _DATE_NAME.fullmatch(column.name):
            return "may be a date without its format. If so, format the column as dates and save it again."
    return None

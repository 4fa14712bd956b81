"""Adding rows below a sheet's data, as someone would who keeps it tidy."""

import copy
import itertools
from typing import Any

from openpyxl.worksheet.formula import ArrayFormula

from copydesk import InvalidInput

from ...wording import listed
from ..areas import Area, area_of, last_before_gap
from ..file import rows as file_rows
from ..file.markup import named
from ..file.workbook import Sheet, Table, WorkbookFile
from ..reading.queries import column_named
from ..reading.rows import Row, header_among
from ..reading.worksheet import Worksheet
from ..references import moved
from .editor import Editor
from .values import put, set_


def append(editor: Editor, rows: list[Any], table: str = "", sheet: str = "") -> str:
    """Below the data and above its totals. A row is a list, or an object by header.

    Formats and formulas continue from the last row. Tables, filters, totals and charts grow.
    """
    if not rows:
        raise InvalidInput("Give at least one row.")
    rows = rows if all(isinstance(row, list | dict) for row in rows) else [rows]
    file = editor.file
    entry, chosen = file.table(table) if table else (editor.with_cells(sheet), None)
    source = Worksheet(file, editor.entry(entry.title))
    if not source.last_row:
        return _begin(editor, rows)
    header, data = _data(source, chosen or _only_table(file, entry))
    for merged in (area_of(each.get("ref")) for each in named(file.grid(entry.part).frame, "mergeCell")):
        if merged.meets(data._replace(top=data.bottom)):
            data = data._replace(bottom=merged.bottom)
    given = [_by_column(row, header, data) for row in rows]
    right = max([data.right, *itertools.chain.from_iterable(given)])
    new = Area(data.bottom + 1, data.left, data.bottom + len(rows), right)
    if is_in_the_way := any(source.rows(new._replace(bottom=new.bottom + 10))):
        file_rows.insert_rows(file, entry, new.top, len(rows))
    grown = file_rows.stretch(file, entry, data, len(rows))
    cells = editor.sheet(entry.title)
    editor.prepare(cells, new)
    editor.opened.load(cells, [data.bottom])
    for number, values in enumerate(given, new.top):
        for column in new.columns:
            cell = cells.cell(number, column)
            if data.rows:
                _continue(cells.cell(data.bottom, column), cell)
            if values.get(column) is not None:
                put(editor, cell, values[column])
    said = f"Appended {entry.title}!{new}.{' What was below moved down.' * is_in_the_way}"
    return said + (f" These now cover the new rows: {listed(grown)}." if grown else "")


def _begin(editor: Editor, rows: list[Any]) -> str:
    if all(isinstance(row, list) for row in rows):
        return set_(editor, "A1", rows)
    if not all(isinstance(row, dict) for row in rows):
        raise InvalidInput("The sheet is empty, so give all rows as lists or all as objects.")
    names = list(dict.fromkeys(itertools.chain.from_iterable(rows)))
    return set_(editor, "A1", [names, *([row.get(name) for name in names] for row in rows)], header=True)


def _only_table(file: WorkbookFile, sheet: Sheet) -> Table | None:
    if len(tables := file.tables(sheet)) > 1:
        raise InvalidInput(f"Set table to one of: {listed([table.name for table in tables], 50)}.")
    return tables[0] if tables else None


def _data(source: Worksheet, table: Table | None) -> tuple[Row | None, Area]:
    """The header, and what is filled below it, down to the totals. That may be no row at all."""
    if table:
        header, body = next(source.rows(table.area._replace(bottom=table.body.top - 1)), None), table.body
    else:
        header = header_among(source.rows(Area()))
        first = header or next(source.rows(Area()), Row(1, {}))
        left, right = min(first.values, default=1), max(first.values, default=1)
        below = next(source.rows(Area(top=first.number + 1, bottom=first.number + 1)), first)
        left, right = min(left, *below.values), max(right, *below.values)
        last = last_before_gap([number for number in source.filled if number >= first.number])
        body = Area(first.number + bool(header), left, last, right)
    # Notes may follow the totals, so the last rows are searched for them.
    ending = [number for number in source.filled if number in body.rows][-10:]
    tail = list(source.rows(body._replace(top=ending[0]))) if ending else []
    tail = tail or list(source.rows(body))[-10:]
    while any(row.is_total for row in tail) and (tail[-1].is_total or _is_aside(tail[-1], body)):
        tail.pop()
    while len(tail) > 1 and _is_aside(tail[-1], body) and tail[-1].number > tail[-2].number + 1:
        tail.pop()
    return header, body._replace(bottom=tail[-1].number if tail else body.top - 1)


def _is_aside(row: Row, body: Area) -> bool:
    """A note, or a line such as the tax below a total."""
    return len(row.values) <= len(body.columns) / 2


def _by_column(row: list[Any] | dict[str, Any], header: Row | None, data: Area) -> dict[int, Any]:
    if isinstance(row, dict):
        return {column_named(name, header): value for name, value in row.items()}
    return dict(enumerate(row, data.left))


def _continue(above: Any, cell: Any) -> None:
    if above.has_style:
        cell._style = copy.copy(above._style)
    if above.hyperlink and above.has_style:
        cell._style.fontId = 0  # Or it would look like a link.
    if above.data_type == "f" and isinstance(above.value, str):
        cell.value = moved(above.value, cell.row - above.row, 0)
    elif isinstance(above.value, ArrayFormula) and above.value.ref == above.coordinate:
        cell.value = ArrayFormula(cell.coordinate, moved(above.value.text or "", cell.row - above.row, 0))

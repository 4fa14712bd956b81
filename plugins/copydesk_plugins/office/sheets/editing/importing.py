"""A CSV or TSV file into a sheet."""

import datetime
import re
from collections import defaultdict
from typing import Any, Literal

from openpyxl.utils import get_column_letter

from copydesk import InvalidInput

from ...wording import listed
from ..areas import Area
from ..cells import put_value
from ..reading.delimited import Delimited
from ..reading.figures import CURRENCY, date_in
from ..reading.queries import column_named
from ..reading.rows import Row, Value, header_among
from .editor import MAX_CELLS, Editor
from .looks import make_header
from .sheets import add_sheet

_Order = Literal["YMD", "DMY", "MDY"]


def import_csv(
    editor: Editor,
    file: str,
    sheet: str = "",
    at: str = "A1",
    text: list[str] | None = None,
    dates: list[str] | None = None,
    date_order: _Order = "YMD",
    decimal_mark: Literal["", ".", ","] = "",
) -> str:
    """A missing sheet is added. Figures become numbers, but not in the columns named in text,
    or in one with leading zeros. Only the columns named in dates become dates."""
    source = Delimited(file, editor.fetched(file), decimal_mark, finds_dates=False)
    rows = _all_rows(source)
    header = header_among(rows)
    body = [row for row in rows if not header or row.number > header.number]
    as_dates = {column_named(name, header) for name in dates or ()}
    as_text = {column_named(name, header) for name in text or ()} | _codes(body)
    as_text |= set() if decimal_mark else _numberings(body)
    if sheet and sheet.casefold() not in (each.title.casefold() for each in editor.file.sheets()):
        add_sheet(editor, sheet)
    cells, start = editor.located(sheet, at)
    width = max(max(row.values) for row in rows)
    area = Area(start.top, start.left, start.top + rows[-1].number - 1, start.left + width - 1)
    editor.prepare(cells, area)
    if taken := [
        cell for place, cell in cells._cells.items() if cell.value is not None and area.holds(*place)
    ]:
        raise InvalidInput(
            f"{cells.title}!{taken[0].coordinate} is filled. Clear {area}, or name a new sheet."
        )
    unread: dict[int, list[str]] = defaultdict(list)
    for row in rows:
        is_data = not header or row.number > header.number
        for column, value in row.values.items():
            cell = cells.cell(start.top + row.number - 1, start.left + column - 1)
            if is_data and column in as_dates and not row.is_total:
                put_value(cell, _date(value.text, date_order, row.number))
            elif is_data and value.number is not None and column not in as_text:
                _put_number(cell, value)
            else:
                put_value(cell, value.text)
                if (
                    is_data
                    and column not in as_text
                    and re.fullmatch(r"-?[0-9]{1,3}[.,][0-9]{3}", value.text)
                ):
                    unread[cell.column].append(value.text)
    if header:
        top = start.top + header.number - 1
        make_header(editor, cells, area._replace(top=top, bottom=top))
    if unclear := [f"{texts[0]} in column {get_column_letter(column)}" for column, texts in unread.items()]:
        editor.remark(f"Figures that read in two ways stayed text: {listed(unclear)}. Give decimal_mark.")
    return f"Imported {cells.title}!{area}."


def _all_rows(source: Delimited) -> list[Row]:
    rows, count = [], 0
    for row in source.rows(Area(bottom=source.last_row)):
        rows.append(row)
        if (count := count + len(row.values)) > MAX_CELLS:
            raise InvalidInput(f"{source.title} has more than {MAX_CELLS:,} cells. Split it.")
    if not rows:
        raise InvalidInput(f"{source.title} is empty.")
    return rows


def _codes(rows: list[Row]) -> set[int]:
    """Columns of postcodes, telephone numbers and the like, in which 10115 is as much text as 01067."""
    values = ((column, value) for row in rows for column, value in row.values.items() if value.kind == "text")
    return {column for column, value in values if re.fullmatch(r"\s*(?:\+[0-9 ]+|[0-9]+)\s*", value.text)}


def _numberings(rows: list[Row]) -> set[int]:
    """Among decimal commas, 1.10 is the item after 1.9, and not 1.1."""
    figures = [(at, value.text) for row in rows for at, value in row.values.items() if value.kind == "number"]
    if not any(re.search(r",[0-9]{1,2}\b", text) for _, text in figures):
        return set()
    return {at for at, text in figures if re.fullmatch(r"[0-9]+\.[1-9]0", text)}


def _put_number(cell: Any, value: Value) -> None:
    put_value(cell, value.number)
    if unit := re.search(f"{CURRENCY}|%", value.text):
        is_whole = value.number is not None and round(value.number * 100, 9).is_integer()
        money = f'#,##0.00 "{unit[0]}"' if unit.start() > 1 else f'"{unit[0]}"#,##0.00'
        cell.number_format = money if unit[0] != "%" else "0%" if is_whole else "0.00%"
    elif abs(value.number or 0) >= 1e11:  # Excel would show a barcode as 4.00638E+12.
        cell.number_format = "0"


def _date(text: str, order: _Order, row: int) -> datetime.date:
    if date := date_in(text, order):
        return date
    raise InvalidInput(
        f"Row {row} has {text[:40]!r}, which is no date with a full year in the date_order {order}."
    )

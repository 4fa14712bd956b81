"""Cells and rows: into openpyxl's objects, and back if they changed."""

import contextlib
import datetime
import itertools
from collections.abc import Iterable
from typing import Any

from openpyxl.cell.cell import Cell, MergedCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.cell_style import StyleArray
from openpyxl.utils.datetime import from_excel, from_ISO8601, to_excel
from openpyxl.worksheet.dimensions import RowDimension
from openpyxl.worksheet.formula import ArrayFormula

from copydesk import InvalidInput

from ..areas import Area, Place, area_or_none
from ..file.grid import Grid
from ..file.markup import add, adopted, set_text, text_of, unescaped
from ..file.workbook import WorkbookFile

_UNSTYLED = bytes(StyleArray())
_EMPTY = (None, "n", _UNSTYLED)
_ROW_KEYS = ("ht", "customHeight", "hidden", "outlineLevel", "collapsed", "s", "customFormat")


class Cells:
    """Only rows that were loaded may be changed. So an edit of a large sheet costs only its own rows."""

    def __init__(self, file: WorkbookFile, grid: Grid, sheet: Any) -> None:
        self._file, self._grid, self._sheet = file, grid, sheet
        self._unloaded = set(grid.rows)
        self._cells: dict[Place, tuple[Any, str, bytes]] = {}
        self._rows: dict[int, dict[str, str]] = {}
        self.hides_other_rows = False
        """Than it did when it was loaded. Known once it is saved."""

    def load(self, rows: Iterable[int]) -> None:
        sheet, styles = self._sheet, self._sheet.parent._cell_styles
        looks = [bytes(style) for style in styles]
        for number in sorted(self._unloaded.intersection(rows)):
            self._unloaded.remove(number)
            row = self._grid.row(number)
            if keys := {key: row.get(key) for key in _ROW_KEYS if key in row.attrib}:
                style = styles[int(keys.pop("s", 0)) % len(styles)]
                sheet.row_dimensions[number] = RowDimension(sheet, index=number, s=StyleArray(style), **keys)
                self._rows[number] = dict(sheet.row_dimensions[number])
            for column, element in self._grid.cells(row).items():
                place, index = (number, column), int(element.get("s") or 0) % len(styles)
                cell = sheet._cells.get(place) or sheet._cells.setdefault(place, Cell(sheet, *place))
                cell._style = StyleArray(styles[index])
                if not isinstance(cell, MergedCell):
                    cell._value, cell.data_type = self._content(element, place, index)
                self._cells[place] = cell._value, cell.data_type, looks[index]

    def save(self) -> list[Place]:
        """Returns those whose content changed."""
        now = {
            place: (cell._value, cell.data_type, bytes(cell._style) if cell._style else _UNSTYLED)
            for place, cell in self._sheet._cells.items()
            if place[0] not in self._unloaded
        }
        rewritten, restyled = set(), set()
        for place in now.keys() | self._cells.keys():
            old, new = self._cells.get(place, _EMPTY), now.get(place, _EMPTY)
            if old[:2] != new[:2] and (old[0], new[0]) != (None, None):
                rewritten.add(place)
            if old[2] != new[2]:
                restyled.add(place)
        self._require_whole_arrays(rewritten)
        if any(self._cells.get(place, _EMPTY)[1] == "f" for place in rewritten):
            self._grid.rewrite_formulas(lambda formula, _: formula, unshare=True)
        for number, places in itertools.groupby(sorted(rewritten | restyled), lambda place: place[0]):
            with self._grid.editing(number) as (row, elements):
                for place in places:
                    element, cell = self._grid.cell(row, elements, place[1]), self._sheet.cell(*place)
                    if place in restyled:
                        element.set("s", str(cell.style_id))
                    if place in rewritten:
                        _write(element, cell)
                    if not len(element) and element.get("s", "0") == "0":
                        del elements[place[1]]
        self._save_rows()
        return sorted(rewritten)

    def _save_rows(self) -> None:
        for number, dimension in self._sheet.row_dimensions.items():
            old, new = self._rows.get(number, {}), dict(dimension)
            if keys := [key for key in _ROW_KEYS if old.get(key) != new.get(key)]:
                self.hides_other_rows |= "hidden" in keys
                with self._grid.editing(number) as (row, _):
                    for key in (*keys, *["customHeight"] * ("ht" in keys)):
                        row.attrib.pop(key, None)
                        row.attrib.update({key: new[key]} if key in new else {})

    def _require_whole_arrays(self, rewritten: set[Place]) -> None:
        for place, cell, _ in self._grid.formulas() if rewritten else ():
            formula = cell.find(self._grid.f)
            area: Area | None = area_or_none(formula.get("ref", "")) if formula.get("t") == "array" else None
            if area and area.size > 1 and place not in rewritten and any(area.holds(*at) for at in rewritten):
                raise InvalidInput(f"{area} is filled by one array formula. Clear all of it first.")

    def _content(self, element: Any, place: Place, style: int) -> tuple[Any, str]:
        kind, text = element.get("t", "n"), element.findtext(self._grid.v)
        if (formula := element.find(self._grid.f)) is not None:
            typed = f"={self._grid.formula(formula, *place)}"
            return ArrayFormula(formula.get("ref"), typed) if formula.get("t") == "array" else typed, "f"
        if kind == "inlineStr":
            return "".join(map(text_of, element.iterfind("{*}is"))), "s"
        if not text:
            return None, "n"
        if kind in ("s", "str"):
            return self._file.strings[int(text)] if kind == "s" else unescaped(text), "s"
        if kind == "b":
            return text in ("1", "true"), "b"
        with contextlib.suppress(ValueError, OverflowError):
            if kind == "d":
                return from_ISO8601(text), "d"
            number = int(text) if text.lstrip("-").isdigit() else float(text)
            book = self._sheet.parent
            with contextlib.suppress(ValueError, OverflowError):
                if style in book._date_formats:
                    return from_excel(number, book.epoch, style in book._timedelta_formats), "d"
            return number, "n"
        return text, "e" if kind == "e" else "s"


def _write(element: Any, cell: Any) -> None:
    del element[:]
    for key in ("t", "cm", "vm"):
        element.attrib.pop(key, None)
    match value := cell.value:
        case None:
            pass
        case ArrayFormula():
            add(element, "f", {"t": "array", "ref": value.ref}).text = (value.text or "").removeprefix("=")
        case CellRichText():
            element.set("t", "inlineStr")
            element.append(adopted(value.to_tree()))
        case str() if cell.data_type == "f":
            add(element, "f").text = value.removeprefix("=")
        case str() if cell.data_type == "s":
            element.set("t", "inlineStr")
            set_text(add(element, "is"), value)
        case str() | bool():
            element.set("t", cell.data_type)
            add(element, "v").text = value if isinstance(value, str) else str(int(value))
        case datetime.date() | datetime.time() | datetime.timedelta():
            add(element, "v").text = str(to_excel(value, cell.parent.parent.epoch))  # type: ignore[no-untyped-call]
        case _:
            add(element, "v").text = str(value).removesuffix(".0")

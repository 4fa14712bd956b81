"""Cells, and ranges of them."""

import copy
import datetime
import functools
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from openpyxl.cell.cell import ERROR_CODES
from openpyxl.styles import PatternFill

from copydesk import InvalidInput

from ...operations import from_json
from ...sheets.areas import Area
from ...sheets.cells import put_formula, put_value
from ...sheets.references import TOKEN, moved, sheet_of
from ..element import Element, Properties, Replacement, Setters
from ..values import as_choice, as_flag, as_points, as_rgb, as_rows, as_text

if TYPE_CHECKING:
    from .sheet import Sheet

MAX_CELLS = 100_000

_ERRORS = (*ERROR_CODES, "#SPILL!", "#CALC!")
_ALIGNMENTS = {"left": "left", "center": "center", "centre": "center", "right": "right"}


class Cells(Element):
    """A rectangle of a sheet. What is set on it is set on each cell."""

    kind = "range"
    is_numbered = False

    def __init__(self, sheet: "Sheet", area: Area) -> None:
        super().__init__(sheet, area)
        self.sheet, self.area = sheet, area

    @property
    def step(self) -> str:
        return str(self.area)

    def find_children(self) -> Iterator["Cell"]:
        return (Cell(self.sheet, *place) for place in self.sheet.filled_in(self.area))

    def walk(self, *, with_details: bool = False) -> Iterator[Element]:
        yield self
        yield from self.find_children()

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        return sum(cell.replace(pattern, new) for cell in self.find_children())

    def setters(self) -> Setters:
        contents: Setters = {"values": self.write, "formula": self._fill_with}
        return contents | {name: functools.partial(self._format, setter) for name, setter in _FORMATS.items()}

    def write(self, value: Any) -> None:
        area, value = self.area, from_json(value, list)
        if isinstance(value, list) and not any(isinstance(each, list) for each in value):
            value = [[each] for each in value] if len(area.columns) == 1 < len(area.rows) else [value]
        room = Area(area.top, area.left) if area.size == 1 else area  # One cell is where they start.
        rows = as_rows(value, len(room.rows), len(room.columns))
        if len(rows) * len(rows[0]) > MAX_CELLS:
            raise InvalidInput(f"One operation may write {MAX_CELLS:,} cells.")
        for row, values in enumerate(rows, area.top):
            for column, each in enumerate(values, area.left):
                self._put(self.sheet.node.cell(row, column), each)

    def _put(self, cell: Any, value: Any) -> None:
        """Among values, one that is a formula or a date must say so."""
        match value:
            case {"formula": formula} if len(value) == 1:
                put_formula(cell, as_text(formula))
            case {"date": date} if len(value) == 1:
                put_value(cell, _date(date))
            case _:
                self._put_plain(cell, value)
        if isinstance(value, str) and value.startswith("="):
            self.root.batch.warn(
                'A value that starts with "=" is text. For a formula, give {"formula": "=…"}.'
            )

    def _put_plain(self, cell: Any, value: Any) -> None:
        is_reworded = isinstance(value, str) and cell.data_type == "s" and value not in ("", cell.value)
        if is_reworded and self.root.has_own_formats(self.sheet, (cell.row, cell.column)):
            self.root.batch.warn(
                f"{self.sheet.path}/{cell.coordinate} had mixed formats. Its new text has one for all of it."
            )
        put_value(cell, value)

    def _fill_with(self, formula: Any) -> None:
        """As if it were typed in the first cell, and filled down and across."""
        for cell in self._each():
            put_formula(cell, moved(as_text(formula), cell.row - self.area.top, cell.column - self.area.left))

    def _format(self, setter: Callable[[Any, Any], None], value: Any) -> None:
        for cell in self._each():
            setter(cell, value)

    def _each(self) -> list[Any]:
        area = self.sheet.bounded(self.area)
        if area.size > MAX_CELLS:
            raise InvalidInput(f"One operation may change {MAX_CELLS:,} cells.")
        return [self.sheet.node.cell(*place) for place in area.places()]

    def remove(self) -> None:
        """Cells stay where they are, so this empties them."""
        for cell in list(self.find_children()):
            cell.remove()


class Cell(Cells):
    kind = "cell"
    is_detail = True

    def __init__(self, sheet: "Sheet", row: int, column: int) -> None:
        super().__init__(sheet, Area(row, column, row, column))

    @property
    def cell(self) -> Any:
        return self.sheet.node.cell(self.area.top, self.area.left)

    @property
    def formula(self) -> str | None:
        cell = self.cell
        return str(getattr(cell.value, "text", cell.value)) if cell.data_type == "f" else None

    @property
    def value(self) -> Any:
        """That of a formula is the one that was saved with it."""
        if self.formula:
            return self.sheet.result_at(self.cell)
        value = self.cell.value
        is_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
        return value.date() if is_day else value

    @property
    def text(self) -> str:
        value, formula = self.value, self.formula
        text = "" if value is None else str(value)
        return f"{formula} → {text}" if formula and text else formula or text

    def find_children(self) -> Iterator["Cell"]:
        return iter(())

    def properties(self) -> Properties:
        cell = self.cell
        return {
            "value": self.value,
            "formula": self.formula,
            "number_format": cell.number_format,
            "font": cell.font.name,
            "size": cell.font.size,
            "bold": bool(cell.font.bold),
            "italic": bool(cell.font.italic),
            "color": _colour(cell.font.color),
            "fill": _colour(cell.fill.fgColor) if getattr(cell.fill, "patternType", None) else None,
            "align": cell.alignment.horizontal,
        }

    def setters(self) -> Setters:
        return {
            "value": lambda value: self._put(self.cell, value),
            "text": lambda value: self._put_plain(self.cell, as_text(value)),
            "date": lambda value: self._put(self.cell, {"date": value}),
        } | super().setters()

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        if self.cell.data_type != "s":
            return 0
        old, count = str(self.cell.value), 0

        def replaced(match: re.Match[str]) -> str:
            nonlocal count
            text = new if isinstance(new, str) else new(match)
            count += text is not None
            return match[0] if text is None else text

        if (text := pattern.sub(replaced, old)) != old:
            self._put_plain(self.cell, text)
        return count

    def remove(self) -> None:
        self.cell.value = None

    def problems(self) -> Iterator[str]:
        tokens = list(TOKEN.finditer(self.formula or ""))
        named = {
            name for token in tokens if "[" not in sheet_of(token) for name in sheet_of(token).split(":")
        }
        for name in sorted(named - {"", "REF"}):
            if not self.root.has_sheet(name):
                yield f"Its formula refers to the sheet {name!r}, which is missing."
        if any(token["error"] == "#REF!" for token in tokens):
            yield "Its formula refers to something that has been deleted."
        elif self.cell.data_type == "e" or (self.formula and self.value in _ERRORS):
            yield f"It holds the error {self.value}."


def _date(value: Any) -> datetime.date:
    try:
        moment = datetime.datetime.fromisoformat(as_text(value))
    except ValueError as error:
        raise InvalidInput("A date is like 2026-03-01, or 2026-03-01 14:30.") from error
    return moment.date() if moment.time() == datetime.time() else moment


def _colour(colour: Any) -> str | None:
    return f"#{colour.rgb[-6:]}" if colour is not None and colour.type == "rgb" else None


def _restyling(style: str, attribute: str, read: Callable[[Any], Any]) -> Callable[[Any, Any], None]:
    def setter(cell: Any, value: Any) -> None:
        changed = copy.copy(getattr(cell, style))
        setattr(changed, attribute, read(value))
        if attribute == "name":
            changed.scheme = None  # Or the theme's font would win.
        setattr(cell, style, changed)

    return setter


def _fill(cell: Any, value: Any) -> None:
    cell.fill = PatternFill() if value == "none" else PatternFill("solid", f"FF{as_rgb(value)}")


_FORMATS: dict[str, Callable[[Any, Any], None]] = {
    "number_format": lambda cell, value: setattr(cell, "number_format", as_text(value) or "General"),
    "font": _restyling("font", "name", as_text),
    "size": _restyling("font", "size", as_points),
    "bold": _restyling("font", "bold", as_flag),
    "italic": _restyling("font", "italic", as_flag),
    "color": _restyling("font", "color", lambda value: f"FF{as_rgb(value)}"),
    "fill": _fill,
    "align": _restyling("alignment", "horizontal", lambda value: as_choice(value, _ALIGNMENTS)),
    "wrap": _restyling("alignment", "wrap_text", as_flag),
}

"""A sheet, with its rows and columns."""

import copy
import itertools
import re
from collections.abc import Iterator
from typing import Any

from openpyxl.cell.cell import MergedCell
from openpyxl.utils import get_column_letter

from copydesk import InvalidInput

from ...sheets.areas import LAST_COLUMN, LAST_ROW, Area, Place, area_or_none
from ..element import Element, Makers, Properties, Replacement, Setters, assigning
from ..values import as_flag, as_number, as_text
from .cells import Cell, Cells

_LINE = re.compile(r"(?i)row\[(\d+)\]|col(?:umn)?\[([a-z]+|\d{1,4})\]")
_BAD_TITLE = re.compile(r"[\\/*?:\[\]\t\n]|^'|'$")
_MAX_TITLE = 31


class Row(Cells):
    kind = "row"

    @property
    def step(self) -> str:
        return f"row[{self.area.top}]"

    @property
    def text(self) -> str:
        return " | ".join(
            f"{get_column_letter(cell.area.left)}: {cell.text}" for cell in self.find_children()
        )

    def walk(self, *, with_details: bool = False) -> Iterator[Element]:
        return super().walk() if with_details else iter([self])

    def named(self, step: str) -> Element | None:
        found = re.fullmatch(r"cell\[([1-9]\d{0,3})\]", step)
        return Cell(self.sheet, self.area.top, int(found[1])) if found else None

    def setters(self) -> Setters:
        def set_height(value: Any) -> None:
            self.sheet.node.row_dimensions[self.area.top].height = as_number(value, 0, 409)

        return super().setters() | {"height": set_height}

    def place(self, sibling: Element, *, after: bool) -> None:
        raise InvalidInput("Rows are added only at the end here. The spreadsheet tools insert and sort them.")

    def remove(self) -> None:
        """Once the batch is over, so that addresses mean the same until then."""
        self.sheet.removed_rows.add(self.area.top)

    def problems(self) -> Iterator[str]:
        return (f"{cell.step}: {problem}" for cell in self.find_children() for problem in cell.problems())


class Column(Cells):
    kind = "column"

    @property
    def step(self) -> str:
        return f"column[{get_column_letter(self.area.left)}]"

    def setters(self) -> Setters:
        def set_width(value: Any) -> None:
            letter = get_column_letter(self.area.left)
            self.sheet.node.column_dimensions[letter].width = as_number(value, 0, 255)

        return super().setters() | {"width": set_width}


class Sheet(Element):
    kind = "sheet"

    def __init__(self, parent: Element, node: Any) -> None:
        super().__init__(parent, node)
        self.first_title = node.title
        self.removed_rows: set[int] = set()

    @property
    def step(self) -> str:
        return str(self.node.title)

    @property
    def label(self) -> str:
        return f"{self.used or 'empty'}{'' if self.node.sheet_state == 'visible' else ', hidden'}"

    @property
    def used(self) -> Area | None:
        if not (places := self.filled_in(Area())):
            return None
        columns = [column for _, column in places]
        return Area(places[0][0], min(columns), places[-1][0], max(columns))

    def filled_in(self, area: Area) -> list[Place]:
        cells = self.node._cells  # Asking openpyxl for a cell would make it.
        places = (
            area.places() if area.size < len(cells) else (each for each in sorted(cells) if area.holds(*each))
        )
        return [place for place in places if place in cells and cells[place].value is not None]

    def bounded(self, area: Area) -> Area:
        """Whole rows and columns end where the sheet does."""
        bottom = max(self.node.max_row, area.top) if area.bottom == LAST_ROW else area.bottom
        right = max(self.node.max_column, area.left) if area.right == LAST_COLUMN else area.right
        return area._replace(bottom=bottom, right=right)

    def result_at(self, cell: Any) -> Any:
        return self.root.saved_result(self, cell.row, cell.column)

    def find_children(self) -> Iterator[Row]:
        for number, places in itertools.groupby(self.filled_in(Area()), lambda place: place[0]):
            yield Row(self, Area(number, 1, number, max(places)[1]))

    def walk(self, *, with_details: bool = False) -> Iterator[Element]:
        self.forget_children()  # Rows come and go as cells are set.
        return super().walk(with_details=with_details)

    def named(self, step: str) -> Element | None:
        found = _LINE.fullmatch(step.strip())
        if step.lower() in ("row[last]", "row[last()]") and (used := self.used):
            return self.named(f"row[{used.bottom}]")
        if not found:
            area = area_or_none(step)
            return area and (Cell(self, area.top, area.left) if area.size == 1 else Cells(self, area))
        line = found[1] or (get_column_letter(int(found[2]) or 1) if found[2].isdigit() else found[2])
        area = area_or_none(f"{line}:{line}")
        return area and (Row if found[1] else Column)(self, area)

    def names(self) -> list[str]:
        return ["cells such as B2", "ranges such as A1:C9", "row[2]", "column[B]"]

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        return Cells(self, Area()).replace(pattern, new)

    def properties(self) -> Properties:
        return {
            "name": self.node.title,
            "hidden": self.node.sheet_state != "visible",
            "freeze": self.node.freeze_panes,
            "merged": sorted(map(str, self.node.merged_cells.ranges)) or None,
        }

    def setters(self) -> Setters:
        return {
            "name": self._rename,
            "values": Cell(self, 1, 1).write,
            "freeze": assigning(self.node, "freeze_panes", _corner),
            "hidden": self._hide,
        }

    def makers(self) -> Makers:
        return {"row": self._add_row}

    def _add_row(self, properties: Properties) -> Row:
        """It looks like the row above, unless that is the first."""
        last = used.bottom if (used := self.used) else 0
        if last == LAST_ROW:
            raise InvalidInput("The sheet is full.")
        for column in used.columns if used and last > used.top else ():
            if not isinstance(cell := self.node.cell(last + 1, column), MergedCell):
                cell._style = copy.copy(self.node.cell(last, column)._style)
        return Row(self, Area(last + 1, 1, last + 1))

    def _rename(self, value: Any) -> None:
        title = as_text(value).strip()
        if not 0 < len(title) <= _MAX_TITLE or _BAD_TITLE.search(title):
            raise InvalidInput(
                f"A sheet's name has 1 to {_MAX_TITLE} characters, and none of \\ / * ? : [ ]."
            )
        if title.casefold() != self.node.title.casefold() and self.root.has_sheet(title):
            raise InvalidInput(f"There is a sheet {title!r} already.")
        self.node.title = "\ue000"  # openpyxl would take a change of case for a second sheet of that name.
        self.node.title = title

    def _hide(self, value: Any) -> None:
        if as_flag(value):
            self._require_another()
        self.node.sheet_state = "hidden" if as_flag(value) else "visible"

    def _require_another(self) -> None:
        if not any(each is not self.node and each.sheet_state == "visible" for each in self.node.parent):
            raise InvalidInput("A workbook needs a visible sheet. Add another first.")

    def place(self, sibling: Element, *, after: bool) -> None:
        sheets = self.node.parent._sheets
        sheets.remove(self.node)
        sheets.insert(sheets.index(sibling.node) + after, self.node)

    def remove(self) -> None:
        self._require_another()
        self.node.parent.remove(self.node)


def _corner(value: Any) -> str | None:
    area = area_or_none(as_text(value) or "A1")
    if not area or area.size > 1:
        raise InvalidInput("It is the first cell that scrolls, such as A2.")
    return str(area)

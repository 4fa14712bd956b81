"""Tables on slides."""

import copy
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pptx.table import _Cell

from copydesk import InvalidInput

from ..element import Element, Makers, Properties, Setters, assigning
from ..values import EMU_PER_CM, as_choice, as_length, as_list, as_rows, as_text, in_cm
from .boxes import Box
from .colours import colour_in, paint
from .fitting import text_width
from .paragraphs import FORMATS
from .parts import dropping_unused
from .shapes import ANCHORS, Drawn
from .texts import HasText

MAX_ROWS = 75
MAX_COLUMNS = 30

_FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?\d[\d.,\s]*(?:[%$€£kKmMx)]|bn|pp|pt)?|[-–—]?")
_MEDIUM_STYLE_1 = "{B301B821-A1FF-4177-AEE7-76D212191A09}"
_SIZES = (18, 16, 14, 12, 11, 10)
_ROOMY_ROW = round(1.4 * EMU_PER_CM)


class Cell(HasText):
    kind = "cell"
    is_detail = True
    takes_lists = False
    parent: "Row"

    @property
    def part(self) -> Any:
        return self.parent.parent.part

    def properties(self) -> Properties:
        first = next(self.find_children(), None)
        return {
            **{
                name: value
                for name, value in (first.properties() if first else {}).items()
                if name != "level"
            },
            "fill": colour_in(self.node.tcPr),
            "merged_away": self.node.is_spanned or None,
        }

    def setters(self) -> Setters:
        proxy: Any = _Cell(self.node, self)
        return self.text_setters() | {
            "fill": lambda value: paint(proxy.fill, value),
            "valign": assigning(proxy, "vertical_anchor", lambda value: as_choice(value, ANCHORS)),
        }

    def write(self, value: Any) -> None:
        if self.node.is_spanned and value:
            raise InvalidInput("That cell is merged into another, so its text would not show.")
        super().write(value)


class Row(Element):
    kind = "row"
    is_movable = True
    parent: "Table"

    @property
    def text(self) -> str:
        return " | ".join(cell.text for cell in self.find_children())

    def find_children(self) -> Iterator[Cell]:
        return (Cell(self, each) for each in self.node.tc_lst)

    def properties(self) -> Properties:
        return {"height": in_cm(self.node.h)}

    def setters(self) -> Setters:
        return {
            "cells": self.write,
            "height": assigning(self.node, "h", lambda value: abs(as_length(value, self.root.area.height))),
        } | _for_cells(self.find_children)

    def write(self, values: Any) -> None:
        _write_cells(list(self.find_children()), values)

    def extended(self) -> Cell:
        last = self.node.tc_lst[-1]
        last.addnext(node := _without_ids(last))
        _clear(cell := Cell(self, node))
        return cell

    def place(self, sibling: Element, *, after: bool) -> None:
        _require_unmerged([*self.node.tc_lst, *sibling.node.tc_lst], "rowSpan", "vMerge")
        super().place(sibling, after=after)

    def remove(self) -> None:
        _require_unmerged(self.node.tc_lst, "rowSpan", "vMerge")
        if len(self.node.getparent().tr_lst) == 1:
            raise InvalidInput("A table needs a row. Remove the table instead.")
        with dropping_unused(self.parent.part, self.node):
            self.node.getparent().remove(self.node)


class Column(Element):
    kind = "column"
    is_movable = True
    is_detail = True
    parent: "Table"

    @property
    def cells(self) -> list[Cell]:
        index = self.node.getparent().index(self.node)
        return [list(row.find_children())[index] for row in self.parent.rows]

    @property
    def text(self) -> str:
        return " | ".join(cell.text for cell in self.cells)

    def paragraphs(self) -> list[Any]:
        return [each for cell in self.cells for each in cell.paragraphs()]

    def properties(self) -> Properties:
        return {"width": in_cm(self.node.w)}

    def setters(self) -> Setters:
        return {
            "cells": lambda values: _write_cells(self.cells, values),
            "width": assigning(self.node, "w", lambda value: abs(as_length(value, self.root.area.width))),
        } | _for_cells(lambda: self.cells)

    def place(self, sibling: Any, *, after: bool) -> None:
        pairs = list(zip(self.cells, sibling.cells, strict=True))
        _require_unmerged([cell.node for pair in pairs for cell in pair], "gridSpan", "hMerge")
        for own, other in pairs:
            (other.node.addnext if after else other.node.addprevious)(own.node)
        super().place(sibling, after=after)

    def remove(self) -> None:
        nodes = [cell.node for cell in self.cells]
        _require_unmerged(nodes, "gridSpan", "hMerge")
        if len(self.node.getparent()) == 1:
            raise InvalidInput("A table needs a column. Remove the table instead.")
        for each in self.parent.walk(with_details=True):
            each.is_removed |= each.node in nodes
        width = self.parent.width
        with dropping_unused(self.parent.part, self.parent.node):
            for node in [*nodes, self.node]:
                node.getparent().remove(node)
        self.parent.stretch(width)


class Table(Drawn):
    kind = "table"

    @property
    def grid(self) -> Any:
        return self.node.find(".//{*}tbl")

    @property
    def rows(self) -> list[Row]:
        return [Row(self, each) for each in self.grid.tr_lst]

    @property
    def columns(self) -> list[Column]:
        return [Column(self, each) for each in self.grid.tblGrid.gridCol_lst]

    @property
    def width(self) -> int:
        return sum(column.node.w for column in self.columns)

    @property
    def text(self) -> str:
        return ""

    @property
    def label(self) -> str:
        return f"{len(self.rows)} rows, {len(self.columns)} columns"

    @property
    def box(self) -> Box:
        """Rows grow with their text, whatever the frame says."""
        return super().box._replace(width=self.width, height=sum(map(self._height_of, self.rows)))

    def put(self, box: Box) -> None:
        old = self.box
        self.stretch(box.width)
        if box.height != old.height:
            for row in self.rows:
                row.node.h = box.height // len(self.rows)
        super().put(box)

    def set(self, properties: Properties) -> None:
        super().set(properties)
        self.changed()

    def changed(self) -> None:
        super().put(self.box)

    def stretch(self, width: int) -> None:
        old = self.width or 1
        for column in self.columns:
            column.node.w = column.node.w * width // old

    def find_children(self) -> Iterator[Element]:
        return iter([*self.rows, *self.columns])

    def setters(self) -> Setters:
        table = self.proxy.table
        return {
            **super().setters(),
            "rows": self._write,
            **_for_cells(lambda: [cell for row in self.rows for cell in row.find_children()]),
            "header": assigning(table, "first_row"),
            "banded": assigning(table, "horz_banding"),
            "total_row": assigning(table, "last_row"),
        }

    def makers(self) -> Makers:
        return {"row": lambda _: self._add_row(), "column": lambda _: self._add_column()}

    def fill(self, rows: list[list[Any]], room: Box) -> None:
        """A new one: columns as wide as their text, figures to the right, and type as large as fits."""
        self.grid.find("{*}tblPr/{*}tableStyleId").text = _MEDIUM_STYLE_1
        self._write(rows)
        needs = []
        for column in self.columns:
            texts = [cell.text for cell in column.cells]
            needs.append(min(max(map(text_width, texts)), 24) + 3)
            if (
                any(texts[1:])
                and column.node.getprevious() is not None
                and all(map(_FIGURE.fullmatch, texts[1:]))
            ):
                column.set({"align": "right"})
        for column, need in zip(self.columns, needs, strict=True):
            column.node.w = round(room.width * need / sum(needs))
        for row in self.rows:
            row.node.h = min(room.height // len(rows), _ROOMY_ROW)
        fitting = (size for size in _SIZES if self._fits(size, room.height))
        self.set({"size": next(fitting, _SIZES[-1]), "valign": "middle"})

    def _fits(self, size: int, height: int) -> bool:
        so_far = itertools.accumulate(self._height_of(row, size) for row in self.rows)
        return all(each <= height for each in so_far)

    def _write(self, value: Any) -> None:
        rows = as_rows(value, MAX_ROWS, MAX_COLUMNS)
        for _ in range(len(rows) - len(self.rows)):
            self.adopt(self._add_row)
        for _ in range(len(rows[0]) - len(self.columns)):
            self._add_column()
        for surplus in [*self.rows[len(rows) :], *self.columns[len(rows[0]) :]]:
            surplus.remove()
        for row, values in zip(self.rows, rows, strict=True):
            row.write(values)
        self.forget_children()

    def _add_row(self) -> Row:
        last = self.grid.tr_lst[-1]
        last.addnext(node := _without_ids(last))
        row = Row(self, node)
        for cell in row.find_children():
            _clear(cell)
        return row

    def _add_column(self) -> Column:
        width, last = self.width, self.columns[-1]
        for row in self.children:
            if isinstance(row, Row) and not row.is_removed:
                row.adopt(row.extended)
        last.node.addnext(_without_ids(last.node))
        self.stretch(width)
        return self.columns[-1]

    def _height_of(self, row: Row, size: int = 18) -> int:
        cells = zip(row.find_children(), self.grid.tblGrid.gridCol_lst, strict=False)
        plain = [
            (cell, column.w)
            for cell, column in cells
            if cell.body is not None and not cell.node.is_merge_origin
        ]
        return int(max([row.node.h, *(cell.style.height(width, default_size=size) for cell, width in plain)]))


def _for_cells(cells: Callable[[], Iterable[Cell]]) -> Setters:
    def set_all(name: str, value: Any) -> None:
        for cell in cells():
            cell.setters()[name](value)

    names = [*(name for name in FORMATS if name not in ("bullet", "link")), "fill", "valign"]
    return {name: functools.partial(set_all, name) for name in names}


def _write_cells(cells: list[Cell], values: Any) -> None:
    for cell, value in itertools.zip_longest(cells, as_list(values, len(cells))):
        cell.write(as_text(value))


def _without_ids(node: Any) -> Any:
    copied = copy.deepcopy(node)
    for each in copied.findall(".//{*}extLst"):
        each.getparent().remove(each)
    return copied


def _clear(cell: Cell) -> None:
    for name in ("rowSpan", "vMerge", "gridSpan", "hMerge"):
        cell.node.attrib.pop(name, None)
    cell.write("")


def _require_unmerged(cells: list[Any], span: str, spanned: str) -> None:
    if any(getattr(cell, span) > 1 or getattr(cell, spanned) for cell in cells):
        raise InvalidInput("That would cut through merged cells.")

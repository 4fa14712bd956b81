"""A worksheet's XML. Its rows stay bytes until one is needed: as a tree, a million cells take a gigabyte."""

import contextlib
import functools
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any
from xml.sax.saxutils import quoteattr

from lxml import etree
from openpyxl.utils import column_index_from_string

from ..areas import LAST_ROW, Place, address
from ..references import moved
from .markup import add, damaged, parsed, regular, written

_DATA = re.compile(rb"<((?:\w+:)?sheetData)\b[^>]*?(/?)>")
_ROW = re.compile(rb"""<(?:\w+:)?row\b(?:[^>]*?\sr=["']([0-9]+))?""")
_ROW_NUMBER = re.compile(rb"""(<(?:\w+:)?(?:row|c)\b[^>]*?\sr=["'][A-Z]*)[0-9]+""")
_FORMULA = re.compile(rb"[<:]f[ >/]")
_CONTENT = re.compile(rb"[<:](?:f[ >/]|[vt](?: [^>]*)?(?<!/)>[^<])")

_column = functools.cache(column_index_from_string)


class Grid:
    def __init__(self, data: bytes) -> None:
        data = regular(data)
        start = _DATA.search(data)
        if not start:
            raise damaged()
        end = start.end() if start[2] else data.rfind(b"</" + start[1])
        if end < 0:
            raise damaged()
        self.frame = parsed(data[: start.end()] + data[end:])
        """All but the rows."""
        self.rows = dict(sorted(_rows(data, start.end(), end)))
        self._first_frame = written(self.frame)
        self._has_new_rows = False
        holder = self.frame.find("{*}sheetData")
        spaces = (f"xmlns{':' * bool(key)}{key or ''}={quoteattr(uri)}" for key, uri in holder.nsmap.items())
        self._wrapping = f"<w {' '.join(spaces)}>".encode()
        self._prefix = start[1].removesuffix(b"sheetData")
        self._cell, self.f, self.v = (holder.tag.replace("sheetData", name) for name in "cfv")

    @property
    def is_changed(self) -> bool:
        return self._has_new_rows or written(self.frame) != self._first_frame

    def filled_rows(self) -> list[int]:
        return sorted(number for number, row in self.rows.items() if _CONTENT.search(row))

    def row(self, number: int) -> Any:
        xml = self.rows.get(number) or b'<%brow r="%d"/>' % (self._prefix, number)
        return parsed(self._wrapping + xml + b"</w>")[0]

    def cells(self, row: Any) -> dict[int, Any]:
        """By column. A cell without an address follows the one before."""
        cells, column = {}, 0
        for cell in row.iterchildren(self._cell):
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            cells[column] = cell
        return cells

    @contextlib.contextmanager
    def editing(self, number: int) -> Iterator[tuple[Any, dict[int, Any]]]:
        """The row and its cells, which may be added to and taken from."""
        row = self.row(number)
        cells = self.cells(row)
        yield row, cells
        for column, cell in cells.items():
            cell.set("r", address(number, column))
        row[:] = [cells[column] for column in sorted(cells)] + row.findall("{*}extLst")
        row.attrib.pop("spans", None)
        xml = etree.tostring(row.getparent(), encoding="UTF-8")
        self.rows[number] = xml[xml.index(b">") + 1 : -len(b"</w>")]
        self._has_new_rows = True

    def cell(self, row: Any, cells: dict[int, Any], column: int) -> Any:
        if column not in cells:
            cells[column] = add(row, "c")
        return cells[column]

    def formulas(self) -> Iterator[tuple[Place, Any, str]]:
        """Each cell that has one, with its text."""
        for number in sorted(number for number, row in self.rows.items() if _FORMULA.search(row)):
            for column, cell in self.cells(self.row(number)).items():
                if (element := cell.find(self.f)) is not None:
                    yield (number, column), cell, self.formula(element, number, column)

    def formula(self, element: Any, row: int, column: int) -> str:
        """Excel writes a formula that was filled down only once, and the other cells share it."""
        if element.text or element.get("si") not in self._shared:
            return element.text or ""
        text, first_row, first_column = self._shared[element.get("si")]
        return moved(text, row - first_row, column - first_column)

    def rewrite_formulas(self, rewritten: Callable[[str, Place], str], *, unshare: bool = False) -> None:
        changed: dict[Place, str] = {}
        shared: dict[Place, str] = {}
        for place, cell, text in self.formulas():
            if (new := rewritten(text, place)) != text:
                changed[place] = new
            if cell.find(self.f).get("t") == "shared":
                shared[place] = new
        if unshare or shared.keys() & changed.keys():
            changed |= shared
        for number, places in itertools.groupby(sorted(changed), lambda place: place[0]):
            with self.editing(number) as (_, cells):
                for place in places:
                    element = cells[place[1]].find(self.f)
                    element.text = changed[place]
                    for key in ("t", "si", "ref") if place in shared else ():
                        element.attrib.pop(key, None)
        vars(self).pop("_shared", None)

    def renumber(self, new_number: Callable[[int], int | None]) -> None:
        """A row without a new number is removed. No formula may be shared."""
        self.rows = {
            new: row if new == number else _ROW_NUMBER.sub(lambda found: b"%b%d" % (found[1], new), row)
            for number, row in self.rows.items()
            if (new := new_number(number))
        }
        self._has_new_rows = True

    def written(self) -> bytes:
        frame = written(self.frame)
        start = _DATA.search(frame)
        assert start
        rest = frame[start.end() :] if start[2] else frame[start.end() :].partition(b">")[2]
        rows = (self.rows[number] for number in sorted(self.rows))
        return b"".join([frame[: start.start()], b"<%b>" % start[1], *rows, b"</%b>" % start[1], rest])

    @functools.cached_property
    def _shared(self) -> dict[str, tuple[str, int, int]]:
        return {
            element.get("si"): (element.text, number, column)
            for number, row in self.rows.items()
            if b" si=" in row and b" ref=" in row
            for column, cell in self.cells(self.row(number)).items()
            if (element := cell.find(self.f)) is not None and element.text and element.get("si")
        }


def _rows(data: bytes, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    number = 0
    for row, following in itertools.pairwise(itertools.chain(_ROW.finditer(data, start, end), [None])):
        assert row
        number = int(row[1] or number + 1)
        if not 0 < number <= LAST_ROW:
            raise damaged()
        rest = data[row.end() : following.start() if following else end]
        yield number, row[0] + (b"" if row[1] else b' r="%d"' % number) + rest

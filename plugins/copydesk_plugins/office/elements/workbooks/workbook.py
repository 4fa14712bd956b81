"""A whole workbook."""

import contextlib
import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from ...sheets.areas import Area, Place, split_sheet
from ...sheets.cells import put_value
from ...sheets.file.markup import parsed
from ...sheets.file.rows import delete_rows
from ...sheets.file.workbook import WorkbookFile
from ...sheets.loading import blank_workbook, finish, open_workbook
from ...templates.fields import PLACEHOLDER, folded
from ...wording import listed
from ..element import Batch, Element, Makers, Properties, Replacement, Root, Setters, TooLarge
from .sheet import Sheet

MAX_CELLS = 200_000
"""Each call loads them all. A million take 700 MB, and over 20 seconds."""

_CELL = re.compile(rb"[<:]c[ >]")
_RUN_FORMAT = "{*}r/{*}rPr"


class Workbook(Root):
    kind = "workbook"

    def __init__(self, path: str, data: bytes | None, batch: Batch) -> None:
        if data:
            _require_small(path, data)
        self._opened = open_workbook(path, data or blank_workbook())
        super().__init__(self._opened.book, batch)
        self._is_new = data is None
        self._grids = {self.node[sheet.title]: grid for sheet, grid in self._opened.file.grids()}

    @property
    def sheets(self) -> list[Sheet]:
        return [each for each in self.children if isinstance(each, Sheet)]

    def has_sheet(self, title: str) -> bool:
        return title.casefold() in map(str.casefold, self.node.sheetnames)

    def saved_result(self, sheet: Sheet, row: int, column: int) -> Any:
        """What the file says that a formula came to."""
        grid = self._grids.get(sheet.node)
        cell = grid.cells(grid.row(row)).get(column) if grid and row in grid.rows else None
        if cell is None or not (text := cell.findtext("{*}v")):
            return None
        with contextlib.suppress(ValueError):
            if cell.get("t", "n") == "n":
                return int(text) if text.lstrip("-").isdigit() else float(text)
        return text == "1" if cell.get("t") == "b" else text

    def has_own_formats(self, sheet: Sheet, place: Place) -> bool:
        """Whether parts of a cell's text had formats of their own in the file. openpyxl holds plain text."""
        return (sheet.node, *place) in self._with_own_formats

    @functools.cached_property
    def _with_own_formats(self) -> set[tuple[Any, int, int]]:
        file = self._opened.file
        tables = (parsed(file.read(part)) for part in file.related(file.main, "sharedStrings"))
        texts = (text for table in tables for text in table.iterfind("{*}si"))
        shared = {str(index) for index, text in enumerate(texts) if text.find(_RUN_FORMAT) is not None}
        return {
            (sheet, number, column)
            for sheet, grid in self._grids.items()
            for number, row in grid.rows.items()
            if shared or b"rPr" in row
            for column, cell in grid.cells(grid.row(number)).items()
            if cell.find(f"{{*}}is/{_RUN_FORMAT}") is not None
            or (cell.get("t") == "s" and cell.findtext("{*}v") in shared)
        }

    def find_children(self) -> Iterator[Sheet]:
        return (Sheet(self, each) for each in self.node.worksheets)

    def named(self, step: str) -> Element | None:
        """A sheet that the batch has renamed answers to both its names."""
        sheets = sorted(self.sheets, key=lambda each: each.is_removed)
        for title, sheet in [
            *((each.first_title, each) for each in sheets),
            *((each.step, each) for each in sheets),
        ]:
            if title.strip().casefold() == step.strip(" '").casefold() and not sheet.is_removed:
                return sheet
        title, cells = split_sheet(step)
        named = self.named(title) if title else None
        return named and named.named(cells)

    def names(self) -> list[str]:
        return [sheet.step for sheet in self.sheets if not sheet.is_removed]

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        return sum(sheet.replace(pattern, new) for sheet in self.find_children())

    def properties(self) -> Properties:
        return {"title": self.node.properties.title, "author": self.node.properties.creator}

    def setters(self) -> Setters:
        return self.about_setters(self.node.properties, "creator")

    def makers(self) -> Makers:
        return {"sheet": self._add_sheet}

    def _add_sheet(self, properties: Properties) -> Sheet:
        first = self.sheets[0]
        if self._is_new and self.node.sheetnames == ["Sheet1"] and not first.used:
            self.node.remove(first.node)  # It was only there since a workbook must have one.
            self.children.clear()
            self._is_new = False
        sheet = Sheet(self, self.node.create_sheet())
        sheet.set({"name": properties.pop("name", f"Sheet{len(self.node.sheetnames)}")})
        sheet.first_title = sheet.step
        return sheet

    def fill(self, given: Properties) -> list[str]:
        """A cell that holds only a field whose value is a number gets that number, so that sums work."""
        numbers = dict(_numbers_in(given))
        for cell in (cell for sheet in self.node.worksheets for cell in sheet._cells.values()):
            match = PLACEHOLDER.fullmatch(cell.value.strip()) if isinstance(cell.value, str) else None
            if match and folded(match[1]) in numbers:
                put_value(cell, numbers[folded(match[1])])
        return super().fill(given)

    def saved(self) -> bytes:
        file = self._opened.file
        warnings = self._opened.carry_over()
        for sheet in self.sheets:
            if sheet.removed_rows and not sheet.is_removed:
                rows = [Area(top=number, bottom=number) for number in sorted(sheet.removed_rows)]
                if broken := delete_rows(file, file.sheet(sheet.step), rows):
                    warnings.append(f"These referred to removed rows, and now show #REF!: {listed(broken)}.")
                warnings.append(f"In {sheet.step}, the rows below those that were removed have moved up.")
                sheet.is_removed = True  # Its paths are no longer the file's, so none is reported.
        for warning in [*warnings, *finish(file)]:
            self.batch.warn(warning)
        return file.zipped()


def _numbers_in(given: Any, name: str = "") -> Iterator[tuple[str, float]]:
    """By their fields' names, such as `items.1.price`."""
    if isinstance(given, dict | list):
        for key, value in given.items() if isinstance(given, dict) else enumerate(given, 1):
            yield from _numbers_in(value, f"{name}.{folded(str(key))}".removeprefix("."))
    elif type(given) in (int, float):
        yield name, given


def _require_small(path: str, data: bytes) -> None:
    rows = (row for _, grid in WorkbookFile(path, data).grids() for row in grid.rows.values())
    counts = itertools.accumulate(len(_CELL.findall(row)) or 1 for row in rows)
    if any(count > MAX_CELLS for count in counts):
        raise TooLarge(
            f"{path} has more than {MAX_CELLS:,} cells. Use read_workbook and edit_workbook for it."
        )

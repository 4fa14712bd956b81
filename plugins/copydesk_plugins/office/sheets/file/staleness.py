"""Forgetting the saved values of just those formulas that an edit can have changed."""

import bisect
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ..areas import Area, Place, area_or_none
from ..references import TOKEN, function_of, sheet_of
from .grid import Grid
from .workbook import WorkbookFile

_Source = tuple[str, Area] | None
"""Cells that a formula reads, by their sheet's folded title. None if that cannot be told from its text."""

_READING_ANYWHERE = {"INDIRECT", "OFFSET", "CELL", "ROW", "SHEET", "SHEETS", "FORMULATEXT", "ANCHORARRAY"}
_STRETCHING = re.compile(r"\b(?:SUMIF|AVERAGEIF)\(", re.IGNORECASE)
_MOST_PASSES = 20
_MOST_SPILLED = 100_000


class Changes:
    """Cells, in a form that can be asked quickly about a range."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._areas: dict[str, list[Area]] = defaultdict(list)
        self.names: set[str] = set()
        """Names and functions that stand for something else now, folded."""

    def __bool__(self) -> bool:
        return any(self._rows.values()) or any(self._areas.values()) or bool(self.names)

    def add(self, title: str, area: Area) -> "Changes":
        if area.size == 1:
            bisect.insort(self._rows[title.casefold()][area.left], area.top)
        else:
            self._areas[title.casefold()].append(area)
        return self

    def touch(self, title: str, area: Area) -> bool:
        return any(map(area.meets, self._areas[title])) or any(
            bisect.bisect_left(rows, area.top) < bisect.bisect_right(rows, area.bottom)
            for column, rows in self._rows[title].items()
            if area.left <= column <= area.right
        )


def forget_stale_values(file: WorkbookFile, changes: Changes) -> None:
    if not changes:
        return
    sources = _Sources(file, changes.names)
    fresh = [
        (
            sheet.title,
            grid,
            result_area(grid, cell, place),
            _as_read(formula, list(sources.of(formula, sheet.title))),
        )
        for sheet, grid in file.grids()
        for place, cell, formula in grid.formulas()
    ]
    stale: dict[Grid, list[Area]] = defaultdict(list)
    for passes in itertools.count():
        count, waiting, fresh = len(fresh), fresh[::-1] if passes else fresh, []
        for title, grid, area, read in waiting:
            if passes > _MOST_PASSES or any(each is None or changes.touch(*each) for each in read):
                changes.add(title, area)
                stale[grid].append(area)
            else:
                fresh.append((title, grid, area, read))
        if len(fresh) == count:
            break
    for grid, areas in stale.items():
        forget_values(grid, (place for area in areas for place in area.places()))


def forget_vague_values(file: WorkbookFile) -> None:
    """Of formulas such as INDIRECT or SUM(Jan:Dec!A1), which depend on the names and the order of sheets."""
    forget_stale_values(file, Changes().add("", Area()))


def forget_false_zeros(file: WorkbookFile) -> None:
    for _, grid in file.grids() if file.has_false_zeros else ():
        forget_values(grid, [place for place, cell, _ in grid.formulas() if cell.findtext(grid.v) == "0"])


def forget_values(grid: Grid, places: Iterable[Place]) -> None:
    for number, row in itertools.groupby(sorted(places), lambda place: place[0]):
        with grid.editing(number) as (_, cells):
            for cell in (cells[column] for _, column in row if column in cells):
                cell[:] = cell.findall(grid.f)
                for key in ("t", "vm"):
                    cell.attrib.pop(key, None)


def has_value(grid: Grid, cell: Any) -> bool:
    text = cell.findtext(grid.v)
    return bool(text) or (text is not None and cell.get("t") == "str") or cell.get("t") == "inlineStr"


def result_area(grid: Grid, cell: Any, place: Place) -> Area:
    """An array formula fills more cells than its own."""
    element = cell.find(grid.f)
    area = area_or_none(element.get("ref", "")) if element.get("t") in ("array", "dataTable") else None
    return area if area and area.size <= _MOST_SPILLED else Area(*place, *place)


class _Sources:
    def __init__(self, file: WorkbookFile, changed_names: set[str]) -> None:
        self._changed_names = changed_names
        self._tables = {
            table.name.casefold(): (sheet.title.casefold(), table.area)
            for sheet in file.sheets()
            for table in file.tables(sheet)
        }
        self._names: dict[str, list[str]] = defaultdict(list)
        for name in file.names():
            self._names[name.get("name", "").casefold()].append(name.text or "")

    def of(self, formula: str, home: str, *, is_name: bool = False) -> Iterator[_Source]:
        if not formula:
            yield None
        for token in TOKEN.finditer(formula):
            name = (token["name"] or token["function"] or "").casefold()
            if token["area"]:
                sheet, area = sheet_of(token) or home, area_or_none(token["area"])
                is_vague = ":" in sheet or (is_name and "$" not in token["area"])
                yield (sheet.casefold(), area) if area and not is_vague else None
            elif name in self._changed_names:
                yield None
            elif name in self._tables:
                yield self._tables[name]
            elif name in self._names and not is_name:
                for text in self._names[name]:
                    yield from self.of(text, home, is_name=True)
            elif name in self._names or token["own_columns"] or _is_unbounded(token):
                yield None


def _is_unbounded(token: re.Match[str]) -> bool:
    return token["sign"] == ":" or function_of(token) in _READING_ANYWHERE


def _as_read(formula: str, sources: list[_Source]) -> list[_Source]:
    """SUMIF stretches the range that it adds up to the size of the one that it tests."""
    known = [each for each in sources if each]
    if not known or len(known) < len(sources) or not _STRETCHING.search(formula):
        return sources
    down = max(area.bottom - area.top for _, area in known)
    across = max(area.right - area.left for _, area in known)
    return [(title, area._replace(bottom=area.top + down, right=area.left + across)) for title, area in known]

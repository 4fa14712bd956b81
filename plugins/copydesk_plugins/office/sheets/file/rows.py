"""Inserting and deleting rows, and stretching ranges over new ones, so that references stay right."""

import bisect
import re
from collections.abc import Callable
from typing import Any

from copydesk import InvalidInput

from ..areas import LAST_ROW, Area, Place, area_or_none
from ..references import moved, sheet_of, with_rows
from .markup import name_of, named, remove
from .rewriting import rewrite_all
from .staleness import Changes, forget_stale_values
from .workbook import Sheet, WorkbookFile

_Move = Callable[[Area], Area | None]

_COVERING = ("table", "autoFilter", "sortState", "sortCondition", "conditionalFormatting", "dataValidation")
_PLACED = ("mergeCell", "hyperlink", "ignoredError", "protectedRange", "comment", "threadedComment")
_OTHERS = ("dimension", "location", "sqref")


def insert_rows(file: WorkbookFile, sheet: Sheet, before: int, count: int) -> None:
    if max([before - 1, *file.grid(sheet.part).filled_rows()[-1:]]) + count > LAST_ROW:
        raise InvalidInput(f"That would push cells below row {LAST_ROW:,}. Clear the last rows first.")

    def move(area: Area) -> Area | None:
        top, bottom = (row + count * (row >= before) for row in (area.top, area.bottom))
        return area._replace(top=top, bottom=min(bottom, LAST_ROW)) if top <= LAST_ROW else None

    _shift(file, sheet, move, [Area(top=before, bottom=before)])


def delete_rows(file: WorkbookFile, sheet: Sheet, areas: list[Area]) -> list[str]:
    """Says what referred to nothing but these rows."""
    gone: list[int] = []
    for span in sorted(areas):
        gone += range(max(span.top, gone[-1] + 1 if gone else 1), span.bottom + 1)

    def move(area: Area) -> Area | None:
        top = area.top - bisect.bisect_left(gone, area.top)
        bottom = area.bottom - bisect.bisect_right(gone, area.bottom)
        return area._replace(top=top, bottom=bottom) if top <= bottom else None

    for table in file.tables(sheet):
        edges = {table.area.top, table.area.bottom} - {table.body.top, table.body.bottom}
        if not move(table.body) or not all(move(Area(top=row, bottom=row)) for row in edges):
            raise InvalidInput(f"The table {table.name} must keep its header, its totals and one row.")
    for rule in named(file.grid(sheet.part).frame, "conditionalFormatting", "dataValidation"):
        # Its formula is written for its first row, which may be among those that go.
        area = area_or_none((rule.get("sqref") or rule.findtext("{*}sqref") or "").partition(" ")[0])
        if area and move(area):
            down = next(row for row in area.rows if move(Area(top=row, bottom=row))) - area.top
            for formula in named(rule, "formula", "formula1", "formula2", "f") if down else ():
                formula.text = formula.text and moved(formula.text, down, 0)
    return _shift(file, sheet, move, areas)


def stretch(file: WorkbookFile, sheet: Sheet, data: Area, count: int) -> list[str]:
    """Make what covers the data cover as many rows more. Says which formulas, names and charts that was."""
    bottom = data.bottom + count

    def move(area: Area) -> Area:
        ends_there = data.bottom <= area.bottom < bottom and area.meets(data._replace(top=data.top - 1))
        return area._replace(bottom=bottom) if ends_there else area

    def rewrite(token: re.Match[str], home: str, place: Place | None) -> str:
        area = _area_on(sheet, token, home)
        if not area or ":" not in token["area"] or not area.top <= data.top <= area.bottom:
            return token[0]
        is_fixed = re.search(r"\$[0-9]+$", token["area"])
        if (
            not is_fixed
            and home == sheet.title
            and (not place or data._replace(top=data.bottom).holds(*place))
        ):
            return token[0]  # It goes with its own row, as a running total does.
        return (token["prefix"] or "") + with_rows(token["area"], move(area))

    for root in (file.grid(sheet.part).frame, *(table.root for table in file.tables(sheet))):
        for element in named(root, *_COVERING):
            if data.rows or name_of(element) in ("table", "autoFilter"):
                # Newer rules, such as data bars, have their range in an element.
                for holder in (element, *element.iterfind("{*}sqref")):
                    _move_ranges(holder, move)
    _move_pivot_sources(file, sheet, move)
    return rewrite_all(file, rewrite)


def _shift(file: WorkbookFile, sheet: Sheet, move: _Move, changed: list[Area]) -> list[str]:
    changes = Changes()
    for area in changed:
        changes.add(sheet.title, area)
    forget_stale_values(file, changes)
    grid = file.grid(sheet.part)
    grid.rewrite_formulas(lambda formula, _: formula, unshare=True)

    def broken(token: re.Match[str], home: str, place: Place | None) -> str:
        goes_too = place and home == sheet.title and not move(Area(*place, *place))
        area = _area_on(sheet, token, home)
        return "#REF!" if area and not move(area) and not goes_too else token[0]

    def rewrite(token: re.Match[str], home: str, place: Place | None) -> str:
        new = (area := _area_on(sheet, token, home)) and move(area)
        return (token["prefix"] or "") + with_rows(token["area"], new) if new else token[0]

    users = rewrite_all(file, broken)
    rewrite_all(file, rewrite)
    _move_arrays(file, sheet, move)
    grid.renumber(lambda row: (area := move(Area(top=row, bottom=row))) and area.top)
    parts = file.related(sheet.part, "table", "comments", "threadedComment", "pivotTable", "drawing")
    for root in (grid.frame, *map(file.tree, parts)):
        for element in named(root, *_COVERING, *_PLACED, *_OTHERS):
            _move_ranges(element, move)
        for corner in root.iterfind(".//{*}row"):
            corner.text = str(_moved_index(int(corner.text), move))
    for page_break in grid.frame.iterfind("{*}rowBreaks/{*}brk"):
        page_break.set("id", str(_moved_index(int(page_break.get("id", 0)), move)))
    for part in file.related(sheet.part, "vmlDrawing"):
        _move_notes(file.tree(part), move)
    _move_pivot_sources(file, sheet, move)
    return users


def _area_on(sheet: Sheet, token: re.Match[str], home: str) -> Area | None:
    is_there = token["area"] and (sheet_of(token) or home).casefold() == sheet.title.casefold()
    return area_or_none(token["area"]) if is_there else None


def _move_ranges(element: Any, move: _Move) -> None:
    name = name_of(element)
    key = next((key for key in ("ref", "sqref") if key in element.attrib), None)
    if not key and name != "sqref":
        return
    old = list(filter(None, map(area_or_none, (element.get(key) if key else element.text or "").split())))
    new = list(filter(None, map(move, old)))
    if name == "location" and [area.size for area in new] != [area.size for area in old]:
        raise InvalidInput("Those rows run through a pivot table. Only Excel can change it.")
    if new == old:
        return
    if not new or (name == "mergeCell" and new[0].size == 1):
        remove(element if key else element.getparent())
    elif key:
        element.set(key, " ".join(map(str, new)))
    else:
        element.text = " ".join(map(str, new))


def _move_arrays(file: WorkbookFile, sheet: Sheet, move: _Move) -> None:
    grid = file.grid(sheet.part)
    for (number, column), cell, _ in grid.formulas():
        formula = cell.find(grid.f)
        if (old := area_or_none(formula.get("ref", ""))) and (new := move(old)):
            if new.size != old.size or formula.get("t") == "dataTable":
                raise InvalidInput(f"That would disturb the array formula in {old}. Clear it first.")
            with grid.editing(number) as (_, cells):
                cells[column].find(grid.f).set("ref", str(new))


def _moved_index(index: int, move: _Move) -> int:
    """Drawings count rows from 0. One whose row goes moves to the next."""
    area = move(Area(top=index + 1))
    return area.top - 1 if area else index


def _move_notes(drawing: Any, move: _Move) -> None:
    for shape in named(drawing, "ClientData"):
        row, anchor = shape.find("{*}Row"), shape.find("{*}Anchor")
        if row is not None:
            if not move(Area(top=int(row.text) + 1, bottom=int(row.text) + 1)):
                remove(shape.getparent())
            row.text = str(_moved_index(int(row.text), move))
        if anchor is not None:
            numbers = enumerate(map(int, anchor.text.split(",")))
            anchor.text = ", ".join(str(_moved_index(n, move) if at in (2, 6) else n) for at, n in numbers)


def _move_pivot_sources(file: WorkbookFile, sheet: Sheet, move: _Move) -> None:
    for source in file.pivot_sources():
        area = area_or_none(source.get("ref", "")) if source.get("sheet") == sheet.title else None
        if area and (new := move(area)) and new != area:
            source.set("ref", str(new))

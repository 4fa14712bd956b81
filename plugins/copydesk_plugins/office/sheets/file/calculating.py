"""Giving formulas their values. LibreOffice calculates a bare copy, and only its results are taken."""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ...wording import listed
from ..areas import Area, Place, address
from ..formulas import KNOWN, reaches_outside
from ..references import TOKEN, function_of
from .grid import Grid
from .markup import add, child, escaped
from .rewriting import all_formulas
from .staleness import Changes, forget_stale_values, forget_values, has_value, result_area
from .workbook import WorkbookFile

MAX_CALCULATED_BYTES = 20_000_000
"""Of the sheets' XML: about 400,000 cells."""
CALCULATING_SECONDS = 60

_NEEDED = ("officeDocument", "worksheet", "sharedStrings", "styles", "table", "sheetMetadata")
_SEEING_THE_MACHINE = {"CELL", "INDIRECT"}
_GUARD = 'trap "" TERM; read -r _; kill 0; sleep 1; rm -rf "$0"; kill -KILL 0'


def calculate(file: WorkbookFile) -> list[str]:
    """Says which results are errors, and which formulas are left without a value."""
    missing = _without_values(file)
    if not missing:
        return []
    settings = child(file.root, "calcPr")
    settings.set("fullCalcOnLoad", "1")
    settings.attrib.pop("calcId", None)
    notes = []
    if _can_calculate(file) and (data := _converted(file.zipped(only=_NEEDED))):
        errors = _take_values(file, WorkbookFile("The calculated copy", data), missing)
        missing = _without_values(file)
        left = {(title, place) for title, places in missing.items() for place in places}
        if found := [f"{at[0]}!{address(*at[1])} ({code})" for at, code in errors.items() if at not in left]:
            notes.append(f"These formulas give errors: {listed(found)}.")
    if cells := [f"{title}!{address(*place)}" for title, places in missing.items() for place in places]:
        notes.append(
            f"These formulas have no value until a spreadsheet program opens the file: {listed(cells)}."
        )
    return notes


def _without_values(file: WorkbookFile) -> dict[str, dict[Place, tuple[Area, str]]]:
    found = {
        sheet.title: {
            place: (result_area(grid, cell, place), formula)
            for place, cell, formula in grid.formulas()
            if not has_value(grid, cell)
        }
        for sheet, grid in file.grids()
    }
    return {title: places for title, places in found.items() if places}


def _can_calculate(file: WorkbookFile) -> bool:
    if sum(len(row) for _, grid in file.grids() for row in grid.rows.values()) > MAX_CALCULATED_BYTES:
        return False
    return not any(
        _functions(formula) & _SEEING_THE_MACHINE or reaches_outside(formula.replace("HYPERLINK(", "IF("))
        for formula in all_formulas(file)
    )


def _converted(data: bytes) -> bytes | None:
    if not (program := shutil.which("soffice")):
        return None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "book.xlsx").write_bytes(data)
        options = [f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        with _process_group(folder) as group, contextlib.suppress(subprocess.SubprocessError, OSError):
            subprocess.run(
                [program, *options, "--convert-to", "xlsx", "--outdir", "out", "book.xlsx"],
                cwd=folder,
                env={"PATH": os.environ.get("PATH", ""), "HOME": name, "TMPDIR": name, "LANG": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=group,
                timeout=CALCULATING_SECONDS,
                check=True,
            )
            return (folder / "out" / "book.xlsx").read_bytes()
    return None


@contextlib.contextmanager
def _process_group(folder: Path) -> Iterator[int]:
    """It ends with the block. If this process is killed first, its leader ends it and removes the folder."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _GUARD, folder], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0
    ) as leader:
        try:
            yield leader.pid
        finally:
            os.killpg(leader.pid, signal.SIGKILL)


def _take_values(
    file: WorkbookFile, calculated: WorkbookFile, missing: dict[str, dict[Place, tuple[Area, str]]]
) -> dict[tuple[str, Place], str]:
    """Returns those that are errors."""
    errors: dict[tuple[str, Place], str] = {}
    doubtful = Changes()
    theirs = {sheet.title: grid for sheet, grid in calculated.grids()}
    for title, wanted in missing.items():
        grid = file.grid(file.sheet(title).part)
        understood = {place: text for place, _, text in theirs[title].formulas()} if title in theirs else {}
        areas = []
        for place, (area, formula) in wanted.items():
            # It writes a function that it lacks in small letters. Within IFERROR, nothing else would tell.
            text = understood.get(place, "")
            if text and all(name in KNOWN and f"{name}(" in text for name in _functions(formula)):
                areas.append(area)
            else:
                doubtful.add(title, area)
        places = sorted(place for area in areas for place in area.places())
        if places:
            found = _copy_values(calculated, theirs[title], grid, places)
            errors |= {(title, place): code for place, code in found.items()}
    forget_stale_values(file, doubtful)
    return errors


def _copy_values(calculated: WorkbookFile, source: Grid, grid: Grid, places: list[Place]) -> dict[Place, str]:
    errors = {}
    forget_values(grid, places)
    for number, in_row in itertools.groupby(places, lambda place: place[0]):
        results = source.cells(source.row(number))
        with grid.editing(number) as (row, cells):
            for column in (column for _, column in in_row if column in results):
                kind, text = results[column].get("t", "n"), results[column].findtext(source.v) or ""
                if kind == "s":
                    kind, text = "str", escaped(calculated.strings[int(text)])
                elif kind == "e":
                    errors[number, column] = text
                cell = grid.cell(row, cells, column)
                cell.set("t", kind)
                add(cell, "v").text = text
    return errors


def _functions(formula: str) -> set[str]:
    return set(map(function_of, TOKEN.finditer(formula))) - {""}

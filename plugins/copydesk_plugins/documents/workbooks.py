"""The cells of a workbook, as someone who opens it would understand them."""

import functools
import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

from copydesk import unescape_html

from .writing import merged_down

_Place = tuple[int, int]
"""A row and a column, from 1."""

# openpyxl gives these only if it holds every cell in memory, so they are picked from the sheet's XML.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_FORMULA = re.compile(rb'<c r="(\w+)"([^<>]*)><f[^<>]*>([^<]+)</f>(?:<v ?/>|<v>(0?)</v>)?</c>')
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|([$€£¥₹])|\[[^\]]*\]|[_*].|(.)')
_THREAD_NOTICE = re.compile(r"\[Threaded comment\].*?Comment:", re.DOTALL)


def visible_sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The name and the rows of each."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            yield sheet.title, _rows(archive, sheet)


def _rows(archive: zipfile.ZipFile, sheet: Any) -> Iterator[list[str]]:
    source = archive.read(sheet._worksheet_path)
    is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    formulas, notes = _uncalculated(source, is_stale), _notes(archive, sheet._worksheet_path)
    last_rows = {_place(first.decode()): _place(last.decode())[0] for first, last in _MERGED.findall(source)}
    merged: dict[int, tuple[int, str]] = {}  # By column, the last row of a merged cell and its text.
    sheet.reset_dimensions()  # Many programs write a wrong size.
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = {column: _shown(cell) for column, cell in enumerate(row, 1) if cell.value is not None}
        cells |= formulas.get(number, {})
        if cells:
            merged = {column: span for column, span in merged.items() if span[0] >= number}
            above = {column: text for column, (_, text) in merged.items()}
            for column, text in cells.items():
                if last := last_rows.get((number, column)):
                    merged[column] = last, merged_down(text)
            cells |= above
        for column, note in notes.pop(number, {}).items():
            cells[column] = f"{cells.get(column, '')} (note: {note})"
        yield [cells.get(column, "") for column in range(1, max(cells, default=0) + 1)]
    yield from ([f"(note: {note})"] for row in notes.values() for note in row.values())


def _place(reference: str) -> _Place:
    from openpyxl.utils.cell import coordinate_to_tuple

    return coordinate_to_tuple(reference)


def _uncalculated(source: bytes, is_stale: bool) -> dict[int, dict[int, str]]:
    """By row and column. A program that cannot calculate saves no value, or 0 with `fullCalcOnLoad`."""
    formulas: dict[int, dict[int, str]] = {}
    for reference, attributes, formula, zero in _FORMULA.findall(source):
        if is_stale or not (zero or b't="str"' in attributes):
            row, column = _place(reference.decode())
            formulas.setdefault(row, {})[column] = f"={unescape_html(formula.decode())}"
    return formulas


def _notes(archive: zipfile.ZipFile, path: str) -> dict[int, dict[int, str]]:
    """By row and column."""
    from defusedxml.ElementTree import fromstring
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.xml.constants import COMMENTS_NS

    notes: dict[int, dict[int, str]] = {}
    parts, listing = archive.namelist(), get_rels_path(path)  # type: ignore[no-untyped-call]
    links = get_dependents(archive, listing).find(COMMENTS_NS) if listing in parts else ()
    for target in (link.target for link in links if link.target in parts):
        for note in fromstring(archive.read(target)).iterfind(".//{*}comment"):
            row, column = _place(note.attrib["ref"].partition(":")[0])
            text = "".join(each.text or "" for each in note.iterfind(".//{*}t"))
            notes.setdefault(row, {})[column] = _THREAD_NOTICE.sub("", text).strip()
    return notes


def _shown(cell: Any) -> str:
    match value := cell.value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _figure(value, cell.number_format)
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _figure(value: float, number_format: str) -> str:
    """Unrounded, but with the per cent sign, leading zeros, currency or unit of its format."""
    before, pattern, after = _format_parts(number_format)
    if "%" in pattern:
        return f"{value * 100:.12g}%"
    if isinstance(value, int):
        return f"{before}{value:0{len(pattern) if set(pattern) == {'0'} else 1}}{after}"
    return f"{before}{value:.15g}{after}"


@functools.lru_cache(1000)
def _format_parts(number_format: str) -> tuple[str, str, str]:
    """The words before a positive number, its pattern and the words after it."""
    before = pattern = after = ""
    for *words, sign in _FORMAT_PART.findall(number_format.replace("General", "#")):
        if sign == ";":
            break
        if (
            sign.strip() and after.strip() and sign != "%"
        ):  # Words among the digits, as in a telephone number.
            return "", "", ""
        if sign.strip():
            pattern += sign
        elif pattern:
            after += "".join(words) + sign
        else:
            before += "".join(words) + sign
    if pattern.endswith(",") or "0" not in pattern.replace(
        "#", "0"
    ):  # Its words are of thousands, or not of it.
        return "", "", ""
    return before.lstrip(), pattern, after.rstrip()

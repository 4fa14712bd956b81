"""A worksheet's values. openpyxl's reader gives a formula or its value but not both, and skips no row."""

import bisect
import contextlib
import datetime
import functools
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import from_excel

from copydesk import InvalidInput

from ...wording import listed
from ..areas import Area, area_or_none, last_before_gap
from ..file.markup import is_set, named, text_of, unescaped
from ..file.workbook import Sheet, WorkbookFile, id_of
from .rows import Row, Value

_FILLED_COLUMN = re.compile(rb'<c r="([A-Z]+)[^>]*(?<!/)>\s*<(?!/)')
_UNUSUAL_CELL = re.compile(rb'<c(?! r=")[ >]|:c[ >]')
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_THREAD_NOTICE = re.compile(r"\[Threaded comment\].*?Comment:", re.DOTALL)


class Worksheet:
    def __init__(self, file: WorkbookFile, sheet: Sheet) -> None:
        if not sheet.has_cells:
            raise InvalidInput(f"{sheet.title} has no cells. It is a {sheet.relation.kind}.")
        self._file, self._sheet, self._grid = file, sheet, file.grid(sheet.part)
        self._readers = [_number_reader(code, file.epoch) for code in file.number_formats()]
        self._has_false_zeros = file.has_false_zeros
        self.title = sheet.title
        self.filled = self._grid.filled_rows()
        self.last_row = max(self.filled, default=0)

    def rows(self, area: Area) -> Iterator[Row]:
        first, last = bisect.bisect_left(self.filled, area.top), bisect.bisect_right(self.filled, area.bottom)
        for number in self.filled[first:last]:
            row = self._grid.row(number)
            values = {
                column: value
                for column, cell in self._grid.cells(row).items()
                if area.left <= column <= area.right and (value := self._value(cell, number, column))
            }
            if values:
                yield Row(number, values, is_set(row, "hidden"))

    def extent(self, *, with_strays: bool = True) -> Area | None:
        """Of the cells that are filled. The size that a sheet states is often wrong."""
        letters: set[bytes] = set()
        columns: set[int] = set()
        last = self.last_row if with_strays else last_before_gap(self.filled)
        for number in self.filled[: bisect.bisect_right(self.filled, last)]:
            if _UNUSUAL_CELL.search(xml := self._grid.rows[number]):
                columns.update(
                    at for at, cell in self._grid.cells(self._grid.row(number)).items() if len(cell)
                )
            else:
                letters.update(_FILLED_COLUMN.findall(xml))
        columns.update(column_index_from_string(each.decode()) for each in letters)
        right = max(columns, default=0) if with_strays else last_before_gap(sorted(columns))
        return Area(self.filled[0], min(columns), last, right) if columns else None

    def remarks(self, area: Area) -> list[str]:
        def within(root: Any, name: str) -> list[Any]:
            placed = ((each, area_or_none(each.get("ref", ""))) for each in named(root, name))
            return [each for each, place in placed if place and place.meets(area)]

        file, frame, part = self._file, self._grid.frame, self._sheet.part
        merged = [each.get("ref") for each in within(frame, "mergeCell")]
        hidden = [
            ":".join(dict.fromkeys(get_column_letter(int(each.get(key))) for key in ("min", "max")))
            for each in frame.iterfind("{*}cols/{*}col")
            if is_set(each, "hidden")
            and int(each.get("min")) <= area.right
            and int(each.get("max")) >= area.left
        ]
        remarks = ["This sheet is hidden."] * (self._sheet.state != "visible")
        remarks += [
            f"{label}: {listed(all_, 60)}"
            for label, all_ in (("Merged", merged), ("Hidden columns", hidden))
            if all_
        ]
        targets = {each.id: each.element.get("Target") for each in file.relations(part, "hyperlink")}
        for link in within(frame, "hyperlink"):
            target = "#".join(filter(None, (targets.get(id_of(link)), link.get("location"))))
            remarks.append(f"Link on {link.get('ref')}: {target}")
        for note in (
            note for each in file.related(part, "comments") for note in within(file.tree(each), "comment")
        ):
            text = _THREAD_NOTICE.sub("", "".join(map(text_of, note.iterfind("{*}text"))))
            remarks.append(f"Comment on {note.get('ref')}: {' '.join(text.split())}")
        return remarks

    def _value(self, cell: Any, row: int, column: int) -> Value | None:
        kind, text, formula = cell.get("t"), None, None
        for part in cell:
            if part.tag == self._grid.v:
                text = part.text or ""
            elif part.tag == self._grid.f:
                formula = self._grid.formula(part, row, column) or "TABLE()"
            elif kind == "inlineStr":
                text = text_of(part)
        if formula is None:
            return self._stored(cell, kind, text) if text else None
        if text is None or (not text and kind != "str") or (text == "0" and self._has_false_zeros):
            return Value("unsaved", "", None, formula)
        return (self._stored(cell, kind, text) or Value("text", ""))._replace(formula=formula)

    def _stored(self, cell: Any, kind: str | None, text: str) -> Value | None:
        match kind:
            case "s":
                return Value("text", string) if (string := self._file.strings[int(text)]) else None
            case None | "n":
                style = int(cell.get("s") or 0)
                try:
                    return (self._readers[style] if style < len(self._readers) else _plain)(text)
                except (ValueError, ArithmeticError):
                    return Value("text", text)
            case "b":
                return Value("truth", "TRUE" if text in ("1", "true") else "FALSE")
            case "e":
                return Value("error", text)
            case "d":
                return Value("date", text.removesuffix("Z").replace("T", " ").removesuffix(" 00:00:00"))
        return Value("text", text if kind == "inlineStr" else unescaped(text))


def _number_reader(code: str, epoch: datetime.datetime) -> Callable[[str], Value]:
    if is_date_format(code):
        return functools.lru_cache(10_000)(functools.partial(_date, epoch, is_timedelta_format(code)))
    digits = code.partition(";")[0]
    if "%" in _LITERAL.sub("", digits):
        return _percentage
    return functools.partial(_padded, digits) if re.fullmatch(r"0(?:(?:\\?[- ])?0)+", digits) else _plain


def _plain(text: str) -> Value:
    number = float(text)
    return Value("number", text if text.isdigit() else repr(number).removesuffix(".0"), number)


def _percentage(text: str) -> Value:
    return Value("number", f"{Decimal(repr(float(text))).scaleb(2).normalize():f}%", float(text))


def _padded(pattern: str, text: str) -> Value:
    """A postcode, an article number or the like, whose leading zeros are in its format."""
    value = _plain(text)
    return value._replace(text=value.text.zfill(pattern.count("0"))) if value.text.isdigit() else value


def _date(epoch: datetime.datetime, is_duration: bool, text: str) -> Value:
    if is_duration:
        minutes, seconds = divmod(round(abs(days := float(text)) * 86_400), 60)
        return Value("number", f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}", days)
    with contextlib.suppress(OverflowError, ValueError):
        moment = from_excel(float(text), epoch)
        return Value("date", str(moment).removesuffix(" 00:00:00"))
    return _plain(text)

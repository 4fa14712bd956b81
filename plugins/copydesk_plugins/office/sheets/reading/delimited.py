"""A CSV or TSV file, whatever its encoding, delimiter and decimal mark."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from copydesk import InvalidInput, decode_text

from ..areas import LAST_COLUMN, Area
from .figures import DATE_ORDERS, DECIMAL_MARKS, date_in, number_in
from .rows import Row, Value

SUFFIXES = (".csv", ".tsv", ".tab", ".txt")

_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_ROWS_SAMPLED = 2_000


class Delimited:
    """What could be read in two ways, such as 1.234 or 01/02/2026, is text unless other cells decide it."""

    def __init__(self, path: str, data: bytes, decimal_mark: str = "", *, finds_dates: bool = True) -> None:
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise InvalidInput(f"{path} is a workbook under another name. Rename it to .xlsx.")
        csv.field_size_limit(len(data) + 1)
        text = decode_text(data).text
        declared = _DECLARED.match(text)
        self._text = text[declared.end() :] if declared else text
        self._delimiter = declared[1] if declared else self._likely_delimiter()
        self.title = path.rpartition("/")[2]
        self.last_row = max(
            (number for number, cells in self._records() if any(map(str.strip, cells))), default=0
        )
        self._marks = {} if decimal_mark else self._habits(DECIMAL_MARKS, number_in)
        self._usual_mark = decimal_mark or _usual(self._marks, "" if self._delimiter == ";" else ".")
        self._date_order = _usual(self._habits(DATE_ORDERS, date_in), "") if finds_dates else None

    def rows(self, area: Area) -> Iterator[Row]:
        for number, cells in itertools.islice(self._records(), area.top - 1, area.bottom):
            values = {
                column: _value(text, self._marks.get(column, self._usual_mark), self._date_order)
                for column, text in enumerate(cells[area.left - 1 : area.right], area.left)
                if text.strip()
            }
            if values:
                yield Row(number, values)

    def remarks(self, area: Area) -> list[str]:
        return []

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        lines = io.StringIO(self._text, newline="")
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        for number in itertools.count(1):
            start = lines.tell()
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                lines.seek(start)
                cells = self._careless(lines.readline(), number)
            if len(cells) > LAST_COLUMN:
                raise InvalidInput(f"Row {number:,} has more than {LAST_COLUMN:,} columns.")
            yield number, cells

    def _careless(self, line: str, number: int) -> list[str]:
        """`"Big" mug` is clear enough. A quote that stays open would swallow cells."""
        if line.count('"') % 2:
            raise InvalidInput(
                f"Row {number:,} of {self.title} opens a quote that is not closed,"
                " or the file is cut off there."
            )
        return next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True))

    def _likely_delimiter(self) -> str:
        """csv.Sniffer is misled by title rows. Of two that do equally well, the comma is the decimal mark."""
        header, *lines = self._text[:2_000].splitlines()[:20] or [""]
        is_one_column = "," not in header and all(number_in(line, ",") is not None for line in lines if line)
        best = max(_DELIMITERS, key=self._regularity)
        return ";" if best == "," and is_one_column else best

    def _regularity(self, delimiter: str) -> tuple[int, int]:
        """How many rows it splits alike, and how few quotes it leaves in their cells."""
        lines = io.StringIO(self._text[:200_000], newline="")
        rows = list(itertools.islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 50))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        quotes = sum(cell.count('"') for row in rows for cell in row) if widths else 0
        return max(widths.values(), default=0), -quotes

    def _habits(self, ways: Sequence[str], read: Callable[[str, str], object]) -> dict[int, str]:
        """By column, from cells that can be read in only one way. It is empty where they disagree."""
        seen: dict[int, set[str]] = {}
        for _, cells in itertools.islice(self._records(), _ROWS_SAMPLED):
            for column, text in enumerate(cells, 1):
                if len(possible := [way for way in ways if read(text, way) is not None]) == 1:
                    seen.setdefault(column, set()).update(possible)
        return {column: found.pop() if len(found) == 1 else "" for column, found in seen.items()}


def _usual(habits: dict[int, str], otherwise: str) -> str:
    ways = set(habits.values()) or {otherwise}
    return ways.pop() if len(ways) == 1 else ""


@functools.lru_cache(50_000)
def _value(text: str, decimal_mark: str, date_order: str | None) -> Value:
    readings = {number_in(text, mark) for mark in decimal_mark or DECIMAL_MARKS} - {None}
    if len(readings) == 1:
        return Value("number", text.strip(), readings.pop())
    if date_order is not None and (date := date_in(text, date_order)):
        return Value("date", str(date))
    return Value("text", text.replace("\r\n", "\n").replace("\r", "\n"))

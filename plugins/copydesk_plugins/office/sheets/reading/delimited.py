"""A CSV or TSV file, whatever its encoding, delimiter and decimal mark."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from copydesk import InvalidInput, decode_text

from ..areas import LAST_COLUMN, Area
from .rows import Row, Value

SUFFIXES = (".csv", ".tsv", ".tab", ".txt")

_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_ROWS_SAMPLED = 2_000
_MOST_DIGITS = 15
_UNIT = r"[$€£¥%]"
_FIGURE = re.compile(
    rf"(\()?([-−])?(?:{_UNIT}\s?)?([-−])?([0-9.,][0-9.,'’\s]*?)([Ee][-+][0-9]{{1,2}})?\s?({_UNIT})?(?(1)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{other}'’\s][0-9]{{3}})+|(?=[{mark}]))(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_ISO_DATE = re.compile(r"[0-9]{4}-[01][0-9]-[0-3][0-9](?:[T ][0-9:.]+)?")


class Delimited:
    def __init__(self, path: str, data: bytes, decimal_mark: str = "") -> None:
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise InvalidInput(f"{path} is a workbook under another name. Rename it to .xlsx.")
        csv.field_size_limit(len(data) + 1)
        text = decode_text(data).text
        declared = _DECLARED.match(text)
        self._text = text[declared.end() :] if declared else text
        self._delimiter = declared[1] if declared else max(_DELIMITERS, key=self._regularity)
        self.title = path.rpartition("/")[2]
        self.last_row = max(
            (number for number, cells in self._records() if any(map(str.strip, cells))), default=0
        )
        self._marks, self._usual_mark = ({}, decimal_mark) if decimal_mark else self._decimal_marks()

    def rows(self, area: Area) -> Iterator[Row]:
        for number, cells in itertools.islice(self._records(), area.top - 1, area.bottom):
            values = {
                column: _value(text, self._marks.get(column, self._usual_mark))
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

    def _regularity(self, delimiter: str) -> tuple[int, int]:
        """How many rows it splits alike, and into how many. csv.Sniffer is misled by title rows."""
        lines = io.StringIO(self._text[:200_000], newline="")
        rows = itertools.islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 50)
        widths = Counter(map(len, rows))
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))

    def _decimal_marks(self) -> tuple[dict[int, str], str]:
        """By column and for the rest, from figures that can be read in only one way. Else `1.234` is text."""
        seen: dict[int, set[str]] = {}
        for _, cells in itertools.islice(self._records(), _ROWS_SAMPLED):
            for column, text in enumerate(cells, 1):
                if len(marks := [mark for mark in ".," if _number(text, mark) is not None]) == 1:
                    seen.setdefault(column, set()).update(marks)
        own = {column: "".join(marks) if len(marks) == 1 else "" for column, marks in seen.items()}
        everywhere = set(own.values()) or {"" if self._delimiter == ";" else "."}
        return own, everywhere.pop() if len(everywhere) == 1 else ""


@functools.lru_cache(50_000)
def _value(text: str, decimal_mark: str) -> Value:
    readings = {_number(text, mark) for mark in decimal_mark or ".,"} - {None}
    if len(readings) == 1:
        return Value("number", text.strip(), readings.pop())
    if _ISO_DATE.fullmatch(text.strip()):
        return Value("date", text.strip())
    return Value("text", text.replace("\r\n", "\n").replace("\r", "\n"))


def _number(text: str, decimal_mark: str) -> float | None:
    """Not what a number would spoil: 007, +49 30, or more digits than a cell keeps."""
    figure = _FIGURE.fullmatch(text.strip()) if len(text) < 40 else None
    if not figure or not _DIGITS[decimal_mark].fullmatch(figure[4]):
        return None
    whole, _, fraction = figure[4].partition(decimal_mark)
    whole = re.sub("[^0-9]", "", whole)
    if len(whole) > _MOST_DIGITS:
        return None
    sign = "-" if any(figure.group(1, 2, 3)) else ""
    number = float(f"{sign}{whole}.{fraction or 0}{figure[5] or ''}")
    return float(f"{number / 100:.15g}") if "%" in text else number

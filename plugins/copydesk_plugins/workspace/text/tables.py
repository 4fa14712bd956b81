"""CSV and TSV files, which stay text. Only the cells that must change are touched."""

import re
from collections import Counter
from collections.abc import Iterator

from ..paths import suffix_of

_SAMPLE_CHARACTERS = 20_000
_SAMPLE_ROWS = 20
_DECLARED = re.compile(r"sep=([,;\t|])[\r\n]")
_ROW = re.compile(r'(?:"[^"]*+"|[^\r\n])++(?:\r\n?|\n)?')
_FORMULA = re.compile(r"[\t\r]|\s*+[-=+@－＝＋＠]")
# Also a price, and the dash that stands for none.
_NUMBER = re.compile(r"\s*+[-+](?:[$€£¥]?[\d.,]++(?:[eE][-+]?\d++)? ?[%$€£¥]?)?\s*+")
# Where a spreadsheet that expects another delimiter would find a formula.
_FORMULA_WITHIN = re.compile(r"(?<=[,;\t])(?==)")


def is_table(path: str) -> bool:
    return suffix_of(path) in (".csv", ".tsv")


def delimiter_of(path: str, table: str) -> str:
    """The one that gives most rows the same number of cells."""
    if suffix_of(path) == ".tsv":
        return "\t"
    if declared := _DECLARED.match(table):
        return declared[1]
    rows = [re.sub(r'"[^"]*"', "", row[0]) for row in _first_rows(table)]

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(row.count(delimiter) for row in rows if delimiter in row)
        return max(((often, width) for width, often in widths.items()), default=(0, 0))

    # Of two that do equally well, the comma is the likelier to be part of the text.
    best = max("\t;,", key=regularity)
    return best if any(regularity(best)) else ","


def header_of(path: str, table: str) -> slice:
    """The first row that is mostly filled, since a title may stand above it."""
    cells = _cells(delimiter_of(path, table))
    rows = [(row, len(cells.findall(row[0]))) for row in _first_rows(table)]
    most = max((filled for _, filled in rows), default=0)
    for number, (row, filled) in enumerate(rows):
        if 2 * filled > most:
            # One that only names groups of columns has their own names below it.
            below = [each for each, more in rows[number + 1 : number + 2] if more > filled]
            has_names_below = below and not re.search(r"\d", below[0][0])
            return slice(row.start(), below[0].end() if has_names_below else row.end())
    return slice(0, 0)


def without_formulas(path: str, table: str, before: str = "") -> tuple[str, int]:
    """Put an apostrophe before each formula that was not there `before`, and count them."""
    cells = _cells(delimiter_of(path, table))
    theirs = {cell for cell in cells.findall(before) if _as_text(cell) != cell}
    guarded = cells.sub(lambda cell: cell[0] if cell[0] in theirs else _as_text(cell[0]), table)
    return guarded, len(guarded) - len(table)


def _first_rows(table: str) -> Iterator[re.Match[str]]:
    rows = _ROW.finditer(table, 0, _SAMPLE_CHARACTERS)
    return (row for row, _ in zip(rows, range(_SAMPLE_ROWS), strict=False))


def _cells(delimiter: str) -> re.Pattern[str]:
    """Matches each that is not empty, as it is written."""
    plain = f"[^{re.escape(delimiter)}\\r\\n]"
    return re.compile(f'"(?:[^"]++|"")*+"?{plain}*+|{plain}++')


def _as_text(cell: str) -> str:
    is_quoted = cell.startswith('"')
    value = cell.replace('"', "") if is_quoted else cell
    mark = "'" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else ""
    if is_quoted:
        return f'"{mark}{cell[1:]}'
    return mark + (_FORMULA_WITHIN.sub("'", cell) if "=" in cell else cell)

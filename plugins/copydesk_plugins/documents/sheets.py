"""Tables as text. Each row names its columns, so that it makes sense in whichever chunk it lands."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from typing import Any

from copydesk import decode_text

from .limits import MAX_CHARACTERS
from .markup import heading, one_line, paragraph

_DELIMITERS = "\t;,|"
_EXCELS_HINT = re.compile(r'"?sep=(.)"?(?:\r\n?|\n)')
_ROWS_SAMPLED = 50
_LONGEST_LABEL = 80


def csv_blocks(data: bytes) -> Iterator[str]:
    text = decode_text(data).text
    csv.field_size_limit(MAX_CHARACTERS)
    if hint := _EXCELS_HINT.match(text):
        return _records(_rows(text[hint.end() :], hint[1]))
    return _records(_rows(text, max(_DELIMITERS, key=lambda each: _regularity(text[:100_000], each))))


def workbook_blocks(data: bytes) -> Iterator[str]:
    """Formulas give the values that were last saved."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # Many programs write a wrong size.
        records = _records([_shown(cell) for cell in row] for row in sheet.iter_rows())
        if first := next(records, None):
            yield from (heading(2, sheet.title), first)
            yield from records


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> int:
    """How many rows it splits into the same number of cells. csv.Sniffer is misled by title rows."""
    widths = Counter(len(row) for row in itertools.islice(_rows(text, delimiter), _ROWS_SAMPLED))
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def _records(rows: Iterable[Sequence[str]]) -> Iterator[str]:
    filled = filter(any, ([one_line(cell) for cell in row] for row in rows))
    start = list(itertools.islice(filled, _ROWS_SAMPLED))
    widths = [sum(map(bool, row)) for row in start]
    # The header is the first row that is about as full as any. Those above it are titles.
    header = next((n for n, width in enumerate(widths[:-1]) if width > max(1, max(widths) / 2)), len(start))
    header += _only_groups_columns(start[header:])
    yield from (_record(row, ()) for row in start[:header])
    labels = start[header] if header < len(start) else []
    used = {n for row in start[header + 1 :] for n, cell in enumerate(row) if cell}
    yield from (paragraph(text) for n, text in enumerate(labels) if text and _is_left_out(text, n in used))
    yield from (_record(row, labels) for row in itertools.chain(start[header + 1 :], filled))


def _only_groups_columns(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has gaps, and the second has a name for each column of the figures below."""
    if len(rows) < 3 or not rows[0][0] or not all(rows[1]) or sum(map(bool, rows[0])) >= len(rows[1]):
        return False
    has_figures = [any(map(str.isdigit, "".join(row))) for row in rows[1:]]
    return not has_figures[0] and all(has_figures[1:])


def _is_left_out(label: str, is_used: bool) -> bool:
    return len(label) > _LONGEST_LABEL or not is_used


def _record(row: Sequence[str], labels: Sequence[str]) -> str:
    cells = itertools.zip_longest(labels, row, fillvalue="")
    return paragraph(
        "; ".join(f"{label[:_LONGEST_LABEL]}: {cell}" if label else cell for label, cell in cells if cell)
    )


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if cell.number_format.endswith("%"):
            return f"{value * 100:.12g}%"
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)

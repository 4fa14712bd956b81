"""CSV files and workbooks, as Markdown tables or as rows that name their columns."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from copydesk import decode_text

from . import workbooks
from .limits import MAX_CHARACTERS, check_length
from .writing import heading, one_line, paragraph, table

_DELIMITERS = "\t;,|"
_EXCELS_HINT = re.compile(r'"?sep=(.)"?(?:\r\n?|\n)')
_ROWS_SAMPLED = 50
_LONGEST_LABEL = 80


def csv_blocks(data: bytes, *, whole: bool = False) -> Iterator[str]:
    text = decode_text(data).text
    csv.field_size_limit(MAX_CHARACTERS)
    if hint := _EXCELS_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(text[:100_000], each))
    return (_tabulated if whole else _records)(_filled(_rows(text, delimiter)))


def workbook_blocks(data: bytes, *, whole: bool = False) -> Iterator[str]:
    for name, rows in workbooks.visible_sheets(data):
        blocks = (_tabulated if whole else _records)(_filled(rows))
        if first := next(blocks, None):
            yield from (heading(2, name), first)
            yield from blocks


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """A stray quote spoils only its own line. Read leniently, it would swallow the rows below."""
    lines = io.StringIO(text, newline="")
    parsed = functools.partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    while (start := lines.tell()) < len(text):
        try:
            yield next(parsed(lines, strict=True))
        except csv.Error:
            lines.seek(start)
            yield next(parsed([lines.readline()]))


def _regularity(text: str, delimiter: str) -> int:
    """How many rows it splits into the same number of cells. csv.Sniffer is misled by title rows."""
    widths = Counter(len(row) for row in itertools.islice(_rows(text, delimiter), _ROWS_SAMPLED))
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def _filled(rows: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    return filter(any, ([cell and one_line(cell) for cell in row] for row in rows))


def _tabulated(filled: Iterator[list[str]]) -> Iterator[str]:
    """Nothing is guessed but the titles above it, so a form or a second table below reads as it looks."""
    rows, length = [], 0
    for row in filled:
        rows.append(cells := {column: cell for column, cell in enumerate(row) if cell})
        check_length(length := length + sum(len(cell) + 3 for cell in cells.values()))
    left = min(map(min, rows), default=0)
    titles = next((n for n, cells in enumerate(rows) if cells.keys() != {left}), len(rows))
    yield from (paragraph(cells[left]) for cells in rows[:titles])
    columns = sorted({column for cells in rows[titles:] for column in cells})
    check_length(3 * len(columns) * len(rows[titles:]))
    yield table([cells.get(column, "") for column in columns] for cells in rows[titles:])


def _records(filled: Iterator[list[str]]) -> Iterator[str]:
    """Each row names its columns, so that it makes sense in whichever chunk it lands."""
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

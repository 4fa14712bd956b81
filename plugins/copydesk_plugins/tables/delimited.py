"""A CSV or TSV file. The standard parser does not say where a cell lies, which an edit in place needs."""

import codecs
import contextlib
import itertools
import re
from collections.abc import Iterator

from copydesk import DecodedText, InvalidInput, decode_text

from .grid import MAX_COLUMNS, SAMPLE_ROWS, Cell, Edits, Grid, Row, as_text, check_size, filled, used_width
from .headers import guess_header

DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|\Z)")
_QUOTED = r'"(?:[^"]++|"")*+"'
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|\A\s|\s\Z')


class _Syntax:
    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        mark = re.escape(delimiter)
        self._cell = re.compile(rf"( *+{_QUOTED} *+|[^{mark}\r\n]*+)({mark}|\r\n?|\n|\Z)")
        self._whole = re.compile(rf" *+{_QUOTED} *+")
        self._opening = re.compile(rf' *+"(?:[^"{mark}]++|"")*+"')

    def record(self, text: str, start: int) -> tuple[list[str], str, int]:
        """Its cells as they are spelled, its line end, and where the next record starts."""
        line = _LINE.match(text, start)
        assert line
        if '"' not in line[1]:
            return line[1].split(self.delimiter, MAX_COLUMNS), line[2], line.end()
        cells: list[str] = []
        while True:
            match = self._cell.match(text, start)
            assert match
            cell = match[1]
            # `"Big" mug` is careless but clear. A quote that runs on has swallowed other cells or rows.
            if cell.lstrip(" ").startswith('"') and not (
                self._whole.fullmatch(cell) or self._opening.match(cell)
            ):
                number = len(re.findall(r"\r\n?|\n", text[:start])) + 1
                raise InvalidInput(
                    f"Line {number:,} opens a quote that is not closed, or the file is cut off there."
                    ' Close it, and write a quote inside a cell as "".'
                )
            cells.append(cell)
            start = match.end()
            if match[2] != self.delimiter or len(cells) > MAX_COLUMNS:
                return cells, match[2], start

    def rows(self, text: str, start: int) -> Iterator[tuple[int, Row]]:
        while start < len(text):
            cells, _, end = self.record(text, start)
            yield start, [self._unquoted(cell) if '"' in cell else cell for cell in cells]
            start = end

    def _unquoted(self, cell: str) -> str:
        if not self._whole.fullmatch(cell):
            return cell
        return cell.strip(" ")[1:-1].replace('""', '"').replace("\r\n", "\n").replace("\r", "\n")


class Delimited(Grid):
    def __init__(self, data: bytes, usual_delimiter: str) -> None:
        self._file = decode_text(data)
        text = self._file.text
        declared = _DECLARED.match(text)
        self.delimiter = declared[1] if declared else _guess_delimiter(text, usual_delimiter)
        self._syntax = _Syntax(self.delimiter)
        self.rows, self._starts, cells = [], [], 0
        for start, row in self._syntax.rows(text, declared.end() if declared else 0):
            self.rows.append(row)
            self._starts.append(start)
            cells += len(row)
            check_size(len(self.rows), len(row), cells)
        self._starts.append(len(text))
        self.ends_in_a_line = not text.endswith(("\n", "\r"))

    @classmethod
    def new(cls, header: str, delimiter: str) -> "Delimited":
        """Without the mark, Excel takes UTF-8 for the local code page."""
        return cls(codecs.BOM_UTF8 + f"{header}\r\n".encode(), delimiter)

    def check_write(self, row: int, column: int, cell: Cell) -> None:
        if self._file.encoding == "cp1252":
            self._encoded(f"é {cell}")

    def edited(self, edits: Edits) -> bytes:
        text, starts = self._file.text, self._starts
        header, line_end, _ = self._syntax.record(text, starts[edits.header])
        line_end, model = line_end or "\r\n", self._syntax.record(text, starts[edits.last])[0]
        width = max(len(header), max(edits.changed.get(edits.header, ()), default=0) + 1)
        parts = [text[: starts[0]]]
        for index, (start, end) in enumerate(itertools.pairwise(starts)):
            grows = width > len(header) and index > edits.header and filled(self.rows[index])
            if index in edits.removed:
                pass
            elif index in edits.changed or grows:
                cells, own_end, _ = self._syntax.record(text, start)
                cells += [""] * (width - len(cells)) * (width > len(header))
                parts += [self._line(cells, edits.changed.get(index, {}), cells[:]), own_end]
            else:
                parts.append(text[start:end])
            if index == edits.last and edits.added:
                lines = line_end.join(self._line([""] * width, cells, model) for cells in edits.added)
                is_open = self.ends_in_a_line and end == len(text) and index not in edits.removed
                parts.append(line_end + lines if is_open else lines + line_end)
        return self._encoded("".join(parts))

    def _line(self, cells: list[str], changes: dict[int, Cell], model: list[str]) -> str:
        """A cell is quoted if it must be, or if the model's cells are."""
        quotes_all = all(_is_quoted(cell) for cell in model if cell) and any(model)
        cells += [""] * (max(changes, default=0) + 1 - len(cells))
        for column, cell in changes.items():
            text, old = as_text(cell), model[column] if column < len(model) else ""
            by_habit = _is_quoted(old) and not _NEEDS_QUOTES.search(old.strip()[1:-1])
            if quotes_all or by_habit or self._needs_quotes(text):
                text = '"' + text.replace('"', '""') + '"'
            cells[column] = text
        return self._syntax.delimiter.join(cells)

    def _needs_quotes(self, text: str) -> bool:
        bare = text if self.delimiter == "," else text.replace(",", "")
        return self._syntax.delimiter in text or bool(_NEEDS_QUOTES.search(bare))

    def _encoded(self, text: str) -> bytes:
        file = self._file
        with contextlib.suppress(UnicodeError, InvalidInput):
            data = file.byte_order_mark + text.encode(file.encoding)
            if decode_text(data).text == text:
                return data
        raise _cannot_hold(file, text)


def _cannot_hold(file: DecodedText, text: str) -> InvalidInput:
    strangers = (each for each in text if not each.encode(file.encoding, "ignore"))
    what = repr(character) if (character := next(strangers, None)) else "this text"
    name = "Windows-1252" if file.encoding == "cp1252" else file.encoding
    return InvalidInput(f"The file is saved as {name}, which cannot hold {what}. Save it as UTF-8.")


def _is_quoted(cell: str) -> bool:
    return cell.lstrip(" ").startswith('"')


def _guess_delimiter(text: str, usual: str) -> str:
    """The one that gives a header, and the most rows that fit it."""

    def merit(delimiter: str) -> tuple[float, int]:
        rows: list[Row] = []
        with contextlib.suppress(InvalidInput):
            rows.extend(row for _, row in itertools.islice(_Syntax(delimiter).rows(text, 0), SAMPLE_ROWS))
        widths = [len(row) for row in rows if filled(row)]
        header = guess_header(rows)
        width = max(widths, default=0) if header is None else len(rows[header])
        if width < 2:
            return 0, 0
        below = [row for row in rows[header or 0 :] if len(row) > 1]
        fits = sum(0 if used_width(row) > width else 1 if len(row) >= width else 0.9 for row in below)
        return fits / (2 if header is None else 1), width

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][0] else usual

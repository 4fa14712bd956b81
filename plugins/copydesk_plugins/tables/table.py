"""A grid read as a table: a header, columns with types, and rows with fields."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from copydesk import InvalidInput

from .columns import Column, clean, settle, survey
from .grid import SAMPLE_ROWS, Cell, Grid, Row, as_text, cell_at, filled, is_filled, used_width
from .guarding import unguarded
from .headers import KEY_NAMES, NOTE, PATH, continuation, field_names, guess_header, is_field, plain_name
from .keys import tidy_path
from .notes import NO_NOTE, Form, Note, blank_value, read_note, read_structure
from .numbers import read_number
from .settings import Settings

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|(?:sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
_RULE = re.compile(r"[-=_*`~]{3,}")


class Table:
    def __init__(self, grid: Grid, settings: Settings, warn: Callable[[str], None]) -> None:
        self.grid, self.rows, self.settings = grid, list(grid.rows), settings
        self.header = _find_header(self.rows, settings, warn)
        self._room = len(self.rows[self.header]) if grid.delimiter else None
        below = range(self.header + 1, len(self.rows))
        width = max(used_width(row) for row in self.rows[self.header :])
        self.headers = [as_text(cell_at(self.rows[self.header], column)) for column in range(width)]
        self.places = {name: column for column, name in enumerate(field_names(self.headers))}
        self.is_export = NOTE in self.places
        self.items = [index for index in below if used_width(self.rows[index])]
        """The rows that stand for pages."""
        self._check_end()
        if not self.is_export:
            self._set_aside_totals_and_remarks(warn)
            self._tell_paths_from_fields()
        self.chosen = [self._named_or_new(given) for given in settings.columns]
        self._usual_forms = self._count_forms()
        self.lost_columns = [
            each for each in self._usual_forms if each not in self.places and self.takes(each)
        ]
        texts = {self.named(given, "text") for given in settings.text}
        texts |= {self._named_or_new(settings.key)} if settings.key else set()
        self.columns = {
            name: survey(name, self._open_cells(name), is_text=name in texts)
            for name in self.places
            if is_field(name) and (self.takes(name) or name in texts)
        }
        settle(list(self.columns.values()), settings, grid.delimiter, is_export=self.is_export)

    def takes(self, name: str) -> bool:
        return not self.chosen or name in self.chosen

    def named(self, given: str, setting: str) -> str:
        """The column that a setting means, by its header or its field."""
        if (name := self._named_or_new(given)) in self.places:
            return name
        known = ", ".join(header.strip() for header in self.headers[:20] if header.strip())
        raise InvalidInput(f"The setting {setting} names {given!r}, which is no column. There are: {known}.")

    def _named_or_new(self, given: str) -> str:
        wanted, headed = plain_name(given).casefold(), zip(self.places, self.headers, strict=True)
        found = (name for name, header in headed if wanted in (name, plain_name(header).casefold()))
        return given if given in self.places else next(found, given)

    def cell(self, row: Row, name: str) -> Cell:
        """With its continuations, if it has any."""
        cell = cell_at(row, self.places[name]) if name in self.places else ""
        if continuation(name, 1) not in self.places:
            return cell
        rest = [as_text(cell_at(row, self.places[part])) for part in self.parts(name)[1:]]
        return as_text(cell) + "".join(map(unguarded, rest)) if any(rest) else cell

    def parts(self, name: str) -> list[str]:
        further = (continuation(name, number) for number in itertools.count(1))
        return [name, *itertools.takewhile(self.places.__contains__, further)]

    def key(self, row: Row, name: str) -> str:
        text = clean(as_text(self.cell(row, name)))
        if name == PATH:
            return tidy_path(text)
        return (self._note_or_none(row) or NO_NOTE).restored(name, text)

    def note(self, row: Row) -> Note:
        if note := self._note_or_none(row):
            return note
        raise InvalidInput("Its cell in the copydesk column is damaged. Restore it, or empty it.")

    def fields(self, row: Row) -> dict[str, Any]:
        """Raise `InvalidInput` if the row cannot be read."""
        if self._room is not None and len(row) > self._room and self._overflows(row):
            raise InvalidInput(
                f"It has more cells than the header. Quote any cell that holds {self.grid.delimiter!r},"
                " or name the column."
            )
        note, fields = self.note(row), {}
        for name in self.columns:
            cell = self.cell(row, name)
            if is_filled(cell) or name in note.forms:
                fields[name] = self.value(name, cell, note)
        return fields

    def _overflows(self, row: Row) -> bool:
        beyond = zip(row[self._room :], self.headers[self._room :], strict=False)
        return any(is_filled(cell) and not header for cell, header in beyond)

    def value(self, name: str, cell: Cell, note: Note) -> Any:
        column, form = self.columns.get(name) or Column(name), note.forms.get(name)
        if not is_filled(cell):
            return blank_value(name, form) if form else None
        if form == "text":
            return note.restored(name, unguarded(as_text(cell)))
        if form in ("tags", "json"):
            return read_structure(name, unguarded(cell) if isinstance(cell, str) else cell, form)
        if form in ("number", "boolean", "date"):
            return column.read(cell, form)
        # A cell that was filled in after the export is like the others in its column.
        if (usual := self._usual_forms.get(name)) in ("tags", "json"):
            with contextlib.suppress(InvalidInput):
                return read_structure(name, cell, usual)
        return column.read(cell, "text" if usual == "text" else None)

    def row_holding(self, keys: set[str]) -> int | None:
        """One that has swallowed the row of any of these keys, between two stray quotes."""
        delimiter = self.grid.delimiter or ""
        for index in self.items if delimiter and keys else ():
            cells = (cell for cell in self.rows[index] if isinstance(cell, str) and "\n" in cell)
            for line in (line for cell in cells for line in cell.split("\n")[1:]):
                parts = line.split(delimiter)
                if len(parts) >= max(len(self.headers) // 2, 2) and keys & {part.strip() for part in parts}:
                    return index
        return None

    def _note_or_none(self, row: Row) -> Note | None:
        return read_note(as_text(self.cell(row, NOTE))) if self.is_export else NO_NOTE

    def _count_forms(self) -> dict[str, Form]:
        notes = (self._note_or_none(self.rows[index]) for index in self.items if self.is_export)
        counts = Counter(pair for note in notes if note for pair in note.forms.items() if pair[1] != "null")
        return dict(pair for pair, _ in reversed(counts.most_common()))

    def _open_cells(self, name: str) -> Iterator[tuple[int, Cell]]:
        """Those whose value depends on how the column spells numbers and dates."""
        place, usual = self.places[name], self._usual_forms.get(name)
        for index in self.items:
            row = self.rows[index]
            form = (self._note_or_none(row) or NO_NOTE).forms.get(name, usual) if usual else None
            if form not in ("text", "tags", "json") and place < len(row):
                yield index, row[place]

    def _check_end(self) -> None:
        if self.grid.ends_in_a_line and self.items and self.items[-1] == len(self.rows) - 1:
            others = [self.header, *self.items[-SAMPLE_ROWS:-1]]
            if len(self.rows[-1]) < min(len(self.headers), *(len(self.rows[index]) for index in others)):
                raise InvalidInput(
                    f"The file ends in the middle of row {len(self.rows):,}, so it seems to be cut off."
                    " Get it again or, if it is whole, end that row with a line break."
                )

    def _set_aside_totals_and_remarks(self, warn: Callable[[str], None]) -> None:
        kept: list[int] = []
        for index in self.items:
            first, *rest = (as_text(cell).strip() for cell in filled(self.rows[index]))
            stands_apart = index - 1 != (kept[-1] if kept else self.header)
            if _TOTAL.fullmatch(first) and all(map(read_number, rest)):
                warn(f"Row {index + 1:,} holds totals, so it is no item.")
            elif not rest and len(self.headers) > 1 and _is_a_remark(first, stands_apart=stands_apart):
                warn(f"Row {index + 1:,} holds only a remark, so it is no item.")
            else:
                kept.append(index)
        self.items = kept

    def _tell_paths_from_fields(self) -> None:
        """Beside a key, a `path` such as `Home > Kitchen` is an ordinary field."""
        key = self.settings.key
        has_key = plain_name(key) != "path" if key else any(name in self.places for name in KEY_NAMES)
        cells = (as_text(self.cell(self.rows[index], PATH)).strip() for index in self.items)
        if has_key and "path" not in self.places and any(cell and cell[0] != "/" for cell in cells):
            self.places = {"path" if name == PATH else name: place for name, place in self.places.items()}


def _is_a_remark(text: str, *, stands_apart: bool) -> bool:
    """A sentence below an empty row, or a mere line such as `-----`."""
    return (stands_apart and (text.count(" ") > 1 or ": " in text)) or bool(_RULE.fullmatch(text))


def _find_header(rows: list[Row], settings: Settings, warn: Callable[[str], None]) -> int:
    if settings.header_row:
        if settings.header_row > len(rows) or not filled(rows[settings.header_row - 1]):
            raise InvalidInput(f"Row {settings.header_row:,} is empty. Correct the setting headerRow.")
        return settings.header_row - 1
    if not any(map(filled, rows)):
        raise InvalidInput("It is empty. A table needs at least a row that names its columns.")
    header = guess_header(rows, settings.key)
    if header is None:
        raise InvalidInput("No row seems to name the columns. Add one, or set headerRow to its number.")
    if any(len(filled(row)) > 1 for row in rows[:header]):
        warn(f"Row {header + 1} is taken as the header, and those above as notes. Set headerRow to choose.")
    return header

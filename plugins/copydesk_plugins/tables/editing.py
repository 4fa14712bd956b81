"""Putting fields into a table's cells. Nothing reaches the file until `saved` is asked for."""

import json
from collections.abc import Mapping
from typing import Any

from copydesk import InvalidInput

from .columns import Column
from .grid import MAX_CELL_LENGTH, Cell, Edits, Row, as_text, cell_at, check_size, is_filled
from .guarding import guarded
from .headers import NOTE, PATH, continuation, header_for, is_field
from .notes import NO_NOTE, Note, spelled
from .numbers import is_code, read_number
from .table import Table

PART_LENGTH = 30_000
"""Below the limit of a cell, so that there is room to edit."""
_USUAL_PLACES = {"title": -2, "description": -1, "body": 1}


class Editor:
    def __init__(self, table: Table, *, is_new: bool) -> None:
        self._table, self._is_new = table, is_new
        self._has_types = table.grid.delimiter is None
        self._first_new = len(table.rows)
        self._edits = Edits(header=table.header, last=max(table.items, default=table.header))
        self._cells = sum(map(len, table.rows))

    def put(self, index: int | None, type: str, fields: Mapping[str, Any], path: str | None) -> int:
        """Make a row, or a new one, hold these, and return its index. It is done wholly or not at all."""
        table = self._table
        row = [] if index is None else table.rows[index]
        note = Note.of(type, fields, has_types=self._has_types) if table.is_export else NO_NOTE
        if table.is_export and table.chosen:
            note = note.keeping(table.note(row), table.places.keys() - table.columns.keys())
        cells: dict[str, Cell] = {}
        for name in {**fields, **table.columns}:
            if not self._holds(row, name, fields.get(name), note):
                cells |= self._split(name, self._cell(name, fields.get(name), table.cell(row, name), note))
            elif name in note.forms and name not in table.places:
                cells[name] = ""
        if path is not None and path != table.key(row, PATH):
            cells[PATH] = path + "/" * path[-1].isspace()  # Cells are trimmed.
        if table.is_export and note != table.note(row):
            cells[NOTE] = note.text()
        index = len(table.rows) if index is None else index
        self._set(index, row, cells)
        return index

    def remove(self, index: int) -> None:
        self._table.grid.check_removal(index)
        self._edits.changed.pop(index, None)
        self._edits.removed.add(index)

    def saved(self) -> bytes | None:
        """None if nothing was changed."""
        table, edits = self._table, self._edits
        if not (edits.changed or edits.removed):
            return None
        changed = self._with_the_note_last() if self._is_new else edits.changed
        return table.grid.edited(
            Edits(
                header=edits.header,
                last=edits.last,
                changed={index: cells for index, cells in changed.items() if index < self._first_new},
                added=[cells for index, cells in changed.items() if index >= self._first_new],
                removed={index for index in edits.removed if index < self._first_new},
            )
        )

    def _with_the_note_last(self) -> dict[int, dict[int, Cell]]:
        table = self._table
        asked = {name: place for place, name in enumerate(table.chosen)} or _USUAL_PLACES
        order = sorted(table.places, key=lambda n: (n != PATH, n == NOTE, not is_field(n), asked.get(n, 0)))
        moved = {table.places[name]: place for place, name in enumerate(order)}
        rows = self._edits.changed | {table.header: dict[int, Cell](enumerate(table.headers))}
        return {index: {moved[old]: cell for old, cell in cells.items()} for index, cells in rows.items()}

    def _holds(self, row: Row, name: str, value: Any, note: Note) -> bool:
        cell = self._table.cell(row, name)
        if name not in note.forms and value in (None, "", [], {}):
            return not is_filled(cell)
        try:
            return same(self._table.value(name, cell, note), value)
        except InvalidInput:
            return False

    def _cell(self, name: str, value: Any, old: Cell, note: Note) -> Cell:
        column, form = self._table.columns.get(name) or self._new_column(name), note.forms.get(name)
        if form:
            value = spelled(value, form)
        elif value in (None, [], {}):
            value = ""
        elif isinstance(value, list | dict):
            value = json.dumps(value, ensure_ascii=False)
        elif isinstance(value, str):
            value = value.strip()
            if column.kind == "number" and is_code(value):
                return f"'{value}"  # Bare, it would turn the whole column into text.
            if column.kind == "number" and (number := read_number(value)) and not number.unit:
                value = number.value(".")
            elif column.kind != "text" and read_number(value):
                return guarded(value, has_types=False)  # Or the text -1 would come back as a number.
        if not isinstance(value, str) or (form or column.kind) == "date":
            cell = column.spell(value, old, has_types=self._has_types)
            if cell != value or not isinstance(value, str):
                return cell
        return guarded(value, has_types=self._has_types)

    def _new_column(self, name: str) -> Column:
        """It spells numbers as the others do."""
        other = next((each for each in self._table.columns.values() if each.kind == "number"), Column(""))
        mark = "," if self._table.settings.decimal == "comma" else other.mark
        return Column(name, mark=mark, proofs={"."} if self._table.is_export else set())

    def _split(self, name: str, cell: Cell) -> dict[str, Cell]:
        cells: dict[str, Cell] = dict.fromkeys(self._table.parts(name), "")
        is_limited = self._has_types or self._table.is_export
        if not (is_limited and isinstance(cell, str) and _units(cell) > MAX_CELL_LENGTH):
            return cells | {name: cell}
        step = PART_LENGTH if _units(cell) == len(cell) else PART_LENGTH // 2
        for number, start in enumerate(range(step, len(cell), step), 1):
            cells[continuation(name, number)] = guarded(cell[start : start + step], has_types=self._has_types)
        return cells | {name: cell[:step]}

    def _set(self, index: int, row: Row, cells: dict[str, Cell]) -> None:
        table, headers = self._table, list(self._table.headers)
        new = {}
        for name in (name for name in cells if name not in table.places):
            if name == PATH and "path" in table.places:
                raise InvalidInput("Its path differs from its key, and the column path holds something else.")
            new[name] = len(headers)
            headers.append(header_for(name, headers))
        placed = {new[name] if name in new else table.places[name]: cell for name, cell in cells.items()}
        placed = {place: cell for place, cell in placed.items() if not same(cell, cell_at(row, place))}
        growth = max(len(headers) - len(row), 0)
        check_size(index + 1, len(headers), self._cells + growth)
        for place in new.values():
            table.grid.check_write(table.header, place, headers[place])
        for place, cell in placed.items():
            table.grid.check_write(index, place, cell)
        for name, place in new.items():
            self._edits.changed.setdefault(table.header, {})[place] = headers[place]
            if is_field(name):
                table.columns[name] = self._new_column(name)
        table.headers, self._cells = headers, self._cells + growth
        table.places |= new
        table.rows[index : index + 1] = [[placed.get(at, cell_at(row, at)) for at in range(len(headers))]]
        if placed:
            self._edits.changed.setdefault(index, {}).update(placed)


def same(a: Any, b: Any) -> bool:
    """Unlike in Python, true is not 1."""
    if isinstance(a, list | dict):
        return json.dumps(a, sort_keys=True) == json.dumps(b, sort_keys=True)
    return isinstance(a, bool) == isinstance(b, bool) and bool(a == b)


def _units(cell: Cell) -> int:
    return len(as_text(cell).encode("utf-16-le")) // 2

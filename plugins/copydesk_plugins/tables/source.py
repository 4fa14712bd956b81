"""A CSV or XLSX file as a source."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from copydesk import CopydeskError, Entry, InvalidInput, Push, Source, SourceSetup, Unread

from .delimited import Delimited
from .disk import read_file, replace_file, seems_open
from .editing import Editor
from .grid import Grid, filled
from .headers import header_for
from .keys import entry_key, split_key
from .records import Records
from .remarks import remarks
from .settings import SUFFIXES, Settings
from .stamps import type_in, was_whole
from .table import Table

MOST_TYPED_FIELDS = 500
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class TableSource(Source):
    matches_paths = True
    defers_writes = True

    def __init__(self, setup: SourceSetup[Settings]) -> None:
        self._setup, self._settings = setup, setup.settings
        given = setup.home / Path(setup.settings.file).expanduser()
        self._path = given.parent.resolve() / given.name
        if self._path.suffix.lower() not in SUFFIXES:
            raise InvalidInput(f"Copydesk cannot read or write {given.name}. Save it as .xlsx or .csv.")
        sheet = self._settings.sheet
        self.origin = f"table:{self._path}" + (f"#{sheet.casefold()}" if sheet else "")
        self._data: bytes | None = None
        self._opened: tuple[Table, Editor] | None = None
        self._records: Records | None = None
        self._known_by: str | None = None
        self._said: set[str] = set()

    def content_types(self) -> Iterator[Mapping[str, Any]]:
        """Only for a type that was asked for. It takes other fields too, as a later edition may have more."""
        alias = self._setup.settings.type
        if self._opened and alias and alias.casefold() not in ("page", "data", "media"):
            table = self._opened[0]
            # A column that may hold lists, or whose kind is yet to be seen, is better left open.
            fields = [
                {"name": name, "type": column.kind}
                for name, column in table.columns.items()
                if column.kind and "@" not in name and column.model[:1] not in ("[", "{")
            ]
            yield {
                "alias": alias,
                "name": alias,
                "fields": [] if table.is_export else fields[:MOST_TYPED_FIELDS],
                "allowsOtherFields": True,
            }

    def pull(self, stamps: Mapping[str, str]) -> Iterator[Entry | Unread]:
        self.close()
        if self._setup.settings.type is None:
            self._settings = dataclasses.replace(self._settings, type=type_in(stamps.values()))
        labels = Counter(split_key(key)[0] for key in stamps)
        records = self._open(max(labels, key=labels.__getitem__, default=None))
        table, keyless = records.table, records.rows.get("", [])
        missing = {split_key(key)[1] for key in stamps} - records.rows.keys()
        self._check_edition(records, stamps, missing)
        # One of them may be a known row whose key was cleared.
        self.is_complete = not (missing and any(len(filled(table.rows[index])) > 1 for index in keyless))
        if not self.is_complete:
            self._warn(f"No page is deleted while a row lacks its {records.key_words}.")
        for remark in remarks(table):
            self._warn(remark)
        for index in keyless:
            reason = f"Its {records.key_words} is blank. Fill it in, or set key to another column."
            yield Unread(f"row {index + 1}", reason)
        for key in filter(None, records.rows):
            try:
                entry = records.entry(key)
            except InvalidInput as error:
                yield Unread(entry_key(records.label, key), error.message)
                continue
            yield Unread(entry.key) if stamps.get(entry.key) == entry.stamp else entry

    def _check_edition(self, records: Records, stamps: Mapping[str, str], missing: set[str]) -> None:
        """Refuse a file whose damage would pass for deletions."""
        table, name = records.table, self._path.name
        if missing and table.grid.ends_in_a_line and any(map(was_whole, stamps.values())):
            raise InvalidInput(
                f"{name} has lost rows and its last line break, so it seems to be cut off."
                " Get it again or, if it is whole, end its last row with a line break."
            )
        if (index := table.row_holding(missing)) is not None:
            raise InvalidInput(
                f"Row {index + 1:,} of {name} opens a quote that is not closed until a later row."
                ' Close it, and write a quote inside a cell as "".'
            )
        if stamps:
            self._check_columns(table)
        for unknown in (each for each in table.chosen if each not in table.places):
            self._warn(f"The setting columns names {unknown!r}, which is no column of {name}.")
        if self._known_by is None or self._known_by == records.label:
            return
        if len(missing) * 2 < len(stamps):  # The column has only been renamed.
            records.label = self._known_by
        elif not self._settings.key:
            raise InvalidInput(
                f"The rows of {name} are known by their {self._known_by.replace('/', 'path')}, and that"
                " column is gone. Put it back, or set key to another."
            )

    def _check_columns(self, table: Table) -> None:
        if table.lost_columns:
            raise CopydeskError(
                f"{self._path.name} has lost the column {table.lost_columns[0]}, so its pages would lose that"
                " field. To keep it, import the file under another name. To drop it, set columns to the"
                " fields that stay."
            )

    def read(self, key: str) -> Entry | None:
        column, own = split_key(key)
        records = self._open(column)
        self._check_columns(records.table)
        return dataclasses.replace(records.entry(own), key=key) if own in records.rows else None

    def write(self, wanted: Entry, current: Entry | None) -> Entry:
        if current is None:
            return self._open(self._known_by, may_create=True).write(wanted, None)
        column, own = split_key(current.key)
        written = self._open(column).write(wanted, own)
        return dataclasses.replace(written, key=entry_key(column, split_key(written.key)[1]))

    def remove(self, current: Entry) -> None:
        column, own = split_key(current.key)
        self._open(column).remove(own)

    def finish(self, push: Push) -> None:
        try:
            if self._opened and (data := self._opened[1].saved()):
                replace_file(self._path, data, self._data)
                if seems_open(self._path):
                    self._warn(f"{self._path.name} seems to be open. Saving it there would undo this.")
        finally:
            self.close()

    def close(self) -> None:
        self._data = self._opened = self._records = None

    def _open(self, known_by: str | None, *, may_create: bool = False) -> Records:
        try:
            if self._opened is None:
                self._opened = self._load(may_create)
            if self._records is None or known_by != self._known_by:
                if self._records is None or known_by != self._records.label:
                    self._records = Records(*self._opened, known_by, self._warn)
                self._known_by = known_by
        except InvalidInput as error:
            # It is about the file, so a push must not go on to the next entry.
            raise CopydeskError(f"{self._path.name}: {error.message}", code=error.code) from error
        return self._records

    def _load(self, may_create: bool) -> tuple[Table, Editor]:
        self._data = read_file(self._path)
        if self._data is None and not may_create:
            raise CopydeskError(f"There is no file {self._path}. Check the path.")
        is_new, settings = may_create and not self._data, self._settings
        if is_new:
            settings = dataclasses.replace(settings, header_row=1, text=[])
        table = Table(self._new_grid() if is_new else self._grid(self._data or b""), settings, self._warn)
        return table, Editor(table, is_new=is_new)

    def _grid(self, data: bytes) -> Grid:
        if data.startswith(_COMPOUND_FILE):
            raise InvalidInput("It is an old Excel file, or has a password. Save it as .xlsx, without one.")
        if data.startswith(_ZIP) or (data and self._delimiter is None):
            from .xlsx.workbook import Workbook

            return Workbook(data, self._settings, self._warn)
        return Delimited(data, self._delimiter or ",")

    def _new_grid(self) -> Grid:
        headers, key = ["path", "copydesk"], self._settings.key
        if key and key.casefold() != "path":
            headers.append(header_for(key.lower(), headers))
        if self._delimiter:
            return Delimited.new(self._delimiter.join(headers), self._delimiter)
        from .xlsx.workbook import Workbook

        return Workbook.new(headers, self._settings, self._warn)

    @property
    def _delimiter(self) -> str | None:
        return {".csv": ",", ".tsv": "\t"}.get(self._path.suffix.lower())

    def _warn(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._setup.warn(text)

"""A table's rows as entries, each found by its key."""

from collections.abc import Callable

from copydesk import Conflict, Entry, InvalidInput

from .columns import Column, clean
from .editing import Editor, same
from .grid import as_text
from .headers import PATH
from .keys import choose_key, entry_key, label, path_for
from .stamps import stamp_of
from .table import Table


class Records:
    def __init__(
        self, table: Table, editor: Editor, known_by: str | None, warn: Callable[[str], None]
    ) -> None:
        """`known_by` is the key column of earlier imports. It stands unless a setting names another."""
        self.table, self._editor = table, editor
        labelled = {label(name): name for name in table.places}
        given = table.settings.key
        self.key_name = (
            (given and table.named(given, "key")) or labelled.get(known_by or "") or self._choose(warn)
        )
        self.label = label(self.key_name)
        if self.key_name != PATH:
            table.columns[self.key_name] = Column(self.key_name, "text", is_always_text=True)
        self.rows: dict[str, list[int]] = {}
        """Those without a key are under the empty one."""
        for index in table.items:
            self.rows.setdefault(table.key(table.rows[index], self.key_name), []).append(index)

    def _choose(self, warn: Callable[[str], None]) -> str:
        table = self.table
        rows = [table.rows[index] for index in table.items]
        names = [PATH] * (PATH in table.places)
        for name, column in table.columns.items():
            if column.kind == "text" or (column.kind == "number" and not names) or not rows:
                names.append(name)
        return choose_key(names, lambda name: [table.key(row, name) for row in rows], warn)

    def entry(self, key: str) -> Entry:
        """Raise `InvalidInput`, naming the row, if it cannot be read."""
        first, *others = self.rows[key]
        if others:
            numbers = ", ".join(str(index + 1) for index in self.rows[key][:10])
            raise InvalidInput(
                f"Rows {numbers} have the same {self.key_words}."
                " Make them differ, or set key to another column."
            )
        table, row = self.table, self.table.rows[first]
        try:
            fields, type = table.fields(row), table.note(row).type or table.settings.type or "page"
        except InvalidInput as error:
            raise InvalidInput(f"Row {first + 1:,} cannot be read. {error.message}") from None
        path = table.key(row, PATH) or path_for(key)
        stamp = stamp_of([path, type, fields], table.settings.type, is_whole=not table.grid.ends_in_a_line)
        empty = [name for name in table.columns if name not in fields and name != "body"]
        return Entry(
            key=entry_key(self.label, key),
            path=path,
            type=type,
            fields=fields,
            empty_fields=empty,
            stamp=stamp,
        )

    @property
    def key_words(self) -> str:
        return self.key_name.lstrip("\0")

    def write(self, wanted: Entry, old_key: str | None) -> Entry:
        table, name = self.table, self.key_name
        fields = {
            field: value for field, value in wanted.fields.items() if table.takes(field) or field == name
        }
        if name == PATH:
            key = wanted.path
        else:
            if fields.get(name) is None or not as_text(fields[name]).strip():
                fields[name] = old_key or wanted.path.lstrip("/")
            key = clean(as_text(fields[name]))
        if key != old_key and key in self.rows:
            return self._already_there(key, fields, is_new=old_key is None)
        index = None if old_key is None else self.rows[old_key][0]
        now = "" if index is None else table.key(table.rows[index], PATH)
        needs_path = name == PATH or table.is_export or wanted.path != (now or path_for(key))
        index = self._editor.put(index, wanted.type, fields, wanted.path if needs_path else None)
        if old_key is not None:
            del self.rows[old_key]
        key = table.key(table.rows[index], name)
        self.rows.setdefault(key, []).append(index)
        return self.entry(key)

    def remove(self, key: str) -> None:
        self._editor.remove(self.rows[key][0])
        del self.rows[key]

    def _already_there(self, key: str, fields: dict[str, object], *, is_new: bool) -> Entry:
        """A push that broke off may have written it. Any other row is someone else's."""
        there = self.entry(key)
        if is_new and all(same(there.fields.get(name, ""), value) for name, value in fields.items()):
            return there
        raise Conflict(
            f"row {self.rows[key][0] + 1:,} has this {self.key_words} already, with other values."
            " Import the file first, or remove that row"
        )

"""Tables. Excel calls a file damaged if a table's columns are not named as its header cells are."""

import re
from typing import Any

from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table, TableColumn, TableFormula

from copydesk import InvalidInput

from ..areas import Place, area_of
from ..file.markup import (
    RELATION_ID,
    add,
    adopted,
    child,
    escaped,
    merge,
    named,
    parsed,
    remove,
    unescaped,
    written,
)
from ..file.rewriting import rewrite_all
from ..file.sheets import free_table_id
from ..file.workbook import SPREADSHEET_TYPE, WorkbookFile, id_of
from ..references import COLUMN_NAME

_MOST_HEADER_CHARACTERS = 255


class Tables:
    def __init__(self, file: WorkbookFile, part: str, sheet: Any) -> None:
        self._file, self._part, self._sheet = file, part, sheet
        self._loaded = {}
        for relation in file.relations(part, "table"):
            bare = parsed(file.read(relation.part))
            for extension in named(bare, "extLst"):
                extension.getparent().remove(extension)
            table: Any = Table.from_tree(bare)
            sheet.tables[table.name] = table
            self._loaded[id(table)] = table, relation, adopted(table.to_tree())

    def name_columns(self) -> dict[str, dict[str, str]]:
        """After their header cells. Returns the new names by table and old name, as formulas spell them."""
        renamed: dict[str, dict[str, str]] = {}
        for table in self._sheet.tables.values():
            area = area_of(table.ref)
            if not table.tableColumns and table.headerRowCount:
                table.autoFilter = AutoFilter(ref=table.ref)
            columns = list(table.tableColumns)[: len(area.columns)]
            while len(columns) < len(area.columns):
                number = max((each.id for each in columns), default=0) + 1
                columns.append(TableColumn(id=number, name=f"Column{number}"))
            table.tableColumns = columns
            for index, column in zip(area.columns, columns, strict=True) if table.headerRowCount else ():
                if name := self._heading(table, (area.top, index), unescaped(column.name)):
                    old, column.name = unescaped(column.name), escaped(name).replace("\n", "_x000a_")
                    if id(table) in self._loaded:
                        renamed.setdefault(table.displayName.casefold(), {})[_spelt(old).casefold()] = _spelt(
                            name
                        )
            if len({column.name.casefold() for column in columns}) < len(columns):
                raise InvalidInput(
                    f"Each header of the table {table.displayName} must differ from the others."
                )
        return renamed

    def save(self, changed: list[Place]) -> None:
        file, frame = self._file, self._file.grid(self._part).frame
        now = {id(table): table for table in self._sheet.tables.values()}
        for key, (table, relation, before) in self._loaded.items():
            if now.pop(key, None):
                self._describe_totals(table, changed)
                merge(file.tree(relation.part), before, adopted(table.to_tree()))
            else:
                remove(next(each for each in named(frame, "tablePart") if id_of(each) == relation.id))
                file.unrelate(relation)
        for table in now.values():
            table.id = free_table_id(file)
            xml = written(adopted(table.to_tree()))
            part = file.add("xl/tables/table{}.xml", xml, f"{SPREADSHEET_TYPE}.table+xml")
            add(
                child(frame, "tableParts"), "tablePart", {RELATION_ID: file.relate(self._part, "table", part)}
            )

    def _describe_totals(self, table: Any, changed: list[Place]) -> None:
        """A table repeats what is in its row of totals, and the two must agree."""
        area = area_of(table.ref)
        for place in changed if table.totalsRowCount else ():
            if place[0] == area.bottom and area.holds(*place):
                cell, column = self._sheet.cell(*place), table.tableColumns[place[1] - area.left]
                column.totalsRowLabel = column.totalsRowFunction = column.totalsRowFormula = None
                if cell.data_type == "f":
                    is_array = not isinstance(cell.value, str)
                    text = (cell.value.text if is_array else cell.value).removeprefix("=")
                    column.totalsRowFunction = "custom"
                    column.totalsRowFormula = TableFormula(array=is_array or None, attr_text=text)
                elif cell.data_type == "s":
                    column.totalsRowLabel = escaped(cell.value)

    def _heading(self, table: Any, place: Place, name: str) -> str:
        """The column's new name, if it has one."""
        cell = self._sheet._cells.get(place)
        if cell is None or cell.value == name:
            return ""
        if cell.value is None or cell.data_type == "f" or len(str(cell.value)) > _MOST_HEADER_CHARACTERS:
            raise InvalidInput(
                f"{cell.coordinate} is a header of the table {table.displayName},"
                f" and needs text of 1 to {_MOST_HEADER_CHARACTERS} characters."
            )
        cell._value, cell.data_type = str(cell.value).removesuffix(" 00:00:00"), "s"
        return "" if cell.value == name else str(cell.value)


def rename_columns(file: WorkbookFile, renamed: dict[str, dict[str, str]]) -> None:
    def rewrite(token: re.Match[str], home: str, place: Place | None) -> str:
        if not (names := renamed.get((token["name"] or "").casefold())):
            return token[0]
        return COLUMN_NAME.sub(lambda old: names.get(old[0].casefold(), old[0]), token[0])

    if renamed:
        rewrite_all(file, rewrite)


def _spelt(name: str) -> str:
    return re.sub(r"[\[\]#']", r"'\g<0>", name)

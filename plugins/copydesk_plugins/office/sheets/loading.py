"""Opening a workbook to edit it with openpyxl, and saving it so that all else stays as it was."""

import io
from collections.abc import Iterable
from typing import Any

import openpyxl
from openpyxl.packaging.core import DocumentProperties
from openpyxl.workbook.protection import WorkbookProtection

from copydesk import InvalidInput

from .areas import Area, area_or_none
from .file.calculating import calculate
from .file.markup import MAIN, adopted, insert, merge, named
from .file.sheets import add_sheet, delete_sheet, order_sheets, rename_sheets, show_a_visible_sheet
from .file.staleness import Changes, forget_false_zeros, forget_stale_values
from .file.workbook import Sheet, WorkbookFile
from .saving.names import load_names, names_of, save_names
from .saving.sheet import LoadedSheet
from .saving.styles import Styles
from .saving.tables import rename_columns


class Opened:
    """It can be saved once."""

    def __init__(self, file: WorkbookFile) -> None:
        if not file.root.tag.startswith(f"{{{MAIN}}}"):
            raise InvalidInput("A Strict Open XML workbook can only be read. Save it as an Excel Workbook.")
        self.file = file
        self.book: Any = openpyxl.Workbook()
        self.book.remove(self.book.worksheets[0])
        self.book.epoch = file.epoch
        self._styles = Styles(file, self.book)
        self._sheets: dict[Any, Sheet] = {}
        for sheet in file.sheets():
            made = (self.book.create_sheet if sheet.has_cells else self.book.create_chartsheet)(sheet.title)
            made.sheet_state = sheet.state
            self._sheets[made] = sheet
        self._loaded = {
            made: LoadedSheet(file, sheet.part, made)
            for made, sheet in self._sheets.items()
            if sheet.has_cells
        }
        load_names(file, self.book)
        self._names = names_of(self.book)
        for part in file.related("", "core-properties"):
            self.book.properties = _properties(file.tree(part))
        self._properties = adopted(self.book.properties.to_tree())

    def load(self, sheet: Any, rows: Iterable[int]) -> None:
        """A row must be loaded before its cells are read or changed."""
        if sheet in self._loaded:
            self._loaded[sheet].cells.load(rows)

    def saved(self) -> tuple[bytes, list[str]]:
        """The file, and warnings. A renamed or deleted sheet is followed in all that refers to it."""
        warnings = self.carry_over()
        warnings += finish(self.file)
        return self.file.zipped(), warnings

    def carry_over(self) -> list[str]:
        """Make the changes in `file`. Returns warnings."""
        file, book = self.file, self.book
        old = [sheet for sheet in self._sheets if sheet in book._sheets]
        warnings = []
        for sheet in [sheet for sheet in self._sheets if sheet not in old]:
            warnings += delete_sheet(file, self._sheets.pop(sheet))
        titles = {self._sheets[s].title: s.title for s in old if self._sheets[s].title != s.title}
        if titles:
            rename_sheets(file, titles)
        for sheet in [sheet for sheet in book.worksheets if sheet not in old]:
            self._sheets[sheet] = add_sheet(file, sheet.title)
            self._loaded[sheet] = LoadedSheet(file, self._sheets[sheet].part, sheet, is_new=True)
        order_sheets(file, [self._sheets[sheet].part for sheet in book._sheets])
        for sheet in book._sheets:
            if sheet.sheet_state != self._sheets[sheet].state:
                self._sheets[sheet].element.set("state", sheet.sheet_state)
        show_a_visible_sheet(file)
        changes = Changes()
        for sheet in book.worksheets:
            warnings += self._save_sheet(sheet, changes)
        self._styles.save()
        self._save_book(changes)
        if left_behind := {was: now for was, now in titles.items() if was not in book.sheetnames}:
            rename_sheets(file, left_behind)  # In what was written before the sheet got its new name.
        forget_stale_values(file, changes)
        return warnings + _about_pivots(file, changes)

    def _save_sheet(self, sheet: Any, changes: Changes) -> list[str]:
        loaded = self._loaded[sheet]
        renamed = loaded.tables.name_columns()
        places, warnings = loaded.save()
        rename_columns(self.file, renamed)
        if loaded.cells.hides_other_rows:
            changes.names |= {"subtotal", "_xlfn.aggregate"}
        for place in places:
            changes.add(sheet.title, Area(*place, *place))
        return warnings

    def _save_book(self, changes: Changes) -> None:
        file, book = self.file, self.book
        changes.names |= {
            name.casefold() for name in save_names(file, book._sheets, self._names, names_of(book))
        }
        for part in file.related("", "core-properties"):
            merge(file.tree(part), self._properties, adopted(book.properties.to_tree()))
        if book.security != WorkbookProtection():
            for old in named(file.root, "workbookProtection"):
                file.root.remove(old)
            insert(file.root, adopted(book.security.to_tree()))


def open_workbook(path: str, data: bytes) -> Opened:
    """With all its cells. Charts and pictures that it has are kept as they are, and are not in `book`."""
    opened = Opened(WorkbookFile(path, data))
    for sheet in opened.book.worksheets:
        opened.load(sheet, Area().rows)
    return opened


def blank_workbook() -> bytes:
    book = openpyxl.Workbook()
    book.worksheets[0].title = "Sheet1"
    book.properties.creator = None
    book.save(file := io.BytesIO())
    return file.getvalue()


def finish(file: WorkbookFile) -> list[str]:
    """What is left to do after the last change. Returns warnings."""
    for relation in file.relations(file.main, "calcChain"):  # Excel rebuilds it, but refuses a wrong one.
        file.unrelate(relation)
    forget_false_zeros(file)
    signed = ["Its digital signature no longer holds."] if file.related("", "origin") else []
    return signed + calculate(file)


def _properties(root: Any) -> Any:
    try:
        return DocumentProperties.from_tree(root)
    except (TypeError, ValueError):  # They are kept all the same, since only changes are carried over.
        return DocumentProperties()


def _about_pivots(file: WorkbookFile, changes: Changes) -> list[str]:
    tables = {
        table.name: (sheet.title, table.area) for sheet in file.sheets() for table in file.tables(sheet)
    }
    for source in file.pivot_sources():
        stated = source.get("sheet", ""), area_or_none(source.get("ref", "")) or Area()
        title, area = tables.get(source.get("name"), stated)
        if changes.touch(title.casefold(), area):
            return [f"A pivot table of {title} shows the old figures until someone refreshes it."]
    return []

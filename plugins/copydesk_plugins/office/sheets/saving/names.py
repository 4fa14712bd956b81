"""Defined names, among them those by which a file knows a sheet's filter and what is printed."""

from typing import Any

from openpyxl.utils import absolute_coordinate
from openpyxl.workbook.defined_name import DefinedName

from ..file.markup import add, child, is_set, remove
from ..file.workbook import WorkbookFile
from ..references import prefix_of

Names = dict[tuple[Any, str], str]
"""What each stands for, by its sheet or None, and its name."""


def load_names(file: WorkbookFile, book: Any) -> None:
    for element in file.names():
        name, owner = element.get("name", ""), _owner(element, book._sheets) or book
        if not name.startswith("_xlnm.") and hasattr(owner, "defined_names"):
            hidden = is_set(element, "hidden")
            owner.defined_names[name] = DefinedName(name, attr_text=element.text, hidden=hidden)


def names_of(book: Any) -> Names:
    names: Names = {(None, name): each.attr_text for name, each in book.defined_names.items()}
    for sheet in book.worksheets:
        names |= {(sheet, name): each.attr_text for name, each in sheet.defined_names.items()}
        filtered = sheet.auto_filter.ref and prefix_of(sheet.title) + absolute_coordinate(
            sheet.auto_filter.ref
        )
        own = {
            "_FilterDatabase": filtered,
            "Print_Area": sheet.print_area,
            "Print_Titles": sheet.print_titles,
        }
        names |= {(sheet, f"_xlnm.{name}"): text for name, text in own.items() if text}
    return names


def save_names(file: WorkbookFile, sheets: list[Any], before: Names, now: Names) -> list[str]:
    """`sheets` are in the file's order. Returns the names that changed."""
    changed = [key for key in before | now if before.get(key) != now.get(key)]
    for element in file.names():
        if (_owner(element, sheets), element.get("name")) in changed:
            remove(element)
    for sheet, name in (key for key in changed if key in now):
        keys = {"name": name} | ({"localSheetId": str(sheets.index(sheet))} if sheet else {})
        keys |= {"hidden": "1"} if name.endswith("_FilterDatabase") else {}
        add(child(file.root, "definedNames"), "definedName", keys).text = now[sheet, name]
    return [name for _, name in changed]


def _owner(element: Any, sheets: list[Any]) -> Any:
    index = int(element.get("localSheetId", len(sheets)))
    return sheets[index] if index < len(sheets) else None

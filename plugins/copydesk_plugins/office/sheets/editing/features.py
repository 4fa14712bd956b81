"""Tables, filters, names, links, comments and protection."""

import itertools
import re
from typing import Any
from urllib.parse import quote, urlsplit

from openpyxl.comments import Comment
from openpyxl.utils import absolute_coordinate
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.protection import SheetProtection
from openpyxl.worksheet.table import TABLESTYLES, Table, TableStyleInfo

from copydesk import InvalidInput

from ..areas import Area, area_of, area_or_none, split_sheet
from ..cells import checked_text, put_value, require_own
from ..file.rewriting import all_formulas
from ..file.staleness import result_area
from ..file.workbook import chosen
from ..references import prefix_of
from .editor import Editor
from .looks import require_free, style

MAX_ADDRESS_CHARACTERS = 2_000

_NAME = re.compile(r"(?![Rr]?[0-9]*[Cc]?[0-9]*\Z|_xl)[^\W\d][\w.]{0,254}")


def table(
    editor: Editor, range: str, name: str = "", style: str = "TableStyleMedium2", sheet: str = ""
) -> str:
    """The range's first row is its header."""
    cells, area = editor.located(sheet, range)
    _require_no_arrays(editor, cells.title, area)
    cells = editor.sheet(cells.title)
    taken = _names_taken(cells.parent) | {each.casefold() for each in cells.parent.defined_names}
    name = _checked_name(
        name or next(f"Table{n}" for n in itertools.count(1) if f"table{n}" not in taken), taken
    )
    if style not in TABLESTYLES:
        raise InvalidInput(
            "The style is TableStyleLight1 to 21, TableStyleMedium1 to 28 or TableStyleDark1 to 11."
        )
    area = area._replace(bottom=max(area.bottom, area.top + 1))
    require_free(cells, area)
    headings = [
        str(cell.value or "").casefold() for cell in editor.cells(cells, area._replace(bottom=area.top))
    ]
    if not all(headings) or len(set(headings)) < len(headings):
        raise InvalidInput(f"Each cell in the first row of {area} needs a header of its own.")
    if cells.auto_filter.ref and area.meets(area_of(cells.auto_filter.ref)):
        _show_filtered(editor, cells, cells.auto_filter)
        cells.auto_filter = AutoFilter()  # The table brings its own, and Excel refuses both.
    look = TableStyleInfo(name=style, showRowStripes=True)
    cells.add_table(Table(displayName=name, ref=str(area), tableStyleInfo=look))
    return f"Made {cells.title}!{area} the table {name}."


def delete_table(editor: Editor, name: str) -> None:
    """Its cells stay."""
    file = editor.file
    entry, found = file.table(name)
    if file.related(file.main, "slicerCache") or any(
        found.name == s.get("name") for s in file.pivot_sources()
    ):
        raise InvalidInput(f"{found.name} may feed a slicer or a pivot table. Only Excel can delete it.")
    uses = re.compile(rf"(?<![\w.]){re.escape(found.name)}(?![\w.])", re.IGNORECASE)
    if any(map(uses.search, all_formulas(file))):
        raise InvalidInput(f"Formulas refer to {found.name}. Change or clear them first.")
    cells = editor.sheet(entry.title)
    _show_filtered(editor, cells, cells.tables.pop(found.root.get("name")).autoFilter)


def filter_(editor: Editor, range: str = "A:XFD", remove: bool = False, sheet: str = "") -> None:
    """Puts filter buttons on the range's first row."""
    cells, area = editor.located(sheet, range)
    if not remove and any(area.meets(area_of(each.ref)) for each in cells.tables.values()):
        raise InvalidInput(f"{area} overlaps a table, which has filter buttons of its own.")
    _show_filtered(editor, cells, cells.auto_filter)
    cells.auto_filter = AutoFilter(ref=None if remove else str(area))


def name(editor: Editor, name: str, range: str = "", remove: bool = False, sheet: str = "") -> None:
    """Names a range, for formulas."""
    names = editor.opened.book.defined_names
    old = [each for each in names if each.casefold() == name.casefold()]
    if remove and not old:
        raise InvalidInput(f"There is no name {name!r}.")
    for each in old:
        del names[each]
    if not remove:
        title, rest = split_sheet(range)
        cells = editor.sheet(title or sheet)
        target = prefix_of(cells.title) + absolute_coordinate(str(area_of(rest)))
        names[name] = DefinedName(_checked_name(name, _names_taken(cells.parent)), attr_text=target)


def link(editor: Editor, range: str, to: str, text: str = "", sheet: str = "") -> None:
    """From a cell to an http, https or mailto address, or to Sheet!A1. An empty to removes it."""
    cell = editor.cell(sheet, range)
    require_own(cell)
    if text or (to and cell.value is None):
        put_value(cell, text or to)
    cell.hyperlink = _hyperlink(cell, to.strip()) if to else None
    if to:
        style(editor, cell.coordinate, color="#0563C1", underline=True)


def comment(editor: Editor, range: str, text: str, author: str = "Copydesk", sheet: str = "") -> None:
    """On a cell. An empty text removes it."""
    cell = editor.cell(sheet, range)
    require_own(cell)
    if len(author) > 54:
        raise InvalidInput("An author's name has at most 54 characters.")
    cell.comment = Comment(checked_text(text, "A comment"), author) if text else None


def protect(editor: Editor, password: str = "", remove: bool = False, sheet: str = "") -> None:
    """Against mistakes: it does not encrypt. Cells styled with locked false stay open."""
    cells = editor.sheet(sheet)
    old = cells.protection
    if old.sheet and (
        old.hashValue or old.password not in (None, SheetProtection(password=password).password)
    ):
        raise InvalidInput(f"{cells.title} has a password that was not given, or that only Excel can check.")
    if len(password) > 15 or not password.isascii():
        raise InvalidInput("A password has at most 15 ASCII characters.")
    locking = SheetProtection(sheet=True, autoFilter=False, password=password or None)
    cells.protection = SheetProtection() if remove else locking


def _show_filtered(editor: Editor, cells: Any, leaving: Any) -> None:
    """The rows that a filter hid would stay hidden without it."""
    if leaving and leaving.filterColumn:
        rows = area_of(leaving.ref).rows
        editor.opened.load(cells, rows)
        for number in cells.row_dimensions.keys() & rows:
            cells.row_dimensions[number].hidden = False


def _require_no_arrays(editor: Editor, title: str, area: Area) -> None:
    grid = editor.file.grid(editor.entry(title).part)
    for place, cell, _ in grid.formulas():
        if (filled := result_area(grid, cell, place)).size > 1 and filled.meets(area):
            raise InvalidInput(f"A table cannot hold the array formula that fills {filled}.")


def _hyperlink(cell: Any, to: str) -> Hyperlink:
    if len(to) <= MAX_ADDRESS_CHARACTERS and re.match(r"https?://[^\s/\\\[]|mailto:\S", to, re.IGNORECASE):
        return Hyperlink(ref="", target=quote(urlsplit(to).geturl(), safe="%/:?#[]@!$&'()*+,;="))
    title, rest = split_sheet(to.removeprefix("#"))
    if not (area := area_or_none(rest)):
        raise InvalidInput(
            "Link to Sheet!A1, or to an http, https or mailto address"
            f" of at most {MAX_ADDRESS_CHARACTERS:,} characters."
        )
    title = chosen(title, cell.parent.parent.sheetnames) if title else cell.parent.title
    return Hyperlink(ref="", location=f"{prefix_of(title)}{area}")


def _names_taken(book: Any) -> set[str]:
    return {table.displayName.casefold() for sheet in book.worksheets for table in sheet.tables.values()}


def _checked_name(name: str, taken: set[str]) -> str:
    if not _NAME.fullmatch(name) or area_or_none(name):
        raise InvalidInput(
            f"{name[:60]!r} cannot be a name. Use letters, digits and _, unlike a cell's address."
        )
    if name.casefold() in taken:
        raise InvalidInput(f"The name {name} is taken.")
    return name

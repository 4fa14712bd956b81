"""Operations on how cells look."""

import copy
import itertools
import re
from typing import Any, Literal

from openpyxl.cell.cell import MergedCell
from openpyxl.styles import PatternFill, Side
from openpyxl.worksheet.views import Selection
from PIL import ImageColor

from copydesk import InvalidInput

from ...wording import listed
from ..areas import Area, address, area_of, split_sheet
from ..reading.rows import ROWS_SAMPLED, header_among
from ..reading.worksheet import Worksheet
from ..saving.sheet import MAX_MERGED_CELLS
from .editor import Editor

_HEADER_FILL = "#1F3864"
_NAMED_FORMATS = {
    "general": "General",
    "text": "@",
    "integer": "#,##0",
    "number": "#,##0.00",
    "percent": "0.0%",
    "percentage": "0.0%",
    "date": "yyyy-mm-dd",
    "datetime": "yyyy-mm-dd hh:mm",
    "time": "hh:mm",
}
_FORMAT_CODE = re.compile(
    r'(?:"[^"]*"|[\\_*].|\[[^\[\]]+\]|general|am/pm|a/p|e[-+]|[dmyhs]|[^a-z"\\\[\]])+', re.IGNORECASE
)


def style(
    editor: Editor,
    range: str,
    bold: bool | None = None,
    italic: bool | None = None,
    underline: bool | None = None,
    strike: bool | None = None,
    font: str | None = None,
    size: float | None = None,
    color: str | None = None,
    fill: str | None = None,
    number_format: str | None = None,
    align: Literal["left", "center", "right", "general"] | None = None,
    valign: Literal["top", "center", "bottom"] | None = None,
    wrap: bool | None = None,
    border: Literal["none", "thin", "medium", "thick"] | None = None,
    locked: bool | None = None,
    sheet: str = "",
) -> None:
    """What is left out stays. A colour is #RRGGBB or a name. number_format is Excel's: #,##0.00 "€"."""
    if (size is not None and not 1 <= size <= 409) or (font is not None and not 0 < len(font) <= 31):
        raise InvalidInput("A font has a size of 1 to 409, and a name of 1 to 31 characters.")
    line = border and Side(style=None if border == "none" else border, color="FF808080")
    changes: dict[str, dict[str, Any]] = {
        "font": {"b": bold, "i": italic, "strike": strike, "name": font, "sz": size},
        "alignment": {"horizontal": align, "vertical": valign, "wrap_text": wrap},
        "border": dict.fromkeys(("left", "right", "top", "bottom"), line),
        "protection": {"locked": locked},
    }
    changes["font"] |= {"color": color and _colour(color)}
    changes["font"] |= {} if underline is None else {"u": "single" if underline else "none"}
    changes["font"] |= {"scheme": "none"} if font else {}  # The theme's font would win.
    whole: dict[str, Any] = {"number_format": number_format and _format_code(number_format)}
    if fill:
        whole["fill"] = PatternFill() if fill == "none" else PatternFill("solid", fgColor=_colour(fill))
    made: dict[bytes, Any] = {}  # A style takes long to make, and most cells begin with the same.
    for cell in editor.cells(*editor.located(sheet, range)):
        if (old := bytes(cell._style or b"")) not in made:
            _restyle(cell, changes, whole)
            made[old] = cell._style
        cell._style = copy.copy(made[old])


def merge(editor: Editor, range: str, sheet: str = "") -> None:
    """Only the first cell may be filled."""
    cells, area = editor.located(sheet, range)
    if not 1 < area.size <= MAX_MERGED_CELLS:
        raise InvalidInput(f"Merge 2 to {MAX_MERGED_CELLS:,} cells.")
    require_free(cells, area)
    _, *others = editor.cells(cells, area)
    if filled := [cell.coordinate for cell in others if cell.value is not None]:
        raise InvalidInput(f"Merging would lose what is in {listed(filled)}. Clear that first.")
    cells.merge_cells(str(area))


def unmerge(editor: Editor, range: str, sheet: str = "") -> None:
    title, rest = split_sheet(range)
    cells, area = editor.sheet(title or sheet), area_of(rest)
    for merged in [each for each in cells.merged_cells if area.meets(area_of(each.coord))]:
        cells.merged_cells.remove(merged)
        for place in area_of(merged.coord).places() if area_of(merged.coord).size <= MAX_MERGED_CELLS else ():
            if isinstance(cells._cells.get(place), MergedCell):
                old = cells._cells.pop(place)
                cells.cell(*place)._style = old._style


def freeze(editor: Editor, rows: int = 1, columns: int = 0, sheet: str = "") -> None:
    """Keeps them in view. 0 and 0 undo it."""
    if not (0 <= rows <= 100 and 0 <= columns <= 100):
        raise InvalidInput("Freeze 0 to 100 rows and columns.")
    cells = editor.sheet(sheet)
    cells.sheet_view.selection = [Selection()]
    cells.freeze_panes = str(Area(rows + 1, columns + 1, rows + 1, columns + 1))


def make_header(editor: Editor, cells: Any, area: Area) -> None:
    style(editor, str(area), bold=True, color="white", fill=_HEADER_FILL, valign="center", sheet=cells.title)
    if area.top == 1 and not cells.freeze_panes:
        cells.freeze_panes = "A2"


def align_header(editor: Editor, title: str) -> None:
    """Its names stand over the figures that they name, unless they were aligned on purpose."""
    rows = list(itertools.islice(Worksheet(editor.file, editor.entry(title)).rows(Area()), ROWS_SAMPLED))
    header = header_among(rows)
    below = next((row for row in rows if header and row.number > header.number), None)
    if not (header and below):
        return
    for column in header.values.keys() & below.values.keys():
        cell = editor.cell(title, address(header.number, column))
        if below.values[column].kind in ("number", "date", "unsaved") and not cell.alignment.horizontal:
            style(editor, cell.coordinate, align="right")


def require_free(cells: Any, area: Area) -> None:
    """Excel calls a file damaged in which tables and merged cells overlap."""
    taken = {f"the merged cells {each.coord}": each.coord for each in cells.merged_cells}
    taken |= {f"the table {table.displayName}": table.ref for table in cells.tables.values()}
    for what, ref in taken.items():
        if area.meets(area_of(ref)):
            raise InvalidInput(f"{area} overlaps {what}.")


def _restyle(cell: Any, changes: dict[str, dict[str, Any]], whole: dict[str, Any]) -> None:
    for aspect, keys in changes.items():
        if given := {key: value for key, value in keys.items() if value is not None}:
            changed = copy.copy(getattr(cell, aspect))
            for key, value in given.items():
                setattr(changed, key, value)
            setattr(cell, aspect, changed)
    for aspect, value in whole.items():
        if value:
            setattr(cell, aspect, value)


def _colour(text: str) -> str:
    try:
        red, green, blue, *_ = ImageColor.getrgb(f"#{text}" if re.fullmatch("[0-9A-Fa-f]{6}", text) else text)
    except ValueError as error:
        raise InvalidInput(f"{text[:40]!r} is no colour. Write #1F3864, or a name such as red.") from error
    return f"FF{red:02X}{green:02X}{blue:02X}"


def _format_code(text: str) -> str:
    code = _NAMED_FORMATS.get(text.lower(), text)
    if len(code) > 255 or not _FORMAT_CODE.fullmatch(code):
        raise InvalidInput(
            f'{text[:40]!r} is no number format. Put words in quotes, as in #,##0.00 "EUR",'
            f" or use: {', '.join(_NAMED_FORMATS)}."
        )
    return code

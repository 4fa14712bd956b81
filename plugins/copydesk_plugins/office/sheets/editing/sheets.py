"""Operations on whole sheets and rows."""

import copy

from copydesk import InvalidInput

from ...wording import listed
from ..areas import LAST_ROW, Area, area_of
from ..file import rows as file_rows
from ..file import sheets as file_sheets
from .editor import Editor, checked_title

MAX_SHEETS = 500
MAX_INSERTED_ROWS = 10_000
MAX_SPANS = 1_000


def add_sheet(editor: Editor, name: str) -> None:
    """At the end. Its columns are fitted to what this batch writes. In a new file it is the first."""
    if not editor.is_blank:
        editor.to_fit[file_sheets.add_sheet(editor.file, _free_title(editor, name)).part] = set()
    editor.entry(name)


def rename_sheet(editor: Editor, name: str, sheet: str = "") -> None:
    """Formulas, names and charts follow."""
    old = editor.entry(sheet).title
    others = [each.title for each in editor.file.sheets() if each.title != old]
    file_sheets.rename_sheets(editor.file, {old: checked_title(name, others)})


def copy_sheet(editor: Editor, name: str, sheet: str = "") -> None:
    """With its charts and tables."""
    editor.warnings += file_sheets.copy_sheet(editor.file, editor.entry(sheet), _free_title(editor, name))
    editor.entry(name)


def move_sheet(editor: Editor, position: int, sheet: str = "") -> None:
    """1 is the first."""
    moved = editor.entry(sheet).part
    parts = [each.part for each in editor.file.sheets() if each.part != moved]
    if not 1 <= position <= len(parts) + 1:
        raise InvalidInput(f"The position must be 1 to {len(parts) + 1}.")
    parts.insert(position - 1, moved)
    file_sheets.order_sheets(editor.file, parts)


def hide_sheet(editor: Editor, sheet: str, hidden: bool = True) -> None:
    file = editor.file
    editor.entry(sheet).element.set("state", "hidden" if hidden else "visible")
    file_sheets.show_a_visible_sheet(file)


def delete_sheet(editor: Editor, sheet: str) -> None:
    if not sheet:
        raise InvalidInput("Name the sheet to delete.")
    editor.warnings += file_sheets.delete_sheet(editor.file, editor.entry(sheet))
    file_sheets.show_a_visible_sheet(editor.file)


def insert_rows(editor: Editor, before: int, count: int = 1, sheet: str = "") -> None:
    """They look like the row above. References follow."""
    if not (0 < before <= LAST_ROW and 0 < count <= MAX_INSERTED_ROWS):
        raise InvalidInput(f"Insert 1 to {MAX_INSERTED_ROWS:,} rows before a row from 1 to {LAST_ROW}.")
    file_rows.insert_rows(editor.file, editor.with_cells(sheet), before, count)
    model = before - 1 if before > 2 else before + count  # The first row is a header, and no model.
    cells = editor.sheet(sheet)
    editor.opened.load(cells, [model])
    for column, cell in [
        (at[1], each) for at, each in cells._cells.items() if at[0] == model and each.has_style
    ]:
        for new in (
            editor.cells(cells, Area(before, column, before + count - 1, column)) if before > 1 else ()
        ):
            new._style = copy.copy(cell._style)


def delete_rows(editor: Editor, rows: list[str], sheet: str = "") -> None:
    """Such as [3, "7:9"], all as they are numbered now. References follow."""
    spans = [span.strip().replace("-", ":") for each in rows for span in each.split(",")]
    areas = sorted({area_of(span if ":" in span else f"{span}:{span}") for span in spans})
    if not 0 < len(areas) <= MAX_SPANS or not all(span.replace(":", "").isdigit() for span in spans):
        raise InvalidInput(f'Give 1 to {MAX_SPANS:,} rows by their numbers, such as [3, "7:9"].')
    if users := file_rows.delete_rows(editor.file, editor.with_cells(sheet), areas):
        editor.warnings.append(f"These referred to deleted rows, and now give #REF!: {listed(users)}.")


def _free_title(editor: Editor, title: str) -> str:
    taken = [sheet.title for sheet in editor.file.sheets()]
    if len(taken) >= MAX_SHEETS:
        raise InvalidInput(f"A workbook can be given {MAX_SHEETS} sheets.")
    return checked_title(title, taken)

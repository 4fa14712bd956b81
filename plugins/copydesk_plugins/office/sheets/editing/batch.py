"""A batch of operations on one workbook, from its bytes to its new bytes."""

from typing import Any

from ...operations import Operations
from ..areas import Area
from ..cells import require_legal
from ..file.markup import is_set
from ..file.workbook import SPREADSHEET_TYPE, WorkbookFile
from ..loading import blank_workbook, finish
from ..reading.delimited import SUFFIXES
from . import appending, drawings, features, importing, looks, sheets, sizes, values
from .editor import Editor

OPERATIONS = Operations(
    *(values.set_, values.formula, appending.append, importing.import_csv, values.clear),
    *(looks.style, looks.merge, looks.unmerge, looks.freeze, sizes.size),
    *(sheets.add_sheet, sheets.rename_sheet, sheets.copy_sheet, sheets.move_sheet),
    *(sheets.hide_sheet, sheets.delete_sheet, sheets.insert_rows, sheets.delete_rows),
    *(
        features.table,
        features.delete_table,
        features.filter_,
        features.name,
        features.link,
        features.comment,
        features.protect,
    ),
    *(drawings.chart, drawings.picture, drawings.delete_drawing),
)

_TYPES = {
    "xlsx": f"{SPREADSHEET_TYPE}.sheet.main+xml",
    "xltx": f"{SPREADSHEET_TYPE}.template.main+xml",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
    "xltm": "application/vnd.ms-excel.template.macroEnabled.main+xml",
}


def usage() -> str:
    return f"Nothing was changed. The operations are:\n{OPERATIONS.help()}"


def edit(
    path: str, data: bytes | None, target: str, operations: list[dict[str, Any]], files: dict[str, bytes]
) -> tuple[bytes, list[str], list[str]]:
    """The new file, what was done, and warnings of what was lost. Without data, a workbook is made."""
    for number, operation in enumerate(operations, 1):
        _require_legal(operation, f"Nothing was changed. Operation {number}")
    is_text = path.lower().endswith(SUFFIXES)
    file = WorkbookFile(path, blank_workbook() if data is None or is_text else data)
    editor = Editor(file, files, is_new=data is None or is_text)
    protected = [
        sheet for sheet, grid in file.grids() if is_set(grid.frame.find("{*}sheetProtection"), "sheet")
    ]
    done = []
    if is_text and data is not None:
        files[path] = data
        done.append(importing.import_csv(editor, path))
    done += filter(None, OPERATIONS.apply(editor, operations) if operations else ())
    for sheet in editor.file.sheets():
        if sheet.part in editor.to_fit:
            looks.align_header(editor, sheet.title)
            sizes.fit(editor, sheet.title, set(Area().columns) - editor.to_fit[sheet.part])
            _print_within_a_page(editor.sheet(sheet.title))
    file = editor.file
    done += [
        f"{sheet.title} is protected, and was edited all the same."
        for sheet in protected
        if file.grid(sheet.part).is_changed
    ]
    warnings = editor.warnings + _make_kind(file, target.rpartition(".")[2].lower())
    done += [*editor.remarks, *finish(file)]
    return file.zipped(), done, list(dict.fromkeys(warnings))


def _require_legal(given: Any, where: str) -> None:
    """The operations' own check would drop such characters without a word."""
    if isinstance(given, str):
        require_legal(given, where)
    elif isinstance(given, list | dict):
        for each in [*given, *given.values()] if isinstance(given, dict) else given:
            _require_legal(each, where)


def _print_within_a_page(cells: Any) -> None:
    cells.sheet_properties.pageSetUpPr.fitToPage, cells.page_setup.fitToHeight = True, 0
    if sum(column.width for column in cells.column_dimensions.values()) > 90:
        cells.page_setup.orientation = "landscape"


def _make_kind(file: WorkbookFile, suffix: str) -> list[str]:
    """Excel refuses a file that is not what its name says."""
    if file.type_of(file.main) != _TYPES[suffix]:
        file.set_type(file.main, _TYPES[suffix])
    macros = [] if suffix.endswith("m") else file.relations(file.main, "vbaProject")
    for relation in macros:
        file.unrelate(relation)
    return [f"A .{suffix} file cannot hold the macros. Save it as .xlsm to keep them."] if macros else []

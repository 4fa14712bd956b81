"""What a workbook holds."""

from collections.abc import Iterator

from ...wording import counted
from ..areas import last_before_gap
from ..file.drawings import drawn_on
from ..file.markup import is_set
from ..file.workbook import Sheet, WorkbookFile
from .worksheet import Worksheet


def overview(file: WorkbookFile) -> Iterator[str]:
    for sheet in file.sheets():
        yield f"Sheet {sheet.title!r}: {'; '.join(_about(file, sheet))}"
    for name in file.names():
        if not is_set(name, "hidden") and not name.get("name", "").startswith("_xlnm."):
            yield f"Name {name.get('name')} = {name.text}"
    if file.related(file.main, "vbaProject"):
        yield "It has macros."


def _about(file: WorkbookFile, sheet: Sheet) -> Iterator[str]:
    if sheet.state != "visible":
        yield "hidden"
    if sheet.has_cells:
        cells, frame = Worksheet(file, sheet), file.grid(sheet.part).frame
        extent = cells.extent()
        yield f"{extent}, {counted(len(cells.filled), 'filled row')}" if extent else "empty"
        if (last := last_before_gap(cells.filled)) < cells.last_row:
            yield f"a long gap follows row {last}"
        if is_set(frame.find("{*}sheetProtection"), "sheet"):
            yield "protected"
        yield from (f"filter {each.get('ref')}" for each in frame.iterfind("{*}autoFilter"))
    else:
        yield "no cells"
    yield from (f"table {table.name} {table.area}" for table in file.tables(sheet))
    for pivot in map(file.tree, file.related(sheet.part, "pivotTable")):
        yield from (f"pivot table {place.get('ref')}" for place in pivot.iterfind("{*}location"))
    yield from map(str, drawn_on(file, sheet))

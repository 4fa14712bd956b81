"""One worksheet, as openpyxl has it and as the file has it."""

import copy
import io
from typing import Any

from openpyxl.cell.cell import MergedCell
from openpyxl.worksheet._reader import WorksheetReader
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.merge import MergedCellRange

from ..areas import Area, Place, area_or_none
from ..file.markup import merge, named, parsed, written
from ..file.workbook import WorkbookFile
from .cells import Cells
from .drawings import save_drawings
from .notes import Comments, Links
from .tables import Tables

MAX_MERGED_CELLS = 100_000

_READ_APART = ("extLst", "hyperlinks", "mergeCells", "tableParts", "customSheetViews", "AlternateContent")
_SETTINGS = (
    *("properties", "views", "format", "cols", "protection", "filter", "merged_cells", "formatting"),
    *("validations", "print", "margins", "page", "header", "breaks"),
)


class LoadedSheet:
    def __init__(self, file: WorkbookFile, part: str, sheet: Any, *, is_new: bool = False) -> None:
        self._file, self._part, self.sheet = file, part, sheet
        self._frame = file.grid(part).frame
        if not is_new:
            self._load_settings()
        self.cells = Cells(file, file.grid(part), sheet)
        self.tables = Tables(file, part, sheet)
        self._links, self._comments = Links(file, part, sheet), Comments(file, part, sheet)
        self._settings = parsed(b"<worksheet/>") if is_new else _settings_of(sheet)
        self.cells.load({place[0] for place in sheet._cells})

    def save(self) -> tuple[list[Place], list[str]]:
        """The cells whose content changed, and warnings."""
        changed = self.cells.save()
        settings = _settings_of(self.sheet)
        if written(settings) != written(self._settings):
            merge(_with_sorted_merges(self._frame), self._settings, settings)
        self._links.save()
        self.tables.save(changed)
        save_drawings(self._file, self._part, self.sheet)
        self._cover(changed)
        return changed, self._comments.save()

    def _load_settings(self) -> None:
        bare = copy.deepcopy(self._frame)
        for element in named(bare, *_READ_APART):
            element.getparent().remove(element)
        reader: Any = WorksheetReader(self.sheet, io.BytesIO(written(bare)), [], False, False)
        reader.bind_all()
        room = MAX_MERGED_CELLS
        for area in filter(
            None, (area_or_none(each.get("ref", "")) for each in named(self._frame, "mergeCell"))
        ):
            self.sheet.merged_cells.ranges.add(MergedCellRange(self.sheet, str(area)))
            if area.size <= room:
                room -= area.size
                for place in list(area.places())[1:]:
                    self.sheet._cells[place] = MergedCell(self.sheet, *place)

    def _cover(self, places: list[Place]) -> None:
        """Some readers look no further than the size that a sheet states."""
        for stated in named(self._frame, "dimension") if places else ():
            old = area_or_none(stated.get("ref", "")) or Area(1, 1, 1, 1)
            rows, columns = zip(old[:2], old[2:], *places, strict=True)
            last = max(self._file.grid(self._part).rows)
            stated.set("ref", str(Area(min(rows), min(columns), max(last, *rows), max(columns))))


def _settings_of(sheet: Any) -> Any:
    """The sheet as openpyxl would write it, without what is saved apart."""
    sheet.column_dimensions.to_tree()  # This finds the depth of their outline, which is written before them.
    writer: Any = WorksheetWriter(sheet, io.BytesIO())
    for setting in _SETTINGS:
        getattr(writer, f"write_{setting}")()
    return _with_sorted_merges(parsed(writer.read()))


def _with_sorted_merges(root: Any) -> Any:
    """openpyxl keeps them in a set."""
    for merged in named(root, "mergeCells"):
        merged[:] = sorted(merged, key=lambda each: each.get("ref"))
    return root

"""What the operations of one batch share."""

from collections.abc import Iterator
from typing import Any

from copydesk import InvalidInput

from ..areas import LAST_COLUMN, LAST_ROW, Area, area_of, split_sheet
from ..file.markup import escaped
from ..file.workbook import Sheet, WorkbookFile, chosen
from ..loading import Opened
from ..reading.worksheet import Worksheet

MAX_CELLS = 1_200_000
"""That one batch may write or format."""


class Editor:
    """Cells are edited through openpyxl, and whole rows and sheets in the file. It switches as needed."""

    def __init__(self, file: WorkbookFile, files: dict[str, bytes], *, is_new: bool) -> None:
        self._files = files
        self.warnings: list[str] = []
        """About what is lost or broken."""
        self.remarks: list[str] = []
        self.is_blank = is_new
        """Whether the one sheet of a new workbook is still unused, so that it can take any name."""
        self.to_fit = {sheet.part: set[int]() for sheet in file.sheets() if is_new}
        """New sheets, each with the columns that were given a width."""
        self._file = file
        self._opened: Opened | None = None
        self._current = next((s.part for s in file.sheets() if s.has_cells and s.state == "visible"), "")
        self._room = MAX_CELLS

    @property
    def file(self) -> WorkbookFile:
        """With all changes so far. Objects of openpyxl's from before are of no use afterwards."""
        if opened := self._opened:
            self._opened = None
            self.warnings += opened.carry_over()
        return self._file

    @property
    def opened(self) -> Opened:
        self._opened = self._opened or Opened(self._file)
        return self._opened

    def fetched(self, path: str) -> bytes:
        if path not in self._files:
            raise InvalidInput("Set file to the path of a file in the workspace.")
        return self._files[path]

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def entry(self, title: str) -> Sheet:
        """Without a title, the sheet that was used last, or else the first."""
        if self.is_blank and title:
            self.file.sheets()[0].element.set("name", escaped(checked_title(title, [])))
        self.is_blank = False
        sheets = self._file.sheets()
        sheet = (
            self._file.sheet(title)
            if title
            else next((s for s in sheets if s.part == self._current), sheets[0])
        )
        self._current = sheet.part
        return sheet

    def with_cells(self, title: str) -> Sheet:
        if not (entry := self.entry(title)).has_cells:
            raise InvalidInput(f"{entry.title} has no cells. Name another sheet.")
        return entry

    def sheet(self, title: str) -> Any:
        title = self.with_cells(title).title
        return self.opened.book[title]

    def located(self, title: str, cells: str) -> tuple[Any, Area]:
        """Whole rows and columns end where the sheet's content does."""
        own_title, rest = split_sheet(cells)
        area, entry = area_of(rest), self.entry(own_title or title)
        if area.size > 1 and (area.bottom == LAST_ROW or area.right == LAST_COLUMN):
            used = Worksheet(self.file, entry).extent(with_strays=False) or Area(1, 1, 1, 1)
            bottom = max(area.top, used.bottom) if area.bottom == LAST_ROW else area.bottom
            right = max(area.left, used.right) if area.right == LAST_COLUMN else area.right
            area = area._replace(bottom=bottom, right=right)
        return self.sheet(entry.title), area

    def cells(self, sheet: Any, area: Area) -> Iterator[Any]:
        self.prepare(sheet, area)
        return (sheet.cell(*place) for place in area.places())

    def cell(self, title: str, address: str) -> Any:
        sheet, area = self.located(title, address)
        if area.size > 1:
            raise InvalidInput(f"Name one cell, and not {address}.")
        return next(self.cells(sheet, area))

    def prepare(self, sheet: Any, area: Area) -> None:
        if area.bottom > LAST_ROW or area.right > LAST_COLUMN:
            raise InvalidInput("That goes beyond XFD1048576, where a sheet ends.")
        self._room -= area.size
        if self._room < 0:
            raise InvalidInput(
                f"A batch can change {MAX_CELLS:,} cells, and {area} has {area.size:,}. Split it."
            )
        self.opened.load(sheet, area.rows)


def checked_title(title: str, taken: list[str]) -> str:
    is_spelt_well = title == title.strip("'") and title.isprintable() and not set(title) & set("[]:*?/\\")
    if not is_spelt_well or not 0 < len(title.encode("utf-16-le")) // 2 <= 31 or title.lower() == "history":
        raise InvalidInput(
            "A sheet's name has 1 to 31 characters, none of [ ] : * ? / \\, and is not History."
        )
    if title.casefold() in map(str.casefold, taken):
        raise InvalidInput(f"There is a sheet {chosen(title, taken)!r} already.")
    return title

"""What a workbook's parts say about its sheets, strings and formats."""

import datetime
import functools
from typing import Any, NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from copydesk import InvalidInput

from ...wording import listed
from ..areas import Area, area_of
from .grid import Grid
from .markup import is_set, named, unescaped
from .package import Package, Relation
from .strings import Strings

SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

# Formats that depend on the language of an East Asian Excel. openpyxl does not know that they are dates.
_LOCAL_DATES = dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy-mm-dd")


class Sheet(NamedTuple):
    title: str
    relation: Relation
    element: Any

    @property
    def part(self) -> str:
        return self.relation.part

    @property
    def has_cells(self) -> bool:
        return self.relation.kind == "worksheet"

    @property
    def state(self) -> str:
        return str(self.element.get("state") or "visible")


class Table(NamedTuple):
    name: str
    area: Area
    root: Any

    @property
    def body(self) -> Area:
        """Without its header and its totals."""
        header, totals = int(self.root.get("headerRowCount", 1)), int(self.root.get("totalsRowCount", 0))
        return self.area._replace(top=self.area.top + header, bottom=self.area.bottom - totals)


class WorkbookFile(Package):
    def __init__(self, path: str, data: bytes) -> None:
        super().__init__(path, data)
        self.main = next(iter(self.related("", "officeDocument")), "")
        if not self.main.endswith(".xml") or self.tree(self.main).find("{*}sheets") is None:
            raise InvalidInput(f"{path} is no workbook that can be read. Save it as .xlsx.")
        self.root = self.tree(self.main)

    def sheets(self) -> list[Sheet]:
        relations = {relation.id: relation for relation in self.relations(self.main)}
        return [
            Sheet(unescaped(element.get("name", "")), relations[id_of(element)], element)
            for element in self.root.find("{*}sheets")
            if id_of(element) in relations
        ]

    def grids(self) -> list[tuple[Sheet, Grid]]:
        return [(sheet, self.grid(sheet.part)) for sheet in self.sheets() if sheet.has_cells]

    def sheet(self, title: str) -> Sheet:
        sheets = self.sheets()
        titles = [sheet.title for sheet in sheets]
        return sheets[titles.index(chosen(title, titles))]

    def tables(self, sheet: Sheet) -> list[Table]:
        roots = map(self.tree, self.related(sheet.part, "table"))
        return [Table(root.get("displayName", ""), area_of(root.get("ref")), root) for root in roots]

    def table(self, name: str) -> tuple[Sheet, Table]:
        tables = [(sheet, table) for sheet in self.sheets() for table in self.tables(sheet)]
        for sheet, table in tables:
            if table.name.casefold() == name.casefold():
                return sheet, table
        known = listed([table.name for _, table in tables], 50) or "none"
        raise InvalidInput(f"There is no table {name[:60]!r}. There are: {known}.")

    def names(self) -> list[Any]:
        return named(self.root, "definedName")

    def pivot_sources(self) -> list[Any]:
        caches = self.related(self.main, "pivotCacheDefinition")
        sources = (source for cache in caches for source in named(self.tree(cache), "worksheetSource"))
        return [source for source in sources if not id_of(source)]  # With one, it is in another file.

    @property
    def epoch(self) -> datetime.datetime:
        return MAC_EPOCH if is_set(self.root.find("{*}workbookPr"), "date1904") else WINDOWS_EPOCH

    @property
    def has_false_zeros(self) -> bool:
        """XlsxWriter and its kin cannot calculate. They save 0, and ask Excel to calculate on opening."""
        settings = self.root.find("{*}calcPr")
        return is_set(settings, "fullCalcOnLoad") and settings.get("calcId") == "124519"

    @functools.cached_property
    def strings(self) -> Strings:
        parts = self.related(self.main, "sharedStrings")
        return Strings(self.read(parts[0]) if parts else b"")

    def number_formats(self) -> list[str]:
        """By the index of a cell's style."""
        for styles in map(self.tree, self.related(self.main, "styles")):
            own = styles.iterfind("{*}numFmts/{*}numFmt")
            codes = (
                BUILTIN_FORMATS | _LOCAL_DATES | {int(f.get("numFmtId")): f.get("formatCode") for f in own}
            )
            used = styles.iterfind("{*}cellXfs/{*}xf")
            return [codes.get(int(style.get("numFmtId", 0))) or "General" for style in used]
        return []


def id_of(element: Any) -> str:
    """That of the relation which it names."""
    return next((value for key, value in element.items() if key.endswith("relationships}id")), "")


def chosen(wanted: str, titles: list[str]) -> str:
    for spelt in (str, str.casefold, lambda title: title.strip(" '").casefold()):
        if found := [title for title in titles if spelt(title) == spelt(wanted)]:
            return found[0]
    raise InvalidInput(f"There is no sheet {wanted[:60]!r}. There are: {', '.join(titles[:100])}.")

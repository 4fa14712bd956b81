"""The sheet of a workbook that holds the table."""

import io
import re
from collections.abc import Callable

import openpyxl
from openpyxl.styles import Font

from copydesk import InvalidInput

from ..grid import MAX_CELL_LENGTH, SAMPLE_ROWS, Cell, Edits, Grid, Row, as_text, filled, letters
from ..headers import KEY_NAMES, guess_header, plain_name
from ..settings import Settings
from .markup import tag_named, with_attribute
from .package import Package, expecting_damage, relations_part
from .rewriting import Rewrite
from .sheet import read_sheet, read_strings
from .styles import Styles

COLUMN_WIDTH = 28
_FORMULA = tag_named("(?:f|formula[12]?)")
_POINTS_AT_CELLS = re.compile(rb"""ref=|Ref=|:id=|[<:](?:brk|extLst)\b""")
_BEFORE_CALCULATION = re.compile(rb"</([\w.-]+:)?(?:sheets|functionGroups|externalReferences|definedNames)>")


class Workbook(Grid):
    def __init__(self, data: bytes, settings: Settings, warn: Callable[[str], None]) -> None:
        self._warn = warn
        with expecting_damage():
            package = self._package = Package(data)
            self._book = package.related("", "officeDocument")[0]
            tree, relations = package.tree(self._book), package.relations(self._book)
            is_1904 = any(each.get("date1904") in ("1", "true") for each in tree.iterfind("{*}workbookPr"))
            styles, shared = (package.related(self._book, kind) for kind in ("styles", "sharedStrings"))
            self._styles = Styles(package, styles[0] if styles else None, is_1904=is_1904)
            strings = read_strings(package, shared[0]) if shared else []
            self._parts, visible = dict[str, str](), []
            for each in tree.iterfind("{*}sheets/{*}sheet"):
                kind, part = relations[{key.rpartition("}")[2]: value for key, value in each.items()}["id"]]
                if kind == "worksheet":
                    self._parts[each.attrib["name"]] = part
                    visible += [each.attrib["name"]] * (each.get("state", "visible") == "visible")

            def sample(name: str) -> list[Row]:
                return read_sheet(package, self._parts[name], strings, self._styles, SAMPLE_ROWS).rows

            name = (
                _named(settings.sheet, list(self._parts))
                if settings.sheet
                else _choose(visible, sample, settings)
            )
            self._part = self._parts[name]
            self._sheet = read_sheet(package, self._part, strings, self._styles)
        self.rows = self._sheet.rows
        if cells := self._sheet.uncalculated:
            warn(
                f"Formulas without a saved result, such as {_address(*cells[0])}, count as blank."
                " Open the file in a spreadsheet and save it."
            )

    @classmethod
    def new(cls, headers: list[str], settings: Settings, warn: Callable[[str], None]) -> "Workbook":
        book, result = openpyxl.Workbook(), io.BytesIO()
        sheet = book.worksheets[0]
        try:
            sheet.title = settings.sheet or "Pages"
        except ValueError:
            raise InvalidInput("A sheet's name cannot hold any of \\ / * ? : [ ]. Set another.") from None
        sheet.append(headers)
        for cell in sheet[1]:
            cell.font = Font(name="Calibri", size=11, bold=True)
        sheet.freeze_panes, sheet.sheet_format.defaultColWidth = "B2", COLUMN_WIDTH
        book.save(result)
        return cls(result.getvalue(), settings, warn)

    def check_write(self, row: int, column: int, cell: Cell) -> None:
        if row < len(self.rows) and (row, column) in self._sheet.formulas:
            raise InvalidInput(
                f"{_address(row, column)} holds a formula. Make the change in the spreadsheet."
            )
        if (row, column) in self._sheet.merged:
            raise InvalidInput(f"{_address(row, column)} is merged with other cells. Unmerge them first.")
        if isinstance(cell, str) and len(cell) > MAX_CELL_LENGTH:
            raise InvalidInput("It has more fields than a cell can list. Set columns to fewer.")

    def check_removal(self, row: int) -> None:
        if row in self._sheet.anchors:
            raise InvalidInput(
                f"Row {row + 1:,} shares a formula or a merged cell. Delete it in the spreadsheet."
            )

    def edited(self, edits: Edits) -> bytes:
        package = self._package
        with expecting_damage():
            xml, book = package.read(self._part), package.read(self._book)
            if b"\0" in xml[:4] or re.match(rb"""[^>]*encoding=["'](?!utf-8)""", xml, re.IGNORECASE):
                raise InvalidInput(
                    "The sheet's XML is not UTF-8. Open the file in a spreadsheet and save it."
                )
            others = (package.read(part) for part in self._parts.values() if part != self._part)
            has_formulas = bool(self._sheet.formulas) or any(map(_FORMULA.search, others))
            closes_gaps = not (has_formulas or self._is_pointed_at(xml, book))
            if edits.removed and not closes_gaps:
                self._warn("Deleted rows are left empty, since the workbook refers to cells by their places.")
            rewrite = Rewrite(xml, self._sheet, self._styles, edits, closes_gaps=closes_gaps)
            parts: dict[str, bytes | None] = {self._part: rewrite.xml()}
            parts |= self._styles.edited()
            for table in package.related(self._part, "table"):
                parts[table] = rewrite.stretched(
                    rewrite.stretched(package.read(table), "table"), "autoFilter"
                )
            if has_formulas:
                parts[self._book] = _calculating_on_load(book)
            if any(row in edits.removed for row, _ in self._sheet.formulas):
                parts |= self._without_calculation_order()
            return package.replaced(parts)

    def _is_pointed_at(self, xml: bytes, book: bytes) -> bool:
        """Whether a chart, a name, a link or the like would be wrong if rows moved up."""
        has_views = any("/charts/" in name or "/pivotCache/" in name for name in self._package.names)
        return has_views or bool(
            tag_named("definedName").search(book) or _POINTS_AT_CELLS.search(xml, self._sheet.end)
        )

    def _without_calculation_order(self) -> dict[str, bytes | None]:
        """Excel rebuilds this list of formulas, but calls the file damaged if one on it is gone."""
        parts: dict[str, bytes | None] = dict.fromkeys(self._package.related(self._book, "calcChain"))
        for name in ("[Content_Types].xml", relations_part(self._book)) if parts else ():
            parts[name] = re.sub(
                rb"<[^<>]*calcChain[^<>]*>(?:</[\w:]*(?:Override|Relationship)>)?",
                b"",
                self._package.read(name),
            )
        return parts


def _calculating_on_load(book: bytes) -> bytes:
    """The saved results stay, but some may no longer follow from the cells."""
    if found := tag_named("calcPr").search(book):
        return book[: found.start()] + with_attribute(book[found.start() :], "fullCalcOnLoad", 1)
    last = list(_BEFORE_CALCULATION.finditer(book))[-1]
    return book[: last.end()] + b'<%bcalcPr fullCalcOnLoad="1"/>' % (last[1] or b"") + book[last.end() :]


def _named(wanted: str, names: list[str]) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    raise InvalidInput(f"It has no sheet {wanted!r}. Set sheet to one of: {', '.join(names[:20])}.")


def _choose(names: list[str], sample: Callable[[str], list[Row]], settings: Settings) -> str:
    """The one sheet that holds a table or, of several, the one whose table has a key."""
    keys = {plain_name(settings.key)} if settings.key else {"path", *KEY_NAMES}

    def merit(name: str) -> int:
        rows = sample(name)
        header = guess_header(rows, settings.key)
        if header is None or len(cells := filled(rows[header])) < 2:
            return int(any(map(filled, rows)))
        return 3 if keys & {plain_name(as_text(cell)) for cell in cells} else 2

    merits = {name: merit(name) if len(names) > 1 else 0 for name in names}
    highest = max(merits.values())
    best = [name for name in names if merits[name] == highest]
    if len(best) > 1 and highest:
        raise InvalidInput(f"Several sheets hold a table. Set sheet to one of: {', '.join(best[:20])}.")
    return best[0]


def _address(row: int, column: int) -> str:
    return f"{letters(column)}{row + 1}"

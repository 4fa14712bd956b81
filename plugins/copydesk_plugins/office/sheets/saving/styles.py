"""New styles are added after the file's own, so that every index in it stays right."""

import types
import warnings
from typing import Any

import openpyxl
from openpyxl.styles.cell_style import CellStyle
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet, write_stylesheet
from openpyxl.xml.functions import tostring

from ..file.markup import add, adopted, child, insert, name_of, named, parsed, written
from ..file.workbook import SPREADSHEET_TYPE, WorkbookFile

_MOST_FONT_FAMILIES = 14
_USUAL_PART = "xl/styles.xml"  # Some readers look nowhere else.


class Styles:
    def __init__(self, file: WorkbookFile, book: Any) -> None:
        blank = tostring(write_stylesheet(openpyxl.Workbook()))
        if not file.related(file.main, "styles"):
            name = "xl/styles{}.xml" if _USUAL_PART in file else _USUAL_PART
            file.relate(file.main, "styles", file.add(name, blank, f"{SPREADSHEET_TYPE}.styles+xml"))
        self._book, self._root = book, file.tree(file.related(file.main, "styles")[0])
        for usual in parsed(blank):
            if name_of(usual) in self._lists() and len(usual) and not len(child(self._root, name_of(usual))):
                child(self._root, name_of(usual)).extend(usual)
        copied = _digestible(self._root)
        with warnings.catch_warnings(action="ignore"):  # That it finds no named styles.
            apply_stylesheet(types.SimpleNamespace(read=lambda _: written(copied)), book)  # type: ignore[arg-type]
        self._counts = {name: len(copied.findall(f"{{*}}{name}/*")) for name in self._lists()}

    def save(self) -> None:
        new = {name: items[self._counts[name] :] for name, items in self._lists().items()}
        for name, items in new.items() if new["cellXfs"] or new["dxfs"] else ():
            for item in items:
                tree = self._format(item).to_tree() if name == "cellXfs" else item.to_tree()
                insert(listing := child(self._root, name), adopted(tree))
                listing.set("count", str(len(listing)))

    def _lists(self) -> dict[str, Any]:
        book = self._book
        lists = {"fonts": book._fonts, "fills": book._fills, "borders": book._borders}
        return lists | {"dxfs": book._differential_styles.styles, "cellXfs": book._cell_styles}

    def _format(self, style: Any) -> Any:
        made: Any = CellStyle.from_array(style)  # type: ignore[no-untyped-call]
        made.alignment = self._book._alignments[style.alignmentId] if style.alignmentId else None
        made.protection = self._book._protections[style.protectionId] if style.protectionId else None
        made.applyFont = made.applyFill = made.applyBorder = made.applyNumberFormat = True
        if style.numFmtId >= BUILTIN_FORMATS_MAX_SIZE:  # openpyxl numbers the file's own formats anew.
            made.numFmtId = self._number_of(
                self._book._number_formats[style.numFmtId - BUILTIN_FORMATS_MAX_SIZE]
            )
        return made

    def _number_of(self, code: str) -> int:
        formats = child(self._root, "numFmts")
        numbers = {each.get("formatCode"): int(each.get("numFmtId")) for each in formats}
        if code not in numbers:
            numbers[code] = (
                max([BUILTIN_FORMATS_MAX_SIZE - 1, *(int(f.get("numFmtId")) for f in formats)]) + 1
            )
            add(formats, "numFmt", {"numFmtId": str(numbers[code]), "formatCode": code})
        return numbers[code]


def _digestible(styles: Any) -> Any:
    """A copy without what Excel takes and openpyxl refuses."""
    root = parsed(written(styles))
    for choice in named(root, "AlternateContent"):
        fallback = choice.find("{*}Fallback")
        index = choice.getparent().index(choice)
        choice.getparent()[index : index + 1] = [] if fallback is None else list(fallback)
    families = [each for each in named(root, "family") if int(each.get("val", 0)) > _MOST_FONT_FAMILIES]
    for element in (*named(root, "extLst", "cellStyles", "tableStyles", "colors"), *families):
        element.getparent().remove(element)
    for fill in named(root, "fill"):
        if not len(fill):
            add(fill, "patternFill")
    return root

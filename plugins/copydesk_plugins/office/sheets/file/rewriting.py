"""Changing every formula of a workbook: in cells, names, rules, charts, tables, links and controls."""

import re
from collections.abc import Callable
from typing import Any

from ..areas import Place, address
from ..references import TOKEN, prefix_of, sheet_of
from .markup import named
from .workbook import Sheet, WorkbookFile

Rewrite = Callable[[re.Match[str], str, Place | None], str]
"""Takes a formula's token, the sheet that the formula is on, and its cell if it has one."""

_PARTS = ("drawing", "chart", "chartEx", "chartUserShapes", "table", "ctrlProp", "vmlDrawing")
_ELEMENTS = ("f", "formula", "formula1", "formula2", "calculatedColumnFormula", "totalsRowFormula")
_ELEMENTS_OF_CONTROLS = ("FmlaLink", "FmlaRange")
_ATTRIBUTES = {
    "hyperlink": ("location",),
    "cfvo": ("val",),
    "sp": ("textlink",),
    "formControlPr": ("fmlaLink", "fmlaRange"),
    "controlPr": ("linkedCell", "listFillRange"),
}


def rewrite_all(file: WorkbookFile, rewrite: Rewrite) -> list[str]:
    """Says where something changed."""
    changed = [where for sheet in file.sheets() for where in rewrite_sheet(file, sheet, rewrite)]
    for name in file.names():
        if (new := _rewritten(name.text or "", rewrite, "", None)) != (name.text or ""):
            name.text = new
            changed += [f"the name {name.get('name')}"] * (not name.get("name").startswith("_xlnm"))
    return changed


def all_formulas(file: WorkbookFile) -> set[str]:
    formulas = set()

    def noted(token: re.Match[str], home: str, place: Place | None) -> str:
        formulas.add(token.string)
        return token[0]

    rewrite_all(file, noted)
    return formulas


def rewrite_sheet(file: WorkbookFile, sheet: Sheet, rewrite: Rewrite) -> list[str]:
    changed = []

    def in_cell(formula: str, place: Place) -> str:
        if (new := _rewritten(formula, rewrite, sheet.title, place)) != formula:
            changed.append(f"{sheet.title}!{address(*place)}")
        return new

    roots = {part: file.tree(part) for part in sorted(file.below(sheet.part, _PARTS))}
    if sheet.has_cells:
        file.grid(sheet.part).rewrite_formulas(in_cell)
        roots[sheet.part] = file.grid(sheet.part).frame
    for part, root in roots.items():
        if _rewrite_tree(root, lambda formula: _rewritten(formula, rewrite, sheet.title, None)):
            changed.append(f"{'a chart' if 'charts/' in part else 'a rule or link'} on {sheet.title}")
    return list(dict.fromkeys(changed))


def renaming(titles: dict[str, str]) -> Rewrite:
    new_titles = {old.casefold(): new for old, new in titles.items()}

    def rewrite(token: re.Match[str], home: str, place: Place | None) -> str:
        old = sheet_of(token).split(":")
        new = [new_titles.get(title.casefold(), title) for title in old]
        return token[0] if new == old else prefix_of(":".join(new)) + token[0][len(token["prefix"]) :]

    return rewrite


def _rewritten(formula: str, rewrite: Rewrite, home: str, place: Place | None) -> str:
    return TOKEN.sub(lambda token: rewrite(token, home, place), formula)


def _rewrite_tree(root: Any, rewritten: Callable[[str], str]) -> bool:
    is_changed = False
    for element in named(root, *_ELEMENTS, *_ELEMENTS_OF_CONTROLS):
        if element.text and (new := rewritten(element.text)) != element.text:
            element.text, is_changed = new, True
    for name, keys in _ATTRIBUTES.items():
        for element, key in ((each, key) for each in named(root, name) for key in keys if each.get(key)):
            if (new := rewritten(element.get(key))) != element.get(key):
                element.set(key, new)
                is_changed = True
    return is_changed

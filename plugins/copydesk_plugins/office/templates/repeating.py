"""Repeating a template's rows and paragraphs for the items of a list."""

import copy
import re

from .. import runs
from ..runs import W
from ..word.document import Document
from ..word.markup import Element, children, find, properties, remove
from ..word.writing import spacer
from .fields import PLACEHOLDER, fields_in, folded

_ONCE_ONLY = (
    "bookmarkStart",
    "bookmarkEnd",
    "commentRangeStart",
    "commentRangeEnd",
    "commentReference",
    "id",
    "sectPr",
)


def repeat_objects(document: Document, name: str, count: int) -> None:
    """The rows or paragraphs with `{{name.key}}`. Those that follow each other are repeated together."""
    groups: list[list[Element]] = []
    for paragraph in document.everywhere("p"):
        if any(re.match(rf"{re.escape(name)}\.\D", field) for field in fields_in([runs.text_of(paragraph)])):
            row = next(paragraph.iterancestors(f"{W}tr"), None)
            unit = paragraph if row is None or document.numbering.place_of(paragraph) else row
            if groups and next(groups[-1][-1].itersiblings(f"{W}p", f"{W}tr", f"{W}tbl"), None) is unit:
                groups[-1].append(unit)
            elif not groups or unit not in groups[-1]:
                groups.append([unit])
    for group in groups:
        _repeat(document, group, name, count)


def repeat_alone(document: Document, counts: dict[str, int]) -> None:
    """Paragraphs that hold only one of these fields. In a cell, only an item of a list is repeated."""
    for paragraph in document.everywhere("p"):
        match = PLACEHOLDER.fullmatch(runs.text_of(paragraph).strip())
        if match and (name := folded(match[1])) in counts:
            in_cell = paragraph.getparent().tag == f"{W}tc" and not document.numbering.place_of(paragraph)
            if not (in_cell and counts[name]):
                _repeat(document, [paragraph], name, counts[name])


def discard(unit: Element) -> None:
    """A row or a paragraph. One stays, empty, where it ends a section, parts tables or is all there is."""
    if unit.tag == f"{W}tr":
        table = next(unit.iterancestors(f"{W}tbl"))
        remove(unit if len(children(table, "tr")) > 1 else table)
    elif find(unit, "pPr/sectPr") is not None:
        unit[:] = [properties(unit)]
    elif _touches_text(unit):
        remove(unit)
    else:
        unit[:] = list(spacer())


def _touches_text(paragraph: Element) -> bool:
    blocks = f"{W}p", f"{W}tbl", f"{W}sdt"
    neighbours = (next(paragraph.itersiblings(*blocks, preceding=way), None) for way in (True, False))
    return any(each is not None and each.tag != f"{W}tbl" for each in neighbours)


def _repeat(document: Document, units: list[Element], name: str, count: int) -> None:
    if not count:
        for unit in units:
            discard(unit)
        return
    for index in range(1, count):
        for unit in units:
            units[0].addprevious(_numbered(_copy(document, unit), name, index))
    for unit in units:
        _numbered(unit, name, count)


def _numbered(unit: Element, name: str, index: int) -> Element:
    def renamed(match: re.Match[str]) -> str | None:
        field = folded(match[1])
        if field != name and not field.startswith(f"{name}."):
            return None
        return "{{" + f"{name}.{index}{field.removeprefix(name)}{match[2] or ''}" + "}}"

    for paragraph in unit.iter(f"{W}p"):
        runs.replace(paragraph, PLACEHOLDER, renamed)
    return unit


def _copy(document: Document, unit: Element) -> Element:
    """Without what a document may have only once."""
    made = copy.deepcopy(unit)
    for each in list(made.iter(*(W + name for name in _ONCE_ONLY))):
        remove(each)
    for each in made.iter(f"{W}p", f"{W}tr"):
        each.attrib.clear()
    for each in made.iter("{*}docPr"):
        each.set("id", str(next(document.ids)))
    return made

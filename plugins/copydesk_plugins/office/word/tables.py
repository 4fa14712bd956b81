"""Making tables, and rows for those that there are."""

import collections
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from copydesk import InvalidInput

from ..dialect import are_figures
from ..runs import W
from .document import Document
from .inline import run
from .markup import Element, children, drop, find, look_of, properties, value, w

MAX_COLUMNS = 63
MAX_CELLS = 50_000

_CHARACTER, _WIDE_CHARACTER, _PADDING = 105, 128, 240


class Cell(NamedTuple):
    text: str
    runs: Callable[[int], Iterable[Element]]
    """Makes its content for a width in twips."""
    align: str = ""


def plain_cell(document: Document, text: str) -> Cell:
    font = document.styles.body_look[1]
    return Cell(text, lambda width: [run(text, font)])


def table(document: Document, rows: Sequence[Sequence[Cell]], width: int, *, has_header: bool) -> Element:
    """All rows have the same length."""
    if len(rows[0]) > MAX_COLUMNS or len(rows) * len(rows[0]) > MAX_CELLS:
        raise InvalidInput(f"A table may have {MAX_COLUMNS} columns and {MAX_CELLS:,} cells.")
    columns = list(zip(*rows, strict=True))
    widths = _widths(columns, width)
    aligns = [column[0].align or _alignment(column[has_header:]) for column in columns]
    text_style = document.styles.needed("Table Text")
    made = w(
        "tbl",
        w(
            "tblPr",
            w("tblStyle", val=_style(document)),
            w("tblW", w=5000, type="pct"),
            w(
                "tblLook",
                val="0620" if has_header else "0600",
                firstRow=int(has_header),
                noHBand=1,
                noVBand=1,
            ),
        ),
        w("tblGrid", *(w("gridCol", w=each) for each in widths)),
    )
    for index, row in enumerate(rows):
        is_header = has_header and not index
        is_short = all(len(cell.text) < 500 for cell in row)
        line = w("tr", w("trPr", w("cantSplit") if is_short else None, w("tblHeader") if is_header else None))
        for cell, size, align in zip(row, widths, aligns, strict=True):
            keep = w("keepNext") if is_header or (is_short and index < len(rows) - 1 < 6) else None
            layout = w("pPr", w("pStyle", val=text_style), keep, w("jc", val=align) if align else None)
            content = w("p", layout, *cell.runs(max(size - _PADDING, _PADDING)))
            line.append(w("tc", w("tcPr", w("tcW", w=size, type="dxa")), content))
        made.append(line)
    return made


def rows_of(table: Element) -> list[Element]:
    return [row for row in children(table, "tr") if find(row, "trPr/del") is None]


def row_like(model: Element, texts: Sequence[str]) -> Element:
    """A new row with the cells and the look of another."""
    cells = children(model, "tc")
    if len(texts) > len(cells):
        raise InvalidInput(f"a row there has {len(cells)} cells, not {len(texts)}.")
    row = w("tr", look_of(model, "trPr"))
    is_header = find(row, "trPr/tblHeader") is not None
    drop(row[0], "tblHeader", "cnfStyle")
    for cell, text in zip(cells, [*texts, *[""] * len(cells)], strict=False):
        settings = look_of(cell, "tcPr")
        drop(settings, "vMerge", "cnfStyle", *(["shd"] if is_header else []))
        paragraph = paragraph_like(next(cell.iter(f"{W}p"), None), text)
        drop(properties(paragraph), "cnfStyle")
        if is_header:
            drop(properties(paragraph), "keepNext")
            for font in paragraph.iter(f"{W}rPr"):
                drop(font, "b", "bCs", "color")
        row.append(w("tc", settings, paragraph))
    return row


def paragraph_like(model: Element, text: str) -> Element:
    return w("p", look_of(model, "pPr"), run(text, font_of(model)) if text else None)


def font_of(paragraph: Element) -> Element:
    """The `rPr` of its longest run, or else of its mark."""
    runs = [] if paragraph is None else children(paragraph, "r") + paragraph.findall(f"{W}ins/{W}r")
    longest = max(runs, key=lambda each: len(each.findtext(f"{W}t", "")), default=find(paragraph, "pPr"))
    font = look_of(longest, "rPr")
    drop(font, "vanish", "vertAlign", "rtl")
    if value(font, "rStyle") == "PlaceholderText":
        drop(font, "rStyle")
    return font


def _style(document: Document) -> str:
    """That of the document's other tables, unless they only arrange things, without lines or shading."""
    used = collections.Counter(value(each, "tblPr/tblStyle") for each in children(document.body, "tbl"))
    for style, _ in used.most_common():
        if any(
            document.styles.inherited(style, path) is not None for path in ("tblPr/tblBorders", "tblStylePr")
        ):
            return style
    return document.styles.needed("Report Table")


def _alignment(cells: Sequence[Cell]) -> str:
    return "right" if are_figures(cell.text for cell in cells) else ""


def _widths(columns: Sequence[Sequence[Cell]], width: int) -> list[int]:
    """Each column has room for its longest word. The rest goes to those with the longest texts."""
    least, most = [], []
    for column in columns:
        sample = "0" * 8 if column[0].align == "right" else "word " * 10  # For a template's fields.
        texts = [re.sub(r"\{\{.{1,90}?\}\}", sample, cell.text) for cell in column]
        word = max((len(word) for text in texts for word in text.split()), default=0)
        least.append(min(max(word, 3), 24) * _WIDE_CHARACTER + _PADDING)
        most.append(max(min(max(map(len, texts)), 70) * _CHARACTER + _PADDING, least[-1]))
    share = min(max(width - sum(least), 0) / max(sum(most) - sum(least), 1), 1)
    wanted = [low + (high - low) * share for low, high in zip(least, most, strict=True)]
    return [round(each * width / sum(wanted)) for each in wanted]

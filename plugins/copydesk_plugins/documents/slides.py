"""PowerPoint presentations."""

import io
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from .equations import linear
from .writing import heading, merged_down, paragraph, raised, table

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_EQUATION = "{http://schemas.microsoft.com/office/drawing/2010/main}m"
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"


def slide_blocks(data: bytes, *, whole: bool = False) -> Iterator[str]:
    from pptx.package import Package

    # Unlike `pptx.Presentation`, this opens a slide show or a template too.
    deck: Any = Package.open(io.BytesIO(data)).main_document_part
    for number, slide in enumerate(deck.presentation.slides, 1):
        _spell_out(slide.element)
        title = slide.shapes.title
        name = title.text.strip() if title is not None and title.has_text_frame else ""
        blocks = list(_shape_blocks(shape for shape in slide.shapes if not (name and shape == title)))
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            blocks.append(paragraph("Speaker's notes: " * whole + notes.text))
        if name or any(blocks):
            place = f"Slide {number}" + " (hidden)" * (slide.element.get("show") in ("0", "false"))
            yield heading(2, f"{place}: {name}" if whole and name else name or place)
            yield from blocks


def _spell_out(slide: Any) -> None:
    """Exponents and equations. python-pptx passes over a shape that holds an equation, with all its text."""
    for words in slide.xpath(".//a:r[a:rPr/@baseline > 0]/a:t"):
        words.text = raised(words.text or "")
    for equation in list(slide.iter(_EQUATION)):
        run, words = slide.makeelement(f"{_DRAWING}r"), slide.makeelement(f"{_DRAWING}t")
        words.text = linear(equation)
        run.append(words)
        equation.getparent().replace(equation, run)
        if (choice := next(run.iterancestors(_ALTERNATIVES), None)) is not None:
            choice.getparent().replace(choice, choice[0][0])


def _shape_blocks(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shape_blocks(shape.shapes)
        elif shape.has_text_frame:
            yield paragraph("\n".join("  " * each.level + each.text for each in shape.text_frame.paragraphs))
        elif getattr(shape, "has_table", False):
            yield table(_table_rows(shape.table))
        elif getattr(shape, "has_chart", False):
            yield paragraph(shape.chart.chart_title.text_frame.text if shape.chart.has_title else "")
            yield table(_chart_rows(shape.chart.element))
        elif (diagram := shape.element.find(".//{*}relIds")) is not None:
            yield _diagram_text(shape.part.related_part(diagram.get(_DIAGRAM_DATA)).blob)


def _table_rows(grid: Any) -> list[list[str]]:
    rows = [["" if cell.is_spanned else cell.text for cell in row.cells] for row in grid.rows]
    for number, row in enumerate(grid.rows):
        for column, cell in enumerate(row.cells):
            for below in rows[number + 1 : number + cell.span_height] if cell.is_merge_origin else ():
                below[column] = merged_down(cell.text)
    return rows


def _chart_rows(chart: Any) -> Iterator[list[str]]:
    """A row for each series, from the values that are saved with it. python-pptx knows only some kinds."""

    def points(series: Any, *names: str) -> list[str]:
        found = itertools.chain.from_iterable(series.iterfind(f"{{*}}{name}//{{*}}pt") for name in names)
        texts = {int(each.get("idx")): each.findtext("{*}v", "") for each in reversed(list(found))}
        return [texts.get(number, "") for number in range(max(texts, default=-1) + 1)]

    shown = None
    for series in chart.iterfind(".//{*}ser"):
        if (categories := points(series, "cat", "xVal")) != shown:
            yield ["", *(shown := categories)]
        yield [series.findtext("{*}tx//{*}v", ""), *points(series, "val", "yVal")]


def _diagram_text(source: bytes) -> str:
    """Of SmartArt."""
    from defusedxml.ElementTree import fromstring

    paragraphs = fromstring(source).iter(f"{_DRAWING}p")
    texts = ("".join(each.text or "" for each in line.iter(f"{_DRAWING}t")) for line in paragraphs)
    return paragraph("\n".join(filter(None, texts)))

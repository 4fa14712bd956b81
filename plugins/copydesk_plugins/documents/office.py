"""Word documents and PowerPoint presentations."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from .markup import heading, html_blocks, paragraph, table

_STYLES = "p[style-name='Title'] => h1:fresh"


def word_blocks(data: bytes) -> list[str]:
    import mammoth  # type: ignore[import-untyped]

    # An image is never opened: it may be a link to a file or an address.
    alt_text_only = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(
        io.BytesIO(data), style_map=_STYLES, include_embedded_style_map=False, convert_image=alt_text_only
    )
    return html_blocks(html.value.replace(">↑</a>", "></a>"))  # Its link from a footnote back to the text.


def slide_blocks(data: bytes) -> Iterator[str]:
    import pptx

    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        title = slide.shapes.title
        name = title.text if title is not None and title.has_text_frame else ""
        blocks = list(_shape_blocks(shape for shape in slide.shapes if not (name and shape == title)))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            blocks.append(paragraph(notes.text))
        if name.strip() or any(blocks):
            yield heading(2, name.strip() or f"Slide {number}")
            yield from blocks


def _shape_blocks(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shape_blocks(shape.shapes)
        elif shape.has_text_frame:
            yield paragraph(shape.text_frame.text)
        elif getattr(shape, "has_table", False):
            yield table([cell.text for cell in row.cells] for row in shape.table.rows)
        elif getattr(shape, "has_chart", False) and shape.chart.has_title:
            yield paragraph(shape.chart.chart_title.text_frame.text)

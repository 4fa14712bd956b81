"""Pictures, and the frame that puts a picture or a chart into a line."""

import io

from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from docx.oxml.shape import CT_Picture

from .document import Document
from .markup import EMU_IN_TWIP, Element, w

_TWIPS_IN_POINT = 20


def picture_run(
    document: Document, path: str, alt: str, room: tuple[int, int], *, fill: bool = False
) -> Element:
    """At its own size if that fits the room, which is in twips, unless it is to fill it."""
    from ..pictures import picture_among  # Most documents need no Pillow.

    checked = picture_among(document.pictures, path)
    points = checked.fitted(room[0] / _TWIPS_IN_POINT, room[1] / _TWIPS_IN_POINT, enlarge=fill)
    width, height = (max(round(side * _TWIPS_IN_POINT), 1) for side in points)
    relationship, _ = document.main.get_or_add_image(io.BytesIO(checked.data))
    name = f"image.{checked.extension}"
    content = CT_Picture.new(0, name, relationship, width * EMU_IN_TWIP, height * EMU_IN_TWIP)  # type: ignore[arg-type]
    return drawing_run(document, content, alt, (width, height))


def drawing_run(document: Document, content: Element, alt: str, size: tuple[int, int]) -> Element:
    key = next(document.ids)
    namespace, _, kind = content.tag[1:].partition("}")
    frame = parse_xml(
        f'<wp:inline {nsdecls("wp", "a")} distT="0" distB="0" distL="0" distR="0">'
        f'<wp:extent cx="{size[0] * EMU_IN_TWIP}" cy="{size[1] * EMU_IN_TWIP}"/>'
        f'<wp:docPr id="{key}" name="{"Chart" if kind == "chart" else "Picture"} {key}"/>'
        f'<a:graphic><a:graphicData uri="{namespace}"/></a:graphic></wp:inline>'
    )
    frame[1].set("descr", alt)
    frame[2][0].append(content)
    return w("r", w("drawing", frame))

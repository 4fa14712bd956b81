"""New charts and pictures join the sheet's own drawing, whose other contents are not touched."""

from typing import Any

from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.xml.constants import CHART_TYPE, DRAWING_NS, DRAWING_TYPE, SHEET_DRAWING_NS
from openpyxl.xml.functions import tostring

from ..file.markup import RELATION_ID, RELATIONS, child, named, parsed
from ..file.workbook import WorkbookFile

_BLANK = f'<xdr:wsDr xmlns:xdr="{SHEET_DRAWING_NS}" xmlns:a="{DRAWING_NS}" xmlns:r="{RELATIONS}"/>'.encode()


def save_drawings(file: WorkbookFile, part: str, sheet: Any) -> None:
    for chart in sheet._charts:
        added = file.add("xl/charts/chart{}.xml", tostring(chart._write()), CHART_TYPE)
        _anchor(file, part, "chart", chart, added)
    for image in sheet._images:
        kind = image.format if image.format in ("gif", "jpeg") else "png"
        added = file.add(f"xl/media/image{{}}.{kind}", image._data(), f"image/{kind}")
        _anchor(file, part, "image", image, added)


def _anchor(file: WorkbookFile, sheet_part: str, kind: str, item: Any, item_part: str) -> None:
    if not file.related(sheet_part, "drawing"):
        added = file.add("xl/drawings/drawing{}.xml", _BLANK, DRAWING_TYPE)
        child(file.grid(sheet_part).frame, "drawing").set(
            RELATION_ID, file.relate(sheet_part, "drawing", added)
        )
    part = file.related(sheet_part, "drawing")[0]
    alone: Any = SpreadsheetDrawing()
    (alone.charts if kind == "chart" else alone.images).append(item)
    anchor, root = parsed(tostring(alone._write()))[0], file.tree(part)
    number = max((int(each.get("id", 0)) for each in named(root, "cNvPr")), default=1) + 1
    for label in named(anchor, "cNvPr"):
        label.attrib.update({"id": str(number), "name": f"{kind.title()} {number}"})
        label.set("descr", getattr(item, "description", ""))
    for user in named(anchor, "chart", "blip"):
        user.set(
            RELATION_ID if kind == "chart" else f"{{{RELATIONS}}}embed", file.relate(part, kind, item_part)
        )
    root.append(anchor)

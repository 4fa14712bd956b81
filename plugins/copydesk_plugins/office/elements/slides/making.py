"""New things on a slide. Each maker takes the properties that it uses, and leaves the rest to be set."""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from ..element import Properties, about, taken
from ..values import EMU_PER_CM, as_choice, as_rows
from .boxes import Box
from .chart_data import chart_data
from .charts import CHARTS
from .colours import is_dark, paint
from .shapes import sides_in
from .tables import MAX_COLUMNS, MAX_ROWS

if TYPE_CHECKING:
    from .canvas import Canvas

_SHAPES = {
    "rectangle": MSO_SHAPE.RECTANGLE,
    "rect": MSO_SHAPE.RECTANGLE,
    "rounded_rectangle": MSO_SHAPE.ROUNDED_RECTANGLE,
    "round_rect": MSO_SHAPE.ROUNDED_RECTANGLE,
    "ellipse": MSO_SHAPE.OVAL,
    "oval": MSO_SHAPE.OVAL,
    "circle": MSO_SHAPE.OVAL,
    "triangle": MSO_SHAPE.ISOSCELES_TRIANGLE,
    "diamond": MSO_SHAPE.DIAMOND,
    "hexagon": MSO_SHAPE.HEXAGON,
    "chevron": MSO_SHAPE.CHEVRON,
    "star": MSO_SHAPE.STAR_5_POINT,
    "callout": MSO_SHAPE.ROUNDED_RECTANGULAR_CALLOUT,
    "arrow": MSO_SHAPE.RIGHT_ARROW,
    **{f"{way}_arrow": getattr(MSO_SHAPE, f"{way.upper()}_ARROW") for way in ("right", "left", "up", "down")},
}
_FLAT = (MSO_SHAPE.CHEVRON, MSO_SHAPE.RIGHT_ARROW, MSO_SHAPE.LEFT_ARROW)
_CARDS = (MSO_SHAPE.RECTANGLE, MSO_SHAPE.ROUNDED_RECTANGLE)
_CARD_HEIGHT, _FLAT_HEIGHT, _CORNER = 7 * EMU_PER_CM, 4 * EMU_PER_CM, EMU_PER_CM // 4


def _textbox(canvas: "Canvas", properties: Properties) -> Any:
    grows = "height" not in properties
    if canvas.slide.has_dark_background:
        properties.setdefault("color", "white")
    box = canvas.room_for("textbox", properties).box
    shape = canvas.shapes.add_textbox(*box)
    shape.text_frame.word_wrap = True
    shape.text_frame.auto_size = MSO_AUTO_SIZE.SHAPE_TO_FIT_TEXT if grows else MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
    return canvas.take(shape.element, box)


def _shape(canvas: "Canvas", properties: Properties) -> Any:
    with about("shape"):
        geometry = as_choice(properties.pop("shape", "rounded_rectangle"), _SHAPES)
    has_height = "height" in properties
    box, _, was_free = canvas.room_for("shape", properties)
    if not has_height:
        most = _CARD_HEIGHT if geometry in _CARDS else _FLAT_HEIGHT if geometry in _FLAT else box.width
        height = min(box.height, most)
        width = box.width if geometry in (*_CARDS, *_FLAT) else height
        box = box.middle(width, height) if was_free else box._replace(height=height)
    shape = canvas.shapes.add_shape(geometry, *box)
    shape.shadow.inherit = False
    if geometry == MSO_SHAPE.ROUNDED_RECTANGLE:
        shape.adjustments[0] = min(_CORNER / max(min(box.width, box.height), 1), 0.5)
    elif geometry == MSO_SHAPE.CHEVRON:
        shape.adjustments[0] = 0.25
    fill = properties.pop("fill", "accent1")
    with about("fill"):
        paint(shape.fill, fill)
    paint(shape.line.fill, "none")
    shape.element.find("{*}style/{*}fontRef/*").set("val", "lt1" if is_dark(fill) else "dk1")
    frame = shape.text_frame
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.MIDDLE
    frame.auto_size = MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
    frame.paragraphs[0].alignment = PP_ALIGN.CENTER
    return canvas.take(shape.element, box)


def _line(canvas: "Canvas", properties: Properties) -> Any:
    box = Box(**({"x": 0, "y": 0, "width": 0, "height": 0} | sides_in(properties, canvas.root.area)))
    line = canvas.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, box.x, box.y, box.right, box.bottom)
    line.line.width = Pt(1.5)
    return canvas.take(line.element, box)


def _picture(canvas: "Canvas", properties: Properties) -> Any:
    image = taken(properties, "image", canvas.root.batch.picture)
    room = canvas.room_for("pic", properties, image.width / image.height)
    picture = canvas.take(canvas.shapes.add_picture(io.BytesIO(image.data), *room.box).element, *room[:2])
    picture.identity.attrib.pop("descr", None)  # python-pptx puts a file's name there.
    picture.show(image.width, image.height, room.box)
    return picture


def _table(canvas: "Canvas", properties: Properties) -> Any:
    rows = taken(properties, "rows", lambda value: as_rows(value, MAX_ROWS, MAX_COLUMNS))
    room = canvas.room_for("tbl", properties)
    table = canvas.take(canvas.shapes.add_table(len(rows), len(rows[0]), *room.box).element, *room[:2])
    with about("rows"):
        table.fill(rows, room.box)
    return table


def _chart(canvas: "Canvas", properties: Properties) -> Any:
    with about("chart"):
        kind = as_choice(properties.pop("chart", "column"), CHARTS)
    series = taken(properties, "series", lambda value: value)
    data = chart_data(properties.pop("categories", None), series, is_scatter=kind == CHARTS["scatter"])
    room = canvas.room_for("chart", properties)
    chart = canvas.take(canvas.shapes.add_chart(kind, *room.box, data).element, *room[:2])
    chart.dress()
    return chart


def _group(canvas: "Canvas", properties: Properties) -> Any:
    box = canvas.room_for("group", properties).box
    group = canvas.take(canvas.shapes.add_group_shape().element, box)
    group.room = box
    return group


MAKERS: dict[str, Callable[["Canvas", Properties], Any]] = {
    "textbox": _textbox,
    "shape": _shape,
    "line": _line,
    "picture": _picture,
    "table": _table,
    "chart": _chart,
    "group": _group,
}

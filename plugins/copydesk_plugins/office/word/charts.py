"""Word's own charts, each with a workbook of its data, so that they can be edited there."""

import io
from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml.parser import OxmlElement
from lxml import etree
from openpyxl import Workbook
from pptx.chart.chart import Chart as NativeChart
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.oxml import parse_xml
from pptx.util import Pt

from ..chart_data import Chart
from . import look
from .document import Document
from .drawings import drawing_run
from .markup import Element, R

_TYPES = {
    "bar": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "column": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "horizontal_bar": XL_CHART_TYPE.BAR_CLUSTERED,
    "line": XL_CHART_TYPE.LINE_MARKERS,
    "pie": XL_CHART_TYPE.PIE,
}


def chart_run(document: Document, chart: Chart, size: tuple[int, int]) -> Element:
    kind, title = chart.kind, chart.title
    data: Any = CategoryChartData()  # type: ignore[no-untyped-call]
    data.categories = chart.categories
    for each in chart.series:
        data.add_series(each.name, each.values)
    space: Any = parse_xml(data.xml_bytes(_TYPES[kind]))
    _dress(NativeChart(space, None), kind, title)  # type: ignore[no-untyped-call]
    _square(space)
    package = document.main.package
    book_name = package.next_partname("/word/embeddings/chart_data%d.xlsx")
    book = Part(book_name, CONTENT_TYPE.SML_SHEET, _workbook(chart), package)
    space.get_or_add_externalData().rId = "rId1"
    xml = etree.tostring(space, xml_declaration=True, encoding="UTF-8", standalone=True)
    part = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART, xml, package)
    part.load_rel(RELATIONSHIP_TYPE.PACKAGE, book, "rId1")
    reference = OxmlElement("c:chart")
    reference.set(f"{R}id", document.main.relate_to(part, RELATIONSHIP_TYPE.CHART))
    names = [each.name for each in chart.series if each.name] or chart.categories[:5]
    alt = title or f"{kind.replace('_', ' ').capitalize()} chart of {', '.join(names)}"
    return drawing_run(document, reference, alt, size)


def _workbook(chart: Chart) -> bytes:
    """Laid out as python-pptx's, in which a label that begins with = would be a formula."""
    book: Any = Workbook()
    sheet = book.active
    sheet.title = "Sheet1"
    columns: list[list[Any]] = [[None, *chart.categories]]
    columns += ([each.name, *each.values] for each in chart.series)
    for column, cells in enumerate(columns, 1):
        for row, value in enumerate(cells, 1):
            cell = sheet.cell(row, column, value)
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(data := io.BytesIO())
    return data.getvalue()


def _dress(chart: Any, kind: str, title: str) -> None:
    plot = chart.plots[0]
    chart.font.size = Pt(9)
    chart.has_title = bool(title)
    if title:
        text = chart.chart_title.text_frame.paragraphs[0].add_run()
        text.text, text.font.size, text.font.bold = title, Pt(11), True
        text.font.color.rgb = _colour(look.ACCENT)
    chart.has_legend = kind == "pie" or len(plot.series) > 1
    if chart.has_legend:
        chart.legend.position = XL_LEGEND_POSITION.RIGHT if kind == "pie" else XL_LEGEND_POSITION.BOTTOM
        chart.legend.include_in_layout = False
    for index, each in enumerate(plot.series[0].points if kind == "pie" else plot.series):
        colour = _colour(look.SERIES[index % len(look.SERIES)])
        if kind == "line":
            each.format.line.width = Pt(2)
            each.format.line.color.rgb = each.marker.format.line.color.rgb = colour
            each.marker.style, each.marker.size = XL_MARKER_STYLE.CIRCLE, 4
        fill = (each.marker if kind == "line" else each).format.fill
        fill.solid()
        fill.fore_color.rgb = colour
    if kind == "pie":
        labels = plot.series[0].data_labels
        labels.show_percentage, labels.position = True, XL_LABEL_POSITION.OUTSIDE_END
    else:
        plot.vary_by_categories = False
        _dress_axes(chart, is_horizontal=kind == "horizontal_bar")


def _dress_axes(chart: Any, *, is_horizontal: bool) -> None:
    labels, values = chart.category_axis, chart.value_axis
    labels.format.line.color.rgb = values.major_gridlines.format.line.color.rgb = _colour(look.RULE)
    labels.major_tick_mark = values.major_tick_mark = XL_TICK_MARK.NONE
    labels.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    labels.reverse_order = is_horizontal
    values.format.line.fill.background()


def _square(space: Any) -> None:
    """Word rounds the corners of a chart that does not say otherwise, and the schema has no negative ids."""
    namespace = space.tag.removesuffix("chartSpace")
    if space.find(f"{namespace}roundedCorners") is None:
        corners = space.makeelement(f"{namespace}roundedCorners", val="0")
        space.insert(len(space.findall(f"{namespace}date1904")), corners)
    for axis in space.iter(f"{namespace}axId", f"{namespace}crossAx"):
        axis.set("val", axis.get("val").lstrip("-"))


def _colour(code: str) -> Any:
    return RGBColor.from_string(code)  # type: ignore[no-untyped-call]

"""Charts and pictures."""

import io
import itertools
from typing import Any, Literal

from openpyxl import chart as charts
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.image import Image
from openpyxl.drawing.line import LineProperties

from copydesk import InvalidInput

from ... import pictures
from ...wording import listed
from ..areas import LAST_COLUMN, Area, address, area_of, split_sheet
from ..file.drawings import drawn_on, remove_drawn
from ..reading.worksheet import Worksheet
from .editor import Editor

MAX_SERIES = 50
MAX_POINTS = 32_000

_Type = Literal["column", "bar", "line", "area", "pie", "doughnut", "scatter"]
_CLASSES: dict[str, Any] = {
    "column": charts.BarChart,
    "bar": charts.BarChart,
    "line": charts.LineChart,
    "area": charts.AreaChart,
    "pie": charts.PieChart,
    "doughnut": charts.DoughnutChart,
    "scatter": charts.ScatterChart,
}
_COLOURS = ("2F5597", "ED7D31", "548235", "BF9000", "7030A0", "2E9CA6", "C00000", "7F7F7F")
_ROWS_OF_A_CHART = 21
_POINTS_IN_A_CM = 72 / 2.54


def chart(
    editor: Editor,
    type: _Type,
    range: str,
    title: str = "",
    categories: str = "",
    at: str = "",
    x_title: str = "",
    y_title: str = "",
    stacked: bool = False,
    width: float = 16,
    height: float = 9,
    sheet: str = "",
) -> str:
    """Each column of the range is a series, named by its first row. The first column holds the categories,
    unless they have a range of their own. It is drawn on sheet, at a cell or beside the data.

    Sizes are in cm.
    """
    home = editor.with_cells(sheet or split_sheet(range)[0]).title
    at = at or _free_place(editor, home)
    label_title, label_area = _located(editor, home, categories) if categories else ("", None)
    data_title, area = _located(editor, home, range)
    if not label_area:
        label_title, label_area = data_title, area._replace(right=area.left)
        area = area._replace(left=area.left + 1)
    if not (0 < len(area.columns) <= MAX_SERIES and 1 < len(area.rows) <= MAX_POINTS):
        raise InvalidInput(
            f"A chart takes categories and 1 to {MAX_SERIES} series, in 2 to {MAX_POINTS:,} rows."
        )
    if len(label_area.rows) == len(area.rows):
        label_area = label_area._replace(top=label_area.top + 1)
    rows = Worksheet(editor.file, editor.entry(data_title)).rows(area._replace(top=area.top + 1))
    if all(value.kind == "text" for row in rows for value in row.values.values()):
        raise InvalidInput(f"{data_title}!{area} has no numbers below its first row.")
    drawn = _CLASSES[type]()
    labels = _reference(editor.sheet(label_title), label_area)
    for column in area.columns:
        values = _reference(editor.sheet(data_title), area._replace(left=column, right=column))
        drawn.series.append(
            charts.Series(values, labels if type == "scatter" else None, title_from_data=True)
        )
    if type != "scatter":
        drawn.set_categories(labels)
    _dress(drawn, type, stacked)
    for owner, text in (
        (drawn, title),
        (getattr(drawn, "x_axis", None), x_title),
        (getattr(drawn, "y_axis", None), y_title),
    ):
        if owner and text:
            _entitle(owner, text, is_main=owner is drawn)
    drawn.width, drawn.height = _checked_size(width), _checked_size(height)
    editor.sheet(home).add_chart(drawn, _corner(at))
    return f"Drew a chart at {home}!{_corner(at)}."


def picture(editor: Editor, file: str, at: str = "", width: float = 0, alt: str = "", sheet: str = "") -> str:
    """A file of the workspace, at a cell or beside the data. The width is in cm."""
    title = editor.with_cells(sheet).title
    at = _corner(at or _free_place(editor, title))
    source = pictures.picture(file, editor.fetched(file))
    box = _checked_size(width or 16) * _POINTS_IN_A_CM
    image: Any = Image(io.BytesIO(source.data))
    image.width, image.height = (
        round(side * 96 / 72) for side in source.fitted(box, 10 * box, enlarge=bool(width))
    )
    image.description = alt
    editor.sheet(title).add_image(image, at)
    return f"Placed {file} at {title}!{at}."


def delete_drawing(editor: Editor, at: str, sheet: str = "") -> None:
    """The chart, picture or shape whose top left corner is in that cell."""
    all_drawn = drawn_on(editor.file, editor.entry(sheet))
    if not (found := [drawn for drawn in all_drawn if drawn.at == _corner(at)]):
        raise InvalidInput(
            f"Nothing begins at {at}. The sheet has: {listed(all_drawn, 30) or 'no drawings'}."
        )
    remove_drawn(editor.file, found[-1])


def _located(editor: Editor, home: str, cells: str) -> tuple[str, Area]:
    sheet, area = editor.located(home, cells)
    return sheet.title, area


def _reference(sheet: Any, area: Area) -> Any:
    return charts.Reference(sheet, area.left, area.top, area.right, area.bottom)


def _dress(drawn: Any, kind: _Type, stacked: bool) -> None:
    """As openpyxl makes a chart, Excel shows it with no axes, and with its legend on top of the plot."""
    drawn.roundedCorners = False
    drawn.legend.position, drawn.legend.overlay = "b", False
    if kind in ("pie", "doughnut"):
        hidden = dict.fromkeys(("showVal", "showCatName", "showSerName", "showLegendKey"), False)
        drawn.dataLabels = DataLabelList(showPercent=True, **hidden)
        return
    drawn.varyColors = False
    drawn.legend = drawn.legend if len(drawn.series) > 1 else None
    drawn.x_axis.delete = drawn.y_axis.delete = False
    drawn.x_axis.majorGridlines, drawn.x_axis.tickLblPos, drawn.x_axis.axPos = None, "low", "b"
    drawn.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="D9D9D9"))
    if kind == "bar":  # Its first category is at the top, as in the sheet.
        drawn.type, drawn.x_axis.scaling.orientation, drawn.y_axis.crosses = "bar", "maxMin", "max"
        drawn.x_axis.axPos, drawn.y_axis.axPos = "l", "b"
    if kind == "scatter":
        drawn.scatterStyle = "lineMarker"
    elif stacked:
        drawn.grouping, drawn.overlap = "stacked", 100
    for series, colour in zip(drawn.series, itertools.cycle(_COLOURS)):
        look = series.graphicalProperties
        if kind == "scatter":
            look.line.noFill, series.marker.symbol, series.marker.size = True, "circle", 7
            series.marker.spPr = GraphicalProperties(solidFill=colour)
            look.solidFill = colour
        elif kind == "line":
            look.line.solidFill, look.line.width = colour, 25_400
        else:
            look.solidFill, series.invertIfNegative = colour, False
        series.smooth = False


def _entitle(owner: Any, text: str, *, is_main: bool) -> None:
    if len(text) > 255:
        raise InvalidInput("A title has at most 255 characters.")
    owner.title = text
    owner.title.overlay = False
    for paragraph in owner.title.tx.rich.p:
        paragraph.pPr.defRPr.sz, paragraph.pPr.defRPr.b = (1400, True) if is_main else (1000, False)


def _free_place(editor: Editor, title: str) -> str:
    """Beside the data, and below what is drawn there already."""
    file, entry = editor.file, editor.entry(title)
    used = Worksheet(file, entry).extent(with_strays=False)
    rows = [area_of(drawn.at).top + _ROWS_OF_A_CHART for drawn in drawn_on(file, entry) if drawn.at]
    return address(max(rows, default=1), min(used.right + 2, LAST_COLUMN) if used else 1)


def _corner(cells: str) -> str:
    return address(*area_of(split_sheet(cells)[1])[:2])


def _checked_size(centimetres: float) -> float:
    if not 0.5 <= centimetres <= 100:
        raise InvalidInput("A size is 0.5 to 100 cm.")
    return centimetres

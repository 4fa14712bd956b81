"""Charts as reportlab drawings, for reports and for decks."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from reportlab.graphics.charts.barcharts import HorizontalBarChart, VerticalBarChart
from reportlab.graphics.charts.linecharts import HorizontalLineChart
from reportlab.graphics.charts.piecharts import Pie
from reportlab.graphics.shapes import Drawing, Rect, String
from reportlab.graphics.widgets.markers import makeMarker
from reportlab.lib.colors import Color, HexColor

from .chart_data import Chart

_SIZE = 8.5
_ROW = 14
_FURTHER_COLOURS = ("#e0892e", "#2a9d8f", "#c94f5d", "#8367c7", "#8a97a8", "#8fae3c", "#3fa7d6", "#a9714b")
_MOST_LABELLED_BARS = 16


class Pen(NamedTuple):
    lettered: Callable[[str], Sequence[tuple[str, str]]]
    """Gives the stretches of a text, each after the name of its font."""
    measure: Callable[[str, float], float]
    ink: Color
    rule: Color
    ground: Color
    accent: Color

    def colour(self, index: int) -> Color:
        """The accent, then colours unlike it, then all of them paler."""
        further = [
            each
            for each in map(HexColor, _FURTHER_COLOURS)
            if math.dist(each.rgb(), self.accent.rgb()) > 0.36
        ]
        turn, place = divmod(index, len(further) + 1)
        return Color(*(1 - (1 - part) * 0.55**turn for part in [self.accent, *further][place].rgb()))

    def write(
        self, drawing: Any, x: float, y: float, text: str, size: float = _SIZE, *, at: float = 0
    ) -> None:
        """`at` is the share of the text that lies left of x."""
        x -= at * self.measure(text, size)
        for font, run in self.lettered(text):
            drawing.add(String(x, y, run, fontName=font, fontSize=size, fillColor=self.ink))
            x += self.measure(run, size)

    def lines(self, text: str, room: float, most: int, size: float = _SIZE) -> list[str]:
        """What is left over is marked with an ellipsis."""
        lines = [""]
        for word in text.split():
            if lines[-1] and len(lines) < most and self.measure(f"{lines[-1]} {word}", size) > room:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        for index, line in enumerate(lines):
            while len(line) > 1 and self.measure(line, size) > room:
                line = lines[index] = line[:-2] + "…"
        return lines


def drawing_of(chart: Chart, pen: Pen, width: float, height: float) -> Drawing:
    drawing = Drawing(width, height)
    top = height
    for line in pen.lines(chart.title, width, 2, _SIZE + 2) if chart.title else ():
        top -= _ROW + 2
        pen.write(drawing, width / 2, top + 4, line, _SIZE + 2, at=0.5)
    if chart.kind == "pie":
        _pie(drawing, chart, pen, top - 8)
    else:
        bottom = _legend(drawing, [each.name for each in chart.series], pen) if len(chart.series) > 1 else 0
        _plot(drawing, chart, pen, bottom, top - 14)
    return drawing


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.5g}"


def _legend(drawing: Drawing, names: Sequence[str], pen: Pen) -> float:
    """Returns its height."""
    rows: list[list[tuple[int, str, float]]] = [[]]
    for index, whole in enumerate(names):
        name = pen.lines(whole, drawing.width / 2 - 26, 1)[0]
        room = pen.measure(name, _SIZE) + 26
        if sum(entry[2] for entry in rows[-1]) + room > drawing.width:
            rows.append([])
        rows[-1].append((index, name, room))
    for number, row in enumerate(reversed(rows)):
        x = (drawing.width - sum(entry[2] for entry in row)) / 2 + 7
        for index, name, room in row:
            _key(drawing, pen, x, number * _ROW + 3, index, name)
            x += room
    return len(rows) * _ROW + 4


def _key(drawing: Drawing, pen: Pen, x: float, y: float, index: int, name: str) -> None:
    paint: dict[str, Any] = {"fillColor": pen.colour(index), "strokeColor": None}
    drawing.add(Rect(x, y - 0.5, 7, 7, **paint))
    pen.write(drawing, x + 11, y, name)


def _pie(drawing: Drawing, chart: Chart, pen: Pen, top: float) -> None:
    values = [value or 0 for value in chart.series[0].values]
    pie: Any = Pie()
    pie.width = pie.height = min(top - 6, drawing.width * 0.48)
    pie.x, pie.y = drawing.width * 0.5 - pie.width, (top - pie.height) / 2
    pie.data = values
    pie.slices.strokeColor, pie.slices.fontName = pen.ground, pen.lettered("0")[0][0]
    x, step = drawing.width * 0.5 + 18, min(_ROW + 3, top / len(values))
    for index, (name, value) in enumerate(zip(chart.categories, values, strict=True)):
        pie.slices[index].fillColor = pen.colour(index)
        share = f": {figure(value)}" + ("" if sum(values) == 100 else f" ({value / sum(values):.0%})")
        name = pen.lines(name, drawing.width - x - 12 - pen.measure(share, _SIZE), 1)[0]
        _key(drawing, pen, x, top / 2 + (len(values) / 2 - index - 0.7) * step, index, name + share)
    drawing.add(pie)


def _plot(drawing: Drawing, chart: Chart, pen: Pen, bottom: float, top: float) -> None:
    plot: Any = {"horizontal_bar": HorizontalBarChart, "line": HorizontalLineChart}.get(
        chart.kind, VerticalBarChart
    )()
    plot.data = [each.values for each in chart.series]
    ticks = _ticks([value for values in plot.data for value in values if value is not None])
    scale = plot.valueAxis
    scale.valueMin, scale.valueMax, scale.valueSteps, scale.labelTextFormat = (
        ticks[0],
        ticks[-1],
        ticks,
        figure,
    )
    scale.visibleAxis = scale.visibleTicks = plot.categoryAxis.visibleTicks = False
    scale.visibleGrid, scale.gridStrokeColor, scale.gridStrokeWidth = True, pen.rule, 0.5
    plot.categoryAxis.strokeColor, plot.categoryAxis.strokeWidth = pen.ink, 0.5
    for labels in (
        scale.labels,
        plot.categoryAxis.labels,
        plot.lineLabels if chart.kind == "line" else plot.barLabels,
    ):
        labels.fontName, labels.fontSize, labels.fillColor = pen.lettered("0")[0][0], _SIZE - 0.5, pen.ink
    widest = max(pen.measure(figure(tick), _SIZE) for tick in ticks)
    place = _label_rows if chart.kind == "horizontal_bar" else _label_columns
    place(drawing, plot, chart.categories, pen, widest, bottom, top)
    count = len(chart.categories) * len(chart.series)
    colours = [pen.colour(index) for index in range(len(plot.data))]
    if chart.kind == "horizontal_bar":  # They are drawn from the bottom up.
        plot.data, colours = plot.data[::-1], colours[::-1]
    for index, colour in enumerate(colours):
        if chart.kind == "line":
            plot.lines[index].strokeColor, plot.lines[index].strokeWidth = colour, 1.8
            if len(chart.categories) <= 31:
                dot = makeMarker("FilledCircle", size=4, fillColor=colour, strokeColor=None)  # type: ignore[no-untyped-call]
                plot.lines[index].symbol = dot
        else:
            plot.bars[index].fillColor, plot.bars[index].strokeColor = colour, None
    if count <= _MOST_LABELLED_BARS and chart.kind == "horizontal_bar":
        plot.barLabelFormat, plot.barLabels.boxAnchor, plot.barLabels.nudge = figure, "w", 3
    elif chart.kind in ("bar", "column") and count * (widest + 4) * 1.3 < plot.width:
        plot.barLabelFormat, plot.barLabels.nudge = figure, 7
    drawing.add(plot)


def _label_columns(
    drawing: Drawing, plot: Any, names: Sequence[str], pen: Pen, widest: float, bottom: float, top: float
) -> None:
    plot.x = widest + 8
    plot.width = drawing.width - plot.x - 8
    step = plot.width / len(names)
    longest = max(pen.measure(word, _SIZE) for name in names for word in name.split() or [""])
    every = math.ceil((min(longest, 70) + 4) / step)
    labels = {index: pen.lines(names[index], step * every - 3, 3) for index in range(0, len(names), every)}
    plot.y = bottom + 6 + 11 * max(map(len, labels.values()))
    plot.height = top - plot.y
    for index, lines in labels.items():
        for number, line in enumerate(lines):
            pen.write(drawing, plot.x + (index + 0.5) * step, plot.y - 13 - 11 * number, line, at=0.5)


def _label_rows(
    drawing: Drawing, plot: Any, names: Sequence[str], pen: Pen, widest: float, bottom: float, top: float
) -> None:
    plot.categoryAxis.reverseDirection = True
    plot.x = min(max(pen.measure(name, _SIZE) for name in names), drawing.width * 0.35) + 8
    plot.y = bottom + 16
    plot.width, plot.height = drawing.width - plot.x - widest - 8, top + 6 - plot.y
    step = plot.height / len(names)
    for index in range(0, len(names), math.ceil(10 / step)):
        lines = pen.lines(names[index], plot.x - 7.9, max(1, int(step // 11)))
        for number, line in enumerate(lines):
            y = plot.y + plot.height - (index + 0.5) * step + (len(lines) / 2 - number) * 11 - 8.5
            pen.write(drawing, plot.x - 6, y, line, at=1)


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that take in the values and zero."""
    low, high = min(0, *values), max(0, *values)
    rough = (high - low or 1) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
    first = math.floor(low / step)
    return [step * index for index in range(first, max(math.ceil(high / step), first + 1) + 1)]

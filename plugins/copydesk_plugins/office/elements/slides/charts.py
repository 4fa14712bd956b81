"""PowerPoint's own charts, whose figures a person can go on to edit."""

import datetime
from typing import Any
from xml.sax.saxutils import escape

from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.util import Pt

from copydesk import InvalidInput

from ... import runs
from ..element import Properties, Setters
from ..rewriting import rewrite
from ..values import as_flag, as_list, as_text
from .chart_data import MAX_POINTS, chart_data, figures_in, has_dates
from .colours import paint
from .shapes import Drawn

CHARTS = {
    "column": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "stacked_column": XL_CHART_TYPE.COLUMN_STACKED,
    "bar": XL_CHART_TYPE.BAR_CLUSTERED,
    "stacked_bar": XL_CHART_TYPE.BAR_STACKED,
    "line": XL_CHART_TYPE.LINE,
    "area": XL_CHART_TYPE.AREA,
    "pie": XL_CHART_TYPE.PIE,
    "doughnut": XL_CHART_TYPE.DOUGHNUT,
    "donut": XL_CHART_TYPE.DOUGHNUT,
    "scatter": XL_CHART_TYPE.XY_SCATTER,
    "radar": XL_CHART_TYPE.RADAR,
}

_ROUND = ("pie", "doughnut")
_DRAWN_AS_LINES = ("line", "radar")
_EDITABLE = {*_ROUND, *_DRAWN_AS_LINES, "column", "bar", "area", "scatter"}
_RULES = "#D9DEE5"
_MOST_LABELS = 16


class Chart(Drawn):
    kind = "chart"

    @property
    def chart(self) -> Any:
        return self.proxy.chart

    @property
    def xml(self) -> Any:
        return self.chart.element

    @property
    def plots(self) -> list[str]:
        plots = self.xml.xpath(".//c:plotArea/*[contains(local-name(), 'Chart')]")
        names = [each.tag.rpartition("}")[2].removesuffix("Chart") for each in plots]
        is_upright = self.xml.xpath(".//c:barChart/c:barDir[@val='col']")
        return ["column" if name == "bar" and is_upright else name for name in names]

    @property
    def text(self) -> str:
        return " ".join(map(runs.text_of, self.xml.xpath("c:chart/c:title/c:tx//a:p")))

    @property
    def label(self) -> str:
        return " and ".join(self.plots)

    def paragraphs(self) -> list[Any]:
        return list(self.xml.xpath(".//c:rich/a:p"))

    def properties(self) -> Properties:
        return super().properties() | {"chart": self.label, "title": self.text or None} | figures_in(self.xml)

    def setters(self) -> Setters:
        return {
            "categories": lambda value: None,  # These two are taken together, in `set`.
            "series": lambda value: None,
            "title": lambda value: _entitle(self.chart, "chart_title", as_text(value), 16),
            "x_title": lambda value: _entitle(self._axis("category"), "axis_title", as_text(value), 14),
            "y_title": lambda value: _entitle(self._axis("value"), "axis_title", as_text(value), 14),
            "legend": lambda value: self._show_legend(as_flag(value)),
            "labels": lambda value: self._show_labels(as_flag(value)),
            "number_format": lambda value: self._format_numbers(as_text(value)),
            "colors": lambda value: self._colour(as_list(value, MAX_POINTS)),
        } | super().setters()

    def set(self, properties: Properties) -> None:
        if {"categories", "series"} & set(properties):
            self._replace_figures(properties)
        super().set(properties)

    def _replace_figures(self, given: Properties) -> None:
        self._require_editable()
        figures = figures_in(self.xml) | given
        if "categories" not in given and self.xml.xpath(".//c:multiLvlStrRef"):
            raise InvalidInput("Its categories have levels, which cannot be kept. Give categories too.")
        number_format = next(iter(self.xml.xpath(".//c:ser/c:val//c:formatCode/text()")), "General")
        data = chart_data(
            figures["categories"],
            figures["series"],
            is_scatter="scatter" in self.plots,
            number_format=escape(number_format),
        )
        if has_dates(self.xml):
            data.categories = [_date(each) for each in figures["categories"]]
            for old in self.xml.xpath(".//c:cat//c:formatCode/text()")[:1]:
                data.categories.number_format = escape(old)
        for link in self.xml.xpath("c:externalData"):
            self.chart.part.rels.pop(link.rId)
            self.xml.remove(link)
        known = len(self.xml.xpath(".//c:ser"))
        self.chart.replace_data(data)
        for added in self.xml.xpath(".//c:ser")[known:]:  # Each is a copy of the last, colour and all.
            added.remove_all("c:spPr", "c:dPt", "c:extLst")
        self.root.batch.warn(f"The workbook behind {self.path} is a new one, with only the chart's figures.")

    def dress(self) -> None:
        """A new one: quiet axes, and labels where there is room for them."""
        chart, (kind,) = self.chart, self.plots
        plot = chart.plots[0]
        for each in self.xml.xpath(
            ".//c:axId | .//c:crossAx"
        ):  # python-pptx's are negative, against the schema.
            each.set("val", each.get("val").lstrip("-"))
        chart.font.size = Pt(14)
        paint(chart.font.fill, "white" if self.slide.has_dark_background else "text")
        chart.has_title = False
        self._show_legend(kind in _ROUND or len(plot.series) > 1)
        if kind in _ROUND:
            self._show_labels(True)
            return
        along, values = chart.category_axis, chart.value_axis
        along.has_major_gridlines = False
        along.tick_label_position = XL_TICK_LABEL_POSITION.LOW
        along.major_tick_mark = values.major_tick_mark = XL_TICK_MARK.NONE
        paint(along.format.line.fill, _RULES)
        paint(values.format.line.fill, "none")
        paint(values.major_gridlines.format.line.fill, _RULES)
        plot.vary_by_categories = False
        for series in plot.series if kind == "scatter" else ():
            series.marker.style, series.marker.size = XL_MARKER_STYLE.CIRCLE, 9
        self._colour([f"accent{number + 1}" for number in range(min(len(plot.series), 6))])
        if kind in ("column", "bar"):
            plot.gap_width = 60
            if kind == "bar":  # The first category is read first, at the top. The scale stays below.
                along.reverse_order = True
                self.xml.xpath(".//c:valAx/c:crosses")[0].set("val", "max")
            if plot.overlap != 100 and len(plot.series) * len(plot.categories) <= _MOST_LABELS:
                values.has_major_gridlines = False
                self._show_labels(True)

    def _axis(self, name: str) -> Any:
        if set(self.plots) & set(_ROUND):
            raise InvalidInput("This chart has no axes.")
        return getattr(self.chart, f"{name}_axis")

    def _show_legend(self, is_shown: bool) -> None:
        if is_shown != self.chart.has_legend:
            self.chart.has_legend = is_shown
        if is_shown:
            self.chart.legend.position = XL_LEGEND_POSITION.BOTTOM
            self.chart.legend.include_in_layout = False

    def _show_labels(self, is_shown: bool) -> None:
        self._require_editable()
        for old in self.xml.xpath(".//c:plotArea/*/c:dLbls | .//c:ser/c:dLbls"):
            old.getparent().remove(old)
        if is_shown and "scatter" in self.plots:
            raise InvalidInput("A scatter chart cannot have them.")
        for series in self.chart.series if is_shown else ():
            series.data_labels.show_value = True
            if set(self.plots) & set(_ROUND):
                series.data_labels.font.size, series.data_labels.font.bold = Pt(16), True
                paint(series.data_labels.font.fill, "background")

    def _format_numbers(self, number_format: str) -> None:
        self._require_editable()
        if not set(self.plots) & set(_ROUND):
            self.chart.value_axis.tick_labels.number_format = number_format
        for series in self.chart.series:
            if series._element.xpath("c:dLbls") and hasattr(series, "data_labels"):
                series.data_labels.number_format = number_format

    def _colour(self, colours: list[Any]) -> None:
        """Of the series, or of a pie's slices."""
        self._require_editable()
        kind = self.plots[0]
        targets = self.chart.series[0].points if kind in _ROUND else self.chart.series
        for target, colour in zip(targets, colours, strict=False):
            if kind == "scatter":
                paint(target.marker.format.fill, colour)
            else:
                paint(target.format.line.fill if kind in _DRAWN_AS_LINES else target.format.fill, colour)

    def _require_editable(self) -> None:
        if not self.xml.xpath(".//c:ser") or not _EDITABLE.issuperset(self.plots):
            raise InvalidInput(
                f"That cannot be changed in this {self.label} chart. Remove it, and add another."
            )


def _entitle(owner: Any, attribute: str, text: str, size: int) -> None:
    owner.has_title = bool(text)
    if text:
        frame = getattr(owner, attribute).text_frame
        if len(frame.paragraphs) == 1 and frame.text:
            rewrite(frame.paragraphs[0]._p, text)
        else:
            frame.text = text
            for run in frame.paragraphs[0].runs:
                run.font.size, run.font.bold = Pt(size), attribute == "chart_title"


def _date(value: Any) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(value))
    except ValueError as error:
        raise InvalidInput("categories: This chart's are dates, as in 2026-03-01.") from error

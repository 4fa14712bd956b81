"""A chart as a picture in the deck's colours."""

import re
from collections.abc import Mapping

from reportlab.graphics import renderSVG
from reportlab.lib.colors import HexColor
from reportlab.pdfbase.pdfmetrics import stringWidth

from ..chart_data import Chart
from ..chart_drawing import Pen, drawing_of, figure
from .themes import contrast

_FONT = "Helvetica"
_LEAST_CONTRAST = 1.4


def svg_of(chart: Chart, colours: Mapping[str, str], *, is_narrow: bool) -> bytes:
    first = "fill" if contrast(colours["fill"], colours["ground"]) > _LEAST_CONTRAST else "accent"
    ink, rule, ground, accent = (HexColor(colours[name]) for name in ("ink", "rule", "ground", first))
    pen = Pen(lambda text: [(_FONT, text)], _measure, ink, rule, ground, accent)
    svg: str = renderSVG.drawToString(drawing_of(chart, pen, 290 if is_narrow else 500, 220))
    svg = re.sub(r"<!DOCTYPE[^>]*>", "", svg, count=1)
    return svg.replace(f"font-family: {_FONT};", f"font-family: {_FONT}, Arial, sans-serif;").encode()


def described(chart: Chart) -> str:
    """All of its values, for those who cannot see it."""
    sentences = [chart.title]
    for each in chart.series:
        pairs = zip(chart.categories, each.values, strict=True)
        listed = "; ".join(f"{category} {figure(value)}" for category, value in pairs if value is not None)
        sentences.append(f"{each.name}: {listed}" if each.name else listed)
    return ". ".join(filter(None, sentences))


def _measure(text: str, size: float) -> float:
    return sum(stringWidth(each, _FONT, size) if each < "\u2e80" else size for each in text)

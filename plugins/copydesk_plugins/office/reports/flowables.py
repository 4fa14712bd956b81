"""The parts of a page that reportlab lacks."""

from collections.abc import Callable, Sequence
from typing import Any

from reportlab.lib.colors import Color
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from . import look
from .lettering import CODE, Lettering

Runs = Sequence[tuple[str, str]]

_CODE_SIZE = 8.2
_CODE_LEADING = 12
_PADDING = 8


def draw_runs(canvas: Canvas, x: float, y: float, runs: Runs, size: float, colour: Color) -> None:
    canvas.setFillColor(colour)
    line = canvas.beginText(x, y)
    for font, text in runs:
        line.setFont(font, size)
        line.textOut(text)
    canvas.drawText(line)


def width_of(runs: Runs, size: float) -> float:
    return sum(stringWidth(text, font, size) for font, text in runs)


class Decorated(Flowable):
    """Another flowable, indented, with something drawn beside it. It breaks across pages as that one does."""

    def __init__(
        self,
        inner: Flowable,
        indent: float = 0,
        first: Sequence[Callable[[Canvas, float], None]] = (),
        each: Sequence[Callable[[Canvas, float], None]] = (),
    ) -> None:
        """The functions get the height of a part: `first` only for the first, and `each` for all."""
        super().__init__()
        self._inner, self._indent, self._first, self._each = inner, indent, first, each
        self.least_space_after = 0.0

    def getSpaceBefore(self) -> float:  # noqa: N802
        return self._inner.getSpaceBefore()

    def getSpaceAfter(self) -> float:  # noqa: N802
        return max(self._inner.getSpaceAfter(), self.least_space_after)

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width, self.height = width, self._inner.wrapOn(self.canv, width - self._indent, height)[1]
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Flowable]:
        parts = self._inner.splitOn(self.canv, width - self._indent, height)
        return [
            Decorated(part, self._indent, () if index else self._first, self._each)
            for index, part in enumerate(parts)
        ]

    def draw(self) -> None:
        for decorate in (*self._first, *self._each):
            decorate(self.canv, self.height)
        self._inner.drawOn(self.canv, self._indent, 0)


class Listing(Flowable):
    """Code on a tinted ground, with its spaces kept."""

    spaceBefore = spaceAfter = look.GAP + 2  # noqa: N815

    def __init__(self, lines: Sequence[Runs]) -> None:
        super().__init__()
        self._lines = lines

    @classmethod
    def of(cls, code: str, lettering: Lettering, width: float) -> "Listing":
        lines = code.expandtabs(4).rstrip("\n").split("\n")
        room = width - 2 * _PADDING
        return cls([lettering.runs(part, CODE) for line in lines for part in _wrapped(line, lettering, room)])

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width, self.height = width, len(self._lines) * _CODE_LEADING + 2 * _PADDING
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Any]:
        fitting = min(int((height - 2 * _PADDING) // _CODE_LEADING), len(self._lines) - 2)
        return [Listing(self._lines[:fitting]), Listing(self._lines[fitting:])] if fitting > 2 else []

    def draw(self) -> None:
        self.canv.setFillColor(look.TINT)
        self.canv.roundRect(0, 0, self.width, self.height, 3, stroke=0, fill=1)
        for number, runs in enumerate(self._lines, 1):
            baseline = self.height - _PADDING - number * _CODE_LEADING + 3
            draw_runs(self.canv, _PADDING, baseline, runs, _CODE_SIZE, look.INK)


def _wrapped(line: str, lettering: Lettering, room: float) -> list[str]:
    if lettering.width(line, _CODE_SIZE, CODE) <= room:
        return [line]
    parts, start, used = [], 0, 0.0
    for index, character in enumerate(line):
        width = lettering.width(character, _CODE_SIZE, CODE)
        if used + width > room:
            parts.append(line[start:index])
            start, used = index, 0
        used += width
    return [*parts, line[start:]]

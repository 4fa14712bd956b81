"""Tables that fit the page's width, repeat their header, and break anywhere."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markdown_it.tree import SyntaxTreeNode
from reportlab.lib.colors import white
from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.platypus import Flowable, LongTable

from ..dialect import side_of
from . import look
from .inline import Span, Typesetter, spans_of, text_of
from .lettering import BOLD, EASTERN, PLAIN, Lettering

_SIZES = (9, 8, 7)
_PADDING = 0.65
"""At each side of a cell. This and the other widths are in multiples of the type's size."""
_LONGEST_UNBROKEN = 11
_ROOM_TO_WRAP = 1.25
_TALLEST_REPEATED_HEADER = 200
_TALLEST_UNBROKEN_ROW = 220
_ALIGNMENTS = {"left": TA_LEFT, "center": TA_CENTER, "right": TA_RIGHT}


class _Column(NamedTuple):
    cells: list[list[Span]]
    alignment: int
    least: float
    most: float
    letters: int


def tables_of(node: SyntaxTreeNode, typesetter: Typesetter, width: float) -> list[Flowable]:
    """Several, if its columns do not fit side by side even in small type. Each repeats the first column."""
    rows = [row.children for part in node.children for row in part.children]
    columns = [_column(cells, typesetter.lettering) for cells in zip(*rows, strict=True)]
    least = sum(column.least for column in columns)
    ample = min(least * _ROOM_TO_WRAP, sum(column.most for column in columns))
    size = next((size for size in _SIZES if (ample if size == _SIZES[0] else least) * size <= width), None)
    if size:
        return [_table(columns, typesetter, size, width)]
    size = _SIZES[1]
    groups = [columns[:2]]
    for column in columns[2:]:
        if sum(each.least for each in [*groups[-1], column]) * size > width:
            groups.append(columns[:1])
        groups[-1].append(column)
    return [_table(group, typesetter, size, width) for group in groups]


def _column(nodes: Sequence[SyntaxTreeNode], lettering: Lettering) -> _Column:
    cells = [list(spans_of(node.children)) for node in nodes]
    least = most = 1.0
    for row, cell in enumerate(cells):
        face = PLAIN if row and not any(span.face.bold for span in cell) else BOLD
        face = face._replace(code=any(span.face.code for span in cell))
        text = text_of(cell)
        words = set(EASTERN.sub(r" \g<0> ", text).split())
        least = max([least, *(lettering.width(word, 1, face) for word in words)])
        most = max(most, lettering.width(text, 1, face))
    texts = [text_of(cell) for cell in cells]
    side, letters = side_of(nodes[0], texts[1:]), sum(map(len, texts)) + 1
    around = 2 * _PADDING + 0.1
    least = min(max(least, min(most, 6)), _LONGEST_UNBROKEN)
    return _Column(cells, _ALIGNMENTS[side], least + around, most + around, letters)


def _widths(columns: Sequence[_Column], room: float) -> list[float]:
    """Short columns get all that they want. The others share the rest by how much text they hold."""
    if sum(column.most for column in columns) <= room:
        widths = [column.most for column in columns]
    else:
        widths = [column.least for column in columns]
        weights = {index: column.letters for index, column in enumerate(columns)}
        spare = max(0, room - sum(widths))
        for index in sorted(
            weights, key=lambda index: (columns[index].most - widths[index]) / weights[index]
        ):
            given = min(columns[index].most - widths[index], spare * weights[index] / sum(weights.values()))
            widths[index] += given
            spare -= given
            del weights[index]
    return [width * room / sum(widths) for width in widths]


def _table(columns: Sequence[_Column], typesetter: Typesetter, size: float, width: float) -> Flowable:
    widths = [each * size for each in _widths(columns, width / size)]
    rows = [
        [
            typesetter.paragraph(
                column.cells[row] if row else [span._replace(link="") for span in column.cells[0]],
                size,
                bold=not row,
                leading=size * 1.35,
                alignment=column.alignment,
                textColor=look.INK if row else white,
                allowWidows=1,
            )
            for column in columns
        ]
        for row in range(len(columns[0].cells))
    ]
    padding = _PADDING * size
    header = max(cell.wrap(room - 2 * padding, 0)[1] for cell, room in zip(rows[0], widths, strict=True))
    style: list[Any] = [
        ("FONTNAME", (0, 0), (-1, -1), typesetter.lettering.font()),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), padding),
        ("RIGHTPADDING", (0, 0), (-1, -1), padding),
        ("TOPPADDING", (0, 0), (-1, -1), 4),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 5),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), (white, look.TINT)),
        ("BACKGROUND", (0, 0), (-1, 0), look.ACCENT),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, look.RULE),
    ]
    return _Table(
        rows,
        widths,
        style=style,
        repeatRows=int(header <= _TALLEST_REPEATED_HEADER),
        spaceBefore=look.GAP,
        spaceAfter=look.GAP + 6,
    )


class _Table(LongTable):
    def split(self, width: float, height: float) -> list[Flowable]:
        """Between rows where it can, and inside one only if moving it would leave much of the page empty."""
        self.splitByRow, self.splitInRow = 1, 0
        parts = super().split(width, height)
        used = parts[0].wrap(width, height)[1] if parts else 0
        if len(parts) != 1 and height - used > _TALLEST_UNBROKEN_ROW:
            self.splitByRow, self.splitInRow = 0, 1
            return super().split(width, height) or parts
        return parts

"""How far a slide's text must shrink. The lengths are the stylesheet's, in rem.

No browser is at hand and the reader's fonts are unknown, so this reckons with wide ones.
"""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node
from reportlab.pdfbase.pdfmetrics import stringWidth

from .arranging import Columns, Figures, Gallery, Part, Piece, arranged
from .slides import Slide, text_of

SCALES = range(100, 45, -5)
"""In percent."""

_ENLARGED = 120
_HEIGHT = 17.8
"""A little less than there is."""
_LEADING = 1.35
_GAP = 0.7
_WIDER_THAN_HELVETICA = 1.14
_BOLD = 1.12
_LEAST_PICTURE = 8
_NARROWEST_COLUMN = 4.5


class _Frame(NamedTuple):
    width: float
    size: float
    title_size: float
    title_lines: int = 2


_USUAL = _Frame(35, 0.9, 1.4)
_FRAMES = {
    "title": _Frame(26, 0.95, 2.4, 3),
    "section": _Frame(26, 0.95, 2, 3),
    "quote": _Frame(29, 1.35, 0.8),
} | dict.fromkeys(("columns", "picture", "figures"), _Frame(35, 0.8, 1.4))
_BESIDE_A_COVER = 20


def title_scale(slide: Slide) -> int:
    frame = _frame(slide)
    text = text_of(slide.heading) if slide.heading else ""
    longest = max(map(_width, text.split()), default=0) if text.isascii() else 0

    def fits(scale: int) -> bool:
        room = frame.width / (frame.title_size * scale / 100 * _BOLD)
        return longest <= room and _lines(text, room) <= frame.title_lines * 100 // scale

    return next(filter(fits, SCALES), SCALES[-1])


def body_scale(slide: Slide) -> int | None:
    """None if it fits in no size. Little text is set larger."""
    scales = SCALES if slide.layout in ("title", "section", "figures") else (_ENLARGED, *SCALES)
    return next((scale for scale in scales if fits(slide, scale)), None)


def fits(slide: Slide, scale: int) -> bool:
    frame, room = _frame(slide), _HEIGHT
    if slide.heading:
        size = frame.title_size * title_scale(slide) / 100
        room -= _lines(text_of(slide.heading), frame.width / (size * _BOLD)) * size * 1.15 + 1.1
    return _stacked(arranged(slide), frame.width, frame.size * scale / 100) <= room


def figure_scale(figures: Figures) -> int:
    widest = max(_width(text_of(figure)) for figure, _ in figures.figures) * _BOLD * 3
    room = _shared(_USUAL.width, len(figures.figures)) - 2
    return next((scale for scale in range(100, 20, -5) if widest * scale / 100 <= room), 25)


def is_wide(table: Node, width: float = _USUAL.width, size: float = _USUAL.size * SCALES[-1] / 100) -> bool:
    """Whether words must be broken for its columns to fit."""
    return sum(least for least, _ in _column_widths(table)) * size * 0.8 > width


def _frame(slide: Slide) -> _Frame:
    frame = _FRAMES.get(slide.layout, _USUAL)
    return frame._replace(width=_BESIDE_A_COVER) if slide.visuals and slide.layout != "picture" else frame


def _shared(width: float, count: int) -> float:
    return (width - count + 1) / count


def _stacked(pieces: Sequence[Piece], width: float, size: float, gap: float = _GAP) -> float:
    return sum(_height(piece, width, size) for piece in pieces) + gap * size * max(0, len(pieces) - 1)


def _height(piece: Piece, width: float, size: float) -> float:
    match piece:
        case Columns(columns):
            return 2.25 + max(_stacked(each, _shared(width, len(columns)) - 2, size) for each in columns)
        case Figures(figures):
            room = (_shared(width, len(figures)) - 2) / size
            lines = max(_lines("".join(map(text_of, label)), room) for _, label in figures)
            return 3.5 + 3.6 * figure_scale(piece) / 100 + lines * size * _LEADING
        case Gallery(blocks, _):
            return max(_LEAST_PICTURE, _stacked(blocks, 14, size))
        case Part(whole, items):
            return _list_height(whole, whole.children[items.start : items.stop], width, size)
        case _:
            return _block_height(piece, width, size)


def _block_height(block: Node, width: float, size: float) -> float:
    match block.type:
        case "bullet_list" | "ordered_list":
            return _list_height(block, block.children, width, size)
        case "blockquote":
            return _stacked(block.children, width - size, size, 0.5)
        case "table":
            return _table_height(block, width, size)
        case "fence" | "code_block":
            across = max(1, int((width / (size * 0.75) - 2.2) / 0.61))
            lines = block.content.expandtabs(8).rstrip("\n").split("\n")
            return (sum(1 + len(line) // across for line in lines) * _LEADING + 1.8) * size * 0.75
        case "heading":
            return _lines(text_of(block), width / (size * 1.15 * _BOLD)) * size * 1.15 * _LEADING
        case _:
            is_heavier = any(node.type in ("strong", "code_inline") for node in block.walk())
            return _lines(text_of(block), width / (size * (_BOLD if is_heavier else 1))) * size * _LEADING


def _list_height(whole: Node, items: Sequence[Node], width: float, size: float) -> float:
    is_nested = whole.parent is not None and whole.parent.type == "list_item"
    size *= 0.85 if is_nested else 1
    width -= size * (1.9 if whole.type == "ordered_list" else 1.3)
    gaps = (len(items) - 1) * size * (0.25 if is_nested else 0.55)
    return gaps + sum(max(_stacked(item.children, width, size, 0.3), size * _LEADING) for item in items)


def _table_height(table: Node, width: float, size: float) -> float:
    """Browsers give each column its longest word, and share out the rest by what is still lacking."""
    columns = _column_widths(table)
    spare = width / (size * 0.8) - sum(least for least, _ in columns)
    lacking = sum(most - least for least, most in columns) or 1
    if is_wide(table):
        widths = [width / (size * 0.8) / len(columns)] * len(columns)
        has_room = widths[0] >= _NARROWEST_COLUMN
    else:
        widths = [least + spare * (most - least) / lacking for least, most in columns]
        has_room = spare >= 0
    if not has_room:
        return float("inf")
    rows = [row.children for part in table.children for row in part.children]
    lines = (
        max(_lines(text_of(cell), (room - 1.39) / _BOLD) for cell, room in zip(row, widths, strict=True))
        for row in rows
    )
    return sum(count * _LEADING + 0.9 for count in lines) * size * 0.8


def _column_widths(table: Node) -> list[tuple[float, float]]:
    """The least and the most that each can use, in em."""
    rows = [[text_of(cell) for cell in row.children] for part in table.children for row in part.children]
    return [
        (
            max((_width(word) for cell in cells for word in _words(cell)), default=0) * _BOLD + 1.4,
            max(map(_width, cells)) * _BOLD + 1.4,
        )
        for cells in zip(*rows, strict=True)
    ]


def _lines(text: str, room: float) -> int:
    """The room is in em."""
    count, room = 0, max(room, 1)
    for line in text.split("\n"):
        count, used = count + 1, 0.0
        for word in _words(line):
            if used and used + _width(word.rstrip()) > room:
                count, used = count + 1, 0
            broken = int(_width(word.rstrip()) // room)
            count, used = count + broken, used + _width(word) - broken * room
    return count


def _words(text: str) -> list[str]:
    return re.findall(r"[\u2e80-\u9fff\uff00-\uffef] *|[^ \u2e80-\u9fff\uff00-\uffef]+ *", text)


@functools.lru_cache(50_000)
def _width(text: str) -> float:
    return sum(map(_letter_width, text))


@functools.cache
def _letter_width(letter: str) -> float:
    if letter.isascii():
        return float(stringWidth(letter, "Helvetica", _WIDER_THAN_HELVETICA))
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    return 0 if unicodedata.combining(letter) else 0.8 if letter.isupper() else 0.66

"""From Markdown's blocks to what flows down the pages."""

import functools
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node
from reportlab.lib.enums import TA_CENTER
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, HRFlowable, Image, PageBreakIfNotEmpty

from copydesk import InvalidInput

from ..chart_data import chart_of
from ..chart_drawing import Pen, drawing_of
from ..dialect import anchor_of, is_chart, is_page_break, picture_path
from ..files import Pictures
from ..pictures import picture_among
from . import look
from .flowables import Decorated, Listing, draw_runs, width_of
from .inline import Span, Typesetter, spans_of, text_of
from .lettering import Face
from .pages import Heading, Pages
from .tables import tables_of

_BULLETS = "•–·"
_LEAST_WIDTH = 200
"""What is nested deeper than this allows is indented no further."""
_ROOM_BELOW_HEADING = 75
_CHART_HEIGHT = 210
_LONGEST_BOOKMARK = 300


class _Place(NamedTuple):
    width: float
    lists: int = 0
    is_quoted: bool = False

    def indent(self, wanted: float = look.INDENT) -> float:
        return wanted if self.width - wanted >= _LEAST_WIDTH else 0


class Story:
    def __init__(self, pages: Pages, typesetter: Typesetter, pictures: Pictures) -> None:
        self._pages, self._typesetter, self._pictures = pages, typesetter, pictures
        self.headings: dict[Node, Heading] = {}
        self.warnings: list[str] = []
        self._top_level = 1

    def flowables(self, blocks: list[Node]) -> list[Flowable]:
        self._outline([block for block in blocks if block.type == "heading"])
        story = list(self._blocks(blocks, _Place(self._pages.width)))
        while story and isinstance(story[-1], PageBreakIfNotEmpty):
            story.pop()
        return story

    def _outline(self, headings: list[Node]) -> None:
        self._top_level = min((_level(node) for node in headings), default=1)
        above: list[int] = []
        for number, node in enumerate(headings):
            if text := text_of(spans_of(node.children))[:_LONGEST_BOOKMARK]:
                above = [*(level for level in above if level < _level(node)), _level(node)]
                self.headings[node] = Heading(f"heading{number}", len(above) - 1, text)
                self._typesetter.anchors.setdefault(anchor_of(text), f"heading{number}")

    def _blocks(self, nodes: Iterable[Node], place: _Place) -> Iterator[Flowable]:
        for node in nodes:
            match node.type:
                case _ if is_page_break(node):
                    yield from [PageBreakIfNotEmpty()] if node.parent and node.parent.is_root else []
                case _ if is_chart(node):
                    yield self._chart(node, place)
                case "heading":
                    yield from self._heading(node, place)
                case "bullet_list" | "ordered_list":
                    yield from self._list(node, place)
                case "blockquote":
                    yield from self._quote(node, place)
                case "table":
                    yield from self._table(node, place)
                case "fence" | "code_block":
                    yield Listing.of(node.content, self._typesetter.lettering, place.width)
                case "hr":
                    yield HRFlowable("100%", 0.5, color=look.RULE, spaceBefore=10, spaceAfter=12)
                case _:
                    yield from self._paragraph(node, place)

    def _heading(self, node: Node, place: _Place) -> Iterator[Flowable]:
        rank = max(0, _level(node) - self._top_level)
        size = look.HEADING_SIZES[rank]
        text = self._typesetter.paragraph(
            list(spans_of(node.children)),
            size,
            bold=True,
            leading=size * 1.28,
            textColor=look.ACCENT if rank < 2 else look.INK,
            spaceBefore=size * 1.2,
            spaceAfter=size * 0.5,
        )
        if node not in self.headings:
            yield text
            return
        yield CondPageBreak(self._room_for(node))
        yield Decorated(text, first=[functools.partial(self._pages.mark, self.headings[node])])

    def _room_for(self, heading: Node) -> float:
        """So that a heading stays with the start of what it heads."""
        room, following = _ROOM_BELOW_HEADING + 30.0, heading.next_sibling
        if following and following.type == "heading":
            room, following = room + 40, following.next_sibling
        if following and is_chart(following):
            return room + _CHART_HEIGHT
        if following and following.type == "paragraph" and following.children[0].content.startswith("!["):
            first = next(self._paragraph(following, _Place(self._pages.width)), None)
            return room + getattr(first, "drawHeight", 0)
        return room

    def _paragraph(self, node: Node, place: _Place) -> Iterator[Flowable]:
        style: dict[str, Any] = {"spaceAfter": look.GAP / 2 if node.hidden else look.GAP}
        if place.is_quoted:
            style["textColor"] = look.MUTED
        for has_pictures, nodes in itertools.groupby(node.children[0].children, key=_holds_picture):
            if has_pictures:
                for inner in (inner for outer in nodes for inner in _pictures_and_words(outer)):
                    yield from (
                        self._picture(inner, place) if inner.type == "image" else self._words([inner], style)
                    )
            else:
                yield from self._words(nodes, style)

    def _words(self, nodes: Iterable[Node], style: dict[str, Any]) -> Iterator[Flowable]:
        spans = list(spans_of(nodes))
        if text_of(spans):
            yield self._typesetter.paragraph(spans, **style)

    def _list(self, node: Node, place: _Place) -> Iterator[Flowable]:
        lettering, start = self._typesetter.lettering, int(node.attrs.get("start", 1))
        markers = [
            f"{number}." if node.type == "ordered_list" else _BULLETS[place.lists % len(_BULLETS)]
            for number in range(start, start + len(node.children))
        ]
        indent = place.indent(max(look.INDENT, lettering.width(markers[-1], look.TEXT_SIZE) + 6))
        inner = place._replace(width=place.width - indent, lists=place.lists + 1)
        for marker, item in zip(markers, node.children, strict=True):
            mark = functools.partial(_draw_marker, lettering.runs(marker), indent - 6)
            first, *others = list(self._blocks(item.children, inner)) or [
                self._typesetter.paragraph([Span("\xa0")])
            ]
            parts = [Decorated(first, indent, [mark]), *(Decorated(other, indent) for other in others)]
            if item is node.children[-1] and not place.lists:
                parts[-1].least_space_after = look.GAP
            yield from parts

    def _quote(self, node: Node, place: _Place) -> Iterator[Flowable]:
        indent = place.indent()
        parts = list(self._blocks(node.children, place._replace(width=place.width - indent, is_quoted=True)))
        for part in parts:
            below = 0 if part is parts[-1] else part.getSpaceAfter()
            yield Decorated(part, indent, each=[functools.partial(_draw_bar, below)] if indent else [])

    def _table(self, node: Node, place: _Place) -> list[Flowable]:
        if any(inner.type == "image" for inner in node.walk()):
            self._warn("A picture in a table is shown as its description. Put it outside the table.")
        tables = tables_of(node, self._typesetter, place.width)
        if len(tables) > 1:
            self._warn("A table was too wide, so it is in parts, each of which repeats its first column.")
        return tables

    def _picture(self, node: Node, place: _Place) -> Iterator[Flowable]:
        address, caption = picture_path(node), str(node.attrs.get("title", ""))
        try:
            found = picture_among(self._pictures, address)
        except InvalidInput as error:
            self._warn(f"A picture is left out. {error.message}")
            caption = f"[Picture: {text_of(spans_of(node.children)) or address[:100]}] {caption}"
        else:
            image = Image(io.BytesIO(found.data), *found.fitted(place.width, self._pages.height * 0.6))
            image.spaceBefore, image.spaceAfter = look.GAP, look.GAP if caption else 2 * look.GAP
            image.keepWithNext = bool(caption)
            yield image
        if caption:
            yield self._typesetter.paragraph(
                [Span(caption, Face(italic=True))],
                9,
                alignment=TA_CENTER,
                textColor=look.MUTED,
                spaceAfter=12,
            )

    def _chart(self, node: Node, place: _Place) -> Flowable:
        lettering, chart = self._typesetter.lettering, chart_of(node.content)
        pen = Pen(lettering.runs, lettering.width, look.INK, look.RULE, look.PAPER, look.ACCENT)
        rows = len(chart.categories) * len(chart.series) if chart.kind == "horizontal_bar" else 0
        drawing = drawing_of(chart, pen, place.width, min(max(_CHART_HEIGHT, 60 + 14 * rows), 560))
        spaced = Decorated(drawing)
        spaced.least_space_after = 2.5 * look.GAP
        return spaced

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _level(heading: Node) -> int:
    return int(heading.tag[1])


def _holds_picture(node: Node) -> bool:
    return any(inner.type == "image" for inner in node.walk())


def _pictures_and_words(node: Node) -> Iterator[Node]:
    """A picture may stand within a link or bold type."""
    if node.type == "image" or not _holds_picture(node):
        yield node
    else:
        yield from (inner for child in node.children for inner in _pictures_and_words(child))


def _draw_marker(runs: list[tuple[str, str]], right: float, canvas: Canvas, height: float) -> None:
    draw_runs(
        canvas,
        right - width_of(runs, look.TEXT_SIZE),
        height - look.TEXT_SIZE,
        runs,
        look.TEXT_SIZE,
        look.ACCENT,
    )


def _draw_bar(below: float, canvas: Canvas, height: float) -> None:
    canvas.setFillColor(look.RULE)
    canvas.rect(2, -below, 3, height + below, stroke=0, fill=1)

"""Markdown as paragraphs and tables, in a document's own styles."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode

from ..chart_data import Chart, chart_of
from ..dialect import anchor_of, is_chart, is_page_break
from ..runs import W, text_of
from . import look
from .document import Document, text_height, text_width
from .inline import Inline, is_right_to_left, plain, run
from .markup import TWIPS_IN_CM, Element, drop, find, look_of, properties, put, setting, w
from .numbering import INDENT, LEVELS, Place, enlist
from .tables import Cell, font_of, table

_BOXES = {"[ ] ": "☐ ", "[x] ": "☒ ", "[X] ": "☒ "}
_GAP = 160
_WIDEST_CHART = round(17 * TWIPS_IN_CM)


class _Within(NamedTuple):
    lists: int = 0
    quotes: int = 0
    bullets: int = 0
    """The depth of the innermost list of bullets."""
    joined: Place | None = None
    """The item above, if that is in a list that the document had."""


class Writer:
    def __init__(self, document: Document, section: Element) -> None:
        self._document = document
        self._styles = document.styles
        self._numbering = document.numbering
        self._bookmarks: dict[str, str] = {}
        self._targets: dict[SyntaxTreeNode, int] = {}
        self.room = text_width(section), text_height(section) * 4 // 5

    def blocks(
        self, nodes: Sequence[SyntaxTreeNode], beside: Element = None, *, keeps_look: bool = False
    ) -> list[Element]:
        """A list at the start goes on from the paragraph `beside`, if that is an item of such a list.

        A plain paragraph at the start may keep the look of that one, whose place it takes.
        """
        self._find_targets(nodes)
        made: list[Element] = []
        for node in nodes:
            if keeps_look and not made and beside is not None and self._can_look_like(node, beside):
                made.append(self._like(beside, node))
            else:
                made += self._blocks(node, _Within(), None if made else beside)
        return self._spaced(made)

    def title(self, text: str) -> Element:
        direction = w("bidi") if is_right_to_left(text) else None
        return w("p", w("pPr", w("pStyle", val=self._styles.needed("Title")), direction), run(text))

    def figure(self, drawing: Element, caption: str = "") -> list[Element]:
        spacing = w("spacing", before=_GAP, after=60 if caption else _GAP, line=240, lineRule="auto")
        made = [w("p", w("pPr", w("keepNext") if caption else None, spacing, w("jc", val="center")), drawing)]
        if caption:
            made.append(w("p", w("pPr", w("pStyle", val=self._styles.needed("caption"))), run(caption)))
        return made

    def chart(self, chart: Chart, caption: str = "") -> list[Element]:
        from .charts import chart_run  # python-pptx takes as long to import as all the rest.

        width = min(self.room[0], _WIDEST_CHART)
        return self.figure(chart_run(self._document, chart, (width, width // 2)), caption)

    def _can_look_like(self, node: SyntaxTreeNode, model: Element) -> bool:
        if node.type == "heading":
            return self._styles.level(model) == int(node.tag[1]) and node not in self._targets
        return node.type == "paragraph" and not is_page_break(node) and not _is_figure(node)

    def _like(self, model: Element, node: SyntaxTreeNode) -> Element:
        """Emphasis is kept only if all of the old text had it."""
        font = font_of(model)
        runs = [each for each in model.iter(f"{W}r") if text_of(each).strip()]
        for name in ("b", "bCs", "i", "iCs", "u", "strike", "highlight", "rStyle"):
            if any(find(each, f"rPr/{name}") is None for each in runs):
                drop(font, name)
        return self._filled(look_of(model, "pPr"), node, font)

    def _blocks(self, node: SyntaxTreeNode, within: _Within, beside: Element = None) -> Iterator[Element]:
        match node.type:
            case "heading":
                yield self._heading(node)
            case "paragraph":
                yield from self._paragraph(node, within)
            case "bullet_list" | "ordered_list":
                yield from self._list(node, within, beside)
            case "blockquote":
                for child in node.children:
                    yield from self._blocks(child, within._replace(quotes=within.quotes + 1))
            case "fence" if is_chart(node):
                yield from self.chart(chart_of(node.content))
            case "fence" | "code_block":
                layout = w("pPr", w("pStyle", val=self._styles.needed("Code Block")))
                yield _indented(w("p", layout, run(node.content.rstrip("\n").expandtabs(4))), within.lists)
            case "table":
                yield self._table(node)
            case "hr":
                yield look.rule()

    def _heading(self, node: SyntaxTreeNode) -> Element:
        made = self._styled(self._styles.heading(int(node.tag[1])), node)
        if key := self._targets.get(node):
            made.insert(1, w("bookmarkStart", id=key, name=f"_Ref{key}"))
            made.append(w("bookmarkEnd", id=key))
        return made

    def _paragraph(self, node: SyntaxTreeNode, within: _Within) -> Iterator[Element]:
        content = node.children[0].children
        if is_page_break(node):
            yield w("p", w("r", w("br", type="page")))
        elif _is_figure(node):
            drawing = next(self._inline(self.room[0]).runs(content, w("rPr")))
            yield from self.figure(drawing, str(content[0].attrs.get("title", "")))
        elif within.quotes:
            depth = within.lists + within.quotes
            yield _indented(self._styled(self._styles.needed("Quote"), node), depth if depth > 1 else 0)
        else:
            layout, font = self._styles.body_look
            yield _indented(self._filled(copy.deepcopy(layout), node, font), within.lists)

    def _list(self, node: SyntaxTreeNode, within: _Within, beside: Element) -> Iterator[Element]:
        ordered = node.type == "ordered_list"
        at = None if beside is None or self._styles.level(beside) else self._numbering.place_of(beside)
        if at is not None and self._numbering.is_ordered(at) == ordered:
            layout, font = look_of(beside, "pPr"), font_of(beside)
            drop(font, "b", "bCs", "i", "iCs")
            within = within._replace(joined=at)
        else:
            at = self._new_place(node, within)
            within = within._replace(joined=at if within.joined and within.joined[0] == at[0] else None)
            layout = w(
                "pPr", w("pStyle", val=self._styles.needed("List Number" if ordered else "List Bullet"))
            )
            font = self._styles.body_look[1]
        within = within._replace(lists=at.level + 1, bullets=within.bullets if ordered else at.level + 1)
        for item in node.children:
            yield from self._item(item, at, (layout, font), within)

    def _new_place(self, node: SyntaxTreeNode, within: _Within) -> Place:
        ordered, level = node.type == "ordered_list", min(within.lists, LEVELS - 1)
        below = within.joined and within.joined._replace(level=level)
        if below and self._numbering.has_level(below) and self._numbering.is_ordered(below) == ordered:
            return below
        start = int(node.attrs.get("start", 1))
        return self._numbering.new_list(ordered=ordered, level=level, start=start, top=within.bullets)

    def _item(
        self, item: SyntaxTreeNode, at: Place, looks: tuple[Element, Element], within: _Within
    ) -> Iterator[Element]:
        rest = list(item.children)
        made = w("p", copy.deepcopy(looks[0]))
        if rest and rest[0].type == "paragraph":
            made = self._filled(made[0], rest.pop(0), looks[1])
            if (first := find(made, "r/t")) is not None and first.text[:4] in _BOXES:
                first.text = _BOXES[first.text[:4]] + first.text[4:]
        enlist(made, at)
        yield made
        for child in rest:
            yield from self._blocks(child, within)

    def _table(self, node: SyntaxTreeNode) -> Element:
        rows = [
            [self._cell(cell) for cell in row.children] for part in node.children for row in part.children
        ]
        has_header = len(rows) == 1 or any(
            cell.children[0].content for cell in node.children[0].children[0].children
        )
        return table(self._document, rows[not has_header :], self.room[0], has_header=has_header)

    def _cell(self, node: SyntaxTreeNode) -> Cell:
        def runs(width: int) -> Iterator[Element]:
            return self._inline(width).runs(node.children[0].children, self._styles.body_look[1])

        return Cell(plain(node), runs, str(node.attrs.get("style", "")).removeprefix("text-align:"))

    def _styled(self, style: str, node: SyntaxTreeNode) -> Element:
        return self._filled(w("pPr", w("pStyle", val=style)), node, w("rPr"))

    def _filled(self, layout: Element, node: SyntaxTreeNode, font: Element) -> Element:
        if is_right_to_left(plain(node)):
            put(layout, w("bidi"))
        return w("p", layout, *self._inline(self.room[0]).runs(node.children[0].children, font))

    def _inline(self, width: int) -> Inline:
        return Inline(self._document, (width, self.room[1]), self._bookmarks)

    def _find_targets(self, nodes: Sequence[SyntaxTreeNode]) -> None:
        """A heading gets a bookmark if a link names it as GitHub would."""
        links = (each for node in nodes for each in node.walk() if each.type == "link")
        wanted = {str(each.attrs["href"]).lower() for each in links}
        for node in (node for node in nodes if node.type == "heading"):
            fragment = "#" + quote(anchor_of(plain(node))).lower()
            if fragment in wanted and fragment not in self._bookmarks:
                self._targets[node] = next(self._document.ids)
                self._bookmarks[fragment] = f"_Ref{self._targets[node]}"

    def _spaced(self, blocks: list[Element]) -> list[Element]:
        """A table has no margin of its own, and the items of a list have a small one."""
        for block, following in itertools.pairwise(blocks):
            if following.tag != f"{W}p" or self._styles.level(following):
                continue
            if block.tag == f"{W}tbl":
                setting(properties(following), "spacing").set(f"{W}before", str(_GAP + 60))
            elif (at := self._numbering.place_of(block)) and not self._styles.level(block):
                then = self._numbering.place_of(following)
                if then is None or (then.level == at.level == 0 and then != at):
                    setting(properties(following), "spacing").set(f"{W}before", str(_GAP))
        return blocks


def separate_tables(blocks: Sequence[Element]) -> None:
    """Word joins tables that touch, and needs a paragraph after the last."""
    for block in blocks:
        if block.tag == f"{W}tbl" and block.getparent() is not None:
            following = next(block.itersiblings(f"{W}p", f"{W}tbl", f"{W}sdt"), None)
            if following is None or following.tag == f"{W}tbl":
                block.addnext(spacer())


def spacer() -> Element:
    return w("p", w("pPr", w("spacing", before=0, after=0, line=_GAP + 60, lineRule="exact")))


def _is_figure(paragraph: SyntaxTreeNode) -> bool:
    return [each.type for each in paragraph.children[0].children] == ["image"]


def _indented(paragraph: Element, depth: int) -> Element:
    if depth:
        put(properties(paragraph), w("ind", left=INDENT * min(depth, LEVELS)))
    return paragraph

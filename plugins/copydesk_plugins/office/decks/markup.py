"""The HTML of a slide. All text is escaped here."""

import base64
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from markdown_it.tree import SyntaxTreeNode as Node

from ..chart_data import chart_of
from ..dialect import SCHEMES, blocks_of, is_chart, picture_path, side_of
from . import charts, fitting
from .arranging import Columns, Figures, Gallery, Part, Piece, arranged
from .slides import Slide, text_of


def direction_of(text: str, otherwise: str = "ltr") -> str:
    """That of most of its letters."""
    kinds = [unicodedata.bidirectional(letter) for letter in text]
    lead = kinds.count("R") + kinds.count("AL") - kinds.count("L")
    return "rtl" if lead > 0 else "ltr" if lead else otherwise


def shown_text(slide: Slide) -> str:
    return " ".join(text_of(block) for block in (slide.heading, *slide.blocks) if block)


class SlideWriter:
    def __init__(
        self, pictures: Mapping[str, str], colours: Mapping[str, str], title: str, count: int
    ) -> None:
        """The pictures are `data:` addresses, by their paths."""
        self._pictures, self._colours, self._title, self._count = pictures, colours, title, count

    def page(self, slide: Slide, number: int, direction: str) -> str:
        scale = fitting.body_scale(slide)
        classes = f"slide {slide.layout} fit-{scale or fitting.SCALES[-1]} title-{fitting.title_scale(slide)}"
        tag = "h1" if number == 1 else "h2"
        heading = f"<{tag}>{self._all(slide.heading.children)}</{tag}>" if slide.heading else ""
        scrolling = "" if scale else ' tabindex="0"'
        body = (
            f'<div class="body"{scrolling}>{self._all(pieces)}</div>' if (pieces := arranged(slide)) else ""
        )
        if slide.visuals and slide.layout != "picture":
            body += f'<div class="cover">{self._picture(slide.visuals[0])}</div>'
        place = f"{number} / {self._count}"
        notes = self._all(blocks_of(slide.notes))
        return (
            f'<section class="page" id="{number}" dir="{direction_of(shown_text(slide), direction)}"'
            f' aria-roledescription="slide" aria-label="{place}">\n'
            f'<div class="{classes}">{heading}\n{body}\n'
            f'<footer><span dir="auto">{escape(self._title)}</span><span dir="ltr">{place}</span></footer>'
            "</div>\n"
            + (f'<div class="notes" role="note" tabindex="0">{notes}</div>\n' if notes else "")
            + "</section>"
        )

    def _all(self, pieces: Iterable[Piece]) -> str:
        return "".join(map(self._piece, pieces))

    def _piece(self, piece: Piece) -> str:
        match piece:
            case Columns(columns):
                return f'<div class="row">{"".join(map(self._stack, columns))}</div>'
            case Figures(figures):
                items = "".join(self._figure(figure, label) for figure, label in figures)
                return f'<ul class="row figure-{fitting.figure_scale(piece)}">{items}</ul>'
            case Gallery(blocks, visuals):
                shown = "".join(self._visual(visual, bool(blocks) or len(visuals) > 1) for visual in visuals)
                if blocks:
                    return f'<div class="row beside">{self._stack(blocks)}{shown}</div>'
                return f'<div class="row">{shown}</div>'
            case Part(whole, items):
                return self._list(whole, items)
            case _:
                return self._node(piece)

    def _stack(self, pieces: Sequence[Piece]) -> str:
        return f'<div class="stack">{self._all(pieces)}</div>'

    def _figure(self, figure: Node, label: Sequence[Node]) -> str:
        words = re.sub(r"^(?:[\s:]|[-–—] |<br>)+", "", self._all(label))
        return f'<li class="figure"><b><bdi>{self._all(figure.children)}</bdi></b> {words}</li>'

    def _node(self, node: Node) -> str:
        match node.type:
            case "text":
                return escape(node.content, quote=False)
            case "softbreak" | "hardbreak":
                return "<br>"
            case "code_inline":
                return f'<code dir="ltr">{escape(node.content)}</code>'
            case "fence" | "code_block" if not is_chart(node):
                return f'<pre dir="ltr"><code>{escape(node.content.rstrip())}</code></pre>'
            case "link" if re.fullmatch(r"#\d+", address := str(node.attrs["href"])):
                return f'<a href="{address}">{self._all(node.children)}</a>'
            case "link" if (address := str(node.attrs["href"])).lower().startswith(SCHEMES):
                text = self._all(node.children)
                return (
                    f'<a href="{escape(address)}" target="_blank" rel="noreferrer">{text}</a>' if text else ""
                )
            case "link" | "inline":
                return self._all(node.children)
            case "heading":
                return f"<h3>{self._all(node.children)}</h3>"
            case "bullet_list" | "ordered_list":
                return self._list(node, range(len(node.children)))
            case "table":
                return self._table(node)
            case "hr":
                return "<hr>"
            case "paragraph" | "blockquote" | "list_item" | "strong" | "em" | "s":
                return f"<{node.tag}>{self._all(node.children)}</{node.tag}>"
            case _:
                return ""  # Pictures and charts have their own place.

    def _list(self, node: Node, items: range) -> str:
        start = f' start="{int(node.attrs.get("start", 1)) + items.start}"' if node.tag == "ol" else ""
        return f"<{node.tag}{start}>{self._all(node.children[items.start : items.stop])}</{node.tag}>"

    def _table(self, table: Node) -> str:
        rows = [row.children for part in table.children for row in part.children]
        sides = [_side(cells) for cells in zip(*rows, strict=True)]
        head, *body = (
            "".join(
                f"<{cell.tag}{side}>{self._all(cell.children)}</{cell.tag}>"
                for cell, side in zip(row, sides, strict=True)
            )
            for row in rows
        )
        wide = ' class="wide"' if fitting.is_wide(table) else ""
        lines = "".join(f"<tr>{row}</tr>" for row in body)
        return f"<table{wide}><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table>"

    def _visual(self, node: Node, is_narrow: bool) -> str:
        if is_chart(node):
            chart = chart_of(node.content)
            data = base64.b64encode(charts.svg_of(chart, self._colours, is_narrow=is_narrow)).decode()
            alt = escape(charts.described(chart))
            image = f'<img class="large" src="data:image/svg+xml;base64,{data}" alt="{alt}">'
            return f"<figure><div>{image}</div></figure>"
        title = escape(str(node.attrs.get("title", "")))
        caption = f"<figcaption>{title}</figcaption>" if title else ""
        return f"<figure><div>{self._picture(node)}</div>{caption}</figure>"

    def _picture(self, node: Node) -> str:
        name = picture_path(node)
        alt = escape("".join(map(text_of, node.children)))
        return f'<img data-name="{escape(name)}" src="{escape(self._pictures[name])}" alt="{alt}">'


def _side(cells: Sequence[Node]) -> str:
    side = side_of(cells[0], [text_of(cell).strip() for cell in cells[1:]])
    return "" if side == "left" else f' class="{side}"'

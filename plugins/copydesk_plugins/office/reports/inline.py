"""Paragraphs from Markdown's inline nodes. This alone writes reportlab's markup, and it escapes all text."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph

from ..dialect import SCHEMES
from . import look
from .lettering import EASTERN, PLAIN, Face, Lettering

_CODE_SCALE = 0.9


class Span(NamedTuple):
    text: str
    """A line break, if it is only that."""
    face: Face = PLAIN
    link: str = ""
    struck: bool = False


_UNMARKED = Span("")


def spans_of(nodes: Iterable[SyntaxTreeNode], outer: Span = _UNMARKED) -> Iterator[Span]:
    for node in nodes:
        match node.type:
            case "text":
                yield outer._replace(text=node.content)
            case "code_inline":
                yield outer._replace(text=node.content, face=outer.face._replace(code=True))
            case "softbreak":
                yield outer._replace(text=" ")
            case "hardbreak":
                yield outer._replace(text="\n")
            case "strong":
                yield from spans_of(node.children, outer._replace(face=outer.face._replace(bold=True)))
            case "em":
                yield from spans_of(node.children, outer._replace(face=outer.face._replace(italic=True)))
            case "s":
                yield from spans_of(node.children, outer._replace(struck=True))
            case "link":
                yield from spans_of(node.children, outer._replace(link=str(node.attrs["href"])))
            case _:
                yield from spans_of(node.children, outer)


def text_of(spans: Iterable[Span]) -> str:
    return " ".join("".join(span.text for span in spans).split())


class Typesetter:
    def __init__(self, lettering: Lettering) -> None:
        self.lettering = lettering
        self.anchors: dict[str, str] = {}
        """The bookmark of each heading, by the name that a link gives after its `#`."""

    def paragraph(
        self, spans: Sequence[Span], size: float = look.TEXT_SIZE, *, bold: bool = False, **style: Any
    ) -> Paragraph:
        """The style is given as to a `ParagraphStyle`."""
        usual: dict[str, Any] = {
            "fontName": self.lettering.font(),
            "fontSize": size,
            "leading": size * look.LEADING,
            "textColor": look.INK,
            "allowWidows": 0,
            "wordWrap": "CJK" if _is_unspaced(text_of(spans)) else None,
        }
        markup = "".join(self._markup(span, size, bold) for span in spans)
        return Paragraph(markup, ParagraphStyle("", **usual | style))

    def _markup(self, span: Span, size: float, bold: bool) -> str:
        if span.text == "\n":
            return "<br/>"
        code = f' size="{size * _CODE_SCALE:.2f}"' if span.face.code else ""
        runs = self.lettering.runs(span.text, span.face._replace(bold=bold or span.face.bold))
        markup = "".join(f'<font name="{font}"{code}>{escape(text)}</font>' for font, text in runs)
        if span.struck:
            markup = f"<strike>{markup}</strike>"
        if markup and (target := self._target(span.link)):
            markup = f'<a href="{escape(target)}" color="{look.LINK}">{markup}</a>'
        return markup

    def _target(self, link: str) -> str:
        if link.startswith("#"):
            bookmark = self.anchors.get(unquote(link[1:]).lower())
            return f"#{bookmark}" if bookmark else ""
        return link if link.lower().startswith(SCHEMES) else ""


def _is_unspaced(text: str) -> bool:
    """Chinese and Japanese break between any two characters."""
    return len(EASTERN.findall(text)) > 6 * text.count(" ")

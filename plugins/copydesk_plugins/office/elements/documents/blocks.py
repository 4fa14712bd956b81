"""Paragraphs, and the runs and pictures in them."""

import copy
from collections.abc import Iterator
from typing import Any

from copydesk import InvalidInput

from ... import runs
from ...runs import W
from ...word.editing.removal import release, require_whole_fields
from ...word.inline import run
from ...word.markup import find, is_duplicate, properties, put, remove, w
from ...word.numbering import enlist
from ...word.tables import font_of
from ..element import Element, Makers, Properties, Setters
from ..rewriting import rewrite
from ..values import as_length, as_text, in_cm
from .formatting import letter_setters, letters_of, paragraph_setters

_ONLY_ONCE = (
    *("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd", "commentReference"),
    *("footnoteReference", "endnoteReference", "sectPr", "id"),
)


class Block(Element):
    """A paragraph, a table or a row. New Markdown is several blocks, which move as one."""

    family = "block"

    def __init__(self, parent: Element, node: Any, *following: Any) -> None:
        super().__init__(parent, node)
        self.nodes = [node, *following]

    def place(self, sibling: Any, *, after: bool) -> None:
        require_whole_fields(self.nodes)
        for node in reversed(self.nodes) if after else self.nodes:
            (sibling.nodes[-1].addnext if after else sibling.nodes[0].addprevious)(node)

    def copy_into(self, parent: Any) -> Element:
        self._require_home(parent)
        node = copy.deepcopy(self.node)
        if node.find(".//{*}chart") is not None:
            raise InvalidInput("A chart cannot be copied, since both would share their figures.")
        for each in list(node.iter(*(W + name for name in _ONLY_ONCE))):
            remove(each)
        for each in node.iter(f"{W}p", f"{W}tr"):
            each.attrib.clear()
        for each in node.iter("{*}docPr"):
            each.set("id", str(next(self.root.document.ids)))
        parent.append(node)
        return type(self)(parent, node)

    def move_into(self, parent: Any) -> Element:
        self._require_home(parent)
        if self.parent:
            self.parent.changed()
        parent.append(self.node)
        parent.changed()
        return type(self)(parent, self.node)

    def _require_home(self, parent: Any) -> None:
        """Its pictures and links belong to the body, or to one header."""
        require_whole_fields(self.nodes)
        holds = getattr(parent, "holds", "")
        if (
            holds != self.family
            or parent.node.getroottree().getroot() is not self.node.getroottree().getroot()
        ):
            raise InvalidInput(f"This {self.kind} cannot be put in {parent.path}.")

    def remove(self) -> None:
        release(self.root.document, self.nodes)
        for node in self.nodes:
            remove(node)


class Run(Element):
    kind = "run"
    is_movable = True
    is_detail = True

    @property
    def text(self) -> str:
        return runs.text_of(self.node)

    def paragraphs(self) -> list[Any]:
        return [self.node]

    def properties(self) -> Properties:
        return letters_of(self.node)

    def setters(self) -> Setters:
        return {"text": self._write} | letter_setters(self.node)

    def _write(self, value: Any) -> None:
        if self.text:
            rewrite(self.node, as_text(value))
        else:
            self.node.text = as_text(value)

    def remove(self) -> None:
        self._write("")


class Picture(Element):
    """Its node is a `wp:inline` or a `wp:anchor`. It may also hold a chart or a text box."""

    kind = "picture"

    @property
    def text(self) -> str:
        return str(self.node.find("{*}docPr").get("descr", ""))

    @property
    def label(self) -> str:
        kind = self.node.find(".//{*}graphicData").get("uri", "").rpartition("/")[2]
        return "" if kind == "picture" else str(kind)

    @property
    def _size(self) -> tuple[int, int]:
        extent = self.node.find("{*}extent")
        return int(extent.get("cx")), int(extent.get("cy"))

    def properties(self) -> Properties:
        return {"alt": self.text or None, "width": in_cm(self._size[0]), "height": in_cm(self._size[1])}

    def setters(self) -> Setters:
        return {
            "alt": lambda value: self.node.find("{*}docPr").set("descr", as_text(value)),
            "width": lambda value: self._scale(value, self._size[0]),
            "height": lambda value: self._scale(value, self._size[1]),
        }

    def _scale(self, value: Any, old: int) -> None:
        """It keeps its proportions."""
        scale = abs(as_length(value, self.root.text_width)) / max(old, 1)
        for each in [self.node.find("{*}extent"), *self.node.findall(".//{*}pic/{*}spPr/{*}xfrm/{*}ext")]:
            for side in ("cx", "cy"):
                each.set(side, str(round(int(each.get(side)) * scale)))

    def remove(self) -> None:
        drawing = self.node.getparent()
        remove(next(drawing.iterancestors("{*}AlternateContent"), drawing))

    def problems(self) -> Iterator[str]:
        if not (self.label or self.text.strip()) and self.node.find(".//{*}decorative") is None:
            yield "It has no alt text. Set alt."


class Paragraph(Block):
    kind = "p"

    @property
    def text(self) -> str:
        return runs.text_of(self.node)

    @property
    def style(self) -> str:
        styles = self.root.document.styles
        return str(styles.name(styles.of(self.node)))

    @property
    def label(self) -> str:
        return self.style if find(self.node, "pPr/pStyle") is not None else ""

    def find_children(self) -> Iterator[Element]:
        from .holders import TextBox  # It holds paragraphs in its turn.

        for node in self.node.iter(f"{W}r", "{*}inline", "{*}anchor", f"{W}txbxContent"):
            if next(node.iterancestors(f"{W}p")) is not self.node or is_duplicate(node):
                continue
            if node.tag == f"{W}txbxContent":
                yield TextBox(self, node)
            elif node.tag == f"{W}r":
                if runs.text_of(node) and node.getparent().tag not in (f"{W}del", f"{W}moveFrom"):
                    yield Run(self, node)
            elif node.find("{*}docPr") is not None and node.find(f".//{W}txbxContent") is None:
                yield Picture(self, node)

    def properties(self) -> Properties:
        document = self.root.document
        return {
            "style": self.style,
            "heading": document.styles.level(self.node) or None,
            "in_list": bool(document.numbering.place_of(self.node)) or None,
            "align": document.styles.effective(self.node, "pPr/jc").replace("both", "justify") or None,
        } | letters_of(w("r", font_of(self.node)))

    def setters(self) -> Setters:
        return (
            {"text": self.write, "style": self._set_style}
            | letter_setters(self.node)
            | paragraph_setters(self.node)
        )

    def makers(self) -> Makers:
        return {"run": self._add_run}

    def write(self, value: Any) -> None:
        if self.text:
            rewrite(self.node, as_text(value))
        elif text := as_text(value):
            self.node.append(run(text, font_of(self.node)))
        self.forget_children()

    def _set_style(self, value: Any) -> None:
        document = self.root.document
        put(properties(self.node), w("pStyle", val=document.styles.chosen(as_text(value))))
        if self.style.lower() in ("list bullet", "list number") and not document.numbering.place_of(
            self.node
        ):
            above = self.node.getprevious()
            goes_on = above is not None and document.styles.of(above) == document.styles.of(self.node)
            place = document.numbering.place_of(above) if goes_on else None
            enlist(
                self.node, place or document.numbering.new_list(ordered=self.style.lower() == "list number")
            )

    def _add_run(self, given: Properties) -> Run:
        self.node.append(node := w("r", font_of(self.node)))
        return Run(self, node)

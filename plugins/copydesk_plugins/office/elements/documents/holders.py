"""What holds paragraphs and tables: the body, a header, a text box, a cell. And so tables too."""

import copy
import itertools
from collections.abc import Iterator
from typing import Any

from copydesk import InvalidInput

from ... import runs
from ...dialect import parsed
from ...runs import W
from ...word import tables
from ...word.drawings import picture_run
from ...word.inline import run
from ...word.markup import EMU_IN_TWIP, children, drop, find, look_of, value, w
from ...word.writing import Writer, separate_tables
from ..element import Element, Makers, Properties, Setters, about, taken
from ..values import as_flag, as_length, as_list, as_rgb, as_rows, as_text
from .blocks import Block, Paragraph
from .formatting import letter_setters, paragraph_setters

MAX_ROWS = 2_000

_AFTER_SHADING = (
    "noWrap",
    "tcMar",
    "textDirection",
    "tcFitText",
    "vAlign",
    "hideMark",
    "headers",
    "tcPrChange",
)


class Holder(Element):
    holds = "block"

    def __init__(self, parent: Element, node: Any) -> None:
        super().__init__(parent, node)
        self._followers = self._pairs()

    def _pairs(self) -> set[tuple[Any, Any]]:
        return {*itertools.pairwise([*children(self.node, "p", "tbl"), None])}

    def find_children(self) -> Iterator[Block]:
        return (
            (Paragraph if each.tag == f"{W}p" else Table)(self, each)
            for each in children(self.node, "p", "tbl")
        )

    def makers(self) -> Makers:
        return {"p": self._add_paragraph, "table": self._add_table}

    def append(self, node: Any) -> None:
        last = find(self.node, "sectPr")
        (self.node.append if last is None else last.addprevious)(node)

    def changed(self) -> None:
        self.root.unmended.add(self)

    def mend(self) -> None:
        separate_tables([block for block, _ in self._pairs() - self._followers])
        if not children(self.node, "p", "tbl"):
            self.append(w("p"))

    def _add_paragraph(self, given: Properties) -> Paragraph:
        """Without a style, it looks like the document's running text."""
        layout, font = (w("pPr"), None) if "style" in given else self._usual_look()
        with about("text"):
            text = as_text(given.pop("text", ""))
        self.append(node := w("p", layout, run(text, font) if text else None))
        return Paragraph(self, node)

    def _usual_look(self) -> tuple[Any, Any]:
        last = children(self.node, "p")[-1:] or [None]
        return look_of(last[0], "pPr"), tables.font_of(last[0])

    def _add_table(self, given: Properties) -> "Table":
        document = self.root.document
        cells = [[tables.plain_cell(document, text) for text in row] for row in taken(given, "rows", _texts)]
        width = self.root.text_width // EMU_IN_TWIP
        has_header = as_flag(given.pop("header", True))
        self.append(node := tables.table(document, cells, width, has_header=has_header))
        return Table(self, node)


class Body(Holder):
    kind = "body"
    is_numbered = False

    def makers(self) -> Makers:
        return super().makers() | {"picture": self._add_picture, "markdown": self._add_markdown}

    @property
    def _writer(self) -> Writer:
        return Writer(self.root.document, self.root.document.sections[-1])

    def _usual_look(self) -> tuple[Any, Any]:
        layout, font = self.root.document.styles.body_look
        return copy.deepcopy(layout), font

    def _add_picture(self, given: Properties) -> Block:
        writer, has_width = self._writer, "width" in given
        width, height = writer.room
        if has_width:
            width = taken(
                given, "width", lambda each: max(as_length(each, self.root.text_width) // EMU_IN_TWIP, 20)
            )
        alt, caption = (as_text(given.pop(name, "")) for name in ("alt", "caption"))
        drawing = picture_run(
            self.root.document, taken(given, "image", as_text), alt, (width, height), fill=has_width
        )
        return self._with(writer.figure(drawing, caption))

    def _add_markdown(self, given: Properties) -> Block:
        if not (blocks := self._writer.blocks(parsed(taken(given, "text", as_text)))):
            raise InvalidInput("Its text is empty.")
        return self._with(blocks)

    def _with(self, blocks: list[Any]) -> Block:
        for block in blocks:
            self.append(block)
        return (Paragraph if blocks[0].tag == f"{W}p" else Table)(self, *blocks)


class Header(Holder):
    kind = "header"


class Footer(Holder):
    kind = "footer"


class Note(Holder):
    """A footnote or an endnote."""

    kind = "note"


class TextBox(Holder):
    kind = "textbox"

    def changed(self) -> None:
        """Word keeps a second copy for its older versions, which must not go on showing the old text."""
        super().changed()
        choice = next(self.node.iterancestors("{*}Choice"), None)
        if choice is not None:
            copies = choice.getparent().findall(f"{{*}}Fallback//{W}txbxContent")
            for own, other in zip(choice.iter(f"{W}txbxContent"), copies, strict=False):
                other[:] = map(copy.deepcopy, own)


class Cell(Holder):
    kind = "cell"

    @property
    def is_detail(self) -> bool:  # type: ignore[override]
        """Unless it has more than its row's text shows."""
        return next(self.node.iter(f"{W}tbl", f"{W}drawing", f"{W}pict"), None) is None

    @property
    def text(self) -> str:
        return "\n".join(map(runs.text_of, children(self.node, "p")))

    @property
    def is_merged_down(self) -> bool:
        return find(self.node, "tcPr/vMerge") is not None

    def properties(self) -> Properties:
        fill = value(self.node, "tcPr/shd", "fill")
        return {"fill": None if fill in ("", "auto") else f"#{fill}"}

    def setters(self) -> Setters:
        return (
            {"text": self.write, "fill": self.shade}
            | letter_setters(self.node)
            | paragraph_setters(self.node)
        )

    def write(self, text: Any) -> None:
        if text and self.is_merged_down and value(self.node, "tcPr/vMerge") != "restart":
            raise InvalidInput("That cell is merged into the one above, so its text would not show.")
        self.mend()
        lines = as_text(text).split("\n")
        old = [each for each in self.find_children() if isinstance(each, Paragraph)]
        for paragraph in old[len(lines) :]:
            paragraph.remove()
        for paragraph, line in zip(
            old, [*lines[: len(old) - 1], "\n".join(lines[len(old) - 1 :])], strict=False
        ):
            paragraph.write(line)
        self.forget_children()
        self.mend()

    def shade(self, colour: Any) -> None:
        settings = self.node.get_or_add_tcPr()
        drop(settings, "shd")
        shading = w("shd", val="clear", color="auto", fill="auto" if colour == "none" else as_rgb(colour))
        settings.insert_element_before(shading, *(f"w:{name}" for name in _AFTER_SHADING))


class Row(Block):
    kind = family = "row"

    @property
    def text(self) -> str:
        return " | ".join(cell.text for cell in self.find_children())

    def find_children(self) -> Iterator[Cell]:
        return (Cell(self, each) for each in children(self.node, "tc"))

    def setters(self) -> Setters:
        return (
            {
                "cells": self.write,
                "fill": self._shade,
            }
            | letter_setters(self.node)
            | paragraph_setters(self.node)
        )

    def _shade(self, colour: Any) -> None:
        for cell in self.find_children():
            cell.shade(colour)

    def write(self, values: Any) -> None:
        cells = list(self.find_children())
        for cell, text in zip(cells, [*as_list(values, len(cells)), *[""] * len(cells)], strict=False):
            cell.write(text)

    def place(self, sibling: Any, *, after: bool) -> None:
        for row in (self, sibling):
            row.require_unmerged()
        super().place(sibling, after=after)

    def remove(self) -> None:
        self.require_unmerged()
        if self.parent and len(tables.rows_of(self.parent.node)) == 1:
            raise InvalidInput("A table needs a row. Remove the table instead.")
        super().remove()

    def move_into(self, parent: Any) -> Element:
        return Element.move_into(self, parent)

    def require_unmerged(self) -> None:
        if any(cell.is_merged_down for cell in self.find_children()):
            raise InvalidInput("That would cut through merged cells.")


class Table(Block):
    kind = "table"
    holds = "row"

    @property
    def label(self) -> str:
        return f"{len(tables.rows_of(self.node))} rows"

    def find_children(self) -> Iterator[Row]:
        return (Row(self, each) for each in tables.rows_of(self.node))

    def properties(self) -> Properties:
        return {"style": self.root.document.styles.name(value(self.node, "tblPr/tblStyle")) or None}

    def setters(self) -> Setters:
        return {"rows": self._write} | letter_setters(self.node)

    def makers(self) -> Makers:
        return {"row": lambda given: self._add_row()}

    def append(self, node: Any) -> None:
        self.node.append(node)

    def _add_row(self) -> Row:
        self.append(node := tables.row_like(tables.rows_of(self.node)[-1], []))
        return Row(self, node)

    def _write(self, value: Any) -> None:
        rows = _texts(value)
        old = list(self.find_children())
        for surplus in old[len(rows) :]:
            surplus.remove()
        for number, texts in enumerate(rows):
            (old[number] if number < len(old) else self._add_row()).write(texts)
        self.forget_children()


def _texts(value: Any) -> list[list[str]]:
    return [[*map(as_text, row)] for row in as_rows(value, MAX_ROWS, tables.MAX_COLUMNS)]

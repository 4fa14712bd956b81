"""A document as numbered blocks of Markdown-like text."""

import itertools
from collections.abc import Iterator
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE

from ..runs import W, text_of
from .document import Document
from .markup import FALLBACK, TWIPS_IN_CM, Element, R, children, find, has_revisions, is_on, number, value
from .properties import properties_of
from .tables import rows_of

_UNREAD = (f"{W}pPr", f"{W}sdtPr", f"{W}del", f"{W}moveFrom", FALLBACK)
_REFERENCES = {
    f"{W}footnoteReference": "footnote",
    f"{W}endnoteReference": "endnote",
    f"{W}commentReference": "comment",
}
_PAGE_FIELDS = {"PAGE": "{page}", "NUMPAGES": "{pages}"}
_UNREMARKABLE = ("list", "body text", "text body", "normal")


class Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._styles = document.styles

    def summary(self) -> Iterator[str]:
        document = self._document
        pages = dict.fromkeys(map(_page, document.sections))
        yield f"{len(document.blocks)} blocks. Page: {'; '.join(pages)}."
        if stated := properties_of(document):
            yield "Properties: " + "; ".join(f"{name}: {text}" for name, text in stated.items())
        yield from dict.fromkeys(self._margins())
        if has_revisions(document.body):
            yield "It has tracked changes, which are shown as accepted."

    def blocks(self) -> Iterator[tuple[int, bool, str]]:
        """Each one's number, whether it belongs in an outline, and its text."""
        for index, block in enumerate(self._document.blocks, 1):
            if block.tag == f"{W}tbl":
                yield index, True, f"[{index}] {self._table(block)}"
            else:
                is_title = self._styles.name(self._styles.of(block)).lower() == "title"
                is_heading = is_title or bool(self._styles.level(block))
                yield index, is_heading, f"[{index}] {self._paragraph(block)}".rstrip()

    def notes(self) -> Iterator[str]:
        kinds = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES, RELATIONSHIP_TYPE.COMMENTS)
        for part in filter(None, map(self._document.related, kinds)):
            for note in part.element.iterchildren(f"{W}footnote", f"{W}endnote", f"{W}comment"):
                if note.get(f"{W}type", "normal") == "normal":
                    author = f" by {note.get(f'{W}author')}" if note.get(f"{W}author") else ""
                    label = f"{note.tag.removeprefix(W)} {note.get(f'{W}id')}{author}"
                    yield f"[{label}]: {self._flat(note, part)}"

    def _margins(self) -> Iterator[str]:
        for section in self._document.sections:
            for reference in section.iterchildren(f"{W}headerReference", f"{W}footerReference"):
                part = self._document.main.related_parts.get(reference.get(f"{R}id"))
                if part and (text := self._flat(part.element, part)):
                    pages = {"first": " (first page)", "even": " (even pages)"}.get(
                        reference.get(f"{W}type"), ""
                    )
                    yield f"{'Header' if 'header' in reference.tag else 'Footer'}{pages}: {text}"

    def _paragraph(self, paragraph: Element) -> str:
        style, level = self._styles.of(paragraph), self._styles.level(paragraph)
        name = self._styles.name(style)
        at, label = (
            self._document.numbering.place_of(paragraph),
            self._document.numbering.next_label(paragraph),
        )
        is_plain = style == self._styles.default or name.lower().startswith(_UNREMARKABLE)
        kind = "#" * level or ("" if is_plain else f"({name})")
        ending = "[section break]" if find(paragraph, "pPr/sectPr") is not None else ""
        parts = filter(None, (kind, label, self._inline(paragraph, self._document.main), ending))
        return "  " * (at.level if at and not level else 0) + " ".join(parts).replace("\n", "\n    ")

    def _table(self, table: Element) -> str:
        rows = [children(row, "tc") for row in rows_of(table)]
        lines = [f"Table of {len(rows)} rows and {max(map(len, rows), default=0)} columns"]
        for index, cells in enumerate(rows, 1):
            texts = (self._flat(cell, self._document.main).replace("|", "\\|") for cell in cells)
            lines.append(f"  row {index}: | {' | '.join(texts)} |")
        return "\n".join(lines)

    def _flat(self, parent: Element, part: Any) -> str:
        """What a cell, a note or a text box holds, on one line."""
        lines = []
        for block in children(parent, "p", "tbl"):
            if block.tag == f"{W}p":
                lines.append(
                    f"{self._document.numbering.next_label(block)} {self._inline(block, part)}".strip()
                )
            else:
                lines += [
                    "; ".join(self._flat(cell, part) for cell in children(row, "tc"))
                    for row in rows_of(block)
                ]
        return "\n".join(filter(None, lines)).replace("\n", "<br>")

    def _inline(self, parent: Element, part: Any) -> str:
        pieces = (piece for piece in self._pieces(parent, part) if piece[1])
        return "".join(
            _marked("".join(text for _, text in group), mark)
            for mark, group in itertools.groupby(pieces, key=lambda piece: piece[0])
        )

    def _pieces(self, parent: Element, part: Any) -> Iterator[tuple[str, str]]:
        """Texts, each with the mark of its emphasis."""
        in_page_field = False
        for child in parent.iterchildren("*"):
            if field := _page_field(child):
                in_page_field = (
                    child.tag == f"{W}r" and value(child, "fldChar[last()]", "fldCharType") != "end"
                )
                yield "", field
            elif in_page_field:
                in_page_field = value(child, "fldChar", "fldCharType") != "end"
            elif child.tag == f"{W}r":
                mark = "**" * is_on(child, "rPr/b") + "*" * is_on(child, "rPr/i")
                text = text_of(child)
                yield ("", f"[hidden: {text}]") if text and is_on(child, "rPr/vanish") else (mark, text)
                yield "", "".join(self._objects(child, part))
            elif child.tag == f"{W}hyperlink" and (link := part.rels.get(child.get(f"{R}id"))):
                fragment = f"#{child.get(f'{W}anchor')}" if child.get(f"{W}anchor") else ""
                yield "", f"[{self._inline(child, part)}]({link.target_ref}{fragment})"
            elif child.tag.endswith("}oMath"):
                yield "", f"[equation: {''.join(each.text or '' for each in child.iter('{*}t'))}]"
            elif child.tag not in _UNREAD:
                yield from self._pieces(child, part)

    def _objects(self, parent: Element, part: Any) -> Iterator[str]:
        for child in parent.iterchildren("*"):
            if child.tag in _REFERENCES:
                yield f"[{_REFERENCES[child.tag]} {child.get(f'{W}id')}]"
            elif child.tag == f"{W}br" and child.get(f"{W}type") == "page":
                yield "[page break]"
            elif child.tag == f"{W}object":
                yield "[embedded object]"
            elif child.tag in (f"{W}drawing", f"{W}pict"):
                yield self._drawing(child, part)
            elif child.tag.endswith(("}AlternateContent", "}Choice")):
                yield from self._objects(child, part)

    def _drawing(self, drawing: Element, part: Any) -> str:
        boxes = list(drawing.iter(f"{W}txbxContent"))
        if boxes:
            return "".join(f"[text box: {self._flat(box, part)}]" for box in boxes)
        kind = "picture" if drawing.find(".//{*}chart") is None else "chart"
        alt = next((each.get("descr") for each in drawing.iter("{*}docPr")), "")
        return f"[{kind}: {alt}]" if alt else f"[{kind}]"


def _page_field(element: Element) -> str:
    code = element.get(f"{W}instr") or element.findtext(f"{W}instrText") or ""
    return _PAGE_FIELDS.get(code.strip().partition(" ")[0].upper(), "")


def _marked(text: str, mark: str) -> str:
    core = text.strip()
    return text.replace(core, f"{mark}{core}{mark}", 1) if core else text


def _page(section: Element) -> str:
    width, height = (number(value(section, "pgSz", side)) / TWIPS_IN_CM for side in "wh")
    return f"{width:.1f} × {height:.1f} cm" if width else "not set"

"""A sheet's XML with edits made. A row or cell that is not edited keeps its bytes."""

import bisect
import itertools
import re

from ..dates import is_iso
from ..grid import Cell, Edits, as_text, letters
from ..guarding import LIKE_A_FORMULA
from .markup import children, escaped, start_tag, tag_named, with_attribute
from .sheet import Sheet, area, column_of
from .styles import Styles

_ADDRESS = re.compile(rb"""(<(?:[\w.-]+:)?c\s(?:[^>]*?\s)?r=["'][A-Z]+)[0-9]+""")
_REFERENCE = re.compile(rb"""\sref=["']([A-Z$0-9:]+)["']""")
_MAY_BE_RETYPED = re.compile(r"[\d.,/: eE%-]+|true|false", re.IGNORECASE)


class Rewrite:
    def __init__(self, xml: bytes, sheet: Sheet, styles: Styles, edits: Edits, *, closes_gaps: bool) -> None:
        self._xml, self._sheet, self._styles, self._edits = xml, sheet, styles, edits
        offsets = itertools.pairwise([*sheet.starts.values(), sheet.end])
        self._spans = dict(zip(sheet.starts, offsets, strict=True))
        self._gaps = sorted(edits.removed) if closes_gaps else []
        self._prefix = (start_tag(self._old(edits.header))[1] or b"").decode()
        # Below everything, since formulas would have to be rewritten to make room above a row of totals.
        self._first_new = max(len(sheet.rows), max((row + 1 for row, _ in sheet.formulas), default=0))
        self._changes = edits.changed | dict(enumerate(edits.added, self._first_new))
        self.growth = len(edits.added) - len(self._gaps) if self._first_new == edits.last + 1 else 0

    def xml(self) -> bytes:
        edits, xml = self._edits, self._xml
        header_styles = self._styles_in(edits.header)
        item_styles = self._styles_in(edits.last) if edits.last != edits.header else {}
        rows = []
        for index in sorted((self._spans.keys() | self._changes.keys()) - edits.removed):
            row, number = self._old(index), index + 1 - bisect.bisect(self._gaps, index)
            if cells := self._changes.get(index):
                last_header = header_styles[max(header_styles)]
                usual = dict.fromkeys(cells, last_header) if index == edits.header else item_styles
                row = self._edited(row, number, cells, usual)
            if number != index + 1:
                row = _ADDRESS.sub(rb"\g<1>%d" % number, row)
            rows.append(with_attribute(row, "r", number) if cells or edits.removed or edits.added else row)
        head = xml[: min(self._sheet.starts.values())]
        head = tag_named("dimension").sub(lambda tag: with_attribute(tag[0], "ref", self._extent()), head)
        return b"".join([head, *rows, self.stretched(xml[self._sheet.end :], "autoFilter")])

    def stretched(self, xml: bytes, name: str) -> bytes:
        """A filter or an Excel table that ends with the last item goes on doing so."""

        def stretch(tag: re.Match[bytes]) -> bytes:
            if reference := _REFERENCE.search(tag[0]):
                rows, columns = area(reference[1].decode())
                if rows.stop == self._edits.last + 1 and self.growth > 0:
                    corner = f"{letters(columns[-1])}{rows.stop + self.growth}"
                    return with_attribute(tag[0], "ref", f"{letters(columns[0])}{rows.start + 1}:{corner}")
            return tag[0]

        return tag_named(name).sub(stretch, xml)

    def _extent(self) -> str:
        widths = itertools.chain(
            map(len, self._sheet.rows),
            (column + 1 for _, column in self._sheet.formulas),
            (max(cells) + 1 for cells in self._changes.values()),
        )
        return f"A1:{letters(max(widths) - 1)}{self._first_new + len(self._edits.added) - len(self._gaps)}"

    def _old(self, index: int) -> bytes:
        if index not in self._spans:
            return f"<{self._prefix}row/>".encode()
        start, end = self._spans[index]
        return self._xml[start:end]

    def _cells_in(self, row: bytes) -> tuple[dict[int, tuple[int, bytes]], bytes]:
        """Each cell's style and XML, and whatever else the row holds."""
        cells, rest, column = {}, b"", -1
        for attributes, element in children(row):
            if tag_named("c").match(element):
                column = column_of(attributes, column)
                cells[column] = int(attributes.get("s", 0)), element
            else:
                rest += element
        return cells, rest

    def _styles_in(self, index: int) -> dict[int, int]:
        return {column: style for column, (style, _) in self._cells_in(self._old(index))[0].items()}

    def _edited(self, row: bytes, number: int, changes: dict[int, Cell], usual: dict[int, int]) -> bytes:
        cells, rest = self._cells_in(row)
        parts = [
            with_attribute(start_tag(row)[0], "spans", None).removesuffix(b">").removesuffix(b"/") + b">"
        ]
        for column in sorted(cells.keys() | changes.keys()):
            address = f"{letters(column)}{number}"
            style, old = cells.get(column, (usual.get(column, 0), b""))
            is_new = column in changes
            parts.append(
                self._cell(address, changes[column], style) if is_new else with_attribute(old, "r", address)
            )
        return b"".join([*parts, rest, f"</{self._prefix}row>".encode()])

    def _cell(self, address: str, cell: Cell, style: int) -> bytes:
        p, kind = self._prefix, "n"
        if isinstance(cell, bool):
            kind, inner = "b", f"<{p}v>{cell:d}</{p}v>"
        elif not isinstance(cell, str):
            style, inner = 0 if style in self._styles.dates else style, f"<{p}v>{as_text(cell)}</{p}v>"
        elif not cell:
            inner = ""
        elif is_iso(cell) and (serial := self._styles.serial(cell, style)):
            inner = f"<{p}v>{serial!r}</{p}v>"
        else:
            if LIKE_A_FORMULA.match(cell) or _MAY_BE_RETYPED.fullmatch(cell):
                style = self._styles.quoted(style)
            kind, inner = "inlineStr", f'<{p}is><{p}t xml:space="preserve">{escaped(cell)}</{p}t></{p}is>'
        return f'<{p}c r="{address}" s="{style}" t="{kind}">{inner}</{p}c>'.encode()

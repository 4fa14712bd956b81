"""A document during a batch. Its blocks and rows keep the numbers that they had when it was read."""

import itertools
from collections.abc import Sequence

from lxml import etree

from copydesk import InvalidInput

from ...runs import W, text_of
from ..document import Document
from ..markup import Element, children, remove, value, w
from ..tables import rows_of
from ..writing import Writer, separate_tables, spacer
from .removal import release


class Editor:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._read = document.blocks
        self._blocks = [[block] for block in self._read]
        """What each has become. That is nothing, if it was deleted."""
        self._marks: dict[object, Element] = {}
        """Comments that hold places: the end of what was added after a block or row, by that one's key."""
        self._rows: dict[Element, list[Element]] = {}
        self._headings = self._outline()
        self._are_blocks_changed = False

    def blocks(self, first: int, last: int = 0) -> list[Element]:
        found = [block for number in self._numbers(first, last) for block in self._blocks[number - 1]]
        if not found:
            raise InvalidInput(f"block {first} was deleted earlier in this batch.")
        return found

    def paragraphs(self, first: int, last: int = 0) -> list[Element]:
        """Those in tables and text boxes too."""
        return [each for block in self.blocks(first, last) for each in block.iter(f"{W}p")]

    def rows(self, number: int) -> list[Element]:
        table = self.blocks(number)[0]
        if table.tag != f"{W}tbl":
            tables = [str(index) for index, block in enumerate(self._read, 1) if block.tag == f"{W}tbl"]
            raise InvalidInput(
                f"block {number} is no table. The tables are: {', '.join(tables[:50]) or 'none'}."
            )
        return self._rows.setdefault(table, rows_of(table))

    def position(self, after: int | None, before: int | None) -> Element:
        """A mark, before which new blocks go. Without either number it is at the end."""
        if after is not None and before is not None:
            raise InvalidInput("give after or before, not both.")
        if before is not None:
            self._numbers(before)
            first = next(iter(self._blocks[before - 1]), self._marks.get(before))
            _outermost(first, 0).addprevious(mark := self._mark(object()))
            return mark
        if after is not None and after not in self._marks:
            if after:
                _outermost(self.blocks(after)[-1], -1).addnext(self._mark(after))
            else:
                self.document.body.insert(0, self._mark(0))
        elif after not in self._marks:
            self.document.sections[-1].addprevious(self._mark(None))
        return self._marks[after]

    def after_row(self, row: Element) -> Element:
        if row not in self._marks:
            row.addnext(self._mark(row))
        return self._marks[row]

    def writer(self, position: Element) -> Writer:
        following = position.xpath("following::*[local-name() = 'sectPr'][1]")
        return Writer(self.document, following[0] if following else self.document.sections[-1])

    def insert(self, position: Element, blocks: Sequence[Element]) -> None:
        self._are_blocks_changed = True
        for block in blocks:
            position.addprevious(block)

    def replace(self, first: int, last: int, new: Sequence[Element] = ()) -> None:
        old = self.blocks(first, last)
        self.insert(old[0], new)
        for number in self._numbers(first, last):
            if self._blocks[number - 1]:
                if number not in self._marks:
                    self._blocks[number - 1][-1].addnext(self._mark(number))
                self._blocks[number - 1] = []
        self._blocks[first - 1] = list(new)
        release(self.document, old, new[0] if new and new[0].tag == f"{W}p" else None)
        for block in old:
            remove(block)

    def move(self, first: int, last: int, position: Element) -> None:
        blocks = self.blocks(first, last)
        self.insert(position, _whole(blocks))
        for number in self._numbers(first, last):
            if self._blocks[number - 1] and number in self._marks:
                self._marks[object()] = self._marks.pop(number)

    def finish(self) -> bool:
        """Returns whether the blocks have other numbers now."""
        document = self.document
        for mark in self._marks.values():
            remove(mark)
        if self._are_blocks_changed:
            self._mend()
        if self._outline() != self._headings and any(
            (code.text or "").strip().startswith("TOC") for code in document.body.iter(f"{W}instrText")
        ):
            document.warn("The table of contents is not updated. In Word, click in it and press F9.")
        if document.setting("trackRevisions") is not None:
            document.warn("The document tracks changes, but these edits are not tracked.")
        protection = document.setting("documentProtection")
        if protection is not None and protection.get(f"{W}enforcement") in ("1", "true", "on"):
            document.warn("The document is protected against editing in Word. It was edited all the same.")
        return document.blocks[: len(self._read)] != self._read

    def _mend(self) -> None:
        for control in list(self.document.body.iter(f"{W}sdt")):
            if control.getparent().tag == f"{W}body" and not children(control, "p", "tbl"):
                remove(control)
                self.document.warn("A content control went with the last of its text.")
        blocks, read = self.document.blocks, set(self._read)
        for block, following in itertools.pairwise(blocks):
            is_new_table = block.tag == f"{W}tbl" and block not in read
            is_text = (
                following.tag == f"{W}p" and text_of(following) and not self.document.styles.level(following)
            )
            if is_new_table and is_text and not value(following, "pPr/spacing", "before"):
                block.addnext(spacer())
        separate_tables(blocks)
        if not blocks:
            self.document.body.insert(0, w("p"))

    def _outline(self) -> list[str]:
        return [
            text_of(each) for each in children(self.document.body, "p") if self.document.styles.level(each)
        ]

    def _numbers(self, first: int, last: int = 0) -> range:
        for number in (first, last or first):
            if not 1 <= number <= len(self._read):
                raise InvalidInput(
                    f"there is no block {number}. As it was read, the document has 1 to {len(self._read)}."
                )
        if last and last < first:
            raise InvalidInput(f"through is the number of the last block, so it cannot be less than {first}.")
        return range(first, (last or first) + 1)

    def _mark(self, key: object) -> Element:
        self._marks[key] = etree.Comment()
        return self._marks[key]


def _outermost(block: Element, end: int) -> Element:
    """The content control that begins (0) or ends (-1) with this block, or else the block."""
    outermost = block
    for control in block.iterancestors(f"{W}sdt"):
        if children(control, "p", "tbl")[end:][:1] == [block]:
            outermost = control
    return outermost


def _whole(blocks: list[Element]) -> list[Element]:
    """With the content controls that hold nothing else in place of their blocks."""
    chosen = set(blocks)
    wholes: dict[Element, None] = {}
    for block in blocks:
        controls = (
            each for each in block.iterancestors(f"{W}sdt") if chosen.issuperset(children(each, "p", "tbl"))
        )
        wholes[[block, *controls][-1]] = None
    return list(wholes)

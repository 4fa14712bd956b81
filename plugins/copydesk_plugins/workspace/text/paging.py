"""Cutting a text into pieces that can be read alone: pages to read, and passages to search."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..wording import page_note, require_page
from .tables import header_of, is_table

PAGE_CHARACTERS = 11_500

_TABLE_HEADER = re.compile(r"^\|.*\n\|[ :|]*+-[ :|-]*+\r?\n", re.MULTILINE)
_TABLE_END = re.compile(r"\n(?!\|)|\Z")
# Where to cut if not before a heading, best first. Each has the least share of the room that it must fill.
_BREAKS = (
    (("\n\n", "\n\r\n"), 0.5),
    (("\n",), 0.1),
    (("\r",), 0.1),
    ((". ", "? ", "! ", "。"), 0.5),
    ((" ", "\t", ",", "、", "，"), 0.5),
)


@dataclass(frozen=True, slots=True)
class Piece:
    start: int
    end: int
    header: str
    """Of the table in which it begins."""

    def of(self, text: str) -> str:
        return self.header + text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class _Table:
    header: str
    rows_start: int
    end: int


def pieces(text: str, path: str = "", size: int = PAGE_CHARACTERS) -> list[Piece]:
    """At least one. Together they are the whole text, and each with its header has at most `size`."""
    if len(text) <= size:
        return [Piece(0, len(text), "")]
    tables = [table for table in _tables(text, path) if len(table.header) <= size // 2]
    cut = _row_end if is_table(path) else _break
    found, start = [], 0
    while start < len(text):
        begun = bisect.bisect_right(tables, start, key=lambda table: table.rows_start)
        header = tables[begun - 1].header if begun and start < tables[begun - 1].end else ""
        limit = start + size - len(header)
        end = len(text) if limit >= len(text) else cut(text, start, limit)
        found.append(Piece(start, end, header))
        start = end
    return found


def page_for_model(text: str, number: int, path: str = "") -> str:
    """A text of one page comes back as it is."""
    pages = pieces(text, path)
    require_page(number, len(pages))
    if len(pages) == 1:
        return text
    page = pages[number - 1]
    repeated = "[The table's header is repeated.]\n" if page.header else ""
    return f"{repeated}{page.of(text)}\n{page_note(number, len(pages))}"


def _tables(text: str, path: str) -> Iterator[_Table]:
    if is_table(path):
        place = header_of(path, text)
        yield _Table(text[place], place.stop, len(text))
        return
    position = 0
    while (header := _TABLE_HEADER.search(text, position)) and (
        end := _TABLE_END.search(text, header.end() - 1)
    ):
        yield _Table(header[0], header.end(), position := end.start())


def _break(text: str, start: int, limit: int) -> int:
    if (before_heading := text.rfind("\n#", (start + limit) // 2, limit)) >= 0:
        return before_heading + 1
    for marks, share in _BREAKS:
        earliest = start + int((limit - start) * share)
        ends = [at + len(mark) for mark in marks if (at := text.rfind(mark, earliest, limit)) >= 0]
        if ends:
            return max(ends)
    return limit


def _row_end(text: str, start: int, limit: int) -> int:
    """A line end between quotes is within a cell."""
    end = first = _break(text, start, limit)
    quotes = text.count('"', start, end)
    while quotes % 2:
        earlier = text.rfind("\n", (start + first) // 2, end - 1) + 1
        if not earlier:
            return first
        quotes -= text.count('"', earlier, end)
        end = earlier
    return end

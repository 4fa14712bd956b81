"""The text of a PDF. Its headings are the lines that are bookmarked, or set larger than the rest."""

import contextlib
import ctypes
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from copydesk import InvalidInput

from .annotations import annotations
from .labels import HAS_PASSWORD
from .writing import heading, one_line, paragraph, raised

MAX_PAGES = 10_000
_LARGER = 1.12
_LONGEST_HEADING = 200
_PARAGRAPH_GAP = 1.7  # From one baseline to the next, in font sizes.
_RAISED = (0.15, 0.6)  # How far a superscript is above its line, in font sizes.
_LAST_FIGURE = re.compile(r"[-−]?\d{1,3}$")
_SYMBOL_BULLET = re.compile("^[\uf000-\uf0ff](?= )")  # Word's, from the fonts Symbol and Wingdings.
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_CONTENTS_LINE = re.compile(r"(?:\. ?){5}")
_BROKEN_WORD = re.compile("[\x02\ufffe](.?)")  # PDFium's marks for a hyphen at the end of a line.


class _Line(NamedTuple):
    text: str
    size: float
    top: float
    """The baseline of its first character."""
    bottom: float
    """That of its last."""


@dataclass(frozen=True)
class _Block:
    text: str
    size: float
    level: int | None
    """Its depth among the bookmarks, if it is one."""


def pdf_blocks(data: bytes) -> Iterator[str]:
    for blocks, remarks in pdf_pages(data):
        yield from (*blocks, remarks)


def pdf_pages(data: bytes) -> list[tuple[list[str], str]]:
    """The paragraphs of each, and what was filled in or noted on it."""
    with contextlib.closing(opened(data)) as document:
        if len(document) > MAX_PAGES:
            raise InvalidInput(f"It has more than {MAX_PAGES:,} pages. Split it.")
        bookmarks = {one_line(mark.get_title()).casefold(): mark.level + 1 for mark in document.get_toc()}
        document.init_forms()
        pages, remarks = [], []
        for page in document:
            with contextlib.closing(page):
                pages.append(list(_page_blocks(page, bookmarks)))
                remarks.append(paragraph("\n".join(annotations(page))))
    levels = _heading_levels([block for page in pages for block in page])

    def written(block: _Block) -> str:
        level = block.level or (levels.get(block.size) if _could_be_a_heading(block) else None)
        return heading(level, block.text) if level else paragraph(block.text)

    return [(list(map(written, page)), remark) for page, remark in zip(pages, remarks, strict=True)]


def opened(data: bytes) -> Any:
    import pypdfium2  # type: ignore[import-untyped]

    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InvalidInput(HAS_PASSWORD) from error
        raise


def _heading_levels(blocks: list[_Block]) -> dict[float, int]:
    characters = Counter[float]()
    for block in blocks:
        characters[block.size] += len(block.text)
    usual = max(characters, key=characters.__getitem__, default=0)
    sizes = {block.size for block in blocks if block.size > usual * _LARGER and _could_be_a_heading(block)}
    return {size: level for level, size in enumerate(sorted(sizes, reverse=True), 1)}


def _could_be_a_heading(block: _Block) -> bool:
    is_short = len(block.text) <= _LONGEST_HEADING
    return is_short and sum(map(str.isalpha, block.text)) > 1 and not _CONTENTS_LINE.search(block.text)


def _page_blocks(page: Any, bookmarks: dict[str, int]) -> Iterator[_Block]:
    number, last_size, last_bottom, lines = 0, 0.0, 0.0, []
    for text, size, top, bottom in _rejoined(_lines(page)):
        level = bookmarks.get(text.casefold())
        number += size != last_size or not -size < last_bottom - top < size * _PARAGRAPH_GAP
        lines.append(((number, size, level), text))
        last_size, last_bottom = size, bottom
    for (_, size, level), group in itertools.groupby(lines, key=lambda line: line[0]):
        yield _Block("\n".join(text for _, text in group), size, level)


def _rejoined(pieces: Iterable[_Line]) -> list[_Line]:
    """PDFium ends a line after a superscript."""
    lines: list[_Line] = []
    for piece in pieces:
        size = max(piece.size, lines[-1].size) if lines else 0
        if size and _RAISED[0] < (lines[-1].bottom - piece.top) / size < _RAISED[1]:
            text = lines[-1].text + " " * piece.text[:1].isalnum() + piece.text
            lines[-1] = _Line(text, size, lines[-1].top, piece.bottom)
        else:
            lines.append(piece)
    return lines


def _lines(page: Any) -> Iterator[_Line]:
    with contextlib.closing(page.get_textpage()) as characters:
        text, position, passed = characters.get_text_range(errors="replace"), 0, 0
        for line in _LINE.finditer(text):
            position += _units(text[passed : line.start()])
            passed = line.start()
            size, top = _setting(characters, position)
            last_size, bottom = _setting(characters, position + _units(line[0][:-1]))
            words = _SYMBOL_BULLET.sub("-", _with_exponent(characters, position, line[0]))
            mended = _BROKEN_WORD.sub(lambda rest: rest[1] if rest[1].islower() else f"-{rest[1]}", words)
            # A large initial makes no heading, and a footnote's mark no small print.
            first_half = line[0][: len(line[0]) // 2].rstrip()
            middle_size, _ = _setting(characters, position + _units(first_half[:-1]))
            yield _Line(one_line(mended), sorted([size, middle_size, last_size])[1], top, bottom)


def _with_exponent(characters: Any, position: int, line: str) -> str:
    """If the line ends in one."""
    if figure := _LAST_FIGURE.search(line):
        for start in range(max(figure.start(), 1), len(line)):
            size, baseline = _setting(characters, position + _units(line[: start - 1]))
            own_size, own_baseline = _setting(characters, position + _units(line[:start]))
            if own_size < size and _RAISED[0] < (own_baseline - baseline) / size < _RAISED[1]:
                return line[:start] + raised(line[start:])
    return line


def _units(text: str) -> int:
    """PDFium counts in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def _setting(characters: Any, position: int) -> tuple[float, float]:
    """A character's size on the page, to half a point, and its baseline."""
    from pypdfium2 import raw

    index = raw.FPDFText_GetCharIndexFromTextIndex(characters, position)
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(characters, index, matrix)
    raw.FPDFText_GetCharOrigin(characters, index, x, y)
    size = abs(raw.FPDFText_GetFontSize(characters, index)) * math.hypot(matrix.c, matrix.d)
    return round(size * 2) / 2, y.value

"""Making several slides of one that is too full. The Markdown is split, so slides keep one numbering."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from .fitting import fits
from .slides import Slide, lines_of, slide_of

SMALLEST_SCALE = 75
_SCALE_OF_PARTS = 85
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^\W\d])|(?<=[。！？])")


class _Unit(NamedTuple):
    """What is never divided, such as a list's item or a table's row."""

    block: int
    text: str
    opening: str = ""
    closing: str = ""
    """Each part of the block stands between its opening and its closing."""


def parts_of(markdown: str, slide: Slide) -> Iterator[str]:
    """Each has the title. The first has the notes."""
    units = [] if slide.layout == "quote" or fits(slide, SMALLEST_SCALE) else list(_units(slide))
    if len(units) < 2:
        yield markdown
        return
    for number, part in enumerate(_packed(slide, units)):
        yield _joined(slide, part) + (f"\n\nNotes: {slide.notes}" if slide.notes and not number else "")


def _packed(slide: Slide, units: list[_Unit]) -> Iterator[list[_Unit]]:
    def is_fitting(part: Sequence[_Unit]) -> bool:
        return fits(slide_of(_joined(slide, part), is_first=False), _SCALE_OF_PARTS)

    while units:
        count = 1
        while count < len(units) and is_fitting(units[: count + 1]):
            count += 1
        count = math.ceil(len(units) / math.ceil(len(units) / count))  # So that the last is not near empty.
        yield units[:count]
        units = units[count:]


def _joined(slide: Slide, units: Sequence[_Unit]) -> str:
    blocks = [_source(slide, slide.heading)] if slide.heading else []
    for _, group in itertools.groupby(units, key=lambda unit: unit.block):
        same = list(group)
        blocks.append((same[0].opening + "".join(unit.text for unit in same) + same[0].closing).rstrip())
    text = "\n\n".join([*blocks, *_link_definitions(slide)])
    return f"layout: bullets\n{text}" if slide_of(text, is_first=False).layout == "section" else text


def _units(slide: Slide) -> Iterator[_Unit]:
    subheading = ""
    blocks = [block for block in _top_level(slide) if block is not slide.heading]
    for number, block in enumerate(blocks):
        if block.type == "heading" and block is not blocks[-1]:
            subheading += f"{_source(slide, block)}\n\n"
            continue
        opening, texts, closing = _divided(slide, block)
        yield from (_Unit(number, text, subheading + opening, closing) for text in texts or [""])
        subheading = ""


def _divided(slide: Slide, block: Node) -> tuple[str, list[str], str]:
    source = _source(slide, block)
    lines = [f"{line}\n" for line in source.split("\n")]
    match block.type:
        case "bullet_list":
            return "", [f"{_source(slide, item)}\n" for item in block.children], ""
        case "ordered_list":
            items = enumerate(block.children, int(block.attrs.get("start", 1)))
            return "", [_renumbered(_source(slide, item), number) for number, item in items], ""
        case "table":
            return "".join(lines[:2]), lines[2:], ""
        case "fence" if block not in slide.visuals:
            return lines[0], lines[1 : 1 + len(block.content.splitlines())], block.markup
        case "paragraph":
            return "", list(_sentences(source)), ""
        case _:
            return "", [source], ""


def _renumbered(item: str, number: int) -> str:
    """`1.` before every item would begin each slide at 1."""
    old = re.findall(r"\d+", item)[0]
    indent = " " * max(0, len(str(number)) - len(old))
    return item.replace(old, str(number), 1).replace("\n", f"\n{indent}") + "\n"


def _sentences(paragraph: str) -> Iterator[str]:
    """None ends within bold type, code or a link."""
    start = 0
    for end in _SENTENCE_END.finditer(paragraph):
        text = paragraph[start : end.end()]
        if not any(text.count(mark) % 2 for mark in ("**", "*", "`")) and text.count("[") == text.count("]"):
            yield text
            start = end.end()
    if paragraph[start:]:
        yield paragraph[start:]


def _top_level(slide: Slide) -> list[Node]:
    node = (slide.blocks or slide.visuals)[0]
    while node.parent:
        node = node.parent
    return node.children


def _link_definitions(slide: Slide) -> list[str]:
    """The lines that belong to no block."""
    covered = {line for block in _top_level(slide) for line in lines_of(block)}
    return [line for number, line in enumerate(slide.lines) if line.strip() and number not in covered]


def _source(slide: Slide, block: Node) -> str:
    lines = lines_of(block)
    return "\n".join(slide.lines[lines.start : lines.stop]).rstrip()

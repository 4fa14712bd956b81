"""Operations on whole blocks."""

from typing import Literal

from copydesk import InvalidInput

from ...dialect import parsed
from ...runs import W
from ..markup import Element, drop, properties, put, w
from ..numbering import LEVELS, Place, enlist
from .editor import Editor
from .removal import require_whole_fields


def add(editor: Editor, markdown: str, after: int | None = None, before: int | None = None) -> None:
    """New blocks, at the end unless placed. after=0 is the start. List items join a list that they touch."""
    position = editor.position(after, before)
    beside = position.itersiblings(f"{W}p", f"{W}tbl", preceding=before is None)
    blocks = editor.writer(position).blocks(parsed(markdown), _paragraph(next(beside, None)))
    if not blocks:
        raise InvalidInput("markdown is empty.")
    editor.insert(position, blocks)


def rewrite(editor: Editor, block: int, markdown: str, through: int = 0) -> None:
    """Replace blocks, from block through the last. A plain first paragraph keeps the old one's style."""
    old, nodes = editor.blocks(block, through)[0], parsed(markdown)
    if not nodes:
        raise InvalidInput("markdown is empty. Use delete to remove blocks.")
    writer = editor.writer(old)
    new = writer.blocks(nodes, _paragraph(old), keeps_look=True)
    editor.replace(block, through, new)


def move(
    editor: Editor, block: int, through: int = 0, after: int | None = None, before: int | None = None
) -> None:
    """Put blocks elsewhere."""
    if after is None and before is None:
        raise InvalidInput("give after or before.")
    if block <= (after or before or 0) <= (through or block):
        raise InvalidInput("blocks cannot be moved to a place among themselves.")
    require_whole_fields(editor.blocks(block, through))
    editor.move(block, through, editor.position(after, before))


def delete(editor: Editor, block: int, through: int = 0) -> None:
    """Remove blocks."""
    editor.replace(block, through)


def list_(
    editor: Editor, block: int, kind: Literal["bullet", "number", "none"], through: int = 0, level: int = 0
) -> None:
    """Make paragraphs one new list, or no list. level is 1 to 9; without it, items keep theirs."""
    if not 0 <= level <= LEVELS:
        raise InvalidInput(f"level goes from 1 to {LEVELS}.")
    styles, numbering = editor.document.styles, editor.document.numbering
    paragraphs = [each for each in editor.blocks(block, through) if each.tag == f"{W}p"]
    if not paragraphs:
        raise InvalidInput(f"block {block} is a table.")
    list_id = "0" if kind == "none" else numbering.new_list(ordered=kind == "number").list_id
    for paragraph in paragraphs:
        at, layout = numbering.place_of(paragraph), properties(paragraph)
        drop(layout, "numPr", "ind")
        if styles.name(styles.of(paragraph)).lower().startswith("list"):
            drop(layout, "pStyle")
        if kind != "none" and styles.of(paragraph) == styles.default:
            put(layout, w("pStyle", val=styles.needed(f"List {kind.title()}")))
        if kind != "none" or numbering.place_of(paragraph):
            enlist(paragraph, Place(list_id, level - 1 if level else at.level if at else 0))


def _paragraph(block: Element) -> Element:
    return block if block is not None and block.tag == f"{W}p" else None

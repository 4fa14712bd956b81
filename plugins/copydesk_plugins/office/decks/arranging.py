"""What stands side by side on a slide. Both its HTML and the estimate of its height follow this."""

from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from .slides import MAX_SIDE_BY_SIDE, Slide, columns_of, figures_of


class Part(NamedTuple):
    """Some of a list's items."""

    whole: Node
    items: range


class Columns(NamedTuple):
    columns: list[list[Node | Part]]


class Figures(NamedTuple):
    figures: list[tuple[Node, list[Node]]]


class Gallery(NamedTuple):
    blocks: list[Node]
    visuals: list[Node]


Piece = Node | Part | Columns | Figures | Gallery


def arranged(slide: Slide) -> list[Piece]:
    """From top to bottom."""
    if slide.layout == "picture" and slide.visuals:
        is_beside = len(slide.visuals) == 1 and all(block.type != "table" for block in slide.blocks)
        return (
            [Gallery(slide.blocks, slide.visuals)]
            if is_beside
            else [Gallery([], slide.visuals), *slide.blocks]
        )
    if slide.layout == "figures":
        return [Figures(found) if (found := figures_of(block)) else block for block in slide.blocks]
    if slide.layout == "columns" and slide.blocks:
        return _in_columns(slide.blocks)
    return list(slide.blocks)


def _in_columns(blocks: list[Node]) -> list[Piece]:
    before, groups = columns_of(blocks)
    if 2 <= len(groups) <= MAX_SIDE_BY_SIDE:
        return [*before, Columns([list(group) for group in groups])]
    *above, last = blocks
    lists = [block for block in blocks if block.type.endswith("_list")]
    if lists == [last] and (count := len(last.children)) > 1:
        half = (count + 1) // 2
        return [*above, Columns([[Part(last, range(half))], [Part(last, range(half, count))]])]
    half = (len(blocks) + 1) // 2
    return [Columns([list(blocks[:half]), list(blocks[half:])])] if above else [last]

"""From Markdown to slides, each with the layout that suits it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from copydesk import InvalidInput

from ..dialect import blocks_of, is_chart, is_page_break

LAYOUTS = ("title", "section", "bullets", "columns", "picture", "quote", "figures", "table")
MAX_TITLE_CHARACTERS = 200
MAX_SIDE_BY_SIDE = 4

_OTHER_NAMES = {
    "twocolumns": "columns",
    "twocolumn": "columns",
    "bigfigures": "figures",
    "stats": "figures",
    "image": "picture",
    "chart": "picture",
    "cover": "title",
    "content": "bullets",
}
_LAYOUT_LINE = re.compile(r"(?:<!-- *)?layout: *([\w -]{1,30}?) *(?:-->)? *", re.IGNORECASE)
_NOTES_LINE = re.compile(r"(?:\*\*)?(?:speaker(?:'s)? )?notes(?::\*\*|\*\*:|:) *", re.IGNORECASE)
_LONGEST_SUBTITLE = 200
_LONGEST_FIGURE = 14


class Slide(NamedTuple):
    layout: str
    heading: Node | None
    blocks: list[Node]
    visuals: list[Node]
    """Its pictures and charts, which are not among the blocks."""
    lines: list[str]
    """The Markdown that the nodes' line numbers refer to. It is without the notes."""
    notes: str


def divided(markdown: str, *, at_headings: bool = False) -> list[str]:
    """Each slide's Markdown. A text without `---` may be divided at its main headings instead."""
    lines = markdown.split("\n")
    blocks = blocks_of(markdown)
    # Markdown takes `---` right under a line for an underlined heading.
    rules = [lines_of(block)[-1] for block in blocks if _is_rule(block) or is_page_break(block)]
    for rule in rules:
        lines[rule] = ""
    starts = rules or (list(_main_headings(blocks, lines)) if at_headings else [])
    slides, held = [], ""
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        text = "\n".join(lines[start:end]).strip("\n").rstrip()
        if _LAYOUT_LINE.fullmatch(text):  # Between two rules, as other programs write it.
            held = f"{text}\n"
        elif text:
            slides.append(held + text)
            held = ""
    return slides


def slide_of(markdown: str, *, is_first: bool) -> Slide:
    named, lines, notes = _directions(markdown)
    blocks = blocks_of("\n".join(lines))
    leading = next((block for block in blocks if not _is_visual(block)), None)
    heading = leading if leading and leading.type == "heading" else None
    if heading and len(text_of(heading)) > MAX_TITLE_CHARACTERS:
        raise InvalidInput(f"A title may have {MAX_TITLE_CHARACTERS} characters. Put the rest below it.")
    visuals = [node for block in blocks for node in block.walk() if node.type == "image" or is_chart(node)]
    blocks = [block for block in blocks if block is not heading and not _is_visual(block)]
    slide = Slide(named, heading, blocks, visuals, lines, notes)
    is_opening = named in ("title", "section") or (not named and is_first and _is_heading_only(slide))
    if visuals and not (is_opening and len(visuals) == 1 and not is_chart(visuals[0])):
        return slide._replace(layout="picture")
    return slide._replace(layout=named or _suitable(slide, is_first))


def columns_of(blocks: Sequence[Node]) -> tuple[list[Node], list[list[Node]]]:
    """What comes before the first subheading, and what belongs to each."""
    level = min((block.tag for block in blocks if block.type == "heading"), default=None)
    groups: list[list[Node]] = [[]]
    for block in blocks:
        if block.tag == level:
            groups.append([])
        groups[-1].append(block)
    return groups[0], groups[1:]


def figures_of(block: Node) -> list[tuple[Node, list[Node]]]:
    """Of a short list whose items all begin in bold: what is bold, and the inline nodes after it."""
    if block.type != "bullet_list" or len(block.children) > MAX_SIDE_BY_SIDE:
        return []
    figures = []
    for item in block.children:
        if [child.type for child in item.children] != ["paragraph"]:
            return []
        inline = item.children[0].children[0].children
        if not inline or inline[0].type != "strong":
            return []
        figures.append((inline[0], inline[1:]))
    return figures


def text_of(node: Node) -> str:
    if node.type == "image" or is_chart(node):
        return ""
    if node.children:
        return "".join(map(text_of, node.children))
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    return node.token.content if node.token else ""


def lines_of(block: Node) -> range:
    return range(*block.map or (0, 0))


def _is_rule(block: Node) -> bool:
    return block.type == "hr" or (block.type == "heading" and block.markup == "-")


def _main_headings(blocks: Sequence[Node], lines: Sequence[str]) -> Iterator[int]:
    for index, block in enumerate(blocks):
        is_subtitle = index and blocks[index - 1].tag == "h1"
        is_bare = all(following.tag in ("h1", "h2") for following in blocks[index + 1 : index + 2])
        if block.tag == "h1" or (block.tag == "h2" and not (is_subtitle and is_bare)):
            start = lines_of(block).start
            yield start - bool(start and _LAYOUT_LINE.fullmatch(lines[start - 1]))


def _directions(markdown: str) -> tuple[str, list[str], str]:
    """The layout that it names, the lines to show, and the notes."""
    code = {line for block in blocks_of(markdown) if block.type == "fence" for line in lines_of(block)}
    lines, layout = markdown.split("\n"), ""
    for number, line in enumerate(lines):
        if number in code:
            continue
        if found := _NOTES_LINE.match(line):
            return layout, lines[:number], "\n".join([line[found.end() :], *lines[number + 1 :]]).strip()
        # Further down, "Layout: two floors" is more likely something to say.
        if (found := _LAYOUT_LINE.fullmatch(line)) and not (number and line.startswith("L")):
            layout, lines[number] = _layout_named(found[1]), ""
    return layout, lines, ""


def _layout_named(name: str) -> str:
    plain = re.sub(r"[\W_]", "", name).lower()
    if (layout := _OTHER_NAMES.get(plain, plain)) not in LAYOUTS:
        raise InvalidInput(f"There is no layout {name!r}. Use one of: {', '.join(LAYOUTS)}.")
    return layout


def _is_visual(block: Node) -> bool:
    has_picture = any(node.type == "image" for node in block.walk())
    return is_chart(block) or (block.type == "paragraph" and has_picture and not text_of(block).strip())


def _is_heading_only(slide: Slide) -> bool:
    """It may have a subtitle."""
    is_prose = all(block.type in ("paragraph", "heading") for block in slide.blocks)
    is_short = (
        len(slide.blocks) <= 3 and sum(len(text_of(each)) for each in slide.blocks) <= _LONGEST_SUBTITLE
    )
    return slide.heading is not None and is_prose and is_short


def _suitable(slide: Slide, is_first: bool) -> str:
    kinds = [block.type for block in slide.blocks]
    if slide.heading and _is_heading_only(slide):
        if is_first:
            return "title"
        if not kinds or (slide.heading.tag == "h1" and len(kinds) == 1):
            return "section"
    if kinds in (["blockquote"], ["blockquote", "paragraph"]):
        return "quote"
    if "table" in kinds:
        return "table"
    if 2 <= len(columns_of(slide.blocks)[1]) <= 3:
        return "columns"
    bold = [text_of(figure) for block in slide.blocks for figure, _ in figures_of(block)]
    is_numbers = all(len(text) <= _LONGEST_FIGURE and _is_figure(text) for text in bold)
    return "figures" if bold and is_numbers and kinds.count("bullet_list") == 1 else "bullets"


def _is_figure(text: str) -> bool:
    """Such as `42%`, `$1.2M` or `3 days`, but not `Step 1` or `Q3`."""
    return bool(re.match(r"(?:[A-Z]{3} )?\W{0,3}\d", text))

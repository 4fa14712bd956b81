"""Markdown as styled text. Textual's own widget makes one widget a block, too many for a long reply."""

import itertools
from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, JustifyMethod
from rich.markdown import Heading, Markdown
from rich.style import Style as RichStyle
from rich.theme import Theme
from textual.content import Content, Span
from textual.style import Style

from copydesk_plugins.terminal import look
from copydesk_plugins.terminal.text import clicking, harmless, is_web_address

# HTML is shown as it was written, and a file's name is no address.
_PARSER = MarkdownIt("gfm-like", {"html": False})
_PARSER.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]

_STYLES = {
    **dict.fromkeys(("h1", "h2", "table.header"), f"bold {look.ACCENT}"),
    **dict.fromkeys(("h3", "h4", "h5", "h6"), "bold"),
    **dict.fromkeys(("item.bullet", "item.number", "link", "link_url"), look.ACCENT),
    **dict.fromkeys(("hr", "table.border"), look.RULE),
    "code": f"{look.WARNING} on {look.SHADE}",
    "code_block": "none",
    "list": "none",
    "block_quote": f"italic {look.MUTED}",
}
_CONSOLE = Console(theme=Theme({f"markdown.{name}": style for name, style in _STYLES.items()}))


class _Heading(Heading):
    LEVEL_ALIGN: ClassVar[dict[str, JustifyMethod]] = {}


class _Markdown(Markdown):
    elements: ClassVar = Markdown.elements | {"heading_open": _Heading}

    def __init__(self, source: str) -> None:
        super().__init__("", code_theme="nord-darker")
        self.parsed = _PARSER.parse(source)
        for token in (child for block in self.parsed for child in block.children or ()):
            if token.type == "softbreak":  # In a chat, a new line is meant.
                token.type = "hardbreak"


def rendered(source: str, width: int) -> Content:
    lines = []
    for segments in _CONSOLE.render_lines(_Markdown(source), _CONSOLE.options.update_width(width), pad=False):
        text, spans = "", []
        for segment in segments:
            start = len(text)
            text += harmless(segment.text)  # Parsing may have decoded a control character.
            if segment.style:
                spans.append(Span(start, len(text), _style(segment.style)))
        is_code = any(each.style and each.style.bgcolor for each in segments[-1:])
        lines.append(Content(text, spans) if is_code else Content(text, spans).rstrip())
    # Rich sets a table or a list off by more than one empty line.
    kept = [line for before, line in itertools.pairwise([Content(), *lines]) if before or line]
    return Content("\n").join(kept if kept and kept[-1] else kept[:-1])


def passages(source: str, most: int) -> list[str]:
    """Cut between blocks, about every `most` characters. More text can then change only the last part."""
    if len(source) <= most:
        return [source]
    offsets = [0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]
    starts = [offsets[token.map[0]] for token in _PARSER.parse(source) if token.level == 0 and token.map]
    cuts = [0]
    for start in starts[:-1]:  # The last block may yet turn out to continue the one before it.
        if start - cuts[-1] >= most:
            cuts.append(start)
    return [source[start:end] for start, end in itertools.pairwise([*cuts, len(source)])]


def words_of(source: str) -> str:
    """What is left to read aloud, without marks or blocks of code."""
    return "\n".join(
        "".join(" " if each.type.endswith("break") else each.content for each in block.children)
        for block in _PARSER.parse(source)
        if block.children
    )


def _style(style: RichStyle) -> Style:
    """A link is never left to the terminal, which would open any scheme."""
    converted = Style.from_rich_style(style.clear_meta_and_links())
    if style.link and is_web_address(style.link):
        return converted + clicking("open_link", style.link)
    return converted

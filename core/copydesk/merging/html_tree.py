"""HTML that has been sanitised, as a tree of blocks."""

import html
import itertools
from dataclasses import dataclass, field
from functools import cached_property
from html.parser import HTMLParser

MAX_DEPTH = 40
_VOID = frozenset({"area", "br", "col", "hr", "img", "input", "source", "track", "wbr"})
_BLOCKS = frozenset(
    {
        "article",
        "aside",
        "blockquote",
        "caption",
        "colgroup",
        "dd",
        "details",
        "div",
        "dl",
        "dt",
        "figcaption",
    }
    | {"figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "nav", "ol", "p", "pre"}
    | {"section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"}
)
# A page's own marks would pass for the diff's.
_RENAMED = {"ins": "u", "del": "s"}


@dataclass
class Node:
    """An element, or text if it has no tag. The tag "" holds the text and inline elements between blocks."""

    tag: str | None
    start: str = ""
    end: str = ""
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        return self.tag == "" or self.tag in _BLOCKS

    @cached_property
    def html(self) -> str:
        return "".join([self.start, html.escape(self.text), *(c.html for c in self.children), self.end])


def parse(safe_html: str) -> list[Node]:
    """The outermost blocks. A node's children are all blocks, or none is."""
    builder = _Builder()
    builder.feed(str(safe_html))  # The slices of a `Markup` would be escaped twice.
    builder.close()
    return _in_blocks(builder.open[0].children)


class _Builder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Node("")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if len(self.open) > MAX_DEPTH:
            return
        tag = _RENAMED.get(tag, tag)
        attributes = "".join(f' {name}="{html.escape(value or "")}"' for name, value in attrs)
        node = Node(tag, f"<{tag}{attributes}>", "" if tag in _VOID else f"</{tag}>")
        self.open[-1].children.append(node)
        if node.end:
            self.open.append(node)

    def handle_endtag(self, tag: str) -> None:
        if self.open[-1].tag == _RENAMED.get(tag, tag):
            node = self.open.pop()
            if any(child.is_block for child in node.children):
                node.children = _in_blocks(node.children)

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(Node(None, text=data))


def _in_blocks(nodes: list[Node]) -> list[Node]:
    blocks: list[Node] = []
    for are_blocks, run in itertools.groupby(nodes, lambda node: node.is_block):
        group = list(run)
        if are_blocks:
            blocks += group
        elif any(node.tag or node.text.strip() for node in group):
            blocks.append(Node("", children=group))
    return blocks

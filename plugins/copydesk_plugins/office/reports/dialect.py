"""The Markdown of reports and decks. It is that of Word files, with charts and front matter."""

import contextlib
import re
from collections.abc import Iterator

import yaml
from markdown_it.common.normalize_url import normalizeLink
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from ..word.syntax import parsed

SCHEMES = ("http://", "https://", "mailto:", "tel:")

_PAGE_BREAK = re.compile(r"\\(?:pagebreak|newpage)|<!--\s*page[ -]?break\s*-->|\[page break\]", re.IGNORECASE)
_BREAK_OR_ADDRESS = re.compile(r"(<br ?/?>|https?://[^\s<>()\"]*[\w/=#-](?![^\s<>()\"]*\())", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---+ *\n([a-z_][\w-]*:.{0,10000}?)\n---+ *(?:\n|\Z)", re.DOTALL)
_FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?[-−]?\d[\d.,\s]{0,30}(?:[%$€£kKMB]|bn)?\)?|[-–—]|n/a|")


def blocks_of(markdown: str) -> list[Node]:
    """`<br>` is a line break, and a bare address is a link."""
    blocks = parsed(markdown)
    for inline in [node for block in blocks for node in block.walk() if node.type == "inline"]:
        _refine(inline)
    return blocks


def pictures_in(*texts: str) -> list[str]:
    nodes = (node for text in texts for block in parsed(text) for node in block.walk())
    return list(dict.fromkeys(str(node.attrs["src"]) for node in nodes if node.type == "image"))


def front_matter(markdown: str) -> tuple[dict[str, str], str]:
    """Its plain values, and the text after it."""
    if found := _FRONT_MATTER.match(markdown):
        with contextlib.suppress(yaml.YAMLError, RecursionError):
            if isinstance(stated := yaml.load(found[1], yaml.BaseLoader), dict):
                plain = {key: value for key, value in stated.items() if isinstance(value, str)}
                return plain, markdown[found.end() :]
    return {}, markdown


def is_chart(node: Node) -> bool:
    return node.type == "fence" and node.info.strip().lower() == "chart"


def is_page_break(node: Node) -> bool:
    return node.type == "paragraph" and bool(_PAGE_BREAK.fullmatch(node.children[0].content.strip()))


def side_of(header: Node, cells: list[str]) -> str:
    """Left, center or right. A column of figures is set to the right, unless the table says otherwise."""
    usual = "right" if any(cells) and all(map(_FIGURE.fullmatch, cells)) else "left"
    return str(header.attrs.get("style", usual)).rpartition(":")[2]


def _refine(parent: Node) -> None:
    children: list[Node] = []
    for child in parent.children:
        if child.type == "text" and _BREAK_OR_ADDRESS.search(child.content):
            children += Node(list(_tokens(child.content))).children
        elif child.type != "text" or child.content:
            if child.type in ("strong", "em", "s"):
                _refine(child)
            if _is_label(child) and children and children[-1].type == "softbreak":
                children[-1] = Node([Token("hardbreak", "br", 0)], create_root=False)
            children.append(child)
    parent.children = children


def _is_label(node: Node) -> bool:
    """Such as `**Date:**`. At the start of a line, it is meant to stay there."""
    return node.type == "strong" and any(
        last.type == "text" and last.content.endswith(":") for last in node.children[-1:]
    )


def _tokens(text: str) -> Iterator[Token]:
    for index, part in enumerate(_BREAK_OR_ADDRESS.split(text)):
        if index % 2 == 0:
            yield Token("text", "", 0, content=part)
        elif part.startswith("<"):
            yield Token("hardbreak", "br", 0)
        else:
            yield Token("link_open", "a", 1, attrs={"href": normalizeLink(part)})
            yield Token("text", "", 0, content=part)
            yield Token("link_close", "a", -1)

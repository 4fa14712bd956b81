"""The Markdown that Word files, reports and decks are made from. HTML in it is text."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLink
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from copydesk import InvalidInput

from .operations import xml_text

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 40

SCHEMES = ("http://", "https://", "mailto:", "tel:")
BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
BARE_ADDRESS = re.compile(r"(https?://(?:[^\s<>()\"]|\([^\s<>()]*\))*(?:[\w/=#-]|\([^\s<>()]*\)))")

_LINK_DEFINITION = re.compile(r"\[[^^\]][^\]]{0,999}\]:\s*(?:<|#|\w+:\S|\S*[./]\w)")
_PAGE_BREAK = re.compile(r"\\(?:pagebreak|newpage)|<!--\s*page[ -]?break\s*-->|\[page break\]", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---+ *\n([a-z_][\w-]*:.{0,10000}?)\n---+ *(?:\n|\Z)", re.DOTALL)
_FIGURE = re.compile(
    r"[(+\-−–~<>]?\s?(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3})?\s?[+\-−]?\d[\d.,'’\s]*(?:[%$€£¥₹kKMBx×]|bn|[A-Z]{3})?\)?"
)
_NO_VALUE = ("", "-", "–", "—", "n/a", "N/A")


def _link_definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The parser would drop `[^1]: Ibid.` and `[Ann]: Agreed` too, as if they defined links."""
    start = state.bMarks[line] + state.tShift[line]
    return bool(_LINK_DEFINITION.match(state.src, start)) and reference(state, line, end, silent)


_PARSER = MarkdownIt("js-default")
_PARSER.block.ruler.at("reference", _link_definition)


def parsed(markdown: str) -> list[Node]:
    """The parser would silently drop what is nested too deeply, and cells beyond a table's header."""
    if len(markdown) > MAX_CHARACTERS:
        raise InvalidInput(f"The Markdown may have {MAX_CHARACTERS:,} characters. Split it.")
    tokens = _PARSER.parse(markdown)
    if any(token.level > MAX_NESTING for token in tokens):
        raise InvalidInput("The Markdown's lists or quotes are nested too deeply.")
    _require_whole_rows(tokens, markdown.split("\n"))
    return Node(tokens).children


def blocks_of(markdown: str) -> list[Node]:
    """`<br>` is a line break, and a bare address is a link."""
    blocks = parsed(markdown)
    for inline in [node for block in blocks for node in block.walk() if node.type == "inline"]:
        _refine(inline)
    return blocks


def picture_path(image: Token | Node) -> str:
    return unquote(str(image.attrs["src"]))


def pictures_in(*texts: str) -> list[str]:
    """It finds no fault with a text, which is left to the operation that uses it."""
    tokens = (token for text in texts for token in _PARSER.parse(xml_text(text[:MAX_CHARACTERS])))
    return [picture_path(each) for token in tokens for each in token.children or () if each.type == "image"]


def front_matter(markdown: str) -> tuple[dict[str, str], str]:
    """Its plain values, and the text after it, which is fit for XML."""
    markdown = xml_text(markdown).removeprefix("\ufeff")
    if found := _FRONT_MATTER.match(markdown):
        import yaml  # Few texts have any.

        with contextlib.suppress(yaml.YAMLError, RecursionError):
            if isinstance(stated := yaml.load(found[1], yaml.BaseLoader), dict):
                plain = {key: value for key, value in stated.items() if isinstance(value, str)}
                return plain, markdown[found.end() :]
    return {}, markdown


def is_chart(node: Node) -> bool:
    return node.type == "fence" and node.info.strip().lower() == "chart"


def is_page_break(node: Node) -> bool:
    return node.type == "paragraph" and bool(_PAGE_BREAK.fullmatch(node.children[0].content.strip()))


def anchor_of(heading: str) -> str:
    """What a link to it has after its `#`, as on GitHub."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def are_figures(cells: Iterable[str]) -> bool:
    texts = [text for text in map(str.strip, cells) if text not in _NO_VALUE]
    return bool(texts) and all(len(text) < 40 and _FIGURE.fullmatch(text) for text in texts)


def side_of(header: Node, cells: list[str]) -> str:
    """Left, center or right. A column of figures is set to the right, unless the table says otherwise."""
    return str(header.attrs.get("style", "right" if are_figures(cells) else "left")).rpartition(":")[2]


def _require_whole_rows(tokens: list[Token], lines: list[str]) -> None:
    columns = 0
    for token in tokens:
        if token.type in ("table_open", "th_open"):
            columns = columns + 1 if token.type == "th_open" else 0
        elif token.type == "tr_open" and token.map and columns:
            cells = escapedSplit(lines[token.map[0]].lstrip("> \t").removeprefix("|"))
            if "".join(cells[columns:]).strip():
                raise InvalidInput(
                    f"Line {token.map[0] + 1} of the Markdown has more cells than its table's header."
                    " Write a bar within a cell as \\|."
                )


def _refine(parent: Node) -> None:
    children: list[Node] = []
    for child in parent.children:
        if child.type == "text" and (BREAK.search(child.content) or BARE_ADDRESS.search(child.content)):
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
    for number, line in enumerate(BREAK.split(text)):
        if number:
            yield Token("hardbreak", "br", 0)
        for index, part in enumerate(BARE_ADDRESS.split(line)):
            if index % 2:
                yield Token("link_open", "a", 1, attrs={"href": normalizeLink(part)})
                yield Token("text", "", 0, content=part)
                yield Token("link_close", "a", -1)
            else:
                yield Token("text", "", 0, content=part)

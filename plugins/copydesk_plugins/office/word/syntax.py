"""The Markdown that documents are made from. HTML in it is text."""

from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from copydesk import InvalidInput

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 40

_PARSER = MarkdownIt("js-default")


def parsed(markdown: str) -> list[SyntaxTreeNode]:
    """The parser would silently drop what is nested too deeply, and cells beyond a table's header."""
    if len(markdown) > MAX_CHARACTERS:
        raise InvalidInput(
            f"The Markdown may have {MAX_CHARACTERS:,} characters. Add the rest in another call."
        )
    tokens = _PARSER.parse(markdown)
    if any(token.level > MAX_NESTING for token in tokens):
        raise InvalidInput("The Markdown's lists or quotes are nested too deeply.")
    _require_whole_rows(tokens, markdown.split("\n"))
    return SyntaxTreeNode(tokens).children


def picture_path(image: Token | SyntaxTreeNode) -> str:
    return unquote(str(image.attrs["src"]))


def picture_paths(markdown: str) -> list[str]:
    inline = (each for token in _PARSER.parse(markdown[:MAX_CHARACTERS]) for each in token.children or ())
    return [picture_path(each) for each in inline if each.type == "image"]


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

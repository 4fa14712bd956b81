"""The lines and blocks of a Markdown text, and which of them are code."""

import re
from bisect import bisect_right

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, paragraph

# What is indented below these is prose: MkDocs' admonitions and tabs, definitions, footnotes, MDX components.
_CONTAINER = re.compile(r"(?:!!!|\?\?\?\+?|===[!+]*|:)[ \t]|\[\^[^\]]+\]:|<[A-Z].*(?<!/)>\s*$")
# So is what is indented directly below a line of tags. After a blank line it is code, as Markdown has it.
_TAG_LINE = re.compile(r"(?:<[a-zA-Z]|\{[%{]).*[>}]\s*$")
_PROSE = {"paragraph_open": "paragraph", "heading_open": "heading", "tr_open": "row"}


class Blocks:
    """Positions are offsets in the text. `code` and `prose` hold the start and end of each such block."""

    def __init__(self, text: str, *, is_markdown: bool) -> None:
        self.is_markdown = is_markdown
        self._line_starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text)), len(text)]
        self.code: list[tuple[int, int]] = []
        self.prose: list[tuple[int, int, str]] = [] if is_markdown else [(0, len(text), "paragraph")]
        edges = {len(text)}
        for token in _PARSER.parse(text) if is_markdown else ():
            if token.map:
                start, end = (self._line_starts[line] for line in token.map)
                edges |= {start, end}
                if token.type in ("fence", "code_block"):
                    self.code.append((start, end))
                elif token.type in _PROSE:
                    self.prose.append((start, end, _PROSE[token.type]))
        self._edges = sorted(edges)

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def end_of_block(self, position: int) -> int:
        """Where the paragraph, heading or table row that holds this position ends."""
        return self._edges[bisect_right(self._edges, position)]


def _indented_prose(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A markdown-it rule that keeps the contents of a container from being read as indented code."""
    text = state.src[_first_character(state, line) : state.eMarks[line]]
    if _CONTAINER.match(text):
        first = state.skipEmptyLines(line + 1)
    elif _TAG_LINE.match(text) and not state.isEmpty(line + 1):
        first = line + 1
    else:
        return False
    if state.is_code_block(line) or state.level >= state.md.options.maxNesting - 1:
        return False
    if first >= end_line or state.sCount[first] <= state.sCount[line]:
        return False
    if not silent:
        outer_indent = state.blkIndent
        state.blkIndent = min(state.sCount[first], state.sCount[line] + 4)
        state.level += 1
        paragraph(state, line, end_line, False)
        state.md.block.tokenize(state, state.line, end_line)
        state.level -= 1
        state.blkIndent = outer_indent
    return True


def _quote(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """markdown-it's rule, shown only the lines that begin with `>`.

    Otherwise it looks through all the lines below for lazy ones, which takes quadratic time on some texts.
    """
    if not blockquote(state, line, end_line, True):
        return False
    if silent:
        return True
    unquoted = (n for n in range(line, end_line) if not state.src.startswith(">", _first_character(state, n)))
    return blockquote(state, line, next(unquoted, end_line), False)


def _first_character(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


# HTML blocks stay off, or a code fence directly below a tag would pass for part of the HTML.
_PARSER = MarkdownIt("js-default").disable(["inline", "reference"])
_PARSER.block.ruler.before("lheading", "indented_prose", _indented_prose, {"alt": ["paragraph"]})
_PARSER.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "blockquote", "list"]})

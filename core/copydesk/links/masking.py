"""Blanking what holds no links: code, comments and raw blocks. Every character keeps its position.

No parser knows Markdown, Liquid, Hugo, MDX and WordPress at once, so these are patterns. Each gives up at
its next opener or runs to the end, which keeps the scan linear however many openers are never closed.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

Span = tuple[int, int, str]
"""A start, an end, and the character that fills it."""

BLANK, SHOWN = " ", "\x01"
"""What is `SHOWN` is still on the page, so a heading in it has an anchor."""

_CODE_TAGS = "code|codeblock|highlight|sourcecode|mermaid"
_LINE = re.compile(r"(?P<lead>[ \t>]*+)(?P<rest>.*+)\n?")
_ITEM = re.compile(r"(?:[-+*]|\d{1,9}[.)])(?:[ \t]{1,4}+|$)")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}+")
# What is indented below these is prose: admonitions, tabs, definitions, footnotes, components and tags.
_CONTAINER = re.compile(r"!!!|\?\?\?|===[!+]* |:|\[\^|<[A-Za-z]|\{[%{]")
_PARAGRAPH_END = re.compile(r"\n(?=[ \t>]*+(?:\n|[-+*#|] |\d{1,9}\. ))")


def between(opener: str, closer: str) -> str:
    return rf"{opener}(?:[^{{}}<>\[%*#]++|(?!{opener}|{closer})[\s\S])*+{closer}"


def _liquid(tag: str) -> str:
    return between(rf"\{{%-?\s*+(?:{tag})\b", rf"\{{%-?\s*+end(?:{tag})\b[^{{}}]*+\}}")


_HIDDEN = "|".join(
    [
        r"<!--[\s\S]*?(?:-->|\Z)",
        _liquid("comment"),
        _liquid(_CODE_TAGS),
        between(rf"\{{\{{[<%]\s*+(?:{_CODE_TAGS})\b", rf"\{{\{{[<%]\s*+/\s*+(?:{_CODE_TAGS})\b"),
        between(rf"\[(?:{_CODE_TAGS})[ \]](?![(\[:])", rf"\[/(?:{_CODE_TAGS})\]"),
        between(r"\{/\*", r"\*/\}"),
        between(r"\{#\s", r"#\}"),
    ]
)
# The opening tag stays, since it may have an id.
_VERBATIM = (
    r"<(?P<tag>(?i:pre|code|script|style|textarea|CodeBlock))(?:\s[^<>]*+)?(?<!/)>"
    r"(?P<inside>(?:[^<]++|(?!</?(?i:(?P=tag))[\s>])<)*+)(?=</)"
)
_MARKUP = rf"(?P<hidden>{_HIDDEN})|(?P<raw>{_liquid('raw|verbatim')})|{_VERBATIM}"
_IN_HTML = re.compile(rf"(?=[<{{\[])(?:{_MARKUP})")
_IN_MARKDOWN = re.compile(rf"(?=[<{{\[`\\])(?:(?P<escape>\\[\\`<\[\]])|(?P<backticks>`++)|{_MARKUP})")


def masked(text: str, *, is_markdown: bool) -> str:
    if is_markdown:
        text = _filled(text, _code_blocks(text))
    return _filled(text, _inline(text, _IN_MARKDOWN if is_markdown else _IN_HTML))


def _filled(text: str, spans: Iterable[Span]) -> str:
    pieces, copied = [], 0
    for start, end, filler in spans:
        pieces += [text[copied:start], "\n".join(filler * len(line) for line in text[start:end].split("\n"))]
        copied = end
    return "".join(pieces) + text[copied:]


def _code_blocks(text: str) -> Iterator[Span]:
    fence, fence_quotes, after_blank = "", 0, True
    margins = [0]  # Where the contents of each open list item or container begin.
    for line in _LINE.finditer(text):
        lead, rest = line.groups()
        quotes = lead.count(">")
        if fence and quotes >= fence_quotes:
            if rest.startswith(fence) and not rest.rstrip().strip(fence[0]):
                fence = ""
            yield *line.span(), BLANK
            continue
        fence = ""
        if not rest:
            after_blank = True
            continue
        indent = len(lead.rpartition(">")[2].expandtabs(4)) - bool(quotes)
        while len(margins) > 1 and indent < margins[-1] and (after_blank or _ITEM.match(rest)):
            margins.pop()
        if after_blank and indent >= margins[-1] + 4:
            yield *line.span(), BLANK
            continue
        after_blank = False
        if item := _ITEM.match(rest):
            margins.append(indent + item.end())
            rest = rest[item.end() :]
        elif _CONTAINER.match(rest) and margins[-1] <= indent:
            margins.append(indent + 2)
        if opening := _FENCE.match(rest):
            fence, fence_quotes = opening[0], quotes
            yield *line.span(), BLANK


def _inline(text: str, pattern: re.Pattern[str]) -> Iterator[Span]:
    position, code_spans = 0, None
    while found := pattern.search(text, position):
        start, position = found.span()
        if found.lastgroup == "backticks":
            code_spans = code_spans or _CodeSpans(text)
            if end := code_spans.end_of(start, position):
                position = end
                yield start, end, SHOWN
        elif found.lastgroup == "inside":
            yield *found.span("inside"), SHOWN
        else:
            yield start, position, BLANK if found.lastgroup == "hidden" else SHOWN


class _CodeSpans:
    """One ends at the next run of as many backticks as opened it, if that is in the same paragraph."""

    def __init__(self, text: str) -> None:
        self._limits = [*(end.start() for end in _PARAGRAPH_END.finditer(text)), len(text)]
        self._ends: dict[int, list[int]] = defaultdict(list)
        for run in re.finditer("`+", text):
            self._ends[len(run[0])].append(run.end())

    def end_of(self, start: int, opened: int) -> int | None:
        ends = self._ends[opened - start]
        index = bisect_right(ends, opened)
        limit = self._limits[bisect_right(self._limits, start)]
        return ends[index] if index < len(ends) and ends[index] <= limit else None

"""Finding a text's passages: its paragraphs, headings, list items and cells. The rest is never rewritten."""

import dataclasses
import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copydesk import Markup
from copydesk_plugins.rewrite.fields import Syntax
from copydesk_plugins.rewrite.marks import BLOCK_FILL, INLINE_FILL, Mark, Role, filled
from copydesk_plugins.rewrite.scripts import ENDS_SENTENCE, columns

NARROWEST, WIDEST = 40, 130
"""The widths at which people wrap text."""

_LINE = re.compile(r"[^\r\n]+")
_MARKER = r"(?:[-+*:]|\d{1,9}[.)]|\[\^[^\s\]]++\]:)(?:[ \t]++|$)"
_MARKDOWN_PREFIX = re.compile(
    rf"(?P<indent>(?:[ \t>]++|(?P<marker>{_MARKER}))*+)"
    r"(?(marker)(?:\[[ xX]\][ \t]++)?)(?P<level>#{1,6}[ \t])?"
)
_HTML_PREFIX = re.compile(r"(?P<indent>[ \t]*+)(?P<level>(?!))?")
_HTML_OPENER = re.compile(r"<(?:h(?P<level>[1-6])|li)\b", re.IGNORECASE)
_RUN, _CELL = re.compile(f"[^{BLOCK_FILL}]+"), re.compile(f"[^{BLOCK_FILL}|]+")
_WRAP = re.compile(r"[ \t]?\r?\n[ \t>]*+")
_LETTERED = re.compile(r"\(?[a-z][.)] ")
_ONLY_MARKS = re.compile(f"[{INLINE_FILL} \t]+")


@dataclass(frozen=True)
class Passage:
    lines: tuple[tuple[int, int], ...]
    """The start and end of its text on each line."""
    lead: str
    """What tells a model that it is a heading or a list item: `## `, `- ` or nothing."""
    column: int
    """Where its first line begins."""
    indent: str
    """What a further line would begin with."""
    may_wrap: bool
    width: int = 0
    """0 if it is not wrapped."""

    @property
    def start(self) -> int:
        return self.lines[0][0]

    @property
    def end(self) -> int:
        return self.lines[-1][1]


class Layout:
    """`view` is the text with its marks painted over."""

    def __init__(self, text: str, markup: Markup, marks: Sequence[Mark], syntax: Syntax) -> None:
        self.view = filled(text, marks)
        self._text = text
        self._syntax = syntax
        self._controls = {(mark.start, mark.end) for mark in marks if mark.role is Role.CONTROL}
        self._openers = {
            mark.end: tag for mark in marks if (tag := _HTML_OPENER.match(text, mark.start, mark.end))
        }
        self._runs = [run for block in markup.blocks() for run in self._runs_in(*block)]
        self._width = _usual_width([width for run in self._runs for width in self._wrapped_widths(run)])

    def passages(self) -> list[Passage]:
        groups = [group for run in self._runs for group in self._groups(run)]
        wrapped = sum(len(group) > 1 for group in groups)
        overlong = sum(len(group) == 1 and self._is_overlong(group[0]) for group in groups)
        is_wrapped = self._syntax == "markdown" and wrapped > overlong
        return [self._joined(group, is_wrapped) for group in groups]

    def _runs_in(self, start: int, end: int, kind: str) -> Iterator[list[Passage]]:
        """Lines that nothing but a line end divides."""
        run: list[Passage] = []
        for line in _LINE.finditer(self.view, start, end):
            for part in self._parts(*line.span(), kind):
                if run and not (
                    run[-1].may_wrap and part.may_wrap and _WRAP.fullmatch(self.view, run[-1].end, part.start)
                ):
                    yield run
                    run = []
                run.append(part)
        if run:
            yield run

    def _parts(self, start: int, end: int, kind: str) -> Iterator[Passage]:
        """What one line holds between its block tags or cell borders."""
        is_html = self._syntax == "html"
        prefix = next((_HTML_PREFIX if is_html else _MARKDOWN_PREFIX).finditer(self._text, start, end))
        indent = re.sub(r"[^>\t]", " ", re.sub(r"\[\^.*", "    ", prefix["indent"]))
        is_row = kind == "row" or self.view.startswith("|", prefix.end())
        lead = (prefix["level"] or "## ") if kind == "heading" else "- " * bool(indent != prefix["indent"])
        for run in (_CELL if is_row else _RUN).finditer(self.view, prefix.end(), end):
            first = run.end() - len(run[0].lstrip())
            words = run[0].strip()
            if kind == "heading":
                words = re.sub(r"\s#+$", "", words).rstrip()
            span = first, first + len(words if is_html else words.removesuffix("\\").rstrip())
            if span in self._controls or not re.search(rf"[^\W_]|{INLINE_FILL}", words):
                continue
            if opener := self._openers.get(run.start()):
                lead = "#" * int(opener["level"]) + " " if opener["level"] else "- "
            may_wrap = not is_row and not lead.startswith("#")
            yield Passage((span,), lead.replace("\t", " "), first - start, indent, may_wrap)
            lead = ""

    def _groups(self, run: list[Passage]) -> Iterator[list[Passage]]:
        """A run, divided where its author meant a line to end."""
        pairs = list(itertools.pairwise(run))
        meant = [self._is_meant(*pair) for pair in pairs]
        group = run[:1]
        # In Markdown, one wrapped line shows that the paragraph's other lines end by chance too.
        trusts_lines = self._syntax == "html" or all(meant)
        for (line, following), is_meant in zip(pairs, meant, strict=True):
            if (is_meant and trusts_lines) or self._stands_apart(line, following):
                yield group
                group = []
            group.append(following)
        yield group

    def _is_meant(self, line: Passage, following: Passage) -> bool:
        length, words, after = self._length(line), self._seen(line), self._seen(following)
        if self._syntax == "html":  # WordPress makes a line break of it.
            return not NARROWEST <= length <= WIDEST or bool(ENDS_SENTENCE.search(words))
        if length <= self._width < length + 1 + columns(after.split()[0]):
            return False
        return bool(ENDS_SENTENCE.search(words)) or (length < NARROWEST and not after[0].islower())

    def _stands_apart(self, line: Passage, following: Passage) -> bool:
        """Whether one is a line of tags above or below the prose, or begins an item of a lettered list."""
        words, after = self._seen(line), self._seen(following)
        if _LETTERED.match(after):
            return True
        if _ONLY_MARKS.fullmatch(words):
            return after[0].isupper()
        return bool(_ONLY_MARKS.fullmatch(after) and ENDS_SENTENCE.search(words))

    def _joined(self, group: list[Passage], is_wrapped: bool) -> Passage:
        first, width = group[0], 0
        if len(group) > 1:
            own = _usual_width(self._wrapped_widths(group))
            width = max(self._width, own) or max(NARROWEST, *map(self._length, group))
        elif is_wrapped and first.may_wrap and not self._is_overlong(first):
            width = self._width
        return dataclasses.replace(first, lines=tuple(line.lines[0] for line in group), width=width)

    def _wrapped_widths(self, run: list[Passage]) -> list[int]:
        """Of the lines that end in mid sentence, unless a long address has stretched them."""
        seen = ((line, self._seen(line)) for line in run[:-1])
        plain = (
            line for line, words in seen if INLINE_FILL * 30 not in words and not ENDS_SENTENCE.search(words)
        )
        return [length for length in map(self._length, plain) if length >= NARROWEST]

    def _is_overlong(self, line: Passage) -> bool:
        """Whether its author could have wrapped it, and did not."""
        words = self._seen(line)
        return line.may_wrap and line.column + columns(words) - words.count(INLINE_FILL) > self._width

    def _seen(self, line: Passage) -> str:
        return self.view[line.start : line.end]

    def _length(self, line: Passage) -> int:
        return line.column + columns(self._seen(line))


def _usual_width(lengths: list[int]) -> int:
    """The longest of those that are near the middle one."""
    limit = statistics.median(lengths) * 1.15 if lengths else 0
    return max((length for length in lengths if length <= limit), default=0)

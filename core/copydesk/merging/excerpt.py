"""A diff of bounded size, whatever the size of the texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from copydesk.merging.diff import Hunk, Span, as_text, edit_groups, hunk_of
from copydesk.merging.edits import split_lines

GAP = " … "
CHARACTERS_A_LINE = 160
"""A paragraph is often one line, so context is also counted in characters."""
MAX_COMPARED = 60_000
"""A longer passage is shown as removed and added. Comparing its words would take seconds."""
_MARKUP = 20


@dataclass(frozen=True)
class Excerpt:
    hunks: list[Hunk]
    size: int
    has_more_context: bool
    is_cut: bool
    """Whether some of what changed is not in it."""


def excerpt(before: Any, after: Any, context: int, limit: int) -> Excerpt:
    """About `limit` characters at most, with `context` lines around each edit."""
    old = as_text(before)
    lines, hunks, size, seen, is_cut = split_lines(old), [], 0, 0, False
    for edits in edit_groups(lines, split_lines(as_text(after)), context):
        hunk, spans = hunk_of(lines, edits, context, MAX_COMPARED), []
        for span in _shortened(hunk.spans, context * CHARACTERS_A_LINE):
            if size >= limit:
                is_cut = True
                break
            if len(span.text) > limit:
                span, is_cut = Span(span.kind, span.text[: limit // 3] + GAP), True
            spans.append(span)
            size += len(span.text) + _MARKUP
            seen += _ink(span.text.replace(GAP, "")) if span.kind != "added" else 0
        hunks += [Hunk(hunk.line, spans)] if spans else []
        if size >= limit and is_cut:
            break
    return Excerpt(hunks, size, _ink(old) > seen, is_cut)


def _ink(text: str) -> int:
    return len(text) - sum(map(text.count, " \t\r\n"))


def _shortened(spans: Sequence[Span], kept: int) -> Iterator[Span]:
    for number, span in enumerate(spans):
        head, tail = kept * (number > 0), kept * (number < len(spans) - 1)
        if span.kind == "same" and len(span.text) > head + tail + CHARACTERS_A_LINE // 2:
            start, end = span.text[:head], span.text[len(span.text) - tail :]
            span = Span("same", (start.rpartition(" ")[0] or start) + GAP + (end.partition(" ")[2] or end))
        yield span

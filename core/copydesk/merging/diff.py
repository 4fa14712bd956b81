"""Word-level differences in context, for a person to read."""

import itertools
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from copydesk.merging.edits import Edit, find_edits, find_word_edits, split_lines, split_words
from copydesk.values import ABSENT

CONTEXT_LINES = 1


@dataclass(frozen=True)
class Span:
    kind: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True)
class Hunk:
    line: int
    """Where it starts in the old text, from 1."""
    spans: list[Span]


def as_text(value: Any) -> str:
    """A field's value as a person reads and types it: text as it is, and anything else as JSON."""
    if value is ABSENT or value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


def word_diff(before: Any, after: Any, context: int = CONTEXT_LINES) -> list[Hunk]:
    lines = split_lines(as_text(before))
    return [
        hunk_of(lines, edits, context) for edits in edit_groups(lines, split_lines(as_text(after)), context)
    ]


def edit_groups(old: Sequence[str], new: Sequence[str], context: int) -> list[list[Edit]]:
    """Edits of lines, together where their context would meet."""
    groups: list[list[Edit]] = []
    for edit in find_edits(old, new):
        if groups and edit.start - groups[-1][-1].end <= 2 * context:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def hunk_of(lines: Sequence[str], edits: Sequence[Edit], context: int, compared: float = math.inf) -> Hunk:
    """Once `compared` characters have been compared word by word, the rest is shown as whole passages."""
    first = max(0, edits[0].start - context)
    while first < edits[0].start and lines[first].isspace():
        first += 1
    spans, position = [], first
    for edit in edits:
        old, new = "".join(lines[edit.start : edit.end]), "".join(edit.tokens)
        head, old, new, tail = _without_common_ends(old, new)
        compared -= len(old) + len(new)
        spans.append(Span("same", "".join(lines[position : edit.start]) + head))
        spans += _word_spans(old, new) if compared >= 0 else (Span("removed", old), Span("added", new))
        spans.append(Span("same", tail))
        position = edit.end
    spans.append(Span("same", "".join(lines[position : position + context]).rstrip()))
    runs = itertools.groupby((span for span in spans if span.text), lambda span: span.kind)
    return Hunk(first + 1, [Span(kind, "".join(span.text for span in run)) for kind, run in runs])


def _without_common_ends(before: str, after: str) -> tuple[str, str, str, str]:
    """A paragraph is often one line, and splitting all of it into words would take most of the time."""
    from rapidfuzz.distance import Postfix, Prefix

    head = before[: before.rfind(" ", 0, Prefix.similarity(before, after)) + 1]
    before, after = before[len(head) :], after[len(head) :]
    cut = before.find(" ", len(before) - Postfix.similarity(before, after))
    tail = before[cut:] if cut >= 0 else ""
    return head, before.removesuffix(tail), after.removesuffix(tail), tail


def _word_spans(before: str, after: str) -> Iterator[Span]:
    if not (before and after):
        yield from (Span("removed", before), Span("added", after))
        return
    words, position = split_words(before), 0
    for edit in find_word_edits(words, split_words(after)):
        yield Span("same", "".join(words[position : edit.start]))
        yield Span("removed", "".join(words[edit.start : edit.end]))
        yield Span("added", "".join(edit.tokens))
        position = edit.end
    yield Span("same", "".join(words[position:]))

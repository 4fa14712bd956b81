"""Working with the places where rules found something."""

import bisect
import collections
import contextlib
import itertools
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from copydesk.guardrails.evaluator import Finding

Span = tuple[int, int]

REDACTED = "[REDACTED]"
_SURROUNDINGS = 20
_JOINT = "\n\n"
_LITERAL = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')


class Hit(NamedTuple):
    text: str
    finding: Finding

    def words(self, around: int = 0) -> str:
        start, end = self.finding.span or (0, len(self.text))
        return self.text[max(start - around, 0) : end + around]


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def redact(text: str, spans: Iterable[Span]) -> str:
    edges = [0, *(edge for span in merged(spans) for edge in span), len(text)]
    return REDACTED.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def added(hits: Sequence[Hit], earlier: Sequence[Hit]) -> list[Hit]:
    """The hits that an edit brought. Those whose surroundings it left alone are taken for the old ones."""
    allowance = collections.Counter(hit.words() for hit in earlier)
    untouched, new = {hit.words(_SURROUNDINGS) for hit in earlier}, []
    for hit in sorted(hits, key=lambda hit: hit.words(_SURROUNDINGS) not in untouched):
        allowance[hit.words()] -= 1
        if allowance[hit.words()] < 0:
            new.append(hit)
    return new


def located(texts: Sequence[str], find: Callable[[str], Iterable[Finding]]) -> list[Hit]:
    """Search the texts as one, and give each finding back to those that it lies in."""
    whole, hits = _JOINT.join(texts), []
    starts = [0, *itertools.accumulate(len(text) + len(_JOINT) for text in texts[:-1])]
    for finding in find(whole):
        if finding.span is None:
            hits.append(Hit(whole, finding))
            continue
        start, end = finding.span
        for number in range(bisect.bisect(starts, start) - 1, bisect.bisect_left(starts, end)):
            span = max(start - starts[number], 0), min(end - starts[number], len(texts[number]))
            if span[0] < span[1]:
                hits.append(Hit(texts[number], Finding(span=span, reason=finding.reason)))
    return hits


def with_literals(text: str, change: Callable[[list[str]], list[str]]) -> str:
    """The text, with those of its JSON strings that hold an escape read and passed through `change`."""
    read = {}
    for literal in _LITERAL.findall(text) if "\\" in text else ():
        if "\\" in literal:
            with contextlib.suppress(ValueError):
                read[literal] = json.loads(literal, strict=False)
    changed = zip(read.items(), change(list(read.values())), strict=True)
    respelled = {
        literal: json.dumps(new, ensure_ascii=False) for (literal, old), new in changed if new != old
    }
    return _LITERAL.sub(lambda match: respelled.get(match[0], match[0]), text) if respelled else text


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with each key, text and number passed through `change`."""
    if isinstance(value, dict):
        return {change(key): with_texts(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [with_texts(part, change) for part in value]
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    changed = change(str(value))
    return value if changed == str(value) else changed


def texts_of(value: Any) -> list[str]:
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    with_texts(value, collect)
    return [text for text in texts if text.strip()]

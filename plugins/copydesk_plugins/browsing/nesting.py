"""Which elements are open, in HTML that leaves end tags out or has stray ones."""

import collections
from collections.abc import Iterable

_BLOCKS = (
    "address article aside blockquote details div dl fieldset figure footer form h1 h2 h3 h4 h5 h6 header hr"
    " main nav ol p pre section table ul"
)
# Start tags, what they end, and the elements that they do not look beyond.
_RULES = (
    (_BLOCKS, "p", "table button template"),
    ("li", "li", "table ul ol menu template"),
    ("dt dd", "dt dd", "table dl template"),
    ("td th", "td th", "table template"),
    ("tr", "tr", "table template"),
    ("thead tbody tfoot", "thead tbody tfoot", "table template"),
    ("a", "a", "table template"),
)
_ENDINGS = {tag: (ended.split(), bounds.split()) for tags, ended, bounds in _RULES for tag in tags.split()}


class Nesting:
    def __init__(self) -> None:
        self._tags: list[str] = []
        self._depths: dict[str, list[int]] = collections.defaultdict(list)

    def __contains__(self, tag: str) -> bool:
        return bool(self._depths.get(tag))

    def open(self, tag: str) -> None:
        self._tags.append(tag)
        self._depths[tag].append(len(self._tags))

    def close(self) -> None:
        self._depths[self._tags.pop()].pop()

    def ended_by_start(self, tag: str) -> int:
        """How many of the open elements, from the innermost."""
        return self._count(*_ENDINGS[tag]) if tag in _ENDINGS else 0

    def ended_by_end(self, tag: str) -> int:
        """A stray end tag in a cell does not end the table."""
        return self._count([tag], [] if tag in ("table", "template") else ["table"])

    def _count(self, ended: Iterable[str], bounds: Iterable[str]) -> int:
        depth = self._innermost(ended)
        return len(self._tags) - depth + 1 if depth > self._innermost(bounds) else 0

    def _innermost(self, tags: Iterable[str]) -> int:
        return max((self._depths[tag][-1] for tag in tags if tag in self), default=0)

"""Telling which past state of a page a file was edited from."""

from collections.abc import Iterator

from copydesk.merging.diff import as_text
from copydesk.merging.edits import distance
from copydesk.merging.merge import merge_fields
from copydesk.values import Fields, same


def choose_base(states: Iterator[Fields], file: Fields | None) -> Fields:
    """The first state, unless the file shows that it came from another.

    That is so after `git checkout` has discarded an export, and in a copy of a folder that was exported to.
    """
    base = next(states, {})
    while file is not None and not same(base, file) and (state := next(states, None)) is not None:
        if same(state, file) or _came_through(base, state, file):
            base = state
    return base


def resembles(base: Fields, file: Fields) -> bool:
    """Whether the file is an edit of the base, rather than another text."""
    return same(base, file) or _distance(base, file) < _distance(base, {}) / 2


def _came_through(base: Fields, state: Fields, file: Fields) -> bool:
    """Whether the file differs from the base wherever the state does, and further only elsewhere."""
    on_the_way = _distance(base, state) + _distance(state, file) == _distance(base, file)
    return on_the_way and not merge_fields(state, base, file)[1]


def _distance(a: Fields, b: Fields) -> int:
    texts = ((as_text(a.get(name)), as_text(b.get(name))) for name in a | b)
    return len(a.keys() ^ b.keys()) + sum(distance(*pair) for pair in texts)

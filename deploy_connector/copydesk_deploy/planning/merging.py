"""The three-way merge of two documents. Objects merge key by key; lists and texts are single values."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from copydesk.values import ABSENT, same
from copydesk_deploy.layout import Layout, Path

Side = Literal["source", "target"]


class NoBase(enum.Enum):
    """The two sides have no common past, so wherever they differ, they conflict."""

    NO_BASE = enum.auto()


NO_BASE = NoBase.NO_BASE


@dataclass(frozen=True)
class Collision:
    path: Path
    base: Any
    source: Any
    target: Any


def merge(
    base: Any, source: Any, target: Any, prefer: Side | None, layout: Layout
) -> tuple[Any, list[Collision]]:
    """Where both have changed, the preferred side wins, or else the target."""
    collisions: list[Collision] = []

    def merged(path: Path, base: Any, source: Any, target: Any) -> Any:
        if identical(source, target) or identical(base, source):
            return target
        if identical(base, target):
            return source
        if isinstance(source, dict) and isinstance(target, dict):
            if not (base is NO_BASE or isinstance(base, dict)):
                # Both have made this object, such as a budget. What either left alone, it has not set.
                shared = source.keys() & target.keys()
                base = {key: layout.defaults_at(path).get(key) for key in shared}
            parts = ((key, merged((*path, key), *_at(key, base, source, target))) for key in source | target)
            return {key: value for key, value in parts if value is not ABSENT}
        was, theirs, ours = (layout.without_ids(path, each) for each in (base, source, target))
        if identical(theirs, ours) or identical(was, ours):
            return source
        if identical(was, theirs):
            return target
        collisions.append(Collision(path, ABSENT if base is NO_BASE else base, source, target))
        return source if prefer == "source" else target

    return merged((), base, source, target), collisions


def edits(old: Any, new: Any, layout: Layout) -> list[tuple[Path, Any, Any]]:
    """The differences that somebody has meant."""
    return [
        (path, was, now)
        for path, was, now in differing(old, new)
        if not identical(layout.without_ids(path, was), layout.without_ids(path, now))
    ]


def identical(a: Any, b: Any) -> bool:
    """`same`, which is slow, is needed only to tell true from 1."""
    return a is b or (bool(a == b) and (type(a) is str or repr(a) == repr(b) or same(a, b)))


def differing(old: Any, new: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    if identical(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            was, now = old.get(key, ABSENT), new.get(key, ABSENT)
            if was is not now:
                yield from differing(was, now, (*path, key))
    else:
        yield path, old, new


def _at(key: str, *objects: Any) -> list[Any]:
    return [NO_BASE if each is NO_BASE else each.get(key, ABSENT) for each in objects]

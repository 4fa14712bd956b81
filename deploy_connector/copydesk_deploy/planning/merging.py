"""The three-way merge of two documents. Objects merge key by key; lists and texts are single values."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from copydesk.values import ABSENT, same
from copydesk_deploy.layout import Path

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


def merge(base: Any, source: Any, target: Any, prefer: Side | None) -> tuple[Any, list[Collision]]:
    """Where both have changed, the preferred side wins, or else the target."""
    collisions: list[Collision] = []

    def merged(path: Path, base: Any, source: Any, target: Any) -> Any:
        if identical(source, target) or identical(base, source):
            return target
        if identical(base, target):
            return source
        if isinstance(source, dict) and isinstance(target, dict):
            parts = (
                (key, merged((*path, key), _part(base, key, source, target), *_at(key, source, target)))
                for key in source | target
            )
            return {key: value for key, value in parts if value is not ABSENT}
        collisions.append(Collision(path, ABSENT if base is NO_BASE else base, source, target))
        return source if prefer == "source" else target

    return merged((), base, source, target), collisions


def identical(a: Any, b: Any) -> bool:
    """`same`, which is slow, is needed only to tell true from 1."""
    return bool(a == b) and (repr(a) == repr(b) or same(a, b))


def differing(old: Any, new: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    if identical(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differing(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    else:
        yield path, old, new


def _at(key: str, *objects: dict[str, Any]) -> list[Any]:
    return [each.get(key, ABSENT) for each in objects]


def _part(base: Any, key: str, source: dict[str, Any], target: dict[str, Any]) -> Any:
    if base is NO_BASE:
        return NO_BASE
    if isinstance(base, dict):
        return base.get(key, ABSENT)
    # Both sides have made this object, such as a budget. What either has left null, it has not set.
    return None if key in source and key in target else ABSENT

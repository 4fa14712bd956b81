"""How two documents differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from copydesk.values import ABSENT, same


@dataclass(frozen=True)
class Difference:
    path: str
    old_value: Any
    new_value: Any


def differences(old: Any, new: Any, path: str = "") -> Iterator[Difference]:
    """Objects are compared key by key. Lists and texts are single values."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif not same(old, new):
        yield Difference(path, old, new)


def rebased(base: Any, mine: Any, theirs: Any) -> Any:
    """Theirs, with what I changed since the base. Where both changed one value, mine counts."""
    if same(base, mine):
        return theirs
    if not all(isinstance(each, dict) for each in (base, mine, theirs)):
        return mine
    merged = {
        key: rebased(*(each.get(key, ABSENT) for each in (base, mine, theirs))) for key in theirs | mine
    }
    return {key: value for key, value in merged.items() if value is not ABSENT}

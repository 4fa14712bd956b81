"""How two documents differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from copydesk.values import same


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

"""Checking, comparing and aligning JSON values and lines."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from copydesk import InvalidInput

MAX_DEPTH = 32

_SURROGATE = re.compile("[\ud800-\udfff]")


def same(one: Any, other: Any) -> bool:
    """Equality as JSON has it: key order does not count, 1 is 1.0, and true is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key]) for key, value in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def is_portable(number: float) -> bool:
    """Whether JSON libraries and databases can hold the number."""
    return -(2**63) <= number < 2**63 if isinstance(number, int) else math.isfinite(number)


def check_json(value: Any, *, field: str, depth: int = 0) -> None:
    """Raise `InvalidInput`, naming the field, unless a file can hold the value."""
    if depth > MAX_DEPTH:
        raise InvalidInput(f"The field {field!r} is nested more than {MAX_DEPTH} deep. Flatten it.")
    match value:
        case None:
            pass
        case str() if not _SURROGATE.search(value):
            pass
        case int() | float() if is_portable(value):
            pass
        case list():
            for item in value:
                check_json(item, field=field, depth=depth + 1)
        case dict() if all(isinstance(key, str) for key in value):
            check_json([*value, *value.values()], field=field, depth=depth)
        case _:
            raise InvalidInput(
                f"The field {field!r} holds a value that a file cannot."
                " Use Unicode text, a finite 64-bit number, true, false, null, or a list or map of those."
            )


def origins(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new element, the index of the old one that it is or replaces, or None if it was added."""
    from rapidfuzz.distance import Indel, Levenshtein

    # Indel keeps the most elements in place, but its memory grows with the product of the lengths.
    metric = Indel if len(old) * len(new) < 10**9 else Levenshtein
    found: list[int | None] = []
    taken = 0
    for block in metric.opcodes(old, new).as_matching_blocks():
        replaced = range(taken, block.a)[: block.b - len(found)]
        found += replaced
        found += [None] * (block.b - len(found))
        taken = block.a + block.size
        found += range(block.a, taken)
    return found


def item_origins(old: list[Any], new: list[Any]) -> list[int | None]:
    """`origins` for lists of JSON values."""
    return origins([_fingerprint(item) for item in old], [_fingerprint(item) for item in new])


def _fingerprint(value: Any) -> str:
    return json.dumps(value, sort_keys=True)

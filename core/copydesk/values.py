"""The JSON values that fields, settings and results are made of."""

import enum
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Final, Generic, TypeVar

from copydesk.errors import InvalidInput

T = TypeVar("T")
Fields = dict[str, Any]

MAX_DEPTH = 32
# PostgreSQL cannot store a NUL, and UTF-8 cannot encode half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Absent(enum.Enum):
    """The value of a field that a page does not have. `description:` with nothing after it is None."""

    ABSENT = enum.auto()


ABSENT: Final = Absent.ABSENT


@dataclass(frozen=True)
class Listing(Generic[T]):
    """One page of a list. `total` counts every match."""

    total: int
    items: Sequence[T]


def now() -> datetime:
    return datetime.now(UTC)


def same(a: Any, b: Any) -> bool:
    """Equality as JSON sees it: unlike in Python, true is not 1."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(value, b[key]) for key, value in a.items())
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    return isinstance(a, bool) == isinstance(b, bool) and bool(a == b)


def json_object(value: Any) -> dict[str, Any]:
    """The object that a value is, or spells in JSON. Anything else counts as an empty one."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
        check_json(value, "It")
    except (ValueError, RecursionError, InvalidInput):
        return {}
    return value if isinstance(value, dict) else {}


def is_storable(text: str) -> bool:
    try:  # Several times as fast as the pattern.
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def storable(text: str) -> str:
    """For a record of text from outside, which must be kept whatever it holds."""
    return _UNSTORABLE.sub("\ufffd", text)


def check_json(value: Any, what: str, depth: int = 0) -> None:
    """Raise `InvalidInput`, naming `what`, unless every database can store the value as JSON."""
    if depth > MAX_DEPTH:
        raise InvalidInput(f"{what} is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, str):
        if not is_storable(value):
            raise InvalidInput(f"{what} holds a NUL or a broken Unicode character. Remove it.")
    elif isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise InvalidInput(f"{what} has a key that is not text.")
        for part in (*value, *value.values()):
            check_json(part, what, depth + 1)
    elif isinstance(value, list):
        for part in value:
            check_json(part, what, depth + 1)
    elif not (value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))):
        raise InvalidInput(f"{what} holds {value!r}, which is not a JSON value.")

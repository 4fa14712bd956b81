"""A YAML data file as fields, and fields as the smallest change to that file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from copydesk import InvalidInput

from .encoding import SavedText
from .faults import Fault
from .values import check_json, same
from .yaml_editor import edit_value
from .yaml_tree import Node, parse_value

WHOLE = "_value"
"""The one field of a file that is not a map, or whose keys cannot all be fields."""
MAX_LENGTH = 1_000_000

_MAX_FIELD_NAME_LENGTH = 200
# Authors close a file as they would front matter.
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\n(?:[ \t]*(?:#.*)?\n)*+\Z", re.MULTILINE)


@dataclass(frozen=True)
class _Document:
    source: str
    closing: str
    root: Node | None

    @classmethod
    def parse(cls, text: str) -> Self:
        _check_length(text)
        text += "\n" if text and not text.endswith("\n") else ""
        closing = _CLOSING.search(text, 1)
        source = text[: closing.start()] if closing else text
        try:
            root = parse_value(source, "Put each document in a file of its own.")
        except Fault as fault:
            raise InvalidInput(f"Line {fault.line}: the file {fault.problem}. {fault.cure}") from fault
        is_empty = root is None or root.start == root.end
        return cls(source, text[len(source) :], None if is_empty else root)

    @property
    def fields(self) -> dict[str, Any]:
        value = self.root.value if self.root else {}
        return value if _suits_fields(value) else {WHOLE: value}


def read_data(data: bytes) -> dict[str, Any]:
    return _Document.parse(SavedText.decode(data).text).fields


def write_data(fields: Mapping[str, Any], original: bytes | None) -> bytes:
    """Return a file that reads back as `fields`, and differs from `original` only where they do."""
    wanted = dict(fields)
    value = _value_of(wanted)
    saved = SavedText.decode(original or b"")
    document = _Document.parse(saved.text)
    if same(document.fields, wanted):
        return original or b""

    text = edit_value(document.source, document.root, value) + document.closing
    _check_length(text)
    is_unended = saved.text and not saved.text.endswith("\n")
    data = saved.encode(text.removesuffix("\n") if is_unended else text)
    with suppress(InvalidInput):
        if same(read_data(data), wanted):
            return data
    raise InvalidInput(
        "The file cannot take this change without other values changing too."
        " Make the change there, then pull."
    )


def _suits_fields(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and WHOLE not in value
        and isinstance(value.get("body", ""), str)
        and all(0 < len(key) <= _MAX_FIELD_NAME_LENGTH for key in value)
    )


def _value_of(fields: dict[str, Any]) -> Any:
    for name, value in fields.items():
        check_json({name: value}, field=name)
    if WHOLE not in fields:
        return fields
    if others := [name for name in fields if name != WHOLE]:
        raise InvalidInput(
            f"{WHOLE} is the whole of this file, so it has no place for {others[0]!r}. Remove that."
        )
    if _suits_fields(fields[WHOLE]):
        raise InvalidInput(f"{WHOLE} is for a list or a single value. Make each key of this map a field.")
    return fields[WHOLE]


def _check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"The file is longer than {MAX_LENGTH:,} characters. Split it.")

"""Finding the definitions that a definition needs, however deep in its body they are named."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk import schemas


@dataclass(frozen=True)
class Reference:
    path: str
    """Where it stands in the document, as in `settings.guardrailIds`."""
    kinds: tuple[str, ...]
    id: UUID
    checked: bool


def references_in(body: Any, prefix: str = "") -> Iterator[Reference]:
    for name, notes in schemas.markers(type(body)).items():
        path, value = prefix + schemas.camel(name), getattr(body, name)
        for note in notes:
            if isinstance(note, schemas.RefersTo):
                kinds = (note.kind,) if isinstance(note.kind, str) else note.kind
                place, held = (f"{path}.{note.key}", value.get(note.key)) if note.key else (path, value)
                ids = filter(None, map(as_id, held if isinstance(held, dict) else each(held)))
                yield from (Reference(place, kinds, found, note.checked) for found in ids)
        for number, part in enumerate(each(value)):
            if dataclasses.is_dataclass(part):
                yield from references_in(part, f"{path}." if part is value else f"{path}.{number}.")


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def as_id(key: object) -> UUID | None:
    """A key is an id if it parses as one, and otherwise an alias."""
    try:
        return UUID(str(key))
    except ValueError:
        return None

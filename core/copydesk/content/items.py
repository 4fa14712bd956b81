"""A page, and the rules that its fields obey."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from copydesk.errors import InvalidInput
from copydesk.values import ABSENT, Fields, check_json

MAX_PAGE_CHARACTERS = 5_000_000
MAX_FIELD_NAME_LENGTH = 200
BLANK_FIELDS: Fields = {"body": ""}
PAGE, MEDIA, DATA = "page", "media", "data"

Status = Literal["draft", "published", "scheduled"]


@dataclass(frozen=True, kw_only=True)
class StoredFile:
    """What was uploaded as a media item."""

    digest: str
    """Its SHA-256, by which the blob store knows it."""
    name: str
    media_type: str
    size: int


@dataclass(frozen=True, kw_only=True)
class Item:
    """A page as it stands at one version. Treat `fields` as read-only."""

    id: UUID
    space: str
    path: str
    type: str = PAGE
    version: int = 0
    fields: dict[str, Any]
    deleted: bool = False
    protected: bool = False
    """Whether its source asks readers for a password. It is then never delivered."""
    file: StoredFile | None = None
    published_version: int | None = None
    published_at: datetime | None = None
    scheduled_version: int | None = None
    scheduled_at: datetime | None = None

    @property
    def status(self) -> Status:
        """A published page stays so while a later version of it is scheduled."""
        return "published" if self.published_version else "scheduled" if self.scheduled_version else "draft"

    @property
    def title(self) -> str:
        title = self.fields.get("title")
        return title[:255] if isinstance(title, str) else ""


@dataclass(frozen=True, kw_only=True)
class ItemVersion:
    version: int
    path: str
    fields: dict[str, Any]
    deleted: bool
    action: str
    """What made it, as a dotted name such as `changeset.apply`."""
    user_id: UUID
    change_set_id: UUID | None
    created_at: datetime


def with_field(fields: Mapping[str, Any], name: str, value: Any) -> Fields:
    if value is ABSENT:
        return {key: kept for key, kept in fields.items() if key != name}
    return {**fields, name: value}


def is_blank(value: Any) -> bool:
    return value in (ABSENT, None, [], {}) or (isinstance(value, str) and not value.strip())


def texts_in(value: Any) -> Iterator[str]:
    """Every text and number in a value, however nested."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from texts_in(part)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def check_fields(fields: Fields) -> None:
    for name, value in fields.items():
        if not 0 < len(name) <= MAX_FIELD_NAME_LENGTH:
            raise InvalidInput(f"A field's name needs 1 to {MAX_FIELD_NAME_LENGTH} characters.")
        check_json([name, value], f"The field {name!r}")
    if not isinstance(fields.get("body", ""), str):
        raise InvalidInput("The field 'body' must be text. To empty it, set it to \"\".")
    if sum(map(len, texts_in(fields))) > MAX_PAGE_CHARACTERS:
        raise InvalidInput(f"A page may hold at most {MAX_PAGE_CHARACTERS:,} characters. Split it.")


def fit_line_ends(current: Any, value: Any) -> Any:
    """Browsers and some models send CRLF, which would make every line of a text look changed."""
    if isinstance(value, str) and not (isinstance(current, str) and "\r" in current):
        return value.replace("\r\n", "\n").replace("\r", "\n")
    return value


def fit_value(name: str, current: Any, value: Any) -> Any:
    """Give a value the type that the field has, or refuse it. Models often send `true` as text."""
    expected = _type_name(current)
    if expected is None or value is None or _type_name(value) == expected:
        return fit_line_ends(current, value)
    if expected == "text" and isinstance(value, int | float):
        return json.dumps(value)
    try:
        parsed = json.loads(value) if isinstance(value, str) else None
    except (ValueError, RecursionError):
        parsed = None
    if _type_name(parsed) != expected:
        raise InvalidInput(f"The field {name!r} holds {expected}, so it cannot be set to {value!r:.80}.")
    return parsed


def _type_name(value: Any) -> str | None:
    names = {
        bool: "true or false",
        int: "a number",
        float: "a number",
        str: "text",
        list: "a list",
        dict: "a map",
    }
    return names.get(type(value))

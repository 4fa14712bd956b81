"""Checking the values of a request, and naming the one at fault as OpenAI does."""

import contextlib
from typing import Any, TypeVar, cast
from uuid import UUID

from copydesk.errors import InvalidInput, NotFound
from copydesk.values import check_json, storable
from copydesk_web.api.routing import json_body
from copydesk_web.chat_api.errors import bad
from copydesk_web.documents import Json

T = TypeVar("T")

_FILE = "file-"
_OF_TRANSCRIPTS = {"messages", "input", "content", "output", "text"}
_KINDS: dict[type, str] = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "an object",
}


class Parameters:
    """One JSON object. Null counts as absent, and what is never asked for is ignored."""

    def __init__(self, values: Json, prefix: str = "") -> None:
        self.values = values
        self._prefix = prefix

    @staticmethod
    def of_request() -> "Parameters":
        body = json_body()
        try:
            check_json(body, "The request")
        except InvalidInput:
            _mend_texts([body])
            check_json(body, "The request")
        return Parameters(body)

    def name(self, key: str) -> str:
        return self._prefix + key

    def optional(self, key: str, kind: type[T]) -> T | None:
        value: Any = self.values.get(key)
        if value is None or type(value) is kind or (kind is float and type(value) is int):
            return cast(T | None, value)
        raise bad(self.name(key), f"Must be {_KINDS[kind]}.")

    def required(self, key: str, kind: type[T]) -> T:
        if (value := self.optional(key, kind)) is None:
            raise bad(self.name(key), "Is missing.")
        return value

    def number(self, key: str, kind: type[T], least: float, most: float) -> T | None:
        value: Any = self.optional(key, kind)
        if value is not None and not least <= value <= most:
            raise bad(self.name(key), f"Must be from {least:,} to {most:,}.")
        return cast(T | None, value)

    def listed(self, key: str, most: int) -> list[Any]:
        values: list[Any] = self.optional(key, list) or []
        if len(values) > most:
            raise bad(self.name(key), f"May have {most:,} entries, not {len(values):,}.")
        return values

    def texts(self, key: str, most: int) -> list[str]:
        """One text counts as a list of it."""
        values = [self.values[key]] if isinstance(self.values.get(key), str) else self.listed(key, most)
        if not all(isinstance(value, str) for value in values):
            raise bad(self.name(key), "Must be a list of texts.")
        return values

    def nested(self, key: str) -> "Parameters":
        return Parameters(self.optional(key, dict) or {}, f"{self.name(key)}.")

    def entry(self, key: str, number: int) -> "Parameters":
        value, name = self.values[key][number], f"{self.name(key)}[{number}]"
        if not isinstance(value, dict):
            raise bad(name, "Must be an object.")
        return Parameters(value, f"{name}.")

    def objects(self, key: str, most: int) -> list["Parameters"]:
        return [self.entry(key, number) for number in range(len(self.listed(key, most)))]


def _mend_texts(objects: list[Any], depth: int = 3) -> None:
    """A tool may print a NUL, and a client may cut an emoji in half. Both then stay in its transcript."""
    for each in objects:
        for key in each.keys() & _OF_TRANSCRIPTS if isinstance(each, dict) else ():
            if isinstance(value := each[key], str):
                each[key] = storable(value)
            elif isinstance(value, list) and depth:
                _mend_texts(value, depth - 1)


def file_id(upload_id: UUID) -> str:
    return _FILE + upload_id.hex


def upload_id(file_id: str) -> UUID:
    with contextlib.suppress(ValueError):
        if file_id.startswith(_FILE):
            return UUID(file_id.removeprefix(_FILE))
    raise NotFound(f"There is no file {file_id[:100]!r}. Upload it to /v1/files.")

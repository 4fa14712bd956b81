"""The files that a person gives a session: its inputs, and a saved plan."""

import json
from typing import Any

from copydesk import InvalidInput, decode_text
from copydesk_plugins.teams.job import MAX_INPUT_CHARACTERS, InputFile

MAX_BYTES = 4 * MAX_INPUT_CHARACTERS + 4
"""Read one more than this, and a larger file is refused without being held."""


def input_file(name: str, data: bytes) -> InputFile:
    return InputFile(name=name, content=_text(name, data))


def plan_file(name: str, data: bytes) -> Any:
    try:
        return json.loads(_text(name, data)) or {}
    except (ValueError, RecursionError) as error:
        where = f", at line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else ""
        raise InvalidInput(f"{name} is not JSON{where}.") from error


def _text(name: str, data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise InvalidInput(
            f"{name} is too large. A session takes {MAX_INPUT_CHARACTERS:,} characters of files."
        )
    try:
        return decode_text(data).text.replace("\r\n", "\n")
    except InvalidInput as error:
        raise InvalidInput(f"{name} is not a text file. {error.message}") from error

"""A value as the text in a control, and back."""

import json
import math
from datetime import datetime
from typing import Any

from copydesk.definitions.secrets import MASK
from copydesk.errors import InvalidInput
from copydesk.values import ABSENT, check_json
from copydesk_web.backoffice import moments
from copydesk_web.backoffice.forms.controls import Widget
from copydesk_web.backoffice.forms.shapes import Shape


def plain_lines(text: str) -> str:
    """A browser sends CRLF, whatever it was given."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_mask(typed: str) -> str:
    """A stored secret is drawn as a mask, and a new one is easily pasted beside that or into it."""
    if typed and not typed.strip("*"):
        raise InvalidInput("Enter the whole secret, or empty the field to remove it.")
    secret = typed.strip("*")
    return secret if len(typed) - len(secret) == len(MASK) else typed


def text_of(value: Any, widget: Widget) -> str:
    if value is ABSENT or value is None:
        return ""
    if widget == "json":
        return json.dumps(value, indent=2, ensure_ascii=False) if value != {} else ""
    if widget == "number" and isinstance(value, float):
        return str(value).removesuffix(".0")
    if widget == "lines" and isinstance(value, list):
        return "\n".join(text_of(each, "text") for each in value)
    if widget == "moment" and isinstance(value, str):
        try:
            return moments.local(datetime.fromisoformat(value))
        except ValueError:
            return value
    return plain_lines(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def value_of(text: str, widget: Widget, shape: Shape) -> Any:
    """ABSENT leaves the field to its default. Raise `InvalidInput` if the text is no such value."""
    if widget == "lines":
        lines = [value_of(line, "text", shape.parts[0]) for line in text.split("\n") if line.strip()]
        return lines or (None if shape.nullable else [])
    if not text.strip():
        may_be_blank = shape.type is str and shape.default is not ABSENT
        return None if shape.nullable else "" if may_be_blank else ABSENT
    if widget == "json":
        return _json(text)
    if shape.type in (int, float):
        return _number(text, shape.type)
    if shape.type is datetime:
        return moments.parse_local(text).isoformat()
    if shape.type is bool:
        return text.strip() == "true"
    return text.strip() if widget == "text" else text


def _json(text: str) -> Any:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"This is not JSON: {error.msg}, at line {error.lineno}, column {error.colno}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InvalidInput("This JSON is nested too deeply, or has too long a number.") from error
    check_json(value, "This")
    return value


def _number(text: str, kind: type[int] | type[float]) -> int | float:
    try:
        if math.isfinite(number := kind(text)):
            return number
    except (ValueError, OverflowError):
        pass
    raise InvalidInput("Give a whole number, such as 1200." if kind is int else "Give a number, such as 0.5.")

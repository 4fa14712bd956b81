"""Giving a value the type that its field declares. Models and forms send much as text."""

import contextlib
import json
import math
from collections.abc import Callable
from datetime import datetime
from typing import Any

from copydesk.content.items import is_blank
from copydesk.content.paths import page_path
from copydesk.content.types import TypedField
from copydesk.errors import InvalidInput
from copydesk.wording import some_of


class _Misfit(Exception):
    """Says, as a phrase, what the field takes."""


def typed_value(field: TypedField, name: str, value: Any) -> Any:
    """Raise `InvalidInput`, calling the field `name`. A blank value empties it."""
    if is_blank(value):
        if field.required and name == field.name:
            raise InvalidInput(f"The field {name!r} is required. Give it a value.")
        if field.type == "tags" or field.multiple:
            return []
        return value if isinstance(value, str) and _FITTERS[field.type] is _text else None
    fit = _FITTERS[field.type]
    try:
        if field.type == "tags" or field.multiple:
            return list(dict.fromkeys(fit(field, each) for each in _list(value)))
        return fit(field, value)
    except _Misfit as takes:
        shown = "this" if isinstance(value, str) and len(value) > 80 else f"{value!r:.80}"
        raise InvalidInput(f"The field {name!r} takes {takes}, so it cannot be set to {shown}.") from None


def _parsed(value: Any) -> Any:
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _list(value: Any) -> list[Any]:
    if not isinstance(listed := _parsed(value), list):
        raise _Misfit('a list, as in ["a", "b"]')
    return listed


def _text(field: TypedField, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise _Misfit("text")
    if field.max_length and len(text := str(value)) > field.max_length:
        raise _Misfit(f"at most {field.max_length:,} characters, not {len(text):,}")
    return str(value)


def _number(field: TypedField, value: Any) -> int | float:
    number = _parsed(value)
    is_finite = isinstance(number, int) or (isinstance(number, float) and math.isfinite(number))
    if isinstance(number, bool) or not is_finite:
        raise _Misfit("a number, as in 12.5")
    if field.minimum is not None and number < field.minimum:
        raise _Misfit(f"a number of at least {field.minimum:g}")
    if field.maximum is not None and number > field.maximum:
        raise _Misfit(f"a number of at most {field.maximum:g}")
    assert isinstance(number, int | float)
    return number


def _boolean(field: TypedField, value: Any) -> bool:
    if not isinstance(flag := _parsed(value.lower() if isinstance(value, str) else value), bool):
        raise _Misfit("true or false")
    return flag


def _date(field: TypedField, value: Any) -> str:
    with contextlib.suppress(ValueError):
        # Python would also take 20260301 and 2026-W09, which a site's templates would not.
        if isinstance(value, str) and (text := value.strip())[4:8:3] == "--" and datetime.fromisoformat(text):
            return text
    raise _Misfit("a date, as in 2026-03-01 or 2026-03-01T09:30:00Z")


def _choice(field: TypedField, value: Any) -> str:
    text = _text(field, value).strip()
    if not text:
        raise _Misfit("no blank in its list")
    if text in field.choices or not field.choices:
        return text
    for choice in field.choices:
        if choice.casefold() == text.casefold():
            return choice
    raise _Misfit(f"only {some_of([repr(choice) for choice in field.choices], 30)}")


def _path(field: TypedField, value: Any) -> str:
    with contextlib.suppress(InvalidInput):
        if isinstance(value, str) and value.startswith("/"):
            return page_path(value)
    raise _Misfit("the path of a media item" if field.type == "media" else "a page's path, as in /about")


_FITTERS: dict[str, Callable[[TypedField, Any], Any]] = {
    "text": _text,
    "markdown": _text,
    "html": _text,
    "number": _number,
    "boolean": _boolean,
    "date": _date,
    "choice": _choice,
    "tags": _choice,
    "reference": _path,
    "media": _path,
}

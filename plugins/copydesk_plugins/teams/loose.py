"""Reading JSON that a model or a person wrote: keys in any spelling, and one value for a list of one."""

from typing import Any


def fields_of(value: Any) -> dict[str, Any]:
    """An object's values by keys in small letters without separators. Anything else has none."""
    if not isinstance(value, dict):
        return {}
    return {"".join(filter(str.isalnum, str(key).lower())): each for key, each in value.items()}


def first(fields: dict[str, Any], *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def text_of(value: Any) -> str:
    """A text or a number as text, and anything else as none."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None or value == "" else [value]

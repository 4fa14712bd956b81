"""Filling a template's `{{fields}}`, in the child process. No value is taken for a field."""

from typing import Any

from copydesk import InvalidInput

from ..operations import coerced
from ..templates.fields import PLACEHOLDER, folded, values_of
from .element import Batch
from .formats import converted, opened
from .reports import briefly


def merge(template: str, data: bytes, given: dict[str, Any], target: str) -> tuple[bytes, list[str]]:
    root = opened(template, data, Batch())
    fields: dict[str, None] = {}
    root.replace(PLACEHOLDER, lambda match: fields.setdefault(folded(match[1])))
    if not fields:
        raise InvalidInput(f"{template} has no fields. Write one as {{{{client_name}}}}.")
    missing = root.fill(given := _without_nulls(coerced(given, dict, "values")))
    unused = [
        name for name in values_of(given) if not any(f"{field}.".startswith(f"{name}.") for field in fields)
    ]
    saved = converted(root.saved(), template, target)
    return saved, [
        *(briefly("Missing, and left as they are", missing, ", ") or ["Every field is filled."]),
        *briefly("Given, but not in the template", unused, ", "),
        *briefly("Warnings", root.batch.warnings),
    ]


def _without_nulls(given: Any) -> Any:
    """Null is no value, whereas an empty text is one."""
    if isinstance(given, dict):
        return {name: _without_nulls(value) for name, value in given.items() if value is not None}
    return list(map(_without_nulls, given)) if isinstance(given, list) else given

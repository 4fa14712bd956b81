"""Refusing a JSON Schema, or a value, that would take too long to check.

The validator cannot be interrupted, and forty definitions that each name the next twice keep it busy
for days. So its work is counted first, as if every choice had to be tried.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from copydesk.errors import InvalidInput

MAX_SCHEMA_STEPS = 50_000
MAX_VALUE_STEPS = 200_000
MAX_CHAIN = 200

Schema = Mapping[str, Any]

_ON_THE_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_ON_ITEMS = ("items", "prefixItems", "additionalItems", "contains", "unevaluatedItems")
_ON_ANY_PROPERTY = ("additionalProperties", "unevaluatedProperties")
_DEPENDENT = ("dependentSchemas", "dependencies")
_NAMED = ("properties", "patternProperties", "$defs", "definitions")
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
# Patterns without these run in linear time. With them, a backtrack limit still leaves a quadratic scan.
_BACKTRACKS = re.compile(r"\(\?<?[=!>]|\\[1-9bBk]|[*+?}]\+")


def check_schema_cost(schema: Schema) -> None:
    """Raise `InvalidInput` if a reference leads outside, in a circle, or to too much work."""
    count, waiting, seen = _Count(schema, MAX_SCHEMA_STEPS), [schema], set()
    while waiting:
        if id(part := waiting.pop()) in seen:
            continue
        seen.add(id(part))
        # Either would change what the references below it mean.
        if part is not schema and ("$id" in part or "$schema" in part):
            raise InvalidInput("The schema has $id or $schema below its top level. Remove it there.")
        count.visit(part, None)
        waiting += _under(part, *_ON_THE_VALUE, *_ON_ITEMS, *_ON_ANY_PROPERTY, "propertyNames")
        waiting += [*_named_under(part, *_NAMED, *_DEPENDENT), *count.targets(part)]


def check_value_cost(schema: Schema, value: Any) -> None:
    _Count(schema, MAX_VALUE_STEPS).visit(schema, value)


class _Count:
    def __init__(self, root: Schema, steps: int) -> None:
        self._root = root
        self._left = steps

    def visit(self, schema: Schema, value: Any, chain: int = 0) -> None:
        if chain > MAX_CHAIN:
            raise InvalidInput(
                f"The schema's references go in a circle, or more than {MAX_CHAIN} deep. Shorten the chain."
            )
        self._spend(1 + _scanning(schema.get("pattern"), value))
        # To learn what is unevaluated, the validator goes through the rest a second time.
        for _ in range(2 if "unevaluatedProperties" in schema or "unevaluatedItems" in schema else 1):
            for part, held in self._applied(schema, value):
                self.visit(part, held, chain + 1)

    def targets(self, schema: Schema) -> Iterator[Schema]:
        for keyword in _REFERENCES:
            if keyword in schema and isinstance(target := _resolve(self._root, schema[keyword]), Mapping):
                yield target

    def _applied(self, schema: Schema, value: Any) -> Iterator[tuple[Schema, Any]]:
        in_place = *self.targets(schema), *_under(schema, *_ON_THE_VALUE), *_named_under(schema, *_DEPENDENT)
        yield from ((part, value) for part in in_place)
        if isinstance(value, list):
            yield from ((part, item) for part in _under(schema, *_ON_ITEMS) for item in value)
        elif isinstance(value, dict):
            declared, patterns = _names(schema, "properties"), _names(schema, "patternProperties")
            for key, held in value.items():
                self._spend(sum(1 + _scanning(pattern, key) for pattern in patterns))
                parts = _under(declared, key) if key in declared else _under(schema, *_ON_ANY_PROPERTY)
                yield from ((part, held) for part in (*parts, *_under(patterns, *patterns)))
                yield from ((part, key) for part in _under(schema, "propertyNames"))

    def _spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise InvalidInput("Checking against the schema would take too long. Simplify the schema.")


def _scanning(pattern: Any, value: Any) -> int:
    if not (isinstance(pattern, str) and isinstance(value, str)):
        return 0
    return 50 + len(value) ** 2 // 2500 if _BACKTRACKS.search(pattern) else len(value) // 100


def _resolve(root: Schema, reference: Any) -> Any:
    missing = InvalidInput(
        f"The schema refers to {reference!r:.200}. Define it under $defs, and refer to it as #/$defs/NAME."
    )
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        raise missing
    target: Any = root
    for step in unquote(reference).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        try:
            target = target[int(key) if isinstance(target, list) else key]
        except (LookupError, TypeError, ValueError):
            raise missing from None
    return target


def _under(holder: Schema, *keys: str) -> Iterator[Schema]:
    for held in filter(None, map(holder.get, keys)):
        yield from (part for part in (held if isinstance(held, list) else [held]) if isinstance(part, dict))


def _names(schema: Schema, keyword: str) -> Schema:
    named = schema.get(keyword)
    return named if isinstance(named, dict) else {}


def _named_under(schema: Schema, *keywords: str) -> Iterator[Schema]:
    for keyword in keywords:
        if named := _names(schema, keyword):
            yield from _under(named, *named)

"""Bringing a value to the shape that a schema asks for, where that changes nothing that it says."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from copydesk.agents.candidates import candidates_in
from copydesk.errors import ModelError

Schema = Mapping[str, Any]

MAX_WRAPPERS = 3
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d{1,17})?")
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
_WORDS = {
    "true": ("boolean", True),
    "false": ("boolean", False),
    "null": ("null", None),
    "none": ("null", None),
}


def reshapings(value: Any, schema: Schema) -> Iterator[Any]:
    """What the value may have been meant as, the likeliest first. The caller checks each."""
    shape = _resolved(schema, schema)
    names = {_folded(name) for name in shape.get("properties", {})}
    for _ in range(MAX_WRAPPERS + 1):
        yield (value := reshaped(value, schema, schema))
        if isinstance(value, list) and len(required := shape.get("required", ())) == len(names) == 1:
            yield reshaped({required[0]: value}, schema, schema)
        if (value := _unwrapped(value, names)) is None:
            return


def is_beside_the_point(value: Any, schema: Schema) -> bool:
    """Whether it has none of the keys that the schema names. It still fits if they are all optional."""
    named = _resolved(schema, schema).get("properties", {})
    return bool(named) and not (isinstance(value, dict) and value.keys() & named)


def reshaped(value: Any, schema: Any, root: Schema, *, is_member: bool = False) -> Any:
    options = _options(schema, root)
    types = {name for option in options for name in _types(option)}
    kind = _TYPES.get(type(value), "null")
    if isinstance(value, str) and types and kind not in types:
        value = _read_as(value, types)
    elif is_member and kind == "integer" and types - {"null"} == {"string"}:
        value = str(value)
    if isinstance(value, str):
        return _as_listed(value, [each for option in options for each in option.get("enum", ())])
    if isinstance(value, list) and (shape := _only(options, "items")):
        return [reshaped(item, shape["items"], root) for item in value]
    if isinstance(value, dict) and (shape := _only(options, "properties")):
        return _with_properties(value, shape, root)
    return value


def _unwrapped(value: Any, names: set[str]) -> Any:
    """An object with any of the wanted keys is the answer itself, however poor, and no wrapper."""
    if isinstance(value, dict) and names.isdisjoint(map(_folded, value)):
        if value.get("type") == "object":  # The schema, filled in.
            return value.get("properties")
        held = (_read_as(each, {"object"}) if isinstance(each, str) else each for each in value.values())
        inner = [each for each in held if isinstance(each, dict | list)]
        return inner[0] if len(inner) == 1 and not value.get("error") else None
    is_wrapper = isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict | list)
    return value[0] if is_wrapper else None


def _with_properties(value: dict[str, Any], shape: Schema, root: Schema) -> dict[str, Any]:
    properties, required = shape["properties"], shape.get("required", ())
    absent = {_folded(name): name for name in properties if name not in value}
    named = {key if key in properties else absent.pop(_folded(key), key): each for key, each in value.items()}
    return {
        key: reshaped(each, properties.get(key), root, is_member=True)
        for key, each in named.items()
        # Null is how a model leaves out an optional key.
        if each is not None or key in required or _may_be_null(properties.get(key), root)
    }


def _may_be_null(schema: Any, root: Schema) -> bool:
    types = {name for option in _options(schema, root) for name in _types(option)}
    return not types or "null" in types


def _read_as(text: str, types: set[str]) -> Any:
    word = text.strip()
    if word.lower() in _WORDS and _WORDS[word.lower()][0] in types:
        return _WORDS[word.lower()][1]
    if types & {"integer", "number"} and _NUMBER.fullmatch(word):
        return json.loads(word)
    if types & {"object", "array"} and word.startswith(("{", "[")):
        with contextlib.suppress(ModelError):
            first = candidates_in(word)[0]
            return first.value if first.spelling == word else text
    return text


def _as_listed(text: str, allowed: list[Any]) -> str:
    alike = [each for each in allowed if isinstance(each, str) and _folded(each) == _folded(text)]
    return alike[0] if len(alike) == 1 else text


def _resolved(schema: Any, root: Schema) -> Schema:
    """The schema has been checked, so its references are local and lead somewhere."""
    if not isinstance(schema, Mapping):
        return {}
    rest = {key: each for key, each in schema.items() if key not in ("$ref", "allOf")}
    if "$ref" in schema:
        target: Any = root
        for part in schema["$ref"].split("/")[1:]:
            target = (
                target.get(part.replace("~1", "/").replace("~0", "~"))
                if isinstance(target, Mapping)
                else None
            )
        return {**_resolved(target, root), **rest}
    if len(schema.get("allOf", ())) == 1:
        return {**_resolved(schema["allOf"][0], root), **rest}
    return schema


def _options(schema: Any, root: Schema) -> list[Schema]:
    shape = _resolved(schema, root)
    return [shape, *(_resolved(each, root) for key in ("anyOf", "oneOf") for each in shape.get(key, ()))]


def _types(shape: Schema) -> list[str]:
    named = shape.get("type", [])
    return [named] if isinstance(named, str) else list(named)


def _only(options: list[Schema], keyword: str) -> Schema:
    having = [option for option in options if keyword in option]
    return having[0] if len(having) == 1 else {}


def _folded(name: str) -> str:
    return re.sub(r"[\s_]|(?<=\w)-(?=\w)", "", name).casefold()

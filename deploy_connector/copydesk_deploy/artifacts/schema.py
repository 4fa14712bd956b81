"""The JSON Schema of artifacts, made from the dataclasses that check them."""

import functools
import json
from collections.abc import Iterator
from typing import Any

from copydesk.definitions.definition import Identity, Kind
from copydesk_deploy.artifacts.json_format import FORMAT_VERSION, LINES, Head
from copydesk_deploy.layout import EACH, Path, layout_of

Schema = dict[str, Any]

_LINES = {
    "description": "A text, line by line.",
    "type": "object",
    "properties": {LINES: {"type": "array", "items": {"type": "string"}}},
    "required": [LINES],
    "additionalProperties": False,
}


@functools.lru_cache(8)
def schema_text(kinds: tuple[Kind[Any], ...]) -> str:
    from copydesk.describing import json_schema  # Slow to import, and only an export needs it.

    identity = json_schema(Identity)["properties"]
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Copydesk artifact",
        "type": "object",
        "required": ["formatVersion", "kind", "alias", "name"],
        "properties": {
            "formatVersion": {"const": FORMAT_VERSION},
            "kind": {"enum": [kind.name for kind in kinds]},
            "alias": identity["alias"],
            "name": _with_lines(identity["name"]),
            **json_schema(Head)["properties"],
        },
        "allOf": [
            {"if": {"properties": {"kind": {"const": kind.name}}}, "then": {"$ref": f"#/$defs/{kind.name}"}}
            for kind in kinds
        ],
        "$defs": {"Lines": _LINES} | {kind.name: _of_body(json_schema(kind.body), kind) for kind in kinds},
    }
    return json.dumps(schema, indent=2) + "\n"


def _of_body(schema: Schema, kind: Kind[Any]) -> Schema:
    for slot in layout_of(kind).slots:
        for place in _places(schema, slot.path):
            for part in place, place.get("items", {}):
                if part.pop("format", None):
                    part["title"] = f"The {' or '.join(slot.kinds)}'s alias or id"
    return dict(_with_lines(schema))


def _places(schema: Schema, path: Path) -> Iterator[Schema]:
    for choice in *schema.get("anyOf", ()), *schema.get("allOf", ()):
        yield from _places(choice, path)
    if not path:
        yield schema
    elif path[0] == EACH:
        if isinstance(part := schema.get("items") or schema.get("additionalProperties"), dict):
            yield from _places(part, path[1:])
    elif part := schema.get("properties", {}).get(path[0]):
        yield from _places(part, path[1:])


def _with_lines(schema: Any) -> Any:
    """Wherever a text may stand, its lines may."""
    if not isinstance(schema, dict):
        return [_with_lines(each) for each in schema] if isinstance(schema, list) else schema
    nested = {
        key: _with_lines(schema[key])
        for key in ("items", "additionalProperties", "anyOf", "allOf")
        if key in schema
    }
    if "properties" in schema:
        nested["properties"] = {key: _with_lines(part) for key, part in schema["properties"].items()}
    if "string" in schema.get("type", ()) and not schema.keys() & {"format", "title"}:
        about = {"description": schema["description"]} if "description" in schema else {}
        text = {key: value for key, value in schema.items() if key not in about}
        return about | {"anyOf": [text, {"$ref": "#/$defs/Lines"}]}
    return schema | nested

"""Rewrites a JSON Schema for a provider that knows only some of its keywords."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

from copydesk_plugins.remote_models.http.server import Json

_BY_NAME = ("properties", "$defs")
_LISTED = ("anyOf", "allOf", "prefixItems")
_SINGLE = ("items", "additionalProperties")
_NO_RULES = ("$schema", "$id", "$comment", "title")


def rewritten(schema: Any, rewrite: Callable[[Json], Json]) -> Any:
    """Apply `rewrite` to the schema and to each one inside it, after putting each in today's spelling."""
    if not isinstance(schema, Mapping):
        return schema
    node = {key: value for key, value in schema.items() if key not in _NO_RULES}
    for old, new in (("definitions", "$defs"), ("oneOf", "anyOf")):
        if old in node and new not in node:
            node[new] = node.pop(old)
    if isinstance(reference := node.get("$ref"), str):
        node["$ref"] = reference.replace("#/definitions/", "#/$defs/", 1)
    node = rewrite(node)
    for key, value in node.items():
        if key in _BY_NAME and isinstance(value, Mapping):
            node[key] = {name: rewritten(each, rewrite) for name, each in value.items()}
        elif key in _LISTED and isinstance(value, list):
            node[key] = [rewritten(each, rewrite) for each in value]
        elif key in _SINGLE:
            node[key] = rewritten(value, rewrite)
    return node


def keeping(node: Json, keywords: Collection[str]) -> Json:
    """The other keywords move to the description, where the model can still read them."""
    kept = {key: value for key, value in node.items() if key in keywords or key == "description"}
    if rest := {key: value for key, value in node.items() if key not in kept}:
        kept["description"] = f"{kept.get('description', '')} {json.dumps(rest, ensure_ascii=False)}".strip()
    return kept

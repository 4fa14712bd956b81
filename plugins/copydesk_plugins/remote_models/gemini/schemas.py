"""The JSON Schema that Gemini takes, for tools and replies alike."""

from collections.abc import Mapping
from typing import Any

from copydesk_plugins.remote_models.http.dialects import keeping, rewritten
from copydesk_plugins.remote_models.http.server import Json

_KEYWORDS = {
    *("$defs", "$anchor", "type", "anyOf", "minimum", "maximum"),
    *("items", "prefixItems", "minItems", "maxItems"),
    *("properties", "additionalProperties", "required"),
}
_FORMATS = ("date-time", "date", "time")


def gemini_schema(schema: Mapping[str, Any]) -> Any:
    return rewritten(schema, _known)


def _known(node: Json) -> Json:
    if "$ref" in node:  # Nothing may stand beside it.
        return {key: value for key, value in node.items() if key.startswith("$")}
    if "const" in node:
        node["enum"] = [node.pop("const")]
    choices = node.get("enum")
    kinds = {type(choice) for choice in choices} if isinstance(choices, list) else set()
    if kinds == {str}:
        node.setdefault("type", "string")
    known = {"enum": bool(kinds) and kinds <= {str, int, float}, "format": node.get("format") in _FORMATS}
    return keeping(node, _KEYWORDS | {key for key, is_known in known.items() if is_known})

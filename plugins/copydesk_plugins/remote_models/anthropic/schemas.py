"""The JSON Schema that Anthropic takes, for tools and for replies."""

from collections.abc import Mapping
from typing import Any

from copydesk_plugins.remote_models.http.dialects import keeping, rewritten
from copydesk_plugins.remote_models.http.server import Json

_KINDS = {"type", "enum", "const", "anyOf", "allOf", "$ref"}
_KEYWORDS = _KINDS | {"properties", "required", "additionalProperties", "items", "$defs"}
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid")


class _TooOpen(Exception):
    """It allows what Anthropic's dialect cannot say, such as an object with keys of any name."""


def tool_schema(schema: Mapping[str, Any]) -> Json:
    """Any keyword will do, but the top must be a plain object."""
    return keeping(dict(schema), schema.keys() - {"anyOf", "oneOf", "allOf"}) | {"type": "object"}


def can_enforce(schema: Mapping[str, Any]) -> bool:
    try:
        reply_schema(schema)
    except _TooOpen:
        return False
    return True


def reply_schema(schema: Mapping[str, Any]) -> Any:
    return rewritten(schema, _closed)


def _closed(node: Json) -> Json:
    kind = node.get("type")
    kinds = kind if isinstance(kind, list) else [kind]
    if not _KINDS & node.keys() or ("array" in kinds and not node.get("items")):
        raise _TooOpen
    if "object" in kinds or "properties" in node:
        named, others = node.get("properties") or {}, node.get("additionalProperties")
        unnamed = [name for name in node.get("required") or () if name not in named]
        if others or unnamed or "patternProperties" in node or (not named and others is not False):
            raise _TooOpen
        node = node | {"properties": named, "additionalProperties": False}
    known = {"format": node.get("format") in _FORMATS, "minItems": node.get("minItems") in (0, 1)}
    return keeping(node, _KEYWORDS | {key for key, is_known in known.items() if is_known})

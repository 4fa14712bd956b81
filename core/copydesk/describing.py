"""Our own kinds of field, in the terms of JSON Schema."""

from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from marshmallow import fields, validate

from copydesk import schemas


def json_schema(shape: type | None) -> Any:
    """A plugin's dataclass, as a schema that stands alone."""
    if shape is None:
        return None
    # Without names, nested schemas are inlined.
    plugin: Any = MarshmallowPlugin(schema_name_resolver=lambda schema: "")
    APISpec("", "", "3.1.0", [plugin])
    plugin.converter.add_attribute_function(describe_own_fields)
    return plugin.converter.schema2jsonschema(schemas.schema_for(shape))


def describe_own_fields(converter: Any, field: fields.Field[Any], **_: Any) -> dict[str, Any]:
    nothing = [{"type": "null"}] if field.allow_none else []
    for check in field.validators:
        if isinstance(check, validate.Regexp):  # JSON Schema searches, and spells the end otherwise.
            return {"pattern": "^" + str(check.regex.pattern).replace(r"\Z", "$")}
    if isinstance(field, schemas.Choice):
        return {"enum": [*map(str, field.choices), *([None] if nothing else [])]}
    if isinstance(field, schemas.Tagged):
        tagged = [
            {
                "allOf": [converter.resolve_nested_schema(schemas.schema_for(shape))],
                "properties": {"$type": {"const": tag}},
                "required": ["$type"],
            }
            for tag, shape in field.choices.items()
        ]
        return {"anyOf": [*tagged, *nothing]}
    return {}

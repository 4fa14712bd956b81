"""A JSON Schema of the OpenAPI document, as the rows that a person reads."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from copydesk_web.documents import Json

_BOUNDS = {
    ("minimum", "maximum"): "",
    ("minLength", "maxLength"): " characters",
    ("minItems", "maxItems"): " items",
    ("minProperties", "maxProperties"): " keys",
}
_SAMPLES: Json = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str
    type: str
    required: bool = False
    description: str = ""
    facts: list[tuple[str, list[str]]] = field(default_factory=list)
    """Limits and defaults: a few words, and the values that they speak of."""
    fields: list["Field"] = field(default_factory=list)


class Shapes:
    def __init__(self, document: Json) -> None:
        self._document = document

    def resolved(self, node: Json) -> Json:
        """With `$ref`, `allOf` and "or null" worked in."""
        own = {key: value for key, value in node.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
        choices = [*node.get("anyOf", []), *node.get("oneOf", [])]
        real = [choice for choice in choices if choice.get("type") != "null"]
        bases = [*node.get("allOf", []), *(real if len(real) == 1 else [])]
        if "$ref" in node:
            bases.append(self._target(node["$ref"]) | {"origin": node["$ref"]})
        whole: Json = {"choices": real} if len(real) > 1 else {}
        for part in (*map(self.resolved, bases), own):
            whole |= part | {
                "properties": whole.get("properties", {}) | part.get("properties", {}),
                "required": [*whole.get("required", []), *part.get("required", [])],
            }
        return whole | ({"nullable": True} if len(real) < len(choices) else {})

    def follow(self, node: Json) -> Json:
        """For what is not a schema: a parameter, a body or an answer."""
        return self._target(node["$ref"]) if "$ref" in node else node

    def describe(self, name: str, node: Json, required: bool = False, within: tuple[str, ...] = ()) -> Field:
        schema = self.resolved(node)
        origin = schema.get("origin")
        described = Field(
            name=name,
            type=_type(schema),
            required=required,
            description=schema.get("description", ""),
            facts=_facts(schema),
        )
        if origin in within:  # A shape that holds itself is listed once.
            return described
        within = (*within, origin) if origin else within
        if "items" in schema:
            item = self.describe(name, schema["items"], within=within)
            facts = [(f"each {words}", values) for words, values in item.facts]
            return replace(
                described,
                type=_type(schema, f"list of {item.type}"),
                facts=described.facts + facts,
                fields=item.fields,
            )
        return replace(described, fields=self._fields(schema, within))

    def sample(self, node: Json, name: str = "") -> Any:
        """The least that fits, with a placeholder in capitals for each text."""
        schema = self.resolved(node)
        given = [schema[key] for key in ("const", "example") if key in schema] + schema.get("enum", [])
        if given:
            return given[0]
        if "choices" in schema:
            return self.sample(schema["choices"][0], name)
        if properties := schema["properties"]:
            return {
                key: self.sample(part, key) for key, part in properties.items() if key in schema["required"]
            }
        if schema.get("minItems"):
            return [self.sample(schema.get("items", {}), name)]
        return schema.get("minimum", _SAMPLES.get(next(iter(_kinds(schema)), ""), name.upper()))

    def _fields(self, schema: Json, within: tuple[str, ...]) -> list[Field]:
        rows = [
            self.describe(name, part, name in schema["required"], within)
            for name, part in schema["properties"].items()
        ]
        if isinstance(other := schema.get("additionalProperties"), dict) and other:
            rows.append(self.describe("(any key)", other, within=within))
        for number, choice in enumerate(schema.get("choices", [])):
            tag = self.resolved(choice)["properties"].get("$type", {}).get("const", "")
            rows.append(self.describe(f"{'or' if number else 'either'} {tag}".strip(), choice, within=within))
        return rows

    def _target(self, reference: str) -> Json:
        target = self._document
        for step in reference.split("/")[1:]:
            target = target[step]
        return target


def _kinds(schema: Json) -> list[str]:
    kinds = schema.get("type", [])
    return [kinds] if isinstance(kinds, str) else kinds


def _type(schema: Json, name: str = "") -> str:
    kinds = _kinds(schema)
    untyped = "choice" if schema.keys() & {"enum", "const", "choices"} else "any JSON"
    name = name or schema.get("format") or " or ".join(kind for kind in kinds if kind != "null") or untyped
    nullable = schema.get("nullable") or "null" in kinds or None in schema.get("enum", [])
    return f"{name} or null" if nullable else name


def _facts(schema: Json) -> list[tuple[str, list[str]]]:
    facts: list[tuple[str, list[str]]] = []
    for keys, unit in _BOUNDS.items():
        match [schema.get(key) for key in keys]:
            case [None, None]:
                pass
            case [1, None] if unit:
                facts.append(("not empty", []))
            case [least, None]:
                facts.append((f"at least {least:,}{unit}", []))
            case [None, most]:
                facts.append((f"at most {most:,}{unit}", []))
            case [least, most]:
                facts.append((f"{least:,} to {most:,}{unit}", []))
    if "enum" in schema:
        facts.append(("one of", [str(choice) for choice in schema["enum"] if choice is not None]))
    if "pattern" in schema:
        facts.append(("matches", [schema["pattern"]]))
    for key, words in ("const", "always"), ("default", "default"):
        if key in schema:
            facts.append((words, [json.dumps(schema[key], ensure_ascii=False)]))
    return facts

"""Copydesk's own artifact: one JSON file that is made to be read in a diff."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, Any
from uuid import UUID

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.definitions.definition import Identity, Kind
from copydesk.errors import InvalidInput
from copydesk.values import MAX_DEPTH
from copydesk_deploy.artifacts.artifact import Artifact, Dependency
from copydesk_deploy.layout import layout_of, rewritten

FORMAT_VERSION = 1
SCHEMA_FILE = "artifact.jsonschema"
LINES = "$lines"

_HEAD_KEYS = ("$schema", "formatVersion", "kind", "id", "dependencies", "storedSecrets")
# A document that was copied from the API has these.
_COUNTERS = ("version", "dateCreated", "dateModified")
_LINES_OR_ESCAPED = re.compile(r"\$+lines", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Head:
    id: Annotated[UUID | None, "Without it, the definition is matched by its alias."] = None
    dependencies: Annotated[list[Dependency], Length(max=10_000), "What its references mean."] = field(
        default_factory=list
    )
    stored_secrets: Annotated[
        list[str], Length(max=100), "Settings whose secret each site enters itself."
    ] = field(default_factory=list)


def file_name(kind: Kind[Any], alias: str) -> str:
    """The kind comes first, so that Windows never takes an alias such as `con` for a device."""
    if kind.only_id:
        return f"{kind.name}.json"
    return f"{kind.name}.{schemas.load(Identity, {'alias': alias, 'name': 'a'}, 'It').alias.lower()}.json"


def write(kind: Kind[Any], artifact: Artifact) -> tuple[str, str]:
    layout = layout_of(kind)
    bearers = Counter(each.alias.casefold() for each in artifact.dependencies if each.alias)
    aliases = {
        str(each.id): each.alias
        for each in artifact.dependencies
        if each.alias and bearers[each.alias.casefold()] == 1
    }
    document = layout.with_references(artifact.document, lambda slot, name: aliases.get(name, name))
    for path in layout.free:
        document = rewritten(document, path, _sorted)
    content = {
        "$schema": SCHEMA_FILE,
        "formatVersion": FORMAT_VERSION,
        "kind": kind.name,
        "id": str(artifact.id),
        **folded(document),
        **({"storedSecrets": artifact.stored_secrets} if artifact.stored_secrets else {}),
        "dependencies": [
            {"kind": each.kind, "alias": each.alias, "id": str(each.id)} for each in artifact.dependencies
        ],
    }
    return file_name(kind, artifact.alias), json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def is_artifact(content: dict[str, Any]) -> bool:
    keys = {key.casefold() for key in content}
    return "formatversion" in keys or {"kind", "alias"} <= keys


def read(content: dict[str, Any], file: str) -> Artifact:
    content = schemas.match_keys(content, [*_HEAD_KEYS, *_COUNTERS, "alias"])
    version = content.get("formatVersion")
    if not isinstance(version, int | float) or isinstance(version, bool) or not version >= 1:
        raise InvalidInput(f'It needs the line "formatVersion": {FORMAT_VERSION}.')
    if version > FORMAT_VERSION:
        raise InvalidInput(
            f"It has format {version}, and this Copydesk reads up to {FORMAT_VERSION}. Upgrade the target."
        )
    if not isinstance(content.get("kind"), str):
        raise InvalidInput('It needs a "kind", such as "agent".')
    head = schemas.load(Head, {key: content[key] for key in _HEAD_KEYS[3:] if key in content}, "It")
    return Artifact(
        kind=content["kind"].casefold(),
        id=head.id,
        document=unfolded(
            {key: value for key, value in content.items() if key not in _HEAD_KEYS + _COUNTERS}
        ),
        dependencies=tuple(head.dependencies),
        stored_secrets=tuple(head.stored_secrets),
        file=file,
    )


def folded(value: Any) -> Any:
    """Each text of several lines as a list of them, so that changing a line changes one line of the file."""
    if isinstance(value, str):
        return {LINES: value.split("\n")} if "\n" in value else value
    if isinstance(value, dict):
        return {f"${key}" if _is_marker(key) else key: folded(part) for key, part in value.items()}
    return [folded(part) for part in value] if isinstance(value, list) else value


def unfolded(value: Any, place: tuple[str | int, ...] = ()) -> Any:
    if len(place) > 2 * MAX_DEPTH:
        raise InvalidInput(f"It is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, list):
        return [
            unfolded(part, (*place, n)) if type(part) in (dict, list) else part
            for n, part in enumerate(value)
        ]
    parts = {}
    for key, part in value.items():
        if _is_marker(key):
            if key.casefold() == LINES:
                return _joined(value, part, place)
            key = key[1:]
        parts[key] = unfolded(part, (*place, key)) if part and type(part) in (dict, list) else part
    return parts


def _joined(holder: dict[str, Any], lines: Any, place: tuple[str | int, ...]) -> str:
    if (
        not place
        or len(holder) > 1
        or not isinstance(lines, list)
        or not all(isinstance(each, str) for each in lines)
    ):
        where = ".".join(map(str, place))[:200] or "At the top"
        raise InvalidInput(f"{where}: {LINES} must stand alone in place of a text, and be a list of texts.")
    return "\n".join(lines)


def _is_marker(key: str) -> bool:
    return key.startswith("$") and _LINES_OR_ESCAPED.fullmatch(key) is not None


def _sorted(value: Any, *, keep_order: bool = False) -> Any:
    """But for the properties of a JSON Schema: a model writes them in the order that they have."""
    if isinstance(value, dict):
        keys = value if keep_order else sorted(value)
        return {key: _sorted(value[key], keep_order=key == "properties") for key in keys}
    return [_sorted(part) for part in value] if isinstance(value, list) else value

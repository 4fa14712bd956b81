"""From the text of a `.uda` file to an artifact."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry
from copydesk_deploy.artifacts.artifact import Artifact, UdaOrigin
from copydesk_deploy.artifacts.parsing import parse_object
from copydesk_deploy.uda.findings import Findings
from copydesk_deploy.uda.identity import KINDS, PREFIX, is_type_of, parse_udi, type_name
from copydesk_deploy.uda.layouts import ENVELOPE
from copydesk_deploy.uda.older_shapes import layout_of
from copydesk_deploy.uda.patching import without
from copydesk_deploy.uda.records import get

_ENVELOPE = frozenset(map(str.lower, ENVELOPE))


def read(text: str, file: str, registry: Registry) -> Artifact:
    """Raise `InvalidInput`, naming every faulty place as the file spells it, if the file cannot be used."""
    parsed = parse_object(text)
    kind, guid = _identify(parsed)
    findings = Findings(registry, holds_credentials=kind == "connection")
    _check_envelope(parsed, kind, findings)
    document = layout_of(kind, parsed).read(parsed, (), findings)
    if findings.faults:
        raise schemas.invalid("It", findings.faults)
    if kind == "settings":
        document = {"alias": "settings", "name": "Settings"} | document
    if kind == "agent":
        document["config"] = {"$type": document["agentType"]} | document.get("config", {})
    return Artifact(
        kind=kind,
        id=guid,
        document=document,
        stored_secrets=tuple(findings.stored_secrets),
        file=file,
        cautions=tuple(findings.cautions),
        uda=UdaOrigin(text=without(text, findings.secret_places)),
    )


def _identify(parsed: Mapping[str, Any]) -> tuple[str, UUID]:
    identity = parse_udi(get(parsed, "Udi"))
    if identity is None:
        raise schemas.invalid("It", {"Udi": [f"Must be umb://{PREFIX}<kind>/ and 32 hexadecimal digits."]})
    entity_type, guid = identity
    kind = entity_type.removeprefix(PREFIX)
    if kind == entity_type or kind not in KINDS:
        known = ", ".join(PREFIX + name for name in sorted(KINDS))
        raise InvalidInput(f"Its kind, {entity_type!r}, cannot be imported. These can: {known}.")
    return kind, guid


def _check_envelope(parsed: Mapping[str, Any], kind: str, findings: Findings) -> None:
    spellings: dict[str, str] = {}
    for spelled, value in parsed.items():
        name = spelled.lower()
        if name not in _ENVELOPE:
            continue
        if spellings.setdefault(name, spelled) != spelled:
            findings.fault((spelled,), f"It repeats {spellings[name]}. Keep one.")
        elif name == "__type" and value is not None and not is_type_of(kind, value):
            findings.fault((spelled,), f"It does not agree with the Udi, which calls for {type_name(kind)}.")
        elif name == "dependencies" and not isinstance(value, list | None):
            findings.fault((spelled,), "Must be a list.")

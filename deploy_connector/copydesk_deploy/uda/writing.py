"""From an artifact to the text of a `.uda` file."""

from typing import Any
from uuid import UUID

from copydesk.definitions.definition import Document
from copydesk.plugins.registry import Registry
from copydesk.values import same
from copydesk_deploy.artifacts.artifact import Artifact
from copydesk_deploy.artifacts.parsing import parse_object
from copydesk_deploy.uda.findings import Findings
from copydesk_deploy.uda.identity import PREFIX, file_name, parse_udi, type_name, udi
from copydesk_deploy.uda.layouts import BETA1_AGENT, CURRENT
from copydesk_deploy.uda.older_shapes import as_beta1, layout_of
from copydesk_deploy.uda.patching import patch
from copydesk_deploy.uda.records import get
from copydesk_deploy.uda.rendering import Fields, render

DEPLOY_VERSION = "17.0.0"
"""The first release of Umbraco Deploy that Umbraco.AI supports."""


def write(artifact: Artifact, registry: Registry) -> tuple[str, str]:
    """The file's name and text. A definition that came from a file changes only where it was edited."""
    assert artifact.id is not None
    name, origin = file_name(artifact.kind, artifact.id), artifact.uda
    if origin is None:
        return name, _fresh(artifact.kind, artifact.id, artifact.document, registry)
    assert origin.document is not None
    if same(origin.document, artifact.document):
        return name, origin.text
    return name, _edited(artifact, origin.text, origin.document, registry)


def _fresh(kind: str, guid: UUID, document: Document, registry: Registry) -> str:
    fields = {"Name": udi(kind, guid)} if kind == "settings" else {}
    fields |= CURRENT[kind].write(document, registry)
    envelope = {
        "Udi": udi(kind, guid),
        "Dependencies": [
            {"Udi": needed} for needed in sorted(_needed(kind, parse_object(render(fields)), registry))
        ],
        "__type": type_name(kind),
        "__version": DEPLOY_VERSION,
    }
    return render(fields | envelope)


def _edited(artifact: Artifact, text: str, imported: Document, registry: Registry) -> str:
    parsed = parse_object(text)
    before, after = _both_forms(artifact, parsed, imported, registry)
    if artifact.kind == "settings":
        before, after = Fields(Name=None, **before), Fields(Name=None, **after)  # New keys follow the name.
    edited = patch(text, before, after)
    # The file's references are compared, not the documents': the site may know them by other ids.
    was_needed = _needed(artifact.kind, parsed, registry)
    needed = _needed(artifact.kind, parse_object(edited), registry)
    if needed == was_needed:
        return edited
    listed = get(parsed, "Dependencies") or []
    entries = _dependencies(listed, gone=was_needed - needed, new=needed - was_needed)
    return patch(edited, Fields(Udi=None, Dependencies=listed), Fields(Udi=None, Dependencies=entries))


def _both_forms(
    artifact: Artifact, parsed: dict[str, Any], imported: Document, registry: Registry
) -> tuple[Fields, Fields]:
    """The file's values before the edit and after it."""
    layout, edited = layout_of(artifact.kind, parsed), artifact.document
    if layout is BETA1_AGENT:
        documents = as_beta1(artifact, imported, layout.read(parsed, (), Findings(registry)))
        if documents is None:
            before = layout.write(imported, registry)
            before.update({member.name: None for member in layout.members if member.within})
            return before, CURRENT[artifact.kind].write(edited, registry)
        imported, edited = documents
    return layout.write(imported, registry), layout.write(edited, registry)


def _needed(kind: str, parsed: dict[str, Any], registry: Registry) -> set[str]:
    findings = Findings(registry)
    layout_of(kind, parsed).read(parsed, (), findings)
    return findings.needed


def _dependencies(listed: list[Any], gone: set[str], new: set[str]) -> list[Any]:
    entries = [entry for entry in listed if _udi_of(entry) not in gone]
    for needed in sorted(new - set(map(_udi_of, entries))):
        later = (number for number, entry in enumerate(entries) if _udi_of(entry) > needed)
        entries.insert(next(later, len(entries)), {"Udi": needed})
    return entries


def _udi_of(entry: Any) -> str:
    parsed = parse_udi(get(entry, "Udi")) if isinstance(entry, dict) else None
    return udi(parsed[0].removeprefix(PREFIX), parsed[1]) if parsed else ""

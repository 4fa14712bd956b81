"""Files as Umbraco lays them out, and the steps that deploy takes around the reader and the writer."""

import copy
import dataclasses
import difflib
import json
from pathlib import Path
from uuid import NAMESPACE_URL, UUID, uuid5

from copydesk import schemas
from copydesk.definitions.kinds import KINDS
from copydesk.plugins.loader import load_plugins
from copydesk_deploy import uda
from copydesk_deploy.artifacts.artifact import GROUP, Artifact, Dependency, UdaOrigin

REGISTRY = load_plugins(Path(__file__).parent / "no-plugins")
OWN, CONNECTION, PROFILE, GUARDRAIL, CONTEXT, FIRST, SECOND, OTHER = (
    str(UUID(digits * 16)) for digits in ("0a", "1b", "2c", "3d", "4e", "5f", "6a", "7b")
)
GROUPS = {alias: str(uuid5(NAMESPACE_URL, alias)) for alias in ("writers", "interns", "legal")}


def udi(kind, guid=OWN):
    return f"umb://umbraco-ai-{kind}/{UUID(guid).hex}"


def file_of(kind, **keys):
    return json.dumps({"Name": "Desk", "Alias": "desk", **keys, "Udi": udi(kind)}, indent=2)


def sample(name):
    """The final newline, which an editor would add, is not part of it."""
    return (Path(__file__).parent / "samples" / f"{name}.uda").read_text().removesuffix("\n")


def read(text):
    return uda.read(text, "some.uda", REGISTRY)


def complete(kind_name, document):
    kind = next(kind for kind in KINDS if kind.name == kind_name)
    document = copy.deepcopy(document)
    config = document.get("config", {})
    if permissions := config.get("userGroupPermissions"):
        config["userGroupPermissions"] = {GROUPS.get(key, key): lists for key, lists in permissions.items()}
    for number, part in enumerate(document.get("rules", document.get("resources", []))):
        part.setdefault("id", str(UUID(int=number)))
    body = kind.refine(schemas.load(kind.body, document, "It"), REGISTRY)
    return {"alias": document["alias"], "name": document["name"], **schemas.dump(body)}


def meaning(text):
    artifact = read(text)
    return complete(artifact.kind, artifact.document)


def fresh(kind, document):
    return uda.write(Artifact(kind=kind, id=UUID(OWN), document=complete(kind, document)), REGISTRY)[1]


def export(text, document, *, imported=None, groups=GROUPS):
    """Import the text, replace the definition with the document, and export it."""
    artifact = read(text)
    exported = dataclasses.replace(
        artifact,
        document=document,
        dependencies=tuple(
            Dependency(kind=GROUP, id=UUID(guid), alias=alias)
            for alias, guid in groups.items()
            if guid in json.dumps(document)
        ),
        uda=UdaOrigin(text=artifact.uda.text, document=imported or meaning(artifact.uda.text)),
    )
    return uda.write(exported, REGISTRY)[1]


def edit(text, changes, **options):
    """Export after setting each dotted path, and check that the result means what was set."""
    artifact = read(text)
    document = meaning(artifact.uda.text)
    for path, value in changes.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        holder = document
        for step in steps:
            holder = holder[step]
        holder[last] = value
    document = complete(artifact.kind, document)
    edited = export(text, document, **options)
    assert meaning(edited) == document
    return edited


def changed_lines(before, after):
    lines = difflib.ndiff(before.split("\n"), after.split("\n"))
    return [line[0] + line[2:].strip() for line in lines if line[0] in "+-"]

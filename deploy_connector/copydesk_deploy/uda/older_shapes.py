"""Recognising the files of earlier releases, and keeping an edited agent in the shape of beta1."""

from collections.abc import Mapping
from typing import Any

from copydesk.definitions.definition import Document
from copydesk_deploy.artifacts.artifact import GROUP, Artifact
from copydesk_deploy.uda.layouts import BETA1_AGENT, BETA1_KEYS, BETA2_CONTEXT, CURRENT
from copydesk_deploy.uda.records import Record, get

_PERMISSIONS = "userGroupPermissions"
_BETA1_KEYS = frozenset(map(str.lower, BETA1_KEYS))


def layout_of(kind: str, parsed: Mapping[str, Any]) -> Record:
    if kind == "agent" and _is_beta1(parsed):
        return BETA1_AGENT
    resources = get(parsed, "Resources") if kind == "context" else None
    if isinstance(resources, list) and any(
        isinstance(resource, dict) and get(resource, "Data") is not None for resource in resources
    ):
        return BETA2_CONTEXT
    return CURRENT[kind]


def _is_beta1(parsed: Mapping[str, Any]) -> bool:
    if _BETA1_KEYS.isdisjoint(map(str.lower, parsed)):
        return False
    config = get(parsed, "Config")
    has_config = config is not None and bool(str(config).strip())
    return not has_config and str(get(parsed, "AgentType")).lower() != "orchestrated"


def as_beta1(artifact: Artifact, imported: Document, in_file: Document) -> tuple[Document, Document] | None:
    """The imported and the edited agent with their groups named as in the file. None if beta1 cannot hold it.

    `in_file` is what the file reads as, before any alias is resolved.
    """
    edited = artifact.document
    if edited["agentType"] != "standard":
        return None
    # Umbraco would not see these in a file of that shape, unless a person has already put them there.
    if edited["guardrailIds"] and "guardrailIds" not in in_file:
        return None
    if edited["config"]["outputSchema"] is not None and "outputSchema" not in in_file["config"]:
        return None
    aliases = {
        str(group.id): group.alias for group in artifact.dependencies if group.kind == GROUP and group.alias
    }
    aliases |= _keys_in_file(
        imported["config"][_PERMISSIONS], in_file["config"].get(_PERMISSIONS, {}), aliases
    )
    groups = imported["config"][_PERMISSIONS].keys() | edited["config"][_PERMISSIONS].keys()
    if groups - aliases.keys() or len({aliases[group] for group in groups}) < len(groups):
        return None
    return _renamed(imported, aliases), _renamed(edited, aliases)


def _keys_in_file(imported: Document, in_file: Document, aliases: Mapping[str, str]) -> dict[str, str]:
    """The file's key for each imported group. One that was renamed or removed is known by what it grants."""
    unclaimed, keys = dict(in_file), {}
    for group in imported:
        names = (group, aliases.get(group, group).casefold())
        if (key := next((key for key in unclaimed if key.casefold() in names), None)) is not None:
            keys[group] = key
            del unclaimed[key]
    for group in [group for group in imported if group not in keys]:
        alike = (key for key, lists in unclaimed.items() if _filled(lists) == _filled(imported[group]))
        if (key := next(alike, None)) is not None:
            keys[group] = key
            del unclaimed[key]
    return keys


def _filled(lists: Document) -> Document:
    return {key: value for key, value in lists.items() if value}


def _renamed(agent: Document, aliases: Mapping[str, str]) -> Document:
    permissions = {aliases[group]: lists for group, lists in agent["config"][_PERMISSIONS].items()}
    return agent | {"config": agent["config"] | {_PERMISSIONS: permissions}}

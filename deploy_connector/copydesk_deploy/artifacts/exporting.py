"""From a site's definitions to artifacts. What a deploy brought goes out as it came in."""

from collections import Counter
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from copydesk.agents.agent import AGENT
from copydesk.agents.needs import member_aliases
from copydesk.definitions.belonging import OWN_IDS, travels
from copydesk.definitions.definition import Document, Kind
from copydesk.definitions.references import as_id
from copydesk.definitions.store import Record
from copydesk.errors import NotFound
from copydesk.evals.definition import TEST
from copydesk.wording import count, some_of, suggestion
from copydesk_deploy import secrets, uda
from copydesk_deploy.artifacts import json_format, overrides
from copydesk_deploy.artifacts.artifact import GROUP, Artifact, Dependency, UdaOrigin
from copydesk_deploy.artifacts.schema import schema_text
from copydesk_deploy.documents import completed
from copydesk_deploy.layout import Slot, layout_of
from copydesk_deploy.plan import Export, Selection
from copydesk_deploy.state import Notes, State, notes_of


def export(state: State, selection: Selection) -> Export:
    is_uda, known = selection.format == "uda", state.registry.kinds
    kinds = {name: kind for name, kind in known.items() if kind.deploys and (name in uda.KINDS or not is_uda)}
    files = {} if is_uda else {json_format.SCHEMA_FILE: schema_text(tuple(kinds.values()))}
    left_out: Counter[str] = Counter()
    not_written: set[str] = set()
    for record in _chosen(state, selection) if selection.agents else state.records.values():
        kind = kinds.get(record.kind)
        if kind and travels(kind, record):
            artifact = _artifact(state, kind, record, with_origin=is_uda)
            files.update(
                [uda.write(artifact, state.registry) if is_uda else json_format.write(kind, artifact)]
            )
            not_written |= {
                f"the {each.kind} {each.alias!r}" for each in artifact.dependencies if each.id in OWN_IDS
            }
        elif record.kind not in known or travels(known[record.kind], record):
            left_out[record.kind] += 1
    reasons = {True: ".uda has no such kind", False: "no plugin here knows that kind"}
    warnings = [
        f"Left out {count(number, name)}: {reasons[name in known]}."
        for name, number in sorted(left_out.items())
    ]
    if is_uda and not_written:
        warnings.append(
            f"Some files name what stays on this site, and Umbraco will lack: {some_of(not_written)}."
        )
    whole = [] if selection.agents else list(kinds)
    return Export(files=dict(sorted(files.items())), whole_kinds=whole, warnings=warnings)


def _chosen(state: State, selection: Selection) -> Iterator[Record]:
    waiting = [_agent(state, key) for key in selection.agents]
    if selection.with_tests:
        targets = {str(agent.id) for agent in waiting}
        waiting += (
            each
            for each in state.records.values()
            if each.kind == TEST.name and each.body["testTargetId"] in targets
        )
    seen = set()
    while waiting:
        record = waiting.pop()
        if record.id not in seen and record.id not in OWN_IDS:
            seen.add(record.id)
            yield record
            needed = (as_id(name) for _, name in layout_of(state.kind(record.kind)).references(record.body))
            waiting += (state.records[key] for key in needed if key and key in state.records)
            waiting += _members(state, record)


def _members(state: State, record: Record) -> Iterator[Record]:
    if record.kind == AGENT.name:
        for alias in member_aliases(AGENT.definition(record).body, state.registry):
            if member := state.by_alias.get((AGENT.name, alias)):
                yield member


def _agent(state: State, key: str) -> Record:
    agent_id = as_id(key)
    record = state.records.get(agent_id) if agent_id else state.by_alias.get((AGENT.name, key.casefold()))
    if record is None or record.kind != AGENT.name:
        known = [each.alias for each in state.records.values() if each.kind == AGENT.name]
        raise NotFound(f"There is no agent {key!r}. {suggestion(key, known)}", code="agent_not_found")
    return record


def _artifact(state: State, kind: Kind[Any], record: Record, *, with_origin: bool) -> Artifact:
    base = state.bases.get(record.id)
    notes, layout = notes_of(base), layout_of(kind)
    dependencies: dict[str, Dependency] = {}

    def uncovered(document: Document) -> Document:
        return (
            overrides.uncovered(document, base.document, notes.get("overridden", []), layout)
            if base
            else document
        )

    def outward(document: Document, found: dict[str, Dependency]) -> Document:
        def rename(slot: Slot, name: str) -> str:
            if dependency := _dependency(state, slot, name, notes):
                found[name] = dependency
            return str(dependency.id) if dependency else name

        return layout.with_references(document, rename)

    document, stored = state.document(record), {*record.secrets, *notes.get("storedSecrets", ())}
    if kind.secrets_bound_to:
        document, _ = secrets.split(kind, state.checked(record), state.registry)
    document = uncovered(document)
    stored = {key for key in stored if key not in document["settings"]}
    artifact_id, origin = _travelling_id(state, record.id), None
    if with_origin and base and "uda" in notes and artifact_id == base.source_id:
        origin = UdaOrigin(text=notes["uda"], document=outward(uncovered(completed(kind, base.document)), {}))
    return Artifact(
        kind=kind.name,
        id=artifact_id,
        document=outward(document, dependencies),
        dependencies=tuple(
            sorted(
                dependencies.values(),
                key=lambda each: (each.kind, (each.alias or "").casefold(), str(each.id)),
            )
        ),
        stored_secrets=tuple(sorted(stored)),
        uda=origin,
    )


def _travelling_id(state: State, definition_id: UUID) -> UUID:
    """One that was matched by alias keeps the source's id in files, so that every site exports the same."""
    base = state.bases.get(definition_id)
    is_free = base and base.source_id and base.source_id not in state.everything
    return base.source_id if base and base.source_id and is_free else definition_id


def _dependency(state: State, slot: Slot, name: str, notes: Notes) -> Dependency | None:
    key = as_id(name)
    if key is None:
        return None
    kind, source_id, alias = notes.get("links", {}).get(name, (None, None, None))
    linked_id = UUID(source_id) if source_id else key
    if GROUP in slot.kinds and key in state.groups:
        return Dependency(kind=GROUP, id=linked_id, alias=state.groups[key])
    record = state.records.get(key)
    if record and record.kind in slot.kinds and not (kind and alias and key in OWN_IDS):
        return Dependency(
            kind=record.kind,
            id=linked_id if key in OWN_IDS else _travelling_id(state, key),
            alias=record.alias,
        )
    return Dependency(kind=kind, id=linked_id, alias=alias) if kind and alias else None

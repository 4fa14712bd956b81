"""How a site's definitions differ from what deploys have brought, without the artifacts at hand."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from copydesk.definitions.belonging import travels
from copydesk.definitions.store import Record
from copydesk.deployments.store import Action, Base
from copydesk.vault import is_reference
from copydesk_deploy.documents import completed
from copydesk_deploy.layout import layout_of
from copydesk_deploy.plan import FieldChange
from copydesk_deploy.planning.merging import edits
from copydesk_deploy.planning.naming import Names
from copydesk_deploy.state import State, notes_of


@dataclass(frozen=True, kw_only=True)
class Drift:
    id: UUID
    kind: str
    alias: str
    action: Action
    """What was done to it on this site."""
    modified_at: datetime | None = None
    fields: list[FieldChange] = field(default_factory=list)


def drift_of(state: State) -> list[Drift]:
    """The edited, then the deleted, then those that were made here. Nothing before the first deploy."""
    kinds, names = state.registry.kinds, Names(state, ())
    deployed = [base for base in state.bases.values() if base.kind in kinds and _is_deployed(base)]
    edited, deleted = [], []
    for base in deployed:
        if (record := state.records.get(base.id)) is None:
            deleted.append(Drift(id=base.id, kind=base.kind, alias=base.document["alias"], action="delete"))
        elif fields := _edited_fields(state, names, base, record):
            edited.append(_drift(record, "update", fields))
    made = [
        _drift(record, "create", [])
        for record in (state.records.values() if deployed else ())
        if record.id not in state.bases and record.kind in kinds and travels(kinds[record.kind], record)
    ]
    return [
        each
        for part in (edited, deleted, made)
        for each in sorted(part, key=lambda drift: (drift.kind, drift.alias.casefold()))
    ]


def _is_deployed(base: Base) -> bool:
    """Otherwise it is what `init` made."""
    return bool(base.source_id or notes_of(base).get("withoutId"))


def _drift(record: Record, action: Action, fields: list[FieldChange]) -> Drift:
    return Drift(
        id=record.id,
        kind=record.kind,
        alias=record.alias,
        action=action,
        modified_at=record.modified_at,
        fields=fields,
    )


def _edited_fields(state: State, names: Names, base: Base, record: Record) -> list[FieldChange]:
    kind = state.kind(record.kind)
    found = edits(completed(kind, base.document), state.document(record), layout_of(kind))
    if found and kind.secrets_bound_to:  # That a site has entered its own secrets is no edit.
        entered = {("settings", key) for key in kind.secrets(state.checked(record).body, state.registry)}
        found = [(path, was, now) for path, was, now in found if path not in entered or is_reference(was)]
    return names.fields(found)

"""A site's definitions, groups and bases, as one transaction sees them."""

from typing import Any, TypedDict, cast
from uuid import UUID

from copydesk.built_ins import first_bases
from copydesk.definitions.definition import Document, Kind
from copydesk.definitions.store import Record
from copydesk.deployments.store import Base
from copydesk.plugins.registry import Registry
from copydesk.restoring import restore
from copydesk.storage import UnitOfWork
from copydesk_deploy.documents import Checked, completed


class Notes(TypedDict, total=False):
    """What a base remembers beside its document, so that an export gives back the artifact."""

    links: dict[str, list[str | None]]
    """For each reference to what does not travel, or is missing: its kind, id and alias at the source."""
    storedSecrets: list[str]
    override: Document
    overridden: list[list[Any]]
    """Each path that the override changed, and the artifact's own value there if it has one."""
    uda: str
    withoutId: bool
    """Set if the artifact had no id, and so is known by its alias."""


def notes_of(base: Base | None) -> Notes:
    return cast(Notes, base.notes if base else {})


class State:
    def __init__(self, uow: UnitOfWork, registry: Registry) -> None:
        self.registry = registry
        self.everything = {record.id: record for record in uow.definitions.everything()}
        self.records = {key: record for key, record in self.everything.items() if record.owner_id is None}
        """Those that are not personal."""
        self.by_alias = {(each.kind, each.alias.casefold()): each for each in self.records.values()}
        self.bases = {base.id: base for base in uow.deployments.bases()}
        # A site that was set up before there were deploys has none stored.
        self.bases |= {
            base.id: base for base in first_bases(registry, self.records.keys() - self.bases.keys())
        }
        self.groups = {group.id: group.alias for group in uow.accounts.groups(0, 1_000_000).items}
        self._documents: dict[UUID, Document] = {}

    def kind(self, name: str) -> Kind[Any]:
        return self.registry.kinds[name]

    def checked(self, record: Record) -> Checked:
        body = restore(self.kind(record.kind).body, record.body, f"The stored {record.kind} {record.alias!r}")
        return Checked(self.document(record), body)

    def document(self, record: Record) -> Document:
        """With every field, and a mask for each stored secret."""
        if record.id not in self._documents:
            stored = {"alias": record.alias, "name": record.name, **record.body}
            self._documents[record.id] = completed(self.kind(record.kind), stored)
        return self._documents[record.id]

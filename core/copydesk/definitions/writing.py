"""Storing checked definitions, one or thousands, with their history and audit entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor
from copydesk.audit import entries
from copydesk.definitions.definition import Kind
from copydesk.definitions.store import Indexed, Record
from copydesk.storage import UnitOfWork

_GENERATION = "definitions-generation"


@dataclass(frozen=True)
class NewVersion:
    kind: Kind[Any]
    record: Record
    body: Any
    """The record's body as its dataclass, which the caller has at hand and is slow to load."""
    deed: str


def take_turn(uow: UnitOfWork) -> None:
    """Wait for whoever else is changing definitions or groups. It must come before any other lock."""
    uow.memos.set(_GENERATION, uuid4().hex)


def generation(uow: UnitOfWork) -> str | None:
    """Differs once anyone has taken a turn."""
    return uow.memos.get(_GENERATION)


def next_record(old: Record | None, new_id: UUID, **fields: Any) -> Record:
    """`fields` are those of a record that do not follow from the old one, `modified_at` among them."""
    return Record(
        id=old.id if old else new_id,
        version=old.version + 1 if old else 1,
        created_at=old.created_at if old else fields["modified_at"],
        **fields,
    )


def store(uow: UnitOfWork, actor: Actor, versions: Sequence[NewVersion], **details: Any) -> None:
    uow.definitions.save(
        [
            Indexed(each.record, each.kind.keys(each.body), each.kind.list_item(each.record))
            for each in versions
        ],
        actor.id,
    )
    uow.audit.save(
        [_entry(actor, each.record, each.deed, version=each.record.version, **details) for each in versions]
    )


def remove(uow: UnitOfWork, actor: Actor, records: Sequence[Record], **details: Any) -> None:
    uow.definitions.remove([record.id for record in records])
    uow.audit.save([_entry(actor, record, "delete", **details) for record in records])


def _entry(actor: Actor, record: Record, deed: str, **details: Any) -> entries.AuditEntry:
    return entries.change(actor, f"{record.kind}.{deed}", record.id, alias=record.alias, **details)

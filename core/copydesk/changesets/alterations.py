"""A source may alter what it is sent. That becomes part of the change set, or its undo would conflict."""

import dataclasses
from uuid import UUID

from copydesk.changesets.changes import Change, ChangeKind, ChangeStatus
from copydesk.content.items import Item
from copydesk.storage import UnitOfWork
from copydesk.values import ABSENT, same


def accept_alterations(uow: UnitOfWork, set_id: UUID, sent: Item, saved: Item) -> None:
    changes = [c for c in uow.change_sets.changes_of(set_id, sent.id) if c.status is ChangeStatus.APPLIED]
    edited = {change.field for change in changes}

    def altered(change: Change) -> Change:
        if change.kind is ChangeKind.CREATE:
            others = {name: value for name, value in saved.fields.items() if name not in edited}
            return dataclasses.replace(change, added=others)
        was, now = (
            page.fields.get(change.field, ABSENT) if change.field else page.path for page in (sent, saved)
        )
        return dataclasses.replace(change, written=now) if same(change.written, was) else change

    uow.change_sets.save_changes(set_id, [altered(change) for change in changes])

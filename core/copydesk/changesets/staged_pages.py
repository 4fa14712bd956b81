"""Pages as they would be if a change set were applied."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID

from copydesk.changesets.changes import Change, ChangeKind, ChangeStatus
from copydesk.content.items import Item, with_field
from copydesk.storage import UnitOfWork


def as_staged(uow: UnitOfWork, set_id: UUID, change: Change) -> Item:
    page = uow.content.by_ids([change.item_id]).get(change.item_id) or change.unborn_page()
    return with_changes(page, uow.change_sets.changes_of(set_id, change.item_id))


def if_staged(uow: UnitOfWork, set_id: UUID, item_id: UUID) -> Item | None:
    if not (changes := uow.change_sets.changes_of(set_id, item_id)):
        return None
    if saved := uow.content.by_ids([item_id]).get(item_id):
        return with_changes(saved, changes)
    is_placed = any(change.destination and change.status is ChangeStatus.PROPOSED for change in changes)
    return with_changes(changes[0].unborn_page(), changes) if is_placed else None


def with_changes(page: Item, changes: Sequence[Change]) -> Item:
    for change in changes:
        if change.status is ChangeStatus.PROPOSED:
            page = dataclasses.replace(
                page,
                path=change.destination or page.path,
                fields=with_field(page.fields, change.field, change.after) if change.field else page.fields,
                deleted=page.deleted or change.kind is ChangeKind.DELETE,
            )
    return page

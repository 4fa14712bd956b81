"""The one way that content is written."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.audit import entries
from copydesk.content.items import Item
from copydesk.content.search import index_entry
from copydesk.storage import UnitOfWork


def add_versions(
    uow: UnitOfWork, actor: Actor, items: Sequence[Item], action: str, change_set_id: UUID | None = None
) -> list[Item]:
    """Save each item as its next version, log it, and bring the search index up to date."""
    saved = [dataclasses.replace(item, version=item.version + 1) for item in items]
    uow.content.save(saved, action, actor.id, change_set_id)
    uow.search.remove([item.id for item in saved if item.deleted])
    uow.search.put([index_entry(item) for item in saved if not item.deleted])
    cause = {"changeSetId": str(change_set_id), "cause": action} if change_set_id else {"cause": action}
    uow.audit.save(
        [
            entries.change(
                actor, f"content.{_deed(item)}", item.id, path=item.path, version=item.version, **cause
            )
            for item in saved
        ]
    )
    return saved


def _deed(item: Item) -> str:
    return "delete" if item.deleted else "create" if item.version == 1 else "update"

"""The one way that content is written."""

import dataclasses
from collections.abc import Sequence

from copydesk.accounts.actor import Actor
from copydesk.audit import entries
from copydesk.changesets.changes import ChangeSet
from copydesk.content.events import Event
from copydesk.content.items import Item
from copydesk.content.store import PURPOSES
from copydesk.schedules.queue import queue_created
from copydesk.search.keywords import index_keywords
from copydesk.sources.queue import queue_pushes
from copydesk.storage import UnitOfWork
from copydesk.webhooks.queue import queue_announcements

KEYWORDS_AT_ONCE = 10_000
"""Of one import. They cost more than all the rest of a save, and other writers wait meanwhile."""


def add_versions(
    uow: UnitOfWork,
    actor: Actor,
    items: Sequence[Item],
    action: str,
    change_set: ChangeSet | None = None,
    *,
    saved_before: int = 0,
    noted_as: str | None = None,
) -> list[Item]:
    """Save each item as its next version, log it, and tell the indexes, sources, webhooks and triggers.

    `saved_before` counts the earlier batches' items, if these are part of an import or pull.
    `noted_as` is for the page's history, if that should say more than sources and webhooks are told.
    """
    saved = [dataclasses.replace(item, version=item.version + 1) for item in items]
    set_id, title = (change_set.id, change_set.title) if change_set else (None, "")
    uow.content.save(saved, noted_as or action, actor.id, set_id)
    versions = {item.id: item.version for item in saved}
    uow.backlog.add(PURPOSES, versions)
    if saved_before < KEYWORDS_AT_ONCE:
        index_keywords(uow, saved)
    else:
        uow.search.remove([item.id for item in saved if item.version > 1])
        uow.backlog.add(["keywords"], versions)
    cause = {"changeSetId": str(set_id), "cause": action} if set_id else {"cause": action}
    uow.audit.save(
        [
            entries.change(
                actor, f"content.{_deed(item)}", item.id, path=item.path, version=item.version, **cause
            )
            for item in saved
        ]
    )
    queue_created(uow, saved)
    announce(uow, Event(action=action, actor=actor, pages=saved, change_set_id=set_id, title=title))
    return saved


def announce(uow: UnitOfWork, event: Event) -> None:
    if event.pages:
        queue_pushes(uow, event)
        queue_announcements(uow, event)


def _deed(item: Item) -> str:
    return "delete" if item.deleted else "create" if item.version == 1 else "update"

"""Choosing the version of a page that readers get, now or at a set time."""

import dataclasses
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.content.events import Event
from copydesk.content.history import announce
from copydesk.content.items import Item
from copydesk.content.lookup import changeable
from copydesk.content.reach import SITE
from copydesk.content.schema import Schema, schema_of
from copydesk.errors import InvalidInput
from copydesk.schedules.queue import queue_published
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

LAST_YEAR = 2999
_CALL_OFF = "content.call_off"
"""Of a page that stays published. That is no news for a source or a webhook."""


class Publishing:
    """Each method does all the pages or none, and returns them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def publish(
        self, actor: Actor, ids: Sequence[UUID], at: datetime | None = None, version: int | None = None
    ) -> list[Item]:
        """Publish each as it is now. With the `version` that was read, a later edit stops it."""
        actor.require(Right.PUBLISH)
        if at and at.year > LAST_YEAR:
            raise InvalidInput(f"A page can be scheduled up to the year {LAST_YEAR}.")
        if at and at <= now():
            raise InvalidInput(
                f"{at:%Y-%m-%d %H:%M %Z} has passed. Give a later time, or none to publish now."
            )
        with self._database.write() as uow:
            pages = [changeable(uow, actor, item_id, version) for item_id in sorted(ids)]
            schemas = {alias: schema_of(uow, alias) for alias in {page.type for page in pages}}
            for page in pages:
                _check(page, schemas[page.type])
            after = [scheduled(page, at) if at else published(page, page.version, now()) for page in pages]
            return _save(uow, actor, "content.schedule" if at else "content.publish", pages, after)

    def unpublish(self, actor: Actor, ids: Sequence[UUID]) -> list[Item]:
        """It also cancels what is scheduled."""
        actor.require(Right.PUBLISH)
        with self._database.write() as uow:
            pages = [changeable(uow, actor, item_id) for item_id in sorted(ids)]
            return _save(uow, actor, "content.unpublish", pages, [withdrawn(page) for page in pages])

    def call_off(self, actor: Actor, item_id: UUID) -> Item:
        """Cancel what is scheduled. What is published stays so."""
        actor.require(Right.PUBLISH)
        with self._database.write() as uow:
            page = changeable(uow, actor, item_id)
            after = dataclasses.replace(page, scheduled_version=None, scheduled_at=None)
            action = _CALL_OFF if page.published_version else "content.unpublish"
            return _save(uow, actor, action, [page], [after])[0]

    def publish_due(self, actor: Actor) -> None:
        with self._database.read() as uow:
            due = uow.content.due(now())
        if due:
            with self._database.write() as uow:
                locked = uow.content.by_ids(due).values()
                pages = [page for page in locked if page.scheduled_at and page.scheduled_at <= now()]
                after = [published(page, page.scheduled_version, page.scheduled_at) for page in pages]
                _save(uow, actor, "content.publish", pages, after, is_timed=True)


def published(page: Item, version: int | None, moment: datetime | None) -> Item:
    if page.published_version == version and not page.scheduled_version:
        return page
    return dataclasses.replace(withdrawn(page), published_version=version, published_at=moment)


def scheduled(page: Item, moment: datetime) -> Item:
    return dataclasses.replace(page, scheduled_version=page.version, scheduled_at=moment)


def withdrawn(page: Item) -> Item:
    return dataclasses.replace(
        page, published_version=None, published_at=None, scheduled_version=None, scheduled_at=None
    )


def _check(page: Item, schema: Schema) -> None:
    if page.space != SITE:
        raise InvalidInput(f"{page.path} is private. Only the site's pages can be published.")
    try:
        schema.check_whole(page.fields)
    except InvalidInput as error:
        raise InvalidInput(f"Nothing was published, because of {page.path}. {error.message}") from error


def _save(
    uow: UnitOfWork,
    actor: Actor,
    action: str,
    before: list[Item],
    after: list[Item],
    *,
    is_timed: bool = False,
) -> list[Item]:
    changed = [new for old, new in zip(before, after, strict=True) if old != new]
    queue_published(uow, changed)
    uow.content.save_publication(changed)
    uow.audit.save(
        [
            entries.change(
                actor,
                action,
                page.id,
                path=page.path,
                version=page.scheduled_version or page.published_version,
            )
            for page in changed
        ]
    )
    if action != _CALL_OFF:
        announce(uow, Event(action=action, actor=actor, pages=changed, is_timed=is_timed))
    return after

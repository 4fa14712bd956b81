"""Noting, in the transaction of a change, what each webhook is to be sent."""

from collections.abc import Sequence
from typing import Any

from copydesk.content.events import Event
from copydesk.content.items import Item
from copydesk.content.paths import is_within
from copydesk.content.reach import SITE
from copydesk.definitions.definition import Definition
from copydesk.storage import UnitOfWork
from copydesk.webhooks.announcement import new_announcements
from copydesk.webhooks.webhook import WEBHOOK, Webhook

MAX_ITEMS = 100
_WITHOUT_NEW_VERSION = ("content.publish", "content.schedule", "content.unpublish")


def listening_to(uow: UnitOfWork, event: str) -> list[Definition[Webhook]]:
    defined = map(WEBHOOK.definition, uow.definitions.by_ids(uow.webhooks.defined()).values())
    return [webhook for webhook in defined if webhook.body.listens_to(event)]


def queue_announcements(uow: UnitOfWork, event: Event) -> None:
    listening = listening_to(uow, event.action)
    if not listening:
        return
    pages = sorted((page for page in event.pages if page.space == SITE), key=lambda page: page.path)
    former = {} if event.action in _WITHOUT_NEW_VERSION else uow.webhooks.former_paths(pages)
    described = [_described(page, former.get(page.id, page.path)) for page in pages]
    for webhook in listening:
        items = [item for item in described if _touches(item, webhook.body.paths)]
        parts = [items[start : start + MAX_ITEMS] for start in range(0, len(items), MAX_ITEMS)]
        uow.webhooks.add(new_announcements(webhook.id, event.action, parts, event.change_set_id))


def _described(page: Item, former_path: str) -> dict[str, Any]:
    return {
        "id": str(page.id),
        "path": page.path,
        "movedFrom": None if former_path == page.path else former_path,
        "type": page.type,
        "version": page.version,
        "publishedVersion": page.published_version,
        "status": "deleted" if page.deleted else page.status,
    }


def _touches(item: dict[str, Any], roots: Sequence[str]) -> bool:
    paths = filter(None, (item["path"], item["movedFrom"]))
    return not roots or any(is_within(path, root) for path in paths for root in roots)

"""What an admin does with a webhook's announcements, and the worker's errand."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.audit.retention import in_batches
from copydesk.cancellation import Cancellation
from copydesk.definitions.lookup import get_record
from copydesk.definitions.store import Record
from copydesk.errors import NotFound
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, now
from copydesk.vault import Vault
from copydesk.webhooks.announcement import (
    TEST_EVENT,
    Announcement,
    AnnouncementStatus,
    new_announcements,
    settled,
)
from copydesk.webhooks.sending import Sender
from copydesk.webhooks.webhook import WEBHOOK

KEPT = timedelta(days=30)
PRUNED_EVERY = timedelta(hours=1)


@dataclass(frozen=True)
class Requeued:
    queued: Annotated[int, "How many announcements are due again."]


class Webhooks:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._sender = Sender(database, vault)
        self._pruned_at: datetime | None = None

    def log(
        self, actor: Actor, key: str, status: AnnouncementStatus | None = None, skip: int = 0, take: int = 100
    ) -> Listing[Announcement]:
        with self._database.read() as uow:
            return uow.webhooks.listing(_webhook(uow, actor, key).id, status, skip, take)

    def test(self, actor: Actor, key: str) -> Announcement:
        """Call it now and once, ahead of what waits, and even if it is switched off."""
        with self._database.read() as uow:
            webhook = _webhook(uow, actor, key)
        (test,) = new_announcements(webhook.id, TEST_EVENT, [[]])
        test = settled(test, self._sender.attempt(webhook, test, Cancellation()), now())
        with self._database.write() as uow:
            if webhook.id in uow.webhooks.defined():
                uow.webhooks.add([test])
            uow.audit.save([entries.change(actor, "webhook.test", webhook.id, alias=webhook.alias)])
        return test

    def retry(self, actor: Actor, key: str, announcement_id: UUID | None = None) -> Requeued:
        """Queue one announcement again, whatever became of it, or else all that have not arrived."""
        with self._database.write() as uow:
            webhook = _webhook(uow, actor, key)
            queued = uow.webhooks.requeue(webhook.id, announcement_id, now())
            if announcement_id and not queued:
                raise NotFound(f"The webhook {webhook.alias!r} has no such announcement. Read its log.")
            entry = entries.change(actor, "webhook.retry", webhook.id, alias=webhook.alias, queued=queued)
            uow.audit.save([entry])
        return Requeued(queued)

    def catch_up(self, cancellation: Cancellation) -> bool:
        """Send what is due. Returns False if another process is doing so."""
        if self._pruned_at is None or now() - self._pruned_at > PRUNED_EVERY:
            self._prune()
        return self._sender.send_due(cancellation)

    def send_about_runs(self) -> None:
        """For a command that has carried out a run: there may be no server to send what that announced."""
        with self._database.read() as uow:
            due = uow.definitions.by_ids(uow.webhooks.with_due(now())).values()
        if any(event.startswith("run.") for each in due for event in WEBHOOK.definition(each).body.events):
            self._sender.send_due(Cancellation())

    def _prune(self) -> None:
        with self._database.read() as uow:
            has_log = bool(uow.webhooks.defined())
        if has_log:
            in_batches(self._database, lambda uow, limit: uow.webhooks.prune(now() - KEPT, limit))
        self._pruned_at = now()


def _webhook(uow: UnitOfWork, actor: Actor, key: str) -> Record:
    actor.require(Right.ADMINISTER)
    return get_record(uow, WEBHOOK, key)

"""Working off the announcements that wait: each webhook's in order, and on a thread of its own."""

import json
import logging
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from uuid import UUID

from copydesk.cancellation import Cancellation
from copydesk.definitions.secrets import revealed_settings
from copydesk.definitions.store import Record
from copydesk.errors import CopydeskError
from copydesk.locks import while_held
from copydesk.storage import Database
from copydesk.values import now
from copydesk.vault import Vault
from copydesk.webhooks.announcement import Announcement, Outcome, attempted
from copydesk.webhooks.signing import signed_headers
from copydesk.webhooks.webhook import WEBHOOK, check_url

MAX_CALLS = 100
LOOK_SECONDS = 0.5

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault

    def send_due(self, cancellation: Cancellation) -> bool:
        """Returns once nothing is due, or at once with False if someone else is sending."""
        if not self._with_due():
            return True
        lock = self._database.try_lock("webhooks")
        if lock is None:
            return False
        with while_held(lock, cancellation) as stopping, ThreadPoolExecutor(MAX_CALLS, "webhook") as pool:
            try:
                self._keep_busy(pool, stopping)
            finally:
                stopping.request()  # No call may outlast the lock.
        return True

    def attempt(self, webhook: Record, announcement: Announcement, cancellation: Cancellation) -> Outcome:
        from copydesk.webhooks.calling import post

        body = json.dumps(announcement.payload, ensure_ascii=False, separators=(",", ":")).encode()
        try:
            settings = revealed_settings(self._vault, webhook)
            check_url(settings["url"])
            if not settings["secret"]:
                return Outcome("The webhook has no secret, as after a change of its url. Enter one.")
            headers = signed_headers(settings["secret"], str(announcement.id), now(), body)
        except CopydeskError as error:
            return Outcome(error.message)
        return post(settings["url"], headers, body, cancellation)

    def _with_due(self) -> list[UUID]:
        with self._database.read() as uow:
            records = uow.definitions.by_ids(uow.webhooks.with_due(now())).values()
        return [record.id for record in records if _is_active(record)]

    def _keep_busy(self, pool: ThreadPoolExecutor, stopping: Cancellation) -> None:
        """Go on looking while a slow receiver is called, so that it holds up no other."""
        busy: dict[UUID, Future[None]] = {}
        while True:
            stopping.check()
            for webhook_id in set(self._with_due()) - busy.keys():
                busy[webhook_id] = pool.submit(self._work_off, webhook_id, stopping)
            if not busy:
                return
            wait(busy.values(), LOOK_SECONDS, FIRST_COMPLETED)
            for webhook_id in [key for key, work in busy.items() if work.done()]:
                busy.pop(webhook_id).result()

    def _work_off(self, webhook_id: UUID, stopping: Cancellation) -> None:
        while True:
            stopping.check()
            with self._database.read() as uow:
                webhook = uow.definitions.by_id(webhook_id)
                announcement = uow.webhooks.next_due(webhook_id, now())
            if not (webhook and announcement and _is_active(webhook)):
                return
            after = attempted(announcement, self.attempt(webhook, announcement, stopping), now())
            with self._database.write() as uow:
                uow.webhooks.save(after, webhook.version)
            if after.status == "failed":
                log.warning("The webhook %s did not get %s. %s", webhook.alias, after.id, after.reason)


def _is_active(webhook: Record) -> bool:
    return WEBHOOK.definition(webhook).body.is_active

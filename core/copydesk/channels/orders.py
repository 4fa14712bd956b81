"""Orders for a running channel, which may be in another process. They travel through the outbox."""

import json
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from copydesk import errors
from copydesk.channels import memos
from copydesk.channels.memos import Json
from copydesk.errors import CopydeskError
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now
from copydesk.vault import Vault

PATIENCE = timedelta(seconds=30)
_LOOK_SECONDS = 0.05
_KINDS = (errors.InvalidInput, errors.NotFound, errors.Forbidden, errors.Conflict, errors.Unavailable)

Handler = Callable[[str], Mapping[str, Any] | None]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mailbox:
    database: Database
    vault: Vault
    channel_id: str

    def send(self, name: str, value: str) -> Json:
        """Return what its handler does, or raise what that raised."""
        ticket, until = uuid4().hex, now() + PATIENCE
        # Sealed, since it may be a sign-in code.
        order = {"ticket": ticket, "name": name, "value": self.vault.seal(value), "until": until.isoformat()}
        with self.database.write() as uow:
            uow.outbox.add(self._topic, order)
        try:
            while now() < until:
                time.sleep(_LOOK_SECONDS)
                with self.database.read() as uow:
                    outcomes = [each.get("outcome") for each in self._with(uow, ticket).values()]
                if outcomes and outcomes[0]:
                    return _result(outcomes[0])
        finally:
            with self.database.write() as uow:
                memos.take_turn(uow)
                for number in self._with(uow, ticket):
                    uow.outbox.remove(number)
        raise CopydeskError("The channel did not answer in time. Look at its status.", code="timeout")

    def take(self) -> list[Json]:
        """Those that are new. One whose sender has given up is never carried out."""
        with self.database.read() as uow:
            if all(each.get("taken") and _is_awaited(each) for each in self._all(uow).values()):
                return []
        taken = []
        with self.database.write() as uow:
            memos.take_turn(uow)
            for number, order in self._all(uow).items():
                if not _is_awaited(order):
                    uow.outbox.remove(number)
                elif not order.get("taken"):
                    uow.outbox.replace(number, order | {"taken": True})
                    taken.append(order)
        return taken

    def carry_out(self, order: Json, handler: Handler | None) -> None:
        outcome: Json
        try:
            if handler is None:
                raise errors.Conflict("The channel is not ready for that. Look at its status.")
            result = dict(handler(self.vault.unseal(order["value"], "The order")) or {})
            outcome = {"result": json.loads(json.dumps(result))}
        except CopydeskError as error:
            kind = next((each.__name__ for each in _KINDS if isinstance(error, each)), "")
            outcome = {"kind": kind, "code": error.code, "message": error.message}
        except Exception:
            log.exception("The channel %s failed at the order %s.", self.channel_id, order["name"])
            outcome = {"kind": "", "code": "error", "message": "That failed. The site's log has the details."}
        with self.database.write() as uow:
            memos.take_turn(uow)
            for number, waiting in self._with(uow, order["ticket"]).items():
                uow.outbox.replace(number, waiting | {"outcome": outcome})

    @property
    def _topic(self) -> str:
        return f"channel:{self.channel_id}"

    def _all(self, uow: UnitOfWork) -> dict[int, Json]:
        return uow.outbox.waiting(self._topic)

    def _with(self, uow: UnitOfWork, ticket: str) -> dict[int, Json]:
        return {number: order for number, order in self._all(uow).items() if order["ticket"] == ticket}


def _is_awaited(order: Json) -> bool:
    return now() < datetime.fromisoformat(order["until"])


def _result(outcome: Json) -> Json:
    if "result" in outcome:
        return dict(outcome["result"])
    kind = next((each for each in _KINDS if each.__name__ == outcome["kind"]), CopydeskError)
    error: CopydeskError = kind(outcome["message"])
    error.code = outcome["code"]
    raise error

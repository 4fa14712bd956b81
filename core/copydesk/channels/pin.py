"""The site's one PIN, and the one count of wrong attempts that all channels share."""

import dataclasses
import hmac
import logging
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal

from marshmallow.validate import Range

from copydesk import schemas
from copydesk.channels import memos
from copydesk.errors import InvalidInput
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now
from copydesk.vault import Vault

Verdict = Literal["right", "wrong", "locked"]

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class PinRules:
    max_pin_attempts: Annotated[int, Range(1, 100)] = 3
    lockout_hours: Annotated[float, Range(0, 8760, min_inclusive=False)] = 24


@dataclass(frozen=True, kw_only=True)
class Lock(PinRules):
    digest: str = ""
    length: int = 0
    attempts: int = 0
    locked_until: datetime | None = None


class PinGate:
    """Attempts are counted in the database, so neither a redial nor a restart clears them."""

    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault

    @property
    def length(self) -> int:
        """How many digits make an attempt. 0 if no PIN is set, and then nobody passes."""
        with self._database.read() as uow:
            return read_lock(uow).length

    @property
    def locked_until(self) -> datetime | None:
        with self._database.read() as uow:
            return read_lock(uow).locked_until

    def recognises(self, digits: str) -> bool:
        """To keep the PIN out of an admitted caller's words. It counts nothing, so it admits nobody."""
        with self._database.read() as uow:
            return hmac.compare_digest(_digest(self._vault, digits), read_lock(uow).digest)

    def attempt(self, digits: str) -> Verdict:
        """During a lockout even the right PIN is `locked`, and so is the wrong one that begins it."""
        with self._database.write() as uow:
            memos.take_turn(uow)
            lock = read_lock(uow)
            if lock.locked_until:
                return "locked"
            if not lock.digest:
                return "wrong"
            if hmac.compare_digest(_digest(self._vault, digits), lock.digest):
                save_lock(uow, dataclasses.replace(lock, attempts=0))
                return "right"
            is_last = lock.attempts + 1 >= lock.max_pin_attempts
            until = now() + timedelta(hours=lock.lockout_hours) if is_last else None
            save_lock(uow, dataclasses.replace(lock, attempts=lock.attempts + 1, locked_until=until))
        if until:
            log.warning("After too many wrong PINs, none is accepted until %s.", f"{until:%F %R} UTC")
        return "locked" if until else "wrong"


def read_lock(uow: UnitOfWork) -> Lock:
    lock = schemas.load(Lock, memos.read(uow, "pin"), "The stored PIN")
    has_expired = lock.locked_until and lock.locked_until <= now()
    return unlocked(lock) if has_expired else lock


def save_lock(uow: UnitOfWork, lock: Lock) -> None:
    memos.write(uow, "pin", memo=schemas.dump(lock))


def unlocked(lock: Lock) -> Lock:
    return dataclasses.replace(lock, attempts=0, locked_until=None)


def with_pin(lock: Lock, vault: Vault, pin: str) -> Lock:
    """A lockout outlives it. An empty one takes the PIN away."""
    if pin and not re.fullmatch("[0-9]{4,16}", pin):
        fault = "Give 4 to 16 digits, or nothing for no PIN."
        raise InvalidInput(f"pin: {fault}", errors={"pin": [fault]})
    return dataclasses.replace(lock, digest=pin and _digest(vault, pin), length=len(pin), attempts=0)


def _digest(vault: Vault, pin: str) -> str:
    """Keyed, since a plain hash of a few digits is guessed at once."""
    return hmac.digest(vault.derive("channel PIN"), pin.encode(errors="replace"), "sha256").hex()

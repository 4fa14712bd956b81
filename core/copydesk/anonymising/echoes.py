"""What has been put back into the replies to one user.

A reply travels on to subagents, judges, memory and later turns without the label or the page that gave its
values away, so they could not be found again.
"""

import contextlib
import json
import threading
from collections.abc import Mapping
from uuid import UUID

from copydesk.anonymising.placeholders import Kind
from copydesk.errors import CopydeskError
from copydesk.records.store import RESERVED, Collection
from copydesk.storage import Database, UnitOfWork
from copydesk.vault import Vault

MAX_ECHOES = 500
_KEY = "latest"


class Echoes:
    """For calls that are nobody's. They last as long as their model."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kinds: dict[str, Kind] = {}

    def latest(self) -> Mapping[str, Kind]:
        return self._kinds

    def add(self, restored: Mapping[str, Kind]) -> None:
        with self._lock:
            self._kinds = _joined(self._kinds, restored)


class KeptEchoes:
    """Sealed in the database, since the user's next turn may reach another process. They go with the user."""

    def __init__(self, database: Database, vault: Vault, user_id: UUID) -> None:
        self._database = database
        self._vault = vault
        self._collection = Collection(user_id, f"{RESERVED}echoes")

    def latest(self) -> Mapping[str, Kind]:
        with self._database.read() as uow:
            return self._read(uow)

    def add(self, restored: Mapping[str, Kind]) -> None:
        if restored:
            with self._database.jot() as uow:
                uow.memos.set(f"echoes:turn:{self._collection.owner_id}", "")
                sealed = self._vault.seal(json.dumps(_joined(self._read(uow), restored)))
                uow.records.put(self._collection, _KEY, {"sealed": sealed})

    def _read(self, uow: UnitOfWork) -> dict[str, Kind]:
        if record := uow.records.get(self._collection, _KEY):
            with contextlib.suppress(CopydeskError):  # Their key is lost.
                return dict(json.loads(self._vault.unseal(record["sealed"], "What was hidden")))
        return {}


def _joined(kinds: Mapping[str, Kind], restored: Mapping[str, Kind]) -> dict[str, Kind]:
    earlier = [pair for pair in kinds.items() if pair[0] not in restored]
    return dict([*earlier, *restored.items()][-MAX_ECHOES:])

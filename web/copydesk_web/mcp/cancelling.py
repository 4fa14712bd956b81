"""A client's `notifications/cancelled`. It is a memo, since another server may have the call."""

import hashlib
import json
import time
from typing import Any

from copydesk.storage import Database, UnitOfWork

MAX_KEPT = 200
_MEMO = "mcp-cancellations"


def call_key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def cancel(database: Database, key: str) -> None:
    with database.jot() as uow:
        uow.memos.set(f"{_MEMO}:turn", "")
        others = [pair for pair in _kept(uow).items() if pair[0] != key]
        uow.memos.set(_MEMO, json.dumps(dict([*others, (key, time.time())][-MAX_KEPT:])))


def is_cancelled(database: Database, key: str, began_at: float) -> bool:
    """A client without a session uses the same ids again, so an earlier word does not count."""
    with database.read() as uow:
        return _kept(uow).get(key, 0) >= began_at


def _kept(uow: UnitOfWork) -> dict[str, float]:
    return dict(json.loads(uow.memos.get(_MEMO) or "{}"))

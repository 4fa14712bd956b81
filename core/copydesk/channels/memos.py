"""What the site keeps about its channels. It is no definition: a line must not follow a deploy."""

import json
from typing import Any
from uuid import uuid4

from copydesk.storage import UnitOfWork

Json = dict[str, Any]


def take_turn(uow: UnitOfWork) -> None:
    """Wait for whoever else is changing these memos."""
    uow.memos.set("channels:turn", uuid4().hex)


def read(uow: UnitOfWork, *names: str) -> Json:
    memo: Json = json.loads(uow.memos.get(":".join(["channels", *names])) or "{}")
    return memo


def write(uow: UnitOfWork, *names: str, memo: Json) -> None:
    uow.memos.set(":".join(["channels", *names]), json.dumps(memo))

"""What a run is told while it is under way. Orders are events of its log, so they have one order."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from copydesk.errors import InvalidInput
from copydesk.runs.run import Event
from copydesk.storage import UnitOfWork
from copydesk.values import check_json, now

ORDER = "order"
RETRIED = "retry"
"""The name of the order that a retry leaves. Its value lists the steps that are to be done again."""
MAX_ORDERS = 1000
MAX_ORDER_CHARACTERS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Order:
    """Something that a person has told a run."""

    name: str
    value: Any
    at: datetime


def add_order(uow: UnitOfWork, run_id: UUID, name: str, value: Any) -> None:
    """Lock the run first."""
    check_json([name, value], "An order")
    if len(json.dumps([name, value], ensure_ascii=False)) > MAX_ORDER_CHARACTERS:
        raise InvalidInput(f"An order may have {MAX_ORDER_CHARACTERS:,} characters. Shorten it.")
    uow.runs.add_events(run_id, [Event(ORDER, {"name": name, "value": value, "at": now().isoformat()})])


def require_own_name(name: str) -> None:
    if name == RETRIED:
        raise InvalidInput(f"Only a retry leaves an order named {RETRIED!r}. Choose another name.")


def require_room(uow: UnitOfWork, run_id: UUID) -> None:
    if len(orders_after(uow, run_id, 0)) >= MAX_ORDERS:
        raise InvalidInput(f"A run takes {MAX_ORDERS:,} orders, and this one has had them. Start another.")


def orders_after(uow: UnitOfWork, run_id: UUID, number: int) -> dict[int, Order]:
    """By the numbers of their events."""
    return {
        event.number: Order(
            name=event.data["name"], value=event.data["value"], at=datetime.fromisoformat(event.data["at"])
        )
        for event in uow.runs.events(run_id, number, None, [ORDER])
        if event.data.keys() == {"name", "value", "at"}  # A workflow may emit an `order` of its own.
    }

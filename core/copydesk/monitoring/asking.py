"""The request that a thread is answering, as logs and traces know it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.trace import Span

    from copydesk.accounts.actor import Actor


@dataclass(frozen=True, slots=True)
class Asking:
    id: str
    began: float
    actor: Callable[[], "Actor | None"]
    """None until the request has been identified."""
    span: "Span | None" = None


current_request: ContextVar[Asking | None] = ContextVar("current_request", default=None)

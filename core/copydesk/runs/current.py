from contextvars import ContextVar
from uuid import UUID

current_run: ContextVar[UUID | None] = ContextVar("current_run", default=None)
"""Set on every thread that works for a run."""

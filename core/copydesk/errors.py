"""Errors that reach a person. Each message names the thing and the cure."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID


class CopydeskError(Exception):
    """A failure that is shown as its message, without a traceback."""

    code = "failed"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code


_Error = TypeVar("_Error", bound=CopydeskError)


def with_command(error: _Error, advice: str) -> _Error:
    """Only the command line prints the advice. A page or the API shows the message alone."""
    error.add_note(advice)
    return error


class InvalidInput(CopydeskError):
    """Whoever supplied the input must correct it. `errors` maps each field to its faults."""

    code = "invalid"

    def __init__(self, message: str, *, errors: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.errors = dict(errors or {})


class InUse(InvalidInput):
    """It cannot be deleted while `users` need it."""

    code = "in_use"

    def __init__(self, message: str, users: Sequence[Mapping[str, str]]) -> None:
        super().__init__(message)
        self.users = list(users)


class NotFound(CopydeskError):
    """The thing does not exist, or the actor may not know that it does."""

    code = "not_found"


class Forbidden(CopydeskError):
    """The actor lacks the right."""

    code = "forbidden"


class Throttled(CopydeskError):
    """There were too many attempts. Another may be made in `retry_after` seconds."""

    code = "throttled"

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Clash:
    """One place where two edits cannot both be kept. `field` is None for the page as a whole."""

    path: str
    field: str | None
    reason: str
    change_id: UUID | None = None

    def __str__(self) -> str:
        return f"{self.path} ({self.field}): {self.reason}" if self.field else f"{self.path}: {self.reason}"


class Conflict(CopydeskError):
    """Someone else's work is in the way, and nothing was written."""

    code = "conflict"

    def __init__(self, message: str, clashes: Sequence[Clash] = (), *, code: str | None = None) -> None:
        super().__init__(message, code=code)
        self.clashes = list(clashes)


class DatabaseDown(CopydeskError):
    """The database is away, full or overrun. The same work may succeed later."""

    code = "database"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message, code=code)
        if (met := outages_met.get()) is not None:
            met.append(self)


outages_met: ContextVar[list[DatabaseDown] | None] = ContextVar("outages_met", default=None)
"""Set by `unswallowed_outage`."""


class ModelError(CopydeskError):
    """A model call failed, or its reply cannot be used.

    Providers never retry. They set `retryable` where the same call may succeed later, with `retry_after`
    in seconds if the server named a time. They use the codes `unreachable`, `timeout`, `unauthorized`,
    `unavailable` (no such model, or it cannot be loaded), `rate_limited`, `interrupted`, `too_long` and,
    for anything else that the server reports, `model_error`.
    """

    code = "model_error"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        retryable: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message, code=code)
        self.retryable = retryable
        self.retry_after = retry_after


class Unavailable(CopydeskError):
    """An optional part is not installed, or is switched off. Over HTTP it is a 501."""

    code = "unavailable"

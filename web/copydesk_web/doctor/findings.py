"""What a check says."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from copydesk.errors import CopydeskError

Status = Literal["ok", "note", "warning", "failure"]
Verdict = tuple[Status, str]
"""Unless it is `ok`, its text ends with what to do."""


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    message: str


def findings(check: Callable[..., Iterable[Verdict]], *arguments: object) -> list[Finding]:
    """A check that raises has failed, and the others go on."""
    verdicts: list[Verdict] = []
    try:
        verdicts.extend(check(*arguments))
    except Exception as error:
        verdicts.append(("failure", _explained(error)))
    return [Finding(check.__name__, *verdict) for verdict in verdicts]


def _explained(error: Exception) -> str:
    if isinstance(error, CopydeskError):
        return error.message
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} cannot be used: {error.strerror}. Check its permissions."
    # Its own message may quote a secret.
    return f"The check broke off with {type(error).__name__}. Mend the other failures, and look again."

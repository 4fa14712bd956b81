"""What a plugin implements to give guardrails something to look for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import UUID

if TYPE_CHECKING:
    from copydesk.providers.model import Model


@dataclass(frozen=True, kw_only=True)
class Inspection:
    """One text to look at."""

    text: str
    config: Any
    """The rule's config, as an instance of the evaluator's `config` class."""
    model: Callable[[UUID | None], "Model"]
    """The model of a profile, or of the default one. Its calls are metered, and pass no guardrail."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    span: tuple[int, int] | None = None
    """Where it starts and ends. Without one it is about the whole text, and cannot be redacted."""
    reason: str = ""
    """For the audit log. Users see only the rule's name."""


@dataclass(frozen=True, kw_only=True)
class Evaluator:
    """A kind of guardrail rule. If `find` raises, a rule that blocks or redacts stops the text."""

    id: str
    name: str
    description: str = ""
    config: type
    """A dataclass for what a rule sets."""
    find: Callable[[Inspection], Iterable[Finding]]
    settled: Callable[[Inspection, int], int] | None = None
    """Lets replies stream: where, at the earliest, a finding could start that more text might add or alter.

    It is given an unfinished text, and what it answered for a shorter beginning of that text, or 0.
    Without it, a reply is held back until it is whole.
    """

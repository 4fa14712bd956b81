"""Gathering what a plan finds, so that one answer lists it all."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from copydesk.values import storable
from copydesk_deploy.plan import Dispute, FieldChange, Finding, Trial


@dataclass(frozen=True)
class Subject:
    """What a finding is about."""

    kind: str | None = None
    alias: str | None = None
    file: str | None = None

    def __str__(self) -> str:
        return f"the {self.kind}" if self.alias == self.kind else f"the {self.kind} {self.alias!r:.120}"

    @property
    def title(self) -> str:
        """For the start of a sentence."""
        return f"T{str(self)[1:]}"


@dataclass(frozen=True)
class Report:
    problems: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    conflicts: list[Dispute] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    evals: list[Trial] = field(default_factory=list)

    def problem(self, code: str, about: Subject, message: str) -> None:
        self.problems.append(_finding(code, about, message))

    def warn(self, code: str, about: Subject, message: str, fields: Iterable[FieldChange] = ()) -> None:
        self.warnings.append(_finding(code, about, message, fields))


def _finding(code: str, about: Subject, message: str, fields: Iterable[FieldChange] = ()) -> Finding:
    """A faulty file is quoted, and may hold characters that JSON cannot carry."""
    names = {key: storable(value) for key, value in vars(about).items() if value}
    return Finding(code=code, message=storable(message), fields=list(fields), **names)

"""What is asked of a deploy, and what it answers."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import UUID

from marshmallow import ValidationError
from marshmallow.validate import Length

from copydesk.deployments.store import Action
from copydesk.schemas import Restricts
from copydesk_deploy.planning.merging import Side

MAX_FILES = 50_000
MAX_BYTES = 200_000_000

Names = Annotated[list[Annotated[str, Length(1, 200)]], Length(max=MAX_FILES)]
Fingerprint = Annotated[str | None, Length(max=200), Restricts, "A plan's. Refused unless that still holds."]
Status = Literal["ready", "applied", "blocked", "conflicted", "stale"]


@dataclass(frozen=True, kw_only=True)
class Selection:
    format: Literal["json", "uda"] = "json"
    agents: Annotated[Names, "Only these, and all that they depend on."] = field(default_factory=list)
    with_tests: Annotated[bool, "The tests of those agents too."] = False


@dataclass(frozen=True, kw_only=True)
class Export:
    files: Annotated[dict[str, str], "Each one's text by its name."]
    whole_kinds: Annotated[list[str], "Those of which it holds every definition."] = field(
        default_factory=list
    )
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Source:
    files: Annotated[dict[str, str], Length(max=MAX_FILES), "Artifacts and overrides: each text by its name."]
    unreadable: Annotated[dict[str, str], Length(max=MAX_FILES), "Why each of these cannot be sent."] = field(
        default_factory=dict
    )
    others: Annotated[int, "How many files were left, as none of Copydesk's business."] = 0


@dataclass(frozen=True, kw_only=True)
class Options:
    prefer: Annotated[Side | None, "Which side wins a conflict."] = None
    prune: Annotated[bool, "Delete what earlier deploys created, if it has no artifact."] = False
    strict: Annotated[bool, Restricts, "Warnings stop the plan too."] = False
    reset: Annotated[Names, "Definitions, such as `agent.editor`, whose drift is given up."] = field(
        default_factory=list
    )
    require_evals: Annotated[bool, Restricts, "The tests of whatever changes must pass first."] = False
    environment: Annotated[str | None, Length(max=100), "Whose overrides apply, if not the site's own."] = (
        None
    )


class _Write:
    @staticmethod
    def prepare(data: dict[str, Any]) -> dict[str, Any]:
        """Unknown keys are ignored, but ignoring this one would write what was only to be shown."""
        if any(key.casefold().replace("_", "").replace("-", "") == "dryrun" for key in data):
            raise ValidationError(
                "There is no such field. The routes that end in /plan write nothing.", "dryRun"
            )
        return data


@dataclass(frozen=True, kw_only=True)
class Request(Options, Source, _Write):
    known_as: Annotated[
        str | None, Length(max=100), "The environment, if the site has no name of its own."
    ] = None
    fingerprint: Fingerprint = None
    message: Annotated[str, Length(max=1000), "For the history."] = ""


@dataclass(frozen=True, kw_only=True)
class Rollback(_Write):
    prefer: Annotated[Side | None, "Who wins a conflict: `source` is the state before the deploy."] = None
    fingerprint: Fingerprint = None


@dataclass(frozen=True, kw_only=True)
class FieldChange:
    """References are shown as aliases, and secrets as a mask."""

    path: str
    before: Any
    after: Any


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    message: str
    kind: str | None = None
    alias: str | None = None
    file: str | None = None
    fields: Annotated[list[FieldChange], "For drift: from the source's value to the target's."] = field(
        default_factory=list
    )


@dataclass(frozen=True, kw_only=True)
class PlannedChange:
    kind: str
    alias: str
    action: Action
    id: Annotated[UUID, "On the target."]
    fields: list[FieldChange]
    widens: Annotated[list[str], "How it lets agents do more."]


@dataclass(frozen=True, kw_only=True)
class Dispute:
    kind: str
    alias: str
    path: Annotated[str | None, "Null if one side has deleted the definition."]
    message: str
    base: Any = None
    source: Any = None
    target: Any = None


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One test, run against the planned definitions."""

    alias: str
    passed_runs: int
    total_runs: int
    is_regression: bool


@dataclass(frozen=True, kw_only=True)
class DeployPlan:
    outcome: Status
    changes: Annotated[list[PlannedChange], "Each comes after what it needs, and deletions last."]
    conflicts: list[Dispute]
    problems: list[Finding]
    warnings: list[Finding]
    notes: Annotated[list[str], "For information. They stop nothing."]
    evals: list[Trial]
    fingerprint: str
    deployment: Annotated[int | None, "Its number in the history, or that of the one to roll back."] = None

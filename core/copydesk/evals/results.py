"""The result of one run of a test, under the names that Umbraco.AI's clients know."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from copydesk.evals.definition import Severity
from copydesk.evals.transcript import Transcript
from copydesk.runs.run import Failure

Status = Literal["Passed", "Failed", "Error"]


@dataclass(frozen=True, kw_only=True)
class GraderResult:
    grader_id: UUID
    grader_name: str
    grader_type_id: str
    weight: float
    negate: bool
    severity: Severity
    passed: bool
    score: float
    reason: Annotated[str, "What the grader saw."]
    failure_message: str | None
    is_error: Annotated[bool, "Whether it could not grade at all."] = False


@dataclass(frozen=True, kw_only=True)
class TokenUsage:
    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0


@dataclass(frozen=True, kw_only=True)
class Outcome:
    output_type: Literal["Text", "JSON"]
    output_value: str
    finish_reason: Literal["stop", "blocked", "error"]
    token_usage: Annotated[TokenUsage, "Without the judges'."]


@dataclass(frozen=True, kw_only=True)
class ResultView:
    id: UUID
    test_id: UUID
    test_name: str
    test_version: int
    execution_id: Annotated[UUID, "Shared by the runs that one request made of one test."]
    batch_id: Annotated[UUID, "Shared by all the runs of one request."]
    variation_id: UUID | None
    variation_name: str | None
    run_number: Annotated[int, "From 1, within its variation."]
    position: Annotated[int, "From 0, within its execution."]
    executed_at: datetime
    executed_by_user_id: UUID
    status: Annotated[Status, "Error: it could not be run, or not be graded."] = "Error"
    error: Failure | None = None
    run_id: Annotated[UUID | None, "The rehearsal, in /runs and the audit log."] = None
    transcript_id: UUID | None = None
    profile_id: UUID | None = None
    context_ids: list[UUID] = field(default_factory=list)
    duration_ms: int = 0
    outcome: Outcome | None = None
    grader_results: list[GraderResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    score: Annotated[float, "The graders' weighted mean, from 0 to 1."] = 0
    tokens: Annotated[int, "With the judges'."] = 0
    cost: Annotated[float, "With the judges', in the site's currency."] = 0
    is_baseline: bool = False
    baseline_run_id: UUID | None = None


@dataclass(frozen=True, kw_only=True)
class Result(ResultView):
    transcript: Transcript = field(default_factory=Transcript)

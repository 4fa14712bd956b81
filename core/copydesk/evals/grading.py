"""Applying a test's graders to one rehearsal."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from copydesk import schemas
from copydesk.errors import CopydeskError
from copydesk.evals.definition import Criterion
from copydesk.evals.grader import Grade, Submission
from copydesk.evals.results import GraderResult, Status
from copydesk.evals.transcript import Transcript
from copydesk.guardrails.evaluator import Finding, Inspection
from copydesk.plugins.registry import Registry
from copydesk.providers.model import Model
from copydesk.wording import suggestion

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Grading:
    transcript: Transcript
    registry: Registry
    model: Callable[[UUID | None], Model]

    def apply(self, criterion: Criterion) -> GraderResult:
        try:
            grade = self._grade(criterion)
        except CopydeskError as error:
            return _result(criterion, False, 0, f"It could not grade. {error.message}", is_error=True)
        except (Exception, SystemExit) as error:
            log.exception("The grader %s failed.", criterion.grader_type_id)
            reason = f"It crashed with {type(error).__name__}: {error}. The site's log has the details."
            return _result(criterion, False, 0, reason, is_error=True)
        score = float(bool(grade.passed) if grade.score is None else grade.score)
        if criterion.negate:
            return _result(criterion, not grade.passed, 1 - score, grade.reason)
        return _result(criterion, bool(grade.passed), score, grade.reason)

    def _grade(self, criterion: Criterion) -> Grade:
        grader = _offered(self.registry.graders, "grader", criterion.grader_type_id)
        grade = grader.grade(
            Submission(
                question=self.transcript.messages[-1].content,
                text=self.transcript.final_output,
                tool_calls=self.transcript.tool_calls,
                edits=self.transcript.edits,
                interventions=self.transcript.interventions,
                config=schemas.load(grader.config, criterion.config, "Its config", strict=True),
                model=self.model,
                evaluate=self._evaluate,
            )
        )
        if not (isinstance(grade, Grade) and isinstance(grade.reason, str)):
            raise TypeError(f"grade must return a Grade with a reason, not {grade!r:.80}")
        return grade

    def _evaluate(self, evaluator_id: str, config: Mapping[str, Any]) -> list[Finding]:
        evaluator = _offered(self.registry.evaluators, "evaluator", evaluator_id)
        loaded: Any = schemas.load(evaluator.config, config, "The evaluator's config", strict=True)
        inspection = Inspection(text=self.transcript.final_output, config=loaded, model=self.model)
        return list(evaluator.find(inspection))


def status_of(grades: Sequence[GraderResult]) -> Status:
    if any(grade.is_error for grade in grades):
        return "Error"
    return "Passed" if all(grade.passed for grade in grades if grade.severity == "Error") else "Failed"


def score_of(grades: Sequence[GraderResult]) -> float:
    if total := sum(grade.weight for grade in grades):
        return sum(grade.score * grade.weight for grade in grades) / total
    return float(status_of(grades) == "Passed")


def _offered(table: Mapping[str, T], what: str, wanted: str) -> T:
    if wanted.casefold() not in table:
        raise CopydeskError(f"No plugin here offers the {what} {wanted!r}. {suggestion(wanted, table)}")
    return table[wanted.casefold()]


def _result(
    criterion: Criterion, passed: bool, score: float, reason: str, is_error: bool = False
) -> GraderResult:
    message = f"{reason} The test expects the opposite." if criterion.negate and not is_error else reason
    return GraderResult(
        grader_id=criterion.id,
        grader_name=criterion.name,
        grader_type_id=criterion.grader_type_id,
        weight=criterion.weight,
        negate=criterion.negate,
        severity=criterion.severity,
        passed=passed,
        score=score,
        reason=reason,
        failure_message=None if passed else message,
        is_error=is_error,
    )

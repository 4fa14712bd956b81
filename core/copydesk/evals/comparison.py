"""Setting two runs, or two variations, side by side."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from copydesk.errors import NotFound
from copydesk.evals.metrics import Execution, Metrics, VariationMetrics
from copydesk.evals.results import GraderResult, ResultView
from copydesk.evals.scorecards import Tally, Trend


@dataclass(frozen=True, kw_only=True)
class GraderComparison:
    grader_id: UUID
    grader_name: str
    baseline_result: GraderResult | None
    comparison_result: GraderResult | None
    changed: bool
    score_change: float


@dataclass(frozen=True, kw_only=True)
class RunComparison:
    baseline_run: ResultView
    comparison_run: ResultView
    is_regression: bool
    is_improvement: bool
    duration_change_ms: int
    grader_comparisons: list[GraderComparison]


@dataclass(frozen=True, kw_only=True)
class VariationComparison:
    source_variation_name: str
    source_metrics: Metrics
    comparison_variation_name: str
    comparison_metrics: Metrics
    pass_rate_delta: float
    average_duration_delta_ms: float
    is_regression: bool
    is_improvement: bool


@dataclass(frozen=True)
class GraderTrend:
    """How often one grader passed one variation, in the baseline and now."""

    variation_name: str | None
    grader_name: str
    before: Tally | None
    after: Tally | None

    @property
    def trend(self) -> Trend | None:
        return self.after.against(self.before) if self.before and self.after else None


def grader_trends(old: Sequence[ResultView], new: Sequence[ResultView]) -> list[GraderTrend]:
    """Regressions first, then improvements. A run that could not be graded passed no grader."""
    before, after = _tallies(old), _tallies(new)
    trends = [GraderTrend(*key, before.get(key), after.get(key)) for key in after | before]
    return sorted(trends, key=lambda each: ("worse", "better", None, "same").index(each.trend))


def _tallies(results: Sequence[ResultView]) -> dict[tuple[str | None, str], Tally]:
    runs = collections.Counter(result.variation_name for result in results)
    passed: collections.Counter[tuple[str | None, str]] = collections.Counter()
    for result in results:
        failed = {grade.grader_name for grade in result.grader_results if not grade.passed}
        for name in dict.fromkeys(grade.grader_name for grade in result.grader_results):
            passed[result.variation_name, name] += name not in failed
    return {key: Tally(passes, runs[key[0]]) for key, passes in passed.items()}


def compare_runs(old: ResultView, new: ResultView) -> RunComparison:
    unpaired, pairs = list(old.grader_results), []
    for after in new.grader_results:
        # A grader that is saved without its id gets a new one.
        same = [each for each in unpaired if each.grader_id == after.grader_id] or [
            each for each in unpaired if each.grader_name == after.grader_name
        ]
        before = unpaired.pop(unpaired.index(same[0])) if same else None
        pairs.append(_paired(after, before, after))
    return RunComparison(
        baseline_run=old,
        comparison_run=new,
        is_regression=old.status == "Passed" != new.status,
        is_improvement=old.status != "Passed" == new.status,
        duration_change_ms=new.duration_ms - old.duration_ms,
        grader_comparisons=[*pairs, *(_paired(gone, gone, None) for gone in unpaired)],
    )


def compare_variations(
    execution: Execution, source_id: UUID | None, other_id: UUID | None
) -> VariationComparison:
    """An id of None is the test as it stands."""
    source, other = _part(execution, source_id), _part(execution, other_id)
    change = other.metrics.pass_rate - source.metrics.pass_rate
    return VariationComparison(
        source_variation_name=source.variation_name or "Default",
        source_metrics=source.metrics,
        comparison_variation_name=other.variation_name or "Default",
        comparison_metrics=other.metrics,
        pass_rate_delta=change,
        average_duration_delta_ms=other.metrics.average_duration_ms - source.metrics.average_duration_ms,
        is_regression=change < 0,
        is_improvement=change > 0,
    )


def _paired(
    grader: GraderResult, before: GraderResult | None, after: GraderResult | None
) -> GraderComparison:
    return GraderComparison(
        grader_id=grader.grader_id,
        grader_name=grader.grader_name,
        baseline_result=before,
        comparison_result=after,
        changed=(before and before.passed) != (after and after.passed),
        score_change=after.score - before.score if before and after else 0,
    )


def _part(execution: Execution, variation_id: UUID | None) -> VariationMetrics:
    for part in execution.parts:
        if part.variation_id == variation_id:
            return part
    raise NotFound(f"This execution has no variation {variation_id}. Its variationMetrics list them.")

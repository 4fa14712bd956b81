"""Summing up the repeats of a test, and setting them against its baseline."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated
from uuid import UUID

from copydesk.evals.results import ResultView

_ROUNDING = 1e-9  # 0.8 - 0.1 is a little more than 0.7.


@dataclass(frozen=True, kw_only=True)
class Metrics:
    test_id: UUID
    total_runs: int
    passed_runs: int
    pass_rate: float
    pass_at_k: Annotated[float, "1 if any run passed. Under Umbraco's base path, the pass rate."]
    pass_to_the_k: Annotated[float, "1 if every run passed."]
    score: Annotated[float, "The mean."]
    average_duration_ms: float
    tokens: int
    cost: float
    run_ids: list[UUID]


@dataclass(frozen=True, kw_only=True)
class VariationMetrics:
    variation_id: UUID | None
    variation_name: Annotated[str | None, "Null for the test as it stands."]
    metrics: Metrics
    baseline_pass_rate: float | None
    is_regression: bool


@dataclass(frozen=True, kw_only=True)
class Execution:
    """All the runs that one request made of one test."""

    test_id: UUID
    execution_id: UUID
    batch_id: UUID
    default_metrics: Metrics
    variation_metrics: list[VariationMetrics]
    aggregate_metrics: Metrics
    baseline_execution_id: UUID | None
    baseline_pass_rate: Annotated[float | None, "Of the test as it stands."]
    is_default_regression: bool
    is_regression: Annotated[bool, "Whether the test or any variation has regressed."]
    runs: Sequence[ResultView]

    @property
    def parts(self) -> list[VariationMetrics]:
        """The test as it stands, then its variations."""
        default = VariationMetrics(
            variation_id=None,
            variation_name=None,
            metrics=self.default_metrics,
            baseline_pass_rate=self.baseline_pass_rate,
            is_regression=self.is_default_regression,
        )
        return [default, *self.variation_metrics]


@dataclass(frozen=True)
class Batch:
    results: Annotated[dict[UUID, Execution], "By the test's id."]

    @staticmethod
    def of(executions: Iterable[Execution]) -> "Batch":
        return Batch({execution.test_id: execution for execution in executions})


def summed_up(
    results: Sequence[ResultView], baseline: Sequence[ResultView], tolerance: float = 0
) -> Execution:
    first = results[0]
    default, *variations = (
        _against(_named(results, name), _named(baseline, name), tolerance)
        for name in dict.fromkeys(result.variation_name for result in results)
    )
    return Execution(
        test_id=first.test_id,
        execution_id=first.execution_id,
        batch_id=first.batch_id,
        default_metrics=default.metrics,
        variation_metrics=variations,
        aggregate_metrics=_measured(results),
        baseline_execution_id=baseline[0].execution_id if baseline else None,
        baseline_pass_rate=default.baseline_pass_rate,
        is_default_regression=default.is_regression,
        is_regression=any(part.is_regression for part in (default, *variations)),
        runs=results,
    )


def _named(results: Sequence[ResultView], name: str | None) -> list[ResultView]:
    """By name, since a variation that is saved without its id gets a new one."""
    return [result for result in results if result.variation_name == name]


def _against(
    results: Sequence[ResultView], baseline: Sequence[ResultView], tolerance: float
) -> VariationMetrics:
    metrics, before = _measured(results), _measured(baseline).pass_rate if baseline else None
    least = 1 if before is None else before - tolerance
    return VariationMetrics(
        variation_id=results[0].variation_id,
        variation_name=results[0].variation_name,
        metrics=metrics,
        baseline_pass_rate=before,
        is_regression=metrics.pass_rate < least - _ROUNDING,
    )


def _measured(results: Sequence[ResultView]) -> Metrics:
    passes = [result.status == "Passed" for result in results]
    return Metrics(
        test_id=results[0].test_id,
        total_runs=len(passes),
        passed_runs=sum(passes),
        pass_rate=fmean(passes),
        pass_at_k=float(any(passes)),
        pass_to_the_k=float(all(passes)),
        score=fmean(result.score for result in results),
        average_duration_ms=fmean(result.duration_ms for result in results),
        tokens=sum(result.tokens for result in results),
        cost=sum(result.cost for result in results),
        run_ids=[result.id for result in results],
    )

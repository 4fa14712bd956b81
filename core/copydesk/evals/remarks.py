"""Saying why a run of a test went as it did."""

from collections.abc import Iterator

from copydesk.evals.results import ResultView


def remarks_on(result: ResultView) -> Iterator[str]:
    if result.error:
        yield f"The run failed: {result.error.message}"
    for grade in result.grader_results:
        if not grade.passed:
            severity = (
                "" if grade.severity == "Error" or grade.is_error else f", only {grade.severity.lower()}"
            )
            yield f"{grade.grader_name} ({grade.grader_type_id}{severity}): {grade.failure_message}"
    if result.status == "Failed" and result.outcome:
        if result.outcome.finish_reason == "blocked":
            yield "A guardrail blocked the run, so there was no reply."
        elif reply := result.outcome.output_value:
            yield f"Reply: {reply[:200]!r}"
    yield from (f"Warning: {warning}" for warning in result.warnings)

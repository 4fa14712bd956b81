"""Saying how a test went, and which grader failed and why."""

import collections
import textwrap
from collections.abc import Sequence

from copydesk.evals.metrics import Execution, VariationMetrics
from copydesk.evals.remarks import remarks_on
from copydesk.wording import count
from copydesk_web.cli.output import show

MAX_REMARKS = 10


def report(alias: str, execution: Execution) -> None:
    for part in execution.parts:
        results = [result for result in execution.runs if result.variation_name == part.variation_name]
        show(_headline(alias, part))
        remarks = collections.Counter(
            remark for each in results for remark in dict.fromkeys(remarks_on(each))
        )
        for remark, times in list(remarks.items())[:MAX_REMARKS]:
            show(f"      {textwrap.shorten(remark, 400, placeholder='…')}{f' ({times} runs)' * (times > 1)}")
        if (more := len(remarks) - MAX_REMARKS) > 0:
            show(f"      And {more} more: GET /test-runs?executionId={execution.execution_id}")


def report_totals(executions: Sequence[Execution]) -> None:
    sums = [execution.aggregate_metrics for execution in executions]
    passed, total = sum(each.passed_runs for each in sums), sum(each.total_runs for each in sums)
    tokens, cost = sum(each.tokens for each in sums), sum(each.cost for each in sums)
    regressed = sum(execution.is_regression for execution in executions)
    verdict = f"{regressed} of {count(len(executions), 'test')} regressed" if regressed else "No regression"
    price = f", cost {cost:,.4f}" if cost else ""
    show(f"\n{verdict}. {passed} of {count(total, 'run')} passed, {count(tokens, 'token')}{price}.")


def _headline(alias: str, part: VariationMetrics) -> str:
    metrics, k = part.metrics, part.metrics.total_runs
    name = f"{alias} [{part.variation_name}]" if part.variation_name else alias
    facts = [f"{metrics.passed_runs} of {k} passed ({metrics.pass_rate:.0%})"]
    facts.append(
        "no baseline" if part.baseline_pass_rate is None else f"baseline {part.baseline_pass_rate:.0%}"
    )
    if k > 1:
        facts += [f"pass@{k} {metrics.pass_at_k:g}", f"pass^{k} {metrics.pass_to_the_k:g}"]
    return (
        f"{'FAIL' if part.is_regression else 'ok':4}  {name}: {', '.join(facts)}, score {metrics.score:.2f}"
    )

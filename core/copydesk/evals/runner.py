"""Rehearsing and grading cases. It stores no results, and neither test nor target need be stored."""

import dataclasses
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, Right
from copydesk.cancellation import Cancellation
from copydesk.errors import CopydeskError
from copydesk.evals.cases import Case
from copydesk.evals.grading import Grading, score_of, status_of
from copydesk.evals.judging import Judges
from copydesk.evals.openings import opening_of
from copydesk.evals.rehearsal import Rehearsal, Stage
from copydesk.evals.results import Outcome, Result, TokenUsage
from copydesk.plugins.registry import Registry
from copydesk.prompts.service import Prompts
from copydesk.providers.link import Models
from copydesk.runs.run import Failure
from copydesk.runs.service import Runs
from copydesk.runs.turns import Turns
from copydesk.values import now

MAX_AT_ONCE = 4
WAKING_SECONDS = 0.2


@dataclass(frozen=True)
class Watcher:
    """Follows the cases from another thread, and may stop them."""

    cancellation: Cancellation = field(default_factory=Cancellation)
    count: Callable[[int], object] = lambda done: None


@dataclass(frozen=True)
class Runner:
    registry: Registry
    models: Models
    turns: Turns
    runs: Runs
    prompts: Prompts

    def run(self, actor: Actor, cases: Sequence[Case], watcher: Watcher | None = None) -> Generator[Result]:
        """Yield each case's result, in order. Closing this, or interrupting it, cancels the rest."""
        actor.require(Right.ADMINISTER)
        actor.require(Right.RUN)
        at_once = min(map(self._capacity, {case.profile_id for case in cases}), default=1)
        cancellation, pool = Cancellation(), ThreadPoolExecutor(at_once, "eval")
        watcher = watcher or Watcher()
        try:
            with watcher.cancellation.interrupting(cancellation.request):
                waiting = deque(pool.submit(self._result, actor, case, cancellation) for case in cases)
                while waiting:
                    # Ctrl-C may land on another thread. This one notices only when it wakes.
                    if wait([waiting[0]], WAKING_SECONDS).done:
                        result = waiting.popleft().result()
                        watcher.count(len(cases) - len(waiting))
                        yield result
        finally:
            cancellation.request()
            pool.shutdown(cancel_futures=True)

    def _capacity(self, profile_id: UUID | None) -> int:
        try:
            return min(self.models.link(profile_id).model.concurrency, MAX_AT_ONCE)
        except Exception:
            return 1  # A case that needs this model will say what is wrong with it.

    def _result(self, actor: Actor, case: Case, cancellation: Cancellation) -> Result:
        stage = Stage(self.turns, self.runs, self.registry, actor, case.test)
        result, start = _blank(actor, case), time.monotonic()
        try:
            opening = opening_of(case, lambda wanted: self.prompts.page(actor, wanted))
            rehearsal = stage.rehearse(opening, cancellation)
        except CopydeskError as error:
            return dataclasses.replace(result, error=Failure(error.code, error.message))
        duration = time.monotonic() - start
        judges = Judges(stage, self.models, cancellation, opening.agent)
        if not rehearsal.failure:
            grading = Grading(rehearsal.transcript, self.registry, judges.model)
            grades = [grading.apply(criterion) for criterion in case.test.body.graders]
            result = dataclasses.replace(
                result, grader_results=grades, status=status_of(grades), score=score_of(grades)
            )
        runs = [rehearsal.run, *judges.runs]
        return dataclasses.replace(
            result,
            error=rehearsal.failure,
            run_id=rehearsal.run.id,
            duration_ms=round(duration * 1000),
            outcome=_outcome(rehearsal),
            transcript_id=result.id,
            transcript=rehearsal.transcript,
            warnings=rehearsal.warnings,
            tokens=sum(run.usage.input_tokens + run.usage.output_tokens for run in runs),
            cost=sum(run.cost for run in runs),
        )


def _blank(actor: Actor, case: Case) -> Result:
    return Result(
        id=uuid4(),
        test_id=case.test.id,
        test_name=case.test.name,
        test_version=case.test.version,
        execution_id=case.execution_id,
        batch_id=case.batch_id,
        variation_id=case.variation.id if case.variation else None,
        variation_name=case.variation.name if case.variation else None,
        run_number=case.number,
        position=case.position,
        executed_at=now(),
        executed_by_user_id=actor.id,
        profile_id=case.profile_id,
        context_ids=case.context_ids or [],
    )


def _outcome(rehearsal: Rehearsal) -> Outcome:
    run, usage = rehearsal.run, rehearsal.run.usage
    return Outcome(
        output_type="Text" if isinstance(run.output, str | None) else "JSON",
        output_value=rehearsal.transcript.final_output,
        finish_reason="error" if rehearsal.failure else "blocked" if run.error else "stop",
        token_usage=TokenUsage(**vars(usage), total_tokens=usage.input_tokens + usage.output_tokens),
    )

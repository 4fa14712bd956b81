"""The results that are kept, and each test's baseline among them."""

import dataclasses
import itertools
from collections.abc import Collection, Sequence
from uuid import UUID

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.definitions.lookup import get_record
from copydesk.errors import InvalidInput, NotFound
from copydesk.evals.definition import TEST
from copydesk.evals.metrics import Execution, summed_up
from copydesk.evals.results import Result
from copydesk.evals.scorecards import Scorecard, TrackRecord
from copydesk.evals.store import ResultQuery
from copydesk.guardrails.spans import with_texts
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, storable

KEPT_EXECUTIONS = 20
"""For each test, besides its baseline."""
MAX_KEPT_CHARACTERS = 20_000
"""Of each text in a result. Graders see the whole."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, actor: Actor, results: Sequence[Result], tolerance: float = 0) -> Execution:
        """Keep one execution, and drop the oldest of its test."""
        actor.require(Right.ADMINISTER)
        kept = [_fit_to_keep(result) for result in results]
        with self._database.write() as uow:
            uow.definitions.lock(kept[0].test_id)  # So that the baseline stays what it is.
            test = get_record(uow, TEST, kept[0].test_id)
            uow.evals.add(kept)
            baseline = _baseline(uow, test.id)
            spared = baseline[0].execution_id if baseline else None
            others = [each for each in uow.evals.executions(test.id) if each != spared]
            uow.evals.remove(others[KEPT_EXECUTIONS:])
            return summed_up(_marked(uow, kept), baseline, tolerance)

    def listing(
        self, actor: Actor, query: ResultQuery, skip: int = 0, take: int | None = 100
    ) -> Listing[Result]:
        """Newest first."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            found = uow.evals.listing(query, skip, take)
            return Listing(found.total, _marked(uow, found.items))

    def get(self, actor: Actor, result_id: UUID) -> Result:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return _marked(uow, [_result(uow, result_id)])[0]

    def latest(self, actor: Actor, test_id: UUID) -> Result:
        for result in self.listing(actor, ResultQuery(test_id=test_id), take=1).items:
            return result
        raise NotFound(f"The test {test_id} has no results. Run it first.")

    def execution(self, actor: Actor, execution_id: UUID) -> Execution:
        """Against the baseline as it is now."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            if results := _execution(uow, execution_id):
                return summed_up(_marked(uow, results), _baseline(uow, results[0].test_id))
        raise _gone(f"execution {execution_id}")

    def track_records(
        self, actor: Actor, test_ids: Collection[UUID], depth: int = KEPT_EXECUTIONS
    ) -> dict[UUID, TrackRecord]:
        """Each test's newest executions, and its baseline however old that is."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            setters = set(uow.evals.baseline_ids(test_ids).values())
            marks = uow.evals.marks(uow.evals.newest(test_ids, depth), setters)
        cards: dict[UUID, list[Scorecard]] = {test_id: [] for test_id in test_ids}
        baselines = {}
        for (test_id, _), own in itertools.groupby(marks, lambda mark: (mark.test_id, mark.execution_id)):
            cards[test_id].append(card := Scorecard(list(own)))
            if any(mark.id in setters for mark in card.marks):
                baselines[test_id] = card
        return {test_id: TrackRecord(kept, baselines.get(test_id)) for test_id, kept in cards.items()}

    def baseline(self, actor: Actor, test_id: UUID) -> Sequence[Result]:
        """Empty if there is none."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return _baseline(uow, test_id)

    def baseline_run_id(self, actor: Actor, test_id: UUID) -> UUID | None:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            run = _baseline_run(uow, test_id)
        return run.id if run else None

    def set_baseline(self, actor: Actor, key: str | UUID, result_id: UUID) -> None:
        """The whole execution of that run becomes the baseline. The test gets no new version."""
        actor.require(Right.ADMINISTER)
        with self._database.write() as uow:
            test, result = get_record(uow, TEST, key), _result(uow, result_id)
            uow.definitions.lock(test.id)
            if result.test_id != test.id:
                raise InvalidInput(f"The run {result_id} is of another test. Choose one of {test.alias!r}.")
            results = _execution(uow, result.execution_id)
            graded = {each.variation_name for each in results if each.status != "Error"}
            if any(each.variation_name not in graded for each in results):
                raise InvalidInput(
                    f"The test {test.alias!r}, or one of its variations, had only errors. Nothing could be"
                    " worse than that baseline: mend the errors first."
                )
            uow.evals.set_baseline(test.id, result_id)
            uow.audit.save([entries.change(actor, "test.baseline", test.id, alias=test.alias)])


def _baseline_run(uow: UnitOfWork, test_id: UUID) -> Result | None:
    result_id = uow.evals.baseline_ids([test_id]).get(test_id)
    return uow.evals.get(result_id) if result_id else None


def _baseline(uow: UnitOfWork, test_id: UUID) -> Sequence[Result]:
    run = _baseline_run(uow, test_id)
    return _execution(uow, run.execution_id) if run else []


def _execution(uow: UnitOfWork, execution_id: UUID) -> Sequence[Result]:
    return uow.evals.listing(ResultQuery(execution_id=execution_id)).items


def _result(uow: UnitOfWork, result_id: UUID) -> Result:
    if result := uow.evals.get(result_id):
        return result
    raise _gone(f"test run {result_id}")


def _gone(what: str) -> NotFound:
    return NotFound(
        f"There is no {what}. A test keeps its baseline and its last {KEPT_EXECUTIONS} executions."
    )


def _marked(uow: UnitOfWork, results: Sequence[Result]) -> list[Result]:
    baselines = {test_id: _baseline_run(uow, test_id) for test_id in {result.test_id for result in results}}
    return [
        dataclasses.replace(result, baseline_run_id=baseline.id, is_baseline=baseline.id == result.id)
        if (baseline := baselines[result.test_id])
        else result
        for result in results
    ]


def _fit_to_keep(result: Result) -> Result:
    def fitted(text: str) -> str:
        return storable(text if len(text) <= MAX_KEPT_CHARACTERS else f"{text[:MAX_KEPT_CHARACTERS]} […]")

    return schemas.load(Result, with_texts(schemas.dump(result), fitted), "The result")

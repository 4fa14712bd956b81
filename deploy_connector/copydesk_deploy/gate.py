"""Running tests against definitions that are only planned."""

import contextlib
import dataclasses
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, cast
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor
from copydesk.agents.agent import AGENT
from copydesk.definitions.definition import Kind
from copydesk.definitions.references import as_id
from copydesk.definitions.store import DefinitionStore, Record
from copydesk.evals.cases import EvalOptions, cases_of
from copydesk.evals.definition import TEST
from copydesk.evals.metrics import Execution, summed_up
from copydesk.evals.remarks import remarks_on
from copydesk.evals.service import MAX_TESTS
from copydesk.prompts.prompt import PROMPT
from copydesk.providers.profiles import SETTINGS_ID
from copydesk.site import Site
from copydesk.storage import Database, Lock, UnitOfWork
from copydesk.values import now
from copydesk.wording import some_of
from copydesk_deploy.applying import planned_record
from copydesk_deploy.layout import layout_of, values_at
from copydesk_deploy.plan import Trial
from copydesk_deploy.planning.presenting import widenings
from copydesk_deploy.planning.work import Work
from copydesk_deploy.report import Subject


def try_out(site: Site, actor: Actor, work: Work) -> None:
    """Run each test that a change bears on, and report on it. Only the runs' own log is written."""
    moment, report = now(), work.report
    planned = {each.intent.id: planned_record(each, moment) if each.after else None for each in work.changing}
    records = {key: record for key, record in (work.state.records | planned).items() if record}
    # A deploy cannot pass by retiring the very test that it would fail.
    retired = {
        record.id: record for record in _retired_tests(work) if as_id(record.body["testTargetId"]) in records
    }
    touched = _touched(records | retired, planned.keys() - retired.keys(), work)
    found = (TEST.definition(record) for record in touched if record.kind == TEST.name)
    tests = [test for test in found if test.body.is_active]
    _report_gaps(work, touched, {test.body.test_target_id for test in tests})
    if len(tests) > MAX_TESTS:
        report.problem(
            "evals", Subject(), f"That needs more than {MAX_TESTS:,} tests. Deploy fewer agents at once."
        )
        return
    batch_id, cases = uuid4(), []
    for test in tests:
        target = records[test.body.test_target_id]
        body = (PROMPT if target.kind == PROMPT.name else AGENT).definition(target).body
        cases.append(cases_of(test, body, EvalOptions(), batch_id))
    runner = site.eval_runner(cast(Database, _PlannedDatabase(site.database, planned)))
    with contextlib.closing(runner.run(actor, list(itertools.chain(*cases)))) as results:
        for test, own in zip(tests, cases, strict=True):
            baseline = site.evals.history.baseline(actor, test.id)
            _judge(test.alias, summed_up(list(itertools.islice(results, len(own))), baseline), work)


def _retired_tests(work: Work) -> Iterator[Record]:
    for each in work.changing:
        was_active = each.old and each.old.kind == TEST.name and each.old.body["isActive"]
        if each.old and was_active and not (each.after and each.after.body.is_active):
            yield each.old


def _report_gaps(work: Work, touched: Sequence[Record], tested: Collection[UUID]) -> None:
    report, changed = work.report, {each.intent.id for each in work.changing}
    untested = [each for each in touched if each.kind in (AGENT.name, PROMPT.name) and each.id not in tested]
    for record in untested:
        if record.id in changed:
            about = Subject(record.kind, record.alias)
            report.warn("untested", about, f"{about.title} changes, but has no active test.")
    if affected := [each.alias for each in untested if each.id not in changed]:
        report.warn("untested", Subject(), f"The changes bear on {some_of(affected)}, with no active test.")
    for each in work.changing:
        if each.intent.kind.name == TEST.name and (ways := widenings(each, work.state, work.names)):
            about = each.intent.about
            report.warn("untested", about, " ".join([f"{about.title} may let more pass.", *ways]))


def _judge(alias: str, execution: Execution, work: Work) -> None:
    sums, about = execution.aggregate_metrics, Subject(TEST.name, alias)
    # Whatever its baseline, a test whose model never answered has checked nothing.
    is_void = all(result.status == "Error" for result in execution.runs)
    has_failed = execution.is_regression or is_void
    work.report.evals.append(
        Trial(alias=alias, passed_runs=sums.passed_runs, total_runs=sums.total_runs, is_regression=has_failed)
    )
    if has_failed:
        failed = (result for result in execution.runs if result.status != "Passed")
        remarks = list(dict.fromkeys(remark[:400] for result in failed for remark in remarks_on(result)))
        verdict = "fewer than its baseline" if execution.baseline_execution_id else "and has no baseline"
        verdict = "since none could be graded" if is_void else verdict
        fault = f"{about.title} passed {sums.passed_runs} of {sums.total_runs} runs, {verdict}."
        work.report.problem("evals", about, " ".join([fault, *remarks[:3]]))


def _touched(records: Mapping[UUID, Record], changed: Collection[UUID], work: Work) -> list[Record]:
    """Whatever changes, and whatever uses that, however indirectly."""
    users: dict[UUID | None, list[UUID]] = {}
    for key, record in records.items():
        if kind := work.state.registry.kinds.get(record.kind):
            for used in _used(record, kind):
                users.setdefault(used, []).append(key)
    reached, waiting = set(changed), list(changed)
    while waiting:
        fresh = set(users.get(waiting.pop(), ())) - reached
        reached |= fresh
        waiting += fresh
    return sorted(
        (records[key] for key in reached & records.keys()), key=lambda record: record.alias.casefold()
    )


def _used(record: Record, kind: Kind[Any]) -> Iterator[UUID | None]:
    layout = layout_of(kind)
    yield from (as_id(name) for _, name in layout.references(record.body))
    profiles = (values_at(record.body, slot.path) for slot in layout.slots if "profile" in slot.kinds)
    # A null profile means the default one, but for a test's, which means its target's.
    if record.kind != TEST.name and any(None in values for values in profiles):
        yield SETTINGS_ID


class _PlannedStore:
    """A run finds definitions by their ids. Whatever else is asked goes to the real store."""

    def __init__(self, store: DefinitionStore, planned: Mapping[UUID, Record | None]) -> None:
        self._store = store
        self._planned = planned

    def by_id(self, definition_id: UUID) -> Record | None:
        return (
            self._planned[definition_id]
            if definition_id in self._planned
            else self._store.by_id(definition_id)
        )

    def by_ids(self, ids: Collection[UUID]) -> dict[UUID, Record]:
        return {key: record for key in ids if (record := self.by_id(key))}

    def by_alias(self, kind: str, alias: str, owner_id: UUID | None = None) -> Record | None:
        stored = self._store.by_alias(kind, alias, owner_id)
        if stored and stored.id not in self._planned:
            return stored
        wanted = kind, alias.casefold(), owner_id
        planned = filter(None, self._planned.values())
        return next(
            (each for each in planned if (each.kind, each.alias.casefold(), each.owner_id) == wanted), None
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)


class _PlannedDatabase:
    def __init__(self, database: Database, planned: Mapping[UUID, Record | None]) -> None:
        self._database = database
        self._planned = planned

    def read(self) -> contextlib.AbstractContextManager[UnitOfWork]:
        return self._planned_view(self._database.read())

    def write(self) -> contextlib.AbstractContextManager[UnitOfWork]:
        return self._planned_view(self._database.write())

    jot = write

    def try_lock(self, name: str) -> Lock | None:
        return self._database.try_lock(name)

    @contextlib.contextmanager
    def _planned_view(self, opening: contextlib.AbstractContextManager[UnitOfWork]) -> Iterator[UnitOfWork]:
        with opening as uow:
            store = cast(DefinitionStore, _PlannedStore(uow.definitions, self._planned))
            yield dataclasses.replace(uow, definitions=store)

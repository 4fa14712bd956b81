import dataclasses
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.anonymising.settings import Anonymisation
from copydesk.budgets.budget import Limit, Spending
from copydesk.content.reach import Reach
from copydesk.providers.chat import Usage, Wishes, stored_message
from copydesk.runs.run import (
    Counts,
    Event,
    Failure,
    Feature,
    PendingCall,
    Question,
    Reported,
    Run,
    RunRequest,
    RunStatus,
    StepRecord,
    StepStatus,
    Turn,
)
from copydesk.runs.store import RunFilter
from copydesk.tools.client import ClientTool
from copydesk.values import Listing, now
from copydesk_persistence.line import frequent
from copydesk_persistence.store import Insert, Row, Store, batches
from copydesk_persistence.tables.records import audit_log
from copydesk_persistence.tables.records import usage as usage_sums
from copydesk_persistence.tables.runs import change_sets, run_events, run_steps, runs

_TOTALS = ("total", "done", "failed", "skipped", "input_tokens", "output_tokens", "cost")
_COLUMNS = frozenset(runs.c.keys())
_SWEEPS_TIMED = 5
_THIS_RUN = runs.c.id == sa.bindparam("run")

_RUNS = sa.select(
    runs,
    sa.select(change_sets.c.id)
    .where(
        runs.c.staged,
        change_sets.c.conversation_id == runs.c.conversation_id,
        change_sets.c.created_at <= sa.func.coalesce(runs.c.finished_at, change_sets.c.created_at),
    )
    .order_by(change_sets.c.created_at.desc())
    .limit(1)
    .scalar_subquery()
    .label("change_set_id"),
    sa.select(sa.func.max(run_events.c.number))
    .where(run_events.c.run_id == runs.c.id)
    .scalar_subquery()
    .label("last_event"),
)
_RUN = frequent(_RUNS.where(_THIS_RUN))
# A sweep's output can take a megabyte.
_RUN_WITHOUT_OUTCOME = _RUN.with_only_columns(
    *(column for column in _RUNS.selected_columns if column.name != "outcome"), sa.null().label("outcome")
)
_STATE = frequent(sa.select(runs.c.status, runs.c.claims).where(_THIS_RUN))
_SPEND = frequent(
    runs.update()
    .where(_THIS_RUN)
    .values({name: runs.c[name] + sa.bindparam(f"more_{name}") for name in _TOTALS})
)
_FINISH_STEP = frequent(_SPEND.values(crashes=0))
_STATES = (
    sa.select(runs.c.id, runs.c.status, runs.c.claims)
    .where(runs.c.id.in_(sa.bindparam("runs", expanding=True)))
    .order_by(runs.c.id)
)
_STEPS = frequent(sa.select(run_steps).where(run_steps.c.run_id == sa.bindparam("run")))
_NAMED_STEPS = _STEPS.where(run_steps.c.name.in_(sa.bindparam("names", expanding=True)))
_IN_BACKGROUND = sa.select(runs.c.id, runs.c.attempt).where(
    runs.c.finished_at.is_(None), runs.c.status != RunStatus.WAITING, runs.c.attended_until.is_(None)
)
_ADD_EVENT = frequent(
    run_events.insert()
    .inline()
    .values(
        run_id=sa.bindparam("run"),
        number=sa.select(sa.func.coalesce(sa.func.max(run_events.c.number), 0) + 1)
        .where(run_events.c.run_id == sa.bindparam("run"))
        .scalar_subquery(),
    )
)


class SqlRuns(Store):
    def __init__(self, connection: sa.Connection, insert: Insert, *, writing: bool, process: str) -> None:
        super().__init__(connection, insert, writing=writing)
        self._process = process

    def get(self, run_id: UUID, *, outcome: bool = True) -> Run | None:
        if self._writing:  # Apart, because a read that waits for PostgreSQL's lock keeps its old subqueries.
            self._row(self._locking_kept(_STATE), run=run_id)
        row = self._row(_RUN if outcome else _RUN_WITHOUT_OUTCOME, run=run_id)
        return _run(row) if row else None

    def state(self, run_id: UUID) -> tuple[RunStatus, int]:
        row = self._connection.execute(self._locking_kept(_STATE), {"run": run_id}).one()
        return RunStatus(row.status), row.claims

    def states(self, run_ids: Collection[UUID]) -> dict[UUID, tuple[RunStatus, int]]:
        rows = self._rows(self._locking_kept(_STATES), runs=list(run_ids))
        return {row.id: (RunStatus(row.status), row.claims) for row in rows}

    def listing(
        self, viewer: tuple[UUID, Reach] | None, wanted: RunFilter, skip: int, take: int
    ) -> Listing[Run]:
        query = _RUNS.order_by(runs.c.created_at.desc())
        if wanted.statuses:
            query = query.where(runs.c.status.in_(wanted.statuses))
        for name in "user_id", "agent_id", "conversation_id", "subject":
            if value := getattr(wanted, name):
                query = query.where(runs.c[name] == value)
        if wanted.agent_ids is not None:
            query = query.where(runs.c.agent_id.in_(wanted.agent_ids))
        if wanted.subjects_of is not None:
            query = query.where(runs.c.subject.is_(None) | runs.c.user_id.in_(wanted.subjects_of))
        if wanted.in_background:
            query = query.where(sa.func.coalesce(sa.cast(runs.c.turn, sa.Text), "null") == "null")
        if viewer:
            theirs, reach = runs.c.user_id == viewer[0], viewer[1]
            known = self._connection.scalars(sa.select(runs.c.roots).where(theirs).distinct())
            covered = [roots for roots in known if all(map(reach.covers, _roots(roots)))]
            query = query.where(theirs, runs.c.roots.in_(covered))
        return self._listing(query, skip, take, _run)

    def pulses(self, user_id: UUID | None, since: datetime, take: int) -> dict[UUID, int]:
        ranks = {RunStatus.RUNNING.value: 0, RunStatus.WAITING.value: 1}
        rank = sa.case(ranks, value=runs.c.status, else_=2).label("precedence")
        query = sa.select(runs.c.id, runs.c.created_at, _RUNS.selected_columns.last_event, rank)
        query = query.where(runs.c.user_id == user_id) if user_id else query
        either = sa.union(query.where(runs.c.finished_at.is_(None)), query.where(runs.c.created_at > since))
        rows = self._rows(either.order_by("precedence", sa.desc("created_at")).limit(take))
        return {row.id: row.last_event or 0 for row in sorted(rows, key=lambda row: row.created_at)}

    def deserted(self, moment: datetime) -> list[UUID]:
        return list(self._connection.scalars(sa.select(runs.c.id).where(runs.c.attended_until < moment)))

    def desert(self, process: str, moment: datetime) -> None:
        theirs = runs.update().where(runs.c.attended_until > moment, runs.c.attended_by == process)
        self._connection.execute(theirs.values(attended_until=moment))

    def in_background(self) -> list[tuple[UUID, int]]:
        return [(row.id, row.attempt) for row in self._rows(_IN_BACKGROUND)]

    def spent(self, run_id: UUID) -> Spending:
        query = sa.select(runs.c.input_tokens + runs.c.output_tokens, runs.c.cost).where(runs.c.id == run_id)
        return Spending(*self._connection.execute(query).one())

    def save(self, run: Run) -> None:
        plain = {name: value for name, value in vars(run).items() if name in _COLUMNS}
        outcome = {"output": run.output, "error": _plain(run.error), "waiting": _plain(run.waiting)}
        nested = {
            "request": _plain(run.request),
            "outcome": outcome,
            "feature": vars(run.feature) | {"id": str(run.feature.id)},
            "turn": _plain(run.turn),
            "roots": "\n".join(run.roots),
            "attended_by": self._process if run.attended_until else None,
        }
        self._put(runs, [plain | vars(run.items) | vars(run.usage) | nested], "id")

    def advance(self, run_id: UUID, items: Counts | None, usage: Usage, cost: float) -> None:
        amounts = vars(items or Counts()) | vars(usage) | {"cost": cost}
        more = {f"more_{name}": value for name, value in amounts.items()}
        self._connection.execute(_FINISH_STEP if items else _SPEND, more | {"run": run_id})

    def mark_staged(self, run_id: UUID) -> None:
        self._connection.execute(runs.update().where(runs.c.id == run_id).values(staged=True))

    def attend(self, run_id: UUID, until: datetime) -> None:
        self._connection.execute(runs.update().where(runs.c.id == run_id).values(attended_until=until))

    def steps(self, run_id: UUID, among: Collection[str] | None = None) -> dict[str, StepRecord]:
        if among is None:
            return {row.name: _step(row) for row in self._rows(_STEPS, run=run_id)}
        found = (self._rows(_NAMED_STEPS, run=run_id, names=names) for names in batches(among))
        return {row.name: _step(row) for rows in found for row in rows}

    def kindred_steps(self, run: Run, name: str) -> list[StepRecord]:
        named = [run.id, *([UUID(run.turn.follows)] if run.turn and run.turn.follows else [])]
        kin = sa.select(runs.c.id).where(
            runs.c.id.in_(named) | (runs.c.conversation_id == run.conversation_id)
        )
        query = sa.select(run_steps).where(run_steps.c.run_id.in_(kin), run_steps.c.name == name)
        return list(map(_step, self._rows(query)))

    def items(
        self,
        run_id: UUID,
        status: StepStatus | None,
        among: Collection[str] | None,
        skip: int,
        take: int | None,
    ) -> Listing[StepRecord]:
        step = run_steps.c
        query = sa.select(run_steps).where(step.run_id == run_id, step.item.is_not(None))
        query = query.where(step.status == status) if status else query
        query = query if among is None else query.where(step.item.in_(among))
        return self._listing(query.order_by(step.item, step.name), skip, take, _step)

    def findings(self, run_ids: Collection[UUID], skip: int, take: int | None) -> Listing[Reported]:
        step = run_steps.c
        listed = step.outcome["output", "findings"]
        size = sa.func.json_array_length(listed)
        reports = sa.select(size).where(
            step.run_id.in_(run_ids),
            step.item.is_not(None),
            step.outcome["output", "findings", 0, "finding"].as_string().is_not(None),
        )
        total = self._connection.scalar(reports.with_only_columns(sa.func.sum(size))) or 0
        # Every item here has a finding, so the page lies within the first `end` of them.
        end = total if take is None else skip + take
        first = reports.with_only_columns(step.item, listed.label("listed"), size.label("size"))
        items = first.order_by(step.item, step.run_id, step.name).limit(end).subquery()
        before = sa.func.sum(items.c.size).over(order_by=items.c.item, rows=(None, 0)) - items.c.size
        placed = sa.select(items, before.label("before")).subquery()
        wanted = sa.select(placed).where(placed.c.before + placed.c.size > skip, placed.c.before < end)
        found = [
            _reported(row.item, entry)
            for row in self._rows(wanted.order_by(placed.c.before))
            for entry in row.listed[max(skip - row.before, 0) : end - row.before]
        ]
        return Listing(total, found)

    def seconds_per_item(self, agent_id: UUID, profile_id: UUID | None) -> float | None:
        sweeps = sa.select(runs.c.id).where(runs.c.agent_id == agent_id, runs.c.done > 0)
        if profile_id:
            call = audit_log.c
            sweeps = sweeps.where(sa.exists().where(call.run_id == runs.c.id, call.profile_id == profile_id))
        step, latest = run_steps.c, sweeps.order_by(runs.c.created_at.desc()).limit(_SWEEPS_TIMED)
        timed = step.run_id.in_(latest), step.item.is_not(None), step.status != StepStatus.FAILED
        mean: float | None = self._connection.scalar(sa.select(sa.func.avg(step.seconds)).where(*timed))
        return mean

    def work_of_profile(self, profile_id: UUID, since: datetime) -> tuple[Usage, float]:
        column = usage_sums.c
        query = sa.select(*map(sa.func.sum, (column.input_tokens, column.output_tokens, column.duration_ms)))
        sums = self._connection.execute(query.where(column.profile_id == profile_id, column.hour >= since))
        read, written, milliseconds = (int(each or 0) for each in sums.one())
        return Usage(read, written), milliseconds / 1000

    def add_step(self, run_id: UUID, step: StepRecord) -> None:
        plain = {name: value for name, value in vars(step).items() if name in run_steps.c}
        outcome = {"output": step.output, "error": _plain(step.error), "notes": step.notes}
        self._put(run_steps, [plain | {"run_id": run_id, "outcome": outcome}], "run_id", "name")

    def remove_step(self, run_id: UUID, name: str) -> None:
        self._delete(run_steps.c.name, [name], run_steps.c.run_id == run_id)

    def remove_failed_steps(self, run_id: UUID, among: Collection[str] | None) -> list[str]:
        failed = run_steps.delete().where(
            run_steps.c.run_id == run_id, run_steps.c.status == StepStatus.FAILED
        )
        failed = failed if among is None else failed.where(run_steps.c.name.in_(among))
        return [row.name for row in self._rows(failed.returning(run_steps.c.name))]

    def events(self, run_id: UUID, after: int, take: int | None, types: Collection[str] = ()) -> list[Event]:
        event = run_events.c
        query = sa.select(event.type, event.data, event.number).where(
            event.run_id == run_id, event.number > after
        )
        query = query.where(event.type.in_(types)) if types else query
        return [Event(*row) for row in self._rows(query.order_by(event.number).limit(take))]

    def warnings(self, run_id: UUID, take: int) -> list[str]:
        event = run_events.c
        query = sa.select(event.data).where(event.run_id == run_id, event.type == "warning")
        warned = self._connection.scalars(query.order_by(event.number).limit(take))
        return list(dict.fromkeys(str(data.get("message")) for data in warned))

    def stint(self, run_id: UUID) -> tuple[datetime, int]:
        event = run_events.c
        starts = sa.select(event.number, event.created_at).where(
            event.run_id == run_id, event.type.in_(("run.running", "items", "progress"))
        )
        number, since = self._connection.execute(starts.order_by(event.number.desc()).limit(1)).one()
        ended = event.run_id == run_id, event.number > number, event.type.startswith("item.")
        return since, self._connection.execute(sa.select(sa.func.count()).where(*ended)).scalar_one()

    def add_events(self, run_id: UUID, events: Sequence[Event]) -> None:
        self.add_events_of({run_id: events})

    def add_events_of(self, events: Mapping[UUID, Sequence[Event]]) -> None:
        moment = now()
        rows = [
            {"run": run_id, "type": event.type, "data": event.data, "created_at": moment}
            for run_id, of_run in events.items()
            for event in of_run
        ]
        if rows:
            self._connection.execute(_ADD_EVENT, rows)


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, without its copy of every value."""
    if hasattr(value, "__dataclass_fields__"):
        return {name: _plain(each) for name, each in vars(value).items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _run(row: Row) -> Run:
    outcome, budget = row.outcome or dict.fromkeys(("output", "error", "waiting")), row.request.get("budget")
    return Run(
        id=row.id,
        user_id=row.user_id,
        agent_id=row.agent_id,
        title=row.title,
        feature=_feature(row),
        request=RunRequest(**row.request | {"budget": budget and Limit(**budget)}),
        status=RunStatus(row.status),
        output=outcome["output"],
        error=outcome["error"] and Failure(**outcome["error"]),
        waiting=outcome["waiting"] and _question(outcome["waiting"]),
        change_set_id=row.change_set_id,
        items=Counts(total=row.total, done=row.done, failed=row.failed, skipped=row.skipped),
        usage=Usage(row.input_tokens, row.output_tokens),
        created_at=row.created_at,
        finished_at=row.finished_at,
        cost=row.cost,
        definition=row.definition,
        conversation_id=row.conversation_id,
        roots=_roots(row.roots),
        turn=row.turn and _turn(row.turn),
        subject=row.subject,
        attended_until=row.attended_until,
        attempt=row.attempt,
        claims=row.claims,
        last_event=row.last_event or 0,
        crashes=row.crashes,
    )


def _roots(stored: str) -> tuple[str, ...]:
    return tuple(filter(None, stored.split("\n")))


def _feature(row: Row) -> Feature:
    stored = row.feature or {"type": "agent", "alias": row.request["agent"], "version": 0}
    return Feature(**stored | {"id": row.agent_id})


def _question(stored: dict[str, Any]) -> Question:
    call = stored.get("call")
    return dataclasses.replace(Question(**stored), call=PendingCall(**call) if call else None)


def _turn(stored: dict[str, Any]) -> Turn:
    return dataclasses.replace(
        Turn(**stored),
        messages=[stored_message(message) for message in stored["messages"]],
        client_tools=[ClientTool(**tool) for tool in stored["client_tools"]],
        wishes=Wishes(**stored.get("wishes", {})),
        anonymisation=Anonymisation(**hiding) if (hiding := stored.get("anonymisation")) else None,
    )


def _reported(page: str, entry: Any) -> Reported:
    given = entry if isinstance(entry, dict) else {"finding": entry}
    return Reported(
        page=page, **{key: str(given.get(key) or "") for key in ("quote", "finding", "suggestion")}
    )


def _step(row: Row) -> StepRecord:
    outcome = row.outcome
    return StepRecord(
        name=row.name,
        item=row.item,
        status=StepStatus(row.status),
        output=outcome["output"],
        error=outcome["error"] and Failure(**outcome["error"]),
        notes=outcome["notes"],
        seconds=row.seconds,
    )

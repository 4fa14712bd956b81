"""A workflow's view of its run: steps that happen once, however often the workflow is entered."""

import collections
import contextlib
import functools
import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn, TypeVar
from uuid import UUID

from copydesk.agents.progress import without_edits
from copydesk.cancellation import Cancelled
from copydesk.changesets.draft import Revision, revisions
from copydesk.errors import Conflict, CopydeskError, DatabaseDown
from copydesk.runs.applying import applies_at_once, apply_step
from copydesk.runs.context import RunContext
from copydesk.runs.current import current_run
from copydesk.runs.orders import Order, require_own_name
from copydesk.runs.outcomes import Outcome, outcomes_in
from copydesk.runs.run import (
    ANSWER,
    HELD,
    PAGES,
    PAUSED,
    STEP,
    Event,
    Failure,
    Question,
    StepRecord,
    StepStatus,
    Waiting,
)
from copydesk.runs.step import Skip, Step
from copydesk.runs.sweeping import Sweep, item_key
from copydesk.runs.trays import Tray
from copydesk.storage import UnitOfWork
from copydesk.unswallowed import unswallowed_outage
from copydesk.values import same
from copydesk.webhooks.runs import announce_run

T = TypeVar("T")
_Deed = Callable[[UnitOfWork], None]
log = logging.getLogger(__name__)


class Flow:
    """Handed to a workflow. Each step, map and question needs a name of its own."""

    def __init__(self, context: RunContext) -> None:
        self.id = context.run.id
        self.agent = context.run.feature.alias
        """The alias of the agent whose workflow this is."""
        self.settings = context.plan.job.settings
        self.inputs = context.plan.job.inputs
        self.prompt = context.plan.job.prompt
        self._context = context
        self._journal = context.journal
        self._recorded = context.recorded
        workflow = context.plan.workflow
        self._applies_steps = workflow is not None and workflow.applies_steps and applies_at_once(context.run)
        self._only_helps = self._journal.seat is not None and not self._journal.seat.leads
        self._names: set[str] = set()
        self._logged: set[str] = set()
        self._emitted: collections.Counter[str] = collections.Counter()

    def step(self, name: str, work: Callable[[Step], T], *, logged: bool = False) -> T:
        """Do `work` once and return its result, which must be JSON values, or raise its failure.

        Any thread may call it. If it is `logged`, the event `step.ended` commits together with its outcome.
        """
        key = self._claim(STEP, name)
        if logged:
            self._logged.add(key)
        if key not in self._recorded:
            self._require_leading()
            if self._journal.is_winding_down:
                raise Cancelled
        with self._noting_outage():
            record = self._recorded.get(key) or self._perform(key, None, work)
        if record.error:
            raise CopydeskError(record.error.message, code=record.error.code)
        result: T = record.output
        return result

    def map(
        self, name: str, items: Iterable[str], work: Callable[[Step, str], T], *, spreads: bool = False
    ) -> dict[str, T]:
        """Do `work` once for each item, several at a time, and return the results of those that succeed.

        An item that fails stages nothing and is listed with its reason. The run fails only if none succeeds.
        If it `spreads`, other workers may do some of the items, in their own entry into the workflow.
        `work` must then use only its step, not the flow, and hand things on only by returning them.
        """
        key = self._claim("map:", name)
        keys = {item: item_key(name, item) for item in items}
        if key not in self._recorded:
            self._require_leading()
            with self._noting_outage():
                self._journal.commit(
                    StepRecord(name=key), total=len(keys), event=Event("items", {"total": len(keys)})
                )

        def perform(item: str, tray: Tray) -> StepRecord:
            closing = functools.partial(tray.close, item=item)
            return self._perform(item_key(name, item), item, lambda step: work(step, item), closing)

        sweep = Sweep(self._context, name, perform)
        if left := {item: key for item, key in keys.items() if key not in self._recorded}:
            with self._noting_outage():
                if self._only_helps:
                    sweep.help()
                    raise Cancelled
                sweep.lead(left, spreads=spreads)
        records = {item: self._recorded[key] for item, key in keys.items()}
        results = {
            item: record.output for item, record in records.items() if record.status is StepStatus.DONE
        }
        failures = [record.error for record in records.values() if record.error]
        if failures and not results:
            raise CopydeskError(f"No item succeeded. {failures[0].message}", code=failures[0].code)
        return results

    def together(self, *branches: Callable[[], T]) -> list[T]:
        """Call functions at the same time, and return their results. Each may take steps and ask.

        If one fails or has to wait, the others are finished first. Emit from their steps, not from the flow.
        """
        with ThreadPoolExecutor(max(len(branches), 1), "run-branch") as pool:
            outcomes = [pool.submit(branch) for branch in branches]
        if errors := [error for outcome in outcomes if (error := outcome.exception())]:
            # A run that is bound to fail should not make anyone answer a question first.
            raise min(
                errors, key=lambda error: (not isinstance(error, Cancelled), isinstance(error, Waiting))
            )
        return [outcome.result() for outcome in outcomes]

    def held_back(self, step: str) -> UUID | None:
        """With `applies_steps`: the change set in which a step's edits wait, if they clashed."""
        record = self._recorded.get(HELD + STEP + step)
        return UUID(record.output) if record else None

    def pages(self) -> list[str]:
        """The paths that the run's selectors matched when this was first called."""
        if PAGES not in self._recorded:
            self._require_leading()
            paths, selectors = self._context.select_pages(), self._context.plan.selectors
            if not paths:
                hint = " Case matters." * any("contains:" in selector for selector in selectors)
                workflow = self._context.plan.workflow
                needs = " and needs this agent's work" * bool(workflow and workflow.suits)
                self._journal.warn(f"No page matches {' and '.join(selectors) or 'all'}{needs}.{hint}")
            self._keep(StepRecord(name=PAGES, output=paths))
        return list(self._recorded[PAGES].output)

    def ask(self, name: str, question: str, choices: Sequence[str] = ()) -> str:
        """Return the user's answer. Until there is one, the run waits: for days, if need be."""
        key = self._claim(ANSWER, name)
        if key not in self._recorded:
            raise Waiting(Question(name=name, text=question, choices=list(choices)))
        return str(self._recorded[key].output)

    def outcomes(self) -> dict[str, Outcome]:
        """The steps that have ended, in this attempt or an earlier one, by their names."""
        return outcomes_in(self._recorded)

    def orders(self) -> list[Order]:
        """All that the run has been told so far, oldest first. Each call looks for more."""
        return self._journal.orders()

    def wait(self, name: str, question: str, choices: Sequence[str], *, approval: bool = False) -> NoReturn:
        """Wait for any order that `orders` has not yet given. The workflow is then entered again.

        An answer to the question arrives as an order with this name. An `approval` takes the scope `review`.
        """
        require_own_name(name)
        raise Waiting(
            Question(
                reason="approval" if approval else "pause", name=name, text=question, choices=list(choices)
            )
        )

    def notify(self, name: str, text: str) -> None:
        """Tell people who are not watching, once for each name: as an event, and to `run.notice` webhooks."""
        if (key := f"notice:{name}") not in self._recorded:
            self._require_leading()
            record = self._recorded[key] = StepRecord(name=key)
            self._journal.commit(
                record,
                event=Event("notice", {"name": name, "text": text}),
                applying=functools.partial(self._announce, text),
            )

    def emit(self, event_type: str, /, **data: Any) -> None:
        """Add to the run's event log, once."""
        self._emitted[event_type] += 1
        key = f"emit:{event_type}:{self._emitted[event_type]}"
        if key not in self._recorded:
            self._require_leading()
            self._journal.commit(StepRecord(name=key), event=Event(event_type, as_json(data)))

    def _claim(self, kind: str, name: str) -> str:
        self._journal.cancellation.check()
        key = kind + name
        if key in self._names:
            raise CopydeskError(
                f"The workflow has more than one {kind[:-1]} named {name!r}. Give each its own name."
            )
        self._names.add(key)
        return key

    def _keep(
        self, record: StepRecord, edits: Sequence[Revision] = (), closing: _Deed | None = None
    ) -> StepRecord:
        if self._context.turn.is_rehearsal:
            self._report(edits)
            edits = ()
        # A retry goes on from where the step last paused, so that an approved tool does not run again.
        paused = PAUSED + record.name
        is_over = paused in self._recorded and record.status is not StepStatus.FAILED
        event = _ending(record) if record.name in self._logged else None
        if edits or is_over or event or record.item is not None:
            applying = functools.partial(self._apply, record.name) if edits and self._applies_steps else None
            replaces = paused if is_over else None
            self._journal.commit(
                record, edits, event=event, replaces=replaces, applying=applying, closing=closing
            )
        else:
            self._journal.keep(record)
        self._recorded[record.name] = record
        return record

    def _apply(self, key: str, uow: UnitOfWork) -> None:
        if held := apply_step(uow, self._context.run, key):
            self._recorded[held.name] = held

    def _announce(self, text: str, uow: UnitOfWork) -> None:
        if run := uow.runs.get(self.id):  # Afresh, for the change set that it has opened since it began.
            announce_run(uow, run, "run.notice", text)

    def _report(self, edits: Sequence[Revision]) -> None:
        for read, page in edits:
            was = read.fields if read else {}
            fields = {name: value for name, value in page.fields.items() if not same(value, was.get(name))}
            origin = read.path if read else None
            self._journal.emit(
                "rehearsed", path=page.path, origin=origin, deleted=page.deleted, fields=fields
            )

    def _perform(
        self, key: str, item: str | None, work: Callable[[Step], Any], closing: _Deed | None = None
    ) -> StepRecord:
        current_run.set(self.id)  # The thread may be one of the workflow's own.
        step, start = self._context.new_step(key, item), time.monotonic()

        def end(status: StepStatus, edits: Sequence[Revision] = (), **outcome: Any) -> StepRecord:
            seconds = round(time.monotonic() - start, 3)
            record = StepRecord(
                name=key, item=item, status=status, notes=step.notes, seconds=seconds, **outcome
            )
            return self._keep(record, edits, closing)

        try:
            # Nobody would do a chat turn's step again, so it may make the best of an outage.
            with contextlib.nullcontext() if self._context.run.attended_until else unswallowed_outage():
                output = as_json(work(step))
        except Skip as reason:
            step.note(str(reason))
            return end(StepStatus.SKIPPED)
        except DatabaseDown:  # The step is done again later.
            raise
        except Exception as error:
            self._journal.cancellation.check()  # An error that stopping caused is not the item's fault.
            return end(StepStatus.FAILED, error=describe(error))
        try:
            return end(StepStatus.DONE, revisions(step.content), output=output)
        except Conflict as error:
            if paused := self._recorded.get(PAUSED + key):
                self._journal.commit(without_edits(paused))
            return end(StepStatus.FAILED, error=describe(error))

    @contextlib.contextmanager
    def _noting_outage(self) -> Iterator[None]:
        """A workflow may take it for the failure of a step that it can do without."""
        try:
            yield
        except DatabaseDown as error:
            self._context.outage = error
            raise

    def _require_leading(self) -> None:
        """A worker that helps follows the workflow only as far as the leader has recorded it."""
        if self._only_helps:
            raise Cancelled


def _ending(record: StepRecord) -> Event:
    error = record.error.message if record.error else None
    return Event("step.ended", {"name": record.name.removeprefix(STEP), "error": error})


def as_json(value: Any) -> Any:
    """The value as it will read back after a restart, so that a workflow cannot tell the difference."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise CopydeskError(f"A workflow and its steps must return JSON values: {error}.") from error


def describe(error: BaseException) -> Failure:
    if isinstance(error, CopydeskError):
        return Failure(error.code, error.message)
    log.error("A run met an unexpected error.", exc_info=error)
    return Failure("error", f"{type(error).__name__}: {error}. The site's log has the details.")

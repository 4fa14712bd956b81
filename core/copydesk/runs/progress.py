"""How far a run has come, for somebody who watches it."""

from dataclasses import dataclass
from typing import Any

from copydesk.accounts.actor import Actor
from copydesk.runs.answers import visible_run
from copydesk.runs.run import Run, RunStatus
from copydesk.runs.trials import rest_id, trial_id_of
from copydesk.storage import UnitOfWork
from copydesk.values import now

MAX_WARNINGS = 20


@dataclass(frozen=True, kw_only=True)
class Progress:
    run: Run
    trial: Run | None
    """If the run is the rest of one."""
    rest: Run | None
    """If the run is a trial, whose rest has been started."""
    warnings: list[str]
    preparing: dict[str, Any] | None
    """Slow set-up that it is in the midst of, such as a download: `what`, `done` and `total`."""
    seconds_left: float | None
    """At its pace since it last set to work. None until that has finished an item."""


def progress_of(uow: UnitOfWork, actor: Actor, run: Run) -> Progress:
    trial_id, is_running = trial_id_of(run), run.status is RunStatus.RUNNING
    has_rest = run.request.trial and uow.runs.get(rest_id(run.id))
    latest = uow.runs.events(run.id, run.last_event - 1, 1) if is_running else []
    return Progress(
        run=run,
        trial=visible_run(uow, actor, trial_id) if trial_id else None,
        rest=visible_run(uow, actor, rest_id(run.id)) if has_rest else None,
        warnings=uow.runs.warnings(run.id, MAX_WARNINGS),
        preparing=next((event.data for event in latest if event.type == "progress"), None),
        seconds_left=_seconds_left(uow, run) if is_running else None,
    )


def _seconds_left(uow: UnitOfWork, run: Run) -> float | None:
    since, finished = uow.runs.stint(run.id)
    left = run.items.total - run.items.finished
    return (now() - since).total_seconds() * left / finished if finished and left > 0 else None

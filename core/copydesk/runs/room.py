"""Whether a user's other runs leave room for one more."""

import dataclasses

from copydesk.errors import Conflict
from copydesk.runs.plan import Plan
from copydesk.runs.run import Run, RunStatus
from copydesk.runs.store import RunFilter
from copydesk.storage import UnitOfWork
from copydesk.wording import count

_UNENDED = (RunStatus.QUEUED, RunStatus.RUNNING, RunStatus.WAITING)


def given_room(uow: UnitOfWork, run: Run, plan: Plan | None) -> Run:
    """The run with its subject. Raises `Conflict` if its workflow's limits keep it from starting."""
    workflow = plan.workflow if plan else None
    if plan is None or workflow is None or not (workflow.subject or workflow.runs_at_once):
        return run
    uow.accounts.user_known_as(run.user_id)  # A lock, or two requests at once could both find room.
    theirs = RunFilter(statuses=_UNENDED, user_id=run.user_id)
    subject = workflow.subject(plan.job) if workflow.subject else None
    if subject and uow.runs.listing(None, dataclasses.replace(theirs, subject=subject), 0, 0).total:
        raise Conflict(f"A run is already at work on {subject}. Let it end, or stop it.", code="busy")
    if workflow.runs_at_once:
        unended = uow.runs.listing(None, dataclasses.replace(theirs, agent_id=run.agent_id), 0, 0).total
        if unended >= workflow.runs_at_once(plan.job):
            raise Conflict(
                f"You have {count(unended, 'run')} of {run.feature.alias!r} under way or waiting,"
                " and may have no more. Let one end, or stop it.",
                code="too_many_runs",
            )
    return dataclasses.replace(run, subject=subject or run.subject)

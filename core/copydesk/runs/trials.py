"""Trying a request on a few pages, and then running the rest into the same change set."""

import dataclasses
from uuid import UUID, uuid5

from copydesk.accounts.actor import Actor
from copydesk.budgets.budget import Limit
from copydesk.changesets.changes import SetStatus
from copydesk.errors import Conflict, Forbidden
from copydesk.runs.run import PAGES, Run, RunRequest, RunStatus
from copydesk.storage import UnitOfWork


def rest_id(trial_id: UUID) -> UUID:
    """It follows from the trial's, so there can be only one."""
    return uuid5(trial_id, "rest")


def trial_id_of(run: Run) -> UUID | None:
    """The trial that this run is the rest of."""
    return run.conversation_id if run.id == rest_id(run.conversation_id) else None


def rest_request(uow: UnitOfWork, actor: Actor, trial: Run) -> RunRequest:
    """What the trial left to do: its failures too, and all its pages if its changes were discarded."""
    if trial.user_id != actor.id:
        raise Forbidden("Only the person who started a trial can run the rest. Start a job of your own.")
    if not trial.request.trial or trial.status is not RunStatus.COMPLETED:
        raise Conflict("Only a trial that has completed has a rest to run. Read the run again.")
    steps, request = uow.runs.steps(trial.id), trial.request
    if PAGES not in steps:
        raise Conflict("This agent does not work page by page, so the trial did the whole job.")
    failed = {step.item for step in steps.values() if step.error}
    done = [] if _was_discarded(uow, trial) else [path for path in steps[PAGES].output if path not in failed]
    if request.limit and request.limit <= len(done):
        raise Conflict("The trial did all the pages that were asked for.")
    return dataclasses.replace(
        request,
        agent=str(trial.agent_id),
        trial=False,
        except_paths=[*request.except_paths, *done],
        limit=request.limit and request.limit - len(done),
        budget=request.budget and _left_of(request.budget, trial),
    )


def _was_discarded(uow: UnitOfWork, trial: Run) -> bool:
    staged = trial.change_set_id and uow.change_sets.get(trial.change_set_id)
    return bool(staged and staged.status in (SetStatus.REJECTED, SetStatus.UNDONE))


def _left_of(limit: Limit, trial: Run) -> Limit:
    tokens = trial.usage.input_tokens + trial.usage.output_tokens
    return Limit(
        tokens=limit.tokens and max(limit.tokens - tokens, 0),
        cost=limit.cost and max(limit.cost - trial.cost, 0),
    )

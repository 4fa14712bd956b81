"""Applying a run's change set as the run or a step completes, for an agent that is set to."""

import dataclasses

from copydesk.accounts.actor import Actor
from copydesk.agents.access import decide_user
from copydesk.agents.agent import AGENT
from copydesk.changesets.changes import ChangeSet
from copydesk.changesets.service import apply_set
from copydesk.errors import Conflict, Forbidden, NotFound
from copydesk.runs.exposure import listed, sources_read
from copydesk.runs.run import HELD, Event, Run, StepRecord
from copydesk.storage import UnitOfWork


def applies_at_once(run: Run) -> bool:
    """Whether it was started that way. The agent is asked again at the end."""
    is_practice = run.request.trial or (run.turn is not None and run.turn.is_rehearsal)
    return run.feature.type == AGENT.name and bool(run.definition.get("applyAtOnce")) and not is_practice


def claim_revision(uow: UnitOfWork, run: Run, staged: ChangeSet) -> None:
    """In a set that turns share, record which revisions are this run's. A change does not say whose it is."""
    if _shares_sets(run) and applies_at_once(run):
        uow.runs.add_step(run.id, StepRecord(name=_claim(staged, staged.revision)))


def apply_own_changes(uow: UnitOfWork, run: Run) -> None:
    """Raise a `CopydeskError` that says why, if what it staged must stay pending."""
    pending = uow.change_sets.pending_of(run.conversation_id)
    if pending is None:
        return
    if _shares_sets(run):
        claims = {_claim(pending, revision) for revision in range(1, pending.revision + 1)}
        own = claims & uow.runs.steps(run.id).keys()
        if not own:
            return
        if own != claims:
            raise Conflict("The change set also holds the work of another turn or of a reviewer.")
    try:
        apply_set(uow, _applier(uow, run), pending.id)
    except NotFound as error:
        raise Forbidden("The run's user no longer reaches all the pages.") from error


def apply_step(uow: UnitOfWork, run: Run, name: str) -> StepRecord | None:
    """Apply what a step has just staged. Return the record of its being held back, if it clashes."""
    pending = None if _shares_sets(run) else uow.change_sets.pending_of(run.conversation_id)
    if pending is None:
        return None
    pending = dataclasses.replace(pending, title=f"{run.title} ({name.partition(':')[2][:100]})")
    uow.change_sets.save(pending)
    told = {"step": name, "changeSetId": str(pending.id)}
    try:
        apply_set(uow, _applier(uow, run), pending.id)
    except (Forbidden, NotFound):
        return None  # It stays staged, and the run's end says why.
    except Conflict:
        # Out of the run's conversation, so that later steps build on the person's words and are applied.
        uow.change_sets.save(dataclasses.replace(pending, conversation_id=pending.id))
        held = StepRecord(name=HELD + name, output=str(pending.id))
        uow.runs.add_step(run.id, held)
        uow.runs.add_events(run.id, [Event("held", told)])
        return held
    paths = list(dict.fromkeys(change.path for change in uow.change_sets.changes(pending.id)))
    uow.runs.add_events(run.id, [Event("applied", told | {"paths": paths})])
    return None


def _applier(uow: UnitOfWork, run: Run) -> Actor:
    record, user = uow.definitions.by_id(run.agent_id), uow.accounts.user(run.user_id)
    agent = AGENT.definition(record).body if record else None
    if agent is None or not agent.apply_at_once:
        raise Forbidden("The agent no longer applies at once.")
    if user is None:
        raise Forbidden("The run's user no longer exists.")
    if read := sources_read(uow, run):
        raise Forbidden(f"The agent has read {listed(read)}, which may have told it what to write.")
    actor = Actor(user)
    if not (standing := decide_user(agent, actor)).allowed:
        raise Forbidden(f"The agent can no longer be used. {standing.reason}")
    return actor


def _shares_sets(run: Run) -> bool:
    return run.conversation_id != run.id


def _claim(change_set: ChangeSet, revision: int) -> str:
    return f"staged:{change_set.id}:{revision}"

"""Asking the agent for another proposal for one change. `staging` puts it in the old one's place."""

import dataclasses
from dataclasses import dataclass
from typing import Literal
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import AGENT
from copydesk.audit import entries
from copydesk.changesets.access import one_change, open_set, visible_set
from copydesk.changesets.changes import Change, ChangeSet, SetStatus
from copydesk.changesets.findings import Redo, RedoState, Spent
from copydesk.content.items import Item
from copydesk.content.reach import Reach
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.merging.diff import as_text, word_diff
from copydesk.plugins.registry import Registry
from copydesk.runs.admission import requested_agent
from copydesk.runs.answers import sees
from copydesk.runs.exposure import quoting
from copydesk.runs.plan import make_plan
from copydesk.runs.run import RunRequest, RunStatus
from copydesk.runs.service import Runs
from copydesk.storage import Database, UnitOfWork
from copydesk.values import is_storable

MAX_REMARK = 2000
MAX_QUOTED = 1500
"""Of the earlier proposal. A small model needs its window for the page."""


@dataclass(frozen=True)
class Progress:
    state: Literal["working", "done", "failed"]
    remark: str
    reason: str = ""


class Redos:
    """The run is the asker's own, with their rights and on their budget."""

    def __init__(self, database: Database, registry: Registry, runs: Runs) -> None:
        self._database = database
        self._registry = registry
        self._runs = runs

    def is_offered(self, actor: Actor, change_set: ChangeSet) -> bool:
        try:
            with self._database.read() as uow:
                self._request(uow, actor, change_set, "Again.")
        except CopydeskError:
            return False
        return change_set.status is SetStatus.PENDING

    def ask(self, actor: Actor, set_id: UUID, change_id: UUID, remark: str) -> Redo:
        remark = remark.strip()
        if not (0 < len(remark) <= MAX_REMARK and is_storable(remark)):
            message = f"Say what the agent should do differently, in 1 to {MAX_REMARK:,} characters of text."
            raise InvalidInput(message, errors={"remark": [message]})
        with self._database.write() as uow:
            change_set = open_set(uow, actor, set_id, SetStatus.PENDING)
            change = one_change(uow, set_id, change_id)
            page = _starting_page(uow, actor, change)
            request = self._request(uow, actor, change_set, _brief(change, remark))
            redo = Redo(id=uuid4(), set_id=set_id, change_id=change_id, remark=remark)
            run_ids = [change_set.run_id, *(each.run_id for each in uow.change_sets.redos(set_id))]
            known = quoting(uow, (uow.runs.get(each, outcome=False) for each in run_ids if each))
            uow.change_sets.overtake_redos(set_id, change_id)
            uow.change_sets.add_redo(redo)
            uow.audit.save(
                [entries.change(actor, "changeset.redo", set_id, path=change.path, field=change.field)]
            )
        run = self._runs.start(actor, dataclasses.replace(request, paths=[page.path]), redo.id, known)
        with self._database.write() as uow:
            uow.change_sets.update_redo(redo.id, run_id=run.id)
        return dataclasses.replace(redo, run_id=run.id)

    def progress(self, actor: Actor, set_id: UUID) -> dict[UUID, Progress]:
        """Of the latest redo of each change, by the change's id."""
        with self._database.read() as uow:
            if redos := uow.change_sets.redos(set_id):
                visible_set(uow, actor, set_id)
            return {redo.change_id: _progress(uow, redo) for redo in redos}

    def spent(self, actor: Actor, set_id: UUID) -> Spent:
        """On all the redos of a set, those that failed or were overtaken too."""
        with self._database.read() as uow:
            if any(spent := uow.change_sets.spent_on_redos(set_id)):
                visible_set(uow, actor, set_id)
        return spent

    def _request(self, uow: UnitOfWork, actor: Actor, change_set: ChangeSet, brief: str) -> RunRequest:
        actor.require(Right.APPLY)
        actor.require(Right.RUN)
        first = uow.runs.get(change_set.run_id, outcome=False)
        if first is None or first.feature.type != AGENT.name:
            raise InvalidInput("No agent is known to have proposed this. Edit the change instead.")
        if first.subject:
            raise InvalidInput("This agent does not work page by page. Edit the change instead.")
        task = first.request.prompt if sees(actor, first) else ""  # What a colleague wrote is theirs.
        request = dataclasses.replace(
            first.request,
            agent=str(first.agent_id),
            prompt=f"{task}\n\n{brief}".strip(),
            each=[],
            except_paths=[],
            limit=None,
            profile=first.request.profile if first.user_id == actor.id else None,
        )
        agent = requested_agent(uow, actor, request, self._registry).agent
        if not make_plan(agent, request, self._registry).uses_model:
            raise InvalidInput(
                "This agent uses no model, so a remark changes nothing. Edit the change instead."
            )
        return request


def _starting_page(uow: UnitOfWork, actor: Actor, change: Change) -> Item:
    """The saved page that the agent was working on when it proposed the change."""
    if change.origin:
        page = uow.content.at_paths(Reach(change.space), [change.origin]).get(change.origin)
    else:
        page = uow.content.by_ids([change.item_id]).get(change.item_id)
    if change.field is None or page is None or page.deleted or not actor.reaches(page.space, page.path):
        raise InvalidInput("The agent has no saved page within your reach to start from. Edit or drop this.")
    return page


def _brief(change: Change, remark: str) -> str:
    proposal = as_text(change.after)
    if len(proposal) > MAX_QUOTED:
        passages = (
            "".join(span.text for span in hunk.spans if span.kind != "removed")
            for hunk in word_diff(change.before, change.after, context=0)
        )
        proposal = "\n…\n".join(passages)[:MAX_QUOTED] + "…"
    what = f"{change.field} of {change.path}" if change.origin else change.field
    return (
        f"A reviewer turned down this proposal for the {what}:\n“{proposal}”\n\n"
        f"Write the {what} again, and follow the reviewer's remark: {remark}"
    )


def _progress(uow: UnitOfWork, redo: Redo) -> Progress:
    if redo.state is RedoState.DONE:
        return Progress("done", redo.remark)
    run = uow.runs.get(redo.run_id) if redo.run_id else None
    if run is None:
        return Progress("failed", redo.remark, "The run did not start.")
    if run.status.is_under_way or run.waiting:
        return Progress("working", redo.remark, run.waiting.text if run.waiting else "")
    if run.error or run.status is RunStatus.CANCELLED:
        return Progress("failed", redo.remark, run.error.message if run.error else "The run was cancelled.")
    notes = [note for item in uow.runs.items(run.id, None, None, 0, 1).items for note in item.notes]
    return Progress("failed", redo.remark, " ".join(["The agent proposed nothing for this field.", *notes]))

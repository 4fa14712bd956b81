"""A subagent's view of the run that it works in."""

import dataclasses
import threading
from uuid import UUID

from copydesk import schemas
from copydesk.accounts.actor import Decision
from copydesk.agents.agent import AGENT, Agent
from copydesk.anonymising.settings import strictest
from copydesk.changesets.draft import screened_by
from copydesk.definitions.definition import Definition
from copydesk.providers.chat import Wishes
from copydesk.runs.admission import Subject
from copydesk.runs.backstage import Backstage
from copydesk.runs.context import RunContext
from copydesk.runs.equipment import Equipment
from copydesk.runs.run import Run, RunRequest
from copydesk.runs.step import Step, backstage_of
from copydesk.storage import UnitOfWork
from copydesk.tools.client import ClientTool
from copydesk.tools.tool import Tool


class SubagentContext(RunContext):
    """The same run, user and journal under another name. Whatever limits the parent limits it too."""

    def __init__(self, parent: RunContext, subagent: Definition[Agent], profile: str | None = None) -> None:
        self._parent = parent
        self.working_for = (*parent.working_for, parent.run.agent_id)
        run = _as_its_own(parent, subagent, profile)
        super().__init__(
            parent.database,
            parent.registry,
            parent.models,
            parent._search,
            parent.blobs,
            parent._mounts,
            parent.lockers,
            run,
            parent.journal,
        )
        self.recorded = parent.recorded
        self.exposure, self.holder = parent.exposure, parent.holder
        self.invented_placeholders = parent.invented_placeholders
        self.purse.outer = parent.purse

    def step_within(self, outer: Step, delegation: int) -> Step:
        """It shares the outer step's pages and notes, and is saved and staged with it."""
        self._require(self._standing())
        around = backstage_of(outer)
        backstage = Backstage(self, around.name, around.item, delegation=delegation)
        backstage.notes = around.notes
        return Step(screened_by(outer.content, backstage.screen_edit), backstage)

    def decide(self, tool: Tool | ClientTool) -> Decision:
        inherited = self._parent.decide(tool)
        return super().decide(tool) if inherited.allowed else inherited

    def decide_now(self, tool: Tool | ClientTool) -> Decision:
        inherited = self._parent.decide_now(tool)
        return super().decide_now(tool) if inherited.allowed else inherited

    def _decide_standing(self, agent: Agent | None) -> Decision:
        if self.run.agent_id not in self._parent._agent.subagent_ids:
            return Decision(False, f"It is no longer a subagent of {self._parent.run.feature.alias!r}.")
        return super()._decide_standing(agent)

    def _equip(self, uow: UnitOfWork) -> Equipment:
        own, inherited = super()._equip(uow), self._parent.equipment
        guardrails = {rule.guardrail for rule in inherited.rules}
        return dataclasses.replace(
            own,
            rules=[*inherited.rules, *(rule for rule in own.rules if rule.guardrail not in guardrails)],
            anonymisation=strictest([inherited.anonymisation, own.anonymisation]),
        )


class Staff:
    """The contexts of one agent's subagents. A sweep's items share them, and so share their budgets."""

    def __init__(self, parent: RunContext) -> None:
        self._parent = parent
        self._lock = threading.Lock()
        self._contexts: dict[UUID, SubagentContext] = {}

    def context_of(self, subagent: Definition[Agent]) -> SubagentContext:
        with self._lock:
            if subagent.id not in self._contexts:
                self._contexts[subagent.id] = SubagentContext(self._parent, subagent)
            return self._contexts[subagent.id]


def _as_its_own(parent: RunContext, subagent: Definition[Agent], profile: str | None) -> Run:
    """Never saved. Without a profile of its own, it stays on its parent's model."""
    agent, asked = subagent.body, parent.run.request
    request = RunRequest(agent=subagent.alias, prompt="Do the task that you are given.", space=asked.space)
    if agent.profile_id is None:
        agent = dataclasses.replace(agent, profile_id=parent.plan.agent.profile_id)
        request = dataclasses.replace(request, profile=asked.profile)
    if profile:
        request = dataclasses.replace(request, profile=profile)
    turn = dataclasses.replace(parent.turn, messages=[], client_tools=[], uses_memory=False, wishes=Wishes())
    return dataclasses.replace(
        parent.run,
        agent_id=subagent.id,
        feature=Subject.of(AGENT.name, subagent, agent).feature,
        definition=schemas.dump(agent),
        request=request,
        turn=turn if parent.run.turn else None,
    )

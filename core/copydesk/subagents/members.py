"""The agents that a workflow puts to work within its steps."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from copydesk.accounts.actor import Decision
from copydesk.agents.access import Place, decide_member_tool
from copydesk.agents.agent import Agent, OrchestratedConfig, StandardConfig
from copydesk.agents.loop import converse
from copydesk.agents.service import usable_agent
from copydesk.agents.standard import Role
from copydesk.agents.tool_widenings import workflow_scopes
from copydesk.changesets.draft import screened_by
from copydesk.definitions.definition import Definition
from copydesk.errors import CopydeskError
from copydesk.providers.chat import Message
from copydesk.providers.model import Model
from copydesk.runs.backstage import Backstage
from copydesk.runs.context import RunContext
from copydesk.runs.step import Step, backstage_of
from copydesk.subagents.context import SubagentContext
from copydesk.tools.client import ClientTool
from copydesk.tools.tool import Tool


@dataclass(frozen=True, kw_only=True)
class Member:
    """A standard agent, at work in one step of a workflow."""

    alias: str
    name: str
    description: str
    instructions: str
    """They are not sent by themselves, so that the workflow can fill them in or replace them."""
    model: Model
    """With the agent's profile, contexts, guardrails and budgets, on top of the run's."""
    _step: Step = field(repr=False)
    _context: "MemberContext" = field(repr=False)
    _around: Backstage = field(repr=False)

    @property
    def tools(self) -> list[str]:
        """The ids of those that it has here: its own, within the workflow's scopes."""
        return [spec.name for spec in self._context.role.toolbox().specs]

    def work(self, messages: Sequence[Message], *, schema: Mapping[str, Any] | None = None) -> str:
        """Let it call its tools until it answers, and return that text. Its edits are the step's.

        A step may do this once: after a tool's approval, the conversation goes on from where it stopped.
        """
        if self._around.has_member_at_work:  # After a pause, the first would take up the second's words.
            raise CopydeskError("A step may put only one member to work, once. Give each call its own step.")
        self._around.has_member_at_work = True
        config = dataclasses.replace(self._context.config, output_schema=dict(schema) if schema else None)
        toolbox = self._context.role.toolbox()
        return str(converse(self._step, config, toolbox, lambda: list(messages), parses=False))


class MemberContext(SubagentContext):
    def __init__(self, parent: RunContext, agent: Definition[Agent], profile: str | None) -> None:
        if not isinstance(config := agent.body.config, StandardConfig):
            raise CopydeskError(f"Only a standard agent can work in a workflow, unlike {agent.alias!r}.")
        self.config, self._definition = config, agent
        silent = dataclasses.replace(agent.body, config=dataclasses.replace(config, instructions=None))
        super().__init__(parent, dataclasses.replace(agent, body=silent), profile)

    @functools.cached_property
    def role(self) -> Role:
        return Role(self)

    def member_within(self, outer: Step) -> Member:
        self._require_standing()
        around, agent = backstage_of(outer), self._definition
        backstage = Backstage(self, around.name, around.item)
        backstage.notes = around.notes
        step = Step(screened_by(outer.content, backstage.screen_edit), backstage)
        return Member(
            alias=agent.alias,
            name=agent.name,
            description=agent.body.description or "",
            instructions=self.config.instructions or "",
            model=step.model,
            _step=step,
            _context=self,
            _around=around,
        )

    def decide(self, tool: Tool | ClientTool) -> Decision:
        bound = decide_member_tool(self._parent.plan.scopes, tool)
        return RunContext.decide(self, tool) if bound.allowed else bound

    def decide_now(self, tool: Tool | ClientTool) -> Decision:
        standing = self._parent._standing()
        bound = self._decide_bound_now(tool) if standing.allowed else standing
        return RunContext.decide_now(self, tool) if bound.allowed else bound

    def _decide_bound_now(self, tool: Tool | ClientTool) -> Decision:
        config = self._parent._agent.config
        assert isinstance(config, OrchestratedConfig)
        return decide_member_tool(workflow_scopes(config, self.registry), tool)

    def _decide_standing(self, agent: Agent | None) -> Decision:
        return RunContext._decide_standing(self, agent)  # No list of subagents names it.


def member_of(step: Step, alias: str, profile: str | None) -> Member:
    """The steps of an attempt share a member's context, and so its budgets."""
    parent = backstage_of(step).context
    with parent.hiring:
        if (alias, profile) not in parent.members:
            with parent.database.read() as uow:
                agent = usable_agent(uow, parent.actor, alias, Place(), parent.registry)
            parent.members[alias, profile] = MemberContext(parent, agent, profile)
    return parent.members[alias, profile].member_within(step)

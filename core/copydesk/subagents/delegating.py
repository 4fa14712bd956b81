"""The tool `delegate`: a conversation of a subagent's, inside one step of its parent's."""

import json
from collections.abc import Callable
from typing import Any

from copydesk.agents.progress import Delegation, Progress
from copydesk.changesets.draft import put_away
from copydesk.errors import Forbidden, InvalidInput
from copydesk.runs.context import RunContext
from copydesk.runs.run import Waiting
from copydesk.runs.step import Step, backstage_of
from copydesk.subagents.context import Staff, SubagentContext
from copydesk.tools.loop_tool import LoopTool
from copydesk.wording import suggestion

MAX_DELEGATIONS = 10
"""For one prompt or page, at all depths together."""
MAX_TASK_CHARACTERS = 100_000

Work = Callable[[Step, str, Progress], Any]
"""Carries out a task on a subagent's step, for the conversation that has delegated it."""


def delegate_tool(context: RunContext, work: Work) -> list[LoopTool]:
    """None unless the user may use one of the agent's subagents."""
    subagents = {each.alias: each for each in context.subagents}
    if not subagents:
        return []
    staff = Staff(context)

    def delegate(step: Step, progress: Progress, agent: str, task: str) -> str:
        chosen = next(
            (each for alias, each in subagents.items() if alias.casefold() == agent.casefold()), None
        )
        if chosen is None:
            raise Forbidden(f"You cannot delegate to {agent[:100]!r}. {suggestion(agent[:100], subagents)}")
        if len(task) > MAX_TASK_CHARACTERS:
            raise InvalidInput(
                f"A task may have {MAX_TASK_CHARACTERS:,} characters. Name pages by their paths."
            )
        return _delegate(step, progress, staff.context_of(chosen), task, work)

    lines = (f"- {alias}: {each.body.description or each.name}" for alias, each in subagents.items())
    description = "Hand a task to another agent, and get its answer. You see each other's edits. The agents:"
    takes: dict[str, dict[str, Any]] = {
        "agent": {"enum": list(subagents), "description": f"One of: {', '.join(subagents)}."},
        "task": {"description": "All that it needs to know. It does not see this conversation."},
    }
    return [
        LoopTool(
            id="delegate",
            scope="subagents",
            function=delegate,
            description="\n".join([description, *lines]),
            takes=takes,
        )
    ]


def _delegate(step: Step, progress: Progress, context: SubagentContext, task: str, work: Work) -> str:
    is_new = progress.delegation is None
    number = progress.delegation.number if progress.delegation else _count(progress.outermost)
    own = context.step_within(step, number)
    if is_new:
        progress.input_was_cut |= step.model.input_was_cut
        progress.delegation = Delegation(number, context.run.feature.alias, put_away(step.content))
        within = backstage_of(step).delegation
        own.emit("start", id=progress.open_calls[0].id, within=within, task=task)
    try:
        answer = work(own, task, progress)
    except Waiting:
        progress.save(step)  # A spent budget may stop it before it has saved anything.
        raise
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    progress.delegation = None
    own.emit("end", failed=False, text=text)
    return text if text.strip() else "Done."


def _count(outermost: Progress) -> int:
    if outermost.delegations >= MAX_DELEGATIONS:
        raise Forbidden(f"Work may be delegated {MAX_DELEGATIONS} times, and has been. Finish it yourself.")
    outermost.delegations += 1
    return outermost.delegations

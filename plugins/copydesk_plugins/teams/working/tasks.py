"""One task: what its agent is told, and what is made of the reply."""

import re
from datetime import UTC, datetime
from typing import Any

from copydesk import CopydeskError, Flow, Message, Model, ModelError, Step, to_json
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.ledger import Result
from copydesk_plugins.teams.plans.plan import Task, walk
from copydesk_plugins.teams.replies import read_reply
from copydesk_plugins.teams.state import State
from copydesk_plugins.teams.working.fitting import fitted
from copydesk_plugins.teams.working.forms import REPLY_FORM

OUTLINED_CHARACTERS = 200
_BEGINS_AS_REPLY = re.compile(r'(```\w*\s*)?\{\s*"(output"\s*:\s*"|artifact")')


def do_task(flow: Flow, state: State, key: str, step: Step) -> dict[str, Any]:
    if state.verdicts.get(key) == "reject":
        raise CopydeskError("It was rejected.", code="rejected")
    task = state.graph.tasks[key]
    step.emit(ledger.TASK_STARTED, task=key, agent=task.agent, at=datetime.now(UTC).isoformat())
    member = None if task.agent == state.agents[0].name else step.member(task.agent)
    model, has_tools = member.model if member else step.model, bool(member and member.tools)
    own = member.instructions if member else flow.settings.instructions
    system = f"{state.prompts().get(task.agent, own)}\n\n{REPLY_FORM}".strip()
    # Tools and what they return need room too.
    share = 0.3 if has_tools else 0.6
    context = fitted(step, model, _sections(flow, state, task), beside=system + task.description, share=share)
    step.emit(ledger.TASK_BRIEFED, task=key, instructions=system, prompt=f"{context}\n\n{task.description}")
    # A small model repeats or continues a long message, unless its task comes bare in a turn of its own.
    messages = [
        Message("system", system),
        Message("user", context),
        Message("assistant", "OK."),
        Message("user", task.description),
    ]
    text, is_cut = (member.work(messages), False) if member and has_tools else _answer(model, messages)
    step.emit(ledger.TASK_ANSWERED, task=key, agent=task.agent, text=text)
    if is_cut:
        message = "The reply stopped before its end. Ask for less, or raise the profile's maxTokens."
        raise ModelError(message, code="truncated")
    reply = read_reply(text, state.agents)
    for note in reply.notes:
        step.note(note)
    if _BEGINS_AS_REPLY.match(reply.output):
        step.note(f"The JSON that {task.agent} gave for {key} cannot be read, so it is kept as text.")
    model_id = model.calls[-1].model_id if model.calls else ""
    return to_json(Result(**vars(reply), agent=task.agent, model=model_id, finished_at=datetime.now(UTC)))


def _answer(model: Model, messages: list[Message]) -> tuple[str, bool]:
    """The reply, and whether it was cut off. Unlike `chat`, `stream` gives that too, so that it is kept."""
    reply = model.stream(messages, lambda _: None)
    return reply.message.text, reply.finish_reason == "length"


def _sections(flow: Flow, state: State, task: Task) -> dict[str, str]:
    outline = (
        f"{'  ' * len(above)}- {each.id} ({each.agent}): {each.description[:OUTLINED_CHARACTERS]}"
        for each, above in walk(state.plan.tasks)
    )
    sections = {
        "The team's goal": flow.prompt.strip() or state.plan.high_level_goal,
        f"The plan, in which your task is {task.id}": "\n".join(outline),
        "Notes for the team": state.plan.team.notes,
        **{f"Input file {name}": text for name, text in flow.inputs.texts.items()},
    }
    for need in state.graph.needs[task.id]:
        result = state.results[need]
        sections[f"The result of {need}, by {result.agent}"] = result.output
        sections |= {f"The file {file.path}, from {need}": file.content for file in result.files}
    topics = state.topics()[task.agent]
    heard = (each for each in state.messages() if each.topic in topics)
    sections["Messages"] = "\n".join(f"- {each.sender}, on {each.topic}: {each.text}" for each in heard)
    return sections

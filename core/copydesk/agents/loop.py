"""The agent loop: ask the model, run the tools that it calls, and repeat until it answers."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

from copydesk.agents.agent import StandardConfig
from copydesk.agents.calls import answer_first_call
from copydesk.agents.output import parse_output
from copydesk.agents.progress import Progress, resume
from copydesk.errors import CopydeskError, ModelError
from copydesk.providers.chat import Message
from copydesk.runs.run import StepRecord, Waiting
from copydesk.runs.step import Step, backstage_of
from copydesk.tools.toolbox import Toolbox

HANDED_OVER = "handed-over"
"""The name of the record of a turn's own messages, if it ends in calls for its client to make."""


def converse(
    step: Step,
    config: StandardConfig,
    toolbox: Toolbox,
    opening: Callable[[], list[Message]],
    outer: Progress | None = None,
    *,
    parses: bool = True,
) -> Any:
    """Return the last reply's text or, with an output schema that it `parses`, its value."""
    progress = outer.delegated(step, opening) if outer else resume(step) or Progress(opening())
    while True:
        while progress.open_calls:
            answer_first_call(step, progress, toolbox)
        if progress.is_handed_over:
            return _hand_over(step, progress)
        reply = _ask(step, progress, config, toolbox)
        if reply.tool_calls:
            progress.messages.append(reply)
            # The server's go first.
            progress.open_calls = sorted(reply.tool_calls, key=toolbox.is_for_client)
        elif parses and config.output_schema is not None:
            return parse_output(reply.text, config.output_schema)
        elif reply.text.strip() or progress.messages[-1].role == "tool":
            return reply.text
        else:
            raise ModelError("The model's reply was empty. Try again, or use another model.", code="empty")


def _hand_over(step: Step, progress: Progress) -> str:
    replies = [number for number, each in enumerate(progress.messages) if each.role == "assistant"]
    own = [dataclasses.asdict(each) for each in progress.messages[replies[-progress.model_calls] :]]
    backstage_of(step).context.journal.keep(StepRecord(name=HANDED_OVER, output=own))
    return progress.messages[replies[-1]].text


def _ask(step: Step, progress: Progress, config: StandardConfig, toolbox: Toolbox) -> Message:
    if progress.model_calls >= config.max_steps:
        raise CopydeskError(
            f"The agent was still calling tools after {config.max_steps} steps."
            " Narrow the task, or raise its maxSteps.",
            code="step_limit",
        )
    try:
        reply = step.model.chat(progress.messages, tools=toolbox.specs, schema=config.output_schema)
    except Waiting:
        if progress.model_calls:  # A budget is spent. What it paid for is kept.
            progress.save(step)
        raise
    progress.model_calls += 1
    if backstage_of(step).context.turn.wishes.calls_one_at_a_time:  # The model can make the others later.
        surplus = [call for call in reply.tool_calls if toolbox.is_for_client(call)][1:]
        kept = tuple(call for call in reply.tool_calls if all(call is not each for each in surplus))
        reply = dataclasses.replace(reply, tool_calls=kept)
    return _with_fresh_ids(reply, progress.messages)


def _with_fresh_ids(reply: Message, earlier: Sequence[Message]) -> Message:
    """Some servers call every call `call_1`, and clients tell calls apart by their ids."""
    taken, calls = {call.id for message in earlier for call in message.tool_calls}, []
    for call in reply.tool_calls:
        calls.append(dataclasses.replace(call, id=f"call_{uuid4().hex[:24]}") if call.id in taken else call)
        taken.add(call.id)
    return dataclasses.replace(reply, tool_calls=tuple(calls))

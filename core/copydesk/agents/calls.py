"""Answering one of a model's tool calls: refusing it, having it approved, handing it over or running it."""

import dataclasses
import functools
import json
from typing import Any
from uuid import UUID

from copydesk.agents.approving import outside_of, require_approval, require_approval_as_previewed
from copydesk.agents.progress import Progress
from copydesk.conversations.attaching import give_file
from copydesk.errors import CopydeskError, DatabaseDown
from copydesk.providers.chat import Message, ToolCall
from copydesk.providers.openai_wire import openai_extra
from copydesk.runs.holding import Rehearsed
from copydesk.runs.step import Step, backstage_of
from copydesk.schedules.service import Schedules
from copydesk.subagents.failing import drop_delegation
from copydesk.tools.client import ClientTool
from copydesk.tools.loop_tool import LoopTool
from copydesk.tools.names import CONTENT_SCOPES
from copydesk.tools.tool import Tool, ToolContext
from copydesk.tools.toolbox import Stuck, Toolbox, check_arguments, read_arguments, run_tool
from copydesk.unswallowed import unswallowed_outage
from copydesk.values import json_object

_REHEARSED = "This is a rehearsal, so the tool was not run. Go on as if it had worked."


def answer_first_call(step: Step, progress: Progress, toolbox: Toolbox) -> None:
    """A tool's error is its result, so that the model can correct itself."""
    step.cancellation.check()
    call, failed = progress.open_calls[0], False
    try:
        with unswallowed_outage():
            text = _result(step, progress, toolbox)
    except (Stuck, DatabaseDown):
        raise
    except CopydeskError as error:
        text, failed = f"Error: {error.message}{drop_delegation(step, progress, error)}", True
    del progress.open_calls[0]
    if text is not None:
        step.emit("tool.result", id=call.id, name=call.name, failed=failed, text=text)
        progress.messages.append(Message("tool", text, tool_call_id=call.id))
    had_effect, progress.approval, progress.has_begun = progress.has_begun, None, False
    if had_effect:
        progress.save(step)


def _result(step: Step, progress: Progress, toolbox: Toolbox) -> str | None:
    """None if the client will supply it."""
    backstage, call = backstage_of(step), progress.open_calls[0]
    if progress.has_begun:
        step.note(f"{call.name} was interrupted, so its outcome is unknown. It was not run again.")
        raise CopydeskError(
            "It was interrupted, and its outcome is unknown. Do not call it again: tell the user."
        )
    try:
        tool, arguments = _admitted(step, progress, toolbox)
    except CopydeskError:
        with backstage.tool_call(call.name, call.arguments):  # The log shows refused calls too.
            raise
    with backstage.tool_call(tool.id, progress.open_calls[0].arguments) as receipt:
        if isinstance(tool, ClientTool):
            progress.is_handed_over = True
            receipt.response = "Handed to the client."
            return None
        if isinstance(tool, LoopTool):
            check_arguments(tool, arguments)
            receipt.response = str(tool(step, progress, **arguments))
            return receipt.response
        if tool.destructive and backstage.context.turn.is_rehearsal:
            receipt.response = _REHEARSED
            return receipt.response
        if tool.destructive:
            progress.begin_effect(step, tool.id)
        try:
            receipt.response = run_tool(tool, arguments, _tool_context(step, progress, tool.id, arguments))
        except Rehearsed:
            receipt.response = _REHEARSED
        return receipt.response


def _admitted(step: Step, progress: Progress, toolbox: Toolbox) -> tuple[Tool | ClientTool, dict[str, Any]]:
    backstage, call = backstage_of(step), progress.open_calls[0]
    is_new = progress.approval is None and progress.delegation is None
    shown: dict[str, Any] | None = None
    try:
        tool, arguments = toolbox.permitted(call.name), read_arguments(call)
        # What these stage is screened. Their arguments may quote the very words that they remove.
        only_stages = isinstance(tool, Tool) and tool.scope in CONTENT_SCOPES and not tool.destructive
        if is_new and not only_stages:
            screened = backstage.guard.screen("PostGenerate", arguments, f"the arguments of {tool.id}")
            if screened != arguments:
                arguments = screened
                call = progress.open_calls[0] = dataclasses.replace(call, arguments=_spelled(arguments))
            shown = {"arguments": call.arguments}
            if isinstance(tool, ClientTool):
                shown |= {"client": True} | openai_extra(call)
    finally:
        if is_new:
            step.emit("tool.call", id=call.id, name=call.name, **shown or {"arguments": _masked(step, call)})
    if isinstance(tool, Tool) and tool.destructive:
        check_arguments(tool, arguments)
        if not backstage.context.turn.is_rehearsal:
            preview = _previewed(step, progress, tool, arguments)
            require_approval_as_previewed(step, progress, tool.id, arguments, preview)
    return tool, arguments


def _previewed(step: Step, progress: Progress, tool: Tool, arguments: dict[str, Any]) -> str:
    if tool.preview is None:
        return ""
    previewing = dataclasses.replace(tool, function=tool.preview, arguments=tool._model)
    return run_tool(previewing, arguments, _tool_context(step, progress, tool.id, arguments))


def _masked(step: Step, call: ToolCall) -> str:
    guard = backstage_of(step).guard
    return _spelled(guard.mask(json_object(call.arguments))) if guard.withholding else call.arguments


def _tool_context(step: Step, progress: Progress, tool_id: str, arguments: dict[str, Any]) -> ToolContext:
    context, outside = backstage_of(step).context, outside_of(step, progress, tool_id, arguments)
    holder = context.holder.for_call(functools.partial(progress.begin_effect, step, tool_id))

    def before_scheduling(agent_ids: set[UUID], starts_work: bool) -> None:
        # A subagent is narrowed by those it works for, and its schedule would not be.
        if agent_ids - {context.run.agent_id} or (context.working_for and starts_work):
            why = "The schedule runs with other rights than this agent has here."
            require_approval(step, progress, tool_id, arguments, why)
        outside.guard()
        holder.begin_effect()

    # Without an admin's sight of other people's schedules.
    actor = dataclasses.replace(context.actor, scopes=frozenset(["chat"]))
    return ToolContext(
        content=step.content,
        definitions=step.definitions,
        cancellation=step.cancellation,
        note=step.note,
        give_file=functools.partial(give_file, step),
        input_was_cut=step.model.input_was_cut,
        outside=outside,
        schedules=Schedules(context.database, context.registry, actor, before_scheduling),
        agent=context.run.feature.alias,
        _resources=context.equipment.briefing.on_demand,
        _lockers=context.lockers,
        _holder=holder,
    )


def _spelled(arguments: dict[str, Any]) -> str:
    return json.dumps(arguments, ensure_ascii=False)

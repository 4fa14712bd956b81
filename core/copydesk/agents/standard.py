"""How a standard agent runs: one conversation, or one for each page of a sweep."""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from copydesk.accounts.actor import Actor, Decision
from copydesk.agents.access import decide_tool
from copydesk.agents.loop import converse
from copydesk.agents.progress import Progress
from copydesk.agents.signatures import with_signatures
from copydesk.content.items import Item, texts_in
from copydesk.contexts.tools import CONTEXT_TOOLS
from copydesk.conversations.attaching import with_files
from copydesk.memory.memory import NOTING
from copydesk.memory.noting import note_facts
from copydesk.memory.recall import recalled, with_memories
from copydesk.memory.tools import MEMORY_TOOLS
from copydesk.mounts.names import is_mounted
from copydesk.ocr.pictures import legible
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import Message, Usage, estimate_tokens, uploads_of
from copydesk.providers.constrained import with_system_text
from copydesk.providers.model import TYPICAL_REPLY_TOKENS
from copydesk.runs.context import RunContext
from copydesk.runs.equipment import Equipment
from copydesk.runs.exposure import UPLOAD
from copydesk.runs.flow import Flow
from copydesk.runs.plan import Plan
from copydesk.runs.run import Turn
from copydesk.runs.step import Skip, Step, backstage_of
from copydesk.runs.workflow import Job
from copydesk.slots import fill
from copydesk.subagents.delegating import delegate_tool
from copydesk.tools.availability import Switches
from copydesk.tools.client import ClientTool
from copydesk.tools.tool import Tool
from copydesk.tools.toolbox import Toolbox


def run_standard_agent(flow: Flow, context: RunContext) -> Any:
    if context.run.feature.type == NOTING:
        return flow.step("note", note_facts)
    plan, turn, job = context.plan, context.turn, _job(context)
    role = Role(context)

    def reply(step: Step) -> Any:
        def opening() -> list[Message]:
            facts = recalled(context.memories or (), job.prompt, context.actor.reach())
            return with_memories(_opening(job, None, _sent(step, turn)), facts, backstage_of(step).guard)

        return converse(step, job.settings, role.toolbox(_screened(step, turn.client_tools)), opening)

    def work_on(step: Step, path: str) -> Any:
        def opening() -> list[Message]:
            if page := step.content.find(path):
                return _opening(job, page)
            raise Skip("The page has been moved or deleted since the run began.")

        return converse(step, job.settings, role.toolbox(), opening)

    if not plan.selectors:
        return flow.step("reply", reply)
    return next(reversed(flow.map("pages", flow.pages(), work_on, spreads=True).values()), None)


class Role:
    """The tools of the run's agent, or of one of its subagents."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._latest: tuple[object, Toolbox] | None = None
        self._subagents: dict[RunContext, Role] = {}
        remembering = () if context.memories is None else MEMORY_TOOLS
        self._more = [*context.mounted_tools(), *delegate_tool(context, self._work), *remembering]

    def toolbox(self, client_tools: Sequence[ClientTool] = ()) -> Toolbox:
        context, latest = self._context, self._latest
        grounds = context.actor, context.switches, client_tools
        if latest is None or latest[0] != grounds:  # Deciding on every tool took a tenth of a sweep's item.
            tools = _offered(context.decide, context.equipment, context.tools, client_tools, self._more)
            wanted = [tool for tool in tools if _is_wanted(tool, context.turn)]
            latest = self._latest = grounds, Toolbox(wanted, context.decide_now)
        return latest[1]

    def _work(self, step: Step, task: str, outer: Progress) -> Any:
        context, item = backstage_of(step).context, backstage_of(step).item
        role = self._subagents.get(context) or self._subagents.setdefault(context, Role(context))
        job, asked = _job(context), [Message("user", task)]
        if item:
            asked = with_system_text(asked, f"This task is about the page {item}.")
        return converse(step, job.settings, role.toolbox(), lambda: _opening(job, None, asked), outer)


def estimate_standard_agent(
    plan: Plan, actor: Actor, equipment: Equipment, registry: Registry, switches: Switches
) -> Callable[[Item | None], Usage]:
    """Assumes that an agent with tools reads the page, edits it and answers: three calls."""
    granted = _offered(lambda tool: decide_tool(plan.agent, tool, actor, switches), equipment, registry.tools)
    tools = [tool.spec for tool in granted]
    calls, offered = (3, estimate_tokens(json.dumps([vars(tool) for tool in tools]))) if tools else (1, 0)
    fixed = offered + estimate_tokens(equipment.preamble)

    def estimate(page: Item | None) -> Usage:
        opening = fixed + sum(estimate_tokens(message.text) for message in _opening(plan.job, page))
        read = sum(map(estimate_tokens, texts_in(page.fields))) if page else 0
        return Usage(calls * opening + (calls - 1) * read, calls * TYPICAL_REPLY_TOKENS)

    return estimate


def _job(context: RunContext) -> Job:
    """With what the turn asks of it."""
    turn, job = context.turn, context.plan.job
    if turn.wishes.schema is not None:
        job = dataclasses.replace(
            job, settings=dataclasses.replace(job.settings, output_schema=turn.wishes.schema)
        )
    if turn.max_steps and turn.max_steps < job.settings.max_steps:
        job = dataclasses.replace(job, settings=dataclasses.replace(job.settings, max_steps=turn.max_steps))
    return job


def _offered(
    decide: Callable[[Tool | ClientTool], Decision],
    equipment: Equipment,
    installed: Mapping[str, Tool],
    client_tools: Sequence[ClientTool] = (),
    more: Sequence[Tool] = (),
) -> list[Tool | ClientTool]:
    """A client cannot get a grant for its own tool by naming it as one of the server's."""
    idle = () if equipment.briefing.on_demand else CONTEXT_TOOLS
    tools: dict[str, Tool | ClientTool] = {key: tool for key, tool in installed.items() if tool not in idle}
    tools |= {tool.id.casefold(): tool for tool in more}
    for tool in client_tools:
        if not tool.needs_grant or not (tool.id.casefold() in installed or is_mounted(tool.id)):
            tools[tool.id.casefold()] = tool
    return [tool for tool in tools.values() if decide(tool).allowed]


def _sent(step: Step, turn: Turn) -> Sequence[Message]:
    if any(each.images or uploads_of(each) for each in turn.messages):
        step.read_outside(UPLOAD)  # For later turns: the messages are dropped when this one ends.
    return legible(step, with_files(step, with_signatures(backstage_of(step).context, turn.messages)))


def _is_wanted(tool: Tool | ClientTool, turn: Turn) -> bool:
    if isinstance(tool, ClientTool) or turn.only_tools is None:
        return turn.uses_tools
    if tool.availability == "core" and turn.only_tools:
        return True
    names = (tool.id, tool.scope, *tool.aliases, *tool.scope_aliases)
    return not set(map(str.casefold, names)).isdisjoint(map(str.casefold, turn.only_tools))


def _screened(step: Step, tools: Sequence[ClientTool]) -> list[ClientTool]:
    """What a client says of its tools reaches the model, just as its messages do."""
    said: list[Any] = [[tool.id, tool.description, dict(tool.parameters)] for tool in tools]
    screened = backstage_of(step).guard.screen("PreGenerate", said, "the request")
    return [
        dataclasses.replace(tool, description=description, parameters=parameters)
        for tool, (name, description, parameters) in zip(tools, screened, strict=True)
        if name == tool.id
    ]


def _opening(job: Job, page: Item | None, history: Sequence[Message] = ()) -> list[Message]:
    prompt = job.prompt if job.prompt.strip() else "Work on the page {{path}}."
    messages = list(history) or [
        Message("user", fill(prompt, page.fields | {"path": page.path}) if page else prompt)
    ]
    if page:
        messages = with_system_text(messages, f"This task is about the page {page.path}.")
    if (schema := job.settings.output_schema) is not None:
        messages = with_system_text(
            messages, f"Give your answer as JSON that fits this schema: {json.dumps(schema)}"
        )
    return messages

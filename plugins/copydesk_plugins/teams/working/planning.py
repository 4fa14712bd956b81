"""Asking the orchestrator for a plan, until it gives one that can be run."""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from copydesk import Flow, Message, ModelError, Step, parse_output
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.ledger import Colleague
from copydesk_plugins.teams.plans.plan import Plan, Role, walk
from copydesk_plugins.teams.plans.reading import FaultyPlan, read_plan
from copydesk_plugins.teams.working.fitting import fitted
from copydesk_plugins.teams.working.forms import PLAN_FORM, plan_schema

MAX_CORRECTIONS = 2


def make_plan(flow: Flow, step: Step, agents: Sequence[Colleague]) -> dict[str, Any]:
    plan = read_plan(flow.inputs.plan, agents) if flow.inputs.plan is not None else _ask(flow, step, agents)
    working = {task.agent for task, _ in walk(plan.tasks) if not task.subtasks}
    plan = dataclasses.replace(
        plan,
        high_level_goal=plan.high_level_goal or flow.prompt.strip(),
        roles=plan.roles
        or [Role(title=each.role, purpose=each.goal) for each in agents if each.name in working],
    )
    return {"plan": plan.as_json(), "at": datetime.now(UTC).isoformat()}


def _ask(flow: Flow, step: Step, agents: Sequence[Colleague]) -> Plan:
    opening = _opening(flow, step, agents)
    schema, sequel = plan_schema([agent.name for agent in agents]), list[Message]()
    step.emit(ledger.PLAN_ASKED, prompt="\n\n".join(message.text for message in opening))
    corrections = 0
    while True:
        reply = step.model.stream([*opening, *sequel], lambda _: None, schema=schema)
        text = reply.message.text
        step.emit(ledger.PLAN_ANSWERED, text=text)
        try:
            return read_plan(_value_in(text, is_cut=reply.finish_reason == "length"), agents)
        except FaultyPlan as faulty:
            if (corrections := corrections + 1) > MAX_CORRECTIONS:
                return _last_resort(step, text, agents, faulty)
            faults = "".join(f"\n- {fault}" for fault in faulty.faults)
        correction = f"That plan cannot be run:{faults}\nAnswer with the whole plan, corrected."
        quoted = step.model.cut(text, step.model.window // 5) if step.model.window else text
        sequel = [Message("assistant", quoted.strip() or "[Nothing.]"), Message("user", correction)]
        step.emit(ledger.PLAN_ASKED, prompt=correction)


def _opening(flow: Flow, step: Step, agents: Sequence[Colleague]) -> list[Message]:
    system = f"{flow.settings.instructions}\n\n{PLAN_FORM}".strip()
    members = [f"- {each.name}: {each.role}. {each.goal}".rstrip() for each in agents[1:]]
    sections = {
        **{f"Input file {name}": text for name, text in flow.inputs.texts.items()},
        "The agents": "\n".join([*members, f"- {agents[0].name}: You, for what suits nobody else."]),
        "The goal to plan for": flow.prompt,
    }
    return [
        Message("system", system),
        Message("user", fitted(step, step.model, sections, beside=system, share=0.5)),
    ]


def _value_in(text: str, *, is_cut: bool) -> Any:
    if is_cut:
        raise FaultyPlan(["It stopped before its end. Make it shorter."])
    try:
        return parse_output(text, {"type": ["object", "array"]})
    except ModelError as error:
        raise FaultyPlan(["It is not one whole JSON object."]) from error


def _last_resort(step: Step, text: str, agents: Sequence[Colleague], faulty: FaultyPlan) -> Plan:
    """Unknown agents alone are no reason to give up."""
    try:
        plan = read_plan(_value_in(text, is_cut=False), agents, adopting=True)
    except FaultyPlan:
        raise ModelError(
            f"The orchestrator gave no plan that can be run, in {MAX_CORRECTIONS + 1} tries."
            f" {' '.join(faulty.faults)} Retry, use another model, or write the plan yourself.",
            code="invalid_plan",
        ) from faulty
    step.note("The plan named agents who are not in the team. Their tasks went to others.")
    return plan

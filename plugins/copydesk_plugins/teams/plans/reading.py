"""Turning JSON into a plan that can be run, or into all that is wrong with it."""

import dataclasses
import graphlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from copydesk import InvalidInput
from copydesk_plugins.teams.loose import fields_of, first, list_of, text_of
from copydesk_plugins.teams.plans.graph import Graph
from copydesk_plugins.teams.plans.plan import (
    MAX_DEPTH,
    MAX_ID_LENGTH,
    MAX_TASKS,
    MAX_TEXT_LENGTH,
    Briefing,
    Plan,
    Prompt,
    Role,
    Seat,
    Subscription,
    Task,
    seat_named,
    walk,
)

MAX_FAULTS = 20
MAX_LISTED = 100
"""How many roles, prompts, subscriptions and topics of one subscription are read."""

_ID = re.compile(rf"[^\W_][\w.-]{{0,{MAX_ID_LENGTH - 1}}}")
"""An id becomes part of file names."""


class FaultyPlan(InvalidInput):
    def __init__(self, faults: Sequence[str]) -> None:
        self.faults = list(dict.fromkeys(faults))[:MAX_FAULTS]
        super().__init__(f"The plan cannot be run. {' '.join(self.faults)}", errors={"plan": self.faults})


def read_plan(value: Any, seats: Sequence[Seat], *, adopting: bool = False) -> Plan:
    """Raises `FaultyPlan`. The first seat is the orchestrator's, who does the tasks that name no agent.

    With `adopting`, it also does those that name an unknown one.
    """
    fields = fields_of({"tasks": value} if isinstance(value, list) else value)
    if "tasks" not in fields and "plan" in fields:
        fields = fields_of(fields["plan"])
    given = list_of(fields.get("tasks"))
    if not given:
        raise FaultyPlan(['It must be a JSON object with a list of "tasks", at least one.'])
    _check_size(given)
    tasks = [_task(each) for each in given]
    ids = {task.id.lower(): task.id for task, _ in walk(tasks)}
    plan = Plan(
        high_level_goal=text_of(first(fields, "highlevelgoal", "goal")),
        reasoning=text_of(fields.get("reasoning"))[:MAX_TEXT_LENGTH],
        roles=[role for each in list_of(fields.get("roles"))[:MAX_LISTED] if (role := _role(each)).title],
        tasks=[_resolved(task, (), ids, seats, adopting) for task in tasks],
        team=read_briefing(fields.get("team"), seats),
    )
    if faults := list(_faults(plan, seats)):
        raise FaultyPlan(faults)
    return plan


def read_briefing(value: Any, seats: Sequence[Seat]) -> Briefing:
    """What concerns no agent of the team is left out."""
    fields, prompts, subscriptions = fields_of(value), [], []
    for each in map(fields_of, list_of(fields.get("prompts"))[:MAX_LISTED]):
        seat = seat_named(seats, text_of(each.get("agent")), text_of(each.get("role")))
        if seat and (text := text_of(first(each, "systemprompt", "prompt"))):
            prompts.append(Prompt(agent=seat.name, role=seat.role, system_prompt=text))
    for each in map(fields_of, list_of(fields.get("subscriptions"))[:MAX_LISTED]):
        seat = seat_named(seats, text_of(each.get("agent")))
        if seat and (topics := topics_in(each.get("topics"))):
            subscriptions.append(Subscription(agent=seat.name, topics=topics))
    return Briefing(notes=text_of(fields.get("notes")), prompts=prompts, subscriptions=subscriptions)


def topic_of(value: Any) -> str:
    return "-".join(text_of(value).lower().split())[:MAX_ID_LENGTH]


def topics_in(value: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, map(topic_of, list_of(value)[:MAX_LISTED]))))


def _check_size(level: list[Any]) -> None:
    """Before anything else, so that no work is spent on a huge plan."""
    total = 0
    for _ in range(MAX_DEPTH):
        if (total := total + len(level)) > MAX_TASKS:
            raise FaultyPlan([f"It may have {MAX_TASKS} tasks, subtasks included."])
        level = [task for each in level for task in list_of(fields_of(each).get("subtasks"))]
    if level:
        raise FaultyPlan([f"Tasks may nest {MAX_DEPTH} levels deep."])


def _role(value: Any) -> Role:
    fields = fields_of(value) or {"title": value}
    return Role(title=text_of(fields.get("title"))[:200], purpose=text_of(fields.get("purpose"))[:2000])


def _id_of(value: Any) -> str:
    return "-".join(text_of(value).split())


def _task(value: Any) -> Task:
    fields = fields_of(value)
    deps = list_of(first(fields, "deps", "dependencies", "dependson"))
    if len(deps) > MAX_TASKS:
        raise FaultyPlan([f"A task may have {MAX_TASKS} deps."])
    return Task(
        id=_id_of(fields.get("id")),
        description=text_of(fields.get("description")),
        role=text_of(fields.get("role"))[:200],
        agent=text_of(fields.get("agent")),
        # One that is no text is kept as a fault: dropping it would start the task too early.
        deps=[_id_of(dep) or "?" for dep in deps if dep is not None and dep != ""],
        subtasks=[_task(each) for each in list_of(fields.get("subtasks"))],
    )


def _resolved(
    task: Task, above: tuple[str, ...], ids: dict[str, str], seats: Sequence[Seat], adopting: bool
) -> Task:
    """With its agent and dependencies spelled as they are known."""
    seat = seat_named(seats, task.agent)
    if seat is None and (adopting or not task.agent or task.subtasks):
        seat = seat_named(seats, task.role) or seats[0]
    # Nesting already says how a task stands to those around it and within it.
    family = {*above, *(each.id for each, _ in walk(task.subtasks))}
    deps = dict.fromkeys(ids.get(dep.lower(), dep) for dep in task.deps)
    return dataclasses.replace(
        task,
        agent=seat.name if seat else task.agent,
        role=task.role or (seat.role if seat else ""),
        deps=[dep for dep in deps if dep not in family],
        subtasks=[_resolved(each, (*above, task.id), ids, seats, adopting) for each in task.subtasks],
    )


def _faults(plan: Plan, seats: Sequence[Seat]) -> Iterator[str]:
    tasks = [task for task, _ in walk(plan.tasks)]
    names = [seat.name for seat in seats]
    yield from (faults := list(_faults_of_ids(tasks)))
    for number, task in enumerate(tasks, 1):
        if not (task.description or task.subtasks):
            yield f'{_named(task, number)} has no "description".'
        if task.agent not in names:
            wanted = f'"{task.agent:.100}", who is not in the team'
            yield f"{_named(task, number)} names the agent {wanted}. Choose from: {', '.join(names)}."
    texts = [plan.high_level_goal, plan.team.notes, *(prompt.system_prompt for prompt in plan.team.prompts)]
    if any(len(text) > MAX_TEXT_LENGTH for text in (*texts, *(task.description for task in tasks))):
        yield f"A goal, description, note or prompt may have {MAX_TEXT_LENGTH:,} characters."
    if not faults:
        try:
            Graph(plan)
        except graphlib.CycleError as cycle:
            yield f'These tasks wait for each other: {" → ".join(cycle.args[1])}. Remove one of their "deps".'


def _faults_of_ids(tasks: Sequence[Task]) -> Iterator[str]:
    uses, ids = Counter(task.id.lower() for task in tasks), {task.id for task in tasks}
    for number, task in enumerate(tasks, 1):
        if not _ID.fullmatch(task.id):
            rule = f"1 to {MAX_ID_LENGTH} letters, digits, dots, hyphens and underscores"
            yield f'{_named(task, number)} needs an "id" of {rule}.'
        elif uses[task.id.lower()] > 1:
            yield f'More than one task has the id "{task.id.lower()}". Give each its own.'
        for dep in task.deps:
            if dep not in ids:
                yield f'{_named(task, number)} depends on "{dep:.100}", which is not the id of a task.'


def _named(task: Task, number: int) -> str:
    return f'Task "{task.id:.100}"' if task.id else f"Task number {number}"

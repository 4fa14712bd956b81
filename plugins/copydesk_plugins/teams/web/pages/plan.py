"""Editing a plan before it runs, as a list of rows."""

from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from flask import render_template, request
from flask.typing import ResponseReturnValue
from marshmallow.validate import Length

from copydesk import InvalidInput, to_json
from copydesk_plugins.teams.plans.plan import MAX_TASKS, Plan, walk
from copydesk_plugins.teams.web.pages.blueprint import back_to, office, pages
from copydesk_web import kit


@dataclass(frozen=True, kw_only=True)
class _Row:
    id: str
    agent: str = ""
    after: Annotated[str, "Ids, separated by commas."] = ""
    within: Annotated[str, "The id of an earlier task."] = ""
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class _Rows:
    tasks: Annotated[list[_Row], Length(max=MAX_TASKS)]
    notes: Annotated[str, "Every agent reads them."] = ""


@pages.route("/<uuid:session_id>/plan", methods=["GET", "POST"])
def plan(session_id: UUID) -> ResponseReturnValue:
    opened = office().open(session_id)
    if request.method == "GET" and not opened.plan_is_editable:
        kit.notify("A plan can be edited only while it waits for its first task.", "warning")
        return back_to(session_id)
    agents = [kit.Option(agent.name, f"{agent.role} ({agent.name})") for agent in opened.state.agents]
    hints = {
        "tasks": kit.Hint(placeholder="Add a task"),
        "tasks.*.id": kit.Hint(label="Id"),
        "tasks.*.agent": kit.Hint(options=agents),
        "tasks.*.within": kit.Hint(label="Subtask of"),
        "tasks.*.description": kit.Hint(widget="textarea"),
        "notes": kit.Hint(label="Notes for the team", widget="textarea"),
    }
    form = kit.Form(_Rows, to_json(_rows_of(opened.state.plan)), hints)
    if form.is_sent:
        with form.checking():
            opened.replace_plan(_edited(opened.state.plan, form.load()))
            kit.notify("The plan is saved.")
            return back_to(session_id)
    return render_template("teams/plan.html", view=opened.view(), form=form), form.status


def _rows_of(plan: Plan) -> _Rows:
    rows = [
        _Row(
            id=task.id,
            agent=task.agent,
            after=", ".join(task.deps),
            within=above[-1].id if above else "",
            description=task.description,
        )
        for task, above in walk(plan.tasks)
    ]
    return _Rows(tasks=rows, notes=plan.team.notes)


def _edited(plan: Plan, rows: _Rows) -> dict[str, Any]:
    """What the form does not show stays as it was."""
    roles = {(task.id, task.agent): task.role for task, _ in walk(plan.tasks)}
    lists: dict[str, list[dict[str, Any]]] = {"": []}
    for number, row in enumerate(rows.tasks):
        if (siblings := lists.get(row.within.strip().lower())) is None:
            message = "No task above this one has that id."
            raise InvalidInput(message, errors={f"tasks.{number}.within": [message]})
        task: dict[str, Any] = {
            "id": row.id,
            "description": row.description,
            "agent": row.agent,
            "subtasks": [],
        }
        deps = [dep.strip() for dep in row.after.split(",")]
        siblings.append(task | {"role": roles.get((row.id, row.agent), ""), "deps": deps})
        lists.setdefault(row.id.strip().lower(), task["subtasks"])
    document = plan.as_json()
    return document | {"tasks": lists[""], "team": document["team"] | {"notes": rows.notes}}

"""A session in words: as it goes, and as it stands."""

from collections.abc import Callable, Iterator
from typing import Any

from copydesk import to_json
from copydesk_plugins.teams.cli.common import short
from copydesk_plugins.teams.sessions.events import retold
from copydesk_plugins.teams.sessions.session import Session
from copydesk_plugins.teams.sessions.view import SessionView, TaskView
from copydesk_web import kit

_LINES = {
    "PlanReady": "The plan is ready.",
    "StepStarted": "{taskId}: started by {agent}",
    "StepCompleted": "{taskId}: {status}",
}


def see_through(session: Session, as_json: bool, report: Callable[[SessionView], None] | None = None) -> None:
    def finish() -> None:
        view = session.view()
        if report:
            report(view)
        if as_json:
            kit.print_json(to_json(view))
        elif view.output and not report:
            kit.show(view.output)
        for line in _next_steps(view):
            kit.tell(line)

    kit.see_through(session.run, on_event=_narrate, report=finish, asks=not as_json)


def task_row(task: TaskView) -> list[str]:
    status = "needs approval" if task.awaits_approval else task.status
    name = f"{task.parent_id}/{task.id}" if task.parent_id else task.id
    return [name, status, task.agent, ",".join(task.deps) or "-", one_line(task.error or task.description)]


def one_line(text: str, width: int = 70) -> str:
    words = " ".join(text.split())
    return words if len(words) <= width else f"{words[: width - 1]}…"


def _narrate(event: dict[str, Any]) -> None:
    if (told := retold(event)) and told["type"] in _LINES:
        kit.tell(
            f"{_LINES[told['type']].format_map(told)}{': ' + told['error'] if told.get('error') else ''}"
        )


def _next_steps(view: SessionView) -> Iterator[str]:
    name = short(view.id)
    yield f"Session {name} is {view.status}."
    if view.artifacts:
        produced = ", ".join(each.name for each in view.artifacts)
        yield f"It produced {produced}. To save them: copydesk team export {name} DIR"
    for task in view.tasks:
        if task.awaits_approval:
            yield f"To judge {task.id}: copydesk team approve|reject {name} {task.id}"
    if "retry" in view.commands:
        yield f"To do what failed or is left: copydesk team retry {name}"
    if "resume" in view.commands:
        yield f"To go on: copydesk team resume {name}{' [--plan FILE]' if view.plan_is_editable else ''}"

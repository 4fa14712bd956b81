"""Starting sessions, and steering them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from copydesk import from_json, to_json
from copydesk_plugins.teams.agents import STOCK_TEAM
from copydesk_plugins.teams.cli.common import (
    existing_file,
    json_option,
    named_bytes,
    office,
    session_argument,
    session_named,
    short,
    team,
)
from copydesk_plugins.teams.cli.telling import see_through
from copydesk_plugins.teams.given_files import input_file, plan_file
from copydesk_plugins.teams.replies import EVERYONE
from copydesk_plugins.teams.sessions.office import Brief
from copydesk_plugins.teams.sessions.session import Session
from copydesk_plugins.teams.sessions.view import SessionView
from copydesk_web import kit

_saved_option = click.option(
    "--saved", metavar="ALIAS", help="Begin the text with this prompt of the library."
)
_plan_option = click.option("--plan", type=existing_file, help="A saved or edited plan, to carry out.")


def _brief_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("goal", default=""),
        click.option("--team", default=STOCK_TEAM, show_default=True, help="The orchestrator's alias."),
        click.option("--model", help="For agents that have none: a profile's alias, or PROVIDER:MODEL."),
        click.option(
            "--file", "files", multiple=True, type=existing_file, help="A text for every task. Repeatable."
        ),
        click.option("--approvals", is_flag=True, help="Ask before each task."),
        _saved_option,
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@team.command()
@_brief_options
@_plan_option
def run(as_json: bool, plan: Path | None, **brief: Any) -> None:
    """Plan for a goal, carry the plan out, and print the result."""
    see_through(_start(**brief, plan=_plan_in(plan)), as_json)


@team.command()
@_brief_options
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the plan to this file.")
def plan(as_json: bool, save: Path | None, **brief: Any) -> None:
    """Plan for a goal, print the plan, and stop."""

    def hand_over(view: SessionView) -> None:
        if view.plan and save:
            kit.tell(f"The plan of session {short(view.id)} goes to {save}.")
            save.write_text(json.dumps(view.plan, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
        elif view.plan and not as_json:
            kit.print_json(view.plan)

    see_through(_start(**brief, planOnly=True), as_json, hand_over)


@team.command()
@session_argument
@_plan_option
@json_option
def resume(session_id: str, plan: Path | None, as_json: bool) -> None:
    """Go on with a session that is paused, or whose process has ended."""
    session = session_named(session_id)
    is_under_way = session.status in ("pending", "running") and plan is None
    see_through(session if is_under_way else session.go_ahead(_plan_in(plan)), as_json)


@team.command()
@session_argument
@click.argument("task", required=False)
@json_option
def retry(session_id: str, task: str | None, as_json: bool) -> None:
    """Do a failed task again, or all that failed, and then what was held back."""
    session = session_named(session_id)
    see_through(session.retry_task(task) if task else session.control("retry"), as_json)


@team.command()
@session_argument
@click.argument("task")
@json_option
def approve(session_id: str, task: str, as_json: bool) -> None:
    """Let a task start."""
    see_through(session_named(session_id).judge(task, approve=True), as_json)


@team.command()
@session_argument
@click.argument("task")
@json_option
def reject(session_id: str, task: str, as_json: bool) -> None:
    """Make a task fail without running it."""
    see_through(session_named(session_id).judge(task, approve=False), as_json)


@team.command()
@session_argument
def pause(session_id: str) -> None:
    """Start no more tasks. Those under way are finished."""
    session = session_named(session_id).control("pause")
    kit.tell(f"Paused. To go on: copydesk team resume {short(session.id)}")


@team.command()
@session_argument
def cancel(session_id: str) -> None:
    """Stop at once. What was finished is kept."""
    session = session_named(session_id).control("cancel")
    kit.tell(f"Cancelled. To go on after all: copydesk team retry {short(session.id)}")


@team.command()
@session_argument
@click.argument("agent")
@click.argument("text", default="")
@_saved_option
def prompt(session_id: str, agent: str, text: str, saved: str | None) -> None:
    """Replace an agent's system prompt, for the rest of this session only."""
    session_named(session_id).replace_prompt(agent, _after_saved(saved, text))
    kit.tell("The tasks that start from now on get the new prompt.")


@team.command()
@session_argument
@click.argument("text", default="")
@click.option("--topic", default=EVERYONE, show_default=True, help="A topic, or an agent's name.")
@_saved_option
def say(session_id: str, text: str, topic: str, saved: str | None) -> None:
    """Publish a message, for the tasks that start from now on."""
    session_named(session_id).publish(_after_saved(saved, text), topic)
    kit.tell("The message is published.")


@team.command()
@session_argument
@click.argument("comment", default="")
@click.option("--rating", type=int, help="From 1 to 5.")
@click.option("--task", "task_id", help="The task that it is about.")
@click.option("--agent", help="The agent that it is about.")
def feedback(
    session_id: str, comment: str, rating: int | None, task_id: str | None, agent: str | None
) -> None:
    """Rate or comment on a session, a task or an agent."""
    session_named(session_id).give_feedback(rating, comment, task_id=task_id, agent=agent)
    kit.tell("The feedback is saved.")


def _start(goal: str, saved: str | None, files: tuple[Path, ...], **more: Any) -> Session:
    given = [to_json(input_file(*named_bytes(path))) for path in files]
    brief = {"goal": _after_saved(saved, goal), "files": given, **more}
    return office().start(from_json(Brief, brief, "The session"))


def _plan_in(path: Path | None) -> Any:
    return plan_file(*named_bytes(path)) if path else None


def _after_saved(alias: str | None, text: str) -> str:
    return f"{office().prompt(alias)}\n\n{text}".strip() if alias else text

"""Browsing sessions and their files."""

from pathlib import Path

import click

from copydesk import Conflict, to_json
from copydesk_plugins.teams.cli.common import (
    json_option,
    office,
    session_argument,
    session_named,
    short,
    team,
)
from copydesk_plugins.teams.cli.telling import one_line, task_row
from copydesk_plugins.teams.sessions.folder import files_of, folder_name, read_file
from copydesk_web import kit


@team.command("list")
@click.option("--take", type=click.IntRange(1, 1_000_000), default=20, show_default=True, help="How many.")
@json_option
def list_sessions(take: int, as_json: bool) -> None:
    """List sessions, newest first."""
    history = office().history(take=take)
    if as_json:
        return kit.print_json(to_json(history))
    rows = [
        (short(each.id), f"{each.started_at:%Y-%m-%d %H:%M} UTC", each.status, each.team, one_line(each.goal))
        for each in history.items
    ]
    return kit.show_table(rows, 'There are no sessions. Start one: copydesk team run "GOAL"')


@team.command()
@session_argument
@json_option
def show(session_id: str, as_json: bool) -> None:
    """Show how a session and its tasks stand."""
    view = session_named(session_id).view()
    if as_json:
        return kit.print_json(to_json(view))
    kit.show(f"{view.goal}\n{view.team}, {view.status}. {view.error or ''}".rstrip())
    kit.show_table(list(map(task_row, view.tasks)), "There is no plan.")
    for artifact in view.artifacts:
        kit.show(f"Artifact from {artifact.task_id}: {artifact.name}")
    for message in view.messages:
        kit.show(f"Message from {message.sender} to {message.topic}: {one_line(message.text)}")
    for given in view.feedback:
        rating = f"{given.rating} of 5. " if given.rating else ""
        kit.show(
            f"Feedback on {given.task_id or given.agent or 'the session'}: {rating}{one_line(given.comment)}"
        )
    return None


@team.command()
@session_argument
@click.argument("name", required=False)
def files(session_id: str, name: str | None) -> None:
    """List a session's files, or print the one that is named, such as an artifact."""
    session = session_named(session_id)
    kit.show(read_file(session, name).removesuffix("\n") if name else "\n".join(files_of(session)))


@team.command()
@session_argument
@click.argument("parent", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def export(session_id: str, parent: Path) -> None:
    """Write a session's files to a new folder in DIR."""
    session = session_named(session_id)
    if (folder := parent / folder_name(session)).exists():
        raise Conflict(f"{folder} exists already. Remove it, or choose another place.")
    for name, content in files_of(session).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    kit.show(str(folder))

"""What the commands share."""

import contextlib
import sys
from pathlib import Path
from uuid import UUID

import click

from copydesk import NotFound
from copydesk_plugins.teams.given_files import MAX_BYTES
from copydesk_plugins.teams.sessions.office import Office
from copydesk_plugins.teams.sessions.session import Session
from copydesk_web import kit

session_argument = click.argument("session_id", metavar="SESSION")
json_option = click.option("--json", "as_json", is_flag=True, help="Print what the matching route returns.")
existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(cls=kit.Group)
def team() -> None:
    """Give a team of agents a goal, and steer it.

    A SESSION is named by its id, or the first four or more characters of it.
    """


def office() -> Office:
    return Office(kit.workbench())


def session_named(given: str) -> Session:
    given = given.lower().removeprefix("session_")
    with contextlib.suppress(ValueError):
        return office().open(UUID(given))
    known = office().history(take=sys.maxsize).items if len(given) >= 4 else []
    matches = [each.id for each in known if str(each.id).startswith(given)]
    if len(matches) != 1:
        raise NotFound(
            f"{given!r} names {'more than one' if matches else 'no'} session. See `copydesk team list`."
        )
    return office().open(matches[0])


def short(session_id: UUID) -> str:
    return str(session_id)[:8]


def named_bytes(path: Path) -> tuple[str, bytes]:
    """Of a larger file, only enough to refuse it."""
    with path.open("rb") as file:
        return click.format_filename(path.name), file.read(MAX_BYTES + 1)

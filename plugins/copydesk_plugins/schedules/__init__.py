"""Tools, pages, routes and a command for agents that run by themselves.

`copydesk --help` imports this module, so the hooks import what they need.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from copydesk import Api, MenuEntry, Pages, Subcommand, hookimpl

if TYPE_CHECKING:
    from copydesk import Tool


def _routes() -> Sequence[object]:
    from .web.api import routes

    return [routes]


def _pages() -> object:
    from .web.pages import pages

    return pages


def _command() -> object:
    from .cli import schedules

    return schedules


@hookimpl
def register_tools() -> list["Tool"]:
    from .tools import cancel_schedule, list_schedules, set_schedule

    return [set_schedule, list_schedules, cancel_schedule]


@hookimpl
def register_apis() -> list[Api]:
    return [Api(id="schedules", routes=_routes)]


@hookimpl
def register_pages() -> list[Pages]:
    return [Pages(id="schedules", blueprint=_pages, menu=[MenuEntry("Schedules", icon="clock")])]


@hookimpl
def register_commands() -> list[Subcommand]:
    return [
        Subcommand(id="schedules", summary="Run agents at set times, or as pages arrive.", command=_command)
    ]

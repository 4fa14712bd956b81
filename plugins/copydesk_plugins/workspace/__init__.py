"""Tools and pages for a user's own files, and their versions.

`copydesk --help` imports this module, so the hooks import what they need.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from copydesk import Api, MenuEntry, Pages, Subcommand, hookimpl

if TYPE_CHECKING:
    from copydesk import Cancellation, Tool, Watcher, Workbench

_WATCHED = "documents"


def _index_documents(bench: "Workbench", stopping: "Cancellation") -> None:
    from .search.finder import Finder

    Finder(bench, stopping).catch_up(_WATCHED)


def _routes() -> Sequence[object]:
    from .web.api import routes

    return [routes]


def _pages() -> object:
    from .web.pages import pages

    return pages


def _command() -> object:
    from .cli import files

    return files


@hookimpl
def register_tools() -> list["Tool"]:
    from .tools import TOOLS

    return TOOLS


@hookimpl
def register_watchers() -> list["Watcher"]:
    from copydesk import Watcher

    return [Watcher(id="documents", folder=_WATCHED, changed=_index_documents)]


@hookimpl
def register_apis() -> list[Api]:
    return [Api(id="workspace", routes=_routes)]


@hookimpl
def register_pages() -> list[Pages]:
    return [Pages(id="files", blueprint=_pages, menu=[MenuEntry("Files", icon="folder")])]


@hookimpl
def register_commands() -> list[Subcommand]:
    return [Subcommand(id="files", summary="Reach a workspace's files and versions.", command=_command)]

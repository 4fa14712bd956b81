"""What a plugin declares to add pages, routes, MCP tools or commands."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from copydesk.accounts.actor import TokenScope
    from copydesk.tools.tool import Tool


@dataclass(frozen=True)
class MenuEntry:
    label: str
    path: str = "/"
    """Within its pages."""
    icon: str = "plug"


@dataclass(frozen=True, kw_only=True)
class Pages:
    """Pages at `/apps/ID`. Each needs a user.

    Pages(id="glossary", blueprint=make_blueprint, menu=[MenuEntry("Glossary")])
    """

    id: str
    blueprint: Callable[[], object]
    """Makes a Flask blueprint. Only a server calls it, so import Flask and `copydesk_web.kit` within it."""
    menu: Sequence[MenuEntry] = ()
    admins_only: bool = False

    def __post_init__(self) -> None:
        check_id(self.id, "pages")
        if not all(isinstance(entry, MenuEntry) for entry in self.menu):
            raise TypeError("A menu must be a list of MenuEntry")


@dataclass(frozen=True, kw_only=True)
class Api:
    """JSON routes at `/api/ID`. Each needs a user, and is in the OpenAPI document."""

    id: str
    routes: Callable[[], Sequence[object]]
    """Makes `kit.Routes`. Only a server calls it, so import `copydesk_web.kit` within it."""

    def __post_init__(self) -> None:
        check_id(self.id, "an API")
        if re.fullmatch(r"v\d+", self.id):
            raise ValueError(f"/api/{self.id} is for the management API. Choose another id")


@dataclass(frozen=True, kw_only=True)
class FixedRoutes:
    """Routes whose addresses others have fixed, such as `/v1/sip/call`. Each needs a user."""

    id: str
    blueprint: Callable[[], object]
    """Makes a Flask blueprint, which is mounted at the root. It may not take a route that exists."""
    scopes: Sequence["TokenScope"] = ()
    """A narrowed token reaches them only if it has one of these."""

    def __post_init__(self) -> None:
        check_id(self.id, "routes")


@dataclass(frozen=True, kw_only=True)
class McpTools:
    """Tools for a user's own MCP client, never for agents. So they may take a `Workbench`."""

    id: str
    tools: Callable[[], Sequence["Tool"]]
    """Gives tools whose `mcp` is set. It is first called when a client connects."""


@dataclass(frozen=True, kw_only=True)
class Subcommand:
    """The command `copydesk ID`."""

    id: str
    summary: str
    """One line for `copydesk --help`."""
    command: Callable[[], object]
    """Makes a `kit.Command` or `kit.Group`. It is called only when that is run, so import within it."""

    def __post_init__(self) -> None:
        check_id(self.id, "a command")


def check_id(name: str, whose: str) -> None:
    if not re.fullmatch("[a-z][a-z0-9-]{0,39}", name):
        raise ValueError(f"The id of {whose} must be small letters, digits and hyphens, unlike {name!r}")

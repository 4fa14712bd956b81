"""The sidebar."""

from collections.abc import Callable
from dataclasses import dataclass

from flask import request

from copydesk.accounts.actor import Actor, Right
from copydesk_web.backoffice.icons import PATHS
from copydesk_web.backoffice.plugin_pages import prefix_of
from copydesk_web.context import actor, site


def _anyone(_: Actor) -> bool:
    return True


def _staff(user: Actor) -> bool:
    return not user.is_member


def _runners(user: Actor) -> bool:
    return user.decide(Right.RUN).allowed


def _admins(user: Actor) -> bool:
    return user.is_admin


@dataclass(frozen=True)
class Entry:
    label: str
    path: str
    icon: str
    is_for: Callable[[Actor], bool] = _anyone
    also: tuple[str, ...] = ()
    """Other paths under which it is the current one."""

    @property
    def section(self) -> str:
        """What scope rules call it."""
        return self.label.lower().replace(" ", "-")


_GROUPS = {
    "": (
        Entry("Home", "/", "home", also=("/welcome",)),
        Entry("Content", "/content", "page", also=("/search", "/bin", "/links")),
        Entry("Media", "/media", "image"),
        Entry("Review", "/change-sets", "review"),
        Entry("Bulk jobs", "/jobs", "layers", _runners),
        Entry("Copilot", "/copilot", "chat", _runners, ("/memory",)),
    ),
    "Agents": (
        Entry("Agents", "/definitions/agent", "agent", _staff),
        Entry("Definitions", "/definitions", "sliders", _staff),
        Entry("Evals", "/evals", "flask", _admins),
        Entry("Runs", "/runs", "pulse", _runners),
        Entry("Usage", "/usage", "chart", _runners, ("/budgets",)),
    ),
    "Site": (
        Entry("People", "/users", "people", _admins, ("/groups", "/tokens")),
        Entry("Sources", "/sources", "database", _admins, ("/indexing", "/webhooks")),
        Entry("Deployments", "/deployments", "deploy", _admins),
        Entry("Plugins", "/plugins", "plug", _admins),
        Entry("Audit log", "/audit", "history", _admins),
    ),
}


@dataclass(frozen=True)
class Menu:
    groups: dict[str, list[Entry]]
    current: Entry | None


def _of_plugins() -> list[Entry]:
    return [
        Entry(
            entry.label,
            f"{prefix_of(pages)}/{entry.path.lstrip('/')}",
            entry.icon if entry.icon in PATHS else "plug",
            _admins if pages.admins_only else _anyone,
        )
        for pages in site().registry.pages.values()
        for entry in pages.menu
    ]


def menu() -> Menu:
    offered = {"": _GROUPS[""], "Apps": _of_plugins()} | _GROUPS
    groups = {
        name: [entry for entry in entries if entry.is_for(actor())] for name, entries in offered.items()
    }
    holding = {
        path: entry
        for entries in groups.values()
        for entry in entries
        for path in (entry.path, *entry.also)
        if request.path == path or (path != "/" and request.path.startswith(f"{path.rstrip('/')}/"))
    }
    current = holding[max(holding, key=len)] if holding else None
    return Menu({name: entries for name, entries in groups.items() if entries}, current)

"""Asking one plugin what it offers, and checking that."""

import dataclasses
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pluggy

from copydesk.agents.surfaces import Surface
from copydesk.channels.channel import Channel
from copydesk.content.formats import FileFormat
from copydesk.definitions.declaration import DefinitionKind
from copydesk.definitions.definition import Kind
from copydesk.evals.grader import Grader
from copydesk.guardrails.evaluator import Evaluator
from copydesk.media.converters import Converter
from copydesk.mounts.names import is_mounted
from copydesk.plugins.hooks import Hooks
from copydesk.plugins.kinds import adopted, refuse_secrets
from copydesk.plugins.pages import Api, FixedRoutes, McpTools, Pages, Subcommand
from copydesk.plugins.registry import Registry
from copydesk.providers.provider import Provider
from copydesk.runs.workflow import Workflow
from copydesk.search.vectors import SearchBackend
from copydesk.sources.source import SourceType
from copydesk.speech.engine import SpeechEngine
from copydesk.storage import DatabaseBackend, Migrations
from copydesk.tools.tool import Tool, from_langchain, takes_workbench
from copydesk.workspaces.watching import Watcher

TABLES: dict[str, type] = {
    "tools": Tool,
    "providers": Provider,
    "workflows": Workflow,
    "agents": dict,
    "surfaces": Surface,
    "evaluators": Evaluator,
    "graders": Grader,
    "kinds": DefinitionKind,
    "formats": FileFormat,
    "sources": SourceType,
    "converters": Converter,
    "search_backends": SearchBackend,
    "pages": Pages,
    "apis": Api,
    "routes": FixedRoutes,
    "mcp_tools": McpTools,
    "commands": Subcommand,
    "watchers": Watcher,
    "channels": Channel,
    "speech": SpeechEngine,
    "databases": DatabaseBackend,
    "migrations": Migrations,
}


Hooked = dict[str, list[Callable[[], Any]]]
"""One plugin's hooks, by the table that they fill."""


def hooked(plugin: object) -> Hooked:
    """It raises if a hook is unknown or misdeclared."""
    manager = pluggy.PluginManager("copydesk")
    manager.add_hookspecs(Hooks)
    manager.register(plugin, "plugin")
    manager.check_pending()
    found = {table: getattr(manager.hook, f"register_{table}").get_hookimpls() for table in TABLES}
    return {table: [each.function for each in hooks] for table, hooks in found.items() if hooks}


def offers_of(hooks: Hooked, table: str, registry: Registry) -> dict[str, Any]:
    offered: dict[str, Any] = {}
    for hook in hooks.get(table, ()):
        for offer in hook() or ():
            if table == "tools" and hasattr(offer, "tool_call_schema"):
                offer = from_langchain(offer)
            if not isinstance(offer, TABLES[table]):
                raise TypeError(
                    f"register_{table} must return a list of {TABLES[table].__name__}, not of {offer!r}"
                )
            if isinstance(offer, DefinitionKind):
                offer = adopted(offer)
            elif isinstance(offer, Tool):
                if any(map(is_mounted, (offer.id, offer.scope, *offer.aliases, *offer.scope_aliases))):
                    raise ValueError(f"{offer.id} has a name in mcp__ or mcp:, which are for MCP servers")
                if takes_workbench(offer):
                    raise TypeError(
                        f"No agent may have {offer.id}'s Workbench. Offer it in register_mcp_tools"
                    )
            elif isinstance(offer, Evaluator | Grader):
                refuse_secrets(offer.config)
            elif isinstance(offer, Workflow) and offer.settings:
                refuse_secrets(offer.settings)
            key = _id_of(offer).casefold()
            known, ours = getattr(registry, table).get(key), registry.replaceable_tools.get(key)
            gives_way = table == "tools" and known and ours and known.function is ours.function
            if key in offered or (known and not gives_way):
                raise ValueError(f"{key!r} is already among the {table}")
            offered[key] = offer
    return offered


def _id_of(offer: Any) -> str:
    if isinstance(offer, Kind):
        return offer.name
    return str(offer["alias"] if isinstance(offer, dict) else offer.id)


def describe_fault(error: BaseException, folder: Path) -> str:
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if folder in Path(frame.filename).parents
    ]
    place = f" at line {frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}: {str(error).rstrip('.')}"


def drop_taken_aliases(tools: dict[str, Tool]) -> None:
    """Otherwise granting one tool by its id would grant another too."""
    for key, tool in tools.items():
        free = tuple(alias for alias in tool.aliases if alias.casefold() not in tools)
        if free != tool.aliases:
            tools[key] = dataclasses.replace(tool, aliases=free)

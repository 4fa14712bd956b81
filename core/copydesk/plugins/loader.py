"""Finding plugins, and keeping a broken one from harming the rest."""

import dataclasses
import functools
import importlib.metadata
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pluggy

from copydesk.agents.surfaces import Surface
from copydesk.content.formats import FileFormat
from copydesk.contexts.tools import CONTEXT_TOOLS
from copydesk.definitions.declaration import DefinitionKind
from copydesk.definitions.definition import Kind
from copydesk.definitions.kinds import KINDS
from copydesk.evals.grader import Grader
from copydesk.guardrails.evaluator import Evaluator
from copydesk.media.converters import Converter
from copydesk.mounts.names import is_mounted
from copydesk.plugins.hooks import Hooks
from copydesk.plugins.kinds import adopted, refuse_secrets
from copydesk.plugins.pages import Api, McpTools, Pages, Subcommand
from copydesk.plugins.registry import Registry
from copydesk.providers.provider import Provider
from copydesk.runs.workflow import Workflow
from copydesk.search.vectors import SearchBackend
from copydesk.sources.source import SourceType
from copydesk.storage import DatabaseBackend, Migrations
from copydesk.tools.tool import Tool, from_langchain, takes_workbench
from copydesk.workspaces.watching import Watcher

_OFFERS: dict[str, type] = {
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
    "mcp_tools": McpTools,
    "commands": Subcommand,
    "watchers": Watcher,
    "databases": DatabaseBackend,
    "migrations": Migrations,
}


def load_plugins(folder: Path, extra: Sequence[object] = ()) -> Registry:
    """Load installed plugins, then those in the folder. One that fails adds nothing, and is reported."""
    registry = Registry(kinds={kind.name: kind for kind in KINDS})
    manager = pluggy.PluginManager("copydesk")
    manager.add_hookspecs(Hooks)
    for name, load in _candidates(folder, extra):
        try:
            manager.register(load(), name)
            manager.check_pending()
            offers = {table: _offers(manager, name, table, registry) for table in _OFFERS}
        except (Exception, SystemExit) as error:
            if manager.has_plugin(name):
                manager.unregister(name=name)
            registry.problems.append(
                f"The plugin {name} was skipped: {_describe(error, folder)}. Mend or remove it."
            )
        else:
            for table, offered in offers.items():
                getattr(registry, table).update(offered)
            registry.plugins[name] = {table: list(offered) for table, offered in offers.items() if offered}
    registry.tools.update({tool.id: tool for tool in CONTEXT_TOOLS if tool.id not in registry.tools})
    _drop_taken_aliases(registry.tools)
    return registry


def _drop_taken_aliases(tools: dict[str, Tool]) -> None:
    """Otherwise granting one tool by its id would grant another too."""
    for key, tool in tools.items():
        free = tuple(alias for alias in tool.aliases if alias.casefold() not in tools)
        if free != tool.aliases:
            tools[key] = dataclasses.replace(tool, aliases=free)


def _candidates(folder: Path, extra: Sequence[object]) -> Iterator[tuple[str, Callable[[], object]]]:
    installed = importlib.metadata.entry_points(group="copydesk")
    # Ours come first, so that a stranger's plugin cannot take the id of a built-in tool.
    for entry in sorted(
        installed, key=lambda entry: (not entry.dist or entry.dist.name != "copydesk", entry.name)
    ):
        yield f"{entry.name} ({entry.value})", entry.load
    for file in sorted([*folder.glob("*.py"), *folder.glob("*/__init__.py")]):
        if not file.relative_to(folder).parts[0].startswith((".", "_")):
            yield str(file), functools.partial(_import_file, file)
    for number, plugin in enumerate(extra, 1):
        yield f"number {number}", functools.partial(lambda given: given, plugin)


def _import_file(file: Path) -> object:
    name = f"copydesk_dropped_in_{file.parent.name if file.stem == '__init__' else file.stem}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _offers(manager: pluggy.PluginManager, name: str, table: str, registry: Registry) -> dict[str, Any]:
    hook = getattr(manager.hook, f"register_{table}")
    offered: dict[str, Any] = {}
    for implementation in hook.get_hookimpls():
        for offer in (implementation.plugin_name == name and implementation.function()) or ():
            if table == "tools" and hasattr(offer, "tool_call_schema"):
                offer = from_langchain(offer)
            if not isinstance(offer, _OFFERS[table]):
                raise TypeError(
                    f"{hook.name} must return a list of {_OFFERS[table].__name__}, not of {offer!r}"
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
            if key in offered or key in getattr(registry, table):
                raise ValueError(f"{key!r} is already among the {table}")
            offered[key] = offer
    return offered


def _id_of(offer: Any) -> str:
    if isinstance(offer, Kind):
        return offer.name
    return str(offer["alias"] if isinstance(offer, dict) else offer.id)


def _describe(error: BaseException, folder: Path) -> str:
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if folder in Path(frame.filename).parents
    ]
    place = f" at line {frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}: {str(error).rstrip('.')}"

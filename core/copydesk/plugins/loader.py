"""Finding plugins, and keeping a broken one from harming the rest."""

import functools
import importlib.metadata
from collections.abc import Callable, Sequence
from pathlib import Path

from copydesk.contexts.tools import CONTEXT_TOOLS
from copydesk.definitions.kinds import KINDS
from copydesk.plugins.drop_ins import DropIns, import_file
from copydesk.plugins.offers import describe_fault, drop_taken_aliases, hooked, offers_of, tables_of
from copydesk.plugins.registry import Registry
from copydesk.tools.names import CONTENT_SCOPES


def load_plugins(folder: Path, extra: Sequence[object] = ()) -> Registry:
    """Load ours, other installed ones, then the folder's. One that fails adds nothing, and is reported."""
    registry = Registry(kinds={kind.name: kind for kind in KINDS})
    drop_ins = DropIns(folder, registry)
    installed = sorted(importlib.metadata.entry_points(group="copydesk"), key=lambda entry: entry.name)
    ours = [entry for entry in installed if entry.dist and entry.dist.name == "copydesk"]
    for entry in ours:
        _add(registry, f"{entry.name} ({entry.value})", entry.load, folder)
    registry.replaceable_tools = {
        key: tool for key, tool in registry.tools.items() if tool.scope not in CONTENT_SCOPES
    }
    for entry in (entry for entry in installed if entry not in ours):
        _add(registry, f"{entry.name} ({entry.value})", entry.load, folder)
    for file in drop_ins.files:
        _add(registry, str(file), functools.partial(import_file, file), folder)
    for number, plugin in enumerate(extra, 1):
        _add(registry, f"number {number}", functools.partial(lambda given: given, plugin), folder)
    registry.tools.update({tool.id: tool for tool in CONTEXT_TOOLS if tool.id not in registry.tools})
    drop_taken_aliases(registry.tools)
    registry.catch_up = drop_ins.catch_up
    return registry


def _add(registry: Registry, name: str, load: Callable[[], object], folder: Path) -> None:
    try:
        manager = hooked(load())
        offers = {table: offers_of(manager, table, registry) for table in tables_of(manager)}
    except (Exception, SystemExit) as error:
        registry.problems.append(
            f"The plugin {name} was skipped: {describe_fault(error, folder)}. Mend or remove it."
        )
    else:
        for table, offered in offers.items():
            getattr(registry, table).update(offered)
        registry.plugins[name] = {table: list(offered) for table, offered in offers.items() if offered}

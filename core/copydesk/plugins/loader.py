"""Finding plugins, and keeping a broken one from harming the rest."""

import functools
import importlib.metadata
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from copydesk.contexts.tools import CONTEXT_TOOLS
from copydesk.definitions.kinds import KINDS
from copydesk.plugins.drop_ins import DropIns, import_file
from copydesk.plugins.offers import Hooked, describe_fault, drop_taken_aliases, hooked, offers_of
from copydesk.plugins.registry import Registry
from copydesk.tools.names import CONTENT_SCOPES

Entries = tuple[importlib.metadata.EntryPoint, ...]


def load_plugins(folder: Path, extra: Sequence[object] = ()) -> Registry:
    """Load ours, other installed ones, then the folder's. One that fails adds nothing, and is reported."""
    registry = Registry(kinds={kind.name: kind for kind in KINDS})
    drop_ins = DropIns(folder, registry)
    ours, others = installed_plugins()
    for entry in ours:
        _add(registry, f"{entry.name} ({entry.value})", functools.partial(_hooked_entry, entry), folder)
    registry.replaceable_tools = {
        key: tool for key, tool in registry.tools.items() if tool.scope not in CONTENT_SCOPES
    }
    for entry in others:
        _add(registry, f"{entry.name} ({entry.value})", functools.partial(_hooked_entry, entry), folder)
    for file in drop_ins.files:
        _add(registry, str(file), functools.partial(_hooked_file, file), folder)
    for number, plugin in enumerate(extra, 1):
        _add(registry, f"number {number}", functools.partial(hooked, plugin), folder)
    registry.tools.update({tool.id: tool for tool in CONTEXT_TOOLS if tool.id not in registry.tools})
    drop_taken_aliases(registry.tools)
    registry.catch_up = drop_ins.catch_up
    return registry


def installed_plugins() -> tuple[Entries, Entries]:
    """Ours, and the others. They are looked for again only if a folder of packages has changed."""
    return _installed_in(tuple((place, _changed_at(place)) for place in sys.path))


@functools.lru_cache(maxsize=1)
def _installed_in(_places: object) -> tuple[Entries, Entries]:
    installed = sorted(importlib.metadata.entry_points(group="copydesk"), key=lambda entry: entry.name)
    # Each asking for a name parses the package's whole description.
    own = [dist for dist in {entry.dist for entry in installed} if dist and dist.name == "copydesk"]
    return (
        tuple(entry for entry in installed if entry.dist in own),
        tuple(entry for entry in installed if entry.dist not in own),
    )


def _changed_at(place: str) -> int | None:
    try:
        return Path(place).stat().st_mtime_ns
    except OSError:
        return None


@functools.cache
def _hooked_entry(entry: importlib.metadata.EntryPoint) -> Hooked:
    return hooked(entry.load())


def _hooked_file(file: Path) -> Hooked:
    return hooked(import_file(file))


def _add(registry: Registry, name: str, load: Callable[[], Hooked], folder: Path) -> None:
    try:
        hooks = load()
        offers = {table: offers_of(hooks, table, registry) for table in hooks}
    except (Exception, SystemExit) as error:
        registry.problems.append(
            f"The plugin {name} was skipped: {describe_fault(error, folder)}. Mend or remove it."
        )
    else:
        for table, offered in offers.items():
            getattr(registry, table).update(offered)
        registry.plugins[name] = {table: list(offered) for table, offered in offers.items() if offered}

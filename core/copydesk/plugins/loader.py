"""Finding plugins, and keeping a broken one from harming the rest."""

import functools
import importlib.metadata
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from copydesk.contexts.tools import CONTEXT_TOOLS
from copydesk.definitions.kinds import KINDS
from copydesk.plugins.drop_ins import DropIns, import_file
from copydesk.plugins.offers import describe_fault, drop_taken_aliases, hooked, offers_of, tables_of
from copydesk.plugins.registry import Registry


def load_plugins(folder: Path, extra: Sequence[object] = ()) -> Registry:
    """Load installed plugins, then those in the folder. One that fails adds nothing, and is reported."""
    registry = Registry(kinds={kind.name: kind for kind in KINDS})
    drop_ins = DropIns(folder, registry)
    for name, load in _candidates(drop_ins.files, extra):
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
    registry.tools.update({tool.id: tool for tool in CONTEXT_TOOLS if tool.id not in registry.tools})
    drop_taken_aliases(registry.tools)
    registry.catch_up = drop_ins.catch_up
    return registry


def _candidates(files: Iterable[Path], extra: Sequence[object]) -> Iterator[tuple[str, Callable[[], object]]]:
    installed = importlib.metadata.entry_points(group="copydesk")
    # Ours come first, so that a stranger's plugin cannot take the id of a built-in tool.
    for entry in sorted(
        installed, key=lambda entry: (not entry.dist or entry.dist.name != "copydesk", entry.name)
    ):
        yield f"{entry.name} ({entry.value})", entry.load
    for file in files:
        yield str(file), functools.partial(import_file, file)
    for number, plugin in enumerate(extra, 1):
        yield f"number {number}", functools.partial(lambda given: given, plugin)

"""The plugins in the home's folder. Their tools are picked up while the site is open."""

import contextlib
import dataclasses
import importlib.util
import logging
import os
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path

from copydesk.plugins.offers import describe_fault, drop_taken_aliases, hooked, offers_of
from copydesk.plugins.registry import Registry
from copydesk.tools.tool import Tool
from copydesk.values import now

KEPT_CHANGES = 50
"""A run that has waited through more of them goes on with the oldest tools that are kept."""

log = logging.getLogger(__name__)

Stamp = dict[Path, tuple[int, float]]
"""The size of each of a plugin's modules, and when it last changed."""


class DropIns:
    def __init__(self, folder: Path, registry: Registry) -> None:
        self._folder = folder
        self._registry = registry
        self._lock = threading.Lock()
        self._stamps = _stamps(folder)

    @property
    def files(self) -> list[Path]:
        return sorted(self._stamps)

    def catch_up(self) -> None:
        if _stamps(self._folder) == self._stamps:
            return
        with self._lock:
            stamps = _stamps(self._folder)
            changed = [
                file for file in {*stamps, *self._stamps} if stamps.get(file) != self._stamps.get(file)
            ]
            # Removed ones first, so that a renamed plugin finds its ids free.
            for file in sorted(changed, key=lambda file: (file in stamps, file)):
                self._pick_up(file, stamps.get(file))
            # One that was skipped may have wanted an id that is free now.
            for file in sorted(stamps.keys() - changed) if changed else ():
                if str(file) not in self._registry.plugins:
                    self._pick_up(file, stamps[file])
            self._stamps = stamps

    def _pick_up(self, file: Path, stamp: Stamp | None) -> None:
        registry, name = self._registry, str(file)
        had = registry.plugins.get(name, {})
        others = {key: tool for key, tool in registry.tools.items() if key not in had.get("tools", ())}
        others |= {key: tool for key, tool in registry.replaceable_tools.items() if key not in others}
        registry.problems[:] = [each for each in registry.problems if f"The plugin {name} " not in each]
        try:
            tools, tables = (
                _load(file, stamp, dataclasses.replace(registry, tools=others)) if stamp else ({}, [])
            )
        except (Exception, SystemExit) as error:
            outcome = "stays as it was" if name in registry.plugins else "was skipped"
            problem = (
                f"The plugin {name} {outcome}: {describe_fault(error, self._folder)}. Mend or remove it."
            )
            registry.problems.append(problem)
            log.warning(problem)
            return
        drop_taken_aliases(latest := others | tools)
        changed_at = max(at for _, at in stamp.values()) if stamp else _changed_at(self._folder)
        until = min(datetime.fromtimestamp(changed_at, UTC), now())
        until = max([until, *(earlier for earlier, _ in registry.earlier_tools)])
        registry.earlier_tools = [*registry.earlier_tools, (until, registry.tools)][-KEPT_CHANGES:]
        registry.tools = latest
        offers = {table: ids for table, ids in (had | {"tools": list(tools)}).items() if ids}
        registry.plugins = {
            key: each
            for key, each in (registry.plugins | {name: offers}).items()
            if key != name or stamp or offers
        }
        self._note_restart(name, [table for table in dict.fromkeys([*had, *tables]) if table != "tools"])

    def _note_restart(self, name: str, tables: list[str]) -> None:
        self._registry.restarts.pop(name, None)
        if tables:
            parts = ", ".join(table.replace("_", " ") for table in tables)
            self._registry.restarts[name] = (
                f"The plugin {name} has changed. Restart the server for its {parts}."
            )
            log.warning(self._registry.restarts[name])


def import_file(file: Path) -> object:
    name = _module_name(file)
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load(file: Path, stamp: Stamp, without_it: Registry) -> tuple[dict[str, Tool], list[str]]:
    for module in stamp:  # Python trusts one whose source has the same size and changed in the same second.
        with contextlib.suppress(OSError):
            Path(importlib.util.cache_from_source(str(module))).unlink()
    importlib.invalidate_caches()
    own = [name for name in list(sys.modules) if name.partition(".")[0] == _module_name(file)]
    earlier = {name: sys.modules.pop(name) for name in own}
    try:
        hooks = hooked(import_file(file))
        return offers_of(hooks, "tools", without_it), list(hooks)
    except BaseException:
        sys.modules.update(earlier)
        raise


def _module_name(file: Path) -> str:
    return f"copydesk_dropped_in_{file.parent.name if file.stem == '__init__' else file.stem}"


def _stamps(folder: Path) -> dict[Path, Stamp]:
    """Every run asks, so an empty folder costs one call."""
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except OSError:
        return {}
    stamps = {}
    for entry in (folder / name for name in names if not name.startswith((".", "_"))):
        file = entry if entry.suffix == ".py" else entry / "__init__.py"
        with contextlib.suppress(OSError):
            modules = {file, *(() if file is entry else entry.rglob("*.py"))}
            stamps[file] = {module: (module.stat().st_size, _changed_at(module)) for module in modules}
    return stamps


def _changed_at(path: Path) -> float:
    """Not its mtime, which a copy may keep."""
    return path.stat().st_ctime if path.exists() else now().timestamp()

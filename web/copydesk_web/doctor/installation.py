"""Checks of what is installed."""

import platform
from collections.abc import Iterator
from importlib import metadata

from packaging.requirements import Requirement

from copydesk.plugins.registry import Registry
from copydesk.wording import count
from copydesk_web.doctor.findings import Verdict

_NO_FEATURES = ("all", "dev")


def versions() -> Iterator[Verdict]:
    if unmet := _unmet(""):
        yield "failure", f"Copydesk needs {', '.join(unmet)}. Install Copydesk again."
    else:
        system = f"{platform.system()} {platform.machine()}"
        yield "ok", f"Copydesk {metadata.version('copydesk')}, Python {platform.python_version()}, {system}."


def extras() -> Iterator[Verdict]:
    offered = metadata.metadata("copydesk").get_all("Provides-Extra", [])
    if missing := [extra for extra in offered if extra not in _NO_FEATURES and _unmet(extra)]:
        yield "note", f"Not installed: {', '.join(missing)}. If you need one, install copydesk[NAME]."
    else:
        yield "ok", "All are installed."


def plugins(registry: Registry) -> Iterator[Verdict]:
    for problem in registry.problems:
        yield "failure", problem
    if not registry.problems:
        yield "ok", f"Loaded {count(len(registry.plugins), 'plugin')}."


def _unmet(extra: str) -> list[str]:
    """Of that extra alone, or with the empty one, of the plain install."""

    def applies(wanted: Requirement, extra: str) -> bool:
        return wanted.marker is None or wanted.marker.evaluate({"extra": extra})

    unmet = []
    for wanted in map(Requirement, metadata.requires("copydesk") or ()):
        if not applies(wanted, extra) or (extra and applies(wanted, "")):
            continue
        try:
            if not wanted.specifier.contains(found := metadata.version(wanted.name), prereleases=True):
                unmet.append(f"{wanted.name}{wanted.specifier} (not {found})")
        except metadata.PackageNotFoundError:
            unmet.append(wanted.name)
    return unmet

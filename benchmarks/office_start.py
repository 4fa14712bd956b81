"""What the office plugins add to a server's start. Usage: python benchmarks/office_start.py

Two whole starts differ by more than that from noise alone. So one process opens a site and makes its app
without them, and then with them, which imports them for the first time.
"""

import gc
import importlib.metadata
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

from measuring import new_site, report, seconds

PLUGINS = {"workspace", "schedules", "browsing", "mail", "office", "presets"}
REPEATS = 9


def added_milliseconds(home: Path) -> float:
    from copydesk.config import load_config
    from copydesk.site import Site
    from copydesk_web.app import create_app

    installed = importlib.metadata.entry_points(group="copydesk")

    def start(entries: list[importlib.metadata.EntryPoint]) -> float:
        gc.freeze()  # Or a full collection falls on whichever start comes last.
        with patch("importlib.metadata.entry_points", return_value=entries):
            return seconds(lambda: create_app(Site(load_config(home))))

    others = [entry for entry in installed if entry.name not in PLUGINS]
    assert len(others) + len(PLUGINS) == len(installed)
    start(others)
    without = min(start(others) for _ in range(3))
    return 1000 * (start(list(installed)) - without)


def main() -> bool:
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        command = [sys.executable, __file__, site.env["COPYDESK_HOME"]]
        added = [float(subprocess.check_output(command, env=site.env)) for _ in range(REPEATS)]
    return report("Added to the start by the office plugins", added, "ms", 100)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(added_milliseconds(Path(sys.argv[1])))
    else:
        sys.exit(not main())

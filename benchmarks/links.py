"""Times the link index. Usage: python benchmarks/links.py FOLDER_OF_PAGES [PAGES]

The folder is copied until there are that many pages, 10,000 by default. The first copy is at the top.
"""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import copytree

from copydesk.links.scanning import Anchors, scan
from measuring import COPYDESK, Site, new_site, report, seconds

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.awkward_links import LINK_OPENERS


def growth(opener: str) -> float:
    """How many times longer ten times the text takes: 10 if the work is linear, 100 if quadratic."""

    def best_time(length: int) -> float:
        work = partial(scan, "body", opener * (length // len(opener)), Anchors(), is_markdown=True)
        return min(cpu_seconds(work) for _ in range(3))

    return best_time(50_000) / max(best_time(5_000), 1e-4)


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def check(site: Site) -> None:
    found = json.loads(
        subprocess.run([COPYDESK, "links", "check", "--json"], env=site.env, capture_output=True).stdout
    )
    print({name: value for name, value in found.items() if name != "items"})


def measure(folder: Path, pages: int) -> list[bool]:
    copies = math.ceil(pages / len(list(folder.rglob("*.md"))))
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        for number in range(copies):
            copytree(folder, site.home.parent / "pages" / (f"copy{number}" if number else ""))
        site.cli("content", "import", site.home.parent / "pages")
        first, again = seconds(partial(check, site)), [seconds(partial(check, site)) for _ in range(3)]
    return [
        report(f"Indexing and checking {pages:,} pages", [first], "s", pages * 0.006),
        report("Checking them again", again, "s", pages * 0.0015),
    ]


if __name__ == "__main__":
    met = [
        report("Finding links in ten times the text", [max(map(growth, LINK_OPENERS))], "x", 30),
        *measure(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10_000),
    ]
    sys.exit(not all(met))

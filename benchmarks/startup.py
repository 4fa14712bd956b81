"""Start-up times, idle memory and import speed. Usage: python benchmarks/startup.py FOLDER_OF_MARKDOWN"""

import sys
import time

import psutil

from measuring import new_site, report, seconds

REPEATS = 5


def megabytes(pid: int) -> float:
    """Resident memory of the master and its worker, which counts the pages that they share twice."""
    time.sleep(6)  # Until it has indexed the links of what was imported.
    master = psutil.Process(pid)
    return sum(process.memory_info().rss for process in [master, *master.children(recursive=True)]) / 1e6


def main(pages: str) -> bool:
    helps, imports, starts, idle = [], [], [], []
    for _ in range(REPEATS):
        with new_site(COPYDESK_EMBEDDINGS="off") as site:
            helps.append(seconds(lambda site=site: site.cli("--help")))
            imports.append(seconds(lambda site=site: site.cli("content", "import", pages)))
            start = time.perf_counter()
            with site.serving() as server:
                starts.append(time.perf_counter() - start)
                idle.append(megabytes(server.pid))
    return all(
        [
            report("copydesk --help", helps, "s", 0.3),
            report("copydesk content import", imports, "s", 3),
            report("From `serve` to its first answer", starts, "s", 3),
            report("Memory when idle", idle, "MB", 150),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))

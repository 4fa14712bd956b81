"""Times a backup and its restore. Usage: python benchmarks/backups.py [PAGES [EMPTY_POSTGRESQL_URL]]

There are 100,000 pages by default. With a URL, the backup is also restored there, and that is backed up.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

from measuring import COPYDESK, new_site, report

MOST_MEGABYTES = 300
WORDS_A_PAGE = 300


def write_pages(folder: Path, count: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)]
    for number in range(count):
        (section := folder / f"s{number // 500}").mkdir(parents=True, exist_ok=True)
        # As in real text, a few words are common and most are rare.
        body = " ".join(words[int(len(words) ** chance.random()) - 1] for _ in range(WORDS_A_PAGE))
        (section / f"p{number}.md").write_text(f"---\ntitle: Page {number}\n---\n{body}\n")


def measure(name: str, env: dict[str, str], *arguments: object) -> bool:
    start = time.perf_counter()
    with subprocess.Popen([COPYDESK, *map(str, arguments)], env=env, stderr=subprocess.PIPE) as command:
        _, status, usage = os.wait4(command.pid, 0)
        assert status == 0, command.stderr and command.stderr.read()
    processor = usage.ru_utime + usage.ru_stime
    print(f"{name:44}{time.perf_counter() - start:8.2f} s, of which {processor:.2f} s in its own process")
    return report("  its peak memory", [usage.ru_maxrss / 1024], "MB", MOST_MEGABYTES)


def measure_all(pages: int, url: str | None) -> list[bool]:
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        scratch = site.home.parent
        write_pages(scratch / "pages", pages)
        site.cli("content", "import", scratch / "pages")
        file, restored = scratch / "site.zip", site.env | {"COPYDESK_HOME": str(scratch / "restored")}
        met = [
            measure(f"Backing up {pages:,} pages on SQLite", site.env, "backup", file),
            measure("Restoring them into SQLite", restored, "restore", file),
        ]
        if url:
            moved = site.env | {"COPYDESK_HOME": str(scratch / "moved"), "COPYDESK_DATABASE_URL": url}
            met.append(measure("Restoring them into PostgreSQL", moved, "restore", file))
            met.append(measure("Backing them up on PostgreSQL", moved, "backup", scratch / "moved.zip"))
        sizes = [each.stat().st_size / 10**6 for each in (file, site.home / "copydesk.db")]
        print("The backup has {:,.1f} MB, and the SQLite file {:,.1f} MB.".format(*sizes))
    return met


if __name__ == "__main__":
    sys.exit(
        not all(measure_all(int(sys.argv[1]) if sys.argv[1:] else 100_000, next(iter(sys.argv[2:]), None)))
    )

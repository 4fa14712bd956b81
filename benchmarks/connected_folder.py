"""Pulling a large folder for the first time, and again unchanged. Takes the number of files."""

import resource
import sys
from pathlib import Path

from measuring import new_site, report, seconds

PARAGRAPH = "The desk opens at nine, and closes when the last page has been read twice. " * 5


def write_pages(folder: Path, count: int) -> None:
    for number in range(count):
        file = folder / f"section-{number // 200}" / f"page-{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        front_matter = f"title: Page {number}\ndate: 2024-05-06\ntags: [desk, tag-{number % 50}]"
        file.write_text(f"---\n{front_matter}\n---\n" + f"{PARAGRAPH}{number}\n\n" * 4)


def main(count: int) -> bool:
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        folder = site.home.parent / "site"
        write_pages(folder, count)
        first = seconds(lambda: site.cli("sources", "add", "site", "folder", "--set", f"folder={folder}"))
        again = seconds(lambda: site.cli("sources", "pull", "site"))
        assert site.cli("sources", "status", "site").startswith(f"{count:,} pages")
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return all(
        [
            report(f"First pull of {count:,} files", [first], "s", 120),
            report("Pull with nothing changed", [again], "s", 120),
            report("Peak memory", [megabytes], "MB", 500),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000))

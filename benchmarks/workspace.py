"""Indexing, searching and writing in a workspace of 2,000 documents. Usage: python benchmarks/workspace.py"""

import io
import os
import random
import sys
import tempfile
from pathlib import Path

import docx

from copydesk_plugins.workspace.search.criteria import Criteria
from copydesk_plugins.workspace.search.finder import Finder
from copydesk_plugins.workspace.text.writing import write
from measuring import report, seconds

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.site import Desk, write_tree

TEXTS = 2000
WORD_FILES = 100
RUNS = 15

chance = random.Random(1)
WORDS = [f"w{chance.getrandbits(20):x}" for _ in range(20_000)]
WEIGHTS = [1 / rank for rank in range(1, len(WORDS) + 1)]


def paragraphs() -> list[str]:
    """300 words, as unevenly frequent as those of a language."""
    words = chance.choices(WORDS, WEIGHTS, k=300)
    return [" ".join(words[at : at + 60]) for at in range(0, 300, 60)]


def word_file() -> bytes:
    document = docx.Document()
    for paragraph in paragraphs():
        document.add_paragraph(paragraph)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def measure(site: Desk) -> list[bool]:
    bench = site.core.workbench(site.admin)
    disk, finder = site.core.config.home / "workspaces" / str(site.admin.id) / "files", Finder(bench)

    def search() -> None:
        found = finder.search(Criteria(query=" ".join(chance.choices(WORDS, WEIGHTS, k=5))), 0, 6, seconds=20)
        assert found.hits
        assert not found.pending
        assert not found.faults

    def index() -> list[float]:
        return [seconds(lambda: finder.catch_up("documents"))]

    write_tree(disk, {f"documents/{n % 20}/{n}.md": "\n\n".join(paragraphs()) for n in range(TEXTS)})
    met = [report(f"Index {TEXTS:,} texts", index(), "s", 10)]
    met.append(report("Search them", [1000 * seconds(search) for _ in range(RUNS)], "ms", 200))
    writes = [1000 * seconds(lambda: write(bench.workspace, "a.md", paragraphs()[0])) for _ in range(RUNS)]
    met.append(report("Write a file beside them", writes, "ms", 200))
    write_tree(disk, {f"documents/word/{n}.docx": word_file() for n in range(WORD_FILES)})
    return [*met, report(f"Index {WORD_FILES} Word files", index(), "s", 10)]


if __name__ == "__main__":
    os.environ["COPYDESK_EMBEDDINGS"] = "off"
    with tempfile.TemporaryDirectory() as folder, Desk(Path(folder) / "home") as opened:
        sys.exit(not all(measure(opened)))

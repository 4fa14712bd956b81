"""Importing and exporting a large site through the installed command.

Usage: python benchmarks/importing.py PAGES [--like FOLDER] [--kilobytes 4] [--also wordpress csv]

The pages are made up, or are numbered copies of the Markdown in FOLDER. Exits 1 if a target is missed.
"""

import argparse
import csv
import itertools
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from measuring import COPYDESK, Site, new_site

TARGET_SECONDS, TARGET_MEGABYTES = 120, 500
EDITS = 10


def made_up_pages(kilobytes: float) -> list[str]:
    """Their words are as unevenly common as those of a language."""
    chance = random.Random(1)
    syllables = [consonant + vowel for consonant in "bcdfglmnprstvw" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=min(4, 1 + rank // 40))) for rank in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def say(count: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=count)).capitalize()

    def page() -> str:
        text = f"---\ntitle: {say(4)}\ndescription: {say(18)}.\ndate: 2026-03-01\n"
        text += f"tags:\n  - {say(1)}\n  - {say(1)}\n---\n"
        size = kilobytes * 1000 * chance.uniform(0.25, 1.75) - 200
        while len(text) < size:
            text += f"\n## {say(3)}\n\n{say(25)}. “{say(8)}”, [{say(2)}](/{say(1)}/). {say(25)}.\n"
        return text

    return [page() for _ in range(1000)]


def numbered(texts: list[str], count: int) -> Iterator[tuple[int, str]]:
    return ((number, f"{texts[number % len(texts)]}\nPage {number}.\n") for number in range(count))


def write_folder(folder: Path, pages: Iterator[tuple[int, str]]) -> list[Path]:
    files = []
    for number, text in pages:
        files.append(folder / f"section-{number // 200}" / f"page-{number}.md")
        files[-1].parent.mkdir(parents=True, exist_ok=True)
        files[-1].write_text(text)
    return files


def write_wordpress(path: Path, pages: Iterator[tuple[int, str]]) -> None:
    with path.open("w") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0"'
            ' xmlns:content="http://purl.org/rss/1.0/modules/content/"'
            ' xmlns:wp="http://wordpress.org/export/1.2/"><channel><link>https://example.com</link>'
            "<wp:wxr_version>1.2</wp:wxr_version><wp:base_blog_url>https://example.com</wp:base_blog_url>\n"
        )
        for number, text in pages:
            body = "".join(f"<p>{paragraph}</p>\n" for paragraph in text.split("\n\n"))
            file.write(
                f"<item><title>Post {number}</title><link>https://example.com/post-{number}/</link>"
                f"<content:encoded>{escape(body)}</content:encoded><wp:post_id>{number + 1}</wp:post_id>"
                f"<wp:post_date_gmt>2026-03-01 09:00:00</wp:post_date_gmt><wp:status>publish</wp:status>"
                f"<wp:post_name>post-{number}</wp:post_name><wp:post_type>post</wp:post_type></item>\n"
            )
        file.write("</channel></rss>\n")


def write_csv(path: Path, pages: Iterator[tuple[int, str]]) -> None:
    """A catalogue's descriptions are shorter than pages."""
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["sku", "title", "price", "description"])
        table.writerows([f"p{number}", f"Product {number}", 9.5, text[-500:]] for number, text in pages)


def measure(name: str, site: Site, verb: str, path: Path, **expected: int) -> bool:
    """Print what the command took, and return whether that is within the targets."""
    start, command = time.perf_counter(), [COPYDESK, "content", verb, path, "--json"]
    with subprocess.Popen(command, env=site.env, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    assert status == 0, f"{name} failed"
    counts = {key: len(part) if isinstance(part, list) else part for key, part in json.loads(output).items()}
    assert counts | expected == counts, counts
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    is_met = seconds <= TARGET_SECONDS and megabytes <= TARGET_MEGABYTES
    figures = f"{seconds:7.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU) {megabytes:5.0f} MB"
    print(f"{name:34}{figures}: {'met' if is_met else 'MISSED'}", flush=True)
    return is_met


def measure_folder(texts: list[str], count: int) -> Iterator[bool]:
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        folder, copy = site.home.with_name("pages"), site.home.with_name("export")
        edited = write_folder(folder, numbered(texts, count))[:: max(1, count // EDITS)]
        yield measure("Folder, first import", site, "import", folder, created=count)
        yield measure("Folder, unchanged", site, "import", folder, unchanged=count)
        for file in edited:
            file.write_text(f"{file.read_text()}\nOne more line.\n")
        yield measure(f"Folder, {len(edited)} edits", site, "import", folder, updated=len(edited))
        yield measure("Export to the same folder", site, "export", folder, unchanged=count)
        yield measure("Export to a new folder", site, "export", copy, written=count)
        yield measure("Import of that export", site, "import", copy, unchanged=count)


def measure_file(kind: str, texts: list[str], count: int) -> Iterator[bool]:
    name, write = {"wordpress": ("site.xml", write_wordpress), "csv": ("products.csv", write_csv)}[kind]
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        write(path := site.home.with_name(name), numbered(texts, count))
        yield measure(f"{name}, first import", site, "import", path, created=count)
        yield measure(f"{name}, unchanged", site, "import", path, unchanged=count)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pages", type=int)
    parser.add_argument("--like", type=Path, metavar="FOLDER")
    parser.add_argument("--kilobytes", type=float, default=4, help="The mean size of a made-up page.")
    parser.add_argument("--also", nargs="+", choices=["wordpress", "csv"], default=[])
    options = parser.parse_args()
    samples = sorted(options.like.rglob("*.md")) if options.like else []
    texts = [file.read_text() for file in samples] or made_up_pages(options.kilobytes)
    size = sum(len(text.encode()) for text in texts) / len(texts) / 1000
    print(f"{options.pages:,} pages of {size:.1f} KB, within {TARGET_SECONDS} s and {TARGET_MEGABYTES} MB")
    results = list(measure_folder(texts, options.pages))
    for kind in options.also:
        results += measure_file(kind, texts, options.pages)
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

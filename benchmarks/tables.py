"""Importing a catalogue of 100,000 rows, from CSV and from XLSX. Usage: python benchmarks/tables.py"""

import csv
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import openpyxl

from measuring import COPYDESK, new_site, report

ROWS = 100_000


def rows() -> Iterator[list[object]]:
    chance = random.Random(1)
    words = [f"w{chance.getrandbits(16):x}" for _ in range(5000)]
    yield ["SKU", "Name", "Description", "Category", "Price", "Stock", "Active", "Released", "EAN"]
    for number in range(ROWS):
        name, *clauses = (" ".join(chance.choices(words, k=length)) for length in (3, 15, 15))
        yield [
            *(f"A-{number}", name, ", ".join(clauses), chance.choice(words[:30])),
            *(chance.randrange(99_999) / 100, chance.randrange(500), bool(number % 3)),
            *(date(2020, 1, 1) + timedelta(number % 2000), str(4_006_381_000_000 + number)),
        ]


def save(file: Path) -> None:
    if file.suffix == ".csv":
        with file.open("w", newline="") as text:
            csv.writer(text).writerows(rows())
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows():
        sheet.append(row)
    book.save(file)


def measure(name: str) -> list[bool]:
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        save(file := site.home / name)
        start, command = time.perf_counter(), [COPYDESK, "content", "import", file]
        with subprocess.Popen(command, env=site.env, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            assert f"{ROWS:,} new" in process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
        return [
            report(f"Import {name}", [time.perf_counter() - start], "s", 120),
            report("  Processor time", [usage.ru_utime + usage.ru_stime], "s", 120),
            report("  Peak memory", [usage.ru_maxrss * 1024 / 1e6], "MB", 500),
        ]


if __name__ == "__main__":
    sys.exit(not all([*measure("products.csv"), *measure("products.xlsx")]))

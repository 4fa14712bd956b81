"""Reading a workbook of 100,000 rows, and appending to it. Usage: python benchmarks/workbook.py"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from copydesk.testing import TestSite, call
from measuring import report

ROWS = 100_000
APPENDED = {"op": "append", "rows": [{"SKU": "A-new", "Price": 1.5}]}
CALLS: dict[str, tuple[str, dict[str, Any], str]] = {
    "Sum up all rows": ("read_workbook", {"summary": True}, f"{ROWS} numbers"),
    "Find a text in the last row": ("read_workbook", {"find": f"A-{ROWS - 1}"}, f"{ROWS + 1} | A-"),
    "List the sheets": ("read_workbook", {}, f"A1:J{ROWS + 1}"),
    "Read the last page": ("read_workbook", {"range": f"{ROWS - 20}:{ROWS + 1}"}, f"{ROWS + 1} | A-"),
    "Append a row": ("edit_workbook", {"operations": [APPENDED], "save_as": "new.xlsx"}, f"A{ROWS + 2}"),
}


def save(file: str) -> None:
    """With shared strings, as Excel saves it."""
    import xlsxwriter

    chance = random.Random(1)
    words = [f"w{chance.getrandbits(16):x}" for _ in range(5000)]
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["SKU", "Name", "Text", "Group", "Price", "Stock", "On", "Since", "EAN", "Kg"])
        for number in range(ROWS):
            name, text = (" ".join(chance.choices(words, k=length)) for length in (3, 12))
            figures = chance.randrange(99_999) / 100, chance.randrange(500), bool(number % 3)
            rest = (
                date(2020, 1, 1) + timedelta(number % 2000),
                str(4_006_381_000_000 + number),
                chance.random(),
            )
            sheet.write_row(
                number + 1, 0, [f"A-{number}", name, text, chance.choice(words[:30]), *figures, *rest]
            )


def measure(file: str, name: str) -> bool:
    """In a process of its own, whose only child is the tool's."""
    tool, arguments, expected = CALLS[name]
    with tempfile.TemporaryDirectory() as home, TestSite(Path(home)) as site:
        site._site.workbench(site._admin).workspace.write("big.xlsx", Path(file).read_bytes())
        site.add_agent("reader", allowedToolIds=[tool])
        site.model.script(call(tool, path="big.xlsx", **arguments), "Done.")
        start = time.perf_counter()
        site.run("reader", "Do it.")
        took, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        assert expected in (answer := site.model.requests[-1].messages[-1].text), answer
    return all(
        [
            report(name, [took], "s", 15),
            report("  Processor time", [usage.ru_utime + usage.ru_stime], "s", 15),
            report("  Peak memory", [usage.ru_maxrss * 1024 / 1e6], "MB", 300),
        ]
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case [file, name]:
            sys.exit(not measure(file, name))
        case [file]:
            save(file)
        case _:
            with tempfile.TemporaryDirectory() as folder:
                again = [sys.executable, __file__, f"{folder}/big.xlsx"]
                subprocess.run(again, check=True)
                sys.exit(max(subprocess.run([*again, name]).returncode for name in CALLS))

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from faults.audit import audit
from faults.databases import DATABASES
from faults.ordeal import undergo


def main():
    parser = argparse.ArgumentParser(
        "scripts/faults", description="Harm a site while it works, then audit it."
    )
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--faults", type=_count, default=200, help="how many, from 1 to 1000 (default: 200)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-mount", action="store_true", help="limit file sizes instead of filling a tmpfs")
    options = parser.parse_args()
    logs, start = Path(tempfile.mkdtemp(prefix="fault-logs-")), time.monotonic()
    print(f"The processes' logs are in {logs}.", file=sys.stderr)

    def tell(fault):
        during = ", ".join(fault.under_way) or "nothing"
        print(f"{time.strftime('%X')} {fault.kind} {fault.victim or ''}: during {during}", file=sys.stderr)

    ordeal = undergo(
        options.database, options.seed, logs, options.faults, may_mount=not options.no_mount, tell=tell
    )
    problems = audit(ordeal.ledger, ordeal.site)
    print(f"{options.database}, seed {options.seed}, {time.monotonic() - start:.0f} s. Disk: {ordeal.disk}.")
    for title, counted in _tallies(ordeal).items():
        print(
            f"{title}: {', '.join(f'{n} {name}' for name, n in sorted(Counter(counted).items())) or 'none'}"
        )
    print(f"Problems: {len(problems)}", *problems, sep="\n  ")
    return 1 if problems else 0


def _count(text):
    if not (text.isdecimal() and 1 <= int(text) <= 1000):
        raise argparse.ArgumentTypeError("give a whole number from 1 to 1000")
    return int(text)


def _tallies(ordeal):
    faults, ledger, runs = ordeal.faults, ordeal.ledger, ordeal.site.runs
    return {
        "Faults": [fault.kind for fault in faults],
        "Landed": ["during work" if each.under_way and each.was_felt else "unnoticed" for each in faults],
        "Under way as they landed": [work for fault in faults for work in fault.under_way],
        "Runs": [
            f"{run['status']} ({run['error']['code']})" if run["error"] else run["status"] for run in runs
        ],
        "Items": [
            item["error"]["code"] if item["error"] else "done" for run in runs for item in run["finished"]
        ],
        "Change sets": [each["status"] for run in runs for each in run["sets"]],
        "Acknowledged": [write.verb for write in ledger.writes if write.answer],
        "Unanswered or refused": [write.verb for write in ledger.writes if not write.answer],
        "Letters": ["sent"] * len(ledger.letters)
        + ["of unknown outcome" for run in runs if "outcome is unknown" in str(run["output"])],
        "Answers": [f"times {status}" for status in ledger.statuses.elements()],
    }


sys.exit(main())

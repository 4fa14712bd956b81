"""Times every page of the backoffice. Usage: python benchmarks/backoffice.py FOLDER_OF_PAGES WORD

The folder is copied until there are 10,000 pages. Renaming the word stages a set of 5,000 changes or more.
"""

import math
import statistics
import sys
import time
from pathlib import Path
from shutil import copytree

from copydesk_web.backoffice import assets
from measuring import Site, new_site, report, seconds

PAGES, CHANGES, REQUESTS, TARGET_MS = 10_000, 5000, 40, 150

FOR_EDITORS = """
    / /content /content?under=/copy7 /content?page=2 /content?text=guide /content?state=draft&page=150
    /search?q=travel+policy /media /bin /content/new /content/{page} /content/{page}/history
    /content/{page}/history/1 /content/{page}/compare /content/{page}/links /content/{page}/move
    /copilot /copilot/thread /jobs /jobs/new /jobs/new?agent=describer /jobs/{run} /change-sets
    /change-sets/{set} /change-sets/{set}?page=50 /change-sets/{set}?view=rendered
    /change-sets/{set}?path=guide /change-sets/{set}/changes/{change}
    /runs /runs/{run} /usage /budgets /tokens /account /links
""".split()  # noqa: SIM905
FOR_ADMINS = """
    /welcome /content/import /definitions /definitions/agent /definitions/agent/new
    /definitions/agent/assistant /definitions/agent/describer /definitions/agent/assistant/history
    /definitions/agent/assistant/access /definitions/profile/default /definitions/policy/policy /evals /audit
    /users /users/new /groups /plugins /plugins/tools /sources /indexing /webhooks
    /deployments /deployments/drift /api-reference
""".split()  # noqa: SIM905


def fill(site: Site, folder: Path) -> None:
    for number in range(math.ceil(PAGES / len(list(folder.rglob("*.md"))))):
        copytree(folder, site.home.parent / "pages" / (f"copy{number}" if number else ""))
    site.cli("content", "import", site.home.parent / "pages")


def stage(site: Site, word: str) -> dict[str, str]:
    run = site.run(agent="renamer", inputs={"old": word, "new": "Renamed"}, limit=CHANGES)
    changes = site.api("GET", f"change-sets/{run['changeSetId']}/changes?take=1")
    assert changes["total"] >= CHANGES, f"Only {changes['total']} changes. Name a commoner word."
    first = changes["items"][0]
    while site.api("GET", "links/broken?take=0")["pending"]:
        time.sleep(1)
    print(f"{site.api('GET', 'content?take=0')['total']:,} pages, {changes['total']:,} changes")
    return {"run": run["id"], "set": run["changeSetId"], "change": first["id"], "page": first["itemId"]}


def measure(site: Site, paths: list[str], ids: dict[str, str]) -> list[bool]:
    met = []
    for path in paths:
        times = [1000 * seconds(lambda p=path: site.page(p.format(**ids))) for _ in range(REQUESTS)]
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        met.append(p95 <= TARGET_MS)
        verdict = "met" if met[-1] else "MISSED"
        print(f"{path:48} median {statistics.median(times):4.0f} ms, p95 {p95:4.0f} ms: {verdict}")
    return met


def main(folder: Path, word: str) -> bool:
    size = sum(len(data) for name, data in assets.files().items() if name.endswith((".js", ".css")))
    met = [report("All scripts and styles, not compressed", [size / 1000], "KB", 150)]
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        fill(site, folder)
        with site.serving():
            site.api("POST", "users", {"username": "ann", "role": "editor"})
            site.act_as("ann")
            ids = stage(site, word)
            print("As an editor:")
            met += measure(site, FOR_EDITORS, ids)
            site.act_as("admin")
            print("As an admin:")
            met += measure(site, FOR_ADMINS + FOR_EDITORS, ids)
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), sys.argv[2]))

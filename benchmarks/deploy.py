"""Planning and applying many agents, as whole commands. Usage: python benchmarks/deploy.py [COUNT]"""

import statistics
import sys
from collections import defaultdict
from pathlib import Path

from copydesk.config import Config
from copydesk.site import Site as OpenSite
from definitions import add_agents
from measuring import new_site, report, seconds

ROUNDS = 3
PLAN_SECONDS, APPLY_SECONDS = 2, 5
MAX_GROWTH = 12  # For ten times the agents.


def edit_every_agent(folder: Path) -> None:
    for file in folder.glob("agent.agent-*.json"):
        file.write_text(file.read_text().replace("Keep the meaning", "Keep the sense", 1))


def measure(count: int) -> dict[str, list[float]]:
    samples = defaultdict(list)
    with new_site() as staging:
        with OpenSite(Config(home=staging.home)) as opened:
            add_agents(opened, count)
        first, second = staging.home / "first", staging.home / "second"
        for folder in first, second:
            staging.cli("deploy", "export", folder)
        edit_every_agent(second)
        commands = {
            "Plan, all new": ("plan", first),
            "Apply, all new": ("apply", first, "--yes"),
            "Plan, none changed": ("plan", first),
            "Plan, all changed": ("plan", second),
            "Apply, all changed": ("apply", second, "--yes"),
            "Roll back, all changed": ("rollback", "--yes"),
        }
        for _ in range(ROUNDS):
            with new_site() as production:
                for name, command in commands.items():
                    samples[name].append(seconds(lambda: production.cli("deploy", *command)))  # noqa: B023
                assert f"{count:,} updated  rolled back" in production.cli("deploy", "history")
    return samples


def main(count: str = "1000") -> bool:
    few, many, met = measure(int(count)), measure(10 * int(count)), []
    for name in few:
        target = PLAN_SECONDS if name.startswith("Plan") else APPLY_SECONDS
        met.append(report(f"{name}, {int(count):,} agents", few[name], "s", target))
        limit = round(MAX_GROWTH * min(target, statistics.median(few[name])), 1)
        met.append(report(f"{name}, {10 * int(count):,} agents", many[name], "s", limit))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))

"""Reading and listing among many agents. Usage: python benchmarks/definitions.py [COUNT]"""

import random
import statistics
import sys
from collections.abc import Callable

import sqlalchemy as sa

from copydesk.agents.agent import AGENT
from copydesk.config import Config
from copydesk.site import Site as OpenSite
from copydesk_web.app import create_app
from measuring import Site, new_site, report, seconds

ROUNDS = 5
REQUESTS = 100  # In each round.
TARGET_MS = 20
PAGE_SIZES = (10, 100, 1000)


def agent(number: int) -> dict[str, object]:
    return {
        "alias": f"agent-{number}",
        "name": f"{('Editor', 'Checker', 'Translator')[number % 3]} {number}",
        "description": "Tightens copy for one section of the site.",
        "surfaceIds": ["copilot"] if number % 2 else [],
        "scope": {"allowRules": [{"sections": ["content"]}]},
        "config": {
            "$type": "standard",
            "instructions": "Keep the meaning, and cut what adds nothing. " * 20,
            "allowedToolScopeIds": ["content-read", "search"],
        },
    }


def add_agents(opened: OpenSite, count: int) -> list[str]:
    admin = opened.accounts.local_admin()
    with opened.database.write() as uow:
        return [str(opened.definitions.save(uow, admin, AGENT, agent(n), None).id) for n in range(count)]


def statement_counts(opened: OpenSite) -> list[int]:
    """Counted in this process, on the app that the server runs. Checking the token is included."""
    token = opened.accounts.create_token(opened.accounts.local_admin(), "admin")
    client, statements = create_app(opened).test_client(), []
    sa.event.listen(opened.database.sql, "before_cursor_execute", lambda *call: statements.append(call[2]))

    def count(take: int) -> int:
        statements.clear()
        answer = client.get(f"/api/v1/agents?take={take}", headers={"Authorization": f"Bearer {token}"})
        assert len(answer.json["items"]) == take
        return len(statements)

    count(1)  # A token's first use may be recorded.
    return [count(take) for take in PAGE_SIZES]


def p95(site: Site, path: Callable[[], str]) -> float:
    times = [seconds(lambda: site.api("GET", path())) * 1000 for _ in range(REQUESTS)]
    return statistics.quantiles(times, n=20)[-1]


def main(count: str = "10000") -> bool:
    chance = random.Random(1)
    with new_site() as site:
        with OpenSite(Config(home=site.home)) as opened:
            ids = add_agents(opened, int(count))
            counts = statement_counts(opened)
        paths: dict[str, Callable[[], str]] = {
            "Read by alias": lambda: f"agents/agent-{chance.randrange(len(ids))}",
            "Read by id": lambda: f"agents/{chance.choice(ids)}",
            "First page of 100": lambda: "agents",
            "Last page of 100": lambda: f"agents?skip={len(ids) - 100}",
            "Page of 100, by text": lambda: "agents?filter=translator",
            "Page of 100, by surface and state": lambda: "agents?surfaceId=copilot&isActive=true",
        }
        with site.serving():
            met = [
                report(f"{name}, p95", [p95(site, path) for _ in range(ROUNDS)], "ms", TARGET_MS)
                for name, path in paths.items()
            ]
    is_constant = len(set(counts)) == 1
    print(f"SQL statements for pages of {PAGE_SIZES}: {counts}: {'met' if is_constant else 'MISSED'}")
    return all(met) and is_constant


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))

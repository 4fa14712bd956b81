"""Which agents a bundle holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from copydesk import InvalidInput
from copydesk_plugins.bundle.stock_team import STOCK_TEAM

Artifact = dict[str, Any]

TEAM_WORKFLOW = "team"
_ONLY_ON_A_SERVER = {
    "tools": ("allowedToolIds", "allowedToolScopeIds"),
    "contexts": ("contextIds",),
    "guardrails": ("guardrailIds",),
    "subagents": ("subagentIds",),
    "output schema": ("outputSchema",),
    "profile": ("profileId",),
    "budgets": ("budget", "runBudget"),
}


@dataclass
class Cargo:
    artifacts: dict[str, Artifact] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def agents(self) -> list[Artifact]:
        """The stock team is there unless a team is carried. The page's default team is the first."""
        if any(map(_is_team, self.artifacts.values())):
            return list(self.artifacts.values())
        if (lead := STOCK_TEAM[0]["alias"]) in self.artifacts:
            raise InvalidInput(f"The agent {lead!r} is no team, but has the alias of the page's. Rename it.")
        return list(({each["alias"]: each for each in STOCK_TEAM} | self.artifacts).values())


def gather(aliases: Sequence[str], export: Callable[[Sequence[str]], Mapping[str, Artifact]]) -> Cargo:
    """The named agents, and the members of those that are teams."""
    named = export(aliases)
    members = [alias for each in named.values() if _is_team(each) for alias in _members(each)]
    cargo = Cargo()
    for alias, artifact in {**named, **(export(members) if members else {})}.items():
        if alias not in named and not artifact["isActive"]:
            cargo.warnings.append(f"{alias} is left out, since it is not active.")
            continue
        if artifact["agentType"] != "standard" and not _is_team(artifact):
            workflow = artifact["config"]["workflowId"]
            raise InvalidInput(
                f"{alias} runs the workflow {workflow!r}, which needs a server."
                " A bundle carries standard agents and teams."
            )
        given = artifact | artifact["config"]
        if lost := [name for name, keys in _ONLY_ON_A_SERVER.items() if any(map(given.get, keys))]:
            cargo.warnings.append(f"In the page, {alias} works without its {', '.join(lost)}.")
        cargo.artifacts[alias] = {key: value for key, value in artifact.items() if key != "$schema"}
    return cargo


def _is_team(artifact: Artifact) -> bool:
    return bool(artifact["config"].get("workflowId") == TEAM_WORKFLOW)


def _members(team: Artifact) -> list[str]:
    return list((team["config"].get("settings") or {}).get("members", []))

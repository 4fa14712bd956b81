"""Creating agent definitions from agent files, all or none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from copydesk import Conflict, InvalidInput, Workbench
from copydesk_plugins.teams.agent_files.reading import PROMPT_SUFFIX, AgentFile, alias_for, read_agents
from copydesk_plugins.teams.agents import ORCHESTRATOR, TAG, WORKFLOW_ID
from copydesk_plugins.teams.sessions.office import model_name

Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Imported:
    teams: list[str]
    members: list[str]
    warnings: list[str]


def import_agents(bench: Workbench, files: Mapping[str, bytes]) -> Imported:
    """An agent that was imported before keeps what a file cannot say, such as its tools and guardrails."""
    agents = read_agents(files)
    with bench.together():
        importer = _Importer(bench, agents)
        for agent in agents:
            try:
                importer.save(agent)
            except InvalidInput as error:
                raise InvalidInput(f"{agent.source} cannot be imported. {error.message}") from error
    return Imported(
        teams=[agent.alias for agent in agents if agent.leads],
        members=[agent.alias for agent in agents if not agent.leads],
        warnings=importer.warnings,
    )


class _Importer:
    def __init__(self, bench: Workbench, agents: list[AgentFile]) -> None:
        self.warnings: list[str] = []
        self._catalog = bench.definitions
        self._members = {agent.alias.lower(): agent.alias for agent in agents if not agent.leads}

    def save(self, agent: AgentFile) -> None:
        old = self._catalog.find("agent", agent.alias) or {"hidden": True, "tags": [TAG], "config": {}}
        if TAG not in old["tags"]:
            raise Conflict(
                f"{agent.source} would replace the agent {agent.alias!r}, which belongs to no team."
                f" Give it another name, or give that agent the tag {TAG!r}."
            )
        if agent.leads:
            settings = {"instructions": self._prompt(agent, old), "members": self._team(agent)}
            settings = (old["config"].get("settings") or {}) | settings
            config = {"$type": "orchestrated", "workflowId": WORKFLOW_ID, "settings": settings}
        else:
            config = old["config"] | {"$type": "standard", "instructions": self._prompt(agent, old)}
        fields = {"alias": agent.alias, "name": agent.role, "description": agent.goal or None}
        kind = {"agentType": config["$type"], "config": config}
        self._catalog.save("agent", old | fields | kind | {"profileId": self._profile(agent)})

    def _prompt(self, agent: AgentFile, old: Json) -> str:
        if text := agent.instructions or (old["config"].get("settings") or old["config"]).get("instructions"):
            return str(text)
        self.warnings.append(f"There is no {agent.name}{PROMPT_SUFFIX}, so it got a plain prompt.")
        return ORCHESTRATOR if agent.leads else f"Your role: {agent.role}. {agent.goal}".strip()

    def _team(self, leader: AgentFile) -> list[str]:
        names = [name for name in leader.team if alias_for(name).lower() != leader.alias.lower()]
        return list(dict.fromkeys(map(self._member, names) if leader.team else self._members.values()))

    def _member(self, name: str) -> str:
        if alias := self._members.get(alias_for(name).lower()):
            return alias
        known = self._catalog.find("agent", alias_for(name))
        if not known or known["agentType"] != "standard":
            raise InvalidInput(
                f"Its team names {name[:100]!r}, who is neither a standard agent nor has a file here"
                " without `delegation`."
            )
        return str(known["alias"])

    def _profile(self, agent: AgentFile) -> str | None:
        if not agent.model:
            return None
        profiles = [each for each in self._catalog.all("profile") if _is_for_everyone(each)]
        for profile in profiles:
            if profile["capability"] == "Chat" and agent.model in (model_name(profile), profile["alias"]):
                return str(profile["id"])
        provider, _, model = agent.model.partition(":")
        for connection in filter(_is_for_everyone, self._catalog.all("connection")):
            if model and connection["providerId"] == provider.lower() and connection["isActive"]:
                return self._new_profile(connection, model)
        self.warnings.append(
            f"No connection serves {agent.model}, so {agent.alias} uses each session's model."
        )
        return None

    def _new_profile(self, connection: Json, model: str) -> str:
        alias = alias_for(f"{connection['providerId']} {model}")[:90]
        reference = {"providerId": connection["providerId"], "modelId": model}
        while namesake := self._catalog.find("profile", alias):
            if namesake["model"] == reference and namesake["capability"] == "Chat":
                return str(namesake["id"])
            alias += "_"
        profile = {
            "alias": alias,
            "name": model[:100],
            "capability": "Chat",
            "connectionId": connection["id"],
        }
        self.warnings.append(f"The profile {alias!r} was created, on the connection {connection['alias']!r}.")
        return str(self._catalog.save("profile", profile | {"model": reference})["id"])


def _is_for_everyone(definition: Json) -> bool:
    return not definition.get("personal")

"""A user's teams, their sessions and the prompt library."""

import contextlib
import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from marshmallow.validate import Length

from copydesk import Forbidden, InvalidInput, NotFound, Workbench, from_json, to_json
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.agents import ORCHESTRATOR_ROLE, STOCK_TEAM, WORKFLOW_ID
from copydesk_plugins.teams.job import Inputs, Settings
from copydesk_plugins.teams.library import TEAM_PROMPT, PromptType, TeamPrompt
from copydesk_plugins.teams.plans.plan import MAX_TEXT_LENGTH, Seat
from copydesk_plugins.teams.plans.reading import read_plan
from copydesk_plugins.teams.sessions.session import Session
from copydesk_plugins.teams.sessions.view import Summary, summary_of

Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Teammate(Seat):
    model: Annotated[str, "As `provider:model`. Empty if it uses the session's."] = ""
    system_prompt: str = ""


@dataclass(frozen=True, kw_only=True)
class Team:
    alias: str
    name: str
    description: str
    agents: Annotated[list[Teammate], "The orchestrator comes first."]


@dataclass(frozen=True, kw_only=True)
class Brief(Inputs):
    goal: Annotated[str, Length(max=MAX_TEXT_LENGTH), "By default, that of the plan."] = ""
    team: Annotated[str, Length(1, 100), "The orchestrator's alias."] = STOCK_TEAM
    model: Annotated[
        str | None, Length(max=1100), "For agents that have none: a profile's alias, or `provider:model`."
    ] = None


@dataclass(frozen=True, kw_only=True)
class History:
    total: int
    items: list[Summary]


@dataclass(frozen=True, kw_only=True)
class SavedPrompt(TeamPrompt):
    alias: str
    name: str


class Office:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench

    def teams(self) -> list[Team]:
        """Those that the user may start. One with faulty settings must not hide the others."""
        agents, teams = self._agents(), []
        for leader in filter(_is_team, agents.values()):
            with contextlib.suppress(Forbidden, InvalidInput):
                teams.append(self._team(leader, agents))
        return teams

    def start(self, brief: Brief) -> Session:
        agents = self._agents()
        if not _is_team(leader := agents.get(brief.team.lower(), {})):
            known = ", ".join(each["alias"] for each in agents.values() if _is_team(each))
            advice = f"Choose from: {known}." if known else "An admin creates one with `copydesk init`."
            raise NotFound(f"There is no team {brief.team!r}. {advice}", code="team_not_found")
        goal, inputs = brief.goal.strip(), to_json(brief)
        if brief.plan is not None:
            plan = read_plan(brief.plan, self._team(leader, agents).agents)
            goal, inputs["plan"] = goal or plan.high_level_goal or plan.tasks[0].description, plan.as_json()
        elif not goal:
            raise InvalidInput(
                "Give the team a goal, or a plan.", errors={"goal": ["Say what you want done."]}
            )
        inputs = to_json(from_json(Inputs, inputs))
        run = self._bench.runs.start(leader["alias"], inputs, self._profile(brief.model), prompt=goal)
        return Session(self._bench, UUID(run["id"]))

    def start_again(self, session: Session) -> Session:
        """A new session with its goal, plan and files, which waits for the plan to be checked."""
        asked, plan = session.run["request"], session.state.plan
        again = {"goal": asked["prompt"], "team": session.run["feature"]["alias"], "planOnly": True}
        again["plan"] = plan.as_json() if plan.tasks else None
        is_own = session.run["userId"] == self._bench.user["id"]  # Another's profile may be personal.
        return self.start(
            from_json(Brief, asked["inputs"] | again | {"model": asked["profile"] if is_own else None})
        )

    def open(self, session_id: UUID) -> Session:
        with contextlib.suppress(NotFound):
            session = Session(self._bench, session_id)
            leader = self._bench.definitions.find("agent", session.run["agentId"]) or {}
            if (
                _is_team(leader)
                or {ledger.ROSTER, ledger.PLANNING} <= session.runs.outcomes(session.run).keys()
            ):
                return session
        raise NotFound(f"There is no session {session_id}.", code="session_not_found")

    def history(self, skip: int = 0, take: int = 50) -> History:
        """Newest first. An admin sees everyone's."""
        ids = [UUID(each["id"]) for each in self._agents().values() if _is_team(each)]
        total, runs = self._bench.runs.of(ids, skip, take)
        return History(total=total, items=list(map(summary_of, runs)))

    def prompts(self, of_type: PromptType | None = None) -> list[SavedPrompt]:
        saved = (from_json(SavedPrompt, each) for each in self._readable(TEAM_PROMPT.name))
        return [each for each in saved if of_type in (None, each.type)]

    def prompt(self, alias: str) -> str:
        if not (found := self._bench.definitions.find(TEAM_PROMPT.name, alias)):
            raise NotFound(f"The prompt library has no {alias[:100]!r}.", code="prompt_not_found")
        return str(found["content"])

    def _agents(self) -> dict[str, Json]:
        return {each["alias"].lower(): each for each in self._readable("agent")}

    def _readable(self, kind: str) -> list[Json]:
        try:
            return self._bench.definitions.all(kind)
        except Forbidden:
            return []

    def _team(self, leader: Json, agents: dict[str, Json]) -> Team:
        given = self._bench.agent_config(leader["alias"])["settings"] or {}
        settings = from_json(Settings, given, f"The config.settings of the team {leader['alias']!r}")
        models = {each["id"]: model_name(each) for each in self._readable("profile")}

        def teammate(agent: Json) -> Teammate:
            return Teammate(
                name=agent["alias"],
                role=agent["name"],
                goal=agent["description"] or "",
                model=models.get(agent["profileId"], ""),
                system_prompt=agent["config"].get("instructions") or "",
            )

        head = dataclasses.replace(
            teammate(leader), role=ORCHESTRATOR_ROLE, system_prompt=settings.instructions
        )
        members = [agents[key] for key in dict.fromkeys(map(str.lower, settings.members)) if key in agents]
        able = filter(self._may_work, members)
        return Team(
            alias=head.name, name=leader["name"], description=head.goal, agents=[head, *map(teammate, able)]
        )

    def _may_work(self, agent: Json) -> bool:
        try:
            config = self._bench.agent_config(agent["alias"])
        except Forbidden:
            return False
        return bool(agent["isActive"] and config["$type"] == "standard")

    def _profile(self, model: str | None) -> str | None:
        if not model or ":" not in model:
            return model or None
        known = {
            model_name(each): each["id"] for each in self._readable("profile") if each["capability"] == "Chat"
        }
        if model not in known:
            message = (
                f"No profile has the model {model[:200]!r}. Create one, or choose from: {', '.join(known)}."
            )
            raise InvalidInput(message, errors={"model": [message]})
        return str(known[model])


def model_name(profile: Json) -> str:
    return f"{profile['model']['providerId']}:{profile['model']['modelId']}"


def _is_team(agent: Json) -> bool:
    return (agent.get("config", {}).get("workflowId") or "").lower() == WORKFLOW_ID

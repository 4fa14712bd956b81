"""Teams, starting a session, past sessions and the prompt library."""

import time
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from marshmallow.validate import Length, Range

from copydesk_plugins.teams.agent_files.importing import Imported, import_agents
from copydesk_plugins.teams.agent_files.reading import MAX_FILES
from copydesk_plugins.teams.job import InputFile
from copydesk_plugins.teams.library import PromptType
from copydesk_plugins.teams.sessions.events import follow
from copydesk_plugins.teams.sessions.office import Brief, History, Office, SavedPrompt, Team
from copydesk_plugins.teams.sessions.view import SessionStatus
from copydesk_web import kit

routes = kit.Routes("teams", description="Teams of agents, and starting their sessions.", scopes=["chat"])


@dataclass(frozen=True, kw_only=True)
class Start(Brief):
    plan_only: Annotated[bool, "Whether to stop after planning, until `POST /runs/{jobId}`."] = True
    wait_seconds: Annotated[float, Range(0, 60), "How long to wait for the plan."] = 30


@dataclass(frozen=True, kw_only=True)
class Started:
    job_id: Annotated[UUID, "The session's id."]
    status: SessionStatus
    plan: Annotated[dict[str, Any] | None, "Null if it is not made yet, or could not be."] = None
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class AgentFiles:
    files: Annotated[list[InputFile], Length(1, MAX_FILES), "YAML files, and each `NAME_instructions.txt`."]


@dataclass(frozen=True, kw_only=True)
class _Paging:
    skip: Annotated[int, Range(0, 2**31 - 1)] = 0
    take: Annotated[int, Range(0, 200)] = 50


@dataclass(frozen=True, kw_only=True)
class _PromptFilter:
    type: PromptType | None = None


@routes.on("GET", "", gives=list[Team])
def teams() -> list[Team]:
    """List the teams that the caller may start, with their agents."""
    return Office(kit.workbench()).teams()


@routes.on("POST", "/import", body=AgentFiles, gives=Imported)
def import_files(body: AgentFiles) -> Imported:
    """Create or update agents from YAML files. It takes an admin."""
    return import_agents(kit.workbench(), {file.name: file.content.encode() for file in body.files})


@routes.on("POST", "/start", body=Start, gives=Started, status=202)
def start(body: Start) -> Started:
    """Start a session, and wait a while for its plan."""
    session = Office(kit.workbench()).start(body)
    deadline = time.monotonic() + body.wait_seconds
    awaited = {"WorkflowWaiting"} if body.plan_only else {"WorkflowWaiting", "PlanReady"}
    for events in follow(session):
        if time.monotonic() >= deadline or any(event["type"] in awaited for _, event in events):
            break
    view = session.again().view()
    return Started(job_id=view.id, status=view.status, plan=view.plan, error=view.error)


@routes.on("GET", "/history/runs", query=_Paging, gives=History)
def history(query: _Paging) -> History:
    """List the caller's sessions, newest first. An admin gets everyone's."""
    return Office(kit.workbench()).history(query.skip, query.take)


@routes.on("GET", "/prompts", query=_PromptFilter, gives=list[SavedPrompt])
def prompts(query: _PromptFilter) -> list[SavedPrompt]:
    """List the prompt library. Admins change it at `/api/v1/team-prompts`."""
    return Office(kit.workbench()).prompts(query.type)

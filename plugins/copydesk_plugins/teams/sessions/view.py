"""A session as its readers see it."""

import dataclasses
import functools
import mimetypes
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from copydesk_plugins.teams.file_names import place_among
from copydesk_plugins.teams.ledger import BusMessage, Colleague, Feedback
from copydesk_plugins.teams.plans.graph import Status
from copydesk_plugins.teams.state import State

Json = Mapping[str, Any]
SessionStatus = Literal["pending", "running", "paused", "cancelled", "completed", "failed"]
Command = Literal["pause", "resume", "cancel", "retry"]
ENDED = ("cancelled", "completed", "failed")

_STATUS_NAMES: dict[str, SessionStatus] = {"queued": "pending", "waiting": "paused"}


@dataclass(frozen=True, kw_only=True)
class Summary:
    id: Annotated[UUID, "Also that of its run."]
    team: str
    goal: str
    status: SessionStatus
    started_at: datetime
    finished_at: datetime | None = None
    change_set_id: Annotated[UUID | None, "The team's edits to the site, if it made any."] = None


@dataclass(frozen=True, kw_only=True)
class AgentView(Colleague):
    prompt_changed: Annotated[bool, "Whether `systemPrompt` was replaced for this session."] = False
    model: Annotated[str, "The one that did its latest task."] = ""
    topics: list[str]


@dataclass(frozen=True, kw_only=True)
class TaskView:
    id: str
    description: str
    role: str
    agent: str
    deps: list[str]
    parent_id: str | None = None
    needs: Annotated[list[str] | None, "The tasks whose results it gets. Null if it has subtasks."] = None
    status: Status
    awaits_approval: bool = False
    started_at: datetime | None = None
    seconds: float | None = None
    output: str | None = None
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Artifact:
    name: str
    task_id: str
    agent: str
    content_type: str
    size: Annotated[int, "In bytes."]


@dataclass(frozen=True, kw_only=True)
class Loading:
    what: str
    done: Annotated[int, "In bytes."]
    total: Annotated[int | None, "In bytes, if that is known."] = None


@dataclass(frozen=True, kw_only=True)
class SessionView(Summary):
    commands: Annotated[list[Command], "Those that fit it now."]
    waiting_for: Annotated[
        Literal["resume", "approval", "tool", "budget"] | None, "The last two are answered at its run."
    ] = None
    loading: Annotated[Loading | None, "A model's download, while that is under way."] = None
    error: str | None = None
    output: Annotated[str | None, "That of the tasks which no other waits for."] = None
    warnings: list[str]
    plan: Annotated[dict[str, Any] | None, "Null until it is made."] = None
    plan_is_editable: bool
    agents: Annotated[list[AgentView], "The orchestrator comes first."]
    tasks: Annotated[list[TaskView], "Each before its subtasks."]
    artifacts: list[Artifact]
    messages: list[BusMessage]
    feedback: list[Feedback]
    last_event: Annotated[int, "Follow its stream from here."] = 0


def summary_of(run: Json) -> Summary:
    return Summary(
        id=UUID(run["id"]),
        team=run["feature"]["alias"],
        goal=run["request"]["prompt"],
        status=_STATUS_NAMES.get(run["status"]) or run["status"],
        started_at=datetime.fromisoformat(run["createdAt"]),
        finished_at=datetime.fromisoformat(run["finishedAt"]) if run["finishedAt"] else None,
        change_set_id=UUID(run["changeSetId"]) if run["changeSetId"] else None,
    )


def agents_of(state: State) -> list[AgentView]:
    prompts, topics = state.prompts(), state.topics()
    models = {result.agent: result.model for result in state.results.values()}
    return [
        AgentView(
            **vars(dataclasses.replace(agent, system_prompt=prompts.get(agent.name, agent.system_prompt))),
            prompt_changed=agent.name in prompts,
            model=models.get(agent.name, ""),
            topics=topics[agent.name],
        )
        for agent in state.agents
    ]


def tasks_of(
    state: State, starts: Mapping[str, datetime], running: list[str], asked: list[str]
) -> list[TaskView]:
    statuses = state.statuses(running)
    return [
        TaskView(
            id=key,
            description=task.description,
            role=task.role,
            agent=task.agent,
            deps=task.deps,
            parent_id=state.graph.parents.get(key),
            needs=state.graph.needs.get(key),
            status=statuses[key],
            awaits_approval=key in asked,
            started_at=starts.get(key) if key in running or key in state.outcomes else None,
            seconds=state.outcomes[key].seconds if key in state.outcomes else None,
            output=state.results[key].output if key in state.results else None,
            error=state.outcomes[key].error if key in state.outcomes else None,
        )
        for key, task in state.graph.tasks.items()
    ]


def artifacts_of(state: State) -> dict[str, tuple[Artifact, str]]:
    """Each with its content. A later task's file takes the place of its namesake."""
    found: dict[str, tuple[Artifact, str]] = {}
    for key, result in state.results.items():
        for file in result.files:
            name = place_among(file.path, found)
            size = len(file.content.encode())
            artifact = Artifact(
                name=name, task_id=key, agent=result.agent, content_type=type_of(name), size=size
            )
            found[name] = artifact, file.content
    return found


def type_of(name: str) -> str:
    return _types().guess_type(f"/{name}")[0] or "text/plain"


@functools.cache
def _types() -> mimetypes.MimeTypes:
    """Python's own table, which is the same on every machine."""
    types = mimetypes.MimeTypes()
    types.add_type("text/markdown", ".md")
    return types

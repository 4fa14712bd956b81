"""Watching and steering one session."""

from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from flask import Response

from copydesk import Conflict
from copydesk_plugins.teams.replies import EVERYONE
from copydesk_plugins.teams.sessions.events import follow
from copydesk_plugins.teams.sessions.folder import files_of
from copydesk_plugins.teams.sessions.office import Office
from copydesk_plugins.teams.sessions.session import Session
from copydesk_plugins.teams.sessions.view import Command, SessionView
from copydesk_plugins.teams.web.downloads import archive_download, file_download
from copydesk_web import kit

routes = kit.Routes(
    "sessions",
    description="A team's session. Judging a task takes the scope review, and other changes the scope chat.",
    scopes=["chat", "review"],
)

_AT = "/runs/<uuid:job_id>"


@dataclass(frozen=True, kw_only=True)
class GoAhead:
    plan: Annotated[Any, "An edited plan, to run instead."] = None


@dataclass(frozen=True, kw_only=True)
class NewPlan:
    plan: Any


@dataclass(frozen=True, kw_only=True)
class Control:
    command: Command


@dataclass(frozen=True, kw_only=True)
class NewPrompt:
    text: str


@dataclass(frozen=True, kw_only=True)
class NewMessage:
    text: str
    topic: Annotated[str, "An agent hears `all`, its own name, and what it has subscribed to."] = EVERYONE


@dataclass(frozen=True, kw_only=True)
class NewFeedback:
    rating: Annotated[int | None, "From 1 to 5."] = None
    comment: str = ""
    task_id: Annotated[str | None, "Without a task or an agent, it is about the session."] = None
    agent: str | None = None


@dataclass(frozen=True, kw_only=True)
class SessionFile:
    name: str
    size: Annotated[int, "In bytes."]


@dataclass(frozen=True, kw_only=True)
class _Following:
    after: Annotated[int, "The last event that was seen, unless `Last-Event-ID` names it."] = 0


def _open(job_id: UUID) -> Session:
    return Office(kit.workbench()).open(job_id)


@routes.on("GET", _AT, gives=SessionView)
def read(job_id: UUID) -> SessionView:
    """Read a session, with its plan, agents, tasks, artifacts, messages and feedback."""
    return _open(job_id).view()


@routes.on("POST", _AT, body=GoAhead, gives=SessionView, status=202)
def run(job_id: UUID, body: GoAhead) -> SessionView:
    """Carry out a plan that waits to be checked."""
    if (session := _open(job_id)).state.has_begun:
        raise Conflict(f"The session has begun, and is {session.status}.")
    if not session.state.plan.tasks and session.status in ("pending", "running"):
        raise Conflict("The plan is not made yet. Wait for the event PlanReady, or read the session again.")
    return session.go_ahead(body.plan).view()


@routes.on("PUT", f"{_AT}/plan", body=NewPlan, gives=SessionView)
def replace_plan(job_id: UUID, body: NewPlan) -> SessionView:
    """Replace the plan, before its first task."""
    return _open(job_id).replace_plan(body.plan).view()


@routes.on("GET", f"{_AT}/stream", query=_Following, gives="text/event-stream")
def stream(job_id: UUID, query: _Following) -> Response:
    """Follow a session to its end. A stream that closes without the event `end` can be resumed."""
    return kit.event_stream(follow(_open(job_id), kit.last_event_id()))


@routes.on("POST", f"{_AT}/control", body=Control, gives=SessionView)
def control(job_id: UUID, body: Control) -> SessionView:
    """Pause, resume, cancel or retry a session. A command that does not fit its status gets 409."""
    return _open(job_id).control(body.command).view()


@routes.on("POST", f"{_AT}/tasks/<task_id>/approve", gives=SessionView)
def approve(job_id: UUID, task_id: str) -> SessionView:
    """Let a task start."""
    return _open(job_id).judge(task_id, approve=True).view()


@routes.on("POST", f"{_AT}/tasks/<task_id>/reject", gives=SessionView)
def reject(job_id: UUID, task_id: str) -> SessionView:
    """Make a task fail without running it."""
    return _open(job_id).judge(task_id, approve=False).view()


@routes.on("POST", f"{_AT}/tasks/<task_id>/retry", gives=SessionView)
def retry(job_id: UUID, task_id: str) -> SessionView:
    """Do a failed task again, and then what it held back."""
    return _open(job_id).retry_task(task_id).view()


@routes.on("PUT", f"{_AT}/agents/<name>/prompt", body=NewPrompt, gives=SessionView)
def replace_prompt(job_id: UUID, name: str, body: NewPrompt) -> SessionView:
    """Replace an agent's system prompt, for the rest of this session only."""
    return _open(job_id).replace_prompt(name, body.text).view()


@routes.on("POST", f"{_AT}/messages", body=NewMessage, gives=SessionView, status=201)
def publish(job_id: UUID, body: NewMessage) -> SessionView:
    """Publish a message, for the tasks that start from now on."""
    return _open(job_id).publish(body.text, body.topic).view()


@routes.on("POST", f"{_AT}/feedback", body=NewFeedback, gives=SessionView, status=201)
def give_feedback(job_id: UUID, body: NewFeedback) -> SessionView:
    """Rate or comment on the session, a task or an agent."""
    return (
        _open(job_id).give_feedback(body.rating, body.comment, task_id=body.task_id, agent=body.agent).view()
    )


@routes.on("GET", f"{_AT}/files", gives=list[SessionFile])
def files(job_id: UUID) -> list[SessionFile]:
    """List the session's files: its plans, prompts, results, artifacts and feedback."""
    return [SessionFile(name=name, size=len(text.encode())) for name, text in files_of(_open(job_id)).items()]


@routes.on("GET", f"{_AT}/files/<path:name>", gives="text/plain")
def file(job_id: UUID, name: str) -> Response:
    """Download one of them, such as an artifact, by its name."""
    return file_download(_open(job_id), name)


@routes.on("GET", f"{_AT}/archive", gives="application/zip")
def archive(job_id: UUID) -> Response:
    """Download them all."""
    return archive_download(_open(job_id))

"""Watching and steering a session, and reading its files."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, get_args
from uuid import UUID

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from copydesk import Conflict
from copydesk_plugins.teams.replies import EVERYONE
from copydesk_plugins.teams.sessions.events import follow
from copydesk_plugins.teams.sessions.folder import files_of, read_file
from copydesk_plugins.teams.sessions.session import RATINGS
from copydesk_plugins.teams.sessions.view import Command, SessionView
from copydesk_plugins.teams.web.downloads import archive_download, file_download
from copydesk_plugins.teams.web.pages.blueprint import back_to, office, pages
from copydesk_plugins.teams.web.pages.drawing import draw
from copydesk_web import kit

_AT = "/<uuid:session_id>"
_COMMANDS: dict[str, Command] = {command: command for command in get_args(Command)}
_RATINGS = {str(rating): rating for rating in reversed(RATINGS)}


@dataclass(frozen=True, kw_only=True)
class _Message:
    topic: str = EVERYONE
    text: str


@dataclass(frozen=True, kw_only=True)
class _Feedback:
    about: str = "session"
    rating: str | None = None
    comment: str = ""


@dataclass(frozen=True, kw_only=True)
class _Prompt:
    text: Annotated[str, "It holds for the tasks that start from now on, in this session only."]


@pages.route(_AT, methods=["GET", "POST"])
def session(session_id: UUID) -> ResponseReturnValue:
    opened = office().open(session_id)
    view = opened.view()
    message, feedback = _message_form(view), _feedback_form(view)
    if message.is_sent:
        with message.checking():
            opened.publish(**vars(message.load()))
            return back_to(session_id, "team-messages")
    if feedback.is_sent:
        with feedback.checking():
            given = feedback.load()
            kind, _, name = given.about.partition(":")
            rating = _RATINGS.get(given.rating or "")
            about = {"task_id": name if kind == "task" else None, "agent": name if kind == "agent" else None}
            opened.give_feedback(rating, given.comment, **about)
            return back_to(session_id, "team-feedback")
    forms = {"message_form": message, "feedback_form": feedback}
    page = render_template("teams/session.html", view=view, run=opened.run, drawing=draw(view.tasks), **forms)
    return page, max(message.status, feedback.status)


@pages.get(f"{_AT}/events")
def events(session_id: UUID) -> ResponseReturnValue:
    return kit.event_stream(follow(office().open(session_id), kit.last_event_id()))


@pages.post(f"{_AT}/control")
def control(session_id: UUID) -> ResponseReturnValue:
    with _if_it_fits():
        office().open(session_id).control(_COMMANDS.get(request.form.get("command", "")) or abort(400))
    return back_to(session_id)


@pages.post(f"{_AT}/tasks/<task_id>")
def steer_task(session_id: UUID, task_id: str) -> ResponseReturnValue:
    opened, deed = office().open(session_id), request.form.get("deed")
    with _if_it_fits():
        if deed == "retry":
            opened.retry_task(task_id)
        elif deed in ("approve", "reject"):
            opened.judge(task_id, approve=deed == "approve")
        else:
            abort(400)
    return back_to(session_id)


@pages.route(f"{_AT}/agents/<name>", methods=["GET", "POST"])
def agent(session_id: UUID, name: str) -> ResponseReturnValue:
    opened = office().open(session_id)
    view = opened.view()
    shown = next((each for each in view.agents if each.name == name), None) or abort(404)
    form = kit.Form(
        _Prompt, {"text": shown.system_prompt}, {"text": kit.Hint(label="System prompt", widget="textarea")}
    )
    if form.is_sent:
        with form.checking():
            opened.replace_prompt(name, form.load().text)
            kit.notify(f"{shown.role} has its new prompt, for this session.")
            return back_to(session_id)
    return render_template("teams/agent.html", view=view, agent=shown, form=form), form.status


@pages.get(f"{_AT}/files")
def files(session_id: UUID) -> ResponseReturnValue:
    opened = office().open(session_id)
    sizes = {name: len(text.encode()) for name, text in files_of(opened).items()}
    return render_template("teams/files.html", view=opened.view(), sizes=sizes)


@pages.get(f"{_AT}/files/<path:name>")
def file(session_id: UUID, name: str) -> ResponseReturnValue:
    opened = office().open(session_id)
    if "download" in request.args:
        return file_download(opened, name)
    return render_template("teams/file.html", view=opened.view(), name=name, text=read_file(opened, name))


@pages.get(f"{_AT}/archive")
def archive(session_id: UUID) -> ResponseReturnValue:
    return archive_download(office().open(session_id))


@contextlib.contextmanager
def _if_it_fits() -> Iterator[None]:
    """The session may have moved on since its button was drawn."""
    try:
        yield
    except Conflict as error:
        kit.notify(error.message, "warning")


def _message_form(view: SessionView) -> kit.Form[_Message]:
    topics = dict.fromkeys([EVERYONE, *(topic for agent in view.agents for topic in agent.topics)])
    hints = {
        "topic": kit.Hint(label="To", options=[kit.Option(topic, topic) for topic in topics]),
        "text": kit.Hint(label="Message", widget="textarea"),
    }
    return kit.Form(_Message, hints=hints, name="message")


def _feedback_form(view: SessionView) -> kit.Form[_Feedback]:
    subjects = [
        kit.Option("session", "The session"),
        *(kit.Option(f"task:{task.id}", f"The task {task.id}") for task in view.tasks),
        *(kit.Option(f"agent:{agent.name}", f"The agent {agent.name}") for agent in view.agents),
    ]
    hints = {
        "about": kit.Hint(options=subjects),
        "rating": kit.Hint(options=[kit.Option(rating, f"{rating} of 5") for rating in _RATINGS]),
        "comment": kit.Hint(widget="textarea"),
    }
    return kit.Form(_Feedback, hints=hints, name="feedback")

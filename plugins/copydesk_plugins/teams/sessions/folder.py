"""A session as files: all that was asked and answered, and what the tasks produced."""

import io
import json
import zipfile
from collections import defaultdict
from typing import Any

from copydesk import NotFound, to_json
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.replies import storable
from copydesk_plugins.teams.sessions.session import Session
from copydesk_plugins.teams.sessions.view import artifacts_of

BETWEEN_TRIES = "\n\n----------\n\n"
MAX_ID_BYTES = 100
"""So that a name with a task's id and an agent's fits any file system."""

_SUFFIXES = {"instructions": "instructions", "prompt": "prompt", "text": "result"}


def folder_name(session: Session) -> str:
    return f"session_{session.id}"


def files_of(session: Session) -> dict[str, str]:
    """By their paths, none of which leaves the folder. Artifacts cannot have the names of the others."""
    state = session.state
    files = {"session.json": _spelled(to_json(session.view()))}
    if state.plan.tasks:
        files["initial_plan.json"] = _spelled(state.initial_plan.as_json())
        files["plan.json"] = _spelled(state.plan.as_json())
    files |= {f"inputs/{name}": text for name, text in state.inputs.texts.items()}
    files |= _exchanges(session)
    files |= {name: content for name, (_, content) in artifacts_of(state).items()}
    about = defaultdict(list)
    for each in state.feedback():
        about[f"{_short(each.task_id or 'session')}_{each.agent or 'all'}"].append(to_json(each))
    return files | {f"feedback/{subject}_feedback.json": _spelled(given) for subject, given in about.items()}


def read_file(session: Session, name: str) -> str:
    if (content := files_of(session).get(name)) is None:
        raise NotFound(f"The session has no file {name[:200]!r}.", code="file_not_found")
    return content


def archive_of(session: Session) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files_of(session).items():
            archive.writestr(f"{folder_name(session)}/{name}", content)
    return buffer.getvalue()


def _exchanges(session: Session) -> dict[str, str]:
    """What was tried more than once has each try in its file, oldest first."""
    kinds = [ledger.PLAN_ASKED, ledger.PLAN_ANSWERED, ledger.TASK_BRIEFED, ledger.TASK_ANSWERED]
    tries: dict[str, list[str]] = defaultdict(list)
    for _, event in session.runs.events(session.run, kinds):
        if task := session.state.graph.tasks.get(event.get("task", "")):
            for key in filter(event.__contains__, _SUFFIXES):
                tries[f"__step_{_short(task.id)}_{task.agent}_{_SUFFIXES[key]}.txt"].append(event[key])
        elif event["type"] == ledger.PLAN_ASKED:
            tries["planning_prompt.txt"].append(event["prompt"])
        elif event["type"] == ledger.PLAN_ANSWERED:
            tries["planning_response.txt"].append(event["text"])
    return {name: storable(BETWEEN_TRIES.join(texts)) for name, texts in tries.items()}


def _short(key: str) -> str:
    return key.encode()[-MAX_ID_BYTES:].decode(errors="ignore")


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"

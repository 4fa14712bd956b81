"""A session's events, told in its own words instead of its run's."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from copydesk import ModelError
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.replies import read_reply
from copydesk_plugins.teams.sessions.session import Session
from copydesk_plugins.teams.sessions.view import ENDED

Json = dict[str, Any]
SECONDS_BETWEEN_LOOKS = 0.3


def follow(session: Session, after: int = 0) -> Iterator[list[tuple[int, Json]]]:
    """Batches of numbered events until the session ends. Unlike a run's, they go on while it is paused."""
    while True:
        has_ended = session.runs.get(session.id)["status"] in ENDED
        for batch in session.runs.follow(session.run, after):
            after = batch[-1][0] if batch else after
            yield [(number, told) for number, event in batch if (told := retold(event))]
        if has_ended:
            return
        yield []
        if session.runs.get(session.id)["status"] == "waiting":
            time.sleep(SECONDS_BETWEEN_LOOKS)


def retold(event: Json) -> Json | None:
    match event:
        case {"type": ledger.TASK_STARTED, "task": task, "agent": agent}:
            return {"type": "StepStarted", "taskId": task, "agent": agent}
        case {"type": ledger.TASK_ANSWERED, "task": task, "agent": agent, "text": text}:
            with contextlib.suppress(ModelError):
                text = read_reply(text, ()).output
            return {"type": "AgentOutputReceived", "taskId": task, "agent": agent, "output": text}
        case {"type": "step.ended", "name": str(name), "error": error} if name.startswith(ledger.TASK):
            ending = {"status": "failed" if error else "completed", "error": error}
            return {"type": "StepCompleted", "taskId": name.removeprefix(ledger.TASK), **ending}
        case {"type": "step.ended", "name": ledger.PLANNING, "error": None}:
            return {"type": "PlanReady"}
        case {"type": "notice", "name": str(name), "text": text}:
            return {"type": "ApprovalRequested", "taskId": name.split(":")[1], "text": text}
        case {"type": "order", "name": ledger.CONTROL, "value": value}:
            return {"type": "WorkflowPaused" if value == "pause" else "WorkflowResumed"}
        case {"type": "order" | "run.running" | "warning"}:
            return {"type": "SessionChanged"}
        case {"type": "progress", "what": what, "done": done, "total": total}:
            return {"type": "ModelLoading", "what": what, "done": done, "total": total}
        case {"type": "run.waiting", "text": text}:
            return {"type": "WorkflowWaiting", "text": text}
        case {"type": "run.failed", "message": message}:
            return {"type": "WorkflowFailed", "error": message}
        case {"type": "run.completed"}:
            return {"type": "WorkflowCompleted"}
        case {"type": "run.cancelled"}:
            return {"type": "WorkflowCancelled"}
    return None

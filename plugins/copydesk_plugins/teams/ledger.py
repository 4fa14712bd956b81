"""How a session is kept in its run: the names of its steps, orders and events, and what they hold."""

from dataclasses import dataclass, field
from datetime import datetime

from copydesk_plugins.teams.plans.plan import Seat
from copydesk_plugins.teams.replies import Reply

# Steps. `BEGIN` ends the edits to the plan, before the first task. `TASK` is followed by the task's id.
ROSTER, PLANNING, BEGIN, TASK = "roster", "planning", "begin", "task:"

# Orders. `APPROVAL` is followed by the task's id. Copydesk itself leaves `RETRY`.
CONTROL, PLAN, APPROVAL, RETRY = "control", "plan", "approval:", "retry"
PROMPT, MESSAGE, FEEDBACK = "prompt", "message", "feedback"

# Events. They keep the words of steps that fail too.
PLAN_ASKED, PLAN_ANSWERED = "planning.asked", "planning.answered"
TASK_STARTED, TASK_BRIEFED, TASK_ANSWERED = "task.started", "task.briefed", "task.answered"


@dataclass(frozen=True, kw_only=True)
class Colleague(Seat):
    """An agent as it was when the session began."""

    system_prompt: str = ""
    tools: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Roster:
    agents: list[Colleague]
    """The orchestrator comes first."""


@dataclass(frozen=True, kw_only=True)
class Result(Reply):
    agent: str
    model: str = ""
    finished_at: datetime


@dataclass(frozen=True, kw_only=True)
class BusMessage:
    topic: str
    text: str
    sender: str
    task_id: str | None = None
    """None if a person sent it."""
    at: datetime


@dataclass(frozen=True, kw_only=True)
class Feedback:
    task_id: str | None = None
    agent: str | None = None
    rating: int | None = None
    comment: str = ""
    author: str
    at: datetime

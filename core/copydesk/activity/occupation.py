"""One piece of work that is going on, and a turn of a conversation."""

from dataclasses import dataclass
from typing import Literal

State = Literal["idle", "queued", "running", "waiting", "completed", "failed", "cancelled"]


@dataclass(frozen=True, kw_only=True)
class Occupation:
    id: str
    """A conversation's or a run's own. A subagent's begins with its run's."""
    kind: Literal["conversation", "run", "subagent"]
    parent_id: str | None = None
    agent: str
    """Its alias."""
    title: str
    username: str
    state: State
    """A conversation is `idle` between its turns."""
    tool: str = ""
    """Its latest call, while it works."""
    tool_subject: str = ""
    """That call's first short argument, such as a path."""
    detail: str = ""
    """How far it has come, what it waits for, or why it failed."""
    run_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class Talk:
    number: int
    """It rises within a conversation."""
    question: str
    reply: str
    """So far, in Markdown."""
    failure: str = ""
    change_set_id: str | None = None

"""A schedule, and the log of its firings."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from marshmallow.validate import Length

from copydesk.runs.run import RunStatus


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """What to run, and when."""

    agent: Annotated[str, Length(1, 100), "An alias or an id."]
    when: Annotated[
        str,
        Length(1, 200),
        "`2027-03-01 09:00`, `in 2 hours`, a cron line such as `0 9 * * MON`, `created` or `published`.",
    ]
    prompt: Annotated[str, Length(max=20_000)] = ""
    name: Annotated[str, Length(max=200), "By default, the start of the prompt."] = ""
    time_zone: Annotated[str, Length(max=100), "Such as `Europe/Paris`. By default, the user's."] = ""
    each: Annotated[
        list[Annotated[str, Length(max=1000)]], Length(max=50), "Selectors. A page must match them all."
    ] = field(default_factory=list)
    inputs: Annotated[dict[str, Any], "What the agent's workflow asks for."] = field(default_factory=dict)
    is_active: bool = True


@dataclass(frozen=True, kw_only=True)
class SavedSchedule(Schedule):
    id: UUID
    user_id: UUID
    agent_id: UUID
    in_words: Annotated[str, "Its `when`, for people."]
    next_at: Annotated[datetime | None, "Null if it is paused or over, or waits for pages."] = None
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Firing:
    """One time that a schedule was due."""

    at: datetime
    run_id: Annotated[UUID | None, "Null if no run was started."] = None
    status: Annotated[RunStatus | None, "The run's, now."] = None
    note: Annotated[str, "Why it was late, or why there is no run."] = ""

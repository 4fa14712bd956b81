"""A plan. Its JSON has these fields' own names, in files, in the API and in the browser bundle."""

import dataclasses
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

MAX_TASKS = 100
MAX_DEPTH = 4
MAX_ID_LENGTH = 60
MAX_TEXT_LENGTH = 20_000


@dataclass(frozen=True, kw_only=True)
class Seat:
    """One agent of a team."""

    name: str
    role: str
    goal: str = ""


@dataclass(frozen=True, kw_only=True)
class Role:
    title: str
    purpose: str = ""


@dataclass(frozen=True, kw_only=True)
class Task:
    id: str
    description: str
    role: str = ""
    agent: str = ""
    deps: list[str] = field(default_factory=list)
    subtasks: list["Task"] = field(default_factory=list)
    """A task that has any does nothing itself: it opens them, and completes with them."""


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """Replaces an agent's system prompt, for the rest of the session."""

    agent: str
    role: str = ""
    system_prompt: str


@dataclass(frozen=True, kw_only=True)
class Subscription:
    agent: str
    topics: list[str]


@dataclass(frozen=True, kw_only=True)
class Briefing:
    notes: str = ""
    prompts: list[Prompt] = field(default_factory=list)
    subscriptions: list[Subscription] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Plan:
    high_level_goal: str = ""
    reasoning: str = ""
    roles: list[Role] = field(default_factory=list)
    tasks: list[Task]
    team: Briefing = field(default_factory=Briefing)

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def stored_plan(value: dict[str, Any]) -> Plan:
    """The reverse of `as_json`. It checks nothing, so that a session outlives a change to the rules."""
    team = value["team"]
    briefing = Briefing(
        notes=team["notes"],
        prompts=[Prompt(**each) for each in team["prompts"]],
        subscriptions=[Subscription(**each) for each in team["subscriptions"]],
    )
    roles, tasks = [Role(**each) for each in value["roles"]], list(map(_stored_task, value["tasks"]))
    return dataclasses.replace(Plan(**value), roles=roles, tasks=tasks, team=briefing)


def _stored_task(value: dict[str, Any]) -> Task:
    return dataclasses.replace(Task(**value), subtasks=list(map(_stored_task, value["subtasks"])))


def walk(tasks: Sequence[Task], above: tuple[Task, ...] = ()) -> Iterator[tuple[Task, tuple[Task, ...]]]:
    """Each task before its subtasks, with the tasks that it is within."""
    for task in tasks:
        yield task, above
        yield from walk(task.subtasks, (*above, task))


def seat_named(seats: Sequence[Seat], *names: str) -> Seat | None:
    """The first of the names that is an agent's name or, failing that, its role."""
    for name in filter(None, map(_plain, names)):
        for attribute in "name", "role":
            for seat in seats:
                if _plain(getattr(seat, attribute)) == name:
                    return seat
    return None


def _plain(name: str) -> str:
    """So that `StepExtractor`, `step_extractor` and "Step extractor" are one, in letters of any width."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).lower()))

"""A run, its steps and its events."""

import enum
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from marshmallow.validate import Length, Range

from copydesk.accounts.actor import SpaceName
from copydesk.anonymising.settings import Anonymisation
from copydesk.budgets.budget import Limit
from copydesk.content.paths import MAX_PATH_LENGTH
from copydesk.providers.chat import Message, Usage, Wishes
from copydesk.runs.citations import Retrieved
from copydesk.tools.client import ClientTool

ANSWER, RETRY = "question:", "retry:"
"""How the names begin of the steps that hold a user's answer, and the names of what a retry found failed."""
STEP = "step:"
"""Before the name that a workflow gave a step, it names that step's record."""
PAUSED = "paused:"
"""Before a step's name, it names the record of how far that step has come."""
HELD = "held:"
"""Before a step's name, it names the record of the change set in which that step's edits were held back."""
SOURCES = "sources:"
"""The name of the record of what the run's searches found."""
OUTSIDE = "outside:"
"""The name of the record of what the run has read that strangers wrote."""
MADE = "made:"
"""The name of the record of the paths that the run has written in the workspace."""
ATTACHED = "attached:"
"""The name of the record of the uploads that those have become."""
PAGES = "pages"
"""The name of the record of the paths that the run chose."""
APPROVE, DENY = "approve", "deny"
TRIAL_PAGES = 3
MAX_NAMED_PATHS = 5000

Paths = Annotated[list[Annotated[str, Length(1, MAX_PATH_LENGTH)]], Length(max=MAX_NAMED_PATHS)]


class RunStatus(enum.StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_under_way(self) -> bool:
        return self in (RunStatus.QUEUED, RunStatus.RUNNING)


class StepStatus(enum.StrEnum):
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    agent: Annotated[str, Length(1, 100), "An alias or an id."]
    prompt: Annotated[str, Length(max=1_000_000)] = ""
    each: Annotated[
        list[Annotated[str, Length(max=1000)]], Length(max=50), "Selectors. A page must match them all."
    ] = field(default_factory=list)
    paths: Annotated[Paths, "If there are any, a page must also be one of these."] = field(
        default_factory=list
    )
    except_paths: Annotated[Paths, "Pages to leave out."] = field(default_factory=list)
    limit: Annotated[int | None, Range(1, 1_000_000)] = None
    trial: Annotated[bool, "Whether to stop after three pages, so that the rest can be run later."] = False
    concurrency: Annotated[int | None, Range(1, 128)] = None
    inputs: Annotated[dict[str, Any], "What the agent's workflow asks for."] = field(default_factory=dict)
    surface_id: str | None = None
    section: str | None = None
    entity_type: str | None = None
    space: Annotated[SpaceName | None, "By default the site, and for a member their private space."] = None
    profile: Annotated[str | None, Length(1, 100), "One of GET /me/profiles, instead of the usual one."] = (
        None
    )
    budget: Annotated[Limit | None, "The run pauses when it has spent this."] = None


@dataclass(frozen=True, kw_only=True)
class Feature:
    """What a run carries out: an `agent`, a `prompt`, a `test`, or the `classifier` that picks an agent."""

    type: str
    id: UUID
    alias: str
    version: int


@dataclass(frozen=True, kw_only=True)
class Turn:
    """What a caller who stays for the answer adds to a request."""

    messages: list[Message] = field(default_factory=list)
    """The conversation so far, in place of the prompt."""
    client_tools: list[ClientTool] = field(default_factory=list)
    uses_tools: bool = True
    only_tools: list[str] | None = None
    """If set, it names ids or scopes, and of the agent's other tools only the core ones are offered."""
    uses_memory: bool = True
    """If not, nothing is recalled from the user's memory, and its tools are not offered."""
    max_steps: int | None = None
    """Lowers the agent's own limit."""
    wishes: Wishes = field(default_factory=Wishes)
    anonymisation: Anonymisation | None = None
    """Hidden as well, when the text belongs with another agent's profile."""
    follows: str | None = None
    """The id of the turn before it."""
    has_read: list[str] = field(default_factory=list)
    """What the messages may hold that strangers wrote, such as "the web"."""
    is_rehearsal: bool = False
    """If so, edits are only reported as `rehearsed` events, and destructive tools are not run."""


@dataclass(frozen=True)
class Failure:
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class PendingCall:
    id: str
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Question:
    """What a waiting run waits for."""

    reason: Literal["question", "approval", "pause", "budget"] = "question"
    name: str
    text: str
    choices: list[str] = field(default_factory=list)
    call: Annotated[PendingCall | None, "The tool call that needs approval."] = None

    @property
    def takes_order(self) -> bool:
        """Whether its answer reaches the workflow as an order."""
        return self.reason in ("approval", "pause") and self.call is None


class Waiting(BaseException):
    """Ends the attempt at a question, so that no thread waits for the person. A workflow lets it pass."""

    def __init__(self, question: Question) -> None:
        self.question = question


@dataclass(frozen=True, kw_only=True)
class Counts:
    total: int = 0
    done: int = 0
    failed: int = 0
    skipped: int = 0

    @property
    def finished(self) -> int:
        return self.done + self.failed + self.skipped


@dataclass(frozen=True, kw_only=True)
class RunView:
    """A run as its user sees it."""

    id: UUID
    user_id: UUID
    agent_id: UUID
    feature: Feature
    title: str
    request: RunRequest
    status: RunStatus = RunStatus.QUEUED
    output: Any = None
    sources: Annotated[
        list[Retrieved] | None,
        "What it found. Null in lists, for a sweep, and until it has completed.",
    ] = None
    error: Failure | None = None
    waiting: Question | None = None
    change_set_id: Annotated[UUID | None, "The latest, if it staged anything."] = None
    items: Counts = field(default_factory=Counts)
    usage: Usage = field(default_factory=Usage)
    cost: Annotated[float, "In the site's currency."] = 0
    created_at: datetime
    finished_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Run(RunView):
    definition: dict[str, Any]
    """The agent as it was at the start, so that a resumed run does the same work."""
    conversation_id: UUID
    """Runs that have the same one share a pending change set."""
    roots: tuple[str, ...] = ()
    """The roots that it could read, knowledge too. Whoever no longer reaches them cannot see it."""
    turn: Turn | None = None
    subject: str | None = None
    """What its workflow says that it works on."""
    attended_until: datetime | None = None
    """Set while its caller's process carries it out, and renewed for as long as that lives."""
    attempt: int = 0
    """Rises whenever the run is queued."""
    claims: int = 0
    """Rises whenever a process takes it up. Only the latest claim may write."""
    last_event: int = 0
    """The number of its latest event when it was read."""
    crashes: int = 0
    """How often its process has died since it last finished a step."""


@dataclass(frozen=True, kw_only=True)
class StepRecord:
    name: str
    item: Annotated[str | None, "In a sweep, the page's path."] = None
    status: StepStatus = StepStatus.DONE
    output: Any = None
    error: Failure | None = None
    notes: list[str] = field(default_factory=list)
    seconds: float = 0


@dataclass(frozen=True, kw_only=True)
class Reported:
    """One entry of the list `findings` in an item's output."""

    page: str
    quote: str
    finding: str
    suggestion: str


@dataclass(frozen=True)
class Event:
    type: str
    data: dict[str, Any]
    number: int = 0
    """Its place in the run's log, from 1. The store assigns it."""

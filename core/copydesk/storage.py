"""What core needs from a database: one unit of work that spans every store."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Protocol
from uuid import UUID

from copydesk.accounts.store import AccountStore
from copydesk.audit.store import AuditStore, UsageStore
from copydesk.changesets.store import ChangeSetStore
from copydesk.config import Config
from copydesk.content.store import Backlog, ContentStore
from copydesk.conversations.store import ConversationStore, UploadStore
from copydesk.crew.store import CrewStore
from copydesk.definitions.store import DefinitionStore
from copydesk.delivery.store import DeliveryStore
from copydesk.deployments.store import DeploymentStore
from copydesk.evals.store import EvalStore
from copydesk.folders.store import FolderStore
from copydesk.inquiries.store import SessionStore
from copydesk.links.store import LinkStore
from copydesk.memory.store import MemoryStore
from copydesk.monitoring.store import WorkloadStore
from copydesk.records.store import RecordStore
from copydesk.runs.store import RunStore
from copydesk.schedules.store import ScheduleStore
from copydesk.search.store import IndexingStore, SearchIndex
from copydesk.search.vectors import VectorStore
from copydesk.sources.store import TieStore
from copydesk.webhooks.store import WebhookStore


class Outbox(Protocol):
    """Work that must follow a commit, recorded inside it."""

    def add(self, topic: str, payload: dict[str, Any]) -> None: ...
    def waiting(self, topic: str) -> dict[int, dict[str, Any]]:
        """Payloads by their number, oldest first."""

    def topics(self) -> list[str]: ...
    def replace(self, number: int, payload: dict[str, Any]) -> None: ...
    def remove(self, number: int) -> None: ...


class Memos(Protocol):
    """Small facts about the site as a whole."""

    def get(self, key: str) -> str | None: ...
    def set(self, key: str, value: str) -> None: ...


@dataclass(frozen=True)
class UnitOfWork:
    """The stores, on one transaction. Services open it; stores never commit.

    In a writing one, whatever is fetched by its id stays locked until the end, but for definitions.
    """

    accounts: AccountStore
    definitions: DefinitionStore
    deployments: DeploymentStore
    content: ContentStore
    backlog: Backlog
    search: SearchIndex
    indexing: IndexingStore
    links: LinkStore
    delivery: DeliveryStore
    webhooks: WebhookStore
    schedules: ScheduleStore
    folders: FolderStore
    ties: TieStore
    change_sets: ChangeSetStore
    runs: RunStore
    crew: CrewStore
    conversations: ConversationStore
    uploads: UploadStore
    sessions: SessionStore
    memories: MemoryStore
    records: RecordStore
    audit: AuditStore
    usage: UsageStore
    evals: EvalStore
    workload: WorkloadStore
    outbox: Outbox
    memos: Memos


Ring = Callable[[UUID, datetime], None]
"""Takes a schedule's id, and the time that its timer was set for."""


class Engine(Protocol):
    """This process's end of the queue, which holds attempts at runs and the timers of schedules."""

    def start(self) -> None:
        """Begin taking from the queue."""

    def enqueue(self, payload: dict[str, Any]) -> None:
        """Takes what the outbox held. Doing it twice does nothing."""

    def attempts(self) -> dict[tuple[UUID, int], str | None]:
        """Those that have not ended, each with the process that has taken it, if one has."""

    def tidy(self, living: Callable[[], Collection[str]]) -> None:
        """Forget what has ended, and what other processes than the living ones had taken."""

    def stop(self) -> None: ...


@dataclass(frozen=True)
class Lock:
    """Calling it releases it."""

    release: Callable[[], None]
    is_held: Callable[[], bool] = lambda: True
    """A server's lock ends with its connection. Whoever keeps one for long must ask now and then."""

    def __call__(self) -> None:
        self.release()


class Database(Protocol):
    process: str
    """What the database and the queue know this process by."""
    is_shared: bool
    """Whether several processes can carry out runs at once."""

    def read(self) -> AbstractContextManager[UnitOfWork]:
        """One consistent view."""

    def write(self) -> AbstractContextManager[UnitOfWork]:
        """Commits when the block ends, and rolls back if it raises. Never hold it across a model call."""

    def jot(self) -> AbstractContextManager[UnitOfWork]:
        """`write`, without waiting for the disk. A power cut can lose it, until a `write` has followed."""

    def aside(self) -> AbstractContextManager[UnitOfWork]:
        """`jot`, for the heartbeat alone: it needs no connection that others may all be using."""

    def try_lock(self, name: str) -> Lock | None:
        """Become the one thread, in any process, that does this job. The lock ends with its process."""

    def disconnect(self, process: str) -> None:
        """End the transactions and locks of a process that has fallen silent."""

    def vectors(self) -> VectorStore:
        """The database's own place for them."""

    def schema_state(self) -> Literal["missing", "different", "current"]: ...
    def engine(self, execute: Callable[[UUID, int], None], ring: Ring) -> Engine: ...
    def close(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class DatabaseBackend:
    """Opens the database URLs whose scheme, without a driver, is one of `schemes`."""

    id: str
    schemes: tuple[str, ...]
    open: Callable[[Config], Database]


@dataclass(frozen=True, kw_only=True)
class Migrations:
    id: str
    upgrade: Callable[[Database], None]
    """All or nothing, and safe when two processes race."""
    back_up: Callable[[Database, Config], None] = lambda *_: None
    """Called before any migration of a site. If it raises, there is none."""

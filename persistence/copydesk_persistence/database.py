"""The unit of work, on a database whose particulars a back end supplies."""

import abc
import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Literal, cast
from uuid import UUID, uuid4

import orjson
import sqlalchemy as sa
from flask import Flask

from copydesk.errors import Conflict, CopydeskError, DatabaseDown
from copydesk.search.store import SearchIndex
from copydesk.search.vectors import VectorStore
from copydesk.storage import Engine, Lock, Ring, UnitOfWork
from copydesk_persistence.accounts import SqlAccounts
from copydesk_persistence.audit import SqlAudit
from copydesk_persistence.backlog import SqlBacklog
from copydesk_persistence.changesets import SqlChangeSets
from copydesk_persistence.content import SqlContent
from copydesk_persistence.conversations import SqlConversations, SqlUploads
from copydesk_persistence.crew import SqlCrew
from copydesk_persistence.definitions import SqlDefinitions
from copydesk_persistence.delivery import SqlDelivery
from copydesk_persistence.deployments import SqlDeployments
from copydesk_persistence.engine import DbosEngine
from copydesk_persistence.evals import SqlEvals
from copydesk_persistence.folders import SqlFolders
from copydesk_persistence.housekeeping import SqlMemos, SqlOutbox
from copydesk_persistence.indexing import SqlIndexing
from copydesk_persistence.line import Line, Shortcut
from copydesk_persistence.links import SqlLinks
from copydesk_persistence.memory import SqlMemories
from copydesk_persistence.records import SqlRecords
from copydesk_persistence.runs import SqlRuns
from copydesk_persistence.schedules import SqlSchedules
from copydesk_persistence.sessions import SqlSessions
from copydesk_persistence.shelf import Shelf, note_writes
from copydesk_persistence.tables import SCHEMA_REVISION, db
from copydesk_persistence.ties import SqlTies
from copydesk_persistence.usage import SqlUsage
from copydesk_persistence.webhooks import SqlWebhooks
from copydesk_persistence.workload import SqlWorkload

_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)


class SqlDatabase(abc.ABC):
    search_ddl: ClassVar[Sequence[str]]
    """What the first migration runs to create the search index."""
    is_shared: bool

    def __init__(self, url: sa.URL, **engine_options: Any) -> None:
        self.process = f"copydesk-{uuid4().hex}"
        # Flask-SQLAlchemy and Flask-Migrate need an app. Having its own lets a worker do without the web's.
        self.app = Flask(__name__)
        self.app.config["SQLALCHEMY_DATABASE_URI"] = url
        self.app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {
            "json_serializer": _to_json,
            "json_deserializer": _from_json,
            "hide_parameters": True,  # An error must not carry content or secrets into the log.
            "pool_size": 8,
            "max_overflow": 16,
            "pool_timeout": 60,
            "pool_use_lifo": True,  # The connection used last has the warm cache.
            **engine_options,
        }
        db.init_app(self.app)
        self._shelf = Shelf()
        with self.app.app_context():
            self.sql = db.engine

    @staticmethod
    @abc.abstractmethod
    def insert(table: sa.Table) -> Any:
        """The dialect's INSERT, which has ON CONFLICT."""

    @abc.abstractmethod
    def transaction(self, *, writing: bool) -> contextlib.AbstractContextManager[sa.Connection]: ...

    @abc.abstractmethod
    def light_transaction(self) -> contextlib.AbstractContextManager[sa.Connection]:
        """One that writes, and whose commit does not wait for the disk."""

    @abc.abstractmethod
    def search_index(self, connection: sa.Connection) -> SearchIndex: ...

    @abc.abstractmethod
    def lock_schema(self, connection: sa.Connection) -> None:
        """Keep other migrations out until this transaction ends."""

    @abc.abstractmethod
    def try_lock(self, name: str) -> Lock | None: ...

    @abc.abstractmethod
    def disconnect(self, process: str) -> None: ...

    @abc.abstractmethod
    def may_pass(self, error: BaseException) -> bool:
        """Whether the driver's error comes of the database's state, rather than of the statement."""

    @abc.abstractmethod
    def vectors(self) -> VectorStore: ...

    @abc.abstractmethod
    def dbos_config(self) -> dict[str, Any]:
        """Where DBOS keeps its own tables."""

    def spare_transaction(self) -> contextlib.AbstractContextManager[sa.Connection]:
        return self.light_transaction()

    def read(self) -> contextlib.AbstractContextManager[UnitOfWork]:
        return self._unit_of_work(self.transaction(writing=False), writing=False)

    def write(self) -> contextlib.AbstractContextManager[UnitOfWork]:
        return self._unit_of_work(self.transaction(writing=True), writing=True)

    def jot(self) -> contextlib.AbstractContextManager[UnitOfWork]:
        return self._unit_of_work(self.light_transaction(), writing=True)

    def aside(self) -> contextlib.AbstractContextManager[UnitOfWork]:
        return self._unit_of_work(self.spare_transaction(), writing=True)

    def shortcut(self, connection: sa.Connection) -> Shortcut | None:
        return None

    def schema_state(self) -> Literal["missing", "different", "current"]:
        with self.explaining_errors(), self.transaction(writing=False) as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return "missing"
            revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return "current" if revision == SCHEMA_REVISION else "different"

    def engine(self, execute: Callable[[UUID, int], None], ring: Ring) -> Engine:
        return DbosEngine(self, execute, ring)

    def close(self) -> None:
        self.sql.dispose()

    @contextlib.contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError as error:
            raise Conflict("Someone else changed the same thing at the same moment. Try again.") from error
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = getattr(error, "orig", error)
            reason = " ".join(str(cause).split()).rstrip(".")
            raise (DatabaseDown if cause is error or self.may_pass(cause) else CopydeskError)(
                f"The database {self.sql.url.set(query={})} failed: {reason}."
                " Check that it is up and has disk space.",
                code="database",
            ) from error

    @contextlib.contextmanager
    def _unit_of_work(
        self, opening: contextlib.AbstractContextManager[sa.Connection], *, writing: bool
    ) -> Iterator[UnitOfWork]:
        with self.explaining_errors(), opening as connection:
            line = Line(connection, self.shortcut(connection))
            on = cast(sa.Connection, line), self.insert
            memos = SqlMemos(*on, writing=writing)
            recall = None if writing else self._shelf.reader(memos)
            yield UnitOfWork(
                accounts=SqlAccounts(*on, writing=writing, recall=recall),
                definitions=SqlDefinitions(*on, writing=writing, recall=recall),
                deployments=SqlDeployments(*on, writing=writing),
                content=SqlContent(*on, writing=writing),
                backlog=SqlBacklog(*on, writing=writing),
                indexing=SqlIndexing(*on, writing=writing),
                links=SqlLinks(*on, writing=writing),
                delivery=SqlDelivery(*on, writing=writing),
                webhooks=SqlWebhooks(*on, writing=writing),
                schedules=SqlSchedules(*on, writing=writing),
                search=self.search_index(connection),
                folders=SqlFolders(*on, writing=writing),
                ties=SqlTies(*on, writing=writing),
                change_sets=SqlChangeSets(*on, writing=writing),
                runs=SqlRuns(*on, writing=writing, process=self.process),
                crew=SqlCrew(*on, writing=writing),
                conversations=SqlConversations(*on, writing=writing),
                uploads=SqlUploads(*on, writing=writing),
                sessions=SqlSessions(*on, writing=writing),
                memories=SqlMemories(*on, writing=writing),
                records=SqlRecords(*on, writing=writing),
                audit=SqlAudit(*on, writing=writing),
                usage=SqlUsage(*on, writing=writing),
                evals=SqlEvals(*on, writing=writing),
                workload=SqlWorkload(*on, writing=writing),
                outbox=SqlOutbox(*on, writing=writing),
                memos=memos,
            )
            note_writes(line, memos)


def parse_url(text: str) -> sa.URL:
    try:
        return sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        # Not chained, and not quoted: the URL may hold a password.
        raise CopydeskError(
            "The database URL is malformed. Write it as postgresql://USER@HOST/NAME."
        ) from None


def _to_json(value: Any) -> str:
    with contextlib.suppress(TypeError):  # Such as a whole number beyond 64 bits.
        return orjson.dumps(value).decode()
    # Content is checked before it gets here, but a model's reply may hold half a surrogate pair.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()


def _from_json(text: str | bytes) -> Any:
    data = text.encode() if isinstance(text, str) else bytes(text)
    if b"0" * 19 not in data.translate(_ZEROED):  # orjson would round a whole number beyond 64 bits.
        with contextlib.suppress(orjson.JSONDecodeError):
            return orjson.loads(data)
    return json.loads(data)

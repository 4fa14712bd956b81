import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import psycopg
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from copydesk.config import Config
from copydesk.search.vectors import VectorStore
from copydesk.storage import Lock
from copydesk_persistence.database import SqlDatabase, parse_url
from copydesk_postgres.locks import lock_number, take_turn
from copydesk_postgres.search import DDL, TextSearchIndex

# Without the probes, a machine that vanishes leaves a read waiting for a quarter of an hour.
_DEFAULTS = {
    "connect_timeout": "10",
    "client_encoding": "utf8",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
}
_DISCONNECT = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
    " WHERE application_name = :process AND usename = current_user"
)
_BEYOND_A_LIMIT = "54"


class PostgresDatabase(SqlDatabase):
    search_ddl = DDL
    is_shared = True
    insert = staticmethod(postgresql.insert)

    def __init__(self, config: Config) -> None:
        url = parse_url(config.database_url).set(drivername="postgresql+psycopg")
        url = url.set(query=_DEFAULTS | dict(url.query))
        super().__init__(
            url, pool_pre_ping=True, pool_size=max(config.database_connections, 2), max_overflow=0
        )
        # Requests that wait for a paused worker's locks may fill the pool, and this is what ends those locks.
        self._spare = sa.create_engine(
            url, pool_pre_ping=True, pool_size=1, max_overflow=1, hide_parameters=True
        )
        for engine in self.sql, self._spare:
            sa.event.listen(engine, "do_connect", self._introduce)
        self._snapshots = self.sql.execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )

    @contextlib.contextmanager
    def transaction(self, *, writing: bool) -> Iterator[sa.Connection]:
        with (self.sql if writing else self._snapshots).begin() as connection:
            yield connection

    def light_transaction(self) -> contextlib.AbstractContextManager[sa.Connection]:
        return _unsynced(self.sql)

    def spare_transaction(self) -> contextlib.AbstractContextManager[sa.Connection]:
        return _unsynced(self._spare)

    def close(self) -> None:
        super().close()
        self._spare.dispose()

    def search_index(self, connection: sa.Connection) -> TextSearchIndex:
        return TextSearchIndex(connection)

    def vectors(self) -> VectorStore:
        from copydesk_postgres.vectors import PgVectorStore  # numpy is slow to import.

        return PgVectorStore(self)

    def lock_schema(self, connection: sa.Connection) -> None:
        take_turn(connection, "schema")

    def try_lock(self, name: str) -> Lock | None:
        with self.explaining_errors(), contextlib.ExitStack() as unless_locked:
            connection = unless_locked.enter_context(self.sql.connect())
            if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(lock_number(name)))):
                return None
            connection.commit()
            connection.detach()  # The lock lasts as long as the session, so closing must really end it.
            return Lock(unless_locked.pop_all().close, functools.partial(_is_alive, connection))

    def disconnect(self, process: str) -> None:
        with self.explaining_errors(), self._spare.begin() as connection:
            connection.execute(_DISCONNECT, {"process": process})

    def may_pass(self, error: BaseException) -> bool:
        state = getattr(error, "sqlstate", None) or ""
        return isinstance(error, psycopg.OperationalError) and not state.startswith(_BEYOND_A_LIMIT)

    def dbos_config(self) -> dict[str, Any]:
        return {
            "system_database_url": self.sql.url.render_as_string(hide_password=False),
            "dbos_system_schema": "dbos",
            "sys_db_pool_size": 3,
            "db_engine_kwargs": {"connect_args": {"application_name": self.process}},
        }

    def _introduce(self, dialect: object, record: object, arguments: object, options: dict[str, Any]) -> None:
        options["application_name"] = self.process


@contextlib.contextmanager
def _unsynced(engine: sa.Engine) -> Iterator[sa.Connection]:
    with engine.begin() as connection:
        connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
        yield connection


def _is_alive(connection: sa.Connection) -> bool:
    if connection.closed or connection.invalidated:
        return False
    try:
        with connection.begin():
            connection.execute(sa.select(1))
    except sa.exc.SQLAlchemyError:
        return False
    return True

import contextlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from copydesk.config import Config
from copydesk.search.vectors import VectorStore
from copydesk_persistence.database import Release, SqlDatabase, parse_url
from copydesk_postgres.locks import lock_number, take_turn
from copydesk_postgres.search import DDL, TextSearchIndex


class PostgresDatabase(SqlDatabase):
    search_ddl = DDL
    insert = staticmethod(postgresql.insert)

    def __init__(self, config: Config) -> None:
        url = parse_url(config.database_url).set(drivername="postgresql+psycopg")
        defaults = {"connect_timeout": "10", "client_encoding": "utf8"}
        super().__init__(url.set(query=defaults | dict(url.query)), pool_pre_ping=True)
        self._snapshots = self.sql.execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )

    @contextlib.contextmanager
    def transaction(self, *, writing: bool) -> Iterator[sa.Connection]:
        with (self.sql if writing else self._snapshots).begin() as connection:
            yield connection

    @contextlib.contextmanager
    def light_transaction(self) -> Iterator[sa.Connection]:
        with self.sql.begin() as connection:
            connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
            yield connection

    def search_index(self, connection: sa.Connection) -> TextSearchIndex:
        return TextSearchIndex(connection)

    def vectors(self) -> VectorStore:
        from copydesk_postgres.vectors import PgVectorStore  # numpy is slow to import.

        return PgVectorStore(self)

    def lock_schema(self, connection: sa.Connection) -> None:
        take_turn(connection, "schema")

    def try_lock(self, name: str) -> Release | None:
        with self.explaining_errors(), contextlib.ExitStack() as unless_locked:
            connection = unless_locked.enter_context(self.sql.connect())
            if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(lock_number(name)))):
                return None
            connection.commit()
            connection.detach()  # The lock lasts as long as the session, so closing must really end it.
            return unless_locked.pop_all().close

    def dbos_config(self) -> dict[str, Any]:
        return {
            "system_database_url": self.sql.url.render_as_string(hide_password=False),
            "dbos_system_schema": "dbos",
            "sys_db_pool_size": 8,
        }

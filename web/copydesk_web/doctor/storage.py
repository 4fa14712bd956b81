"""Checks of the database itself, which do not depend on the version of its schema, but for `integrity`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sa

from copydesk.config import Config
from copydesk.search.indexes import uses_vectors
from copydesk.values import now
from copydesk.wording import count, some_of
from copydesk_persistence import examining
from copydesk_persistence.database import SqlDatabase
from copydesk_persistence.tables import SCHEMA_REVISION
from copydesk_postgres import examining as postgres
from copydesk_sqlite import examining as sqlite
from copydesk_web.doctor.findings import Verdict

SKEW_SECONDS = 5
_SET_UP = "Run `copydesk init`, or check --home and database_url."
CONNECTIONS_BESIDE_THE_POOL = 8  # For the queue, the heartbeat and locks.


def is_postgres(store: SqlDatabase) -> bool:
    return store.sql.dialect.name == "postgresql"


@contextlib.contextmanager
def reading(store: SqlDatabase) -> Iterator[sa.Connection]:
    with store.explaining_errors(), store.transaction(writing=False) as connection:
        yield connection


def database(store: SqlDatabase) -> Iterator[Verdict]:
    file = Path(store.sql.url.database or "")
    if not is_postgres(store) and not (file.is_file() and file.stat().st_size):  # Connecting would make it.
        yield "failure", f"There is no database {file}. {_SET_UP}"
        return
    with reading(store) as connection:
        version = ".".join(map(str, connection.dialect.server_version_info or ()))
    yield "ok", f"{'PostgreSQL' if is_postgres(store) else 'SQLite'} {version} answers."


def schema(store: SqlDatabase) -> Iterator[Verdict]:
    with reading(store) as connection:
        revision = examining.revision(connection)
    if revision is None:
        yield "failure", f"The database holds no site. {_SET_UP}"
    elif revision == SCHEMA_REVISION:
        yield "ok", f"It is at {revision}."
    elif revision < SCHEMA_REVISION:
        yield "warning", f"It is at {revision}, not {SCHEMA_REVISION}. Run `copydesk init` to migrate it."
    else:
        yield "failure", f"A newer Copydesk wrote it ({revision}, not {SCHEMA_REVISION}). Upgrade Copydesk."


def integrity(store: SqlDatabase) -> Iterator[Verdict]:
    with reading(store) as connection:
        faults = [f"the table {name} is missing" for name in examining.missing_tables(connection)]
        faults += (postgres if is_postgres(store) else sqlite).damage(connection)
    if faults:
        yield "failure", f"The database is damaged: {some_of(faults)}. Repair it, or restore a backup."
    else:
        yield "ok", "No damage was found."


def pgvector(store: SqlDatabase, config: Config) -> Iterator[Verdict]:
    if config.search_url or not uses_vectors(config):
        return
    with reading(store) as connection:
        state = postgres.pgvector_state(connection)
    if state == "missing":
        yield "failure", "The server lacks it. Install it there, or set search_url, or set embeddings to off."
    elif state == "forbidden":
        yield "failure", "This user may not add it. Have a superuser run CREATE EXTENSION vector."
    else:
        yield "ok", "It can be used."


def clock(store: SqlDatabase) -> Iterator[Verdict]:
    with reading(store) as connection:
        before, theirs, after = now(), postgres.clock(connection), now()
    if (skew := max(before - theirs, theirs - after).total_seconds()) > SKEW_SECONDS:
        yield "warning", f"It differs from the database's by {skew:.0f} seconds. Turn NTP on, here and there."
    else:
        yield "ok", "It agrees with the database's."


def connections(store: SqlDatabase) -> Iterator[Verdict]:
    with store.read() as uow:
        processes = max(1, len({member.process for member in uow.crew.members()}))
    with reading(store) as connection:
        allowed = postgres.connections_allowed(connection)
    pool = cast(dict[str, Any], store.app.config["SQLALCHEMY_ENGINE_OPTIONS"])
    each = pool["pool_size"] + CONNECTIONS_BESIDE_THE_POOL
    need = f"Under load, {count(processes, 'worker')} may open {processes * each}, of the {allowed} allowed."
    yield ("ok", need) if processes * each <= allowed else ("warning", f"{need} Raise max_connections.")

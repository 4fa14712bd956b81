"""Finding pgvector in the database, or adding it."""

from dataclasses import dataclass

import sqlalchemy as sa
from psycopg.errors import InsufficientPrivilege

from copydesk.errors import CopydeskError
from copydesk_postgres.locks import take_turn

_INSTALLED = sa.text(
    "SELECT CAST(CAST(extnamespace AS regnamespace) AS text), extversion FROM pg_extension"
    " WHERE extname = 'vector'"
)
_AVAILABLE = sa.text("SELECT true FROM pg_available_extensions WHERE name = 'vector'")


@dataclass(frozen=True)
class Extension:
    schema: str
    """Quoted if need be. Hosted databases often keep extensions off the search path."""
    version: tuple[int, ...]

    def indexed_type(self, dimensions: int) -> str | None:
        """The type as which HNSW can hold vectors of this size, if any."""
        if self.version >= (0, 5) and dimensions <= 2000:
            return "vector"
        return "halfvec" if self.version >= (0, 7) and dimensions <= 4000 else None


def pgvector(connection: sa.Connection) -> Extension:
    if not connection.execute(_INSTALLED).first():
        _install(connection)
    schema, version = connection.execute(_INSTALLED).one()
    return Extension(schema, tuple(map(int, version.split(".")[:2])))


def _install(connection: sa.Connection) -> None:
    if not connection.scalar(_AVAILABLE):
        major = (connection.dialect.server_version_info or ("VERSION",))[0]
        raise CopydeskError(
            "Search by meaning needs pgvector, which this PostgreSQL server lacks. Install it there"
            f" (the package is often postgresql-{major}-pgvector), or set COPYDESK_SEARCH_URL to a Weaviate."
        )
    take_turn(connection, "pgvector")  # IF NOT EXISTS does not see what another has yet to commit.
    try:
        connection.execute(sa.text("CREATE EXTENSION IF NOT EXISTS vector"))
    except sa.exc.DBAPIError as error:
        if not isinstance(error.orig, InsufficientPrivilege):
            raise
        raise CopydeskError(
            "Search by meaning needs pgvector, which this database user may not add. Have a superuser run"
            f" CREATE EXTENSION vector in the database {connection.engine.url.database}."
        ) from error

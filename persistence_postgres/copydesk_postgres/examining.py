"""What `copydesk doctor` asks of PostgreSQL. Nothing here writes."""

from datetime import datetime
from typing import Literal

import sqlalchemy as sa

_BROKEN_INDEXES = sa.text(
    "SELECT CAST(CAST(indexrelid AS regclass) AS text) FROM pg_index"
    " WHERE NOT indisvalid AND pg_table_is_visible(indrelid)"
)
# `trusted` came with PostgreSQL 13.
_PGVECTOR = sa.text(
    "SELECT installed, NOT superuser OR current_setting('is_superuser') = 'on'"
    " OR trusted AND has_database_privilege(current_database(), 'CREATE') AS may_add"
    " FROM pg_available_extension_versions WHERE name = 'vector'"
)
_CONNECTIONS = sa.text(
    "SELECT CAST(current_setting('max_connections') AS integer)"
    " - CAST(current_setting('superuser_reserved_connections') AS integer)"
)


def damage(connection: sa.Connection) -> list[str]:
    return [f"the index {name} is invalid" for name in connection.scalars(_BROKEN_INDEXES)]


def pgvector_state(connection: sa.Connection) -> Literal["usable", "forbidden", "missing"]:
    versions = connection.execute(_PGVECTOR).all()
    if not versions:
        return "missing"
    return "usable" if any(each.installed or each.may_add for each in versions) else "forbidden"


def connections_allowed(connection: sa.Connection) -> int:
    return int(connection.execute(_CONNECTIONS).scalar_one())


def clock(connection: sa.Connection) -> datetime:
    moment: datetime = connection.execute(sa.select(sa.func.clock_timestamp())).scalar_one()
    return moment

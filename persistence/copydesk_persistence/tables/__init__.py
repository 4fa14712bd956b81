"""Every table but those of the search index, which each back end supplies. A change needs a migration."""

from copydesk_persistence.tables import (
    accounts,
    content,
    conversations,
    crew,
    definitions,
    delegation,
    delivery,
    links,
    memory,
    plugins,
    records,
    runs,
    schedules,
    search,
    sessions,
    webhooks,
)
from copydesk_persistence.tables.columns import Moment, db

__all__ = [
    "SCHEMA_REVISION",
    "Moment",
    "accounts",
    "content",
    "conversations",
    "crew",
    "db",
    "definitions",
    "delegation",
    "delivery",
    "links",
    "memory",
    "plugins",
    "records",
    "runs",
    "schedules",
    "search",
    "sessions",
    "webhooks",
]

SCHEMA_REVISION = "0019"
"""The newest migration. Knowing it here spares every command the import of Alembic."""

"""What `copydesk doctor` asks of either database. Nothing here writes."""

from datetime import datetime

import sqlalchemy as sa

from copydesk.runs.run import RunStatus
from copydesk_persistence.tables import db
from copydesk_persistence.tables.runs import run_events, runs


def revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return found


def missing_tables(connection: sa.Connection) -> list[str]:
    return sorted(db.metadata.tables.keys() - set(sa.inspect(connection).get_table_names()))


def queued_since(connection: sa.Connection) -> list[datetime]:
    """For each run in the queue. One that was resumed counts from its latest event."""
    latest = sa.select(run_events.c.created_at).where(run_events.c.run_id == runs.c.id)
    since = latest.order_by(run_events.c.number.desc()).limit(1).scalar_subquery()
    query = sa.select(since, runs.c.created_at).where(
        runs.c.finished_at.is_(None), runs.c.status == RunStatus.QUEUED
    )
    return [moment or created_at for moment, created_at in connection.execute(query)]

"""The tables of schedules."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, owner, required

schedules = db.Table(
    "schedules",
    required("id", sa.Uuid, primary_key=True),
    owner("user_id", "users.id", index=True),
    required("agent_id", sa.Uuid),
    required("timing", sa.Text),
    required("is_active", sa.Boolean),
    sa.Column("next_at", Moment, index=True),
    required("created_at", Moment),
    required("document", sa.JSON),
)
firings = db.Table(
    "firings",
    required("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    owner("schedule_id", "schedules.id", index=True),
    required("at", Moment),
    sa.Column("run_id", sa.Uuid, index=True),
    required("note", sa.Text),
    required("causes", sa.JSON),
)

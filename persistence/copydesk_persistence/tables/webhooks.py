"""The tables of webhooks."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, owner, required

announcements = db.Table(
    "announcements",
    required("number", sa.Integer, primary_key=True),
    required("id", sa.Uuid, unique=True),
    owner("webhook_id", "definitions.id"),
    required("event", sa.Text),
    required("status", sa.Text),
    required("queued_at", Moment),
    required("attempts", sa.Integer),
    sa.Column("attempted_at", Moment),
    sa.Column("attempted_version", sa.Integer),  # The webhook's.
    sa.Column("due_at", Moment),
    sa.Column("http_status", sa.Integer),
    sa.Column("reason", sa.Text),
    required("payload", sa.JSON),
    sa.Index(None, "webhook_id", "status", "number"),
)

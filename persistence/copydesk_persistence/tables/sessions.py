"""The tables of the sessions that chat clients keep."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, owner, required

chat_sessions = db.Table(
    "chat_sessions",
    required("id", sa.Uuid, primary_key=True),
    owner("user_id", "users.id", index=True),
    required("conversation_id", sa.Uuid),
    required("is_correlated", sa.Boolean),
    sa.Column("profile_id", sa.Uuid),
    required("features", sa.JSON),
    required("instructions", sa.Text),
    required("used_at", Moment),
)
# No foreign keys: a row is added while its run is locked, and whoever locks a session locks its run next.
transcript_marks = db.Table(
    "transcript_marks",
    required("run_id", sa.Uuid, primary_key=True),
    required("user_id", sa.Uuid),
    required("digest", sa.Text, index=True),
    sa.Column("session_id", sa.Uuid, index=True),
    required("has_acted", sa.Boolean),
    required("uploads", sa.JSON),
    required("late_runs", sa.JSON),
    required("created_at", Moment),
)

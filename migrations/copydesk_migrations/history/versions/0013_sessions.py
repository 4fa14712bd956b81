"""Add the sessions of chat clients, and the marks by which their transcripts are known."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "chat_sessions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("conversation_id", sa.Uuid(), nullable=False),
        sa.Column("is_correlated", sa.Boolean(), nullable=False),
        sa.Column("profile_id", sa.Uuid()),
        sa.Column("features", sa.JSON(), nullable=False),
        sa.Column("instructions", sa.Text(), nullable=False),
        sa.Column("used_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="fk_chat_sessions_user_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_chat_sessions"),
    )
    op.create_index("ix_chat_sessions_user_id", "chat_sessions", ["user_id"])
    op.create_table(
        "transcript_marks",
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Uuid()),
        sa.Column("has_acted", sa.Boolean(), nullable=False),
        sa.Column("uploads", sa.JSON(), nullable=False),
        sa.Column("late_runs", sa.JSON(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="pk_transcript_marks"),
    )
    op.create_index("ix_transcript_marks_digest", "transcript_marks", ["digest"])
    op.create_index("ix_transcript_marks_session_id", "transcript_marks", ["session_id"])

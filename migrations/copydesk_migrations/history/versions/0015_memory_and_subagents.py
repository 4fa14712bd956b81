"""Add users' long-term memory, and what subagents have spent."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

MOMENT = sa.DateTime(timezone=True)


def _belongs(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=f"fk_{table}_{column}", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "memories",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("is_standing", sa.Boolean(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("conversation_id", sa.Uuid()),
        sa.Column("roots", sa.JSON(), nullable=False),
        sa.Column("stated_at", MOMENT, nullable=False),
        _belongs("memories", "user_id", "users.id"),
        sa.PrimaryKeyConstraint("id", name="pk_memories"),
    )
    op.create_index("ix_memories_user_id", "memories", ["user_id"])
    op.create_table(
        "memory_settings",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("is_on", sa.Boolean(), nullable=False),
        sa.Column("notes_from", MOMENT),
        _belongs("memory_settings", "user_id", "users.id"),
        sa.PrimaryKeyConstraint("user_id", name="pk_memory_settings"),
    )
    op.create_table(
        "memory_bookmarks",
        sa.Column("conversation_id", sa.Uuid(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("ended_at", MOMENT, nullable=False),
        sa.Column("due_at", MOMENT),
        sa.Column("attempts", sa.Integer(), nullable=False),
        _belongs("memory_bookmarks", "conversation_id", "conversations.id"),
        sa.PrimaryKeyConstraint("conversation_id", name="pk_memory_bookmarks"),
    )
    op.create_index("ix_memory_bookmarks_due_at", "memory_bookmarks", ["due_at"])
    op.create_index("ix_conversations_updated_at", "conversations", ["updated_at"])
    op.create_table(
        "delegated_usage",
        sa.Column("agent_id", sa.Uuid(), nullable=False),
        sa.Column("hour", MOMENT, nullable=False),
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("is_own", sa.Boolean(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("agent_id", "hour", "run_id", "is_own", name="pk_delegated_usage"),
    )
    op.create_index("ix_delegated_usage_run_id", "delegated_usage", ["run_id"])

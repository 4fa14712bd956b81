"""Add author names, the details of tokens, and the tallies that throttle signing in."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("users", sa.Column("author_name", sa.Text()))

    op.add_column("tokens", sa.Column("id", sa.Uuid()))
    op.add_column("tokens", sa.Column("name", sa.Text(), nullable=False, server_default=""))
    op.add_column("tokens", sa.Column("scopes", sa.JSON()))
    op.add_column("tokens", sa.Column("created_at", MOMENT))
    op.add_column("tokens", sa.Column("last_used_at", MOMENT))
    tokens = sa.table("tokens", sa.column("hash", sa.Text()), sa.column("id", sa.Uuid()))
    for token_hash in op.get_bind().scalars(sa.select(tokens.c.hash)).all():
        op.execute(tokens.update().where(tokens.c.hash == token_hash).values(id=uuid4()))
    # SQLite copies the table for this, which is safe because no other refers to it.
    with op.batch_alter_table("tokens") as batch:
        batch.alter_column("id", existing_type=sa.Uuid(), nullable=False)
        batch.create_unique_constraint("uq_tokens_id", ["id"])
    op.create_index("ix_tokens_user_id", "tokens", ["user_id"])
    op.create_index("ix_tokens_expires_at", "tokens", ["expires_at"])

    op.create_table(
        "tallies",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("ends_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_tallies"),
    )
    op.create_index("ix_tallies_ends_at", "tallies", ["ends_at"])

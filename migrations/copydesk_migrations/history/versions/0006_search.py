"""Add how far each item is indexed, the text of files, and the passages that vectors stand for."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "search_states",
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("item_id", name="pk_search_states"),
    )
    op.create_index("ix_search_states_state", "search_states", ["state"])
    # Their keywords include markup, and stop short in a long page.
    op.execute("INSERT INTO search_states SELECT id, 'outdated', '' FROM items WHERE NOT deleted")
    op.create_table(
        "search_file_texts",
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("item_id", name="pk_search_file_texts"),
    )
    op.create_table(
        "search_passages",
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("index_name", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("heading", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("item_id", "index_name", "key", name="pk_search_passages"),
    )

"""Add publishing, media files, the backlog of the indexes, and the ties between pages and their sources."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("items", sa.Column("protected", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("items", sa.Column("file", sa.JSON()))
    op.add_column("items", sa.Column("published_version", sa.Integer()))
    op.add_column("items", sa.Column("published_at", MOMENT))
    op.add_column("items", sa.Column("scheduled_version", sa.Integer()))
    op.add_column("items", sa.Column("scheduled_at", MOMENT))
    op.create_index("ix_items_scheduled_at", "items", ["scheduled_at"])
    op.add_column("changes", sa.Column("item_type", sa.Text(), nullable=False, server_default="page"))
    op.create_table(
        "backlog",
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("purpose", "item_id", name="pk_backlog"),
    )
    op.execute("INSERT INTO backlog SELECT 'search', id, version FROM items WHERE NOT deleted")
    op.execute("INSERT INTO backlog SELECT 'links', id, version FROM items WHERE NOT deleted")
    op.create_table(
        "ties",
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("in_step", sa.Boolean(), nullable=False),
        sa.Column("is_gone", sa.Boolean(), nullable=False),
        sa.Column("tied_at", MOMENT, nullable=False),
        sa.Column("base", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name="fk_ties_item_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("origin", "item_id", name="pk_ties"),
    )
    op.create_index("ix_ties_item_id", "ties", ["item_id"])
    op.create_index("ix_ties_origin_key", "ties", ["origin", "key"])

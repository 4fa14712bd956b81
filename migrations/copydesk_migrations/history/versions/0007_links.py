"""Add the link index."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

ORDERED = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _owner(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=f"fk_{table}_item_id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "link_outlines",
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        _owner("link_outlines"),
        sa.PrimaryKeyConstraint("item_id", name="pk_link_outlines"),
    )
    op.create_table(
        "link_addresses",
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("key", ORDERED, nullable=False),
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        _owner("link_addresses"),
        sa.PrimaryKeyConstraint("space", "key", "item_id", name="pk_link_addresses"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_link_addresses_item_id", "link_addresses", ["item_id"])
    op.create_table(
        "link_names",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Uuid(), nullable=False),
        _owner("link_names"),
        sa.PrimaryKeyConstraint("name", "item_id", name="pk_link_names"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_link_names_item_id", "link_names", ["item_id"])

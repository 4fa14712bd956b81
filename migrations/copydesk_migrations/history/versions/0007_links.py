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
    op.create_table(
        "link_staged",
        sa.Column("set_id", sa.Uuid(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["set_id"], ["change_sets.id"], name="fk_link_staged_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "kind", "key", "item_id", name="pk_link_staged"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_link_staged_item_id_set_id", "link_staged", ["item_id", "set_id"])
    op.execute(
        "INSERT INTO link_staged (set_id, kind, key, item_id) SELECT DISTINCT set_id, 'unread', '', item_id "
        "FROM changes WHERE set_id IN (SELECT id FROM change_sets WHERE status = 'pending')"
    )

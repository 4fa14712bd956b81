"""Add the workers of a site, and the items that they share."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("runs", sa.Column("attended_by", sa.Text()))
    op.create_table(
        "workers",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("beats", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_workers"),
    )
    op.create_table(
        "open_items",
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("map", sa.Text(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("for_leader", sa.Boolean(), nullable=False),
        sa.Column("worker_id", sa.Uuid()),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_open_items_run_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["workers.id"], name="fk_open_items_worker_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("run_id", "map", "place", name="pk_open_items"),
    )
    op.create_index("ix_open_items_worker_id_run_id_place", "open_items", ["worker_id", "run_id", "place"])

"""Add what an upload is kept for, and what could not be read from it."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("uploads", sa.Column("purpose", sa.Text()))
    op.add_column("uploads", sa.Column("caveat", sa.Text()))

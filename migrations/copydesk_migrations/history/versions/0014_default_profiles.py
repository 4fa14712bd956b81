"""Add the profile that a user has chosen as their default."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("users", sa.Column("default_profile_id", sa.Uuid()))

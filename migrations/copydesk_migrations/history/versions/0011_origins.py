"""Add the page that a change was made from, and the state of the site that its links were checked on."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("changes", sa.Column("origin", sa.Text()))
    op.add_column("change_checks", sa.Column("saves", sa.Integer()))

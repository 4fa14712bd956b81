"""Find the runs that have not ended without reading all the others."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    where = sa.text("finished_at IS NULL")
    op.create_index("ix_runs_unfinished", "runs", ["user_id"], sqlite_where=where, postgresql_where=where)

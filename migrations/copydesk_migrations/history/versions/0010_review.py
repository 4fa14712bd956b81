"""Add the time at which a change set is to be applied, what checking each change found, and redos."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("change_sets", sa.Column("scheduled_at", sa.DateTime(timezone=True)))
    op.add_column("change_sets", sa.Column("scheduled_by", sa.Uuid()))
    op.add_column("change_sets", sa.Column("scheduled_revision", sa.Integer()))
    op.add_column("change_sets", sa.Column("schedule_failure", sa.Text()))
    op.create_index("ix_change_sets_scheduled_at", "change_sets", ["scheduled_at"])
    op.create_index("ix_runs_conversation_id", "runs", ["conversation_id"])
    op.create_index("ix_run_steps_run_id_item", "run_steps", ["run_id", "item"])
    op.create_index("ix_changes_set_id_path", "changes", ["set_id", "path"])
    op.create_index("ix_changes_set_id_status_kind", "changes", ["set_id", "status", "kind"])
    op.create_table(
        "change_checks",
        sa.Column("change_id", sa.Uuid(), nullable=False),
        sa.Column("stamp", sa.Uuid(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer()),
        sa.Column("clash", sa.Text()),
        sa.Column("revision", sa.Integer()),
        sa.Column("rests_on_others", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("concerns", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["change_id"], ["changes.id"], name="fk_change_checks_change_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("change_id", name="pk_change_checks"),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO change_checks (change_id, stamp, size)"
        " SELECT id, id, length(CAST(states AS TEXT)) FROM changes"
    )
    op.create_table(
        "change_redos",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("set_id", sa.Uuid(), nullable=False),
        sa.Column("change_id", sa.Uuid(), nullable=False),
        sa.Column("run_id", sa.Uuid()),
        sa.Column("remark", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_change_redos"),
    )
    op.create_index("ix_change_redos_set_id", "change_redos", ["set_id"])

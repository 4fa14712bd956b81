"""Add the audit log, usage, eval results, budgets, conversations and personal definitions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("users", sa.Column("budget", sa.JSON()))
    op.add_column("users", sa.Column("is_active", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("definitions", sa.Column("owner_id", sa.Uuid()))
    op.add_column("definitions", sa.Column("list_item", sa.JSON()))
    op.add_column("definitions", sa.Column("facets", sa.Text(), nullable=False, server_default="*"))
    _index_references()
    op.drop_index("ix_definitions_kind_folded_name_folded_alias")
    op.create_index(
        "ix_definitions_listing", "definitions", ["kind", "folded_name", "folded_alias", "owner_id", "facets"]
    )

    op.add_column("runs", sa.Column("cost", sa.Float(), nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("staged", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("runs", sa.Column("roots", sa.Text(), nullable=False, server_default="/"))
    op.add_column("runs", sa.Column("conversation_id", sa.Uuid()))
    op.add_column("runs", sa.Column("attended_until", MOMENT))
    op.add_column("runs", sa.Column("feature", sa.JSON()))
    op.add_column("runs", sa.Column("turn", sa.JSON()))
    op.create_index("ix_runs_attended_until", "runs", ["attended_until"])
    op.execute("UPDATE runs SET conversation_id = id, staged = id IN (SELECT run_id FROM change_sets)")
    _record_roots()

    op.add_column("change_sets", sa.Column("conversation_id", sa.Uuid()))
    op.add_column("change_sets", sa.Column("approved_by", sa.Uuid()))
    op.create_index("ix_change_sets_conversation_id", "change_sets", ["conversation_id"])
    op.execute("UPDATE change_sets SET conversation_id = run_id")
    op.add_column("changes", sa.Column("amended_by", sa.Uuid()))

    op.create_table(
        "audit_log",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("start_time", MOMENT, nullable=False),
        sa.Column("duration_ms", sa.BigInteger(), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("user_name", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Uuid()),
        sa.Column("feature_type", sa.Text()),
        sa.Column("feature_id", sa.Uuid()),
        sa.Column("feature_alias", sa.Text()),
        sa.Column("feature_version", sa.Integer()),
        sa.Column("entity_type", sa.Text()),
        sa.Column("entity_id", sa.Text()),
        sa.Column("profile_id", sa.Uuid()),
        sa.Column("profile_alias", sa.Text()),
        sa.Column("provider_id", sa.Text()),
        sa.Column("model_id", sa.Text()),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost", sa.Float(), nullable=False),
        sa.Column("error_category", sa.Text()),
        sa.Column("error_message", sa.Text()),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("prompt_snapshot", sa.Text()),
        sa.Column("response_snapshot", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="pk_audit_log"),
    )
    op.create_index("ix_audit_log_start_time", "audit_log", ["start_time"])
    op.create_index("ix_audit_log_run_id", "audit_log", ["run_id"])

    op.create_table(
        "usage",
        sa.Column("hour", MOMENT, nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("feature_id", sa.Uuid(), nullable=False),
        sa.Column("profile_id", sa.Uuid(), nullable=False),
        sa.Column("provider_id", sa.Text(), nullable=False),
        sa.Column("model_id", sa.Text(), nullable=False),
        sa.Column("user_name", sa.Text(), nullable=False),
        sa.Column("feature_type", sa.Text(), nullable=False),
        sa.Column("feature_alias", sa.Text(), nullable=False),
        sa.Column("profile_alias", sa.Text(), nullable=False),
        sa.Column("requests", sa.BigInteger(), nullable=False),
        sa.Column("failures", sa.BigInteger(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost", sa.Float(), nullable=False),
        sa.Column("duration_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(
            "hour", "user_id", "feature_id", "profile_id", "provider_id", "model_id", name="pk_usage"
        ),
    )
    op.create_index("ix_usage_user_id_hour", "usage", ["user_id", "hour"])
    op.create_index("ix_usage_feature_id_hour", "usage", ["feature_id", "hour"])

    op.create_table(
        "eval_results",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("test_id", sa.Uuid(), nullable=False),
        sa.Column("execution_id", sa.Uuid(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_eval_results"),
        sa.ForeignKeyConstraint(
            ["test_id"], ["definitions.id"], name="fk_eval_results_test_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_eval_results_execution_id", "eval_results", ["execution_id"])
    op.create_index("ix_eval_results_test_id_created_at", "eval_results", ["test_id", "created_at"])


def _index_references() -> None:
    """Contexts, guardrails and groups now count as in use."""
    definitions = sa.table("definitions", sa.column("id"), sa.column("body", sa.JSON))
    keys = sa.table("definition_keys", sa.column("definition_id"), sa.column("name"), sa.column("value"))
    for definition_id, body in op.get_bind().execute(sa.select(definitions)).all():
        parts = [body, body.get("config") or {}, {} if "providerId" in body else body.get("settings") or {}]
        lists = (
            part.get(key) or ()
            for part in parts
            for key in ("contextIds", "guardrailIds", "userGroupPermissions")
        )
        for used in {each for ids in lists for each in ids}:
            op.execute(keys.insert().values(definition_id=definition_id, name="uses", value=used))


def _record_roots() -> None:
    """What an earlier run could read was not recorded. It is taken to be what its user reaches today."""
    query = sa.text(
        "SELECT user_id, content_roots FROM memberships JOIN groups ON groups.id = group_id"
    ).columns(content_roots=sa.JSON)
    reached: dict[object, set[str]] = {}
    for user_id, roots in op.get_bind().execute(query).all():
        reached.setdefault(user_id, set()).update(roots)
    runs = sa.table("runs", sa.column("user_id"), sa.column("roots"))
    for user_id, roots in reached.items():
        op.execute(
            runs.update().where(runs.c.user_id == user_id).values(roots="\n".join(sorted(roots)) or "/")
        )

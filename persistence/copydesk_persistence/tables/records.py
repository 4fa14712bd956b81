import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, owner, required

audit_log = db.Table(
    "audit_log",
    required("id", sa.Uuid, primary_key=True),
    required("kind", sa.Text),
    required("action", sa.Text),
    required("status", sa.Text),
    required("start_time", Moment, index=True),
    required("duration_ms", sa.BigInteger),
    required("user_id", sa.Uuid),
    required("user_name", sa.Text),
    sa.Column("run_id", sa.Uuid, index=True),
    sa.Column("feature_type", sa.Text),
    sa.Column("feature_id", sa.Uuid),
    sa.Column("feature_alias", sa.Text),
    sa.Column("feature_version", sa.Integer),
    sa.Column("entity_type", sa.Text),
    sa.Column("entity_id", sa.Text),
    sa.Column("profile_id", sa.Uuid),
    sa.Column("profile_alias", sa.Text),
    sa.Column("provider_id", sa.Text),
    sa.Column("model_id", sa.Text),
    required("input_tokens", sa.BigInteger),
    required("output_tokens", sa.BigInteger),
    required("cost", sa.Float),
    sa.Column("error_category", sa.Text),
    sa.Column("error_message", sa.Text),
    required("details", sa.JSON),
    sa.Column("prompt_snapshot", sa.Text),
    sa.Column("response_snapshot", sa.Text),
)

usage = db.Table(
    "usage",
    required("hour", Moment, primary_key=True),
    required("user_id", sa.Uuid, primary_key=True),
    required("feature_id", sa.Uuid, primary_key=True),
    required("profile_id", sa.Uuid, primary_key=True),
    required("provider_id", sa.Text, primary_key=True),
    required("model_id", sa.Text, primary_key=True),
    required("user_name", sa.Text),
    required("feature_type", sa.Text),
    required("feature_alias", sa.Text),
    required("profile_alias", sa.Text),
    required("requests", sa.BigInteger),
    required("failures", sa.BigInteger),
    required("input_tokens", sa.BigInteger),
    required("output_tokens", sa.BigInteger),
    required("cost", sa.Float),
    required("duration_ms", sa.BigInteger),
    sa.Index(None, "user_id", "hour"),
    sa.Index(None, "feature_id", "hour"),
)

eval_results = db.Table(
    "eval_results",
    required("id", sa.Uuid, primary_key=True),
    owner("test_id", "definitions.id"),
    required("execution_id", sa.Uuid, index=True),
    required("created_at", Moment),
    required("document", sa.JSON),
    sa.Index(None, "test_id", "created_at"),
)

outbox = db.Table(
    "outbox",
    required("number", sa.Integer, primary_key=True),
    required("topic", sa.Text),
    required("payload", sa.JSON),
)
memos = db.Table("memos", required("key", sa.Text, primary_key=True), required("value", sa.Text))

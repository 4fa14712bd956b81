"""Every table but the search index, which each back end supplies. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from flask_sqlalchemy import SQLAlchemy

SCHEMA_REVISION = "0004"
"""The newest migration. Knowing it here spares every command the import of Alembic."""

db = SQLAlchemy(
    metadata=sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
)


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite would return it without its zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


# Compared by code point on both databases, so that a subtree is a range and lists agree on their order.
Ordered = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _owner(name: str, target: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Uuid, sa.ForeignKey(target, ondelete="CASCADE"), nullable=False, **options)


def _unique_where(name: str, condition: str, *columns: str) -> sa.Index:
    where = sa.text(condition)
    return sa.Index(name, *columns, unique=True, sqlite_where=where, postgresql_where=where)


users = db.Table(
    "users",
    _required("id", sa.Uuid, primary_key=True),
    _required("username", sa.Text),
    _required("folded", Ordered, unique=True),
    _required("role", sa.Text),
    sa.Column("password_hash", sa.Text),
    sa.Column("budget", sa.JSON),
    _required("is_active", sa.Boolean, server_default=sa.true()),
    sa.Column("author_name", sa.Text),
)
groups = db.Table(
    "groups",
    _required("id", sa.Uuid, primary_key=True),
    _required("alias", sa.Text),
    _required("folded", Ordered, unique=True),
    _required("name", sa.Text),
    _required("content_roots", sa.JSON),
    _required("denied_rights", sa.JSON),
)
memberships = db.Table(
    "memberships",
    _owner("user_id", "users.id", primary_key=True),
    _owner("group_id", "groups.id", primary_key=True),
)
tokens = db.Table(
    "tokens",
    _required("hash", sa.Text, primary_key=True),
    _owner("user_id", "users.id", index=True),
    _required("purpose", sa.Text),
    sa.Column("expires_at", Moment, index=True),
    _required("id", sa.Uuid, unique=True),
    _required("name", sa.Text, server_default=""),
    sa.Column("scopes", sa.JSON),
    sa.Column("created_at", Moment),
    sa.Column("last_used_at", Moment),
)
tallies = db.Table(
    "tallies",
    _required("key", sa.Text, primary_key=True),
    _required("attempts", sa.Integer),
    _required("ends_at", Moment, index=True),
)

definitions = db.Table(
    "definitions",
    _required("id", sa.Uuid, primary_key=True),
    _required("kind", sa.Text),
    _required("alias", sa.Text),
    _required("folded_alias", Ordered),
    _required("name", sa.Text),
    _required("folded_name", Ordered),
    _required("version", sa.Integer),
    _required("created_at", Moment),
    _required("modified_at", Moment),
    _required("body", sa.JSON),
    _required("secrets", sa.JSON),
    sa.Column("owner_id", sa.Uuid),
    sa.Column("list_item", sa.JSON),
    _required("facets", sa.Text, server_default="*"),
    sa.UniqueConstraint("kind", "folded_alias"),
    sa.Index("ix_definitions_listing", "kind", "folded_name", "folded_alias", "owner_id", "facets"),
)
definition_keys = db.Table(
    "definition_keys",
    _owner("definition_id", "definitions.id", primary_key=True),
    _required("name", sa.Text, primary_key=True),
    _required("value", sa.Text, primary_key=True, index=True),
)
definition_versions = db.Table(
    "definition_versions",
    _owner("definition_id", "definitions.id", primary_key=True),
    _required("version", sa.Integer, primary_key=True),
    _required("alias", sa.Text),
    _required("name", sa.Text),
    _required("body", sa.JSON),
    _required("user_id", sa.Uuid),
    _required("created_at", Moment),
)
deploy_bases = db.Table(
    "deploy_bases",
    _required("id", sa.Uuid, primary_key=True),
    _required("kind", sa.Text),
    _required("document", sa.JSON),
    sa.Column("source_id", sa.Uuid),
    _required("is_created", sa.Boolean),
    _required("notes", sa.JSON),
)
deployments = db.Table(
    "deployments",
    _required("number", sa.Integer, primary_key=True, autoincrement=False),
    _required("message", sa.Text),
    _required("user_name", sa.Text),
    _required("applied_at", Moment),
    _required("changes", sa.JSON),
    sa.Column("rolled_back_by", sa.Text),
    sa.Column("rolled_back_at", Moment),
    sa.Column("reversal", sa.JSON(none_as_null=True)),
)

items = db.Table(
    "items",
    _required("number", sa.Integer, primary_key=True),  # SQLite's full-text index needs a whole number.
    _required("id", sa.Uuid, unique=True),
    _required("space", sa.Text),
    _required("path", Ordered),
    _required("type", sa.Text),
    _required("version", sa.Integer),
    _required("deleted", sa.Boolean),
    _required("title", sa.Text),
    _required("fields", sa.JSON),
    _unique_where("uq_items_live_path", "NOT deleted", "space", "path"),
)
item_versions = db.Table(
    "item_versions",
    _owner("item_id", "items.id", primary_key=True),
    _required("version", sa.Integer, primary_key=True),
    _required("path", sa.Text),
    _required("deleted", sa.Boolean),
    _required("action", sa.Text),
    _required("user_id", sa.Uuid),
    sa.Column("change_set_id", sa.Uuid),
    _required("created_at", Moment),
    _required("fields", sa.JSON),
)
sources = db.Table(
    "sources",
    _owner("item_id", "items.id", primary_key=True),
    _required("file", sa.Text),
    _required("imported_at", Moment),
    _required("data", sa.LargeBinary),
)
exchanges = db.Table(
    "exchanges",
    _required("folder", sa.Text, primary_key=True),
    _owner("item_id", "items.id", primary_key=True, index=True),
    _required("file", sa.Text),
    _required("imported", sa.Boolean),
    _required("exchanged_at", Moment),
    _required("fields", sa.JSON),
)

runs = db.Table(
    "runs",
    _required("id", sa.Uuid, primary_key=True),
    _required("user_id", sa.Uuid),
    _required("agent_id", sa.Uuid),
    _required("title", sa.Text),
    _required("status", sa.Text),
    _required("attempt", sa.Integer),
    _required("claims", sa.Integer),
    _required("crashes", sa.Integer),
    _required("total", sa.Integer),
    _required("done", sa.Integer),
    _required("failed", sa.Integer),
    _required("skipped", sa.Integer),
    _required("input_tokens", sa.BigInteger),
    _required("output_tokens", sa.BigInteger),
    _required("created_at", Moment, index=True),
    sa.Column("finished_at", Moment),
    _required("request", sa.JSON),
    _required("definition", sa.JSON),
    _required("outcome", sa.JSON),
    _required("cost", sa.Float, server_default="0"),
    _required("staged", sa.Boolean, server_default=sa.false()),
    _required("roots", sa.Text, server_default="/"),
    sa.Column("conversation_id", sa.Uuid),
    sa.Column("attended_until", Moment, index=True),
    sa.Column("feature", sa.JSON),
    sa.Column("turn", sa.JSON),
)
run_steps = db.Table(
    "run_steps",
    _owner("run_id", "runs.id", primary_key=True),
    _required("name", sa.Text, primary_key=True),
    sa.Column("item", Ordered),
    _required("status", sa.Text),
    _required("seconds", sa.Float),
    _required("outcome", sa.JSON),
)
run_events = db.Table(
    "run_events",
    _owner("run_id", "runs.id", primary_key=True),
    _required("number", sa.Integer, primary_key=True),
    _required("type", sa.Text),
    _required("created_at", Moment),
    _required("data", sa.JSON),
)

change_sets = db.Table(
    "change_sets",
    _required("id", sa.Uuid, primary_key=True),
    _required("run_id", sa.Uuid, index=True),
    sa.Column("conversation_id", sa.Uuid, index=True),
    sa.Column("approved_by", sa.Uuid),
    _required("user_id", sa.Uuid),
    _required("title", sa.Text),
    _required("status", sa.Text),
    _required("revision", sa.Integer),
    _required("created_at", Moment, index=True),
    sa.Column("decided_by", sa.Uuid),
    sa.Column("decided_at", Moment),
)
changes = db.Table(
    "changes",
    _required("id", sa.Uuid, primary_key=True),
    _owner("set_id", "change_sets.id"),
    _required("item_id", sa.Uuid),
    _required("space", sa.Text),
    _required("path", Ordered),
    sa.Column("destination", Ordered),
    _required("kind", sa.Text),
    sa.Column("field", Ordered),
    _required("status", sa.Text),
    _required("amended", sa.Boolean),
    sa.Column("amended_by", sa.Uuid),
    # before, after, replaced and written: a key is missing for an absent field.
    _required("states", sa.JSON),
    sa.Index(None, "set_id", "item_id"),
    sa.Index(None, "set_id", "destination"),
)

audit_log = db.Table(
    "audit_log",
    _required("id", sa.Uuid, primary_key=True),
    _required("kind", sa.Text),
    _required("action", sa.Text),
    _required("status", sa.Text),
    _required("start_time", Moment, index=True),
    _required("duration_ms", sa.BigInteger),
    _required("user_id", sa.Uuid),
    _required("user_name", sa.Text),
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
    _required("input_tokens", sa.BigInteger),
    _required("output_tokens", sa.BigInteger),
    _required("cost", sa.Float),
    sa.Column("error_category", sa.Text),
    sa.Column("error_message", sa.Text),
    _required("details", sa.JSON),
    sa.Column("prompt_snapshot", sa.Text),
    sa.Column("response_snapshot", sa.Text),
)

usage = db.Table(
    "usage",
    _required("hour", Moment, primary_key=True),
    _required("user_id", sa.Uuid, primary_key=True),
    _required("feature_id", sa.Uuid, primary_key=True),
    _required("profile_id", sa.Uuid, primary_key=True),
    _required("provider_id", sa.Text, primary_key=True),
    _required("model_id", sa.Text, primary_key=True),
    _required("user_name", sa.Text),
    _required("feature_type", sa.Text),
    _required("feature_alias", sa.Text),
    _required("profile_alias", sa.Text),
    _required("requests", sa.BigInteger),
    _required("failures", sa.BigInteger),
    _required("input_tokens", sa.BigInteger),
    _required("output_tokens", sa.BigInteger),
    _required("cost", sa.Float),
    _required("duration_ms", sa.BigInteger),
    sa.Index(None, "user_id", "hour"),
    sa.Index(None, "feature_id", "hour"),
)

eval_results = db.Table(
    "eval_results",
    _required("id", sa.Uuid, primary_key=True),
    _owner("test_id", "definitions.id"),
    _required("execution_id", sa.Uuid, index=True),
    _required("created_at", Moment),
    _required("document", sa.JSON),
    sa.Index(None, "test_id", "created_at"),
)

outbox = db.Table(
    "outbox",
    _required("number", sa.Integer, primary_key=True),
    _required("topic", sa.Text),
    _required("payload", sa.JSON),
)
memos = db.Table("memos", _required("key", sa.Text, primary_key=True), _required("value", sa.Text))

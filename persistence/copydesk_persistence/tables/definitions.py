import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, Ordered, db, owner, required

definitions = db.Table(
    "definitions",
    required("id", sa.Uuid, primary_key=True),
    required("kind", sa.Text),
    required("alias", sa.Text),
    required("folded_alias", Ordered),
    required("name", sa.Text),
    required("folded_name", Ordered),
    required("version", sa.Integer),
    required("created_at", Moment),
    required("modified_at", Moment),
    required("body", sa.JSON),
    required("secrets", sa.JSON),
    sa.Column("owner_id", sa.Uuid),
    sa.Column("list_item", sa.JSON),
    required("facets", sa.Text, server_default="*"),
    sa.UniqueConstraint("kind", "folded_alias"),
    sa.Index("ix_definitions_listing", "kind", "folded_name", "folded_alias", "owner_id", "facets"),
)
definition_keys = db.Table(
    "definition_keys",
    owner("definition_id", "definitions.id", primary_key=True),
    required("name", sa.Text, primary_key=True),
    required("value", sa.Text, primary_key=True, index=True),
)
definition_versions = db.Table(
    "definition_versions",
    owner("definition_id", "definitions.id", primary_key=True),
    required("version", sa.Integer, primary_key=True),
    required("alias", sa.Text),
    required("name", sa.Text),
    required("body", sa.JSON),
    required("user_id", sa.Uuid),
    required("created_at", Moment),
)
deploy_bases = db.Table(
    "deploy_bases",
    required("id", sa.Uuid, primary_key=True),
    required("kind", sa.Text),
    required("document", sa.JSON),
    sa.Column("source_id", sa.Uuid),
    required("is_created", sa.Boolean),
    required("notes", sa.JSON),
)
deployments = db.Table(
    "deployments",
    required("number", sa.Integer, primary_key=True, autoincrement=False),
    required("message", sa.Text),
    required("user_name", sa.Text),
    required("applied_at", Moment),
    required("changes", sa.JSON),
    sa.Column("rolled_back_by", sa.Text),
    sa.Column("rolled_back_at", Moment),
    sa.Column("reversal", sa.JSON(none_as_null=True)),
)

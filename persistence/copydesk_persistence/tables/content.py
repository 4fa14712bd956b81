import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, Ordered, db, owner, required, unique_where

items = db.Table(
    "items",
    required("number", sa.Integer, primary_key=True),  # SQLite's full-text index needs a whole number.
    required("id", sa.Uuid, unique=True),
    required("space", sa.Text),
    required("path", Ordered),
    required("type", sa.Text),
    required("version", sa.Integer),
    required("deleted", sa.Boolean),
    required("title", sa.Text),
    required("fields", sa.JSON),
    required("protected", sa.Boolean, server_default=sa.false()),
    sa.Column("file", sa.JSON(none_as_null=True)),
    sa.Column("published_version", sa.Integer),
    sa.Column("published_at", Moment),
    sa.Column("scheduled_version", sa.Integer),
    sa.Column("scheduled_at", Moment, index=True),
    unique_where("uq_items_live_path", "NOT deleted", "space", "path"),
)
item_versions = db.Table(
    "item_versions",
    owner("item_id", "items.id", primary_key=True),
    required("version", sa.Integer, primary_key=True),
    required("path", sa.Text),
    required("deleted", sa.Boolean),
    required("action", sa.Text),
    required("user_id", sa.Uuid),
    sa.Column("change_set_id", sa.Uuid),
    required("created_at", Moment),
    required("fields", sa.JSON),
)
sources = db.Table(
    "sources",
    owner("item_id", "items.id", primary_key=True),
    required("file", sa.Text),
    required("imported_at", Moment),
    required("data", sa.LargeBinary),
)
exchanges = db.Table(
    "exchanges",
    required("folder", sa.Text, primary_key=True),
    owner("item_id", "items.id", primary_key=True, index=True),
    required("file", sa.Text),
    required("imported", sa.Boolean),
    required("exchanged_at", Moment),
    required("fields", sa.JSON),
)

backlog = db.Table(
    "backlog",
    required("purpose", sa.Text, primary_key=True),
    required("item_id", sa.Uuid, primary_key=True),  # No foreign key: an index must hear of a purged item.
    required("version", sa.Integer),
)
ties = db.Table(
    "ties",
    required("origin", sa.Text, primary_key=True),
    owner("item_id", "items.id", primary_key=True, index=True),
    required("key", sa.Text),
    required("stamp", sa.Text),
    required("version", sa.Integer),
    required("path", sa.Text),
    required("in_step", sa.Boolean),
    required("is_gone", sa.Boolean),
    required("tied_at", Moment),
    required("base", sa.JSON),
    sa.Index(None, "origin", "key"),
)

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, Ordered, db, owner, required

users = db.Table(
    "users",
    required("id", sa.Uuid, primary_key=True),
    required("username", sa.Text),
    required("folded", Ordered, unique=True),
    required("role", sa.Text),
    sa.Column("password_hash", sa.Text),
    sa.Column("budget", sa.JSON),
    required("is_active", sa.Boolean, server_default=sa.true()),
    sa.Column("author_name", sa.Text),
    sa.Column("default_profile_id", sa.Uuid),
)
groups = db.Table(
    "groups",
    required("id", sa.Uuid, primary_key=True),
    required("alias", sa.Text),
    required("folded", Ordered, unique=True),
    required("name", sa.Text),
    required("content_roots", sa.JSON),
    required("denied_rights", sa.JSON),
)
memberships = db.Table(
    "memberships",
    owner("user_id", "users.id", primary_key=True),
    owner("group_id", "groups.id", primary_key=True),
)
tokens = db.Table(
    "tokens",
    required("hash", sa.Text, primary_key=True),
    owner("user_id", "users.id", index=True),
    required("purpose", sa.Text),
    sa.Column("expires_at", Moment, index=True),
    required("id", sa.Uuid, unique=True),
    required("name", sa.Text, server_default=""),
    sa.Column("scopes", sa.JSON),
    sa.Column("created_at", Moment),
    sa.Column("last_used_at", Moment),
)
tallies = db.Table(
    "tallies",
    required("key", sa.Text, primary_key=True),
    required("attempts", sa.Integer),
    required("ends_at", Moment, index=True),
)

"""The tables of conversations."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, owner, required

conversations = db.Table(
    "conversations",
    required("id", sa.Uuid, primary_key=True),
    owner("user_id", "users.id"),
    required("title", sa.Text),
    sa.Column("surface_id", sa.Text),
    required("created_at", Moment),
    required("updated_at", Moment),
    sa.Index(None, "user_id", "updated_at"),
)
messages = db.Table(
    "messages",
    owner("conversation_id", "conversations.id", primary_key=True),
    required("number", sa.Integer, primary_key=True),
    required("role", sa.Text),
    required("run_id", sa.Uuid, index=True),
    required("document", sa.JSON),
)
uploads = db.Table(
    "uploads",
    required("id", sa.Uuid, primary_key=True),
    owner("user_id", "users.id", index=True),
    sa.Column("conversation_id", sa.Uuid, sa.ForeignKey("conversations.id", ondelete="CASCADE"), index=True),
    required("digest", sa.Text),
    required("name", sa.Text),
    required("media_type", sa.Text),
    required("size", sa.Integer),
    required("created_at", Moment),
    sa.Column("expires_at", Moment),
    required("text", sa.Text),
    sa.Column("purpose", sa.Text),
    sa.Column("caveat", sa.Text),
)
# It outlasts the uploads, which may go by a cascade, so that their files can be found and removed.
upload_files = db.Table(
    "upload_files",
    required("digest", sa.Text, primary_key=True),
    required("uploaded_at", Moment),
)

"""The tables of users' long-term memory."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, owner, required
from copydesk_persistence.tables.conversations import conversations

memories = db.Table(
    "memories",
    required("id", sa.Uuid, primary_key=True),
    owner("user_id", "users.id", index=True),
    required("text", sa.Text),
    required("words", sa.Text),
    required("topic", sa.Text),
    required("is_standing", sa.Boolean),
    required("origin", sa.Text),
    sa.Column("conversation_id", sa.Uuid),  # No foreign key: a memory may outlast its conversation.
    required("roots", sa.JSON),
    required("stated_at", Moment),
)
memory_settings = db.Table(
    "memory_settings",
    owner("user_id", "users.id", primary_key=True),
    required("is_on", sa.Boolean),
    sa.Column("notes_from", Moment),
)
memory_bookmarks = db.Table(
    "memory_bookmarks",
    owner("conversation_id", "conversations.id", primary_key=True),
    required("number", sa.Integer),
    required("ended_at", Moment),
    sa.Column("due_at", Moment, index=True),
    required("attempts", sa.Integer),
)
sa.Index(None, conversations.c.updated_at)  # For finding those that have gone idle.

"""The link index. All of it can be made again from the items."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Ordered, db, owner, required

link_outlines = db.Table(
    "link_outlines",
    owner("item_id", "items.id", primary_key=True),
    required("document", sa.JSON),
)
link_addresses = db.Table(
    "link_addresses",
    required("space", sa.Text, primary_key=True),
    required("key", Ordered, primary_key=True),
    owner("item_id", "items.id", primary_key=True, index=True),
    required("rank", sa.Integer),
    sqlite_with_rowid=False,
)
link_names = db.Table(
    "link_names",
    required("name", sa.Text, primary_key=True),
    owner("item_id", "items.id", primary_key=True, index=True),
    sqlite_with_rowid=False,
)
# The same for the pages of a pending change set, as it leaves them.
link_staged = db.Table(
    "link_staged",
    owner("set_id", "change_sets.id", primary_key=True),
    required("kind", sa.Text, primary_key=True),
    required("key", sa.Text, primary_key=True),
    required("item_id", sa.Uuid, primary_key=True),
    sa.Index(None, "item_id", "set_id"),
    sqlite_with_rowid=False,
)
# Its kinds. A page is unread from each change to it until it is indexed again.
ADDRESS, NAME, UNREAD = "address", "name", "unread"

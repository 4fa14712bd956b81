"""What may be delivered, kept apart so that counting 100,000 pages reads one index and no page.

Only a trigger on `items` writes it, so no way of changing a page can leave it behind. Migration 0008 has the
trigger. An item has a row for its published version and one for its scheduled version, unless it is deleted,
protected or not the site's, or that version or its current one has a password.
"""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, Ordered, db, owner, required

releases = db.Table(
    "releases",
    owner("item_id", "items.id", primary_key=True),
    required("is_scheduled", sa.Boolean, primary_key=True),
    required("version", sa.Integer),
    required("path", Ordered),
    sa.Column("moved_to", Ordered),  # The item's current path, if that is another.
    required("folded_type", sa.Text),
    sa.Column("switch_at", Moment),  # When the scheduled version takes over.
    sa.Index(
        "ix_releases_listing", "path", "folded_type", "moved_to", "switch_at", "is_scheduled", "item_id"
    ),
)

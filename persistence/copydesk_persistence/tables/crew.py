import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, owner, required

workers = db.Table(
    "workers",
    required("id", sa.Uuid, primary_key=True),
    required("process", sa.Text),
    required("host", sa.Text),
    required("pid", sa.Integer),
    required("beats", sa.BigInteger),
    required("seen_at", Moment),
)
# The items of a shared sweep that have not ended. Removing a worker frees those that it held.
open_items = db.Table(
    "open_items",
    owner("run_id", "runs.id", primary_key=True),
    required("map", sa.Text, primary_key=True),
    required("place", sa.Integer, primary_key=True),
    required("item", sa.Text),
    required("for_leader", sa.Boolean),
    sa.Column("worker_id", sa.Uuid, sa.ForeignKey("workers.id", ondelete="SET NULL")),
    sa.Index(None, "worker_id", "run_id", "place"),
)

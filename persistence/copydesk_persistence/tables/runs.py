import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, Ordered, db, owner, required

_UNFINISHED = sa.text("finished_at IS NULL")

runs = db.Table(
    "runs",
    required("id", sa.Uuid, primary_key=True),
    required("user_id", sa.Uuid),
    required("agent_id", sa.Uuid),
    required("title", sa.Text),
    required("status", sa.Text),
    required("attempt", sa.Integer),
    required("claims", sa.Integer),
    required("crashes", sa.Integer),
    required("total", sa.Integer),
    required("done", sa.Integer),
    required("failed", sa.Integer),
    required("skipped", sa.Integer),
    required("input_tokens", sa.BigInteger),
    required("output_tokens", sa.BigInteger),
    required("created_at", Moment, index=True),
    sa.Column("finished_at", Moment),
    required("request", sa.JSON),
    required("definition", sa.JSON),
    required("outcome", sa.JSON),
    required("cost", sa.Float, server_default="0"),
    required("staged", sa.Boolean, server_default=sa.false()),
    required("roots", sa.Text, server_default="/"),
    sa.Column("conversation_id", sa.Uuid, index=True),
    sa.Column("attended_until", Moment, index=True),
    sa.Column("attended_by", sa.Text),  # A process.
    sa.Column("feature", sa.JSON),
    sa.Column("turn", sa.JSON),
    sa.Column("subject", sa.Text, index=True),
    sa.Index("ix_runs_unfinished", "user_id", sqlite_where=_UNFINISHED, postgresql_where=_UNFINISHED),
)
run_steps = db.Table(
    "run_steps",
    owner("run_id", "runs.id", primary_key=True),
    required("name", sa.Text, primary_key=True),
    sa.Column("item", Ordered),
    required("status", sa.Text),
    required("seconds", sa.Float),
    required("outcome", sa.JSON),
    sa.Index(None, "run_id", "item"),
)
run_events = db.Table(
    "run_events",
    owner("run_id", "runs.id", primary_key=True),
    required("number", sa.Integer, primary_key=True),
    required("type", sa.Text),
    required("created_at", Moment),
    required("data", sa.JSON),
)

change_sets = db.Table(
    "change_sets",
    required("id", sa.Uuid, primary_key=True),
    required("run_id", sa.Uuid, index=True),
    sa.Column("conversation_id", sa.Uuid, index=True),
    sa.Column("approved_by", sa.Uuid),
    required("user_id", sa.Uuid),
    required("title", sa.Text),
    required("status", sa.Text),
    required("revision", sa.Integer),
    required("created_at", Moment, index=True),
    sa.Column("decided_by", sa.Uuid),
    sa.Column("decided_at", Moment),
    sa.Column("scheduled_at", Moment, index=True),
    sa.Column("scheduled_by", sa.Uuid),
    sa.Column("scheduled_revision", sa.Integer),
    sa.Column("schedule_failure", sa.Text),
)
changes = db.Table(
    "changes",
    required("id", sa.Uuid, primary_key=True),
    owner("set_id", "change_sets.id"),
    required("item_id", sa.Uuid),
    required("space", sa.Text),
    required("path", Ordered),
    sa.Column("destination", Ordered),
    required("kind", sa.Text),
    sa.Column("field", Ordered),
    required("status", sa.Text),
    required("amended", sa.Boolean),
    sa.Column("amended_by", sa.Uuid),
    # before, after, replaced, written and added: a key is missing for an absent field.
    required("states", sa.JSON),
    required("item_type", sa.Text, server_default="page"),
    sa.Column("origin", sa.Text),
    sa.Index(None, "set_id", "item_id"),
    sa.Index(None, "set_id", "destination"),
    sa.Index(None, "set_id", "path"),
    sa.Index(None, "set_id", "status", "kind"),
)
# One for each change. Apart from it, because SQLite reads and rewrites a row's long values to get past them.
change_checks = db.Table(
    "change_checks",
    owner("change_id", "changes.id", primary_key=True),
    required("stamp", sa.Uuid),
    required("size", sa.Integer),
    sa.Column("version", sa.Integer),  # Of the page, when `clash` was found.
    sa.Column("clash", sa.Text),
    sa.Column("revision", sa.Integer),  # Of the set, when `concerns` were found.
    required("rests_on_others", sa.Boolean, server_default=sa.false()),
    sa.Column("concerns", sa.JSON(none_as_null=True)),
    sa.Column("saves", sa.Integer),  # Of the site, then. Null if no save can alter them.
    sqlite_with_rowid=False,
)
# No foreign keys: a run must still be known as a redo once its change has gone.
change_redos = db.Table(
    "change_redos",
    required("id", sa.Uuid, primary_key=True),
    required("set_id", sa.Uuid, index=True),
    required("change_id", sa.Uuid),
    sa.Column("run_id", sa.Uuid),
    required("remark", sa.Text),
    required("state", sa.Text),
)

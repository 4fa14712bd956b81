"""Add the announcements of webhooks, and the releases that are delivered, with their trigger."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

MOMENT = sa.DateTime(timezone=True)
ORDERED = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

# Whether an entry of `json_each` holds anything.
IS_FILLED = {
    "sqlite": """CASE WHEN entry.type IN ('array', 'object') THEN entry.value NOT IN ('[]', '{}')
        ELSE trim(entry.value, char(9, 10, 13, 32)) <> '' END""",
    "postgresql": """CASE WHEN json_typeof(entry.value) IN ('array', 'object')
        THEN CAST(entry.value AS text) NOT IN ('[]', '{}')
        ELSE btrim(entry.value #>> '{}', E' \\t\\n\\r') <> '' END""",
}
WAS_OR_IS_RELEASED = (
    "coalesce(OLD.published_version, OLD.scheduled_version, NEW.published_version, NEW.scheduled_version)"
    " IS NOT NULL"
)


def upgrade() -> None:
    _add_announcements()
    _add_releases()
    _keep_releases(op.get_bind().dialect.name)
    op.execute("UPDATE items SET version = version WHERE coalesce(published_version, scheduled_version) > 0")


def _add_announcements() -> None:
    op.create_table(
        "announcements",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("webhook_id", sa.Uuid(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("queued_at", MOMENT, nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("attempted_at", MOMENT),
        sa.Column("attempted_version", sa.Integer()),
        sa.Column("due_at", MOMENT),
        sa.Column("http_status", sa.Integer()),
        sa.Column("reason", sa.Text()),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["webhook_id"], ["definitions.id"], name="fk_announcements_webhook_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("number", name="pk_announcements"),
        sa.UniqueConstraint("id", name="uq_announcements_id"),
    )
    op.create_index(
        "ix_announcements_webhook_id_status_number", "announcements", ["webhook_id", "status", "number"]
    )


def _add_releases() -> None:
    op.create_table(
        "releases",
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("is_scheduled", sa.Boolean(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("path", ORDERED, nullable=False),
        sa.Column("moved_to", ORDERED),
        sa.Column("folded_type", sa.Text(), nullable=False),
        sa.Column("switch_at", MOMENT),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name="fk_releases_item_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("item_id", "is_scheduled", name="pk_releases"),
    )
    listed = ["path", "folded_type", "moved_to", "switch_at", "is_scheduled", "item_id"]
    op.create_index("ix_releases_listing", "releases", listed)


def _keep_releases(dialect: str) -> None:
    def has_password(fields: str) -> str:
        return f"""EXISTS (SELECT 1 FROM json_each({fields}) AS entry
            WHERE lower(substr(entry.key, 1, 9)) IN ('password', 'password@') AND {IS_FILLED[dialect]})"""

    def release(version: str, is_scheduled: str) -> str:
        return f"""INSERT INTO releases
                (item_id, is_scheduled, version, path, moved_to, folded_type, switch_at)
            SELECT NEW.id, {is_scheduled}, shown.version, shown.path, nullif(NEW.path, shown.path),
                lower(NEW.type), NEW.scheduled_at
            FROM item_versions AS shown
            WHERE shown.item_id = NEW.id AND shown.version = {version}
                AND NEW.space = 'site' AND NOT NEW.deleted AND NOT NEW.protected
                AND NOT {has_password("NEW.fields")}
                AND (shown.version = NEW.version OR NOT {has_password("shown.fields")});"""

    refresh = f"""DELETE FROM releases WHERE item_id = NEW.id;
        {release("NEW.published_version", "FALSE")}
        {release("NEW.scheduled_version", "TRUE")}"""
    trigger = f"CREATE TRIGGER keep_releases AFTER UPDATE ON items FOR EACH ROW WHEN ({WAS_OR_IS_RELEASED})"
    if dialect == "sqlite":
        op.execute(f"{trigger} BEGIN {refresh} END")
    else:
        body = f"$$ BEGIN {refresh} RETURN NULL; END $$"
        op.execute(f"CREATE FUNCTION keep_releases() RETURNS trigger LANGUAGE plpgsql AS {body}")
        op.execute(f"{trigger} EXECUTE FUNCTION keep_releases()")

"""Add conversations, their messages and their uploads."""

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    pass

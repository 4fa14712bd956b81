"""Add the time at which a change set is to be applied."""

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    pass

"""Which revisions this release knows, found without the import of Alembic."""

from pathlib import Path

from copydesk.errors import CopydeskError

HISTORY = Path(__file__).with_name("history")


def is_known(revision: str) -> bool:
    """A migration's file is named after its revision."""
    return any(file.name.partition("_")[0] == revision for file in (HISTORY / "versions").glob("*.py"))


def newer_database() -> CopydeskError:
    return CopydeskError("A newer Copydesk wrote this database. Upgrade Copydesk to open it.")

"""Bringing a database to the newest revision."""

from pathlib import Path

from alembic import command
from alembic.script.revision import ResolutionError
from alembic.util import CommandError
from flask import Flask
from flask_migrate import Migrate

from copydesk.config import load_config
from copydesk.errors import CopydeskError
from copydesk.site import Site
from copydesk.storage import Database
from copydesk_migrations.revisions import HISTORY, newer_database
from copydesk_persistence.database import SqlDatabase
from copydesk_persistence.tables import db


def upgrade(database: Database, history: Path = HISTORY, revision: str = "head") -> None:
    assert isinstance(database, SqlDatabase)
    migrate = _attach(database, history)
    with database.app.app_context():
        try:
            command.upgrade(migrate.get_config(), revision)
        except CopydeskError:
            raise
        except Exception as error:
            if isinstance(error, CommandError) and isinstance(error.__cause__, ResolutionError):
                raise newer_database() from error
            raise CopydeskError(f"The database could not be migrated, and is unchanged: {error}") from error


def create_app() -> Flask:
    """For writing a migration: `flask --app copydesk_migrations.upgrading db migrate --rev-id NEXT`."""
    database = Site(load_config()).database
    assert isinstance(database, SqlDatabase)
    _attach(database, HISTORY)
    return database.app


def _attach(database: SqlDatabase, history: Path) -> Migrate:
    database.app.extensions["copydesk.database"] = database
    # Alembic's settings treat % as the start of a placeholder.
    return Migrate(database.app, db, directory=str(history).replace("%", "%%"))

"""One Flask-Migrate history for every database, and the backups that reach across its revisions."""

from copydesk import hookimpl
from copydesk.config import Config
from copydesk.storage import Database, Migrations


def _upgrade(database: Database) -> None:
    from copydesk_migrations.upgrading import upgrade

    upgrade(database)


def _back_up(database: Database, config: Config) -> None:
    from copydesk_migrations.backing_up import back_up_before_migrating

    back_up_before_migrating(database, config)


@hookimpl
def register_migrations() -> list[Migrations]:
    return [Migrations(id="copydesk", upgrade=_upgrade, back_up=_back_up)]

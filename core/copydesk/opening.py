"""Finding a site's home and database, and bringing them to this release."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path

from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk.plugins.registry import Registry
from copydesk.storage import Database

RESTORING = "restoring"
"""The file that a home has until its restore is whole."""
_LOOK_SECONDS = 0.1

log = logging.getLogger(__name__)


def prepare_home(config: Config, *, create: bool) -> None:
    require_no_restore(config.home)
    if create:
        _make_home(config)
    elif not config.home.is_dir():
        raise not_set_up(config)


def bring_up_to_date(database: Database, config: Config, registry: Registry, *, create: bool) -> None:
    state = database.schema_state()
    if state == "missing" and not create:
        raise not_set_up(config)
    if state == "current":
        return
    with _sole_migrator(database):
        state = database.schema_state()  # Whoever had the lock before may have done it.
        if state == "different" and config.migration_backup:
            for migrations in registry.migrations.values():
                migrations.back_up(database, config)
        if state != "current":
            for migrations in registry.migrations.values():
                migrations.upgrade(database)


@contextlib.contextmanager
def _sole_migrator(database: Database) -> Iterator[None]:
    """It waits without a limit, since the backup of a large site takes long."""
    if (release := database.try_lock("migration")) is None:
        log.warning("Waiting for another process to migrate the database.")
    while release is None:
        time.sleep(_LOOK_SECONDS)
        release = database.try_lock("migration")
    try:
        yield
    finally:
        release()


def require_no_restore(home: Path) -> None:
    if os.path.lexists(home / RESTORING):
        raise CopydeskError(
            f"A restore into {home} has not finished. Wait for it, or if it was killed,"
            " remove what is in that folder and restore again."
        )


def _make_home(config: Config) -> None:
    try:
        config.home.mkdir(0o700, parents=True, exist_ok=True)
        (config.home / "plugins").mkdir(exist_ok=True)
    except OSError as error:
        raise CopydeskError(
            f"{config.home} cannot be the home: {error.strerror}. Choose another with --home."
        ) from error


def not_set_up(config: Config) -> CopydeskError:
    return CopydeskError(
        f"There is no site in {config.home}. Run `copydesk init`, or name another with --home."
    )


def open_database(config: Config, registry: Registry) -> Database:
    scheme = config.database_url.partition(":")[0].partition("+")[0].lower() or "sqlite"
    for backend in registry.databases.values():
        if scheme in backend.schemes:
            return backend.open(config)
    raise CopydeskError(
        " ".join(["The database URL must start with sqlite:/// or postgresql://.", *registry.problems])
    )

"""Filling an empty home and database from a backup of this or any earlier release."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from copydesk.accounts.service import Accounts
from copydesk.audit import entries
from copydesk.backups import archive
from copydesk.backups.archive import Manifest, Reader
from copydesk.backups.indexes import restore_search
from copydesk.backups.pausing import Paused, pause_all
from copydesk.backups.unpacking import filling, unpack
from copydesk.config import Config
from copydesk.errors import Conflict, InvalidInput
from copydesk.opening import open_database
from copydesk.plugins.loader import load_plugins
from copydesk.providers.profiles import SETTINGS_ID
from copydesk.runs.run import RunStatus
from copydesk.runs.store import RunFilter
from copydesk_migrations.revisions import is_known
from copydesk_migrations.upgrading import upgrade
from copydesk_persistence.copying import Tables, one_transaction
from copydesk_persistence.database import SqlDatabase


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    paused: list[Paused]
    runs_under_way: int


def check(file: Path) -> Manifest:
    """Raises unless the file is whole, and this release can restore it."""
    with archive.reading(file) as reader:
        return _known(reader)


def restore(config: Config, file: Path, tell: Callable[[str], None]) -> Restored:
    """All or nothing: the database is built, filled, migrated and paused in one transaction."""
    with archive.reading(file) as reader:
        manifest = _known(reader)
        with filling(config.home, file):
            database = open_database(config, load_plugins(config.home / "plugins"))
            assert isinstance(database, SqlDatabase)
            with contextlib.closing(database), one_transaction(database, writing=True) as tables:
                if not tables.claim_if_empty():
                    raise InvalidInput(
                        f"The database {database.sql.url.set(query={})} is not empty."
                        " Create a new one, and name it in COPYDESK_DATABASE_URL."
                    )
                unpack(reader, config.home, tell)
                upgrade(tables.database, revision=manifest.revision)
                _fill(tables, reader)
                upgrade(tables.database)
                restore_search(tables.database, reader, tell)
                return _paused(tables, manifest)


def _known(reader: Reader) -> Manifest:
    if not is_known(reader.manifest.revision):
        raise archive.too_new(reader.file)
    return reader.manifest


def _fill(tables: Tables, reader: Reader) -> None:
    for table in tables.lasting():
        names = reader.manifest.tables.get(table.name, [])
        try:
            if set(names) != set(table.c.keys()):
                raise ValueError("It has other columns.")
            with tables.database.explaining_errors():
                tables.fill(table, names, reader.lines(f"tables/{table.name}.jsonl"))
        except (Conflict, TypeError, ValueError) as error:
            raise archive.damaged(reader.file, f"its table {table.name} does not fit its schema") from error


def _paused(tables: Tables, manifest: Manifest) -> Restored:
    admin = Accounts(tables.database).local_admin()
    with tables.database.write() as uow:
        paused = pause_all(uow, admin, tables.memo_keys())
        under_way = RunFilter(statuses=[status for status in RunStatus if status.is_under_way])
        told = {"madeAt": manifest.made_at.isoformat(), "paused": len(paused)}
        uow.audit.save([entries.change(admin, "site.restore", SETTINGS_ID, **told)])
        return Restored(manifest, paused, uow.runs.listing(None, under_way, 0, 0).total)

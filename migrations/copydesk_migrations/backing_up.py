"""Making a backup of a site at any revision, while it is in use."""

import contextlib
import importlib.metadata
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from copydesk.accounts.service import Accounts
from copydesk.audit import entries
from copydesk.backups import archive
from copydesk.backups.archive import Manifest
from copydesk.backups.indexes import pack_vectors
from copydesk.backups.packing import FOLDERS, Packer
from copydesk.config import Config
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.opening import not_set_up
from copydesk.providers.profiles import SETTINGS_ID
from copydesk.storage import Database
from copydesk.values import now
from copydesk_migrations.revisions import is_known, newer_database
from copydesk_persistence.copying import Tables, one_transaction
from copydesk_persistence.database import SqlDatabase

LAST_BACKUP = "last-backup"
"""The memo that `copydesk doctor` reads."""
KEPT_BEFORE_MIGRATIONS = 3
SNAPSHOT_ATTEMPTS = 3

log = logging.getLogger(__name__)


def back_up(
    database: Database, config: Config, file: Path, warn: Callable[[str], None], *, replace: bool = False
) -> None:
    """For whoever can read the home, who holds its key and needs no other right. It migrates nothing."""
    assert isinstance(database, SqlDatabase)
    _known_revision(database, config)
    if any(file.resolve().is_relative_to((config.home / name).resolve()) for name in FOLDERS):
        raise InvalidInput(f"{file} would be a part of its own backup. Choose another folder.")
    with archive.writing(file, replace=replace) as writer:
        packer = Packer(config.home, writer, warn)
        packer.add_blobs()
        with _snapshot_with_its_blobs(database, packer, warn) as tables:
            made_at, revision, lasting = now(), tables.revision(), tables.lasting()
            indexes = pack_vectors(tables.database, tables.item_ids, writer)
            for table in lasting:
                writer.add_lines(f"tables/{table.name}.jsonl", tables.rows(table))
        packer.add_the_rest()  # Afterwards, so that what the snapshot tells of has been written.
        writer.finish(
            Manifest(
                release=importlib.metadata.version("copydesk"),
                revision=str(revision),
                made_at=made_at,
                tables={table.name: [str(each.name) for each in table.c] for table in lasting},
                indexes=indexes,
            )
        )
    with contextlib.suppress(CopydeskError):  # A database whose disk is full can still be backed up.
        if database.schema_state() == "current":
            admin = Accounts(database).local_admin()
            with database.write() as uow:
                uow.memos.set(LAST_BACKUP, made_at.isoformat())
                uow.audit.save([entries.change(admin, "site.backup", SETTINGS_ID, file=file.name)])


def back_up_before_migrating(database: Database, config: Config) -> None:
    """Under the migration's lock. One that fails at every start keeps replacing the same file."""
    assert isinstance(database, SqlDatabase)
    folder = config.home / "backups"
    file = folder / f"schema-{_known_revision(database, config)}.zip"
    try:
        folder.mkdir(0o700, exist_ok=True)
        for abandoned in folder.glob(f".schema-*{archive.UNFINISHED}"):
            abandoned.unlink()
        back_up(database, config, file, log.warning, replace=True)
        for old in sorted(folder.glob("schema-[0-9][0-9][0-9][0-9].zip"))[:-KEPT_BEFORE_MIGRATIONS]:
            if old != file:
                old.unlink()
    except (CopydeskError, OSError) as error:
        raise CopydeskError(
            f"The database was not migrated, since the backup before that failed. {error}"
            " Or back it up another way, and set COPYDESK_MIGRATION_BACKUP=off."
        ) from error
    log.warning("The database is about to be migrated. The site as it was is in %s.", file)


def _known_revision(database: SqlDatabase, config: Config) -> str:
    with one_transaction(database, writing=False) as tables:
        revision = tables.revision()
    if revision is None:
        raise not_set_up(config)
    if not is_known(revision):
        raise newer_database()
    return revision


@contextlib.contextmanager
def _snapshot_with_its_blobs(
    database: SqlDatabase, packer: Packer, warn: Callable[[str], None]
) -> Iterator[Tables]:
    """A blob that is deleted before it is copied is no longer named by the next snapshot."""
    for attempts_left in reversed(range(SNAPSHOT_ATTEMPTS)):
        with one_transaction(database, writing=False) as tables:
            missing = packer.add_blobs(tables.blobs_in_use())
            if missing and attempts_left:
                continue
            if missing:
                warn(f"The home lacks {len(missing):,} of the site's files, such as files/{min(missing)}.")
            yield tables
            return

"""Opening a site that the previous release wrote."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
import sqlalchemy as sa
from alembic.script import ScriptDirectory

from copydesk import CopydeskError
from copydesk.config import Config
from copydesk.site import Site
from copydesk_migrations import restoring, upgrading
from copydesk_migrations.revisions import HISTORY, is_known
from copydesk_persistence.tables import SCHEMA_REVISION, db
from support.backups import database_of, restore
from support.services import until
from support.site import Desk, write_tree

PREVIOUS = f"{int(SCHEMA_REVISION) - 1:04}"


@pytest.fixture
def old(tmp_path, database_url):
    """The settings of a site at the previous revision."""
    home = write_tree(tmp_path / "home", {"secret.key": "0" * 64})
    with database_of(home, database_url) as database:
        upgrading.upgrade(database, revision=PREVIOUS)
        with database.transaction(writing=True) as connection:
            for name in "admin", "ed":
                row = {"id": uuid4(), "username": name, "folded": name, "role": "admin"}
                connection.execute(db.metadata.tables["users"].insert(), row)
    return {"home": home, "database_url": database_url}


def state(old):
    with database_of(**old) as database, database.transaction(writing=False) as connection:
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return revision, sorted(connection.scalars(sa.text("SELECT username FROM users")))


def test_two_workers_that_start_at_once_back_up_once_and_migrate_once(old, home, tmp_path):
    home.env["COPYDESK_DATABASE_URL"] = old["database_url"]
    with database_of(**old) as database:
        release = database.try_lock("migration")  # So that both have found the database outdated.
        workers = [home.spawn("worker") for _ in range(2)]
        until(lambda: (log := home.path / "copydesk.log").exists() and log.read_text().count("Waiting") == 2)
        release()
    until(lambda: all("Working for" in each.log.read_text() for each in workers))
    assert (home.path / "copydesk.log").read_text().count("about to be migrated") == 1
    assert state(old) == (SCHEMA_REVISION, ["admin", "ed"])

    (file,) = (home.path / "backups").iterdir()
    assert restore(file, tmp_path / "new").manifest.revision == PREVIOUS
    assert state({"home": tmp_path / "new"}) == (SCHEMA_REVISION, ["admin", "ed"])


def test_a_migration_that_raises_halfway_stops_the_start_and_a_rerun_succeeds(old, monkeypatch):
    folder = old["home"] / "backups"
    earlier = [f"schema-000{number}.zip" for number in (1, 2, 3)]
    write_tree(folder, dict.fromkeys([*earlier, "mine.zip", ".schema-0004.zip.killed.unfinished"], ""))

    def halfway(*_):
        raise ValueError("halfway")

    with monkeypatch.context() as patch:
        patch.setattr("alembic.runtime.migration.HeadMaintainer.update_to_step", halfway)
        for _ in range(2):
            with pytest.raises(CopydeskError, match="is unchanged: halfway"):
                Site(Config(**old))
    assert state(old) == (PREVIOUS, ["admin", "ed"])
    assert sorted(each.name for each in folder.iterdir()) == [
        "mine.zip",
        *earlier[1:],
        f"schema-{PREVIOUS}.zip",
    ]
    Site(Config(**old)).close()
    assert state(old)[0] == SCHEMA_REVISION
    assert restoring.check(folder / f"schema-{PREVIOUS}.zip").revision == PREVIOUS


def test_without_its_backup_there_is_no_migration_unless_that_is_turned_off(old):
    write_tree(old["home"], {"backups": "No folder."})
    with pytest.raises(CopydeskError, match=r"was not migrated.*COPYDESK_MIGRATION_BACKUP=off"):
        Site(Config(**old))
    assert state(old)[0] == PREVIOUS
    Site(Config(**old, migration_backup=False)).close()
    assert state(old)[0] == SCHEMA_REVISION


def test_a_newer_schema_is_refused_and_not_backed_up(site):
    with site.core.database.transaction(writing=True) as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    for setting in True, False:
        with pytest.raises(CopydeskError, match=r"^A newer Copydesk wrote"):
            Site(Config(home=site.core.config.home, migration_backup=setting))
    assert not (site.core.config.home / "backups").exists()


def test_a_backup_knows_every_revision_and_every_table_that_there_has_been():
    """To drop or rename a table, first have `Tables.lasting` read it from older databases."""
    assert all(is_known(each.revision) for each in ScriptDirectory(str(HISTORY)).walk_revisions())
    texts = "".join(file.read_text() for file in HISTORY.glob("versions/*.py"))
    assert set(re.findall(r'create_table\(\s*"(\w+)"', texts)) == db.metadata.tables.keys()


def test_on_sqlite_eight_runs_an_import_and_an_editor_write_without_a_lock_error(site, tmp_path):
    home, under_way = site.core.config.home, threading.Barrier(9, timeout=60)
    site.add_agent("plain", instructions="Answer.")
    site.add_page("/edited", title="0")
    pages = write_tree(tmp_path / "pages", {f"p{number}.md": f"# Page {number}" for number in range(200)})
    saved = threading.Event()

    def reply(request):
        under_way.wait()
        assert saved.wait(60), "A write transaction spans the model's call."
        return "Done."

    site.model.respond(reply)
    # Sites of their own, which share no lock but the file's, as other processes would.
    with Desk(home) as importer, Desk(home) as editor, ThreadPoolExecutor(9) as pool:
        runs = [pool.submit(site.run, "plain", "Go.") for _ in range(8)]
        under_way.wait()
        imported = pool.submit(importer.core.folders.import_from, importer.admin, pages)
        for number in range(1, 21):
            editor.edit("/edited", title=str(number))
            saved.set()
        assert [run.result()["status"] for run in runs] == ["completed"] * 8
        assert (len(imported.result().created), site.page("/edited").title) == (200, "20")

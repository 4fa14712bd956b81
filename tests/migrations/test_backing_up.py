import errno
import io
import os
import stat
import zipfile

import pytest
import sqlalchemy as sa

from copydesk import CopydeskError, InvalidInput
from copydesk.backups import packing
from copydesk.backups.archive import Writer
from copydesk.media.service import Upload
from copydesk_persistence.copying import TRANSIENT, Tables
from copydesk_persistence.tables import db
from support import chatting
from support.backups import RELEASES, back_up, database_of, home_of, restore, rows_of
from support.office import workspace_of
from support.populating import FullSite
from support.site import Desk, write_tree

CHANGED_BY_PAUSING = {"audit_log", "definitions", "definition_versions", "memos", "schedules"}


def test_every_row_survives_the_way_into_postgresql_and_back(tmp_path, postgres_server):
    postgres_server.require_pgvector()
    url = postgres_server.new_database(f"test_{os.urandom(8).hex()}")
    with FullSite(home_of(RELEASES[-1], tmp_path / "first")) as first:
        rows = rows_of(first.core.database)
        assert back_up(first, tmp_path / "one") == []
    assert rows.keys() == db.metadata.tables.keys() - TRANSIENT
    restore(tmp_path / "one", tmp_path / "second", url)
    with FullSite(tmp_path / "second", database_url=url) as second:
        back_up(second, tmp_path / "two")
    assert len(restore(tmp_path / "two", tmp_path / "third").paused) == 6

    with FullSite(tmp_path / "third") as third:
        again = rows_of(third.core.database)
        assert third.hits("automobile")[0].path == "/cars"
    assert {name for name in rows if rows[name] != again[name]} == CHANGED_BY_PAUSING
    for name in "audit_log", "definition_versions":
        assert [row for row in rows[name] if row not in again[name]] == []


def test_it_is_one_moment_though_writers_carry_on(any_site, tmp_path, monkeypatch):
    site, rows = any_site, Tables.rows
    site.add_page("/counter", title="0")

    def after_an_edit(tables, table):
        site.edit("/counter", title=table.name)
        return rows(tables, table)

    monkeypatch.setattr(Tables, "rows", after_an_edit)
    back_up(site, tmp_path / "backup")
    monkeypatch.undo()
    assert site.page("/counter").version > 40
    restore(tmp_path / "backup", tmp_path / "new")
    with database_of(tmp_path / "new") as database:
        restored = rows_of(database)
    assert [len(restored[name]) for name in ("items", "item_versions")] == [1, 1]


def test_no_blob_is_missing_though_files_come_and_go(any_site, tmp_path, monkeypatch):
    site, add_blobs, uploads = any_site, packing.Packer.add_blobs, []

    def meddling(packer, digests=None):
        if digests is not None and len(uploads) == 2:  # The snapshot names both, and neither is copied yet.
            site.core.uploads.delete(site.admin, uploads.pop().id)
        missing = add_blobs(packer, digests)
        if digests is None:
            uploads.extend(chatting.upload(site, "a.txt", data) for data in (b"Stays", b"Goes"))
        return missing

    monkeypatch.setattr(packing.Packer, "add_blobs", meddling)
    assert back_up(site, tmp_path / "backup") == []
    restore(tmp_path / "backup", tmp_path / "new")
    with Desk(tmp_path / "new") as new:
        assert len(rows_of(new.core.database)["uploads"]) == 1
        assert new.core.uploads.file(new.admin, uploads[0].id)[1].read_bytes() == b"Stays"


def test_a_file_that_was_lost_before_is_reported_and_the_rest_is_saved(site, tmp_path):
    logo = site.core.media.upload(site.admin, Upload(name="logo.png"), io.BytesIO(chatting.PNG))
    site.core.blobs.path(logo.file.digest).unlink()
    (warning,) = back_up(site, tmp_path / "backup")
    assert warning == f"The home lacks 1 of the site's files, such as files/{logo.file.digest}."


def test_it_holds_the_home_without_what_belongs_to_its_processes(site, tmp_path):
    home, own = site.core.config.home, f"workspaces/{site.admin.id}"
    written = workspace_of(site).write("yarn.lock", b"The user's own.")
    kept = ["environments.toml", "mcp.toml", "secrets.toml", "folders/a/kept/b", f"{own}/plugins/p/state"]
    left = ["servers/1.txt", "copydesk.log", "backups/x.zip", "files/.part", f"{own}/plugins/p/index.lock"]
    write_tree(home, dict.fromkeys([*kept, *left, "plugins/__pycache__/a.pyc", f"{own}/files/a\\b"], ""))
    (home / own / "files/link").symlink_to(write_tree(tmp_path / "outside", {"private": "!"}) / "private")

    (warning,) = back_up(site, file := tmp_path / "backup")
    assert "its name is not portable" in warning
    restore(file, new := tmp_path / "new")

    files = {each.relative_to(new).as_posix() for each in new.rglob("*") if each.is_file()}
    plain = {name for name in files if not name.startswith((f"{own}/versions.git/", f"{own}/own/"))}
    assert plain == {*kept, "copydesk.db", "secret.key", f"{own}/files/yarn.lock"}
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (file, new / "secret.key", new)]
    assert modes == [0o600, 0o600, 0o700]
    with Desk(new) as restored:
        assert workspace_of(restored).files() == [written]


def test_a_backup_is_whole_or_absent_and_replaces_nothing_unasked(site, tmp_path, monkeypatch):
    file = write_tree(tmp_path / "out", {"backup": "Earlier"}) / "backup"
    for place, message in (
        (file, "exists. Choose another name, or replace it with --force"),
        (file.parent, "is a folder"),
        (site.core.config.home / "plugins/backup", "a part of its own backup"),
    ):
        with pytest.raises(InvalidInput, match=message):
            back_up(site, place)
    with pytest.raises(CopydeskError, match=r"No such file or directory\. Check that its folder exists"):
        back_up(site, tmp_path / "absent/backup")

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Writer, "finish", full)
    with pytest.raises(CopydeskError, match="was not made: No space left"):
        back_up(site, file, replace=True)
    monkeypatch.undo()
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], "Earlier")
    back_up(site, file, replace=True)
    assert (list(file.parent.iterdir()), zipfile.is_zipfile(file)) == ([file], True)


def test_text_that_only_sqlite_can_hold_does_not_bar_the_move(site, tmp_path, postgres_server):
    with site.core.database.transaction(writing=True) as connection:
        connection.execute(sa.text("INSERT INTO memos VALUES ('odd', :text)"), {"text": "a\0b"})
    back_up(site, tmp_path / "backup")
    restore(tmp_path / "backup", tmp_path / "new", url := postgres_server.new_database("test_nul"))
    with database_of(tmp_path, url) as database, database.read() as uow:
        assert uow.memos.get("odd") == "a\ufffdb"

import dataclasses
import errno
import json
import zipfile
from datetime import timedelta

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from copydesk import CopydeskError, Forbidden, InvalidInput
from copydesk.backups import archive, pausing
from copydesk.backups.archive import Entry
from copydesk.cancellation import Cancellation
from copydesk.config import load_config
from copydesk.search.indexes import Indexes, read_indexes
from copydesk.values import now
from copydesk_migrations import restoring
from copydesk_web.cli.built_in import built_in
from support.backups import RELEASES, back_up, database_of, restore
from support.embeddings import MeaningSite
from support.scheduling import schedule, schedules_of
from support.site import Desk, read_tree, write_tree
from support.sources import Elsewhere

BACKUP = RELEASES[-1] / "backup.zip"


def rewritten(file, members=(), **manifest):
    """A copy of the backup with other members or another manifest, and the right checksum."""
    members = dict(members)
    with archive.reading(BACKUP) as reader, archive.writing(file, replace=True) as writer:
        for entry in reader.entries():
            if entry.name not in members:
                writer.add(entry, reader.blocks(entry.name))
        for name, data in members.items():
            writer.add(Entry(name), [data])
        writer.finish(dataclasses.replace(reader.manifest, **manifest))
    return file


def tables_in(database_url, tmp_path):
    with database_of(tmp_path, database_url) as database:
        return sa.inspect(database.sql).get_table_names()


def test_a_file_that_is_not_a_whole_backup_is_refused_before_anything_is_made(tmp_path):
    file, home, whole = tmp_path / "backup", tmp_path / "home", BACKUP.read_bytes()

    def refused(message):
        with pytest.raises(InvalidInput, match=message):
            restore(file, home)
        assert set(tmp_path.iterdir()) <= {file}

    refused("cannot be read: No such file")
    with zipfile.ZipFile(BACKUP) as source:
        flipped = bytearray(whole)
        flipped[source.getinfo("tables/items.jsonl").header_offset + 100] ^= 1
        for data in b"", b"Text", whole[:-1], whole[: len(whole) // 2], whole[1000:], flipped:
            file.write_bytes(data)
            refused("is no whole Copydesk backup")
        with zipfile.ZipFile(file, "w") as copy:
            for member in source.infolist():
                if member.filename != "home/secret.key":
                    copy.writestr(member, source.read(member))
    refused("its checksum is wrong")
    for name in "home/../outside", "/outside", "home/files/../../outside", "home/files/..\\..\\outside":
        rewritten(file, {name: b"!"})
        refused("leads outside the home")
    rewritten(file, {"home/copydesk.db": b"!"})
    refused("is no part of a home")
    for newer in {"revision": "9999"}, {"format": 2}:
        rewritten(file, **newer)
        refused("A newer Copydesk made")


def test_a_restore_that_fails_late_leaves_nothing_and_can_be_repeated(tmp_path, database_url, monkeypatch):
    home = write_tree(tmp_path / "home", {"copydesk.toml": "port = 8000\n"})
    (home / "files").mkdir()

    def require_untouched():
        assert sorted(each.name for each in home.rglob("*")) == ["copydesk.toml", "files"]
        assert tables_in(database_url, tmp_path) == []

    orphan = json.dumps(["0" * 32, "0" * 32]).encode()
    with pytest.raises(InvalidInput, match="its table memberships does not fit"):
        restore(rewritten(tmp_path / "bad", {"tables/memberships.jsonl": orphan}), home, database_url)
    require_untouched()

    def full(*_):
        with pytest.raises(CopydeskError, match="has not finished"):
            Desk(home, database_url=database_url)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "pause_all", full)
        with pytest.raises(CopydeskError, match=r"Nothing was restored .* No space"):
            restore(BACKUP, home, database_url)
    require_untouched()

    restore(BACKUP, home, database_url, told := [])
    assert (load_config(home).port, "copydesk.restored.toml" in told[0]) == (8000, True)
    assert 'environment = "production"' in (home / "copydesk.restored.toml").read_text()


def test_a_home_or_database_that_is_in_use_is_left_alone(any_site, tmp_path, database_url):
    home = any_site.core.config.home
    any_site.add_page("/kept")
    with pytest.raises(InvalidInput, match="home is not empty"):
        restore(BACKUP, home, database_url)
    with pytest.raises(InvalidInput, match=r"The database \S+ is not empty"):
        restore(BACKUP, tmp_path / "new", database_url or f"sqlite:///{home / 'copydesk.db'}")
    assert (list(any_site.pages()), (tmp_path / "new").exists()) == (["/kept"], False)


def test_the_settings_do_not_lead_to_the_old_site(tmp_path):
    old = (
        'database_url = "postgresql://u:pw@old/site"\nsearch_url = "weaviate://old"\nsearch_key = "k"\n'
        'deploy_folder = "/srv/checkout"\n# Ours.\nport = 8000\n'
    )
    file = rewritten(tmp_path / "backup", {"home/copydesk.toml": old.encode()})
    restore(file, tmp_path / "new", told=(told := []))
    assert (tmp_path / "new/copydesk.toml").read_text() == "# Ours.\nport = 8000\n"
    assert told[0].endswith("database_url, search_url, search_key, deploy_folder.")


def test_vectors_that_were_kept_elsewhere_are_made_again_under_another_name(tmp_path):
    with MeaningSite(tmp_path / "old") as old:
        old.add_page("/cars", title="The cars")
        old.index()
        with old.core.database.write() as uow:
            index = read_indexes(uow).serving
            elsewhere = dataclasses.replace(index.recipe, search_url="weaviate://old")
            Indexes(serving=dataclasses.replace(index, recipe=elsewhere)).save(uow)
        back_up(old, tmp_path / "backup")
    restore(tmp_path / "backup", tmp_path / "new", told=(told := []))
    assert "The vectors were not restored" in told[-1]
    with MeaningSite(tmp_path / "new") as new:
        with new.core.database.read() as uow:
            assert read_indexes(uow) == Indexes()
        assert ([hit.path for hit in new.hits("car")], new.paths("automobile")) == (["/cars"], ["/cars"])
        with new.core.database.read() as uow:
            assert read_indexes(uow).serving.name != index.name


def test_a_user_who_may_not_add_pgvector_gets_the_site_with_keyword_search(tmp_path, postgres_server):
    postgres_server.execute("CREATE ROLE restorer LOGIN")
    postgres_server.execute("CREATE DATABASE restored OWNER restorer")
    url = postgres_server.url("restored").replace("copydesk@", "restorer@")
    restore(BACKUP, tmp_path / "new", url, told := [])
    assert ("needs pgvector" in told[0], "Keywords work now" in told[1]) == (True, True)
    with Desk(tmp_path / "new", database_url=url) as new:
        assert [hit.path for hit in new.search("cafe")] == ["/ferries"]


def test_nothing_goes_out_or_fires_until_it_is_resumed(site, tmp_path, monkeypatch):
    source = Elsewhere(site)
    source.put("a", body="Old")
    source.pulled()
    (path,) = site.pages()
    site.edit(path, body="New")
    ed = site.add_user("ed")
    schedule(site, ed, name="Weekly")
    schedule(site, name="Once", when="in 2 hours")
    schedules_of(site).pause(schedule(site, name="Off").id)
    site.core.workbench(site.admin).channel("sip").configure({"enabled": True})
    site.start("assistant", "Go on.")
    back_up(site, tmp_path / "backup")

    restored = restore(tmp_path / "backup", tmp_path / "new")
    assert restored.runs_under_way == 1
    assert [each.what for each in restored.paused] == ["schedules", "schedules", "channels", "sources"]
    with Desk(tmp_path / "new") as new:
        core, admin = new.core, new.admin
        core.registry.sources.update(site.core.registry.sources)

        def state():
            core.sources.push_due(admin, Cancellation())
            armed = [each.name for each in schedules_of(new).all(of_everyone=True) if each.next_at]
            enabled = core.workbench(admin).channel("sip").settings()["enabled"]
            return armed, enabled, list(source.bodies().values())

        assert state() == ([], False, ["Old"])
        with pytest.raises(Forbidden):
            pausing.resume(core.database, ed)
        pausing.resume(core.database, admin, ["sources"])
        assert state() == ([], False, ["New"])
        monkeypatch.setattr(pausing, "now", lambda: now() + timedelta(hours=3))
        done = pausing.resume(core.database, admin)
        assert {each.name: is_on for each, is_on in done.items()} == {
            "Weekly": True,
            "Once": False,
            "sip": True,
        }
        assert state() == (["Weekly"], True, ["New"])
        assert pausing.paused_by_restore(core.database, admin) == []


def test_the_commands_say_what_is_paused_and_how_to_resume(tmp_path):
    def cli(name, *arguments, home="new", status=0):
        done = CliRunner().invoke(built_in(name), [*map(str, arguments), "--home", str(tmp_path / home)])
        assert done.exit_code == status, done.output
        return done

    assert "There is no site" in cli("backup", tmp_path / "backup", status=1).stderr
    assert ("is whole" in cli("restore", BACKUP, "--check").stderr, read_tree(tmp_path)) == (True, {})
    done = cli("restore", BACKUP)
    assert "`copydesk resume`" in done.stderr
    assert cli("resume", "--list").stdout == done.stdout
    assert done.stdout.splitlines()[2:4] == ["channel   sip", "source    blog"]
    assert cli("resume", "webhooks").stdout == "webhook  build  resumed\n"
    assert "Backed" in cli("backup", tmp_path / "backup").stderr
    assert "--force" in cli("backup", tmp_path / "backup", status=1).stderr
    cli("backup", tmp_path / "backup", "--force")
    assert cli("restore", tmp_path / "backup", home="third").stdout == done.stdout

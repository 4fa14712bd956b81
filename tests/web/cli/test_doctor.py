"""Each check passes on a sound site, and notices its own fault."""

import dataclasses
import io
import json
import shutil
import socket
import sqlite3
from contextlib import closing
from datetime import timedelta
from importlib import metadata
from types import SimpleNamespace
from uuid import uuid4

import pytest
from click.testing import CliRunner

from copydesk.backups.pausing import pause_all
from copydesk.channels import memos as channel_memos
from copydesk.config import Config
from copydesk.crew.store import Member
from copydesk.opening import RESTORING
from copydesk.runs.run import RunRequest
from copydesk.search.indexes import PROBLEM
from copydesk.site import Site
from copydesk.values import now
from copydesk_web.cli import main
from copydesk_web.doctor import contents, storage, work
from copydesk_web.doctor.examination import examine
from copydesk_web.local_socket import listening
from support.services import free_port
from support.site import write_tree


class Patient:
    def __init__(self, site):
        self.site, self.home, self.admin = site, site.config.home, site.accounts.local_admin()

    def findings(self, **settings):
        return list(examine(lambda: dataclasses.replace(self.site.config, **settings)))

    def says(self, check, **settings):
        return " | ".join(f"{e.status}: {e.message}" for e in self.findings(**settings) if e.check == check)

    def troubles(self, **settings):
        return [each for each in self.findings(**settings) if each.status in ("warning", "failure")]

    def execute(self, statement):
        with self.site.database.transaction(writing=True) as connection:
            connection.exec_driver_sql(statement)

    def join(self, pid, seconds_ago):
        seen_at = now() - timedelta(seconds=seconds_ago)
        with self.site.database.write() as uow:
            uow.crew.join(Member(id=uuid4(), process=str(pid), host="attic", pid=pid, seen_at=seen_at))


@pytest.fixture
def admit(tmp_path, model_server, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**10))
    sites = []

    def admit(database_url=""):
        config = Config(
            home=tmp_path / "home",
            database_url=database_url,
            port=free_port(),
            takeover_seconds=3000,
            embeddings="off",
            model_url=model_server.url,
            model="m",
            model_key="sk-never-shown",
        )
        sites.append(Site(config, create=True))
        return Patient(sites[-1])

    yield admit
    for site in sites:
        site.close()


@pytest.fixture
def patient(admit):
    return admit()


def doctor(home, *arguments):
    return CliRunner().invoke(main, ["doctor", "--home", str(home), *arguments])


def contents_of(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def test_a_sound_site_passes_and_is_left_as_it_was(patient, monkeypatch):
    monkeypatch.setenv("COPYDESK_PORT", str(patient.site.config.port))
    write_tree(patient.home, {"plugins/quiet.py": "from copydesk import hookimpl\n"})
    patient.site.close()
    before = contents_of(patient.home)
    text, document = doctor(patient.home), json.loads(doctor(patient.home, "--json").stdout)
    assert (text.exit_code, "ok       secrets      The key opens 1 stored secret." in text.stdout) == (
        0,
        True,
    )
    assert (document["healthy"], {each["status"] for each in document["findings"]}) == (True, {"ok", "note"})
    assert contents_of(patient.home) == before


def test_a_missing_or_broken_home_fails_and_nothing_is_made(tmp_path):
    done = doctor(tmp_path / "none", "--json")
    failed = [each["check"] for each in json.loads(done.stdout)["findings"] if each["status"] == "failure"]
    assert (done.exit_code, failed, list(tmp_path.iterdir())) == (1, ["home", "key", "database"], [])

    write_tree(tmp_path, {"copydesk.db": "No database at all. " * 100, "secret.key": ""})
    said = doctor(tmp_path).stdout
    assert ("not a database" in said, "secret.key is empty" in said) == (True, True)
    write_tree(tmp_path, {RESTORING: ""})
    assert "failure  home         A restore into" in doctor(tmp_path).stdout
    write_tree(tmp_path, {"copydesk.toml": "database_url = 'mysql://somewhere'"})
    assert "failure  database     The database URL must start" in doctor(tmp_path).stdout
    write_tree(tmp_path, {"copydesk.toml": "prot = 1"})
    done = doctor(tmp_path)
    assert (done.exit_code, "Did you mean 'port'?" in done.stdout) == (1, True)


def test_packages_that_are_missing_or_too_old(patient, monkeypatch):
    def version(name, real=metadata.version):
        if name in ("nh3", "telethon"):
            raise metadata.PackageNotFoundError(name)
        return "2.0" if name == "flask" else real(name)

    monkeypatch.setattr(metadata, "version", version)
    write_tree(patient.home, {"plugins/broken.py": "import not_there"})
    said = {each.check: f"{each.status}: {each.message}" for each in patient.findings()}
    assert said["versions"] == "failure: Copydesk needs flask>=3.1 (not 2.0), nh3. Install Copydesk again."
    assert said["extras"].startswith("note: Not installed: telegram.")
    assert said["plugins"].startswith(f"failure: The plugin {patient.home / 'plugins/broken.py'} was skipped")


def test_faults_of_the_machine(patient, monkeypatch):
    assert patient.says("settings", embeddings="maybe").startswith("failure: COPYDESK_EMBEDDINGS")
    assert patient.says("settings", web_server="nginx").startswith("failure: web_server must be")
    monkeypatch.setenv("COPYDESK_PROT", "1")
    assert patient.says("settings").endswith("is ignored. Did you mean 'COPYDESK_PORT'?")

    for free, status in (5 * 10**8, "warning"), (10**6, "failure"):
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=free: SimpleNamespace(free=free))
        assert patient.says("disk").startswith(status)

    patient.home.chmod(0o755)
    (patient.home / "secret.key").chmod(0o644)
    assert patient.says("home").startswith("warning: Other accounts can read")
    monkeypatch.setattr("os.access", lambda place, _: place != patient.home)  # Root may write anywhere.
    assert patient.says("home").startswith(f"failure: This account cannot write {patient.home}.")


def test_the_address_and_the_port(patient):
    for public_url, status in ("", "warning"), ("http://localhost:1", "note"), ("https://desk.test", "ok"):
        assert patient.says("address", host="0.0.0.0", public_url=public_url).startswith(status)
    with socket.create_server(("127.0.0.1", patient.site.config.port)):
        assert "Choose another --port" in patient.says("port")
        with listening(patient.site):
            assert patient.says("port").startswith("ok: This site's server is at")


def test_secrets_references_files_and_backups(patient, monkeypatch):
    site, admin = patient.site, patient.admin
    settings = {"endpoint": "http://127.0.0.1:1/v1", "apiKey": "$Acme:Key"}
    document = {"alias": "acme", "name": "Acme", "providerId": "openai", "settings": settings}
    site.definitions.create(admin, site.registry.kinds["connection"], document)
    assert patient.says("references").startswith("failure: For the connection 'acme': The secret $Acme:Key")
    monkeypatch.setenv("COPYDESK_SECRET_ACME_KEY", "set")

    site.uploads.add(admin, "notes.txt", io.BytesIO(b"Open on Monday."))
    assert patient.troubles() == []
    shutil.rmtree(patient.home / "files")
    assert "lacks 1 file" in patient.says("files")

    for days, expected in (
        (0, "ok: The last one is 0 hours old."),
        (30, "warning: The last one is 30 days old."),
    ):
        with site.database.write() as uow:
            uow.memos.set(contents.LAST_BACKUP, (now() - timedelta(days=days)).isoformat())
        assert patient.says("backup").startswith(expected)

    with site.database.write() as uow:
        channel_memos.write(uow, "settings", "telegram", memo={"values": {"enabled": True}})
        pause_all(uow, admin, ["channels:settings:telegram"])
    assert patient.says("restore").endswith("run `copydesk resume`.")

    (patient.home / "secret.key").write_text("another")
    assert patient.says("secrets").startswith("failure: This key does not open the secrets of the connection")


def test_the_model_and_search(patient, model_server, monkeypatch):
    model_server.models = ["other"]
    assert patient.says("models").startswith("warning: openai answers, but does not list 'm'.")
    connections = patient.site.registry.kinds["connection"]
    with patient.site.database.read() as uow:
        stored = uow.definitions.by_alias("connection", "default")
    moved = {"alias": "default", "name": "Default", "providerId": "openai"}
    moved["settings"] = {"endpoint": f"{model_server.url}/gone", "apiKey": "sk-never-shown"}
    patient.site.definitions.replace(patient.admin, connections, stored.id, moved)
    said = patient.says("models")
    assert (said.startswith("failure"), "sk-never-shown" in said) == (True, False)

    with socket.socket() as deaf, socket.socket() as deaf_too:
        deaf.bind(("127.0.0.1", 0))
        deaf_too.bind(("127.0.0.1", 0))
        issuer = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert patient.says("sign_on", oidc_issuer=issuer, oidc_client_id="desk").startswith("failure")
        search_url = f"weaviate://127.0.0.1:{deaf.getsockname()[1]}?grpc={deaf_too.getsockname()[1]}"
        assert patient.says("search", embeddings="", search_url=search_url).startswith("failure: Weaviate")

    patient.site.folders.import_from(patient.admin, write_tree(patient.home.parent / "pages", {"a.md": "A"}))
    monkeypatch.setattr(work, "LONG_BACKLOG", 0)
    assert patient.says("index").startswith("warning: It has 1 item to take in.")
    with patient.site.database.write() as uow:
        uow.memos.set(PROBLEM, "The model is out of order.")
    assert patient.says("index", embeddings="").endswith("keywords alone. The model is out of order.")


def test_workers_the_queue_and_the_schema(admit, database_url, monkeypatch):
    patient = admit(database_url)
    assert patient.troubles() == []
    patient.site.runs.start(patient.admin, RunRequest(agent="assistant", prompt="Go"))
    patient.join(1, seconds_ago=9000)
    assert patient.says("queue").startswith("failure: It holds 1 run, and no worker is alive.")
    assert patient.says("workers").startswith("warning: Nothing is heard of process 1 on attic.")
    patient.join(2, seconds_ago=-9000)
    assert patient.says("workers").startswith("warning: The clock of process 2 on attic is ahead")
    assert patient.says("queue") == "ok: It holds 1 run."
    monkeypatch.setattr(work, "now", lambda: now() + timedelta(minutes=30))
    assert patient.says("queue").startswith("warning: It holds 1 run, one for 3")

    patient.execute("DROP TABLE open_items")
    assert patient.says("integrity").startswith("failure: The database is damaged: the table open_items")
    for revision, expected in ("0002", "warning: It is at 0002"), ("9999", "failure: A newer Copydesk"):
        patient.execute(f"UPDATE alembic_version SET version_num = '{revision}'")
        assert patient.says("schema").startswith(expected)
    patient.execute("DROP TABLE alembic_version")
    assert patient.says("schema").startswith("failure: The database holds no site.")


def test_damage_to_sqlite(patient):
    patient.site.accounts.create_token(patient.admin, "admin")
    with closing(sqlite3.connect(patient.home / "copydesk.db", isolation_level=None)) as connection:
        connection.execute("DELETE FROM users")
        assert "refer to rows that are gone" in patient.says("integrity")
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute(
            "DELETE FROM sqlite_schema WHERE type = 'index' AND tbl_name = 'runs' AND sql NOT NULL"
        )
    assert "never used" in patient.says("integrity")


def test_faults_of_postgres(admit, postgres_server, monkeypatch):
    postgres_server.require_pgvector()
    name = f"test_{uuid4().hex}"
    patient = admit(postgres_server.new_database(name))
    assert patient.says("pgvector", embeddings="") == "ok: It can be used."
    postgres_server.execute(f"CREATE ROLE {name} LOGIN IN ROLE pg_read_all_data")
    as_reader = patient.site.config.database_url.replace("copydesk@", f"{name}@")
    [trouble] = patient.troubles(embeddings="", database_url=as_reader)
    assert (trouble.check, "CREATE EXTENSION vector" in trouble.message) == ("pgvector", True)

    for pid in range(100):
        patient.join(pid, seconds_ago=0)
    patient.execute("UPDATE pg_index SET indisvalid = false WHERE indrelid = 'open_items'::regclass")
    monkeypatch.setattr(storage, "now", lambda: now() + timedelta(hours=1))
    assert [each.check for each in patient.troubles()] == ["integrity", "connections", "clock"]

    [trouble] = patient.troubles(database_url=postgres_server.url("gone").replace("@", ":hunter2@"))
    assert (trouble.check, trouble.status, "hunter2" in trouble.message) == ("database", "failure", False)

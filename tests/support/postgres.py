"""A real PostgreSQL server in a temporary folder."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path

import psycopg

from support.services import free_port, missing

SETTINGS = "-c fsync=off -c full_page_writes=off -c autovacuum=off -c jit=off"


@dataclass
class Server:
    port: int

    def url(self, database):
        return f"postgresql://copydesk@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def new_database(self, name, template="template1"):
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return self.url(name)

    @contextlib.contextmanager
    def passing_database(self, template="template1"):
        name = f"test_{uuid.uuid4().hex}"
        yield self.new_database(name, template)
        self.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def require_pgvector(self):
        if not self.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
            missing("pgvector (see scripts/postgres)")


def _programs():
    """COPYDESK_TEST_POSTGRES_BIN names the folder of a PostgreSQL to prefer to the system's."""
    if chosen := os.environ.get("COPYDESK_TEST_POSTGRES_BIN"):
        return Path(chosen).resolve()
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        missing("PostgreSQL")
    return Path(found).resolve().parent


@contextlib.contextmanager
def running():
    programs, port = _programs(), free_port()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "--username=copydesk", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} {SETTINGS}")
        try:
            yield Server(port)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")

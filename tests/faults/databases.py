"""The two databases, as whoever runs them sees them."""

import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess

import psycopg

from faults.ports import lasting_port
from support.postgres import _programs
from support.services import until


class Sqlite:
    url, servers, workers, pids = "", 1, 1, ()

    def __init__(self, disk, logs):
        self._file = disk / "home" / "copydesk.db"

    def use_up_reserves(self):
        """A log that is being reused needs no new space, so a full disk would go unnoticed for long."""
        with (
            contextlib.suppress(sqlite3.OperationalError),
            contextlib.closing(sqlite3.connect(self._file, timeout=1)) as connection,
        ):
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def ensure_up(self):
        pass

    def stop(self):
        pass


class Postgres:
    """With its usual promises: `fsync` is on. Its log's segments are small, so that a full disk shows."""

    servers, workers = 2, 2

    def __init__(self, disk, logs):
        self._folder, self._log, self._port = disk / "postgres", logs / "postgres.log", lasting_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self._process = None
        self.url = f"postgresql://copydesk@127.0.0.1:{self._port}/postgres"
        self._folder.mkdir()
        if self._user:
            shutil.chown(self._folder, self._user)
        options = ["--username=copydesk", "--auth=trust", "--encoding=UTF8", "--locale=C", "--wal-segsize=1"]
        if self._start("initdb", *options).wait():
            raise RuntimeError(self._log.read_text())

    @property
    def pids(self):
        return [self._process.pid]

    def use_up_reserves(self):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("SELECT pg_switch_wal()")

    def ensure_up(self):
        """It gives up if the disk is still full while it recovers, and is then started again."""
        until(self._answers, 120)

    def stop(self):
        """As `pg_ctl stop -m immediate`: no checkpoint, and recovery at the next start."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def _answers(self):
        if self._process is None or self._process.poll() is not None:
            settings = ["min_wal_size=2MB", "max_wal_size=32MB", "shared_buffers=32MB", "max_connections=200"]
            options = ["-h", "127.0.0.1", "-p", str(self._port), "-k", "", *(f"--{s}" for s in settings)]
            self._process = self._start("postgres", *options)
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url, connect_timeout=10):
            return True
        return False

    def _start(self, program, *options):
        with self._log.open("a") as log:
            command = [_programs() / program, "-D", self._folder, *options]
            return subprocess.Popen(
                command, user=self._user, cwd=self._folder, stdout=log, stderr=log, start_new_session=True
            )


DATABASES = {"sqlite": Sqlite, "postgres": Postgres}

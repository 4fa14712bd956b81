"""The site's processes, started again whenever they end, as a service manager would."""

import contextlib
import os
import signal
import subprocess
import threading

from faults.api import PATIENCE_SECONDS
from faults.ports import lasting_port
from support.processes import COPYDESK
from support.services import until

TAKEOVER_SECONDS = 3
STARTED = {"serve": "/sign-in/", "worker": "Working for"}


class Member:
    def __init__(self, command, number, logs):
        self.command, self.name = command, f"{command}-{number}"
        self.port = lasting_port() if command == "serve" else None
        self.process, self.is_doomed = None, False
        self._log, self._offset, self._has_started = logs / f"{self.name}.log", 0, False

    @property
    def has_started(self):
        if not self._has_started:
            with self._log.open("rb") as log:
                log.seek(self._offset)
                self._has_started = STARTED[self.command].encode() in log.read()
        return self._has_started

    @property
    def is_up(self):
        return not self.is_doomed and self.has_started and self.process.poll() is None

    def start(self, env):
        with self._log.open("ab") as log:
            self._offset, self._has_started = log.tell(), False
            self.process = subprocess.Popen(
                [COPYDESK, self.command, *(["--port", str(self.port)] if self.port else [])],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.is_doomed = False

    def kill(self):
        self.is_doomed = True
        self.signal_all(signal.SIGKILL)

    def terminate(self):
        self.is_doomed = True
        self.process.terminate()

    def signal_all(self, number):
        """A server is two processes."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)


class Fleet:
    def __init__(self, home, database, model_url, logs, ledger):
        self._env = {
            name: value for name, value in os.environ.items() if not name.startswith("COPYDESK_")
        } | {
            "COPYDESK_HOME": str(home),
            "COPYDESK_DATABASE_URL": database.url,
            "COPYDESK_MODEL_URL": model_url,
            "COPYDESK_MODEL": "m",
            "COPYDESK_EMBEDDINGS": "off",
            "COPYDESK_TAKEOVER_SECONDS": str(TAKEOVER_SECONDS),
            "COPYDESK_DRAIN_SECONDS": "1",
        }
        self.servers = [Member("serve", number, logs) for number in range(database.servers)]
        self.workers = [Member("worker", number, logs) for number in range(database.workers)]
        self.members = self.servers + self.workers
        self._ledger, self._stopping = ledger, threading.Event()
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)

    def __enter__(self):
        self.cli("init")
        self.token = self.cli("token", "create", "admin").strip()
        for member in self.members:
            member.start(self._env)
        self._keeper.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._keeper.join()
        for member in self.members:
            member.kill()
            member.process.wait()

    def wait_until_whole(self):
        until(lambda: all(member.is_up for member in self.members), PATIENCE_SECONDS)

    def cli(self, *arguments):
        done = subprocess.run([COPYDESK, *arguments], env=self._env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _keep_running(self):
        while not self._stopping.wait(0.1):
            for member in self.members:
                if (status := member.process.poll()) is None:
                    continue
                # One that starts while the database is away is right to say so and end.
                if member.has_started and not member.is_doomed:
                    self._ledger.surprises.append(f"{member.name} ended by itself, with status {status}.")
                member.start(self._env)

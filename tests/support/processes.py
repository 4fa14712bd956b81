"""The installed command, run as a user would."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import urllib3

from support.services import free_port, until
from support.site import write_tree

COPYDESK = Path(sys.executable).with_name("copydesk")


class Home:
    def __init__(self, path, model_url):
        self.path, self.port = path, free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.env = os.environ | {
            "COPYDESK_HOME": str(path),
            "COPYDESK_MODEL_URL": model_url,
            "COPYDESK_MODEL": "m",
            "COPYDESK_EMBEDDINGS": "off",
            "COPYDESK_TAKEOVER_SECONDS": "3",
            "COPYDESK_DRAIN_SECONDS": "0",
        }
        self.token, self._processes = None, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            self.kill(process)

    def cli(self, *arguments, status=0, input=""):
        done = subprocess.run(
            [COPYDESK, *map(str, arguments)],
            env=self.env,
            input=input,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done

    def set_up(self, files=None, plugin=None):
        if plugin:
            write_tree(self.path, {"plugins/extra.py": plugin})
        self.cli("init")
        if files:
            self.cli("content", "import", write_tree(self.path.parent / "pages", files))

    def spawn(self, *arguments):
        log = self.path.parent / f"process{len(self._processes)}.log"
        with log.open("w") as out:
            process = subprocess.Popen(
                [COPYDESK, *map(str, arguments)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                start_new_session=True,
            )
        process.log = log
        self._processes.append(process)
        return process

    def serve(self):
        self.token = self.token or self.cli("token", "create", "admin").stdout.strip()
        server = self.spawn("serve", "--port", self.port)
        until(lambda: "/sign-in/" in server.log.read_text() or server.poll() is not None)
        assert server.poll() is None, server.log.read_text()
        return server

    def kill(self, process):
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def api(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Connection": "close"}
        answer = urllib3.request(
            method, urljoin(f"{self.origin}/api/v1/", path), json=body, headers=headers, timeout=60
        )
        assert answer.status < 300, answer.data
        return json.loads(answer.data or "null")

    def wait_for(self, run_id):
        def settled():
            run = self.api("GET", f"runs/{run_id}")
            return run["status"] not in ("queued", "running") and run

        return until(settled)

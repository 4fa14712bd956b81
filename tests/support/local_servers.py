"""A real Ollama and a real llama.cpp server on loopback ports, and a registry for Ollama to pull from."""

import contextlib
import hashlib
import json
import os
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import urllib3

from support.services import free_port, missing, until


def _program(name):
    folder = os.environ.get("COPYDESK_TEST_MODEL_SERVERS_BIN")
    return shutil.which(name, path=folder) or missing(f"{name} (see scripts/model-servers)")


def _answers(url):
    with contextlib.suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", url, retries=False, timeout=10).status == 200


@contextlib.contextmanager
def _running(command, folder, health, **variables):
    """The program sees none of the developer's variables, keys or models."""
    log = folder / "log"
    with log.open("w") as out:
        process = subprocess.Popen(
            list(map(str, command)),
            env={"HOME": str(folder), "PATH": os.defpath, **variables},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=out,
            start_new_session=True,
        )
    try:
        until(lambda: process.poll() is not None or _answers(health), seconds=180)
        assert process.poll() is None, log.read_text()
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # With the processes that hold its models.
        process.wait()


@contextlib.contextmanager
def ollama(folder):
    url = f"http://127.0.0.1:{free_port()}"
    with _running(
        [_program("ollama"), "serve"],
        folder,
        url,
        OLLAMA_HOST=url,
        OLLAMA_MODELS=str(folder / "models"),
        OLLAMA_NO_CLOUD="1",  # Otherwise it asks its makers' server for recommendations.
    ):
        yield url


@contextlib.contextmanager
def llama_server(folder, weights, *options):
    port = free_port()
    command = [_program("llama-server"), "--model", weights, "--host", "127.0.0.1", "--port", port]
    quiet = ["--offline", "--no-webui", "--no-warmup", "--threads", 1, "--parallel", 1]
    with _running([*command, *quiet, *options], folder, f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


class Registry(ThreadingHTTPServer):
    """As much of a container registry as Ollama needs. While `flowing` is clear, downloads stop halfway."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _RegistryRequest)
        self.host = f"127.0.0.1:{self.server_port}"
        self.files, self.flowing = {}, threading.Event()
        self.flowing.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def publish(self, name, weights, template="", **parameters):
        """Return the name by which to pull it."""
        parts = {
            "model": weights.read_bytes() if isinstance(weights, Path) else weights,
            "template": template.encode(),
            # Threads that wait for each other crawl on a busy machine.
            "params": json.dumps({"num_thread": 1, **parameters}).encode(),
        }
        manifest = {
            "schemaVersion": 2,
            "mediaType": "application/vnd.docker.distribution.manifest.v2+json",
            "config": self._blob("docker.container.image.v1+json", b'{"model_format": "gguf"}'),
            "layers": [self._blob(f"ollama.image.{kind}", data) for kind, data in parts.items() if data],
        }
        self.files[f"{name}/manifests/latest"] = json.dumps(manifest).encode()
        return f"{self.host}/test/{name}:latest"

    def _blob(self, kind, data):
        digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
        self.files[digest] = data
        return {"mediaType": f"application/vnd.{kind}", "digest": digest, "size": len(data)}


class _RegistryRequest(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.path.removeprefix("/v2/test/")
        data = self.server.files.get(path.rpartition("/blobs/")[2])
        if data is None:
            self.send_error(404)
            return b""
        first, _, last = self.headers.get("Range", "").removeprefix("bytes=").partition("-")
        part = memoryview(data)[int(first) : int(last) + 1] if first else data
        self.send_response(206 if first else 200)
        self.send_header("Content-Length", str(len(part)))
        self.send_header("Location", self.path)  # Ollama asks where a blob is before it fetches it.
        self.end_headers()
        return part if first or "/manifests/" in path else b""

    def do_GET(self):
        data = self.do_HEAD()
        with contextlib.suppress(OSError):
            self.wfile.write(data[: len(data) // 2])
            if "Range" in self.headers:
                self.server.flowing.wait()
            self.wfile.write(data[len(data) // 2 :])

    def log_message(self, *_):
        pass

"""A server on loopback that answers each path with lines of JSON, as Ollama does."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOLD = object()
"""In place of a line: send nothing more until the client hangs up."""


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests, self.keys = {}, [], []
        self.hung_up = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def on(self, path, *lines, status=200):
        self.answers[path] = status, lines

    def sent_to(self, path):
        return [body for each, body in self.requests if each == path]


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.keys.append(self.headers["Authorization"])
        self.server.requests.append((self.path, json.loads(body or "null")))
        status, lines = self.server.answers.get(self.path, (404, [b"404 page not found"]))
        with contextlib.suppress(OSError):
            self.send_response(status)
            self.end_headers()
            for line in lines:
                if line is HOLD:
                    with contextlib.suppress(OSError):
                        self.rfile.read(1)
                    self.server.hung_up.set()
                else:
                    self.wfile.write(line if isinstance(line, bytes) else f"{json.dumps(line)}\n".encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def use_model(site, provider, model, settings, **chat):
    """Make a connection called `local`, and put the site's default profile on it."""
    connection = site.define("connection", "local", providerId=provider, settings=settings)
    reference = {"providerId": provider, "modelId": model}
    site.change("profile", "default", connectionId=connection, model=reference, settings=chat)

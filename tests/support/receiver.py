"""A receiver of webhooks on loopback, which checks signatures as the specification tells receivers to."""

import base64
import contextlib
import hashlib
import hmac
import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "whsec_" + base64.b64encode(b"the key of a webhook in a test").decode()


@dataclass
class Call:
    path: str
    headers: dict
    body: bytes

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def told(self):
        return self.json["type"], *(item["path"] for item in self.json["data"]["items"])

    def is_signed_with(self, secret):
        signed = b".".join([self.id.encode(), self.headers["webhook-timestamp"].encode(), self.body])
        digest = hmac.new(base64.b64decode(secret[6:]), signed, hashlib.sha256).digest()
        is_fresh = abs(time.time() - int(self.headers["webhook-timestamp"])) < 300
        return is_fresh and self.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"


class Receiver:
    """Answers 204, after its `answers`: each a status, headers and a body, or a function of the handler."""

    def __init__(self):
        self.calls, self.answers, self.closing = [], [], threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                answer = receiver.answers.pop(0) if receiver.answers else (204, {}, b"")
                receiver.calls.append(Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
                with contextlib.suppress(ConnectionError):
                    answer(self) if callable(answer) else self.answer(*answer)

            def answer(self, status, headers, body):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def hang(self, handler):
        self.closing.wait(120)

    def told(self):
        return [call.told for call in self.calls]

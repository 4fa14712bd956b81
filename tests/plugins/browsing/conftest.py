"""A web of our own. The resolver answers only with loopback, so nothing can leave the machine."""

import contextlib
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from copydesk.testing import call
from copydesk_plugins.browsing.transfer import trusted_authorities


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, self.headers))
        route = self.server.routes.get(self.path.partition("?")[0], lambda asked: asked.reply("None", 404))
        with contextlib.suppress(OSError):
            route(self)

    do_GET = do_HEAD = do_POST = answer  # noqa: N815

    def reply(self, body="", status=200, **headers):
        data = body if isinstance(body, bytes) else body.encode()
        self.send_response(status)
        for name, value in ({"content_type": "text/html", "content_length": len(data)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data * (self.command != "HEAD"))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, name, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests, self.connections = {}, [], 0
        self.place = f"{name}:{self.server_port}"
        self.url = f"http{'s' * bool(tls)}://{self.place}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, path, body="", status=200, **headers):
        """The body may be a function that answers. Returns the address."""
        self.routes[path] = body if callable(body) else lambda asked: asked.reply(body, status, **headers)
        return self.url + path

    @property
    def paths(self):
        return [path for _, path, _ in self.requests if path != "/favicon.ico"]

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        pass


class Web:
    def __init__(self, site):
        self.names = {"127.0.0.1": ["127.0.0.1"]}
        """Each name's answers in turn, or errors. The last one stays."""
        self.looked_up, self.servers = [], []
        self.authority = trustme.CA()
        self._site, self._listed = site, []

    def serve(self, name="shop.test", *, listed=True, certificate=None):
        tls = None
        if certificate:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(tls)
        self.servers.append(server := Server(name, tls))
        self.names[name] = ["127.0.0.1"]
        if listed:
            self._listed.append(f"127.0.0.1:{server.server_port}")
            self._site.set_policy(privateHosts=self._listed)
        return server

    def resolve(self, host, port, *_, **__):
        self.looked_up.append(host)
        answers = self.names.get(host, [socket.gaierror(socket.EAI_NONAME, "Not known")])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if isinstance(answer, Exception):
            raise answer
        assert answer.startswith("127.")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (answer, port))]


@pytest.fixture
def web(site, monkeypatch, tmp_path):
    made = Web(site)
    monkeypatch.setattr(socket, "getaddrinfo", made.resolve)
    monkeypatch.setattr(socket, "getfqdn", str)
    made.authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    trusted_authorities.cache_clear()
    yield made
    trusted_authorities.cache_clear()
    for server in made.servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def shop(web):
    return web.serve()


@pytest.fixture
def converse(site):
    """One run that makes the calls, each a tool and its arguments. Gives the run and the tools' results."""
    site.add_agent("surfer", allowedToolScopeIds=["WebTool"])

    def run(*calls, prompt="Look it up."):
        site.model.script(*(call(tool, **arguments) for tool, arguments in calls), "Done.")
        ended = site.run("surfer", prompt)
        return ended, [each.text for each in site.model.requests[-1].messages if each.role == "tool"]

    return run

"""A model server on a loopback port, whose every byte a test decides."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from copydesk import ChatRequest, Message, ModelCall, ModelSetup
from copydesk_plugins.remote_models.http import streaming, transport
from copydesk_plugins.remote_models.openai import register_providers


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # Clients hang up at any point.
            super().handle()

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_CONNECT()

    def do_GET(self):
        self.do_CONNECT()

    def do_CONNECT(self):
        self.server.requests.append(self)
        self.server.answer(self)

    def begin(self, status=200, headers=()):
        self.send_response(status)
        for name, value in {"Transfer-Encoding": "chunked", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, piece):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def say(self, text, finish=None, **fields):
        chunk = {"choices": [{"delta": {"content": text}, "finish_reason": finish}], **fields}
        self.send(f"data: {json.dumps(chunk)}\n\n".encode())

    def reply(self, text="Hello", **fields):
        self.begin()
        self.say(text, "stop", **fields)
        self.wfile.write(b"e\r\ndata: [DONE]\n\n\r\n0\r\n\r\n")

    def wait_for_hang_up(self):
        with contextlib.suppress(OSError):
            self.rfile.read(1)
        self.close_connection = True
        self.server.hung_up.set()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.hung_up = threading.Event()
        self.answer = Exchange.reply

    def sends(self, *pieces, status=200, headers=()):
        def answer(exchange):
            exchange.begin(status, headers)
            for piece in (*pieces, b""):
                exchange.send(piece)

        self.answer = answer


@pytest.fixture
def start_server():
    with contextlib.ExitStack() as servers:

        def start(tls=None):
            server = servers.enter_context(Server())
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            servers.callback(server.shutdown)
            return server

        yield start
    transport._route.cache_clear()  # A later server may be given the same port.
    streaming._learnt_of.cache_clear()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def connect(server, tmp_path):
    [provider] = register_providers()

    def connect(**settings):
        settings = provider.settings(**{"endpoint": f"{server.url}/v1", **settings})
        return provider.connect(
            ModelSetup(settings=settings, connection="lab", model_id="m1", cache=tmp_path)
        )

    return connect


@pytest.fixture
def chat(connect):
    def chat(request=None, call=None, **settings):
        request = request or ChatRequest(messages=[Message("user", "Hi")])
        return connect(**settings).chat(request, call or ModelCall())

    return chat

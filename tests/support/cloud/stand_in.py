import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "key-0123456789"


@dataclass
class Turn:
    """What the model says next. A call is a name and its arguments."""

    text: str = ""
    calls: list = field(default_factory=list)
    thinking: str = ""
    finish: str | None = None
    spoil: object = None
    """Takes the events, and returns those to send."""


class Refusal(Exception):
    def __init__(self, status, body, headers=()):
        self.status, self.body, self.headers = status, body, dict(headers)


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # Clients hang up at any point.
            super().handle()

    def do_GET(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = self.headers.get("Content-Type", "").startswith("application/json")
        body = json.loads(sent) if is_json and sent else dict(parse_qsl(sent))
        request = Request(url.path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.requests.append(request)
        try:
            if self.server.failures:
                raise self.server.failures.pop(0)
            answer = self.server.answer(request)
        except Refusal as refusal:
            self.server.refusals.append(refusal.body)
            return self.send(refusal.status, "application/json", [json.dumps(refusal.body)], refusal.headers)
        if isinstance(answer, dict):
            return self.send(200, "application/json", [json.dumps(answer)], {})
        return self.send(200, "text/event-stream", answer, {})

    def do_POST(self):
        self.do_GET()

    def send(self, status, kind, pieces, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Transfer-Encoding": "chunked", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece.encode()), piece.encode()))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


@dataclass
class Request:
    path: str
    query: dict
    headers: object
    body: dict


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.refusals, self.failures, self.turns = [], [], [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def sent(self):
        return self.requests[-1].body

    def script(self, *turns):
        self.turns += [Turn(turn) if isinstance(turn, str) else turn for turn in turns]

    def fail(self, status, body, headers=()):
        self.failures.append(Refusal(status, body, headers))

    def stream(self, events_of):
        turn = self.turns.pop(0) if self.turns else Turn("Hello")
        events = list(events_of(turn))
        return map(self.frame, turn.spoil(events) if turn.spoil else events)

    def frame(self, event):
        return f"data: {event if isinstance(event, str) else json.dumps(event)}\r\n\r\n"


def in_pieces(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        for each in [*inner, *schema.get("anyOf", ()), *schema.get("allOf", ()), schema.get("items")]:
            yield from subschemas(each)

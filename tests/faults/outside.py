"""The world outside the site: a model that can be made to misbehave, and a letterbox."""

import collections
import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TIMEOUT_SECONDS = 2
"""The profile's limit for one call."""
AGENTS_END = "(end of agents)"

PLUGIN = '''
import urllib.request

from copydesk import hookimpl, tool


@tool(scope="post", destructive=True)
def send_letter(mark: str) -> str:
    """Send a letter, which cannot be called back."""
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open("ORIGIN/letters", mark.encode()).close()
    return "Sent."


@hookimpl
def register_tools():
    return [send_letter]
'''


def order(mark, path=None):
    """The prompt that has the model stamp a page, or without one send a letter."""
    return json.dumps({"mark": mark, "path": path})


def stamped(body, mark):
    """Doing it twice shows."""
    return body.replace(AGENTS_END, f"{mark} {AGENTS_END}")


def last_words(mark, result="All is done."):
    return f"About {mark}: {result} That is all."


class Outside(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, ledger):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.ledger, self.mood, self.spoiled = ledger, None, collections.Counter()
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A caller that is killed leaves half a request."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body, ledger = self.rfile.read(int(self.headers["Content-Length"])), self.server.ledger
        with contextlib.suppress(ConnectionError):
            if self.path == "/letters":
                ledger.letters.append(body.decode())
                with ledger.doing("letter"):
                    time.sleep(0.3)
                self._answer(200)
            else:
                with ledger.doing("model call"):
                    self._chat(json.loads(body)["messages"])

    def _chat(self, messages):
        wanted = json.loads(next(each["content"] for each in messages if each["role"] == "user"))
        deltas, mood = _reply(messages, **wanted), self.server.mood
        if mood:
            self.server.spoiled[mood] += 1
            self.server.ledger.spoiled.add(wanted["mark"])
        if mood == "429":
            self._answer(429, {"Retry-After": "1"})
        elif mood == "timeout":
            self.close_connection = True
            self.rfile.read(1)  # Until the caller hangs up.
        elif mood == "break":
            self.close_connection = True
            self._stream(deltas[: len(deltas) // 2])
            if self.server.spoiled[mood] % 2:  # As a proxy would, which ends the answer properly.
                self._send("")
        else:
            self._stream(deltas)
            self._send(_chunk({}, "tool_calls" if "tool_calls" in deltas[0] else "stop") + "data: [DONE]\n\n")
            self._send("")

    def _answer(self, status, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": "0", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, deltas):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for delta in deltas:
            time.sleep(0.25 / len(deltas))
            self._send(_chunk(delta))

    def _send(self, text):
        self.wfile.write(f"{len(text):x}\r\n{text}\r\n".encode())

    def log_message(self, *_):
        pass


def _reply(messages, mark, path):
    """First the calls, then last words that repeat any result but a page's success."""
    if results := [each["content"] for each in messages if each["role"] == "tool"]:
        news = [each for each in results if path is None or each.startswith("Error")]
        text = last_words(mark, *news[:1])
        return [{"content": text[: len(text) // 2]}, {"content": text[len(text) // 2 :]}]
    calls = {"send_letter": {"mark": mark}}
    if path:
        calls = {
            "replace_text": {"path": path, "old": AGENTS_END, "new": stamped(AGENTS_END, mark)},
            "set_field": {"path": path, "field": "stamp", "value": mark},
        }
    return [
        {
            "tool_calls": [
                {"index": n, "id": f"c{n}", "function": {"name": name, "arguments": json.dumps(given)}}
            ]
        }
        for n, (name, given) in enumerate(calls.items())
    ]


def _chunk(delta, finish_reason=None):
    return (
        f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish_reason}]})}\n\n"
    )

"""A stand-in for an OpenAI-compatible server, on loopback."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.embeddings import DIMENSIONS, vector_of


def obey(request):
    """A prompt such as `{"tool": ..., "arguments": ...}` is a call to make. Anything else is said back."""
    last = request["messages"][-1]
    if last["role"] == "user" and last["content"].startswith('{"tool"'):
        order = json.loads(last["content"])
        function = {"name": order["tool"], "arguments": json.dumps(order["arguments"])}
        return {"tool_calls": [{"index": 0, "id": "call_1", "function": function}]}
    return {"content": last["content"]}


def embeddings(request):
    """Last first, as a server may send them."""
    vectors = [vector_of(text, request.get("dimensions", DIMENSIONS)) for text in request["input"]]
    data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    return {
        "data": data[::-1],
        "usage": {"prompt_tokens": sum(len(text.split()) for text in request["input"])},
    }


def order(tool, **arguments):
    return json.dumps({"tool": tool, "arguments": arguments})


class ModelServer(ThreadingHTTPServer):
    """`respond` turns a request into one delta, or into an HTTP status to fail with. It lists `models`.

    `embed` turns a request for embeddings into the whole answer, or into a status.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys = [], []
        self.respond = obey
        self.models = ["m"]
        self.embed = embeddings
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.keys.append(self.headers["Authorization"])
        self.send_response(200 if self.path == "/v1/models" else 404)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"id": name} for name in self.server.models]}).encode())

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        if self.path.endswith("/embeddings"):
            self._send_embeddings(self.server.embed(request))
            return
        reply = self.server.respond(request)
        with contextlib.suppress(ConnectionError):
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            if not isinstance(reply, int):
                chunk = {"choices": [{"index": 0, "delta": reply, "finish_reason": "stop"}]}
                self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def _send_embeddings(self, answer):
        with contextlib.suppress(ConnectionError):
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(b"" if isinstance(answer, int) else json.dumps(answer).encode())

    def log_message(self, *_):
        pass

"""Requests to Ollama, whose streams are a JSON object to a line."""

import dataclasses
import re
from collections.abc import Generator, Iterator
from typing import Any

import orjson

from copydesk import Cancellation, ConnectionSetup, ModelError
from copydesk_plugins.remote_models.http.faults import refusal
from copydesk_plugins.remote_models.http.server import Server, parsed, until_hang_up
from copydesk_plugins.remote_models.http.transport import Response
from copydesk_plugins.remote_models.ollama.settings import Settings

CHECK_ENDPOINT = "Check that the endpoint is Ollama's, such as http://localhost:11434."
MAX_LINE_BYTES = 8 << 20

# Ollama's status is often 500 for what no second try will cure, so its words decide.
_FAULTS = (
    (r"(exceeds|longer than) the (available )?context", "too_long", ""),
    (
        r"model .* not found",
        "unavailable",
        " Pull it on the connection's page, or with `copydesk models pull`.",
    ),
    (
        r"requires more .*memory",
        "unavailable",
        " Lower the profile's contextWindow, or choose a smaller model.",
    ),
    (r"does not support (chat|embeddings)", "unavailable", " Choose another model."),
    (r"think value", "model_error", " Change the connection's thinking."),
    (r"invalid JSON schema", "model_error", " Simplify the schema of the reply."),
    (
        r"manifest: file does not exist",
        "unavailable",
        " The registry has no such model. Check its name and tag.",
    ),
)


class Ollama(Server):
    def __init__(self, setup: ConnectionSetup[Settings]) -> None:
        # Guides to other programs give the address with /v1 or /api.
        endpoint = re.sub(r"(?<!/)/(v1|api)/?(?=\?|$)", "", setup.settings.endpoint, count=1)
        super().__init__(dataclasses.replace(setup.settings, endpoint=endpoint), setup.connection)

    def ask(
        self, path: str, request: dict[str, Any], cancellation: Cancellation, most_bytes: int | None = None
    ) -> dict[str, Any]:
        response, body = self.fetch(path, request, cancellation, most_bytes)
        if response.status != 200:
            raise _refusal(response, body, request["model"])
        return _document(body)

    def stream(
        self, path: str, request: dict[str, Any], cancellation: Cancellation
    ) -> Generator[dict[str, Any], None, None]:
        """Yield each object as it arrives. Close the iterator to hang up."""
        with self.request(path, orjson.dumps(request), "application/x-ndjson", cancellation) as response:
            lines = _lines(response)
            if response.status != 200:
                raise _refusal(response, next(lines, b""), request["model"])
            yield from map(_document, lines)


def foreign() -> ModelError:
    return ModelError(f"The server's answer is not in Ollama's format. {CHECK_ENDPOINT}")


def _lines(response: Response) -> Iterator[bytes]:
    pending = b""
    for piece in until_hang_up(response):
        *lines, pending = (pending + piece).split(b"\n")
        yield from filter(bytes.strip, lines)
        if len(pending) > MAX_LINE_BYTES:
            raise ModelError(f"The server sent a line of over {MAX_LINE_BYTES >> 20} MB. {CHECK_ENDPOINT}")
    if pending.strip() and response.ended:  # Otherwise it is half a line.
        yield pending


def _document(line: bytes) -> dict[str, Any]:
    document = parsed(line)
    if not isinstance(document, dict):
        raise foreign()
    if error := document.get("error"):
        raise _known(error) or ModelError(f"{str(error).rstrip('.')}. Read Ollama's log.")
    return document


def _refusal(response: Response, body: bytes, model_id: str) -> ModelError:
    match parsed(body):
        case {"error": error} if known := _known(error):
            return known
    return refusal(response, [body], model_id, CHECK_ENDPOINT)


def _known(error: object) -> ModelError | None:
    words = str(error)[:1000].rstrip(".")
    for sign, code, cure in _FAULTS:
        if re.search(sign, words):
            return ModelError(f"Ollama says: {words}.{cure}", code=code)
    return None

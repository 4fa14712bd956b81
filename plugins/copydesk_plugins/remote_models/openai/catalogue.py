"""Asking a server which models it has."""

import threading

import orjson

from copydesk import Cancellation, Cancelled, ModelError
from copydesk_plugins.remote_models.http.faults import no_list
from copydesk_plugins.remote_models.http.server import Server
from copydesk_plugins.remote_models.http.transport import Response

MOST_SECONDS = 20.0
MOST_BYTES = 8_000_000


def list_models(server: Server) -> list[str]:
    # A socket's timeout would let a server that trickles hold the thread for ever.
    deadline = Cancellation()
    timer = threading.Timer(MOST_SECONDS, deadline.request)
    timer.start()
    try:
        with server.request("models", None, "application/json", deadline) as response:
            return [server.without_key(model_id) for model_id in _read(response)]
    except ModelError as error:
        # The cause may quote the key.
        raise server.explained(_too_slow() if deadline.requested else error) from None
    except Cancelled:
        raise server.explained(_too_slow()) from None
    finally:
        timer.cancel()


def _read(response: Response) -> list[str]:
    body = bytearray()
    for piece in response:
        body += piece
        if len(body) > MOST_BYTES:
            raise ModelError(f"The server's answer is larger than {MOST_BYTES:,} bytes. Check the endpoint.")
    if response.status != 200 or (model_ids := _ids_in(body)) is None:
        raise no_list(response, bytes(body).strip())
    return model_ids


def _ids_in(body: bytearray) -> list[str] | None:
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError:
        return None
    match document:
        case {"data": list(models)} | list(models):  # Together sends the bare list.
            ids = [model.get("id") if isinstance(model, dict) else None for model in models]
            return [each for each in ids if isinstance(each, str)] if any(ids) or not ids else None
        case {"object": "list", "data": None}:  # Ollama, before its first model is pulled.
            return []
    return None


def _too_slow() -> ModelError:
    return ModelError(
        f"The server did not list its models within {MOST_SECONDS:g} seconds. Try again, or read its log.",
        code="timeout",
    )

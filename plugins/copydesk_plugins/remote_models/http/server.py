"""What every request to a connection's server has in common."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

import orjson

from copydesk import Cancellation, Cancelled, ModelError
from copydesk_plugins.remote_models.http.faults import CHECK_ENDPOINT, broken_off, unreachable
from copydesk_plugins.remote_models.http.settings import ServerSettings
from copydesk_plugins.remote_models.http.transport import HANG_UPS, NETWORK_ERRORS, Response, route_to

Json = dict[str, Any]

MOST_SECONDS = 20.0
MOST_BYTES = 8_000_000
MOST_EMBEDDING_BYTES = 100_000_000
_LONGEST_MESSAGE = 1000
_CURES = {
    "too_long": " Send less text, or set the profile's contextWindow to the model's.",
    "interrupted": " Try again, or read the server's log.",
}
EMBEDDING_CURES = {
    "too_long": " Choose a model that reads 512 tokens or more.",
    "interrupted": " Read the server's log.",
}


class Server:
    """A provider whose server wants the key in another way overrides `headers_for`."""

    check = CHECK_ENDPOINT
    """What to look at if the server has no such path or model."""
    content_type = "application/json"

    def __init__(self, settings: ServerSettings, connection: str) -> None:
        self.endpoint = urlsplit(settings.endpoint)
        self._key = (settings.api_key or "").strip()
        self._silence = settings.silence_timeout
        self._connection = connection

    @contextlib.contextmanager
    def request(
        self, path: str, body: bytes | None, accept: str, cancellation: Cancellation
    ) -> Iterator[Response]:
        """POST the JSON body, or GET if there is none. Pass any `ModelError` through `explained`."""
        path, _, query = path.partition("?")
        url = self.endpoint._replace(
            path=f"{self.endpoint.path.rstrip('/')}/{path}",
            query="&".join(filter(None, (self.endpoint.query, query))),
            fragment="",
        ).geturl()
        headers = {"Accept": accept, "User-Agent": "copydesk", **self._authorization()}
        if body:
            headers["Content-Type"] = self.content_type
        try:
            route = route_to(url)
            connection = route.connect(self._silence, cancellation)
        except NETWORK_ERRORS as error:
            raise unreachable(error) from error
        try:
            with route.send(connection, body, headers, cancellation) as response:
                yield response
        except NETWORK_ERRORS as error:
            raise broken_off(error, self._silence) from error

    def fetch(
        self, path: str, request: object, cancellation: Cancellation, most_bytes: int | None = None
    ) -> tuple[Response, bytes]:
        """POST the request as JSON, or GET if it is None, and read the whole answer, whatever its status."""
        sent = None if request is None else orjson.dumps(request)
        with self.request(path, sent, "application/json", cancellation) as response:
            return response, whole_body(response, most_bytes)

    @contextlib.contextmanager
    def explaining(self, cancellation: Cancellation, cures: Mapping[str, str] = _CURES) -> Iterator[None]:
        """Pass the block's `ModelError` through `explained`."""
        try:
            yield
        except ModelError as error:
            cancellation.check()  # Hanging up looks like a fault of the server's.
            raise self.explained(error, cures) from None  # The cause may quote the key.

    @contextlib.contextmanager
    def briefly(self, what: str = "list its models") -> Iterator[Cancellation]:
        """The same for requests that nobody can cancel. They share the time limit that this yields."""
        # A socket's timeout would let a server that trickles hold the thread for ever.
        deadline = Cancellation()
        timer = threading.Timer(MOST_SECONDS, deadline.request)
        timer.start()
        try:
            with self.explaining(deadline):
                yield deadline
        except Cancelled:
            slow = f"The server did not {what} within {MOST_SECONDS:g} seconds. Try again, or read its log."
            raise self.explained(ModelError(slow, code="timeout")) from None
        finally:
            timer.cancel()

    def headers_for(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) > 3 else text

    def explained(self, error: ModelError, cures: Mapping[str, str] = _CURES) -> ModelError:
        """The error with the connection's name, and without the key, which a server may say back."""
        words = self.without_key(error.message)
        if len(words) > _LONGEST_MESSAGE:  # The middle goes, since the cure comes last.
            words = f"{words[: _LONGEST_MESSAGE // 2]} … {words[-_LONGEST_MESSAGE // 2 :]}"
        address = self.endpoint._replace(query="", fragment="").geturl()
        return ModelError(
            f"The connection {self._connection} ({address}) failed. {words}{cures.get(error.code, '')}",
            code=error.code,
            retryable=error.retryable,
            retry_after=error.retry_after,
        )

    def _authorization(self) -> dict[str, str]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("The key holds characters that no key has. Set apiKey.", code="unauthorized")
        return self.headers_for(self._key)


def whole_body(response: Response, most_bytes: int | None = None) -> bytes:
    body, most = bytearray(), most_bytes or MOST_BYTES
    for piece in response:
        body += piece
        if len(body) > most:
            raise ModelError(f"The server's answer is larger than {most:,} bytes. Check the endpoint.")
    return bytes(body).strip()


def present(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without what is None or empty. A zero stays."""
    return {name: value for name, value in values.items() if value not in (None, "", [])}


def parsed(body: bytes) -> Any:
    """The JSON document, or None if it is not one."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        return None


def until_hang_up(response: Response) -> Iterator[bytes]:
    """Yield what arrives. Whether that is a whole reply is for its content to say, not its framing."""
    with contextlib.suppress(*HANG_UPS):
        yield from response

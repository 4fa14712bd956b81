"""What every request to a connection's server has in common."""

import contextlib
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from copydesk import Cancellation, ModelError
from copydesk_plugins.remote_models.http.faults import broken_off, unreachable
from copydesk_plugins.remote_models.http.settings import ServerSettings
from copydesk_plugins.remote_models.http.transport import NETWORK_ERRORS, Response, route_to

_LONGEST_MESSAGE = 1000
_CURES = {
    "too_long": " Send less text, or set the profile's contextWindow to the model's.",
    "interrupted": " Try again, or read the server's log.",
}


class Server:
    """A provider whose server wants the key in another way overrides `headers_for`."""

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
            headers["Content-Type"] = "application/json"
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

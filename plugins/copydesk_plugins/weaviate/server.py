"""The connection to Weaviate, and its failures in plain words."""

import contextlib
import json
import socket
import threading
from collections.abc import Iterator

import httpx
from weaviate import WeaviateClient
from weaviate.classes.init import AdditionalConfig, Auth, GrpcConfig, Timeout
from weaviate.connect import ConnectionParams
from weaviate.exceptions import UnexpectedStatusCodeError, WeaviateBaseError, WeaviateConnectionError

from copydesk import CopydeskError
from copydesk_plugins.weaviate.address import Address

CONNECT_SECONDS, READ_SECONDS, WRITE_SECONDS = 5, 10, 60

_CHANNEL = [
    # The client sleeps for a minute over a call that fails at once, but not over one that waits in vain.
    ("grpc.service_config", json.dumps({"methodConfig": [{"name": [{}], "waitForReady": True}]})),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.enable_http_proxy", 0),  # As for HTTP, where the client ignores the environment's proxies.
]


class Server:
    """Connects when it is first used. The client then reconnects by itself."""

    def __init__(self, address: Address, key: str) -> None:
        self._address, self._key = address, key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise CopydeskError("COPYDESK_SEARCH_KEY holds a character that no key has. Copy it again.")
        self._client: WeaviateClient | None = None
        self._connecting = threading.Lock()

    @contextlib.contextmanager
    def client(self) -> Iterator[WeaviateClient]:
        try:
            with self._connecting:
                client = self._client = self._client or self._connect()
            yield client
        except UnexpectedStatusCodeError as error:
            if error.status_code in (401, 403):
                raise self.failure(
                    error, "Set COPYDESK_SEARCH_KEY to a key that may read and write."
                ) from None
            raise self.failure(error) from error
        except WeaviateConnectionError as error:  # Its message guesses at a missing collection.
            raise self.failure(f"it cannot be reached: {error.__cause__}") from error
        except (WeaviateBaseError, httpx.HTTPError) as error:
            raise self.failure(error) from error

    def close(self) -> None:
        with self._connecting:
            if self._client:
                self._client.close()
            self._client = None

    def failure(
        self, reason: object, cure: str = "Check that it is up, and that COPYDESK_SEARCH_URL is right."
    ) -> CopydeskError:
        text = str(reason).replace(self._key, "…") if self._key else str(reason)
        text = " ".join(text.split())[:400].rstrip(".:") or type(reason).__name__
        return CopydeskError(f"Weaviate at {self._address.http} failed: {text}. {cure}")

    def _connect(self) -> WeaviateClient:
        http, grpc, secure = self._address.http, self._address.grpc, self._address.secure
        client = WeaviateClient(
            ConnectionParams.from_params(http.host, http.port, secure, grpc.host, grpc.port, secure),
            auth_client_secret=Auth.api_key(self._key) if self._key else None,
            additional_config=AdditionalConfig(
                timeout=Timeout(init=CONNECT_SECONDS, query=READ_SECONDS, insert=WRITE_SECONDS),
                grpc_config=GrpcConfig(channel_options=_CHANNEL),
            ),
            skip_init_checks=True,  # One of them asks a package index for the client's newest version.
        )
        with contextlib.ExitStack() as unless_connected:
            unless_connected.callback(client.close)
            try:
                client.connect()
            except (AssertionError, KeyError, TypeError, ValueError) as error:
                raise self.failure("it does not answer as Weaviate does") from error
            try:
                socket.create_connection((grpc.host.strip("[]"), grpc.port), CONNECT_SECONDS).close()
            except (OSError, UnicodeError) as error:
                raise self.failure(
                    f"its gRPC port {grpc} cannot be reached: {error}",
                    "Open that port, or name the right one with ?grpc=HOST:PORT in COPYDESK_SEARCH_URL.",
                ) from error
            unless_connected.pop_all()
        return client

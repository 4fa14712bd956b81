"""The home's server: its local socket, and its HTTP routes with the token that the socket gives."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator
from typing import Any

import httpx2

from copydesk import CopydeskError, LocalServer
from copydesk_plugins.terminal.language import tr

Json = dict[str, Any]
EVERYTHING = {"take": 10_000}


class Server:
    """Every failure is a `CopydeskError`. A path without a leading slash is under /api/v1."""

    def __init__(self, local: LocalServer, port: int | None = None) -> None:
        self.home = local.home
        self._local = local
        self._port = port
        self._token = ""
        self._http = httpx2.AsyncClient(
            trust_env=False,  # A proxy must not see the token.
            verify=False,  # It is plain HTTP on this machine, and loading certificates takes time.
            timeout=httpx2.Timeout(None, connect=10),  # A model may take minutes. The user can cancel.
            limits=httpx2.Limits(max_keepalive_connections=0),  # The server may close one as it is reused.
        )

    @property
    def origin(self) -> str:
        return self._local.origin

    async def attach_again(self) -> bool:
        if local := await asyncio.to_thread(LocalServer.find, self.home, self._port):
            self._local.close()
            self._local, self._token = local, ""
        return local is not None

    async def close(self) -> None:
        self._local.close()
        await self._http.aclose()

    async def ask(self, request: str, **values: str) -> Json:
        """Over the local socket."""
        return await asyncio.to_thread(self._local.ask, request, **values)

    async def get(self, path: str, **query: Any) -> Any:
        return await self.send("GET", path, params=query)

    async def post(self, path: str, body: Json | None = None) -> Any:
        return await self.send("POST", path, json=body or {})

    async def send(self, method: str, path: str, **options: Any) -> Any:
        return json.loads(await self.download(method, path, **options) or "null")

    async def download(self, method: str, path: str, **options: Any) -> bytes:
        async with self._response(method, path, **options) as response:
            return await response.aread()

    @contextlib.asynccontextmanager
    async def events(self, method: str, path: str, **options: Any) -> AsyncIterator[AsyncIterator[Json]]:
        async with self._response(method, path, **options) as response:
            yield _events(response)

    @contextlib.asynccontextmanager
    async def _response(self, method: str, path: str, **options: Any) -> AsyncIterator[httpx2.Response]:
        address = self.origin + (path if path.startswith("/") else f"/api/v1/{path}")
        try:
            for is_last_try in (False, True):
                self._token = self._token or (await self.ask("token"))["token"]
                headers = {"Authorization": f"Bearer {self._token}"}
                async with self._http.stream(method, address, headers=headers, **options) as response:
                    if response.status_code == 401 and not is_last_try:  # A token lasts only a day.
                        self._token = ""
                        continue
                    if not response.is_success:
                        raise _refusal(response.status_code, await response.aread())
                    yield response
                    return
        except httpx2.HTTPError as error:
            raise CopydeskError(tr("The server does not answer."), code="unreachable") from error


async def _events(response: httpx2.Response) -> AsyncIterator[Json]:
    unfinished = b""
    async for data in response.aiter_bytes():  # `aiter_lines` would also split at U+2028 in a text.
        *lines, unfinished = (unfinished + data).split(b"\n")
        for line in lines:
            if line.startswith(b"data: {"):
                yield json.loads(line.removeprefix(b"data: "))


def _refusal(status: int, body: bytes) -> CopydeskError:
    """From problem details, or from an error in OpenAI's shape."""
    with contextlib.suppress(ValueError, KeyError):
        problem = json.loads(body)
        error = problem.get("error", problem)
        return CopydeskError(error.get("detail") or error["message"], code=error.get("code"))
    return CopydeskError(f"HTTP {status}")

"""Streamable HTTP, with a limit on what is read, and faults that say more than the SDK's do."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from copydesk.mounts.addresses import Endpoint

MAX_ANSWER_BYTES = 16_000_000


class BadAnswer(httpx2.ReadError):
    """Fails only the request that it answers, whose error has this as its cause."""


@contextlib.asynccontextmanager
async def http_transport(endpoint: Endpoint) -> AsyncIterator[Any]:
    headers = httpx2.Headers(endpoint.headers)
    headers["Accept-Encoding"] = "identity"  # So that the limit is on what we hold.
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [_inspect]}) as http,
        streamable_http_client(
            endpoint.url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


async def _inspect(response: httpx2.Response) -> None:
    request = response.request
    # If the probe for the newest protocol is refused, the SDK must go on to try the older ones.
    is_asking = request.method == "POST" and request.headers.get("Mcp-Method") != "server/discover"
    if is_asking and (fault := _fault_of(response)):
        raise BadAnswer(fault)
    if response.headers.get("Content-Encoding", "identity") != "identity":
        raise BadAnswer("It compressed its answer, though asked not to. Switch that off in its proxy.")
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _Limited(response.stream)


def _fault_of(response: httpx2.Response) -> str | None:
    status = response.status_code
    if status in (401, 403):
        return f"It refused the credentials ({status}). An admin must check its token and headers."
    if status in (429, 503):
        return f"It is busy or down ({status}). Try again later."
    if status > 500 or (status == 500 and "json" not in response.headers.get("Content-Type", "")):
        return f"It has a fault ({status}), so the outcome is unknown."
    return None


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_ANSWER_BYTES:
                raise BadAnswer(f"It sent more than {MAX_ANSWER_BYTES // 10**6} MB. Ask for less.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()

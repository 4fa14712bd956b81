"""One connection to a server, through the official client. Everything here runs on the event loop."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp_types import Implementation

from copydesk.errors import CopydeskError
from copydesk.mounts.addresses import Endpoint, Program
from copydesk.mounts.catalog import MAX_TOOLS, Offer
from copydesk.mounts.results import result_text
from copydesk.values import storable

MAX_ANSWER_BYTES = 16_000_000


class Connection:
    """A task of its own holds the client open, because a client must end in the task that began it."""

    def __init__(self, address: Endpoint | Program, version: str) -> None:
        self._address = address
        self._info = Implementation(name="copydesk", version=version)
        self._client: Client | None = None
        self._fault: str | None = None
        """What was seen on the wire, which says more than the client's own errors do."""
        self._is_settled, self._is_closing = asyncio.Event(), asyncio.Event()
        self.task = asyncio.create_task(self._hold())
        self.task.add_done_callback(lambda _: self._is_settled.set())

    @property
    def is_usable(self) -> bool:
        return not (self.task.done() or self._is_closing.is_set())

    @property
    def is_up(self) -> bool:
        return self._client is not None

    def close(self) -> None:
        self._is_closing.set()
        if not self._is_settled.is_set():
            self.task.cancel()

    async def offers(self) -> list[Offer]:
        offers: list[Offer] = []
        async with self._using() as client:
            cursor = None
            while len(offers) <= MAX_TOOLS:
                page = await client.list_tools(cursor=cursor)
                offers += [
                    Offer(
                        name=tool.name,
                        description=storable(tool.description or tool.title or ""),
                        parameters=tool.input_schema,
                        claims_read_only=bool(tool.annotations and tool.annotations.read_only_hint),
                    )
                    for tool in page.tools
                ]
                if not (cursor := page.next_cursor):
                    break
        if len(offers) > MAX_TOOLS:
            raise CopydeskError(f"It offers more than {MAX_TOOLS} tools. Have it offer fewer.")
        return offers

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        async with self._using() as client:
            result = await client.call_tool(name, arguments)
        return result_text(result)

    @contextlib.asynccontextmanager
    async def _using(self) -> AsyncIterator[Client]:
        await self._is_settled.wait()
        if self._client is None:
            raise CopydeskError(
                self._fault or "The connection was closed. Try again.", code="mcp_unreachable"
            )
        try:
            yield self._client
        except Exception as error:
            if self._fault or isinstance(error, ConnectionClosedError | SessionNotFoundError):
                self.close()
            raise CopydeskError(self._fault or _explained(error), code="mcp_error") from error

    async def _hold(self) -> None:
        try:
            async with contextlib.AsyncExitStack() as stack:
                transport = await self._transport(stack)
                client = Client(transport, client_info=self._info, validate_tool_results=False, cache=None)
                self._client, self._fault = await stack.enter_async_context(client), None
                self._is_settled.set()
                await self._is_closing.wait()
        except Exception as error:
            self._fault = self._fault or _explained(error)
        finally:
            self._client = None

    async def _transport(self, stack: contextlib.AsyncExitStack) -> Any:
        address = self._address
        if isinstance(address, Program):
            return stdio_client(StdioServerParameters(**vars(address)), sys.__stderr__ or sys.stderr)
        http = httpx2.AsyncClient(
            headers=address.headers
            | {"Accept-Encoding": "identity"},  # So that the limit is on what we hold.
            timeout=None,
            event_hooks={"response": [self._inspect]},
        )
        await stack.enter_async_context(http)
        return streamable_http_client(address.url, http_client=http, max_sse_event_size=None)

    async def _inspect(self, response: httpx2.Response) -> None:
        status, stream = response.status_code, response.stream
        if response.request.method == "POST" and status in (401, 403):
            self._fault = f"It refused the credentials ({status}). An admin must check its token and headers."
        elif response.request.method == "POST" and (status == 429 or status > 500):
            self._fault = f"It is busy or down ({status}). Try again later."
        if response.headers.get("Content-Encoding", "identity") != "identity":
            self._refuse("It compressed its answer, though asked not to. Switch that off in its proxy.")
        assert isinstance(stream, httpx2.AsyncByteStream)
        response.stream = _Limited(stream, self._refuse)

    def _refuse(self, fault: str) -> None:
        self._fault = fault
        raise httpx2.ReadError(fault)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, refuse: Callable[[str], None]) -> None:
        self._stream = stream
        self._refuse = refuse

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_ANSWER_BYTES:
                self._refuse(f"It sent more than {MAX_ANSWER_BYTES // 10**6} MB. Ask for less.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def _explained(error: BaseException) -> str:
    """Without the address or the command, which may hold a key."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    match error:
        case httpx2.ConnectError():
            return f"It cannot be reached: {str(error).rstrip('.')}. Check that it runs, and its url."
        case ConnectionClosedError() | httpx2.TransportError():
            return "The connection broke off, so the outcome is unknown."
        case MCPError():
            return f"It answered with an error: {storable(error.message[:1000]).rstrip('.')}."
        case OSError():
            return f"Its program cannot be started: {error.strerror}. Check mcp.toml."
        case _:
            return f"Its answer is not MCP ({type(error).__name__}). Check its url."

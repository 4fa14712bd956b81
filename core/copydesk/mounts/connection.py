"""One connection to a server, through the official client. Everything here runs on the event loop."""

import asyncio
import contextlib
import re
import sys
from collections.abc import AsyncIterator
from typing import Any, Literal

import anyio
import httpx2
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters
from mcp.client import ClientSession, MCPMessage, SendNext
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types.methods import parse_server_result
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from copydesk.errors import CopydeskError
from copydesk.mounts.addresses import Endpoint, Program
from copydesk.mounts.catalog import MAX_TOOLS, Listed, Offer
from copydesk.mounts.http import BadAnswer, http_transport
from copydesk.mounts.results import result_text
from copydesk.values import storable


class Connection:
    """A task of its own holds the client open, because a client must end in the task that began it."""

    def __init__(self, address: Endpoint | Program, version: str) -> None:
        self.address = address
        self._info = types.Implementation(name="copydesk", version=version)
        self._client: Client | None = None
        self._fault = "The connection was closed. Try again."
        self._malformed: list[str] = []
        self._is_settled = asyncio.Event()
        self._life = anyio.CancelScope()  # Unlike cancelling the task, this lets the SDK stop its program.
        self.task = asyncio.create_task(self._hold())

    @property
    def is_usable(self) -> bool:
        return not (self.task.done() or self._life.cancel_called)

    @property
    def is_up(self) -> bool:
        return self._client is not None

    def close(self) -> None:
        self._life.cancel()

    async def answers_within(self, seconds: float) -> bool:
        """False if its program has ended or hangs, or its server has forgotten the session."""
        if (client := self._client) is None:
            return False
        if isinstance(self.address, Endpoint) and client.protocol_version not in HANDSHAKE_PROTOCOL_VERSIONS:
            return True  # It has no session to forget.
        try:
            async with asyncio.timeout(seconds):
                await client.session.send_ping()
        except Exception as error:
            # One that does not know the method has answered all the same.
            return type(error) is MCPError and error.code == types.METHOD_NOT_FOUND
        return True

    async def offers(self) -> Listed:
        offers: list[Offer] = []
        async with self._using() as client:
            cursor = None
            while len(offers) <= MAX_TOOLS:
                page = await client.list_tools(cursor=cursor)
                offers += [_offer(tool) for tool in page.tools if not _runs_only_as_task(tool)]
                if not (cursor := page.next_cursor):
                    break
        if len(offers) > MAX_TOOLS:
            raise CopydeskError(f"It offers more than {MAX_TOOLS} tools. Have it offer fewer.")
        return Listed(offers, self._malformed[:MAX_TOOLS])

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        async with self._using() as client:
            result = await client.call_tool(name, arguments)
        return result_text(result)

    @contextlib.asynccontextmanager
    async def _using(self) -> AsyncIterator[Client]:
        await self._is_settled.wait()
        if self._client is None:
            raise CopydeskError(self._fault, code="mcp_unreachable")
        try:
            yield self._client
        except Exception as error:
            raise CopydeskError(_explained(_cause_of(error)), code="mcp_error") from error

    async def _hold(self) -> None:
        try:
            with self._life:
                async with contextlib.AsyncExitStack() as stack:
                    self._client = await self._open(stack)
                    self._is_settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._fault = _why_not_open(_cause_of(error), self.address)
        finally:
            self._client = None
            self._is_settled.set()

    async def _open(self, stack: contextlib.AsyncExitStack) -> Client:
        if isinstance(self.address, Program):
            # Programs on early versions of the Python SDK die of the probe for the newest protocol.
            try:
                return await stack.enter_async_context(self._new_client("legacy"))
            except Exception as error:
                cause = _cause_of(error)
                if not isinstance(cause, MCPError) or isinstance(cause, ConnectionClosedError):
                    raise
        return await stack.enter_async_context(self._new_client("auto"))

    def _new_client(self, mode: Literal["auto", "legacy"]) -> Client:
        transport = (
            stdio_client(StdioServerParameters(**vars(self.address)), sys.__stderr__ or sys.stderr)
            if isinstance(self.address, Program)
            else http_transport(self.address)
        )
        return Client(
            transport,
            mode=mode,
            client_info=self._info,
            validate_tool_results=False,
            cache=None,
            middleware=[self._drop_malformed_tools],
        )

    async def _drop_malformed_tools(
        self, message: MCPMessage[ClientSession], send: SendNext
    ) -> dict[str, Any]:
        """The SDK would refuse the whole list for one of them."""
        result, version = await send(message), message.context.protocol_version
        if message.method != "tools/list" or not version or not isinstance(result.get("tools"), list):
            return result
        sound = []
        for tool in result["tools"]:
            try:
                parse_server_result(message.method, version, result | {"tools": [tool]})
                sound.append(tool)
            except ValueError:
                self._malformed.append(str(tool.get("name", tool) if isinstance(tool, dict) else tool))
        return result | {"tools": sound}


def _runs_only_as_task(tool: types.Tool) -> bool:
    return tool.execution is not None and tool.execution.task_support == "required"


def _offer(tool: types.Tool) -> Offer:
    return Offer(
        name=tool.name,
        description=storable(tool.description or tool.title or ""),
        parameters={"properties": {}} | tool.input_schema,  # OpenAI refuses an object without them.
        claims_read_only=bool(tool.annotations and tool.annotations.read_only_hint),
    )


def _cause_of(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (error.__cause__ or error) if isinstance(error, ConnectionClosedError) else error


def _explained(error: BaseException) -> str:
    match error:
        case BadAnswer():
            return str(error)
        case httpx2.ConnectError():
            return f"It cannot be reached: {str(error).rstrip('.')}. Check that it runs, and its url."
        case ConnectionClosedError() | httpx2.TransportError():
            return "The connection broke off, so the outcome is unknown."
        case MCPError():
            return f"It answered with an error: {storable(error.message[:1000]).rstrip('.')}."
        case _:
            return f"Its answer is not valid MCP ({type(error).__name__})."


def _why_not_open(error: BaseException, address: Endpoint | Program) -> str:
    """Users read this, so it has neither the command nor a url's path, which may hold a key."""
    if isinstance(address, Program):
        if isinstance(error, OSError):
            return f"Its program cannot be started: {error.strerror}. Check command and cwd in mcp.toml."
        if isinstance(error, ConnectionClosedError):
            return "Its program ended before it answered. What it said is in Copydesk's log."
        return _explained(error)
    if isinstance(error, BadAnswer | httpx2.ConnectError):
        return _explained(error)
    told = re.sub(r"(https?://[^/?\s]+)\S+", r"\1/…", _explained(error))
    return f"{told} Check that its url is for streamable HTTP, which often ends in /mcp."

"""The open connections. Each user has their own, because a server may keep state for a connection."""

import asyncio
import importlib.metadata
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from copydesk.errors import CopydeskError
from copydesk.mounts.addresses import Endpoint, Program
from copydesk.mounts.catalog import Listed
from copydesk.mounts.connection import Connection

IDLE_SECONDS = 300
MAX_CONNECTIONS = 32
PING_SECONDS = 3
CLOSING_SECONDS = 5


@dataclass(eq=False)
class _Held:
    connection: Connection
    calls: int = 0
    expiry: asyncio.TimerHandle | None = None


class Pool:
    """Used only on the event loop."""

    def __init__(self) -> None:
        self._version = importlib.metadata.version("copydesk")
        self._held: dict[Hashable, _Held] = {}
        self._open: set[Connection] = set()

    async def offers(self, address: Endpoint | Program, seconds: float) -> Listed:
        connection = self._connect(address)
        try:
            async with asyncio.timeout(seconds):
                return await connection.offers()
        except TimeoutError:
            raise CopydeskError(
                f"It did not list its tools within {seconds:g} s. Check that it runs."
            ) from None
        finally:
            connection.close()

    async def call(
        self, key: Hashable, address: Endpoint | Program, name: str, arguments: dict[str, Any], seconds: float
    ) -> str:
        try:
            async with asyncio.timeout(seconds):
                await self._close_if_dead(key, min(PING_SECONDS, seconds / 3))
                return await self._call(key, address, name, arguments)
        except TimeoutError:
            raise CopydeskError(
                f"It did not answer within {seconds:g} s, so the call was cancelled. Its outcome is unknown.",
                code="mcp_timeout",
            ) from None

    async def close(self) -> None:
        for connection in self._open:
            connection.close()
        if self._open:
            await asyncio.wait([each.task for each in self._open], timeout=CLOSING_SECONDS)

    async def _close_if_dead(self, key: Hashable, seconds: float) -> None:
        """Before the call, which cannot be repeated. One that is at work may be too busy to answer."""
        held = self._held.get(key)
        if held and not held.calls and not await held.connection.answers_within(seconds) and not held.calls:
            held.connection.close()

    async def _call(
        self, key: Hashable, address: Endpoint | Program, name: str, arguments: dict[str, Any]
    ) -> str:
        held = self._held.pop(key, None)
        if held is None or held.connection.address != address or not held.connection.is_usable:
            self._make_room()
            held = _Held(self._connect(address))
        self._held[key] = held  # The least recently used come first.
        held.calls += 1
        if held.expiry:
            held.expiry.cancel()
        try:
            return await held.connection.call(name, arguments)
        finally:
            held.calls -= 1
            if not held.calls:
                # One that never came up must not make the next call wait on it too.
                seconds = IDLE_SECONDS if held.connection.is_up else 0
                held.expiry = asyncio.get_running_loop().call_later(seconds, held.connection.close)

    def _make_room(self) -> None:
        self._held = {key: held for key, held in self._held.items() if held.connection.is_usable}
        if len(self._held) >= MAX_CONNECTIONS:
            idle = next((key for key, held in self._held.items() if not held.calls), None)
            if idle is None:
                raise CopydeskError(
                    f"{MAX_CONNECTIONS} connections to MCP servers are busy. Try again shortly.",
                    code="mcp_busy",
                )
            self._held.pop(idle).connection.close()

    def _connect(self, address: Endpoint | Program) -> Connection:
        connection = Connection(address, self._version)
        self._open.add(connection)
        connection.task.add_done_callback(lambda _: self._open.discard(connection))
        return connection

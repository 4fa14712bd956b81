"""The official MCP client, for tests that are not async. Each call is a connection of its own."""

import asyncio
import contextlib

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Connected:
    def __init__(self, origin, token, mode="auto"):
        self._url, self._token, self._mode = f"{origin}/mcp", token, mode

    @contextlib.asynccontextmanager
    async def client(self):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {self._token}"}, timeout=60) as http,
            Client(streamable_http_client(self._url, http_client=http), mode=self._mode) as client,
        ):
            yield client

    def tools(self):
        return {each.name: each for each in self._run(lambda client: client.list_tools()).tools}

    def call(self, name, /, *, on_progress=None, **arguments):
        return self._run(lambda client: client.call_tool(name, arguments, progress_callback=on_progress))

    def text(self, name, /, *, failed=False, **arguments):
        result = self.call(name, **arguments)
        assert result.is_error == failed, result
        return result.content[0].text

    def _run(self, work):
        async def run():
            async with self.client() as client:
                return await work(client)

        return asyncio.run(run())

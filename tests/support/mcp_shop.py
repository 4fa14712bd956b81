"""An outside MCP server, made with the official SDK. Run as a script, it serves on stdio."""

import os
import socket
import threading

import anyio
import uvicorn
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel
from starlette.responses import Response


class Address(BaseModel):
    town: str


class Shop:
    def __init__(self, *, token=None, is_old=False, **options):
        self.orders, self.requests = [], []
        self.interfere = lambda headers: None
        """May give a response, as a proxy in front of it would."""
        self.waiting, self.cancelled = threading.Event(), threading.Event()
        self.server = MCPServer("shop", log_level="CRITICAL")
        self.port, self._token, self._is_old, self._options = 0, token, is_old, options
        tool = self.server.tool

        @tool(annotations=ToolAnnotations(read_only_hint=True))
        def price(item: str) -> str:
            """What an item costs."""
            if item == "moon":
                raise ToolError("That is not for sale.")
            return f"A {item} costs {os.environ.get('SHOP_PRICE', '3')}."

        @tool()
        def order(item: str, to: Address | None = None) -> str:
            """Order <b>one</b> item."""
            self.orders.append(item)
            return "Ordered."

        @tool()
        def photo() -> Image:
            return Image(data=b"x" * 1000, format="png")

        @tool(name="stock.list", structured_output=False)
        def stock(size: int) -> str:
            return "x" * size

        @tool()
        async def queue() -> str:
            self.waiting.set()
            try:
                await anyio.sleep_forever()
            finally:
                self.cancelled.set()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"

    def __enter__(self):
        app = self.server.streamable_http_app(**self._options)

        async def guarded(scope, receive, send):
            headers = {name.decode(): value.decode() for name, value in scope.get("headers", ())}
            chosen = app
            if scope["type"] == "http":
                self.requests.append(headers)
                if self._token and headers.get("authorization") != f"Bearer {self._token}":
                    chosen = Response(status_code=401)
                elif self._is_old and headers.get("mcp-protocol-version", "") >= "2026":
                    chosen = Response(status_code=400)
                chosen = self.interfere(headers) or chosen
            await chosen(scope, receive, send)

        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        config = uvicorn.Config(guarded, log_config=None, log_level="critical", timeout_graceful_shutdown=0.2)
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=[[listener]], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._uvicorn.should_exit = True
        self._thread.join()


if __name__ == "__main__":
    Shop().server.run()

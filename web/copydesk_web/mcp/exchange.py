"""One JSON-RPC request and its reply, with no connection behind them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
import mcp_types as types
from mcp.server.connection import Connection
from mcp.server.runner import modern_error_data, serve_one
from mcp.shared.dispatcher import CallOptions
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.inbound import InboundModernRoute
from mcp.shared.message import MessageMetadata
from mcp.shared.transport_context import TransportContext

from copydesk_web.mcp.server import Visit, make_server

Json = dict[str, Any]

_SERVER = make_server()


@dataclass
class _OneWay:
    """The SDK's `DispatchContext`, for handlers that send nothing but their result."""

    request_id: types.RequestId | None
    transport: TransportContext = field(
        default_factory=lambda: TransportContext(kind="streamable-http", can_send_request=False)
    )
    message_metadata: MessageMetadata = None
    cancel_requested: anyio.Event = field(default_factory=anyio.Event)
    can_send_request: bool = False

    async def send_raw_request(
        self, method: str, params: Mapping[str, Any] | None, opts: CallOptions | None = None
    ) -> Json:
        raise NoBackChannelError(method)

    async def notify(
        self, method: str, params: Mapping[str, Any] | None, opts: CallOptions | None = None
    ) -> None:
        raise NoBackChannelError(method)

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        """`http` reports progress itself, on the stream that it has by then."""


async def reply_to(message: types.JSONRPCRequest, route: InboundModernRoute, visit: Visit) -> Json:
    connection = Connection.from_envelope(
        route.protocol_version, route.client_info, route.client_capabilities
    )
    try:
        result = await serve_one(
            _SERVER,
            _OneWay(message.id),
            message.method,
            message.params,
            connection=connection,
            lifespan_state=visit,
        )
    except Exception as error:
        fault = modern_error_data(error)
        return error_reply(message.id, fault.code, fault.message, fault.data)
    return {"jsonrpc": "2.0", "id": message.id, "result": result}


def error_reply(request_id: types.RequestId | None, code: int, message: str, data: Any = None) -> Json:
    error = {"code": code, "message": message} | ({} if data is None else {"data": data})
    return {"jsonrpc": "2.0", "id": request_id, "error": error}

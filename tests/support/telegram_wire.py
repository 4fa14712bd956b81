"""What takes the place of Telethon's `MTProtoSender`. Everything crosses it as the bytes of TL objects."""

import asyncio
import os
import struct

from telethon import errors, types
from telethon.crypto import AuthKey
from telethon.extensions import BinaryReader

_VECTOR = 0x1CB5C415
_UPDATES = (types.Updates, types.UpdateShortSentMessage)


class Refusal(Exception):
    """An RPC error, by the code and the name that Telegram gives it."""

    def __init__(self, code, name):
        self.error = types.RpcError(code, name)


def serialised(value):
    if isinstance(value, bool):
        return struct.pack("<I", 0x997275B5 if value else 0xBC799737)
    if isinstance(value, list):
        return struct.pack("<Ii", _VECTOR, len(value)) + b"".join(map(serialised, value))
    return bytes(value)


def carried(value):
    return BinaryReader(serialised(value)).tgread_object()


class Sender:
    def __init__(self, server, auth_key, *, updates_queue=None, **_):
        self.auth_key = auth_key or AuthKey(None)
        self._server = server
        self._updates = updates_queue
        self._loop = asyncio.get_running_loop()
        self._ended = self._loop.create_future()
        self._ended.set_result(None)

    @property
    def disconnected(self):
        return asyncio.shield(self._ended)

    def is_connected(self):
        return not self._ended.done()

    def _transport_connected(self):
        return self.is_connected()

    def _keepalive_ping(self, _):
        pass

    async def connect(self, connection):
        """It never opens the connection that it is given."""
        if self.is_connected():
            return False
        self.dc_id = connection._dc_id
        if not self.auth_key:
            self.auth_key.key = os.urandom(256)
        self._server.plug(self)
        self._ended = self._loop.create_future()
        return True

    async def disconnect(self):
        self._end(None)

    def send(self, request, ordered=False):
        if not self.is_connected():
            raise ConnectionError("Cannot send requests while disconnected")
        answer = self._loop.create_future()
        try:
            result = request.read_result(
                BinaryReader(serialised(self._server.answer(self, carried(request))))
            )
        except Refusal as refusal:
            answer.set_exception(errors.rpc_message_to_error(refusal.error, request))
        except ConnectionError as error:
            self._end(error)
            answer.set_exception(error)
        else:
            if isinstance(result, _UPDATES):
                result._self_outgoing = True
                self._updates.put_nowait(result)
            answer.set_result(result)
        return answer

    def push(self, updates):
        """From any thread, as is `cut`."""
        self._loop.call_soon_threadsafe(self._updates.put_nowait, carried(updates))

    def cut(self):
        """As when Telethon's own attempts to reconnect have all failed."""
        self._loop.call_soon_threadsafe(self._end, ConnectionResetError())

    def _end(self, error):
        self._server.unplug(self)
        if self.is_connected() and error:
            self._ended.set_exception(error)
            self._ended.exception()  # Or asyncio logs that nobody has looked.
        elif self.is_connected():
            self._ended.set_result(None)
